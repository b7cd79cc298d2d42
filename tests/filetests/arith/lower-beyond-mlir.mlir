// RUN: pebble-opt %s --convert-arith-to-llvm=index-bitwidth=32 | FileCheck %s

// In 32 bits the dividend is 2^32 - 2.
// CHECK-LABEL: @folds_at_the_index_width(
// CHECK-NEXT: %0 = llvm.mlir.constant(-2 : index) : i32
// CHECK-NEXT: %1 = llvm.mlir.constant(2 : index) : i32
// CHECK-NEXT: %2 = llvm.mlir.constant(2147483647 : index) : i32
// CHECK-NEXT: return %2 :
func.func @folds_at_the_index_width() -> i32 {
  %minus_two = arith.constant -2 : index
  %two = arith.constant 2 : index
  %0 = arith.divui %minus_two, %two : index
  %1 = arith.index_cast %0 : index to i32
  return %1 : i32
}

// CHECK-LABEL: @addui_extended_on_index(
// CHECK-NEXT: %0 = builtin.unrealized_conversion_cast %arg1 : index to i32
// CHECK-NEXT: %1 = builtin.unrealized_conversion_cast %arg0 : index to i32
// CHECK-NEXT: %2 = "llvm.intr.uadd.with.overflow"(%1, %0) : (i32, i32) -> !llvm.struct<(i32, i1)>
// CHECK-NEXT: %3 = llvm.extractvalue %2[0] : !llvm.struct<(i32, i1)>
// CHECK-NEXT: %4 = llvm.extractvalue %2[1] : !llvm.struct<(i32, i1)>
// CHECK-NEXT: return %4 :
func.func @addui_extended_on_index(%a: index, %b: index) -> i1 {
  %sum, %overflow = arith.addui_extended %a, %b : index, i1
  return %overflow : i1
}

// CHECK-LABEL: @to_a_small_float(
// CHECK-NEXT: %0 = arith.sitofp %arg0 : i32 to f8E5M2
// CHECK-NEXT: return %0 :
func.func @to_a_small_float(%a: i32) -> f8E5M2 {
  %0 = arith.sitofp %a : i32 to f8E5M2
  return %0 : f8E5M2
}

// CHECK-LABEL: @to_nearest_even(
// CHECK-NEXT: %0 = llvm.fptrunc %arg0 : f32 to f16
// CHECK-NEXT: return %0 :
func.func @to_nearest_even(%a: f32) -> f16 {
  %0 = arith.truncf %a to_nearest_even : f32 to f16
  return %0 : f16
}

// CHECK-LABEL: @toward_zero(
// CHECK-NEXT: %0 = llvm.fptrunc %arg0 : f32 to f16
// CHECK-NEXT: %1 = llvm.fpext %0 : f16 to f32
// CHECK-NEXT: %2 = llvm.bitcast %0 : f16 to i16
// CHECK-NEXT: %3 = llvm.mlir.constant(0 : i16) : i16
// CHECK-NEXT: %4 = llvm.icmp "slt" %2, %3 : i16
// CHECK-NEXT: %5 = llvm.fcmp "ogt" %1, %arg0 : f32
// CHECK-NEXT: %6 = llvm.fcmp "olt" %1, %arg0 : f32
// CHECK-NEXT: %7 = llvm.select %4, %6, %5 : i1, i1
// CHECK-NEXT: %8 = llvm.select %4, %5, %6 : i1, i1
// CHECK-NEXT: %9 = llvm.zext %7 : i1 to i16
// CHECK-NEXT: %10 = llvm.sub %2, %9 : i16
// CHECK-NEXT: %11 = llvm.bitcast %10 : i16 to f16
// CHECK-NEXT: return %11 :
func.func @toward_zero(%a: f32) -> f16 {
  %0 = arith.truncf %a toward_zero : f32 to f16
  return %0 : f16
}

// CHECK-LABEL: @wide_floordivsi(
// CHECK-NEXT: %0 = llvm.sdiv %arg0, %arg1 : i128
// CHECK-NEXT: %1 = llvm.mul %0, %arg1 : i128
// CHECK-NEXT: %2 = llvm.icmp "ne" %arg0, %1 : i128
// CHECK-NEXT: %3 = llvm.mlir.constant(0 : i128) : i128
// CHECK-NEXT: %4 = llvm.icmp "slt" %arg0, %3 : i128
// CHECK-NEXT: %5 = llvm.icmp "slt" %arg1, %3 : i128
// CHECK-NEXT: %6 = llvm.icmp "ne" %4, %5 : i1
// CHECK-NEXT: %7 = llvm.and %2, %6 : i1
// CHECK-NEXT: %8 = llvm.mlir.constant(-1 : i128) : i128
// CHECK-NEXT: %9 = llvm.add %0, %8 : i128
// CHECK-NEXT: %10 = llvm.select %7, %9, %0 : i1, i128
// CHECK-NEXT: return %10 :
func.func @wide_floordivsi(%a: i128, %b: i128) -> i128 {
  %0 = arith.floordivsi %a, %b : i128
  return %0 : i128
}

// Its expansion would hold constants that are too wide to read back.
// CHECK-LABEL: @past_the_constant_limit(
// CHECK-NEXT: %0 = arith.ceildivui %arg0, %arg1 : i100000
// CHECK-NEXT: return %0 :
func.func @past_the_constant_limit(%a: i100000, %b: i100000) -> i100000 {
  %0 = arith.ceildivui %a, %b : i100000
  return %0 : i100000
}
