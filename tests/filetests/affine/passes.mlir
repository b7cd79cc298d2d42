// RUN: pebble-opt %s --inline | FileCheck %s --check-prefix=INLINE
// RUN: pebble-opt %s --loop-invariant-code-motion --mem2reg | FileCheck %s

func.func @clear(%m: memref<?xi8>, %n: index, %zero: i8) {
  affine.store %zero, %m[symbol(%n)] : memref<?xi8>
  return
}

// In the second call, the symbol would vary.
// INLINE-LABEL: @callers(
// INLINE-NEXT:    affine.for
// INLINE-NEXT:      affine.store %arg2, %arg0[symbol(%arg1)]
// INLINE-NEXT:      call @clear
func.func @callers(%m: memref<?xi8>, %n: index, %zero: i8) {
  affine.for %i = 0 to 4 {
    func.call @clear(%m, %n, %zero) : (memref<?xi8>, index, i8) -> ()
    func.call @clear(%m, %i, %zero) : (memref<?xi8>, index, i8) -> ()
  }
  return
}

// CHECK-LABEL: @accumulate(
// CHECK-NOT:     memref
// CHECK:         %[[SQUARE:.*]] = arith.muli
// CHECK-NEXT:    %[[TOTAL:.*]] = affine.for {{.*}} iter_args(%[[SUM:.*]] = %arg0)
// CHECK-NEXT:      arith.addi %[[SUM]], %[[SQUARE]]
// CHECK:         return %[[TOTAL]]
func.func @accumulate(%x: i8) -> i8 {
  %cell = memref.alloca() : memref<i8>
  affine.store %x, %cell[] : memref<i8>
  affine.for %i = 0 to 4 {
    %square = arith.muli %x, %x : i8
    %sum = affine.load %cell[] : memref<i8>
    %next = arith.addi %sum, %square : i8
    affine.store %next, %cell[] : memref<i8>
  }
  %r = affine.load %cell[] : memref<i8>
  return %r : i8
}
