// RUN: pebble-opt %s --convert-math-to-libm | FileCheck %s

// MLIR folds this to NaN.
// CHECK-LABEL: @origin
// CHECK: -3.14159274 : f32
func.func @origin() -> f32 {
  %x = arith.constant -0.0 : f32
  %r = math.atan2 %x, %x : f32
  return %r : f32
}

// MLIR goes by way of f32, which rounds twice and may change a NaN.
// CHECK-LABEL: @narrow
// CHECK-NEXT: math.fma
// CHECK-NEXT: math.absf
func.func @narrow(%x: bf16) -> bf16 {
  %y = math.fma %x, %x, %x : bf16
  %r = math.absf %y : bf16
  return %r : bf16
}
