// RUN: pebble-opt %s --canonicalize --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: @composed(
// CHECK-NEXT:    affine.for %[[I:.*]] = 0 to 8 {
// CHECK-NEXT:      affine.store %arg1, %arg0[%[[I]] * 2 + 6]
func.func @composed(%m: memref<?xi8>, %x: i8) {
  %three = arith.constant 3 : index
  affine.for %i = 0 to 8 {
    %shifted = affine.apply affine_map<(i)[n] -> (i + n)>(%i)[%three]
    affine.store %x, %m[%shifted * 2] : memref<?xi8>
  }
  return
}

// MLIR gives `s0 * 2 + 2`, which is poison at -2^62 - 1 where this is not.
// CHECK-LABEL: @no_new_overflow(
// CHECK-NEXT:    affine.apply affine_map<()[s0] -> ((s0 + 1) * 2)>()[%arg0]
func.func @no_new_overflow(%n: index) -> index {
  %r = affine.apply affine_map<(n) -> ((n + 1) * 2)>(%n)
  return %r : index
}

// CHECK-LABEL: @merged(
// CHECK-NEXT:    affine.min affine_map<()[s0, s1] -> ({{s[01], s[01]}}, 16)>
// CHECK-NEXT:    return
func.func @merged(%a: index, %b: index) -> index {
  %inner = affine.min affine_map<()[a] -> (a, 16)>()[%a]
  %r = affine.min affine_map<()[b, inner] -> (b, inner, b)>()[%b, %inner]
  return %r : index
}

// CHECK-LABEL: @decided(
// CHECK-NEXT:    return %arg1
func.func @decided(%x: i8, %y: i8) -> i8 {
  %one = arith.constant 1 : index
  %r = affine.if affine_set<(i) : (i >= 2)>(%one) -> i8 {
    affine.yield %x : i8
  } else {
    affine.yield %y : i8
  }
  return %r : i8
}

// A symbol that folds to a counter becomes a dimension.
// CHECK-LABEL: @demoted(
// CHECK:         affine.apply affine_map<(d0) -> (d0 + 1)>
func.func @demoted(%m: memref<index>) {
  %zero = arith.constant 0 : index
  affine.for %i = 0 to 8 {
    %same = arith.addi %i, %zero : index
    %next = affine.apply affine_map<()[s] -> (s + 1)>()[%same]
    affine.store %next, %m[] : memref<index>
  }
  return
}
