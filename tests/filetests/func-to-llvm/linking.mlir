// RUN: pebble-opt %s --convert-func-to-llvm | FileCheck %s
// RUN: pebble-opt %s --convert-func-to-llvm --reconcile-unrealized-casts --validate --validate-timeout=0 -o %t 2>&1 | FileCheck %s --check-prefix=VALID

// VALID: --convert-func-to-llvm: @calls: exhaustive

// A call with another convention than its callee's would be undefined.
// CHECK-LABEL: llvm.func fastcc @fast(
// CHECK-LABEL: llvm.func @calls(
// CHECK-NEXT: llvm.call fastcc @fast(
func.func @fast(%a: i4) -> i4 attributes {CConv = #llvm.cconv<fastcc>} {
  return %a : i4
}
func.func @calls(%a: i4) -> i4 {
  %b = call @fast(%a) : (i4) -> i4
  %c = call @through_twin(%b) : (i4) -> i4
  return %c : i4
}
func.func private @through_twin(i4) -> i4 attributes {llvm.emit_c_interface}

// LLVM has no internal function without a body.
// CHECK: func.func private @unfit()
func.func private @unfit() attributes {llvm.linkage = #llvm.linkage<internal>}
