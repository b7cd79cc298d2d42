// RUN: pebble-opt %s | FileCheck %s
// RUN: pebble-opt %s --mlir-print-op-generic | pebble-opt | FileCheck %s
// RUN: pebble-opt %s --mlir-print-op-generic | mlir-opt-22 | FileCheck %s

func.func @math(%a: f32, %i: i32, %v: vector<2x3xf16>, %t: tensor<?xf64>, %n: tensor<4xindex>) {
  // CHECK: math.sin %arg0 fastmath<nnan,afn> {note} : f32
  %0 = math.sin %a fastmath<afn,nnan> {note} : f32
  // CHECK: math.atan2 %arg2, %arg2 : vector<2x3xf16>
  %1 = math.atan2 %v, %v fastmath<none> : vector<2x3xf16>
  // CHECK: math.fma %arg3, %arg3, %arg3 : tensor<?xf64>
  %2 = math.fma %t, %t, %t : tensor<?xf64>
  // CHECK: math.fpowi %arg3, %arg4 fastmath<fast> : tensor<?xf64>, tensor<4xindex>
  %3 = math.fpowi %t, %n fastmath<fast> : tensor<?xf64>, tensor<4xindex>
  // CHECK: math.isnan %arg0 {fastmath = #arith.fastmath<ninf>} : f32
  %4 = math.isnan %a {fastmath = #arith.fastmath<ninf>} : f32
  // CHECK: math.ipowi %arg1, %arg1 : i32
  %5 = math.ipowi %i, %i : i32
  // CHECK: math.ctlz %arg4 : tensor<4xindex>
  %6 = math.ctlz %n : tensor<4xindex>
  return
}

llvm.func @intrinsics(%v: vector<4xf32>, %i: i32) {
  // CHECK: llvm.intr.fmuladd(%arg0, %arg0, %arg0) {fastmathFlags = #llvm.fastmath<contract>} : (
  %0 = llvm.intr.fmuladd(%v, %v, %v) {fastmathFlags = #llvm.fastmath<contract>}
      : (vector<4xf32>, vector<4xf32>, vector<4xf32>) -> vector<4xf32>
  // CHECK: llvm.intr.powi(%arg0, %arg1) : (vector<4xf32>, i32) -> vector<4xf32>
  %1 = llvm.intr.powi(%v, %i) : (vector<4xf32>, i32) -> vector<4xf32>
  // CHECK: "llvm.intr.is.fpclass"(%arg0) <{bit = 96 : i32}> : (vector<4xf32>) -> vector<4xi1>
  %2 = "llvm.intr.is.fpclass"(%v) {bit = 96 : i32} : (vector<4xf32>) -> vector<4xi1>
  llvm.return
}
