// RUN: pebble-opt %s --canonicalize --cse | FileCheck %s

// CHECK-LABEL: @checks_that_cannot_fire
// CHECK: arith.divsi
// CHECK: arith.shli
// CHECK: arith.addi {{.*}} overflow<nsw>
// CHECK-NOT: pebble.assert
// CHECK-NOT: pebble.element
// CHECK: return
func.func @checks_that_cannot_fire(%a: i64, %b: i64, %p: !pebble.ref<!pebble.array<64 x i8>>) -> (i64, i64) {
  %two = pebble.const 2 : i64
  %mask = pebble.const 63 : i64
  %half = pebble.div %a, %two : i64
  %amount = pebble.and %b, %mask : i64
  %shifted = pebble.shl %a, %amount : i64
  %sum = pebble.add %half, %amount : i64
  %small = pebble.cmp le, %amount, %mask : i64
  pebble.assert %small, assert
  %unused = pebble.element %p[%amount] : !pebble.ref<!pebble.array<64 x i8>>
  return %shifted, %sum : i64, i64
}

// CHECK-LABEL: @unused_traps_stay
// CHECK: pebble.div
// CHECK-NEXT: pebble.rem
// CHECK-NEXT: pebble.add
// CHECK-NEXT: pebble.shl
// CHECK-NEXT: pebble.cast
// CHECK-NEXT: pebble.element
func.func @unused_traps_stay(%a: i8, %p: !pebble.ref<!pebble.array<127 x i8>>) {
  %zero = pebble.const 0 : i8
  %minus_one = pebble.const -1 : i8
  %eight = pebble.const 8 : i8
  %largest = pebble.const 127 : i8
  %length = pebble.const 127 : i64
  %0 = pebble.div %eight, %zero : i8
  %1 = pebble.rem %a, %minus_one : i8
  %2 = pebble.add %largest, %eight : i8
  %3 = pebble.shl %a, %eight : i8
  %4 = pebble.cast %eight : i8 to i4
  %5 = pebble.element %p[%length] : !pebble.ref<!pebble.array<127 x i8>>
  return
}

// CHECK-LABEL: @constants
// CHECK-NEXT: %0 = pebble.const -9223372036854775808 : i64
// CHECK-NEXT: return %0
func.func @constants() -> i64 {
  %one = pebble.const 1 : i64
  %largest = pebble.const 9223372036854775807 : i64
  %same = pebble.mul %one, %largest : i64
  %r = pebble.wrapping_add %same, %one : i64
  return %r : i64
}

// The second execution of a local clears what the first one gave.
// CHECK-LABEL: @a_local_is_a_write
// CHECK: pebble.load
// CHECK-NEXT: pebble.local
// CHECK-NEXT: pebble.load
func.func @a_local_is_a_write(%first: !pebble.ref<i8>) {
  cf.br ^loop(%first : !pebble.ref<i8>)
^loop(%earlier: !pebble.ref<i8>):
  %before = pebble.load %earlier : i8
  %p = pebble.local : !pebble.ref<i8>
  %after = pebble.load %earlier : i8
  pebble.print %before : i8
  pebble.print %after : i8
  cf.br ^loop(%p : !pebble.ref<i8>)
}
