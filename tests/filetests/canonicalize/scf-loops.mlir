// RUN: pebble-opt %s --canonicalize=test-convergence | FileCheck %s

func.func private @step(i8) -> i8

// The span, 170, does not fit a signed i8. The loop runs twice.
// CHECK-LABEL: func.func @wide_span(
// CHECK:         scf.for
func.func @wide_span(%a: i8) {
  %from = arith.constant -90 : i8
  %to = arith.constant 80 : i8
  %step = arith.constant 100 : i8
  scf.for %i = %from to %to step %step : i8 {
    func.call @step(%i) : (i8) -> i8
  }
  return
}

// From 1 to -1 is no trip when signed, and one when unsigned.
// CHECK-LABEL: func.func @signedness(
// CHECK-NEXT:    %c1_i8 = arith.constant 1 : i8
// CHECK-NEXT:    %0 = call @step(%c1_i8)
// CHECK-NEXT:    return %arg0, %0
func.func @signedness(%a: i8) -> (i8, i8) {
  %from = arith.constant 1 : i8
  %to = arith.constant -1 : i8
  %far = arith.constant -2 : i8
  %never = scf.for %i = %from to %to step %from iter_args(%x = %a) -> i8 : i8 {
    %y = func.call @step(%i) : (i8) -> i8
    scf.yield %y : i8
  }
  %once = scf.for unsigned %i = %from to %to step %far iter_args(%x = %a) -> i8 : i8 {
    %y = func.call @step(%i) : (i8) -> i8
    scf.yield %y : i8
  }
  return %never, %once : i8, i8
}

// An unsigned sum that does not wrap is the greater, even if the constant looks negative.
// CHECK-LABEL: func.func @unsigned_offset(
// CHECK:         return %arg2
func.func @unsigned_offset(%from: i8, %a: i8, %b: i8) -> i8 {
  %span = arith.constant -16 : i8
  %step = arith.constant 1 : i8
  %to = arith.addi %from, %span overflow<nuw> : i8
  %r = scf.for unsigned %i = %from to %to step %step iter_args(%x = %a) -> i8 : i8 {
    scf.yield %b : i8
  }
  return %r : i8
}

// CHECK-LABEL: func.func @carried_values(
// CHECK-NEXT:    %0 = scf.for %arg3 = %arg0 to %arg1 step %arg0 iter_args(%arg4 = %arg2) -> (i8) {
// CHECK-NEXT:      %1 = arith.addi %arg4, %arg2 : i8
// CHECK-NEXT:      scf.yield %1 : i8
// CHECK-NEXT:    }
// CHECK-NEXT:    return %arg2, %0, %0
func.func @carried_values(%m: index, %n: index, %a: i8) -> (i8, i8, i8) {
  %r:4 = scf.for %i = %m to %n step %m
      iter_args(%same = %a, %x = %a, %twin = %a, %dead = %a) -> (i8, i8, i8, i8) {
    %sum = arith.addi %twin, %same : i8
    %product = arith.muli %dead, %x : i8
    scf.yield %same, %sum, %sum, %product : i8, i8, i8, i8
  }
  return %r#0, %r#1, %r#2 : i8, i8, i8
}

// CHECK-LABEL: func.func @while_values(
// CHECK:         %0 = scf.while (%arg2 = %arg0) : (i8) -> i8 {
// CHECK:           scf.condition(%1) %arg2 : i8
// CHECK:           call @step
// CHECK:         return %0, %arg1, %false
func.func @while_values(%a: i8, %b: i8) -> (i8, i8, i1) {
  %r:4 = scf.while (%x = %a, %limit = %b) : (i8, i8) -> (i8, i8, i8, i1) {
    %more = arith.cmpi slt, %x, %limit : i8
    scf.condition(%more) %x, %x, %limit, %more : i8, i8, i8, i1
  } do {
  ^bb0(%y: i8, %twin: i8, %limit: i8, %held: i1):
    cf.assert %held, "always holds"
    %next = func.call @step(%twin) : (i8) -> i8
    scf.yield %next, %limit : i8, i8
  }
  return %r#1, %r#2, %r#3 : i8, i8, i1
}

// CHECK-LABEL: func.func @never_repeats(
// CHECK-NEXT:    %0 = call @step(%arg0)
// CHECK-NEXT:    return %0
func.func @never_repeats(%a: i8) -> i8 {
  %false = arith.constant false
  %r = scf.while (%x = %a) : (i8) -> i8 {
    %y = func.call @step(%x) : (i8) -> i8
    scf.condition(%false) %y : i8
  } do {
  ^bb0(%z: i8):
    scf.yield %z : i8
  }
  return %r : i8
}

// Both arguments that stood for the result of the scf.if get what its first region yields.
// CHECK-LABEL: func.func @guard_moves_down(
// CHECK:           scf.condition(%1) %arg2 : i8
// CHECK:         ^bb0(%arg2: i8):
// CHECK-NEXT:      %1 = func.call @step(%arg2)
// CHECK-NEXT:      %2 = arith.muli %1, %1
// CHECK:         return %arg1
func.func @guard_moves_down(%a: i8, %b: i8) -> i8 {
  %r:2 = scf.while (%x = %a) : (i8) -> (i8, i8) {
    %more = arith.cmpi slt, %x, %b : i8
    %next = scf.if %more -> i8 {
      %y = func.call @step(%x) : (i8) -> i8
      scf.yield %y : i8
    } else {
      scf.yield %b : i8
    }
    scf.condition(%more) %next, %next : i8, i8
  } do {
  ^bb0(%p: i8, %q: i8):
    %square = arith.muli %p, %q : i8
    scf.yield %square : i8
  }
  return %r#0 : i8
}
