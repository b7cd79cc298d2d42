// RUN: pebble-opt %s --emit=llvm | FileCheck %s
// RUN: pebble-opt %s --emit=llvm | opt-22 -passes=verify -disable-output

// CHECK: target datalayout = "E-p:32:32-P1"
// CHECK-NOT: target datalayout
module attributes {llvm.data_layout = "E-p:32:32-P1"} {
  // CHECK: @elsewhere = external global %hidden
  llvm.mlir.global @elsewhere() : !llvm.struct<"hidden", opaque>

  // CHECK: define void @indirect(
  // CHECK: call addrspace(0) void %v0()
  llvm.func @indirect(%callee: !llvm.ptr) {
    llvm.call %callee() : !llvm.ptr, () -> ()
    llvm.return
  }

  // CHECK: musttail call void (i32, ...) @forward(i32 %v0, ...)
  llvm.func @forward(%x: i32, ...) {
    llvm.call musttail @forward(%x) vararg(!llvm.func<void (i32, ...)>) : (i32) -> ()
    llvm.return
  }

  // CHECK: call void @llvm.assume(i1 %v0)
  // CHECK-NEXT: call void @llvm.assume(i1 true) [ "nonnull"(ptr %v1) ]
  llvm.func @assume(%holds: i1, %p: !llvm.ptr) {
    llvm.intr.assume %holds ["nonnull"(%p : !llvm.ptr)] : i1
    llvm.return
  }

  // A library keeps the names that others may call, and only those.
  // CHECK: define float @sinf(float %v0) nobuiltin #0
  // CHECK: call float @llvm.sqrt.f32(float %v0)
  // CHECK: define internal void @free.1()
  // CHECK: declare float @llvm.sqrt.f32(float)
  // CHECK: attributes #0 = { "no-builtin-sinf" }
  llvm.func @llvm.sqrt.f32(f32) -> f32
  llvm.func @llvm.cos.f32(i8)
  llvm.func @sinf(%x: f32) -> f32 {
    %r = llvm.call @llvm.sqrt.f32(%x) : (f32) -> f32
    llvm.return %r : f32
  }
  llvm.func internal @free() {
    llvm.return
  }
}
