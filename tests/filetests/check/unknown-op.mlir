// An op without a meaning is named, even where both sides have it.

// RUN: exits 3 pebble-check pair %s | FileCheck %s
// RUN: z3 --version
// RUN: exits 3 pebble-check pair --smt %s | FileCheck %s

// CHECK: unknown: 'other.op' has no meaning

func.func @src(%x: i8) -> i8 {
  %r = "other.op"(%x) : (i8) -> i8
  return %r : i8
}

func.func @tgt(%x: i8) -> i8 {
  %r = "other.op"(%x) : (i8) -> i8
  return %r : i8
}
