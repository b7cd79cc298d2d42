// RUN: pebble-opt %s --arith-expand | FileCheck %s
// RUN: not pebble-opt %s --arith-expand=include-f8e8m0 2>&1 | FileCheck %s --check-prefix=SMALL
// RUN: mlir-opt-22 %s --arith-expand=include-bf16 -o %t
// RUN: pebble-opt %s --arith-expand=include-bf16 | diff %t -

// SMALL: 'mlir-opt --arith-expand=include-f8e8m0' does

// CHECK-LABEL: @integers
// CHECK-NOT: {{ceildiv|floordiv|arith.max|arith.min}}
func.func @integers(%a: tensor<2xi8>, %b: tensor<2xi8>) -> tensor<2xi8> {
  %0 = arith.ceildivsi %a, %b : tensor<2xi8>
  %1 = arith.ceildivui %0, %b : tensor<2xi8>
  %2 = arith.floordivsi %1, %b : tensor<2xi8>
  %3 = arith.maxsi %2, %a : tensor<2xi8>
  %4 = arith.minui %3, %b : tensor<2xi8>
  return %4 : tensor<2xi8>
}

// CHECK-LABEL: @floats
// CHECK-NEXT: arith.extf
// CHECK-NEXT: arith.cmpf ugt
// CHECK: arith.truncf
func.func @floats(%a: bf16, %b: f32) -> bf16 {
  %0 = arith.extf %a : bf16 to f32
  %1 = arith.maxnumf %0, %b : f32
  %2 = arith.minimumf %1, %b fastmath<nsz> : f32
  %3 = arith.truncf %2 : f32 to bf16
  return %3 : bf16
}
