// RUN: pebble-opt %s --convert-func-to-llvm=use-bare-ptr-memref-call-conv -o %t
// RUN: pebble-opt %t | FileCheck %s
// RUN: mlir-opt-22 %s --convert-func-to-llvm=use-bare-ptr-memref-call-conv | diff - %t

// CHECK: llvm.func @both(%arg0: !llvm.ptr, %arg1: i64) -> !llvm.struct<(ptr, i64)>
// CHECK: llvm.call @both(%{{.*}}, %arg1) : (!llvm.ptr, i64) -> !llvm.struct<(ptr, i64)>
func.func @both(%m: memref<2xf32, strided<[3], offset: 1>>, %i: index) -> (memref<2xf32, strided<[3], offset: 1>>, index) {
  %r:2 = call @both(%m, %i) : (memref<2xf32, strided<[3], offset: 1>>, index) -> (memref<2xf32, strided<[3], offset: 1>>, index)
  return %r#0, %i : memref<2xf32, strided<[3], offset: 1>>, index
}

// CHECK: func.func private @dynamic(memref<?xf32>)
func.func private @dynamic(memref<?xf32>)
