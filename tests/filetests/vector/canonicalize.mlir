// RUN: pebble-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @chain
// CHECK-NEXT: %[[V:.+]] = vector.from_elements %arg1, %arg0 : vector<2xi8>
// CHECK-NEXT: return %[[V]], %arg0
func.func @chain(%a: i8, %b: i8, %v: vector<2xi8>) -> (vector<2xi8>, i8) {
  %c1 = arith.constant 1 : index
  %0 = vector.insert %a, %v[%c1] : i8 into vector<2xi8>
  %1 = vector.insert %b, %0[0] : i8 into vector<2xi8>
  %2 = vector.extract %1[1] : i8 from vector<2xi8>
  return %1, %2 : vector<2xi8>, i8
}

// CHECK-LABEL: @one_lane
// CHECK-NEXT: arith.addf %arg0, %arg1 fastmath<nnan>
func.func @one_lane(%x: f32, %acc: f32) -> f32 {
  %0 = vector.from_elements %x : vector<1xf32>
  %1 = vector.reduction <add>, %0, %acc fastmath<nnan> : vector<1xf32> into f32
  return %1 : f32
}

// A constant is not spelled out beyond 65,536 lanes.
// CHECK-LABEL: @huge
// CHECK: vector.insert
func.func @huge() -> vector<4294967296x4294967296xi8> {
  %one = arith.constant 1 : i8
  %two = arith.constant 2 : i8
  %0 = vector.broadcast %one : i8 to vector<4294967296x4294967296xi8>
  %1 = vector.insert %two, %0[7, 7] : i8 into vector<4294967296x4294967296xi8>
  return %1 : vector<4294967296x4294967296xi8>
}

// Only the cast says that the stride is 1, so it stays.
// CHECK-LABEL: @stride
// CHECK-NEXT: memref.cast
func.func @stride(%m: memref<4xi8, strided<[?]>>, %i: index) -> vector<2xi8> {
  %0 = memref.cast %m : memref<4xi8, strided<[?]>> to memref<4xi8>
  %1 = vector.load %0[%i] : memref<4xi8>, vector<2xi8>
  return %1 : vector<2xi8>
}
