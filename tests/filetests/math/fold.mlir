// RUN: pebble-opt %s --canonicalize | FileCheck %s
// RUN: mlir-opt-22 %s --canonicalize | FileCheck %s

// CHECK-LABEL: @library
// CHECK-NEXT: dense<[0.000000e+00, 0.841470957]> : vector<2xf32>
func.func @library() -> vector<2xf32> {
  %x = arith.constant dense<[0.0, 1.0]> : vector<2xf32>
  %r = math.sin %x : vector<2xf32>
  return %r : vector<2xf32>
}

// CHECK-LABEL: @small_argument
// CHECK-NEXT: 9.9999999999999995E-21 : f64
func.func @small_argument() -> f64 {
  %x = arith.constant 1.0e-20 : f64
  %r = math.expm1 %x : f64
  return %r : f64
}

// CHECK-LABEL: @outside_the_domain
// CHECK: 0xFFC00000 : f32
// CHECK: math.log
// CHECK: math.sqrt
// CHECK: math.log1p
func.func @outside_the_domain() -> (f32, f32, f32, f32) {
  %x = arith.constant -2.0 : f32
  %0 = math.acosh %x : f32
  %1 = math.log %x : f32
  %2 = math.sqrt %x : f32
  %3 = math.log1p %x : f32
  return %0, %1, %2, %3 : f32, f32, f32, f32
}

// CHECK-LABEL: @other_formats
// CHECK-DAG: -2.000000e+00 : f128
// CHECK-DAG: 1.500000e+00 : f128
// CHECK-DAG: constant true
// CHECK: math.round
// CHECK: math.exp
func.func @other_formats() -> (f128, f128, i1, f128, f128) {
  %x = arith.constant -1.5 : f128
  %0 = math.roundeven %x : f128
  %1 = math.absf %x : f128
  %2 = math.isnormal %x : f128
  %3 = math.round %x : f128
  %4 = math.exp %x : f128
  return %0, %1, %2, %3, %4 : f128, f128, i1, f128, f128
}

// CHECK-LABEL: @powers
// CHECK-NEXT: dense<[-13, 0, -1, 1]> : vector<4xi8>
func.func @powers() -> vector<4xi8> {
  %x = arith.constant dense<[3, 2, -1, 0]> : vector<4xi8>
  %n = arith.constant dense<[5, -1, -3, 0]> : vector<4xi8>
  %r = math.ipowi %x, %n : vector<4xi8>
  return %r : vector<4xi8>
}
