// Regions, blocks, signatures and folds, all in one trace.
// RUN: pebble-opt %s --convert-pebble-to-llvm --trace -o %t 2>&1 | FileCheck %s
// CHECK: 'func.func' at {{[0-9]+}}:1 is
// CHECK: + llvm.func @sum(%n.1: i64, %c.1: i1) -> i64 {...}
// CHECK: 'arith.addi' at
// CHECK-NEXT: fold
// CHECK-NEXT: - %same = arith.addi %n, %c0 : index
// CHECK-NEXT: %same becomes %n.1
// CHECK-NEXT: commit
// CHECK: - %total = scf.for %i = %c0 to %same step %c1 iter_args(%so_far = %zero) -> (i64) {...}
// CHECK: - %pair:2 = scf.if %c -> (i64, index) {...} else {...}
// CHECK: - cf.br ^exit(%n : index)
// CHECK: the conversion succeeds

// RUN: pebble-opt docs/lecture/cast.mlir --convert="patterns=arith-to-llvm legal=llvm" --trace -o %t 2>&1 \
// RUN:   | FileCheck %s --check-prefix=CAST
// CAST: at the end: + %twice.3 = builtin.unrealized_conversion_cast %twice.2 : i64 to index
// CAST: a cast from i64 to index remains: 'llvm.add' gives i64, but 'func.return' needs index

// RUN: pebble-opt %s --canonicalize --cse --trace --trace-function=sum -o %t 2>&1 | FileCheck %s --check-prefix=GREEDY
// GREEDY: pass --canonicalize
// GREEDY-NEXT: fold at {{[0-9]+}}:11: %same = arith.addi %n, %c0 : index
// GREEDY-NEXT: %same becomes %n
// GREEDY-NEXT: pattern 'if-drop-results' at
// GREEDY: pass --cse
// GREEDY-NEXT: the pass changes nothing

// Other passes leave the conversions of the JSON as version 1 has them.
// RUN: pebble-opt docs/lecture/modes.mlir --cse --convert-arith-to-llvm --trace=json -o %t 2>&1 | FileCheck %s --check-prefix=JSON
// JSON: "format":"pebble-trace","version":1,"conversions":[{"order":1,"pass":"convert-arith-to-llvm"
// JSON-SAME: "event":"rewrote","created":[4],"modified":[],"replaced":[2],"values":[{"old":"%sum","new":["%sum.1"]}],"edit":
// JSON-SAME: "cut_at":null}],"other_passes":[{"order":0,"pass":"cse"

// RUN: not pebble-opt docs/lecture/rollback.mlir --trace 2>&1 --convert="patterns=arith-to-llvm \
// RUN:   rules=docs/lecture/rollback.rules legal=llvm,func,arith.constant illegal=llvm.shl rollback=0" \
// RUN:   | FileCheck %s --check-prefix=STOP
// STOP-NOT: roll back
// STOP: stop, since rollback is off: it gives 'llvm.shl'
// STOP-NEXT: abandoned
// STOP-NEXT: never tried: 'muli-to-llvm'
// STOP-NEXT: the conversion fails, and what it had committed stays

func.func @sum(%n: index, %c: i1) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = pebble.const 0 : i64
  %same = arith.addi %n, %c0 : index
  %total = scf.for %i = %c0 to %same step %c1 iter_args(%so_far = %zero) -> i64 {
    %term = arith.index_cast %i : index to i64
    %pair:2 = scf.if %c -> (i64, index) {
      %next = pebble.add %so_far, %term : i64
      scf.yield %next, %i : i64, index
    } else {
      scf.yield %so_far, %n : i64, index
    }
    scf.yield %pair#0 : i64
  }
  cf.br ^exit(%n : index)
^exit(%unused: index):
  pebble.print %total : i64
  return %total : i64
}
