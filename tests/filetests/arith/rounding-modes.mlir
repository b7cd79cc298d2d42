// RUN: pebble-run %s --call 'round(2049.0)' | FileCheck %s --check-prefix=TIE
// RUN: pebble-opt %s --convert-arith-to-llvm -o %t
// RUN: pebble-run %t --call 'round(2049.0)' | FileCheck %s --check-prefix=TIE
// RUN: pebble-run %t --call 'round(-2050.5)' | FileCheck %s --check-prefix=NEGATIVE
// RUN: pebble-run %t --call 'round(70000.0)' | FileCheck %s --check-prefix=LARGE

// From 2048 on, an f16 holds only even numbers; the largest is 65504.
func.func @round(%a: f32) -> (f16, f16, f16, f16, f16) {
  %even = arith.truncf %a to_nearest_even : f32 to f16
  %away = arith.truncf %a to_nearest_away : f32 to f16
  %down = arith.truncf %a downward : f32 to f16
  %up = arith.truncf %a upward : f32 to f16
  %zero = arith.truncf %a toward_zero : f32 to f16
  return %even, %away, %down, %up, %zero : f16, f16, f16, f16, f16
}

// TIE: 2048.0
// TIE-NEXT: 2050.0
// TIE-NEXT: 2048.0
// TIE-NEXT: 2050.0
// TIE-NEXT: 2048.0

// NEGATIVE: -2050.0
// NEGATIVE-NEXT: -2050.0
// NEGATIVE-NEXT: -2052.0
// NEGATIVE-NEXT: -2050.0
// NEGATIVE-NEXT: -2050.0

// LARGE: inf
// LARGE-NEXT: inf
// LARGE-NEXT: 65504.0
// LARGE-NEXT: inf
// LARGE-NEXT: 65504.0
