// RUN: pebble-opt %s --inline | FileCheck %s

llvm.func internal @clear(%p: !llvm.ptr {llvm.byval = i64, llvm.align = 16 : i64}) {
  %zero = llvm.mlir.constant(0 : i64) : i64
  llvm.store %zero, %p : i64, !llvm.ptr
  llvm.return
}

// CHECK-LABEL: @caller
// CHECK: %[[COPY:.*]] = llvm.alloca %{{.*}} x i64 {alignment = 16 : i64}
// CHECK: "llvm.intr.memcpy"(%[[COPY]], %arg0,
// CHECK: llvm.store %{{.*}}, %[[COPY]]
llvm.func @caller(%p: !llvm.ptr) {
  llvm.call @clear(%p) : (!llvm.ptr {llvm.byval = i64}) -> ()
  llvm.return
}
