// RUN: pebble-opt %s --convert-vector-to-llvm=reassociate-fp-reductions | FileCheck %s
// RUN: mlir-opt-22 %s --convert-vector-to-scf --convert-vector-to-llvm -o %t
// RUN: pebble-opt %s --convert-vector-to-scf --convert-vector-to-llvm | diff %t -
// RUN: mlir-opt-22 %s --convert-vector-to-llvm='use-vector-alignment reassociate-fp-reductions' -o %t
// RUN: pebble-opt %s --convert-vector-to-llvm='use-vector-alignment reassociate-fp-reductions' | diff %t -
// RUN: mlir-opt-22 %s --convert-to-llvm --reconcile-unrealized-casts -o %t
// RUN: pebble-opt %s --convert-to-llvm --reconcile-unrealized-casts | diff %t -

// CHECK-LABEL: @dot
func.func @dot(%m: memref<?x8xf32>, %i: index, %one: vector<1xf32>) -> f32 {
  // CHECK: llvm.load %{{.*}} {alignment = 4 : i64} : !llvm.ptr -> vector<4xf32>
  %row = vector.load %m[%i, %i] : memref<?x8xf32>, vector<4xf32>
  // CHECK: llvm.shufflevector %{{.*}} [0, 0, 0, 0]
  %scale = vector.broadcast %one : vector<1xf32> to vector<4xf32>
  // CHECK: llvm.intr.fmuladd
  %sums = vector.fma %row, %scale, %row : vector<4xf32>
  vector.store %sums, %m[%i, %i] {alignment = 32, nontemporal = true} : memref<?x8xf32>, vector<4xf32>
  // CHECK: "llvm.intr.vector.reduce.fmul"{{.*}}#llvm.fastmath<nnan, reassoc>
  %total = vector.reduction <mul>, %sums fastmath<nnan> : vector<4xf32> into f32
  return %total : f32
}

// CHECK-LABEL: @lanes
func.func @lanes(%a: vector<2xi8>, %b: vector<3xi8>, %i: index, %s: vector<[4]xi8>) -> vector<[1]xi32> {
  %mixed = vector.shuffle %a, %b [4, -1, 0] : vector<2xi8>, vector<3xi8>
  %lane = vector.extract %mixed[%i] : i8 from vector<3xi8>
  // CHECK: llvm.icmp "sle"
  %least = vector.reduction <minsi>, %b, %lane : vector<3xi8> into i8
  %t = vector.insert %least, %s[3] : i8 into vector<[4]xi8>
  %wide = vector.bitcast %t : vector<[4]xi8> to vector<[1]xi32>
  return %wide : vector<[1]xi32>
}

// CHECK-LABEL: @prints
func.func @prints(%bit: i1, %half: f16, %odd: vector<2xui3>) {
  // CHECK: arith.extui %arg0 : i1 to i64
  vector.print %bit : i1 punctuation <comma>
  // CHECK: llvm.call @printF16
  vector.print %half : f16
  vector.print str "one"
  // CHECK: llvm.mlir.addressof @vector_print_str_0
  vector.print str "two"
  vector.print %odd : vector<2xui3>
  %step = vector.step : vector<3xindex>
  vector.print %step : vector<3xindex>
  return
}
