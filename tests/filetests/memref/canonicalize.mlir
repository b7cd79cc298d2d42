// RUN: pebble-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @constants_enter_types
// CHECK: %[[M:.*]] = memref.alloc() : memref<4x8xf32>
// CHECK-NEXT: %[[ROW:.*]] = memref.subview %[[M]][1, 0] [1, 4] [1, 1] : memref<4x8xf32> to memref<4xf32, strided<[1], offset: 8>>
// CHECK-NEXT: %[[X:.*]] = memref.load %[[ROW]][%arg0]
// CHECK-NEXT: return %[[X]], %c4
func.func @constants_enter_types(%i: index) -> (f32, index) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %four = arith.constant 4 : index
  %m = memref.alloc(%four) : memref<?x8xf32>
  %row = memref.subview %m[%one, 0] [1, %four] [1, 1] : memref<?x8xf32> to memref<?xf32, strided<[1], offset: ?>>
  %x = memref.load %row[%i] : memref<?xf32, strided<[1], offset: ?>>
  %n = memref.dim %row, %zero : memref<?xf32, strided<[1], offset: ?>>
  return %x, %n : f32, index
}

// CHECK-LABEL: @never_read
// CHECK-NEXT: return
func.func @never_read(%x: f32, %other: memref<f32>) {
  %m = memref.alloc() : memref<f32>
  memref.alloca_scope {
    memref.store %x, %m[] : memref<f32>
  }
  memref.copy %other, %other : memref<f32> to memref<f32>
  memref.dealloc %m : memref<f32>
  return
}

// MLIR joins the two into a cast that its verifier rejects.
// CHECK-LABEL: @contradictory_casts
// CHECK-COUNT-2: memref.cast
func.func @contradictory_casts(%m: memref<4xf32>) -> memref<5xf32> {
  %a = memref.cast %m : memref<4xf32> to memref<?xf32>
  %b = memref.cast %a : memref<?xf32> to memref<5xf32>
  return %b : memref<5xf32>
}

// MLIR folds this to %m, whose stride may be any.
// CHECK-LABEL: @same_type_other_stride
// CHECK-NEXT: memref.reinterpret_cast
func.func @same_type_other_stride(%m: memref<2xf32, strided<[?]>>) -> memref<2xf32, strided<[?]>> {
  %r = memref.reinterpret_cast %m to offset: [0], sizes: [2], strides: [1]
    : memref<2xf32, strided<[?]>> to memref<2xf32, strided<[?]>>
  return %r : memref<2xf32, strided<[?]>>
}

// With the constant in its list, the subview would not verify.
// CHECK-LABEL: @out_of_bounds
// CHECK: memref.subview %arg0[%c9]
func.func @out_of_bounds(%m: memref<4xf32>) -> memref<1xf32, strided<[1], offset: ?>> {
  %nine = arith.constant 9 : index
  %r = memref.subview %m[%nine] [1] [1] : memref<4xf32> to memref<1xf32, strided<[1], offset: ?>>
  return %r : memref<1xf32, strided<[1], offset: ?>>
}
