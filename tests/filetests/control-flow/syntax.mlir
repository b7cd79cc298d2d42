// The custom forms of func, cf and scf print as MLIR prints them, and survive the generic form.
// RUN: pebble-opt %s | FileCheck %s
// RUN: pebble-opt %s --mlir-print-op-generic | pebble-opt | FileCheck %s
// RUN: pebble-opt %s --mlir-print-op-generic | mlir-opt-22 | FileCheck %s

// CHECK-LABEL: func.func @calls(%arg0: i8) -> i8 {
// CHECK-NEXT:    %f = constant @calls : (i8) -> i8
// CHECK-NEXT:    %0 = call_indirect %f(%arg0) {note} : (i8) -> i8
// CHECK-NEXT:    %1 = call @calls(%0) : (i8) -> i8
func.func @calls(%a: i8) -> i8 {
  %self = func.constant @calls : (i8) -> i8
  %b = func.call_indirect %self(%a) {note} : (i8) -> i8
  %c = func.call @calls(%b) : (i8) -> i8
  func.return %c : i8
}

// CHECK-LABEL: func.func @switch(
// CHECK-NEXT:    cf.switch %arg0 : i8, [
// CHECK-NEXT:      default: ^bb1,
// CHECK-NEXT:      255: ^bb2(%arg0, %arg0 : i8, i8),
// CHECK-NEXT:      7: ^bb1
// CHECK-NEXT:    ] {note}
// CHECK:         cf.switch %arg0 : i8, [
// CHECK-NEXT:      default: ^bb2(%arg0, %arg0 : i8, i8)]
func.func @switch(%a: i8) {
  cf.switch %a : i8, [default: ^one, -1: ^two(%a, %a : i8, i8), 7: ^one] {note}
^one:
  cf.switch %a : i8, [default: ^two(%a, %a : i8, i8)]
^two(%x: i8, %y: i8):
  return
}

// CHECK-LABEL: func.func @loops(
// CHECK-NEXT:    scf.for %arg2 = %arg0 to %arg0 step %arg0 {
// CHECK-NEXT:    } {note}
// CHECK-NEXT:    %0 = scf.for unsigned %arg2 = %arg1 to %arg1 step %arg1 iter_args(%arg3 = %arg0) -> (index) : i8 {
// CHECK-NEXT:      scf.yield %arg3 : index
// CHECK-NEXT:    }
// CHECK-NEXT:    %1 = scf.while (%arg2 = %arg1) : (i8) -> index {
// CHECK:           scf.condition(%false) %arg0 : index
// CHECK-NEXT:    } do {
// CHECK-NEXT:    ^bb0(%arg2: index):
// CHECK-NEXT:      scf.yield %arg1 : i8
// CHECK-NEXT:    } attributes {note}
func.func @loops(%n: index, %a: i8) {
  scf.for %i = %n to %n step %n : index { scf.yield } {note}
  scf.for unsigned %i = %a to %a step %a iter_args(%x = %n) -> index : i8 { scf.yield %x : index }
  scf.while (%x = %a) : (i8) -> (index) {
    %no = arith.constant false
    scf.condition(%no) %n : index
  } do {
  ^bb0(%y: index):
    scf.yield %a : i8
  } attributes {note}
  return
}

// CHECK-LABEL: func.func @choices(
// CHECK-NEXT:    scf.if %arg0 {
// CHECK-NEXT:    } else {
// CHECK-NEXT:    }
// CHECK-NEXT:    %0 = scf.if %arg0 -> (i1) {
// CHECK:         scf.index_switch %arg1 {note}
// CHECK-NEXT:    case -3 {
// CHECK-NEXT:      scf.yield
// CHECK-NEXT:    }
// CHECK-NEXT:    default {
// CHECK-NEXT:    }
// CHECK-NEXT:    %1 = scf.execute_region -> i1 no_inline {
func.func @choices(%c: i1, %n: index) {
  scf.if %c {} else {}
  scf.if %c -> i1 { scf.yield %c : i1 } else { scf.yield %c : i1 }
  scf.index_switch %n {note} case -3 { scf.yield } default { scf.yield }
  scf.execute_region -> (i1) no_inline { scf.yield %c : i1 }
  return
}
