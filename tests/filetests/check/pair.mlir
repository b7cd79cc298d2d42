// A mask of one byte does nothing at i8, and something at i9.

// RUN: exits 1 pebble-check pair %s | FileCheck %s
// RUN: exits 1 pebble-check pair -j 1 %s | FileCheck %s
// RUN: exits 2 pebble-check pair --unroll 3 %s 2>&1 | FileCheck %s --check-prefix=USAGE
// RUN: exits 2 pebble-check pair --smt --z3 %t %s 2>&1 | FileCheck %s --check-prefix=MISSING
// RUN: z3 --version
// RUN: cvc5 --version
// RUN: exits 1 pebble-check pair --smt %s | FileCheck %s --check-prefix=SMT
// RUN: exits 1 pebble-check pair --smt --solver=cvc5 %s | FileCheck %s --check-prefix=SMT
// RUN: exits 1 pebble-check pair --smt --solver=both --dump-smt %t %s | FileCheck %s --check-prefix=SMT
// RUN: sh -c 'cat "$0"/value-*.smt2' %t | z3 -in | FileCheck %s --check-prefix=DUMP

// CHECK: invalid: value mismatch
// CHECK-NEXT: input: %x = -256
// CHECK-NEXT: source: 0
// CHECK-NEXT: target: -256

// USAGE: error: the solver's options need --smt
// MISSING: error: cannot run {{.*}}apt-get install z3
// SMT: invalid: value mismatch
// SMT-NEXT: input: %x = -
// DUMP: {{^sat}}

func.func @src(%x: i9) -> i9 {
  %mask = arith.constant 255 : i9
  %low = arith.andi %x, %mask : i9
  return %low : i9
}

func.func @tgt(%x: i9) -> i9 {
  return %x : i9
}
