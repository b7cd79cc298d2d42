// Too large to enumerate, easy to prove, and never called valid on a broken solver's word.

// RUN: exits 3 pebble-check pair %s | FileCheck %s --check-prefix=LARGE
// RUN: exits 3 pebble-check pair --smt --z3 false %s | FileCheck %s --check-prefix=CRASH
// RUN: exits 3 pebble-check pair --smt --z3 %S/inputs/silent-solver --timeout 0.2 %s | FileCheck %s --check-prefix=HANG
// RUN: exits 3 pebble-check pair --smt --z3 %S/inputs/lying-solver %s | FileCheck %s --check-prefix=LIE
// RUN: z3 --version
// RUN: cvc5 --version
// RUN: pebble-check pair --smt --solver=both %s | FileCheck %s
// RUN: exits 3 pebble-check pair --smt --solver=both --cvc5 %S/inputs/lying-solver %s | FileCheck %s --check-prefix=BOTH

// CHECK: valid: @tgt refines @src (proved for all inputs)
// LARGE: unknown: {{.*}}try --smt
// CRASH: unknown: z3 stopped without an answer
// HANG: unknown: z3 ran out of time
// LIE: unknown: the solver's input does not replay
// BOTH: unknown: z3 and cvc5 disagree

func.func @src(%a: i64, %b: i64) -> i64 {
  %either = arith.ori %a, %b : i64
  %both = arith.andi %a, %b : i64
  %r = arith.subi %either, %both : i64
  return %r : i64
}

func.func @tgt(%a: i64, %b: i64) -> i64 {
  %r = arith.xori %a, %b : i64
  return %r : i64
}
