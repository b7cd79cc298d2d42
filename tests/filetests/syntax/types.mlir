// The builtin types, and those of dialects.
//
// RUN: pebble-opt %s --allow-unregistered-dialect | FileCheck %s
// RUN: mlir-opt-22 %s --allow-unregistered-dialect -o %t
// RUN: pebble-opt %s --allow-unregistered-dialect | diff %t -

// CHECK: {a = i16777215}
"t.op"() {a = i16777215} : () -> ()
// CHECK: {a = i7}
"t.op"() {a = i007} : () -> ()
// CHECK: {a = () -> ()}
"t.op"() {a = () -> ()} : () -> ()
// CHECK: {a = (i32) -> i32}
"t.op"() {a = (i32) -> (i32)} : () -> ()
// CHECK: {a = () -> (() -> i32)}
"t.op"() {a = () -> (() -> i32)} : () -> ()
// CHECK: {a = vector<2x[4]xi8>}
"t.op"() {a = vector<2x[4]xi8>} : () -> ()
// CHECK: {a = vector<f32>}
"t.op"() {a = vector<f32>} : () -> ()
// CHECK: {a = vector<2x3xindex>}
"t.op"() {a = vector<2 x 3 x index>} : () -> ()
// CHECK: {a = vector<2x!llvm.ptr>}
"t.op"() {a = vector<2x!llvm.ptr>} : () -> ()
// CHECK: {a = tensor<0xf32>}
"t.op"() {a = tensor<0xf32>} : () -> ()
// CHECK: {a = tensor<0x0xf32>}
"t.op"() {a = tensor<0x0xf32>} : () -> ()
// CHECK: {a = tensor<*xf32>}
"t.op"() {a = tensor<*xf32>} : () -> ()
// CHECK: {a = tensor<?x2xvector<2xf32>, "enc">}
"t.op"() {a = tensor<?x2xvector<2xf32>, "enc">} : () -> ()
// CHECK: {a = tensor<2xf32, 1 : i64>}
"t.op"() {a = tensor<2xf32, 1>} : () -> ()
// CHECK: {a = memref<2xf32>}
"t.op"() {a = memref<2xf32, 0>} : () -> ()
// CHECK: {a = memref<2xf32, 1>}
"t.op"() {a = memref<2xf32, 1>} : () -> ()
// CHECK: {a = memref<2xf32, 1 : i32>}
"t.op"() {a = memref<2xf32, 1 : i32>} : () -> ()
// CHECK: {a = memref<*xf32, 3>}
"t.op"() {a = memref<*xf32, 3>} : () -> ()
// CHECK: {a = memref<2xf32, "s">}
"t.op"() {a = memref<2xf32, "s">} : () -> ()
// CHECK: {a = memref<2xf32>}
"t.op"() {a = memref<2xf32, affine_map<(a) -> (a)>>} : () -> ()
// CHECK: {a = memref<f32>}
"t.op"() {a = memref<f32, affine_map<() -> ()>>} : () -> ()
// CHECK: {a = memref<2xmemref<2xf32>>}
"t.op"() {a = memref<2xmemref<2xf32>>} : () -> ()
// CHECK: {a = complex<i1>}
"t.op"() {a = complex<i1>} : () -> ()
// CHECK: {a = tuple<>}
"t.op"() {a = tuple<>} : () -> ()
// CHECK: {a = !llvm.ptr}
"t.op"() {a = !llvm<ptr>} : () -> ()
// CHECK: {a = !llvm.struct<(i32)>}
"t.op"() {a = !llvm<struct<(i32)>>} : () -> ()
// CHECK: {a = !t<a-b>}
"t.op"() {a = !t.a-b} : () -> ()
// CHECK: {a = !t<>}
"t.op"() {a = !t.} : () -> ()
// CHECK: {a = !t.a.b}
"t.op"() {a = !t<a.b>} : () -> ()
