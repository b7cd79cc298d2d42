// RUN: pebble-opt %s --canonicalize | FileCheck %s
// RUN: mlir-opt-22 %s --canonicalize | FileCheck %s

// Adding +0 turns -0 into +0, so only the other zero can go.
// CHECK-LABEL: @zeros(
// CHECK-NEXT: %cst = arith.constant 0.000000e+00 : f32
// CHECK-NEXT: %0 = arith.addf %arg0, %cst : f32
// CHECK-NEXT: return %0 :
func.func @zeros(%a: f32) -> f32 {
  %plus = arith.constant 0.0 : f32
  %minus = arith.constant -0.0 : f32
  %0 = arith.addf %a, %minus : f32
  %1 = arith.addf %0, %plus : f32
  return %1 : f32
}

// CHECK-LABEL: @times_zero(
// CHECK-NEXT: %cst = arith.constant 0.000000e+00 : f32
// CHECK-NEXT: return %cst :
func.func @times_zero(%a: f32) -> f32 {
  %zero = arith.constant 0.0 : f32
  %0 = arith.mulf %a, %zero fastmath<nnan,nsz> : f32
  return %0 : f32
}

// CHECK-LABEL: @rounded_in_its_format(
// CHECK-NEXT: %cst = arith.constant dense<[2.000000e+00, 2.560000e+02]> : vector<2xbf16>
// CHECK-NEXT: return %cst :
func.func @rounded_in_its_format() -> vector<2xbf16> {
  %a = arith.constant dense<[1.0, 256.0]> : vector<2xbf16>
  %b = arith.constant dense<1.0> : vector<2xbf16>
  %0 = arith.addf %a, %b : vector<2xbf16>
  return %0 : vector<2xbf16>
}

// CHECK-LABEL: @inexact_truncation_stays(
// CHECK-NEXT: %cst = arith.constant 1.000000e-01 : f32
// CHECK-NEXT: %0 = arith.truncf %cst : f32 to f16
// CHECK-NEXT: return %0 :
func.func @inexact_truncation_stays() -> f16 {
  %tenth = arith.constant 0.1 : f32
  %0 = arith.truncf %tenth : f32 to f16
  return %0 : f16
}

// CHECK-LABEL: @to_integer(
// CHECK-NEXT: %c-128_i8 = arith.constant -128 : i8
// CHECK-NEXT: return %c-128_i8 :
func.func @to_integer() -> i8 {
  %a = arith.constant -128.9 : f64
  %0 = arith.fptosi %a : f64 to i8
  return %0 : i8
}

// CHECK-LABEL: @out_of_range_stays(
// CHECK-NEXT: %cst = arith.constant -1.000000e+00 : f64
// CHECK-NEXT: %0 = arith.fptoui %cst : f64 to i8
// CHECK-NEXT: return %0 :
func.func @out_of_range_stays() -> i8 {
  %a = arith.constant -1.0 : f64
  %0 = arith.fptoui %a : f64 to i8
  return %0 : i8
}

// CHECK-LABEL: @against_nan(
// CHECK-NEXT: %true = arith.constant true
// CHECK-NEXT: return %true :
func.func @against_nan(%a: f32) -> i1 {
  %nan = arith.constant 0x7FC00000 : f32
  %0 = arith.cmpf ult, %a, %nan : f32
  return %0 : i1
}

// CHECK-LABEL: @without_negative_zero(
// CHECK-NEXT: %cst = arith.constant -4.062500e-01 : f8E4M3FNUZ
// CHECK-NEXT: return %cst :
func.func @without_negative_zero() -> f8E4M3FNUZ {
  %a = arith.constant 1.25 : f8E4M3FNUZ
  %b = arith.constant -3.0 : f8E4M3FNUZ
  %0 = arith.divf %a, %b : f8E4M3FNUZ
  return %0 : f8E4M3FNUZ
}

// CHECK-LABEL: @four_bits(
// CHECK-NEXT: return %arg0 :
func.func @four_bits(%a: f4E2M1FN) -> f4E2M1FN {
  %one = arith.constant 1.0 : f32
  %0 = arith.truncf %one : f32 to f4E2M1FN
  %1 = arith.extf %a : f4E2M1FN to f16
  %2 = arith.truncf %1 : f16 to f4E2M1FN
  %3 = arith.mulf %2, %0 : f4E2M1FN
  return %3 : f4E2M1FN
}
