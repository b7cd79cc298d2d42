// RUN: pebble-opt %s --convert-arith-to-llvm --convert-pebble-to-llvm | FileCheck %s --implicit-check-not=unrealized
// RUN: pebble-opt %s --convert-func-to-llvm --convert-pebble-to-llvm | FileCheck %s --implicit-check-not=unrealized

// The full conversion takes up the casts that a partial one left.

// CHECK: llvm.func @twice(%arg0: i64) -> i64
// CHECK-NEXT: %0 = llvm.add %arg0, %arg0 : i64
// CHECK-NEXT: llvm.return %0 : i64
func.func @twice(%n: index) -> index {
  %sum = arith.addi %n, %n : index
  return %sum : index
}
