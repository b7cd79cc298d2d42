// RUN: not pebble-opt %s --split-input-file --lower-affine 2>&1 | FileCheck %s

// CHECK: the divisor in 'd0 mod -2' is not positive
func.func @modulus(%i: index) -> index {
  %r = affine.apply affine_map<(i) -> (i mod -2)>(%i)
  return %r : index
}

// -----

// CHECK: 'arith' has no "maxs" of 'si8'
func.func @signed(%x: si8) -> si8 {
  %r = affine.parallel (%i) = (0) to (4) reduce ("maxs") -> si8 { affine.yield %x : si8 }
  return %r : si8
}
