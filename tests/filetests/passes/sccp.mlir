// RUN: pebble-opt %s --sccp | FileCheck %s
// RUN: pebble-opt %s --sccp --validate --validate-timeout=0 -o %t 2>&1 | FileCheck %s --check-prefix=VALID

// VALID: validation: 4 exhaustive

// The value stays 1 because the branch that would change it never runs.
// CHECK-LABEL: func.func @branches
// CHECK: return %c1_i4{{.*}} : i4
func.func @branches(%n: i4) -> i4 {
  %one = arith.constant 1 : i4
  cf.br ^loop(%one, %n : i4, i4)
^loop(%x: i4, %i: i4):
  %same = arith.cmpi eq, %x, %one : i4
  cf.cond_br %same, ^next(%x : i4), ^next(%n : i4)
^next(%y: i4):
  %j = arith.subi %i, %y : i4
  cf.switch %j : i4, [default: ^loop(%y, %j : i4, i4), 0: ^done]
^done:
  return %y : i4
}

// CHECK-LABEL: func.func @regions
// CHECK: %[[R:.*]]:2 = scf.for
// CHECK: return %c4_i4, %[[R]]#1
func.func @regions(%n: i4) -> (i4, i4) {
  %one = arith.constant 1 : i4
  %two = arith.constant 2 : i4
  %r:2 = scf.for %i = %one to %n step %one iter_args(%x = %two, %y = %two) -> (i4, i4) : i4 {
    %small = arith.cmpi sle, %x, %two : i4
    %next = scf.if %small -> i4 { scf.yield %two : i4 } else { scf.yield %i : i4 }
    scf.yield %next, %i : i4, i4
  }
  %twice = arith.addi %r#0, %r#0 : i4
  return %twice, %r#1 : i4, i4
}

// CHECK-LABEL: func.func @traps
// CHECK-NOT: pebble.add
// CHECK: pebble.print
// CHECK-NEXT: pebble.mul
func.func @traps() -> i4 {
  %three = pebble.const 3 : i4
  %six = pebble.add %three, %three : i4
  pebble.print %six : i4
  %r = pebble.mul %six, %six : i4
  return %r : i4
}

// The result is known, but the loop may print.
// CHECK-LABEL: func.func @effects
// CHECK: pebble.print
// CHECK: return %c1_i4
func.func @effects(%c: i1) -> i4 {
  %one = arith.constant 1 : i4
  %r = scf.while (%x = %one, %more = %c) : (i4, i1) -> i4 {
    scf.condition(%more) %x : i4
  } do {
  ^body(%x: i4):
    pebble.print %x : i4
    %no = arith.constant false
    scf.yield %x, %no : i4, i1
  }
  return %r : i4
}
