// RUN: pebble-opt %s | FileCheck %s
// RUN: pebble-opt %s --mlir-print-op-generic | FileCheck %s --check-prefix=GENERIC
// RUN: pebble-opt %s --mlir-print-op-generic | pebble-opt | FileCheck %s
// RUN: pebble-opt %s --mlir-print-op-generic | mlir-opt-22 | FileCheck %s

func.func @f(%x: index) {
  // CHECK: %idx-5 = index.constant {note} -5
  %0 = index.constant {note} -5
  // CHECK: %false = index.bool.constant false
  %1 = index.bool.constant false
  // CHECK: index.sizeof
  %2 = index.sizeof
  // CHECK: index.floordivs %arg0, %idx-5
  %3 = index.floordivs %x, %0
  // CHECK: index.cmp uge(%arg0, %idx-5) {note}
  // GENERIC: <{pred = #index<cmp_predicate uge>}>
  %4 = index.cmp uge(%x, %0) {note}
  // CHECK: index.castu %arg0 : index to ui8
  %5 = index.castu %x : index to ui8
  return
}
