// RUN: not pebble-opt %s --emit=llvm 2>&1 | FileCheck %s

llvm.func @f(%a: i32) -> i32 {
  // CHECK: export-unlowered.mlir:6:10: error: 'arith.addi' op cannot be exported as LLVM IR
  // CHECK: lower it to the 'llvm' dialect first
  %sum = arith.addi %a, %a : i32
  llvm.return %sum : i32
}
