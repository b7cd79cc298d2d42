// RUN: pebble-opt %s --convert-func-to-llvm | FileCheck %s --check-prefix=FUNC
// RUN: pebble-opt %s --convert-func-to-llvm=allow-pattern-rollback=0 | FileCheck %s --check-prefix=FUNC
// RUN: pebble-opt %s --convert-cf-to-llvm | FileCheck %s --check-prefix=CF
// RUN: mlir-opt-22 %s --convert-func-to-llvm | FileCheck %s --check-prefix=FUNC
// RUN: mlir-opt-22 %s --convert-cf-to-llvm | FileCheck %s --check-prefix=CF

// A partial conversion folds what its target does not mention, and keeps a fold in place although
// it has no pattern for the result. The target of --convert-cf-to-llvm calls `arith` legal.

// FUNC: %[[SUM:.*]] = arith.addi %arg0, %c1_i8
// FUNC-NEXT: llvm.return %[[SUM]]
// CF: arith.addi %c1_i8, %arg0
// CF-NEXT: arith.muli
func.func @f(%a: i8) -> i8 {
  %one = arith.constant 1 : i8
  %0 = arith.addi %one, %a : i8
  %1 = arith.muli %0, %one : i8
  return %1 : i8
}
