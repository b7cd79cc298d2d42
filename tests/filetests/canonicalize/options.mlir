// RUN: pebble-opt %s --canonicalize | FileCheck %s --check-prefix=NORMAL
// RUN: pebble-opt %s --canonicalize=top-down=false | FileCheck %s --check-prefix=NORMAL
// RUN: pebble-opt %s --pass-pipeline='builtin.module(func.func(canonicalize))' \
// RUN:   | FileCheck %s --check-prefix=NORMAL
// RUN: pebble-opt %s --canonicalize=region-simplify=disabled | FileCheck %s --check-prefix=DISABLED
// RUN: pebble-opt %s --canonicalize=region-simplify=aggressive \
// RUN:   | FileCheck %s --check-prefix=AGGRESSIVE
// RUN: pebble-opt %s --canonicalize=disable-patterns=assert-true | FileCheck %s --check-prefix=KEPT
// RUN: pebble-opt %s --canonicalize=enable-patterns=if-constant | FileCheck %s --check-prefix=KEPT
// RUN: pebble-opt %s --canonicalize=max-num-rewrites=0 | FileCheck %s --check-prefix=KEPT
// RUN: not pebble-opt %s --canonicalize='max-iterations=1 test-convergence' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=LIMIT
// RUN: not pebble-opt %s --canonicalize=disable-patterns=asert-true 2>&1 \
// RUN:   | FileCheck %s --check-prefix=TYPO

// KEPT:  cf.assert
// LIMIT: error: --canonicalize did not converge: it was still changing after iteration 1
// TYPO:  unknown pattern 'asert-true'; did you mean 'assert-true'?

// NORMAL-LABEL:     func.func @same_blocks(
// NORMAL-NEXT:        cf.cond_br
// NORMAL-COUNT-2:     arith.muli
// NORMAL-NOT:         arith.subi
// DISABLED-NOT:       arith.subi
// AGGRESSIVE-LABEL: func.func @same_blocks(
// AGGRESSIVE-NEXT:    %0 = arith.muli %arg1, %arg1 : i8
// AGGRESSIVE-NEXT:    return %0 : i8
func.func @same_blocks(%c: i1, %a: i8) -> i8 {
  %true = arith.constant true
  cf.assert %true, "never fails"
  cf.cond_br %c, ^yes, ^no
^yes:
  %x = arith.muli %a, %a : i8
  return %x : i8
^no:
  %y = arith.muli %a, %a : i8
  return %y : i8
^unreachable:
  %z = arith.subi %z, %a : i8
  return %z : i8
}

// The two traps report different positions.
// AGGRESSIVE-LABEL:   func.func @traps_differ(
// AGGRESSIVE-COUNT-2:   pebble.mul
func.func @traps_differ(%c: i1, %a: i8) -> i8 {
  cf.cond_br %c, ^yes, ^no
^yes:
  %x = pebble.mul %a, %a : i8
  return %x : i8
^no:
  %y = pebble.mul %a, %a : i8
  return %y : i8
}

// NORMAL-LABEL:     func.func @sole_value(
// NORMAL:           ^bb1(%0: i1):
// AGGRESSIVE-LABEL: func.func @sole_value(
// AGGRESSIVE:       ^bb1:
// AGGRESSIVE-NEXT:    cf.cond_br %arg0, ^bb1, ^bb2
func.func @sole_value(%c: i1) {
  cf.br ^again(%c : i1)
^again(%x: i1):
  cf.cond_br %x, ^again(%x : i1), ^out
^out:
  return
}

// NORMAL-LABEL:   func.func @dead_argument(
// NORMAL:         ^bb1:
// DISABLED-LABEL: func.func @dead_argument(
// DISABLED:       ^bb1(%0: i1):
func.func @dead_argument(%c: i1) {
  cf.br ^again(%c : i1)
^again(%x: i1):
  cf.cond_br %c, ^again(%x : i1), ^out
^out:
  return
}
