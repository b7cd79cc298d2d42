// RUN: pebble-opt %s --convert-math-to-libm | FileCheck %s
// RUN: mlir-opt-22 %s --convert-math-to-libm | FileCheck %s

// CHECK: func.func private @pow(f64, f64) -> f64 attributes {llvm.readnone}
// CHECK-NEXT: func.func private @erff(f32) -> f32 attributes {llvm.readnone}
// CHECK-NEXT: func.func private @cbrt(f64) -> f64{{$}}
func.func private @cbrt(f64) -> f64

// CHECK-LABEL: @scalars
func.func @scalars(%h: f16, %d: f64) {
  // CHECK-NEXT: %[[WIDE:.+]] = arith.extf %arg0 : f16 to f32
  // CHECK-NEXT: %[[RESULT:.+]] = call @erff(%[[WIDE]])
  // CHECK-NEXT: arith.truncf %[[RESULT]] : f32 to f16
  %0 = math.erf %h : f16
  // CHECK-NEXT: call @pow(%arg1, %arg1)
  %1 = math.powf %d, %d fastmath<fast> : f64
  // CHECK-NEXT: call @cbrt(%arg1)
  %2 = math.cbrt %d : f64
  return
}

// CHECK-LABEL: @rows
func.func @rows(%v: vector<2x1xf64>) -> vector<2x1xf64> {
  // CHECK-NEXT: %[[ZEROS:.+]] = arith.constant dense<0.000000e+00>
  // CHECK-NEXT: %[[X:.+]] = vector.extract %arg0[0, 0]
  // CHECK-NEXT: %[[Y:.+]] = call @cbrt(%[[X]])
  // CHECK-NEXT: vector.insert %[[Y]], %[[ZEROS]] [0, 0]
  // CHECK-NEXT: vector.extract %arg0[1, 0]
  %r = math.cbrt %v : vector<2x1xf64>
  return %r : vector<2x1xf64>
}
