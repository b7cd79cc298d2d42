// RUN: pebble-opt %s --mlir-print-local-scope | FileCheck %s
// RUN: pebble-opt %s --mlir-print-op-generic | pebble-opt --mlir-print-local-scope | FileCheck %s
// RUN: pebble-opt %s --mlir-print-op-generic | mlir-opt-22 --mlir-print-local-scope | FileCheck %s

// CHECK:      func.func @loops(%arg0: index, %arg1: memref<?x?xf32>, %arg2: f32) -> f32 {
// CHECK-NEXT:   %0 = affine.for %arg3 = max affine_map<()[s0] -> (s0, 2)>()[%arg0] to %arg0 step 2 iter_args(%arg4 = %arg2) -> (f32) {
// CHECK-NEXT:     affine.for %arg5 = -1 to affine_map<(d0) -> (d0 + 1)>(%arg3) {
// CHECK-NEXT:       affine.store %arg4, %arg1[%arg5 + 1, -%arg3 + symbol(%arg0)] {tag} : memref<?x?xf32>
// CHECK-NEXT:     }
// CHECK-NEXT:     affine.yield %arg4 : f32
// CHECK-NEXT:   } {tag}
// CHECK-NEXT:   return %0 : f32
// CHECK-NEXT: }
func.func @loops(%n: index, %m: memref<?x?xf32>, %x: f32) -> f32 {
  %r = affine.for %i = max affine_map<()[s] -> (s, 2)>()[%n] to %n step 2 iter_args(%sum = %x) -> f32 {
    affine.for %j = -1 to affine_map<(i) -> (i + 1)>(%i) {
      affine.store %sum, %m[1 + %j, symbol(%n) - %i] {tag} : memref<?x?xf32>
    }
    affine.yield %sum : f32
  } {tag}
  return %r : f32
}

// CHECK:      func.func @choices(%arg0: index, %arg1: index) -> index {
// CHECK-NEXT:   %0 = affine.if affine_set<(d0)[s0] : (d0 - s0 >= 0)>(%arg0)[%arg1] -> index {
// CHECK-NEXT:     %1 = affine.min affine_map<(d0)[s0] -> (d0, s0)>(%arg0)[%arg1]
// CHECK-NEXT:     affine.yield %1 : index
// CHECK-NEXT:   } else {
// CHECK-NEXT:     %1 = affine.apply affine_map<(d0) -> (d0 + 1)>(%arg0)
// CHECK-NEXT:     affine.yield %1 : index
// CHECK-NEXT:   }
// CHECK-NEXT:   return %0 : index
// CHECK-NEXT: }
func.func @choices(%i: index, %n: index) -> index {
  %r = affine.if affine_set<(i)[n] : (i >= n)>(%i)[%n] -> index {
    %least = affine.min affine_map<(i)[n] -> (i, n)>(%i)[%n]
    affine.yield %least : index
  } else {
    %next = affine.apply affine_map<(i) -> (i + 1)>(%i)
    affine.yield %next : index
  }
  return %r : index
}

// CHECK:      func.func @parallel(%arg0: index, %arg1: index, %arg2: f32) -> f32 {
// CHECK-NEXT:   %0 = affine.parallel (%arg3, %arg4) = (0, max(%arg0, symbol(%arg1))) to (min(%arg0, 4), %arg0 + 9) step (2, 1) reduce ("mulf") -> (f32) {
// CHECK-NEXT:     affine.yield %arg2 : f32
// CHECK-NEXT:   }
// CHECK-NEXT:   return %0 : f32
// CHECK-NEXT: }
func.func @parallel(%a: index, %b: index, %x: f32) -> f32 {
  %r = affine.parallel (%i, %j) = (0, max(%a, symbol(%b))) to (min(%a, 4), %a + 9) step (2, 1) reduce ("mulf") -> f32 {
    affine.yield %x : f32
  }
  return %r : f32
}

// CHECK:      func.func @a_value_named_twice_is_one_operand(%arg0: index, %arg1: index, %arg2: memref<?xi8>) {
// CHECK-NEXT:   %0 = affine.load %arg2[%arg0 + %arg1] : memref<?xi8>
// CHECK-NEXT:   %1 = affine.load %arg2[%arg0 + %arg1] : memref<?xi8>
// CHECK-NEXT:   %2 = affine.load %arg2[%arg0 + %arg1] : memref<?xi8>
// CHECK-NEXT:   %3 = affine.load %arg2[%arg0 + %arg1] : memref<?xi8>
// CHECK-NEXT:   %4 = affine.load %arg2[%arg0 * 2] : memref<?xi8>
// CHECK-NEXT:   %5 = affine.load %arg2[%arg0 + %arg1] : memref<?xi8>
// CHECK-NEXT:   return
// CHECK-NEXT: }
func.func @a_value_named_twice_is_one_operand(%i: index, %j: index, %m: memref<?xi8>) {
  %0 = affine.load %m[%i + %j] : memref<?xi8>
  %1 = affine.load %m[%i + %j] : memref<?xi8>
  %2 = affine.load %m[%i + %j] : memref<?xi8>
  %3 = affine.load %m[%i + %j] : memref<?xi8>
  %4 = affine.load %m[%i + %i] : memref<?xi8>
  %5 = affine.load %m[%i + %j] : memref<?xi8>
  return
}
