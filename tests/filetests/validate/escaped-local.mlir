// Each call of `@more` sees the changed bytes of the local. A run keeps all those views, so a long
// one must be cut off before they fill the memory.

// RUN: pebble-opt %s --convert-cf-to-llvm --validate --validate-timeout=0 -o %t 2>&1 | FileCheck %s
// CHECK: @poll: sampled

llvm.func @more(!llvm.ptr)

llvm.func @poll() {
  %size = llvm.mlir.constant(4096 : i64) : i64
  %byte = llvm.mlir.constant(7 : i8) : i8
  %local = llvm.alloca %size x i8 : (i64) -> !llvm.ptr
  "llvm.intr.memset"(%local, %byte, %size) <{isVolatile = false}> : (!llvm.ptr, i8, i64) -> ()
  cf.br ^again
^again:
  llvm.call @more(%local) : (!llvm.ptr) -> ()
  cf.br ^again
}
