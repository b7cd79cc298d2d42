// What a solver does not decide is sampled, and is not called valid.

// RUN: exits 3 pebble-check modules --z3 false %s %S/inputs/xor.after | FileCheck %s
// RUN: z3 --version
// RUN: pebble-check modules %s %S/inputs/xor.after | FileCheck %s --check-prefix=PROVED

// CHECK: @xor: sampled
// PROVED: @xor: proved

func.func @xor(%a: i64, %b: i64) -> i64 {
  %either = arith.ori %a, %b : i64
  %both = arith.andi %a, %b : i64
  %r = arith.subi %either, %both : i64
  return %r : i64
}
