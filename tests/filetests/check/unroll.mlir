// The two differ only after ten iterations.

// RUN: z3 --version
// RUN: exits 3 pebble-check pair --smt %s | FileCheck %s
// RUN: exits 1 pebble-check pair --smt --unroll 12 %s | FileCheck %s --check-prefix=DEEP

// CHECK: bounded: no counterexample, but loops and recursion are unrolled 8 times
// DEEP: invalid: value mismatch
// DEEP-NEXT: input: %n = 10

func.func @src(%n: i32) -> i1 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %ten = arith.constant 10 : i32
  %count = scf.for %i = %zero to %n step %one iter_args(%sum = %zero) -> i32 : i32 {
    %next = arith.addi %sum, %one : i32
    scf.yield %next : i32
  }
  %r = arith.cmpi eq, %count, %ten : i32
  return %r : i1
}

func.func @tgt(%n: i32) -> i1 {
  %false = arith.constant false
  return %false : i1
}
