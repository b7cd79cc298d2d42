// RUN: pebble-opt %s --allow-unregistered-dialect --convert-to-llvm --reconcile-unrealized-casts | FileCheck %s

// CHECK-LABEL: llvm.func @packed_and_unpacked
// CHECK-NEXT: llvm.return %arg2 : f32
func.func @packed_and_unpacked(%x: f32, %y: f32, %z: f32) -> f32 {
  %all = builtin.unrealized_conversion_cast %x, %y, %z : f32, f32, f32 to vector<3xf32>
  %each:3 = builtin.unrealized_conversion_cast %all : vector<3xf32> to f32, f32, f32
  return %each#2 : f32
}

// CHECK-LABEL: llvm.func @users_that_stay_share_a_cast
// CHECK-NEXT: %0 = llvm.mul %arg0, %arg0 : i64
// CHECK-NEXT: %1 = builtin.unrealized_conversion_cast %0 : i64 to index
// CHECK-NEXT: "gpu.launch"(%1, %1)
// CHECK-NEXT: llvm.return %0
func.func @users_that_stay_share_a_cast(%n: index) -> index {
  %area = arith.muli %n, %n : index
  "gpu.launch"(%area, %area) : (index, index) -> ()
  return %area : index
}
