// An unknown call may touch any buffer, but this counterexample needs none, so none is shown.

// RUN: z3 --version
// RUN: exits 1 pebble-check pair %s --smt | FileCheck %s
// CHECK: input: %low =
// CHECK-NEXT: source: returns
// CHECK-NEXT: target: calls @see(), then returns

func.func private @see()

func.func @src(%low: index, %high: index) {
  %one = arith.constant 1 : index
  scf.for %i = %low to %high step %one { func.call @see() : () -> () }
  return
}

func.func @tgt(%low: index, %high: index) {
  %one = arith.constant 1 : index
  %next = arith.addi %low, %one : index
  scf.for %i = %low to %next step %one { func.call @see() : () -> () }
  scf.for %i = %next to %high step %one { func.call @see() : () -> () }
  return
}
