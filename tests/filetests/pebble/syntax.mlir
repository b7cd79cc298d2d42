// RUN: pebble-opt %s | pebble-opt --mlir-print-op-generic | pebble-opt | FileCheck %s

// CHECK-LABEL: func.func @scalars
func.func @scalars(%a: i13, %c: i1) {
  // CHECK-NEXT: %0 = pebble.const -5 : i64
  // CHECK-NEXT: %1 = pebble.const 1 : i1
  // CHECK-NEXT: %2 = pebble.wrapping_mul %arg0, %arg0 : i13
  // CHECK-NEXT: %3 = pebble.neg %2 {tag} : i13
  // CHECK-NEXT: %4 = pebble.cmp le, %3, %arg0 : i13
  // CHECK-NEXT: %5 = pebble.cast %0 : i64 to i8
  // CHECK-NEXT: pebble.assert %arg1, div_by_zero
  // CHECK-NEXT: %6 = pebble.string "a\22\0A"
  // CHECK-NEXT: pebble.print %6 : !pebble.str
  %five = pebble.const -5 : i64
  %true = pebble.const 1 : i1
  %square = pebble.wrapping_mul %a, %a : i13
  %negated = pebble.neg %square {tag} : i13
  %less = pebble.cmp le, %negated, %a : i13
  %byte = pebble.cast %five : i64 to i8
  pebble.assert %c, div_by_zero
  %text = pebble.string "a\"\n"
  pebble.print %text : !pebble.str
  return
}

!row = !pebble.array<4xf64>
!record = !pebble.struct<i1, !row, !pebble.struct<>>

// CHECK-LABEL: func.func @memory
func.func @memory(%i: i64) {
  // CHECK-NEXT: %0 = pebble.local : !pebble.ref<!pebble.struct<i1, !pebble.array<4 x f64>, !pebble.struct<>>>
  // CHECK-NEXT: %1 = pebble.field %0[1] : !pebble.ref<!pebble.struct<i1, !pebble.array<4 x f64>, !pebble.struct<>>>
  // CHECK-NEXT: pebble.copy %1, %1 : !pebble.array<4 x f64>
  // CHECK-NEXT: %2 = pebble.slice %1[%arg0, %arg0] : !pebble.ref<!pebble.array<4 x f64>>
  // CHECK-NEXT: %3 = pebble.len %2 : !pebble.slice<f64>
  // CHECK-NEXT: %4 = pebble.element %2[%3] : !pebble.slice<f64>
  // CHECK-NEXT: %5 = pebble.load %4 : f64
  // CHECK-NEXT: pebble.store %5, %4 : f64
  %record = pebble.local : !pebble.ref<!record>
  %row = pebble.field %record[1] : !pebble.ref<!record>
  pebble.copy %row, %row : !row
  %slice = pebble.slice %row[%i, %i] : !pebble.ref<!row>
  %length = pebble.len %slice : !pebble.slice<f64>
  %element = pebble.element %slice[%length] : !pebble.slice<f64>
  %value = pebble.load %element : f64
  pebble.store %value, %element : f64
  return
}
