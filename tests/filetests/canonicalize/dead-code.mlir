// RUN: pebble-opt %s --canonicalize=test-convergence --allow-unregistered-dialect | FileCheck %s

// CHECK-LABEL: func.func @traps_stay(
// CHECK-NEXT:    pebble.div %arg1, %arg2
// CHECK-NEXT:    scf.if %arg0 {
// CHECK-NEXT:      pebble.add %arg1, %arg2
// CHECK-NEXT:    }
// CHECK-NEXT:    "other.op"
// CHECK-NEXT:    return
func.func @traps_stay(%c: i1, %a: i8, %b: i8) {
  %checked = pebble.div %a, %b : i8
  %plain = arith.divsi %a, %b : i8
  scf.if %c { pebble.add %a, %b : i8 }
  scf.for %i = %a to %b step %a : i8 { pebble.wrapping_add %a, %i : i8 }
  %unknown = "other.op"() : () -> i8
  return
}

// CHECK-LABEL: func.func @endless_loops_stay(
// CHECK:         scf.while
// CHECK:         scf.if %arg1
// CHECK:           scf.execute_region
func.func @endless_loops_stay(%c: i1, %d: i1) {
  scf.while : () -> () { scf.condition(%c) } do { scf.yield }
  scf.if %d {
    scf.execute_region {
      cf.br ^again
    ^again:
      cf.cond_br %c, ^again, ^out
    ^out:
      scf.yield
    }
  }
  return
}

// CHECK-LABEL: func.func @dead_cycle(
// CHECK-NEXT:    cf.br ^bb1(%arg0 : i8)
// CHECK-NEXT:  ^bb1(%0: i8):
// CHECK-NEXT:    %1 = arith.muli %0, %0
// CHECK-NEXT:    cf.switch %0 : i8, [
// CHECK-NEXT:      default: ^bb1(%1 : i8),
// CHECK-NEXT:      0: ^bb2,
// CHECK-NEXT:      1: ^bb1(%arg0 : i8)
func.func @dead_cycle(%a: i8) {
  cf.br ^again(%a, %a : i8, i8)
^again(%dead: i8, %x: i8):
  %more = arith.addi %dead, %x : i8
  %y = arith.muli %x, %x : i8
  cf.switch %x : i8, [default: ^again(%more, %y : i8, i8), 0: ^out(%more : i8), 1: ^again(%more, %a : i8, i8)]
^out(%unused: i8):
  return
}

// Nothing says which operands of an unknown branch go to which arguments.
// CHECK-LABEL: func.func @unknown_branch(
// CHECK:       ^bb1(%0: i8):
func.func @unknown_branch(%a: i8) {
  "other.jump"(%a)[^next] : (i8) -> ()
^next(%unused: i8):
  return
}

// Once it is cut off, the loop merges into a sum that uses its own result.
// CHECK-LABEL: func.func @loop_becomes_unreachable(
// CHECK-NEXT:    return %arg0
func.func @loop_becomes_unreachable(%c: i8) -> i8 {
  %false = arith.constant false
  %one = arith.constant 1 : i8
  cf.cond_br %false, ^head(%c : i8), ^out
^head(%x: i8):
  %y = arith.addi %x, %one : i8
  pebble.print %y : i8
  cf.br ^back
^back:
  pebble.print %x : i8
  cf.br ^head(%y : i8)
^out:
  return %c : i8
}

// CHECK-LABEL: func.func @constants_are_pooled(
// CHECK-NEXT:    %c7_i8 = arith.constant 7 : i8
// CHECK-NEXT:    scf.if %arg0 {
// CHECK-NEXT:      pebble.print %c7_i8
// CHECK-NEXT:    }
// CHECK-NEXT:    "other.nest"() ({
// CHECK-NEXT:      arith.constant 7 : i8
func.func @constants_are_pooled(%c: i1) -> i8 {
  scf.if %c {
    %a = arith.constant 7 : i8
    pebble.print %a : i8
  }
  "other.nest"() ({
    %a = arith.constant 7 : i8
    "other.end"(%a) : (i8) -> ()
  }) : () -> ()
  %b = arith.constant 7 : i8
  return %b : i8
}
