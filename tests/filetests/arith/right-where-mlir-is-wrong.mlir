// RUN: pebble-opt %s --canonicalize | FileCheck %s

// With -100 for %x nothing wraps, but -100 + -96 would.
// CHECK-LABEL: @merged_constant_wraps(
// CHECK-NEXT: %c-96_i8 = arith.constant -96 : i8
// CHECK-NEXT: %0 = arith.addi %arg0, %c-96_i8 : i8
// CHECK-NEXT: return %0 :
func.func @merged_constant_wraps(%x: i8) -> i8 {
  %ninety = arith.constant 90 : i8
  %seventy = arith.constant 70 : i8
  %0 = arith.addi %x, %ninety overflow<nsw> : i8
  %1 = arith.addi %0, %seventy overflow<nsw> : i8
  return %1 : i8
}

// 65536 gives 0, not poison.
// CHECK-LABEL: @flag_of_one_truncation(
// CHECK-NEXT: %0 = arith.trunci %arg0 : i32 to i8
// CHECK-NEXT: return %0 :
func.func @flag_of_one_truncation(%x: i32) -> i8 {
  %0 = arith.trunci %x : i32 to i16
  %1 = arith.trunci %0 overflow<nsw> : i16 to i8
  return %1 : i8
}

// CHECK-LABEL: @lossy_round_trip(
// CHECK-NEXT: %0 = arith.index_cast %arg0 : index to i4
// CHECK-NEXT: %1 = arith.index_cast %0 : i4 to index
// CHECK-NEXT: return %1 :
func.func @lossy_round_trip(%x: index) -> index {
  %0 = arith.index_cast %x : index to i4
  %1 = arith.index_cast %0 : i4 to index
  return %1 : index
}

// CHECK-LABEL: @rounded_twice(
// CHECK-NEXT: %0 = arith.sitofp %arg0 : i64 to f64
// CHECK-NEXT: %1 = arith.truncf %0 : f64 to f32
// CHECK-NEXT: return %1 :
func.func @rounded_twice(%x: i64) -> f32 {
  %0 = arith.sitofp %x : i64 to f64
  %1 = arith.truncf %0 : f64 to f32
  return %1 : f32
}

// CHECK-LABEL: @contracted_round_trip(
// CHECK-NEXT: %0 = arith.truncf %arg0 fastmath<contract> : f32 to f16
// CHECK-NEXT: %1 = arith.extf %0 fastmath<contract> : f16 to f32
// CHECK-NEXT: return %1 :
func.func @contracted_round_trip(%x: f32) -> f32 {
  %0 = arith.truncf %x fastmath<contract> : f32 to f16
  %1 = arith.extf %0 fastmath<contract> : f16 to f32
  return %1 : f32
}

// CHECK-LABEL: @extended_sum_of_poison(
// CHECK-NEXT: %0 = ub.poison : i8
// CHECK-NEXT: %1 = ub.poison : i1
// CHECK-NEXT: return %0, %1 :
func.func @extended_sum_of_poison(%x: i8) -> (i8, i1) {
  %poison = ub.poison : i8
  %sum, %overflow = arith.addui_extended %x, %poison : i8, i1
  return %sum, %overflow : i8, i1
}
