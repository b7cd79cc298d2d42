// This fold leaves its op in place, and gives the op's users a constant. Where the constant may not
// stay, the fold is undone.

// RUN: pebble-opt %s --convert="mode=partial legal=func illegal=arith" | FileCheck %s --check-prefix=UNDONE
// RUN: pebble-opt %s --convert="mode=partial legal=func" | FileCheck %s --check-prefix=STANDS

// UNDONE-NOT: arith.constant
// UNDONE: return %sizes : index
// STANDS: %c4 = arith.constant 4 : index
// STANDS: return %c4 : index
func.func @f(%m: memref<4xf32>) -> index {
  %base, %offset, %size, %stride = memref.extract_strided_metadata %m : memref<4xf32> -> memref<f32>, index, index, index
  return %size : index
}
