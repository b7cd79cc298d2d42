// RUN: pebble-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @constants_merge(
// CHECK-NEXT: %cst = arith.constant dense<7> : vector<2xi32>
// CHECK-NEXT: %0 = arith.subi %cst, %arg0 overflow<nsw> : vector<2xi32>
// CHECK-NEXT: return %0 :
func.func @constants_merge(%x: vector<2xi32>) -> vector<2xi32> {
  %three = arith.constant dense<3> : vector<2xi32>
  %ten = arith.constant dense<10> : vector<2xi32>
  %0 = arith.addi %x, %three overflow<nsw> : vector<2xi32>
  %1 = arith.subi %ten, %0 overflow<nsw, nuw> : vector<2xi32>
  return %1 : vector<2xi32>
}

// CHECK-LABEL: @adding_a_negation(
// CHECK-NEXT: %0 = arith.subi %arg0, %arg1 : index
// CHECK-NEXT: return %0 :
func.func @adding_a_negation(%x: index, %y: index) -> index {
  %minus_one = arith.constant -1 : index
  %0 = arith.muli %y, %minus_one : index
  %1 = arith.addi %0, %x : index
  return %1 : index
}

// CHECK-LABEL: @unused_half(
// CHECK-NEXT: %0 = arith.muli %arg0, %arg1 : i32
// CHECK-NEXT: return %0 :
func.func @unused_half(%a: i32, %b: i32) -> i32 {
  %low, %high = arith.mului_extended %a, %b : i32
  return %low : i32
}

// CHECK-LABEL: @extensions(
// CHECK-NEXT: %0 = arith.andi %arg0, %arg1 : i8
// CHECK-NEXT: %1 = arith.extsi %0 : i8 to i16
// CHECK-NEXT: return %1 :
func.func @extensions(%a: i8, %b: i8) -> i16 {
  %x = arith.extsi %a : i8 to i64
  %y = arith.extsi %b : i8 to i64
  %0 = arith.andi %x, %y : i64
  %1 = arith.trunci %0 : i64 to i16
  return %1 : i16
}

// CHECK-LABEL: @extensions_that_differ(
// CHECK-NEXT: %0 = arith.extsi %arg0 : i8 to i64
// CHECK-NEXT: %1 = arith.extui %arg1 : i8 to i64
// CHECK-NEXT: %2 = arith.cmpi eq, %0, %1 : i64
// CHECK-NEXT: return %2 :
func.func @extensions_that_differ(%a: i8, %b: i8) -> i1 {
  %x = arith.extsi %a : i8 to i64
  %y = arith.extui %b : i8 to i64
  %0 = arith.cmpi eq, %x, %y : i64
  return %0 : i1
}

// CHECK-LABEL: @index_round_trip(
// CHECK-NEXT: return %arg0 :
func.func @index_round_trip(%a: i32) -> i32 {
  %0 = arith.index_cast %a : i32 to index
  %1 = arith.index_cast %0 : index to i32
  return %1 : i32
}

// CHECK-LABEL: @conditions(
// CHECK-NEXT: %0 = arith.select %arg0, %arg2, %arg3 : f32
// CHECK-NEXT: return %0 :
func.func @conditions(%flag: i1, %a: f32, %b: f32, %c: f32) -> f32 {
  %true = arith.constant true
  %not = arith.xori %flag, %true : i1
  %0 = arith.select %not, %a, %b : f32
  %1 = arith.select %flag, %0, %c : f32
  return %1 : f32
}

// CHECK-LABEL: @choice_of_bits(
// CHECK-NEXT: %0 = arith.cmpi sge, %arg0, %arg1 : i8
// CHECK-NEXT: %1 = arith.extui %0 : i1 to i32
// CHECK-NEXT: return %1 :
func.func @choice_of_bits(%a: i8, %b: i8) -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %less = arith.cmpi slt, %a, %b : i8
  %0 = arith.select %less, %zero, %one : i32
  return %0 : i32
}

// CHECK-LABEL: @signs_cancel(
// CHECK-NEXT: %0 = arith.divf %arg0, %arg1 fastmath<nnan> : f32
// CHECK-NEXT: return %0 :
func.func @signs_cancel(%a: f32, %b: f32) -> f32 {
  %x = arith.negf %a : f32
  %y = arith.negf %b : f32
  %0 = arith.divf %x, %y fastmath<nnan> : f32
  return %0 : f32
}

// CHECK-LABEL: @compared_as_integer(
// CHECK-NEXT: %c-5_i32 = arith.constant -5 : i32
// CHECK-NEXT: %0 = arith.cmpi sle, %arg0, %c-5_i32 : i32
// CHECK-NEXT: return %0 :
func.func @compared_as_integer(%a: i32) -> i1 {
  %bound = arith.constant -4.4 : f64
  %x = arith.sitofp %a : i32 to f64
  %0 = arith.cmpf ole, %x, %bound : f64
  return %0 : i1
}

// Both 2^24 and 2^24 + 1 round to this float.
// CHECK-LABEL: @equal_to_several(
// CHECK-NEXT: %cst = arith.constant 0x4B800000 : f32
// CHECK-NEXT: %0 = arith.sitofp %arg0 : i32 to f32
// CHECK-NEXT: %1 = arith.cmpf oeq, %0, %cst : f32
// CHECK-NEXT: return %1 :
func.func @equal_to_several(%a: i32) -> i1 {
  %bound = arith.constant 16777216.0 : f32
  %x = arith.sitofp %a : i32 to f32
  %0 = arith.cmpf oeq, %x, %bound : f32
  return %0 : i1
}

// CHECK-LABEL: @no_zero_of_unknown_size(
// CHECK-NEXT: %0 = arith.subi %arg0, %arg1 : tensor<?xi8>
// CHECK-NEXT: %1 = arith.subi %0, %arg0 : tensor<?xi8>
// CHECK-NEXT: return %1 :
func.func @no_zero_of_unknown_size(%a: tensor<?xi8>, %b: tensor<?xi8>) -> tensor<?xi8> {
  %0 = arith.subi %a, %b : tensor<?xi8>
  %1 = arith.subi %0, %a : tensor<?xi8>
  return %1 : tensor<?xi8>
}

// CHECK-LABEL: @no_constant_past_the_limit(
// CHECK-NEXT: %c-1_i8 = arith.constant -1 : i8
// CHECK-NEXT: %0 = arith.extui %c-1_i8 : i8 to i16000000
// CHECK-NEXT: return %0 :
func.func @no_constant_past_the_limit() -> i16000000 {
  %minus_one = arith.constant -1 : i8
  %0 = arith.extui %minus_one : i8 to i16000000
  return %0 : i16000000
}
