// A load out of bounds is undefined behavior, and not a read of uninitialized memory.

// RUN: z3 --version
// RUN: pebble-check pair --smt %s | FileCheck %s

// CHECK: valid:

llvm.func @src(%x: i8) -> i8 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %byte = llvm.alloca %one x i8 : (i32) -> !llvm.ptr
  llvm.store %x, %byte : i8, !llvm.ptr
  %address = llvm.getelementptr %byte[-1] : (!llvm.ptr) -> !llvm.ptr, i8
  %r = llvm.load %address : !llvm.ptr -> i8
  llvm.return %r : i8
}

llvm.func @tgt(%x: i8) -> i8 {
  llvm.return %x : i8
}
