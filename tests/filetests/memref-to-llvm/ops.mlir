// RUN: pebble-opt %s --finalize-memref-to-llvm -o %t
// RUN: pebble-opt %t | FileCheck %s
// RUN: pebble-opt %s --finalize-memref-to-llvm="use-aligned-alloc use-generic-functions index-bitwidth=32" -o %t.options
// RUN: pebble-opt %t.options | FileCheck %s --check-prefix=OPTIONS
// RUN: mlir-opt-22 %s --finalize-memref-to-llvm | diff - %t
// RUN: mlir-opt-22 %s --finalize-memref-to-llvm="use-aligned-alloc use-generic-functions index-bitwidth=32" | diff - %t.options

// CHECK: llvm.func @memrefCopy(i64, !llvm.ptr, !llvm.ptr)
// CHECK: llvm.func @free(!llvm.ptr)
// CHECK: llvm.func @malloc(i64) -> !llvm.ptr
// OPTIONS: llvm.func @_mlir_memref_to_llvm_free(!llvm.ptr)
// OPTIONS: llvm.func @_mlir_memref_to_llvm_aligned_alloc(i32, i32) -> !llvm.ptr

// CHECK: llvm.mlir.global private constant @table({{.*}}) {addr_space = 0 : i32, alignment = 16 : i64} : !llvm.array<2 x array<2 x f32>>
// CHECK: llvm.mlir.global external @scalar(3 : i32)
// CHECK: llvm.mlir.global external @blank() {addr_space = 3 : i32} : !llvm.array<2 x i64> {
memref.global "private" constant @table : memref<2x2xf32> = dense<[[1., 2.], [3., 4.]]> {alignment = 16}
memref.global @scalar : memref<i32> = dense<3>
memref.global @blank : memref<2xindex, 3> = uninitialized
memref.global @elsewhere : memref<f32>
memref.global "private" @unset : memref<f32>

// CHECK-LABEL: @allocate
// CHECK: llvm.addrspacecast
// CHECK: llvm.urem
// CHECK: llvm.alloca %{{.*}} x i64 {alignment = 8 : i64}
func.func @allocate(%n: index) {
  %a = memref.alloc(%n, %n) : memref<?x4x?x3xf32>
  %b = memref.alloc() {alignment = 64} : memref<2x4xf32, 1>
  %c = memref.alloc() : memref<vector<3x5xf32>>
  %d = memref.alloc(%n) : memref<?xmemref<?xf32>>
  %e = memref.alloc() : memref<0x3xcomplex<f32>>
  %f = memref.alloc() : memref<3xui8, strided<[1]>>
  %g = memref.alloca(%n) {alignment = 8} : memref<?x3xindex>
  %h = memref.get_global @table : memref<2x2xf32>
  %i = memref.get_global @blank : memref<2xindex, 3>
  memref.dealloc %a : memref<?x4x?x3xf32>
  return
}

// CHECK-LABEL: @access
// CHECK: llvm.mul %{{.*}} overflow<nsw, nuw>
// CHECK: llvm.getelementptr inbounds|nuw
// CHECK: llvm.load %{{.*}} {alignment = 8 : i64, nontemporal}
// CHECK: llvm.intr.assume %{{.*}} ["align"(
func.func @access(%m: memref<?x4xf32, strided<[?, 2], offset: ?>>, %n: memref<3x4xf32, affine_map<(i, j) -> (i * 4 + j + 5)>>, %k: memref<f32>, %i: index) {
  %v = memref.load %m[%i, %i] {nontemporal = true, alignment = 8} : memref<?x4xf32, strided<[?, 2], offset: ?>>
  memref.store %v, %n[%i, %i] : memref<3x4xf32, affine_map<(i, j) -> (i * 4 + j + 5)>>
  %a = memref.assume_alignment %k, 16 : memref<f32>
  memref.store %v, %a[] : memref<f32>
  return
}

// CHECK-LABEL: @ask
// CHECK-NOT: memref.
func.func @ask(%m: memref<?x4xf32>, %any: memref<?x?xf32, strided<[?, ?], offset: ?>>, %u: memref<*xf32>, %i: index) {
  %c0 = arith.constant 0 : index
  %a = memref.dim %m, %c0 : memref<?x4xf32>
  %b = memref.dim %m, %i : memref<?x4xf32>
  %c = memref.dim %u, %i : memref<*xf32>
  %r = memref.rank %u : memref<*xf32>
  %p = memref.extract_aligned_pointer_as_index %u : memref<*xf32> -> index
  %all:6 = memref.extract_strided_metadata %any : memref<?x?xf32, strided<[?, ?], offset: ?>> -> memref<f32>, index, index, index, index, index
  return
}

// What the type states is folded first, and the constant stays as it is.
// CHECK-LABEL: @static_metadata
// CHECK: arith.constant 4 : index
func.func @static_metadata(%m: memref<4xf32>) -> memref<?xf32> {
  %all:4 = memref.extract_strided_metadata %m : memref<4xf32> -> memref<f32>, index, index, index
  %r = memref.alloca(%all#2) : memref<?xf32>
  return %r : memref<?xf32>
}

func.func @views(%bytes: memref<?xi8>, %m: memref<?x4xf32>, %u: memref<*xf32>, %i: index) {
  %a = memref.cast %m : memref<?x4xf32> to memref<*xf32>
  %b = memref.cast %u : memref<*xf32> to memref<?x4xf32>
  %c = memref.reinterpret_cast %u to offset: [%i], sizes: [4, %i], strides: [%i, 1] : memref<*xf32> to memref<4x?xf32, strided<[?, 1], offset: ?>>
  %d = memref.view %bytes[%i][%i, %i] : memref<?xi8> to memref<?x4x?xf32>
  %e = memref.transpose %m (i, j) -> (j, i) : memref<?x4xf32> to memref<4x?xf32, strided<[1, 4]>>
  memref.dealloc %u : memref<*xf32>
  return
}

// CHECK-LABEL: @copies
// CHECK: llvm.intr.memcpy
// CHECK: llvm.intr.stacksave
// CHECK: llvm.call @memrefCopy
func.func @copies(%m: memref<1x2xf32>, %row: memref<1x2xf32, strided<[7, 1], offset: 3>>, %gaps: memref<1x2xf32, strided<[7, 2]>>, %u: memref<*xf32>) {
  memref.copy %m, %row : memref<1x2xf32> to memref<1x2xf32, strided<[7, 1], offset: 3>>
  memref.copy %m, %gaps : memref<1x2xf32> to memref<1x2xf32, strided<[7, 2]>>
  memref.copy %u, %m : memref<*xf32> to memref<1x2xf32>
  return
}

// CHECK-LABEL: @scope
// CHECK: llvm.intr.stackrestore
// CHECK-NEXT: llvm.br ^bb2(%{{.*}} : i32)
func.func @scope() -> i32 {
  %r = memref.alloca_scope -> i32 {
    %m = memref.alloca() : memref<i32>
    %x = memref.load %m[] : memref<i32>
    memref.alloca_scope.return %x : i32
  }
  return %r : i32
}

// CHECK-LABEL: @left_alone
// CHECK-NEXT: memref.subview
// CHECK-NEXT: memref.alloc
func.func @left_alone(%m: memref<4xf32>) {
  %a = memref.subview %m[1] [2] [1] : memref<4xf32> to memref<2xf32, strided<[1], offset: 1>>
  %b = memref.alloc() : memref<2xf32, strided<[2]>>
  return
}
