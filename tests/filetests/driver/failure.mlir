// RUN: exits 1 pebble-opt %s --allow-unregistered-dialect --convert-pebble-to-llvm --mlir-print-ir-after-all 2>&1 | FileCheck %s

// The failures come after the signature has changed and the regions have moved.

// CHECK: IR Dump After
// CHECK: func.func @count(%arg0: index, %arg1: i1) -> index {
// CHECK-NEXT: %0 = scf.if %arg1 -> (index) {
// CHECK-NEXT: %1 = "gpu.lane"(%arg0) : (index) -> index
func.func @count(%n: index, %c: i1) -> index {
  %r = scf.if %c -> index {
    // CHECK: failure.mlir:14:10: error: failed to legalize operation 'gpu.lane'
    // CHECK: 14 | {{ *}}%l = "gpu.lane"(%n)
    // CHECK: 'gpu.lane' is not marked legal, and no pattern converts it
    %l = "gpu.lane"(%n) : (index) -> index
    scf.yield %l : index
  } else {
    scf.yield %n : index
  }
  return %r : index
}

// CHECK: error: failed to legalize operation 'func.func'
// CHECK: pattern 'func-to-llvm' (benefit 1): the type tensor<4xf32> has no conversion
func.func private @tensors(tensor<4xf32>)
