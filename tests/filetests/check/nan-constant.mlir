// All NaNs are one value, so a constant one is no choice and leaves nothing to sample.

// RUN: pebble-check pair %s | FileCheck %s

// CHECK: valid: @tgt refines @src (1 input)

func.func @src() -> f64 {
  %nan = arith.constant 0x7FF8000000000000 : f64
  %one = arith.constant 1.0 : f64
  %sum = arith.addf %one, %nan : f64
  return %sum : f64
}

func.func @tgt() -> f64 {
  %nan = arith.constant 0x7FF8000000000001 : f64
  return %nan : f64
}
