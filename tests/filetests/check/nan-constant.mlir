// A sum may give the plain quiet NaN or an operand's, but no NaN with a payload of its own.
// RUN: exits 1 pebble-check pair %s | FileCheck %s
// CHECK: invalid: value mismatch
// CHECK: target: nan:0x7ff8000000000001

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
