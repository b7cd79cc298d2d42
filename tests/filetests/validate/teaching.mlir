// A function on two `i64`s is proved across both passes, and the program that calls it is run.

// RUN: pebble-run %s | FileCheck %s --check-prefix=OUTPUT
// RUN: z3 --version
// RUN: pebble-opt %s --canonicalize --convert-pebble-to-llvm --validate -o %t 2>&1 | FileCheck %s

// OUTPUT: 24
// CHECK: --canonicalize: @f: proved
// CHECK-NEXT: --canonicalize: @pebble_main: exhaustive (1 input)
// CHECK-NEXT: --convert-pebble-to-llvm: @f: proved
// CHECK-NEXT: --convert-pebble-to-llvm: @pebble_main: exhaustive (1 input)
// CHECK-NEXT: validation: 2 exhaustive, 2 proved, 0 bounded, 0 sampled, 0 unknown, 0 invalid

func.func @f(%a: i64, %b: i64) -> i64 {
  %s = pebble.wrapping_add %a, %b : i64
  %c8 = pebble.const 8 : i64
  %m = pebble.wrapping_mul %s, %c8 : i64
  %c2 = pebble.const 2 : i64
  %t = pebble.div %m, %c2 : i64 loc("tv.pbl":3:13)
  %c7 = pebble.const 7 : i64
  %low = pebble.and %b, %c7 : i64
  %r = pebble.wrapping_sub %t, %low : i64
  return %r : i64
}
func.func @pebble_main() -> i64 {
  %c3 = pebble.const 3 : i64
  %c4 = pebble.const 4 : i64
  %r = call @f(%c3, %c4) : (i64, i64) -> i64
  pebble.print %r : i64
  %c0 = pebble.const 0 : i64
  return %c0 : i64
}
