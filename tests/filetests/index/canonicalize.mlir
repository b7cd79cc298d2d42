// RUN: pebble-opt %s --canonicalize | FileCheck %s
// RUN: mlir-opt-22 %s --canonicalize | FileCheck %s

// CHECK-LABEL: @rounding
// CHECK: return %idx-3, %idx-4
func.func @rounding() -> (index, index) {
  %a = index.constant -7
  %b = index.constant 2
  %0 = index.ceildivs %a, %b
  %1 = index.floordivs %a, %b
  return %0, %1 : index, index
}

// CHECK-LABEL: @depends_on_the_target
// CHECK: index.divu
// CHECK: index.shl
// CHECK: index.cmp
func.func @depends_on_the_target() -> (index, index, i1) {
  %big = index.constant 0x100000000
  %k = index.constant 40
  %0 = index.divu %big, %k
  %1 = index.shl %k, %k
  %2 = index.cmp ult(%big, %k)
  return %0, %1, %2 : index, index, i1
}

// CHECK-LABEL: @merged
// CHECK: index.mul %arg0, %idx49
func.func @merged(%x: index) -> index {
  %k = index.constant 7
  %y = index.mul %k, %x
  %r = index.mul %y, %k
  return %r : index
}

// CHECK-LABEL: @comparisons
// CHECK: %[[SAME:.+]] = index.cmp eq(%arg1, %arg0)
// CHECK: return %false, %[[SAME]]
func.func @comparisons(%x: index, %y: index) -> (i1, i1) {
  %zero = index.constant 0
  %k = index.constant 7
  %most = index.maxs %x, %k
  %0 = index.cmp ule(%most, %zero)
  %d = index.sub %x, %y
  %1 = index.cmp eq(%zero, %d)
  return %0, %1 : i1, i1
}
