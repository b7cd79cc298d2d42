// RUN: pebble-opt %s --canonicalize=test-convergence | FileCheck %s

func.func private @use(i8)

// Each condition is known only once the branch before it is gone.
// CHECK-LABEL: func.func @constant_conditions(
// CHECK-NEXT:    return %arg0 : i8
func.func @constant_conditions(%a: i8, %b: i8) -> i8 {
  %true = arith.constant true
  %false = arith.constant false
  cf.assert %true, "never fails"
  cf.cond_br %true, ^join(%false : i1), ^dead
^dead:
  call @use(%b) : (i8) -> ()
  cf.br ^join(%true : i1)
^join(%c: i1):
  cf.cond_br %c, ^last(%b : i8), ^last(%a : i8)
^last(%r: i8):
  return %r : i8
}

// CHECK-LABEL: func.func @forwarding_blocks(
// CHECK-NEXT:    %0 = arith.select %arg0, %arg1, %arg2 : i8
// CHECK-NEXT:    return %0 : i8
func.func @forwarding_blocks(%c: i1, %a: i8, %b: i8) -> i8 {
  cf.cond_br %c, ^yes, ^no(%b : i8)
^yes:
  cf.br ^last(%a : i8)
^no(%x: i8):
  cf.br ^last(%x : i8)
^last(%r: i8):
  return %r : i8
}

// CHECK-LABEL: func.func @weights_stay(
// CHECK-NEXT:    cf.cond_br %arg0 weights([1, 9]), ^bb2, ^bb1
func.func @weights_stay(%c: i1, %a: i8) {
  cf.cond_br %c weights([1, 9]), ^skipped, ^used
^skipped:
  cf.br ^last
^used:
  call @use(%a) : (i8) -> ()
  cf.br ^last
^last:
  return
}

// CHECK-LABEL: func.func @known_condition(
// CHECK-DAG:     %true = arith.constant true
// CHECK-DAG:     %false = arith.constant false
// CHECK:         return %true
// CHECK:         return %false
func.func @known_condition(%c: i1) -> i1 {
  cf.cond_br %c, ^yes, ^no
^yes:
  return %c : i1
^no:
  return %c : i1
}

// The first case with a value decides, so the second 1 must not take over from it.
// CHECK-LABEL: func.func @needless_cases(
// CHECK-NEXT:    cf.switch %arg0 : i8, [
// CHECK-NEXT:      default: ^bb1(%arg1 : i8),
// CHECK-NEXT:      2: ^bb1(%arg2 : i8)
// CHECK-NEXT:    ]
func.func @needless_cases(%flag: i8, %a: i8, %b: i8) -> i8 {
  cf.switch %flag : i8, [default: ^last(%a : i8), 1: ^last(%a : i8), 1: ^last(%b : i8), 2: ^last(%b : i8)]
^last(%r: i8):
  return %r : i8
}

// CHECK-LABEL: func.func @repeated_switch(
// CHECK-NEXT:    cf.switch %arg0 : i8, [
// CHECK-NEXT:      default: ^bb1(%arg1 : i8),
// CHECK-NEXT:      1: ^bb1(%arg2 : i8)
// CHECK-NEXT:    ]
// CHECK-NOT:     cf.switch
func.func @repeated_switch(%flag: i8, %a: i8, %b: i8) -> i8 {
  cf.switch %flag : i8, [default: ^not_one, 1: ^one]
^not_one:
  cf.switch %flag : i8, [default: ^last(%a : i8), 1: ^last(%flag : i8)]
^one:
  cf.switch %flag : i8, [default: ^last(%flag : i8), 1: ^last(%b : i8)]
^last(%r: i8):
  return %r : i8
}

// CHECK-LABEL: func.func @endless_jumps(
// CHECK-NEXT:    cf.br ^bb1
// CHECK-NEXT:  ^bb1:
// CHECK-NEXT:    cf.br ^bb1
func.func @endless_jumps(%c: i1) {
  cf.cond_br %c, ^ping, ^ping
^ping:
  cf.br ^pong
^pong:
  cf.br ^ping
}

// CHECK-LABEL: func.func @known_callee(
// CHECK-NEXT:    call @use(%arg0) : (i8) -> ()
func.func @known_callee(%a: i8) {
  %use = constant @use : (i8) -> ()
  call_indirect %use(%a) : (i8) -> ()
  return
}
