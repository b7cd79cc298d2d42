// RUN: pebble-opt %s --convert="patterns=arith-to-llvm legal=llvm" | FileCheck %s --check-prefix=FOLD
// FOLD-NOT: llvm.add
// FOLD: llvm.mul %arg0
// RUN: pebble-opt %s --convert="patterns=arith-to-llvm legal=llvm fold=0" | FileCheck %s --check-prefix=NO-FOLD
// NO-FOLD: llvm.add

// RUN: pebble-opt %s --convert="patterns=arith-to-llvm legal=llvm rules=docs/lecture/rollback.rules" \
// RUN:   | FileCheck %s --check-prefix=SHIFT
// SHIFT: llvm.shl
// RUN: pebble-opt %s --convert="patterns=arith-to-llvm legal=llvm rules=docs/lecture/rollback.rules benefit=mul-to-shift:0" \
// RUN:   | FileCheck %s --check-prefix=FOLD
// RUN: pebble-opt %s --convert="patterns=arith-to-llvm legal=llvm rules=docs/lecture/rollback.rules without=mul-to-shift" \
// RUN:   | FileCheck %s --check-prefix=FOLD

// Without rollback the dead end is fatal, unless pruning avoids it.
// RUN: not pebble-opt %s --convert="patterns=arith-to-llvm legal=llvm illegal=llvm.shl rules=docs/lecture/rollback.rules rollback=0" 2>&1 \
// RUN:   | FileCheck %s --check-prefix=STUCK
// STUCK: the conversion needs a rollback to continue
// RUN: pebble-opt %s --convert="patterns=arith-to-llvm legal=llvm illegal=llvm.shl rules=docs/lecture/rollback.rules rollback=0 prune=1" \
// RUN:   | FileCheck %s --check-prefix=FOLD

// A function that is legal at its signature keeps all that it holds.
// RUN: pebble-opt %s --convert="mode=compare patterns=arith-to-llvm legal=llvm dynamic=func.func:i32|i1 recursive=func.func" 2>&1 \
// RUN:   | FileCheck %s --check-prefix=NESTED
// NESTED: func.func recursively legal stays stays legal
// NESTED: arith.muli unmarked skipped skipped skipped
// RUN: pebble-opt %s --convert="mode=compare patterns=arith-to-llvm legal=llvm dynamic=func.func:i64 recursive=func.func" 2>&1 \
// RUN:   | FileCheck %s --check-prefix=VISITED
// VISITED: func.func dynamically illegal FAILS FAILS not legalizable
// VISITED: arith.muli unmarked rolled back rolled back legalizable

func.func @f(%a: i32) -> i32 {
  %c0 = arith.constant 0 : i32
  %c8 = arith.constant 8 : i32
  %same = arith.addi %a, %c0 : i32
  %big = arith.muli %same, %c8 : i32
  return %big : i32
}
