// RUN: pebble-opt %s --convert-to-llvm -o %t
// RUN: pebble-opt %t | FileCheck %s
// RUN: pebble-opt %s --convert-func-to-llvm -o %t.alone
// RUN: pebble-opt %s --llvm-request-c-wrappers --convert-func-to-llvm=index-bitwidth=32 -o %t.wrapped
// RUN: pebble-opt %t.wrapped | FileCheck %s --check-prefix=WRAPPED
// RUN: mlir-opt-22 %s --convert-to-llvm | sed 's/ x i8 :/ x i8 {alignment = 8 : i64} :/' | diff - %t
// RUN: mlir-opt-22 %s --convert-func-to-llvm | sed 's/ x i8 :/ x i8 {alignment = 8 : i64} :/' | diff - %t.alone
// RUN: mlir-opt-22 %s --llvm-request-c-wrappers --convert-func-to-llvm=index-bitwidth=32 | sed 's/ x i8 :/ x i8 {alignment = 8 : i64} :/' | diff - %t.wrapped

// CHECK: llvm.func @types(!llvm.ptr<3>, !llvm.ptr<3>, i64, i64, !llvm.ptr, !llvm.array<2 x array<3 x vector<4xi64>>>)
// WRAPPED: llvm.func @_mlir_ciface_types(!llvm.ptr, !llvm.ptr, !llvm.array<
func.func private @types(memref<f32, 3>, memref<*xf32>, vector<2x3x4xindex>)

// CHECK: llvm.func private @declared(
// CHECK: llvm.call @_mlir_ciface_declared(
// CHECK: llvm.func @_mlir_ciface_declared(!llvm.ptr, !llvm.ptr {llvm.noalias}, !llvm.ptr, i32 {llvm.signext})
func.func private @declared(memref<?x?xf32> {llvm.noalias}, memref<*xf32>, i32 {llvm.signext}) -> memref<*xf32> attributes {llvm.emit_c_interface}

// An unranked result goes through the heap. Unlike MLIR's, its copy on the stack is aligned.
// CHECK-LABEL: llvm.func @defined(
// CHECK: llvm.call @declared(
// CHECK: llvm.alloca %{{.*}} x i8 {alignment = 8 : i64}
// CHECK: llvm.call @free(
// CHECK: llvm.call @malloc(
// CHECK: llvm.func @_mlir_ciface_defined(%arg0: !llvm.ptr, %arg1: !llvm.ptr, %arg2: !llvm.ptr, %arg3: i32)
func.func @defined(%m: memref<?x?xf32>, %u: memref<*xf32>, %i: i32) -> (memref<*xf32>, memref<?x?xf32>) attributes {llvm.emit_c_interface} {
  %r = call @declared(%m, %u, %i) : (memref<?x?xf32>, memref<*xf32>, i32) -> memref<*xf32>
  cf.br ^end(%r : memref<*xf32>)
^end(%x: memref<*xf32>):
  return %x, %m : memref<*xf32>, memref<?x?xf32>
}

// A descriptor is put together once, and only if it is used.
// CHECK-LABEL: llvm.func @some_users(
// CHECK-COUNT-2: llvm.mlir.poison
// CHECK-NOT: llvm.mlir.poison
// CHECK: llvm.return
// WRAPPED: llvm.func @_mlir_ciface_some_users(
func.func @some_users(%unused: memref<f32>, %a: memref<4xf32>, %b: memref<f32>, %i: index) {
  %x = memref.load %b[] : memref<f32>
  memref.store %x, %a[%i] : memref<4xf32>
  %part = memref.subview %a[1] [2] [1] : memref<4xf32> to memref<2xf32, strided<[1], offset: 1>>
  return
}

// CHECK: llvm.func @bare(%arg0: !llvm.ptr {llvm.noalias}, %arg1: !llvm.ptr) -> !llvm.ptr
// WRAPPED-NOT: @_mlir_ciface_bare
func.func @bare(%a: memref<2x3xf32> {llvm.noalias}, %b: memref<f32>) -> memref<2x3xf32> attributes {llvm.bareptr} {
  %r = call @bare(%a, %b) : (memref<2x3xf32>, memref<f32>) -> memref<2x3xf32>
  return %r : memref<2x3xf32>
}
