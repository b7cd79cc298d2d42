// RUN: pebble-opt %s --canonicalize | FileCheck %s
// RUN: mlir-opt-22 %s --canonicalize | FileCheck %s

// CHECK-LABEL: @neutral_operands(
// CHECK-NEXT: return %arg0 :
func.func @neutral_operands(%a: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %ones = arith.constant -1 : i32
  %0 = arith.addi %zero, %a : i32
  %1 = arith.muli %0, %one : i32
  %2 = arith.floordivsi %1, %one : i32
  %3 = arith.andi %ones, %2 : i32
  %4 = arith.shrsi %3, %zero : i32
  %5 = arith.minui %4, %ones : i32
  return %5 : i32
}

// CHECK-LABEL: @undone(
// CHECK-NEXT: return %arg1, %arg0, %arg0 :
func.func @undone(%a: i8, %b: i8) -> (i8, i8, i8) {
  %sum = arith.addi %a, %b : i8
  %0 = arith.subi %sum, %a : i8
  %mixed = arith.xori %a, %b : i8
  %1 = arith.xori %b, %mixed : i8
  %product = arith.muli %a, %b overflow<nuw> : i8
  %2 = arith.divui %product, %b : i8
  return %0, %1, %2 : i8, i8, i8
}

// CHECK-LABEL: @product_may_wrap(
// CHECK-NEXT: %0 = arith.muli %arg0, %arg1 overflow<nuw> : i8
// CHECK-NEXT: %1 = arith.divsi %0, %arg1 : i8
// CHECK-NEXT: return %1 :
func.func @product_may_wrap(%a: i8, %b: i8) -> i8 {
  %product = arith.muli %a, %b overflow<nuw> : i8
  %0 = arith.divsi %product, %b : i8
  return %0 : i8
}

// CHECK-LABEL: @each_element(
// CHECK-NEXT: %cst = arith.constant dense<[-4, 3, -4, 64]> : vector<4xi8>
// CHECK-NEXT: return %cst :
func.func @each_element() -> vector<4xi8> {
  %a = arith.constant dense<[7, -7, 8, -128]> : vector<4xi8>
  %b = arith.constant dense<-2> : vector<4xi8>
  %0 = arith.floordivsi %a, %b : vector<4xi8>
  return %0 : vector<4xi8>
}

// CHECK-LABEL: @wide_product(
// CHECK-NEXT: %c-2_i128 = arith.constant -2 : i128
// CHECK-NEXT: return %c-2_i128 :
func.func @wide_product() -> i128 {
  %a = arith.constant -1 : i128
  %low, %high = arith.mului_extended %a, %a : i128
  return %high : i128
}

// CHECK-LABEL: @undefined_stays(
// CHECK-NEXT: %c-128_i8 = arith.constant -128 : i8
// CHECK-NEXT: %c-1_i8 = arith.constant -1 : i8
// CHECK-NEXT: %0 = arith.divsi %c-128_i8, %c-1_i8 : i8
// CHECK-NEXT: return %0 :
func.func @undefined_stays() -> i8 {
  %min = arith.constant -128 : i8
  %minus_one = arith.constant -1 : i8
  %0 = arith.divsi %min, %minus_one : i8
  return %0 : i8
}

// CHECK-LABEL: @poison_spreads(
// CHECK-NEXT: %0 = ub.poison : i16
// CHECK-NEXT: return %0, %arg0 :
func.func @poison_spreads(%a: i8, %flag: i1) -> (i16, i8) {
  %poison = ub.poison : i8
  %0 = arith.addi %a, %poison : i8
  %1 = arith.extsi %0 : i8 to i16
  %2 = arith.select %flag, %poison, %a : i8
  return %1, %2 : i16, i8
}

// CHECK-LABEL: @constant_moves_right(
// CHECK-NEXT: %c5_i8 = arith.constant 5 : i8
// CHECK-NEXT: %0 = arith.cmpi ugt, %arg0, %c5_i8 : i8
// CHECK-NEXT: return %0 :
func.func @constant_moves_right(%a: i8) -> i1 {
  %five = arith.constant 5 : i8
  %0 = arith.cmpi ult, %five, %a : i8
  return %0 : i1
}

// CHECK-LABEL: @no_constant_of_unknown_size(
// CHECK-NEXT: %0 = arith.subi %arg0, %arg0 : tensor<?xi8>
// CHECK-NEXT: return %0 :
func.func @no_constant_of_unknown_size(%a: tensor<?xi8>) -> tensor<?xi8> {
  %0 = arith.subi %a, %a : tensor<?xi8>
  return %0 : tensor<?xi8>
}

// CHECK-LABEL: @unrealized_casts(
// CHECK-NEXT: return %arg0 :
func.func @unrealized_casts(%a: i64) -> i64 {
  %0 = builtin.unrealized_conversion_cast %a : i64 to i32
  %1 = builtin.unrealized_conversion_cast %0 : i32 to i64
  %2 = builtin.unrealized_conversion_cast %1 : i64 to i64
  return %2 : i64
}
