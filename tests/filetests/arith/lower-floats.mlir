// RUN: pebble-opt %s --convert-arith-to-llvm | FileCheck %s
// RUN: mlir-opt-22 %s --convert-arith-to-llvm | FileCheck %s

// CHECK-LABEL: @fast_math(
// CHECK-NEXT: %0 = llvm.fadd %arg0, %arg1 {fastmathFlags = #llvm.fastmath<fast>} : f32
// CHECK-NEXT: %1 = llvm.fmul %0, %arg1 {fastmathFlags = #llvm.fastmath<nnan, reassoc>} : f32
// CHECK-NEXT: %2 = llvm.fdiv %1, %arg1 {fastmathFlags = #llvm.fastmath<ninf, arcp>} : f32
// CHECK-NEXT: %3 = llvm.fneg %2 {fastmathFlags = #llvm.fastmath<nsz, contract, afn>} : f32
// CHECK-NEXT: %4 = llvm.intr.maximum(%3, %arg0) : (f32, f32) -> f32
// CHECK-NEXT: %5 = llvm.intr.minnum(%4, %arg1) {fastmathFlags = #llvm.fastmath<nnan>} : (f32, f32) -> f32
// CHECK-NEXT: %6 = llvm.fcmp "une" %5, %arg0 {fastmathFlags = #llvm.fastmath<ninf>} : f32
// CHECK-NEXT: return %6 :
func.func @fast_math(%a: f32, %b: f32) -> i1 {
  %0 = arith.addf %a, %b fastmath<fast> : f32
  %1 = arith.mulf %0, %b fastmath<reassoc,nnan> : f32
  %2 = arith.divf %1, %b fastmath<ninf,arcp> : f32
  %3 = arith.negf %2 fastmath<nsz,contract,afn> : f32
  %4 = arith.maximumf %3, %a : f32
  %5 = arith.minnumf %4, %b fastmath<nnan> : f32
  %6 = arith.cmpf une, %5, %a fastmath<ninf> : f32
  return %6 : i1
}

// CHECK-LABEL: @casts(
// CHECK-NEXT: %0 = llvm.uitofp %arg0 : vector<2xi32> to vector<2xf64>
// CHECK-NEXT: %1 = llvm.fptrunc %0 : vector<2xf64> to vector<2xf16>
// CHECK-NEXT: %2 = llvm.bitcast %1 : vector<2xf16> to vector<2xbf16>
// CHECK-NEXT: %3 = llvm.fpext %2 {fastmath = #arith.fastmath<nnan>} : vector<2xbf16> to vector<2xf32>
// CHECK-NEXT: %4 = llvm.fptosi %3 : vector<2xf32> to vector<2xi8>
// CHECK-NEXT: return %4 :
func.func @casts(%a: vector<2xi32>) -> vector<2xi8> {
  %0 = arith.uitofp %a : vector<2xi32> to vector<2xf64>
  %1 = arith.truncf %0 : vector<2xf64> to vector<2xf16>
  %2 = arith.bitcast %1 : vector<2xf16> to vector<2xbf16>
  %3 = arith.extf %2 fastmath<nnan> : vector<2xbf16> to vector<2xf32>
  %4 = arith.fptosi %3 : vector<2xf32> to vector<2xi8>
  return %4 : vector<2xi8>
}

// LLVM can hold an 8-bit float as an integer, but cannot compute with it.
// CHECK-LABEL: @small_floats(
// CHECK-NEXT: %0 = builtin.unrealized_conversion_cast %arg1 : f8E5M2 to i8
// CHECK-NEXT: %1 = llvm.mlir.constant(1.000000e+00 : f8E5M2) : i8
// CHECK-NEXT: %2 = llvm.select %arg0, %0, %1 : i1, i8
// CHECK-NEXT: %3 = arith.addf %arg1, %arg1 : f8E5M2
// CHECK-NEXT: return %2, %3 :
func.func @small_floats(%flag: i1, %a: f8E5M2) -> (i8, f8E5M2) {
  %one = arith.constant 1.0 : f8E5M2
  %0 = arith.select %flag, %a, %one : f8E5M2
  %1 = arith.bitcast %0 : f8E5M2 to i8
  %2 = arith.addf %a, %a : f8E5M2
  return %1, %2 : i8, f8E5M2
}
