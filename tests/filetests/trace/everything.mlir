// Regions, blocks, signatures and folds, all in one trace.
// RUN: pebble-opt %s --convert-pebble-to-llvm --trace -o %t 2>&1 | FileCheck %s
// CHECK: 'func.func' at {{[0-9]+}}:1 is
// CHECK: + llvm.func @sum(%n.1: i64, %c
// CHECK: 'arith.addi' at
// CHECK-NEXT: fold
// CHECK-NEXT: - %same = arith.addi %n, %c0 : index
// CHECK-NEXT: commit
// CHECK: - %total = scf.for
// CHECK: - %pair{{.*}} = scf.if %c -> (i64, index)
// CHECK: the conversion succeeds

// RUN: pebble-opt docs/lecture/cast.mlir --convert="patterns=arith-to-llvm legal=llvm" --trace -o %t 2>&1 \
// RUN:   | FileCheck %s --check-prefix=CAST
// CAST: a cast from i64 to index remains: 'llvm.add' gives i64, but 'func.return' needs index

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
