// RUN: pebble-opt %s --cse --convert-arith-to-llvm --mlir-print-ir-before-all --mlir-print-ir-after=convert-arith-to-llvm -o %t 2>&1 | FileCheck %s
// CHECK: IR Dump Before (cse)
// CHECK-COUNT-2: arith.constant
// CHECK: IR Dump Before (convert-arith-to-llvm)
// CHECK: IR Dump After (convert-arith-to-llvm)
// CHECK: llvm.mlir.constant

// RUN: pebble-opt %s --cse --mlir-timing -o %t 2>&1 | FileCheck %s --check-prefix=TIMING
// TIMING: Parser
// TIMING: %) cse
// TIMING: (100.0%) Total

// RUN: pebble-opt %s --mlir-print-op-generic --mlir-print-debuginfo | FileCheck %s --check-prefix=GENERIC
// GENERIC: "func.return"(%0, %1) : (i8, i8) -> () loc(#loc

// RUN: pebble-opt --show-dialects | FileCheck %s --check-prefix=DIALECTS
// DIALECTS: Available Dialects: affine,arith,builtin,cf,dlti,func,index,llvm,math,memref,pebble,scf,ub,vector

// RUN: pebble-opt --list-passes | FileCheck %s --check-prefix=PASSES
// PASSES: --convert-to-llvm
// PASSES-NEXT: filter-dialects

func.func @ones() -> (i8, i8) {
  %a = arith.constant 1 : i8
  %b = arith.constant 1 : i8
  return %a, %b : i8, i8
}
