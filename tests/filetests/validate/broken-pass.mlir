// The first pass that breaks a function is named, with an input that replays.

// RUN: not pebble-opt %s --cse --canonicalize=rules=%S/inputs/keeps-nsw.rules --convert-pebble-to-llvm --validate 2>&1 | FileCheck %s
// RUN: pebble-run %s --call 'scale(1)' | FileCheck %s --check-prefix=BEFORE
// RUN: pebble-opt %s --canonicalize=rules=%S/inputs/keeps-nsw.rules | pebble-run --call 'scale(1)' | FileCheck %s --check-prefix=AFTER

// CHECK: --cse: @scale: exhaustive (257 inputs)
// CHECK: broken-pass.mlir:[[@LINE+7]]:1: error: --canonicalize breaks @scale: target is more poisonous than source
// CHECK: input: %x = 1
// CHECK: pebble-run --call 'scale(1)'
// CHECK-NOT: convert-pebble-to-llvm
// CHECK: validation: 1 exhaustive, 0 proved, 0 bounded, 0 sampled, 0 unknown, 1 invalid
// BEFORE: -128
// AFTER: poison
func.func @scale(%x: i8) -> i8 {
  %c = arith.constant -128 : i8
  %r = arith.muli %x, %c overflow<nsw> : i8
  return %r : i8
}
