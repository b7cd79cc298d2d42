// One application of a pattern follows a value through all the arguments of a loop.
// RUN: pebble-opt %s --split-input-file --canonicalize='max-iterations=1 max-num-rewrites=1' | FileCheck %s

// CHECK-LABEL: func.func @invariant_for(
// CHECK:         return %arg1 : i8
func.func @invariant_for(%n: i8, %a: i8) -> i8 {
  %r:3 = scf.for %i = %a to %n step %n iter_args(%x = %a, %y = %a, %z = %a) -> (i8, i8, i8) : i8 {
    scf.yield %y, %z, %z : i8, i8, i8
  }
  return %r#0 : i8
}

// -----

// The first of two equal values stays.
// CHECK-LABEL: func.func @equal_for(
// CHECK:         return %0#0, %0#0
func.func @equal_for(%n: i8, %a: i8) -> (i8, i8) {
  %r:4 = scf.for %i = %a to %n step %n
      iter_args(%w = %a, %x = %a, %y = %a, %z = %a) -> (i8, i8, i8, i8) : i8 {
    scf.yield %z, %y, %i, %i : i8, i8, i8, i8
  }
  return %r#0, %r#1 : i8, i8
}

// -----

// CHECK-LABEL: func.func @invariant_while(
// CHECK:         return %arg1 : i8
func.func @invariant_while(%c: i1, %a: i8) -> i8 {
  %r:3 = scf.while (%x = %a, %y = %a, %z = %a) : (i8, i8, i8) -> (i8, i8, i8) {
    scf.condition(%c) %x, %y, %z : i8, i8, i8
  } do {
  ^bb0(%p: i8, %q: i8, %s: i8):
    scf.yield %q, %s, %s : i8, i8, i8
  }
  return %r#0 : i8
}

// -----

// CHECK-LABEL: func.func @dead_while(
// CHECK-NEXT:    scf.while : () -> () {
// CHECK-NEXT:      scf.condition(%arg0)
// CHECK-NEXT:    } do {
// CHECK-NEXT:      scf.yield
func.func @dead_while(%c: i1, %a: i8, %b: i8) {
  %r:3 = scf.while (%x = %a, %y = %a, %z = %a) : (i8, i8, i8) -> (i8, i8, i8) {
    scf.condition(%c) %x, %y, %z : i8, i8, i8
  } do {
  ^bb0(%p: i8, %q: i8, %s: i8):
    %product = arith.muli %p, %b : i8
    scf.yield %b, %product, %q : i8, i8, i8
  }
  return
}
