// A pipeline has one width of `index`, whichever pass gives it.
// RUN: pebble-opt %s --canonicalize --convert-func-to-llvm=index-bitwidth=16 | FileCheck %s
// RUN: pebble-opt %s --convert-cf-to-llvm=index-bitwidth=16 --canonicalize | FileCheck %s
// RUN: pebble-opt %s --canonicalize --convert-func-to-llvm=index-bitwidth=16 --ops-per-group=1 | FileCheck %s
// RUN: pebble-opt %s -p 'builtin.module(func.func(canonicalize),convert-to-llvm{index-bitwidth=16})' --validate --validate-timeout=0 | FileCheck %s
// RUN: pebble-opt %s --convert-arith-to-llvm --convert-func-to-llvm=index-bitwidth=16 --index-bitwidth=16 | FileCheck %s
// RUN: pebble-opt %s --convert='patterns=scf-to-cf legal=func,arith.constant' --convert-cf-to-llvm=index-bitwidth=16 | FileCheck %s
// RUN: exits 1 pebble-opt %s --convert-arith-to-llvm=index-bitwidth=16 --convert-func-to-llvm=index-bitwidth=64 2>&1 | FileCheck %s --check-prefix=TWO
// RUN: exits 1 pebble-opt %s --index-bitwidth=64 --convert-func-to-llvm=index-bitwidth=16 2>&1 | FileCheck %s --check-prefix=TWO

// TWO: error: a pipeline has one width of 'index', but --{{.*}} gives 64 and {{.*}} gives 16

// CHECK: constant{{[ (]}}4095 : index
func.func @top_bits() -> index {
  %ones = arith.constant -1 : index
  %four = arith.constant 4 : index
  %r = arith.shrui %ones, %four : index
  return %r : index
}

func.func private @another()
