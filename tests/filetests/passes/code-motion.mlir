// RUN: pebble-opt %s --loop-invariant-code-motion | FileCheck %s
// RUN: pebble-opt %s --convert-scf-to-cf --loop-invariant-code-motion | FileCheck %s
// RUN: pebble-opt %s --loop-invariant-code-motion --convert-scf-to-cf --loop-invariant-code-motion --validate --validate-timeout=0 -o %t 2>&1 | FileCheck %s --check-prefix=VALID

// VALID: validation: 3 exhaustive

// The loops may never run, so what may trap or be undefined stays in them.
// CHECK-LABEL: func.func @f
// CHECK: arith.muli
// CHECK-NEXT: arith.divsi %{{.*}}, %c2_i3
// CHECK: {{scf.for|cf.br}}
// CHECK: arith.xori
// CHECK: {{scf.for|cf.br}}
// CHECK: arith.remui
// CHECK-NEXT: arith.divsi %{{.*}}, %c-1_i3
// CHECK-NEXT: pebble.add
func.func @f(%a: i3, %b: i3, %n: i3) {
  %one = arith.constant 1 : i3
  %two = arith.constant 2 : i3
  %minus_one = arith.constant -1 : i3
  scf.for %i = %one to %n step %one : i3 {
    scf.for %j = %one to %n step %one : i3 {
      %product = arith.muli %a, %b : i3
      %half = arith.divsi %product, %two : i3
      %outer = arith.xori %half, %i : i3
      %remainder = arith.remui %a, %b : i3
      %negated = arith.divsi %a, %minus_one : i3
      %sum = pebble.add %a, %b : i3
      pebble.print %outer : i3
    }
  }
  return
}
