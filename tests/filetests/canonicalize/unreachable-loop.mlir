// Once a loop is cut off, merging its blocks makes values that stand for themselves.
// RUN: pebble-opt %s --canonicalize | FileCheck %s
// RUN: pebble-opt %s --canonicalize=region-simplify=disabled | FileCheck %s

// CHECK-LABEL: func.func @passes_its_own_argument(
// CHECK-NEXT:    return
func.func @passes_its_own_argument(%c: i1, %a: i8) {
  %false = arith.constant false
  cf.cond_br %false, ^head(%a : i8), ^out
^head(%x: i8):
  %y = scf.if %c -> i8 { scf.yield %x : i8 } else { scf.yield %a : i8 }
  pebble.print %y : i8
  cf.br ^back
^back:
  pebble.print %x : i8
  cf.br ^head(%x : i8)
^out:
  return
}

// CHECK-LABEL: func.func @starts_from_its_own_result(
// CHECK-NEXT:    return
func.func @starts_from_its_own_result(%c: i1, %a: i8) {
  %false = arith.constant false
  cf.cond_br %false, ^head(%a, %a : i8, i8), ^out
^back:
  pebble.print %y : i8
  cf.br ^head(%y, %a : i8, i8)
^head(%x: i8, %to: i8):
  %y = scf.for %i = %a to %to step %a iter_args(%z = %x) -> i8 : i8 {
    pebble.print %z : i8
    scf.yield %i : i8
  }
  cf.cond_br %c, ^back, ^out
^out:
  return
}
