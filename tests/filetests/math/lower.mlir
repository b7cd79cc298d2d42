// RUN: pebble-opt %s --convert-math-to-llvm | FileCheck %s --check-prefixes=CHECK,STEPS
// RUN: pebble-opt %s --convert-to-llvm | FileCheck %s --check-prefixes=CHECK,STEPS
// RUN: pebble-opt %s --convert-math-to-llvm=approximate-log1p=0 | FileCheck %s --check-prefixes=CHECK,KEPT
// RUN: mlir-opt-22 %s --convert-math-to-llvm | FileCheck %s --check-prefixes=CHECK,STEPS

func.func @f(%a: f32, %i: i32, %v: vector<[4]xf64>) {
  // CHECK: llvm.intr.cos(%arg0) {fastmathFlags = #llvm.fastmath<nnan, afn>, note} : (f32) -> f32
  %0 = math.cos %a fastmath<nnan,afn> {note} : f32
  // CHECK-NEXT: llvm.intr.powi(%arg0, %arg1) : (f32, i32) -> f32
  %1 = math.fpowi %a, %i : f32, i32
  // CHECK-NEXT: "llvm.intr.cttz"(%arg1) <{is_zero_poison = false}>
  %2 = math.cttz %i : i32
  // CHECK-NEXT: "llvm.intr.is.fpclass"(%arg2) <{bit = 504 : i32}>
  %3 = math.isfinite %v : vector<[4]xf64>
  // CHECK-NEXT: %[[ONE:.+]] = llvm.mlir.constant(dense<1.000000e+00>
  // CHECK-NEXT: %[[ROOT:.+]] = llvm.intr.sqrt(%arg2) {fastmathFlags = #llvm.fastmath<arcp>}
  // CHECK-NEXT: llvm.fdiv %[[ONE]], %[[ROOT]] {fastmathFlags = #llvm.fastmath<arcp>}
  %4 = math.rsqrt %v fastmath<arcp> : vector<[4]xf64>
  // STEPS: %[[SUM:.+]] = llvm.fadd %{{.+}}, %arg0
  // STEPS-NEXT: llvm.intr.log(%[[SUM]])
  // KEPT-NEXT: math.log1p
  %5 = math.log1p %a : f32
  // CHECK-NEXT: math.erf
  %6 = math.erf %a : f32
  // CHECK-NEXT: math.ipowi
  %7 = math.ipowi %i, %i : i32
  // CHECK-NEXT: math.isinf
  %8 = math.isinf %a : f32
  return
}
