// RUN: pebble-opt %s --cse --allow-unregistered-dialect | FileCheck %s

// CHECK-LABEL: func.func @equal_operations(
// CHECK-NEXT:    %0 = arith.addi %arg0, %arg1 : i8
// CHECK-NEXT:    %1 = arith.addi %arg0, %arg1 overflow<nsw> : i8
// CHECK-NEXT:    %2 = arith.subi %arg0, %arg1 : i8
// CHECK-NEXT:    %3 = arith.subi %arg1, %arg0 : i8
// CHECK-NEXT:    return %0, %0, %1, %2, %3
func.func @equal_operations(%a: i8, %b: i8) -> (i8, i8, i8, i8, i8) {
  %0 = arith.addi %a, %b : i8
  %1 = arith.addi %b, %a : i8
  %2 = arith.addi %a, %b overflow<nsw> : i8
  %3 = arith.subi %a, %b : i8
  %4 = arith.subi %b, %a : i8
  %unused = arith.muli %a, %b : i8
  return %0, %1, %2, %3, %4 : i8, i8, i8, i8, i8
}

// CHECK-LABEL: func.func @dominance(
// CHECK-NEXT:    %0 = arith.addi
// CHECK:       ^bb1:
// CHECK-NEXT:    %1 = arith.muli %0, %0
// CHECK:       ^bb2(%2: i8):
// CHECK-NEXT:    %3 = arith.muli %0, %0
func.func @dominance(%c: i1, %a: i8) -> (i8, i8) {
  %x = arith.addi %a, %a : i8
  cf.cond_br %c, ^side, ^join(%x : i8)
^side:
  %again = arith.addi %a, %a : i8
  %y = arith.muli %again, %x : i8
  cf.br ^join(%y : i8)
^join(%p: i8):
  %z = arith.muli %x, %x : i8
  return %p, %z : i8, i8
}

// CHECK-LABEL: func.func @regions(
// CHECK-NEXT:    %0 = scf.for
// CHECK:         %1 = scf.for
// CHECK:         return %0, %0, %1
func.func @regions(%a: i8, %b: i8) -> (i8, i8, i8) {
  %p = scf.for %i = %a to %b step %a iter_args(%x = %a) -> i8 : i8 {
    %y = arith.subi %x, %i : i8
    scf.yield %y : i8
  }
  %q = scf.for %i = %a to %b step %a iter_args(%x = %a) -> i8 : i8 {
    %y = arith.subi %x, %i : i8
    scf.yield %y : i8
  }
  %r = scf.for %i = %a to %b step %a iter_args(%x = %a) -> i8 : i8 {
    %y = arith.subi %i, %x : i8
    scf.yield %y : i8
  }
  return %p, %q, %r : i8, i8, i8
}

// CHECK-LABEL: func.func @memory(
// CHECK-NEXT:    %0 = pebble.load
// CHECK-NEXT:    pebble.store
// CHECK-NEXT:    %1 = pebble.load
// CHECK-NEXT:    return %0, %0, %1
func.func @memory(%p: !pebble.ref<i8>, %a: i8) -> (i8, i8, i8) {
  %0 = pebble.load %p : i8
  %1 = pebble.load %p : i8
  pebble.store %a, %p : i8
  %2 = pebble.load %p : i8
  return %0, %1, %2 : i8, i8, i8
}

// An unknown operation may be isolated from what is around it.
// CHECK-LABEL:   func.func @unknown_region(
// CHECK-COUNT-2:   arith.constant 7
func.func @unknown_region() -> i8 {
  %a = arith.constant 7 : i8
  "other.nest"() ({
    %b = arith.constant 7 : i8
    "other.end"(%b) : (i8) -> ()
  }) : () -> ()
  return %a : i8
}
