// RUN: mlir-opt-22 %s --expand-strided-metadata -o %t
// RUN: pebble-opt %s --expand-strided-metadata | diff %t -
// RUN: pebble-opt %s --convert-pebble-to-llvm | FileCheck %s

// CHECK-NOT: memref.

func.func @row(%m: memref<?x?xf32>, %i: index, %n: index) -> memref<?xf32, strided<[2], offset: ?>> {
  %r = memref.subview %m[%i, 3] [1, %n] [1, 2] : memref<?x?xf32> to memref<?xf32, strided<[2], offset: ?>>
  return %r : memref<?xf32, strided<[2], offset: ?>>
}

func.func @nested(%m: memref<8x8xf32>, %i: index) -> memref<2x2xf32, strided<[8, 1], offset: ?>> {
  %a = memref.subview %m[%i, 2] [4, 4] [1, 1] : memref<8x8xf32> to memref<4x4xf32, strided<[8, 1], offset: ?>>
  %b = memref.subview %a[1, %i] [2, 2] [1, 1]
    : memref<4x4xf32, strided<[8, 1], offset: ?>> to memref<2x2xf32, strided<[8, 1], offset: ?>>
  return %b : memref<2x2xf32, strided<[8, 1], offset: ?>>
}

func.func @split(%m: memref<?xf32, strided<[?]>>, %n: index) -> memref<?x4xf32, strided<[?, ?]>> {
  %r = memref.expand_shape %m [[0, 1]] output_shape [%n, 4]
    : memref<?xf32, strided<[?]>> into memref<?x4xf32, strided<[?, ?]>>
  return %r : memref<?x4xf32, strided<[?, ?]>>
}

func.func @join(%m: memref<?x4x?xf32>) -> memref<?x?xf32> {
  %r = memref.collapse_shape %m [[0, 1], [2]] : memref<?x4x?xf32> into memref<?x?xf32>
  return %r : memref<?x?xf32>
}

func.func @stride_of_allocation(%n: index) -> index {
  %m = memref.alloc(%n) : memref<2x?x4xf32>
  %p:8 = memref.extract_strided_metadata %m
    : memref<2x?x4xf32> -> memref<f32>, index, index, index, index, index, index, index
  return %p#5 : index
}
