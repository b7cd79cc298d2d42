// RUN: pebble-opt %s --canonicalize | FileCheck %s
// RUN: mlir-opt-22 %s -o %t
// RUN: pebble-opt %s --mlir-print-op-generic | pebble-opt | diff %t -
// RUN: mlir-opt-22 %s --convert-scf-to-cf --convert-ub-to-llvm -o %t
// RUN: pebble-opt %s --convert-scf-to-cf --convert-ub-to-llvm | diff %t -

func.func private @use(index, index)

// CHECK-LABEL: @two_reductions
// CHECK: scf.parallel (%[[J:[a-z0-9]+]]) = (%c0) to (%arg0) step (%c1) init (%arg0, %arg1) -> (index, f32)
// CHECK-NEXT: scf.reduce(%[[J]], %arg1 : index, f32)
func.func @two_reductions(%n: index, %x: f32) -> (index, f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r:2 = scf.parallel (%i, %j) = (%c0, %c0) to (%c1, %n) step (%c1, %c1) init (%n, %x) -> (index, f32) {
    %k = arith.addi %j, %i : index
    scf.reduce(%k, %x : index, f32) {
    ^bb0(%a: index, %b: index):
      %0 = arith.maxsi %a, %b : index
      scf.reduce.return %0 : index
    }, {
    ^bb0(%a: f32, %b: f32):
      %0 = arith.addf %a, %b : f32
      scf.reduce.return %0 : f32
    }
  } {note}
  return %r#0, %r#1 : index, f32
}

// CHECK-LABEL: @nested
// CHECK-NEXT: scf.parallel (%{{.*}}, %{{.*}}) = (%arg0, %arg0) to (%arg1, %arg1)
// CHECK-NEXT: func.call @use
// CHECK: ub.unreachable
func.func @nested(%from: index, %to: index) {
  scf.parallel (%i) = (%from) to (%to) step (%to) {
    scf.parallel (%j) = (%from) to (%to) step (%to) {
      func.call @use(%i, %j) : (index, index) -> ()
    }
  }
  ub.unreachable
}
