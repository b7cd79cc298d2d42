// Where MLIR's pass gives wrong or invalid code.
// RUN: pebble-opt %s --finalize-memref-to-llvm | FileCheck %s
// RUN: pebble-opt %s --finalize-memref-to-llvm=use-aligned-alloc | FileCheck %s --check-prefix=ALIGNED
// RUN: pebble-opt %s --finalize-memref-to-llvm | mlir-opt-22

// CHECK-LABEL: @backward
// CHECK: llvm.mul %{{.*}} overflow<nsw> :
// CHECK: llvm.getelementptr inbounds %
func.func @backward(%m: memref<4xf32, strided<[-1], offset: 3>>, %i: index) -> f32 {
  %x = memref.load %m[%i] : memref<4xf32, strided<[-1], offset: 3>>
  return %x : f32
}

// CHECK-LABEL: @other_space
// CHECK: llvm.getelementptr %{{.*}}[0, 2] : (!llvm.ptr) -> !llvm.ptr,
// CHECK: %[[PLAIN:.*]] = llvm.addrspacecast %{{.*}} : !llvm.ptr<1> to !llvm.ptr
// CHECK: llvm.call @free(%[[PLAIN]])
func.func @other_space(%u: memref<*xf32, 1>, %i: index) -> index {
  %size = memref.dim %u, %i : memref<*xf32, 1>
  memref.dealloc %u : memref<*xf32, 1>
  return %size : index
}

// CHECK-LABEL: @scope_gives_index
// CHECK: llvm.br ^bb2(%{{.*}} : i64)
func.func @scope_gives_index(%i: index) -> index {
  %r = memref.alloca_scope -> index {
    memref.alloca_scope.return %i : index
  }
  return %r : index
}

// ALIGNED: %[[EIGHT:.*]] = llvm.mlir.constant(8 : index)
// ALIGNED-NEXT: llvm.call @aligned_alloc(%[[EIGHT]],
func.func @too_little_alignment() {
  %m = memref.alloc() {alignment = 1} : memref<f64>
  return
}
