// RUN: pebble-opt %s --canonicalize=test-convergence | FileCheck %s

func.func private @step(i8) -> i8

// CHECK-LABEL: func.func @needless_results(
// CHECK-NEXT:    %0 = arith.select %arg0, %arg1, %arg2 : i8
// CHECK-NEXT:    %1 = scf.if %arg0 -> (i8) {
// CHECK:         return %0, %1, %1, %arg1 :
func.func @needless_results(%c: i1, %a: i8, %b: i8) -> (i8, i8, i8, i8) {
  %r:5 = scf.if %c -> (i8, i8, i8, i8, i8) {
    %x = func.call @step(%a) : (i8) -> i8
    scf.yield %a, %x, %x, %a, %x : i8, i8, i8, i8, i8
  } else {
    scf.yield %b, %b, %b, %a, %a : i8, i8, i8, i8, i8
  }
  return %r#0, %r#1, %r#2, %r#3 : i8, i8, i8, i8
}

// CHECK-LABEL: func.func @adjacent(
// CHECK-NEXT:    %0 = scf.if %arg0 -> (i8) {
// CHECK-NEXT:      %1 = func.call @step(%arg1)
// CHECK-NEXT:      %2 = func.call @step(%1)
// CHECK-NEXT:      scf.yield %2
// CHECK-NEXT:    } else {
// CHECK-NEXT:      %1 = func.call @step(%arg2)
// CHECK-NEXT:      scf.yield %arg2
// CHECK-NEXT:    }
// CHECK-NEXT:    return %0
func.func @adjacent(%c: i1, %a: i8, %b: i8) -> i8 {
  %true = arith.constant true
  %not = arith.xori %c, %true : i1
  %p = scf.if %c -> i8 {
    %x = func.call @step(%a) : (i8) -> i8
    scf.yield %x : i8
  } else {
    scf.yield %b : i8
  }
  scf.if %not {
    func.call @step(%p) : (i8) -> i8
  }
  %q = scf.if %c -> i8 {
    %x = func.call @step(%p) : (i8) -> i8
    scf.yield %x : i8
  } else {
    scf.yield %p : i8
  }
  return %q : i8
}

// An andi would be poison, and so undefined to branch on, if %c is false and %d is poison.
// CHECK-LABEL: func.func @nested(
// CHECK-NEXT:    %false = arith.constant false
// CHECK-NEXT:    %0 = arith.select %arg0, %arg1, %false : i1
// CHECK-NEXT:    scf.if %0 {
// CHECK-NEXT:      call @step
// CHECK-NEXT:    }
// CHECK-NEXT:    return
func.func @nested(%c: i1, %d: i1, %a: i8) {
  scf.if %c {
    scf.if %d {
      func.call @step(%a) : (i8) -> i8
    } else {
    }
  }
  return
}

// CHECK-LABEL: func.func @constant_choices(
// CHECK-NEXT:    %0 = call @step(%arg1)
// CHECK-NEXT:    return %0
func.func @constant_choices(%a: i8, %b: i8) -> i8 {
  %five = arith.constant 5 : index
  %false = arith.constant false
  %p = scf.index_switch %five -> i8
  case 68719476741 { scf.yield %a : i8 }
  default { scf.yield %b : i8 }
  %q = scf.if %false -> i8 {
    scf.yield %a : i8
  } else {
    %x = func.call @step(%p) : (i8) -> i8
    scf.yield %x : i8
  }
  return %q : i8
}

// CHECK-LABEL: func.func @regions(
// CHECK-NEXT:    cf.cond_br %arg0
// CHECK:         scf.execute_region no_inline {
// CHECK-NOT:     scf.execute_region
func.func @regions(%c: i1, %a: i8) {
  %r = scf.execute_region -> i8 {
    cf.cond_br %c, ^yes, ^no
  ^yes:
    %x = func.call @step(%a) : (i8) -> i8
    scf.yield %x : i8
  ^no:
    scf.yield %a : i8
  }
  scf.execute_region no_inline {
    scf.execute_region {
      func.call @step(%r) : (i8) -> i8
      scf.yield
    }
    scf.yield
  }
  return
}

// With no scf.yield to compare, the two results are not known to be one.
// CHECK-LABEL: func.func @never_yields(
// CHECK:         return %0#0, %0#1 : i8, i1
func.func @never_yields() -> (i8, i1) {
  %r:2 = scf.execute_region -> (i8, i1) no_inline {
    cf.br ^again
  ^again:
    cf.br ^again
  }
  return %r#0, %r#1 : i8, i1
}
