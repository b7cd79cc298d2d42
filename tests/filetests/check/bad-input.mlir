// RUN: exits 2 pebble-check pair %s 2>&1 | FileCheck %s
// RUN: exits 2 pebble-check pair %t 2>&1 | FileCheck %s --check-prefix=FILE
// RUN: exits 2 pebble-check modules - - 2>&1 | FileCheck %s --check-prefix=STDIN
// RUN: exits 2 pebble-check patterns --filter nonesuch 2>&1 | FileCheck %s --check-prefix=FILTER
// RUN: exits 2 pebble-check patterns --widths 0..8 2>&1 | FileCheck %s --check-prefix=WIDTH

// FILE: error: cannot read
// STDIN: error: only one of the two modules can be standard input
// FILTER: error: nothing matches the filter 'nonesuch'
// WIDTH: a width is from 1 to 1024

func.func @src(%x: i8) {
  return
}

// CHECK: bad-input.mlir:17:1: error: the signatures differ
func.func @tgt(%x: i16) {
  return
}
