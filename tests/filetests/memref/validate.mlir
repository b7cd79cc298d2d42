// A memref argument is sampled among the descriptors that agree with its type.
// RUN: pebble-opt %s --expand-strided-metadata --canonicalize --convert-pebble-to-llvm --validate --validate-timeout=0 -o %t 2>&1 | FileCheck %s

// CHECK: validation: {{.*}} 0 unknown, 0 invalid

func.func @round_trip(%m: memref<4xi8>) -> memref<4xi8> {
  %a = memref.cast %m : memref<4xi8> to memref<?xi8>
  %b = memref.cast %a : memref<?xi8> to memref<4xi8>
  return %b : memref<4xi8>
}

func.func @flat(%m: memref<?x?xi8>, %i: i2) -> i8 {
  %at = arith.index_castui %i : i2 to index
  %flat = memref.collapse_shape %m [[0, 1]] : memref<?x?xi8> into memref<?xi8>
  %r = memref.load %flat[%at] : memref<?xi8>
  return %r : i8
}
