// A rule that always applies again ends in a warning, with valid IR.
// RUN: pebble-opt %s --canonicalize='rules=%S/cycle.rules max-iterations=-1' 2>&1 | FileCheck %s

// CHECK: warning: --canonicalize did not converge: rewrites do not come to an end; 'swap' is one
// CHECK: arith.addi
func.func @f(%a: i8, %b: i8) -> i8 {
  %r = arith.addi %a, %b : i8
  return %r : i8
}
