// MLIR's expansion gives the second operand for two zeros, so it would print -0 and 0.
//
// RUN: pebble-opt %s --arith-expand | pebble-run --call 'extrema(0.0, -0.0)' | FileCheck %s --match-full-lines

// CHECK: 0, -0
func.func @extrema(%a: f32, %b: f32) {
  %greater = arith.maximumf %a, %b : f32
  %lesser = arith.minimumf %b, %a : f32
  vector.print %greater : f32 punctuation <comma>
  vector.print %lesser : f32
  return
}
