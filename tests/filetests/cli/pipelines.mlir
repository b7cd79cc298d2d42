// RUN: pebble-opt %s --pass-pipeline='builtin.module(func.func(convert-arith-to-llvm))' | FileCheck %s
// RUN: pebble-opt %s -pass-pipeline 'builtin.module(any(convert-arith-to-llvm{index-bitwidth=32}))' | FileCheck %s
// RUN: pebble-opt %s --convert-to-llvm="filter-dialects=arith allow-pattern-rollback=0" | FileCheck %s
// RUN: pebble-opt -convert-arith-to-llvm -verify-each=0 -mlir-disable-threading=true -mlir-print-op-generic=false %s | FileCheck %s
// RUN: pebble-opt %s --convert-arith-to-llvm --pass-pipeline='builtin.module(cse)' --help | FileCheck %s --check-prefix=HELP

// HELP: Usage: pebble-opt [FILE]
// HELP: --convert-pebble-to-llvm

// CHECK: func.func @scale
// CHECK-NEXT: llvm.mlir.constant(dense<4.200000e+01> : vector<4xf32>)
// CHECK-NEXT: llvm.fadd
// CHECK-NEXT: llvm.sdiv
func.func @scale(%a: vector<4xf32>, %b: vector<4xi64>, %c: vector<4xi64>) -> vector<4xf32> {
  %0 = arith.constant dense<42.> : vector<4xf32>
  %1 = arith.addf %a, %0 : vector<4xf32>
  %2 = arith.divsi %b, %c : vector<4xi64>
  return %1 : vector<4xf32>
}
