// RUN: pebble-opt %s --convert-arith-to-llvm=index-bitwidth=32 --convert-ub-to-llvm=index-bitwidth=32 | FileCheck %s
// RUN: mlir-opt-22 %s --convert-arith-to-llvm=index-bitwidth=32 --convert-ub-to-llvm=index-bitwidth=32 | FileCheck %s

// CHECK-LABEL: @casts(
// CHECK-NEXT: %0 = llvm.sext %arg0 : i8 to i32
// CHECK-NEXT: %1 = llvm.trunc %arg2 : i64 to i32
// CHECK-NEXT: %2 = llvm.trunc %1 : i32 to i8
// CHECK-NEXT: %3 = llvm.zext %arg1 : i32 to i64
// CHECK-NEXT: return %2, %0, %3 :
func.func @casts(%narrow: i8, %same: i32, %wide: i64) -> (i8, i32, i64) {
  %0 = arith.index_cast %narrow : i8 to index
  %1 = arith.index_castui %same : i32 to index
  %2 = arith.index_cast %wide : i64 to index
  %3 = arith.index_cast %2 : index to i8
  %4 = arith.index_cast %0 : index to i32
  %5 = arith.index_castui %1 : index to i64
  return %3, %4, %5 : i8, i32, i64
}

// CHECK-LABEL: @constants(
// CHECK-NEXT: %0 = builtin.unrealized_conversion_cast %arg0 : vector<2xindex> to vector<2xi32>
// CHECK-NEXT: %1 = llvm.mlir.constant(dense<[1, 2]> : vector<2xindex>) : vector<2xi32>
// CHECK-NEXT: %2 = llvm.add %0, %1 : vector<2xi32>
// CHECK-NEXT: %3 = builtin.unrealized_conversion_cast %2 : vector<2xi32> to vector<2xindex>
// CHECK-NEXT: %4 = llvm.mlir.poison : i32
// CHECK-NEXT: %5 = builtin.unrealized_conversion_cast %4 : i32 to index
// CHECK-NEXT: return %3, %5 :
func.func @constants(%a: vector<2xindex>) -> (vector<2xindex>, index) {
  %0 = arith.constant dense<[1, 2]> : vector<2xindex>
  %1 = arith.addi %a, %0 : vector<2xindex>
  %2 = ub.poison : index
  return %1, %2 : vector<2xindex>, index
}

// CHECK-LABEL: @mului_extended(
// CHECK-NEXT: %0 = builtin.unrealized_conversion_cast %arg1 : index to i32
// CHECK-NEXT: %1 = builtin.unrealized_conversion_cast %arg0 : index to i32
// CHECK-NEXT: %2 = llvm.zext %1 : i32 to i64
// CHECK-NEXT: %3 = llvm.zext %0 : i32 to i64
// CHECK-NEXT: %4 = llvm.mul %2, %3 : i64
// CHECK-NEXT: %5 = llvm.trunc %4 : i64 to i32
// CHECK-NEXT: %6 = llvm.mlir.constant(32 : i64) : i64
// CHECK-NEXT: %7 = llvm.lshr %4, %6 : i64
// CHECK-NEXT: %8 = llvm.trunc %7 : i64 to i32
// CHECK-NEXT: %9 = builtin.unrealized_conversion_cast %8 : i32 to index
// CHECK-NEXT: return %9 :
func.func @mului_extended(%a: index, %b: index) -> index {
  %low, %high = arith.mului_extended %a, %b : index
  return %high : index
}

// The sum is right in 32 bits as well, so it is written as in 64.
// CHECK-LABEL: @folded_sum(
// CHECK-NEXT: %0 = llvm.mlir.constant(2147483647 : index) : i32
// CHECK-NEXT: %1 = llvm.mlir.constant(4294967294 : index) : i32
// CHECK-NEXT: %2 = builtin.unrealized_conversion_cast %1 : i32 to index
// CHECK-NEXT: return %2 :
func.func @folded_sum() -> index {
  %max = arith.constant 2147483647 : index
  %0 = arith.addi %max, %max : index
  return %0 : index
}
