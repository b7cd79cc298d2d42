// RUN: pebble-opt %s --lower-affine | FileCheck %s
// RUN: mlir-opt-22 %s --lower-affine | FileCheck %s

// CHECK:      func.func @divisions(%arg0: index) -> index {
// CHECK-NEXT:   %c3 = arith.constant 3 : index
// CHECK-NEXT:   %0 = arith.remsi %arg0, %c3 : index
// CHECK-NEXT:   %c0 = arith.constant 0 : index
// CHECK-NEXT:   %1 = arith.cmpi slt, %0, %c0 : index
// CHECK-NEXT:   %2 = arith.addi %0, %c3 : index
// CHECK-NEXT:   %3 = arith.select %1, %2, %0 : index
// CHECK-NEXT:   %c4 = arith.constant 4 : index
// CHECK-NEXT:   %c0_0 = arith.constant 0 : index
// CHECK-NEXT:   %c-1 = arith.constant -1 : index
// CHECK-NEXT:   %4 = arith.cmpi slt, %arg0, %c0_0 : index
// CHECK-NEXT:   %5 = arith.subi %c-1, %arg0 : index
// CHECK-NEXT:   %6 = arith.select %4, %5, %arg0 : index
// CHECK-NEXT:   %7 = arith.divsi %6, %c4 : index
// CHECK-NEXT:   %8 = arith.subi %c-1, %7 : index
// CHECK-NEXT:   %9 = arith.select %4, %8, %7 : index
// CHECK-NEXT:   %c5 = arith.constant 5 : index
// CHECK-NEXT:   %c0_1 = arith.constant 0 : index
// CHECK-NEXT:   %c1 = arith.constant 1 : index
// CHECK-NEXT:   %10 = arith.cmpi sle, %arg0, %c0_1 : index
// CHECK-NEXT:   %11 = arith.subi %c0_1, %arg0 : index
// CHECK-NEXT:   %12 = arith.subi %arg0, %c1 : index
// CHECK-NEXT:   %13 = arith.select %10, %11, %12 : index
// CHECK-NEXT:   %14 = arith.divsi %13, %c5 : index
// CHECK-NEXT:   %15 = arith.subi %c0_1, %14 : index
// CHECK-NEXT:   %16 = arith.addi %14, %c1 : index
// CHECK-NEXT:   %17 = arith.select %10, %15, %16 : index
// CHECK-NEXT:   %18 = arith.maxsi %3, %9 : index
// CHECK-NEXT:   %19 = arith.maxsi %18, %17 : index
// CHECK-NEXT:   return %19 : index
// CHECK-NEXT: }
func.func @divisions(%i: index) -> index {
  %r = affine.max affine_map<(i) -> (i mod 3, i floordiv 4, i ceildiv 5)>(%i)
  return %r : index
}

// CHECK:      func.func @bounds_are_composed(%arg0: index, %arg1: memref<?xf32>) {
// CHECK-NEXT:   %c3 = arith.constant 3 : index
// CHECK-NEXT:   %c-1 = arith.constant -1 : index
// CHECK-NEXT:   %0 = arith.addi %arg0, %c-1 : index
// CHECK-NEXT:   %c3_0 = arith.constant 3 : index
// CHECK-NEXT:   %c3_1 = arith.constant 3 : index
// CHECK-NEXT:   %1 = arith.addi %arg0, %c3_1 : index
// CHECK-NEXT:   %c100 = arith.constant 100 : index
// CHECK-NEXT:   %2 = arith.minsi %1, %c100 : index
// CHECK-NEXT:   %c1 = arith.constant 1 : index
// CHECK-NEXT:   scf.for %arg2 = %c3_0 to %2 step %c1 {
// CHECK-NEXT:     %c0 = arith.constant 0 : index
// CHECK-NEXT:     %c-3 = arith.constant -3 : index
// CHECK-NEXT:     %3 = arith.addi %arg2, %c-3 : index
// CHECK-NEXT:     %4 = arith.cmpi sge, %3, %c0 : index
// CHECK-NEXT:     %c-7 = arith.constant -7 : index
// CHECK-NEXT:     %5 = arith.addi %arg2, %c-7 : index
// CHECK-NEXT:     %6 = arith.cmpi eq, %5, %c0 : index
// CHECK-NEXT:     %7 = arith.andi %4, %6 : i1
// CHECK-NEXT:     scf.if %7 {
// CHECK-NEXT:       %c2 = arith.constant 2 : index
// CHECK-NEXT:       %8 = arith.muli %arg2, %c2 overflow<nsw> : index
// CHECK-NEXT:       %9 = memref.load %arg1[%8] : memref<?xf32>
// CHECK-NEXT:       memref.store %9, %arg1[%arg2] : memref<?xf32>
// CHECK-NEXT:     }
// CHECK-NEXT:   }
// CHECK-NEXT:   return
// CHECK-NEXT: }
func.func @bounds_are_composed(%n: index, %m: memref<?xf32>) {
  %three = arith.constant 3 : index
  %last = affine.apply affine_map<(n) -> (n - 1)>(%n)
  affine.for %i = %three to min affine_map<(n) -> (n + 4, 100, 200)>(%last) {
    affine.if affine_set<(i)[n] : (i >= n, i == 7)>(%i)[%three] {
      %x = affine.load %m[%i * 2] : memref<?xf32>
      affine.store %x, %m[%i] : memref<?xf32>
    }
  }
  return
}

// CHECK:      func.func @reduction(%arg0: index, %arg1: f32) -> f32 {
// CHECK-NEXT:   %c0 = arith.constant 0 : index
// CHECK-NEXT:   %c8 = arith.constant 8 : index
// CHECK-NEXT:   %0 = arith.minsi %arg0, %c8 : index
// CHECK-NEXT:   %c1 = arith.constant 1 : index
// CHECK-NEXT:   %cst = arith.constant 0xFF800000 : f32
// CHECK-NEXT:   %1 = scf.parallel (%arg2) = (%c0) to (%0) step (%c1) init (%cst) -> f32 {
// CHECK-NEXT:     scf.reduce(%arg1 : f32) {
// CHECK-NEXT:     ^bb0(%arg3: f32, %arg4: f32):
// CHECK-NEXT:       %2 = arith.maximumf %arg3, %arg4 : f32
// CHECK-NEXT:       scf.reduce.return %2 : f32
// CHECK-NEXT:     }
// CHECK-NEXT:   }
// CHECK-NEXT:   return %1 : f32
// CHECK-NEXT: }
func.func @reduction(%n: index, %x: f32) -> f32 {
  %r = affine.parallel (%i) = (0) to (min(%n, 8)) reduce ("maximumf") -> f32 {
    affine.yield %x : f32
  }
  return %r : f32
}

// CHECK:      memref.global constant @primes : memref<3xi8> = dense<[2, 3, 5]>
// CHECK-NEXT: func.func @constant_element() -> i8 {
// CHECK-NEXT:   %0 = memref.get_global @primes : memref<3xi8>
// CHECK-NEXT:   %c5_i8 = arith.constant 5 : i8
// CHECK-NEXT:   return %c5_i8 : i8
// CHECK-NEXT: }
memref.global constant @primes : memref<3xi8> = dense<[2, 3, 5]>
func.func @constant_element() -> i8 {
  %m = memref.get_global @primes : memref<3xi8>
  %r = affine.load %m[2] : memref<3xi8>
  return %r : i8
}
