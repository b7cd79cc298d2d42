// RUN: pebble-opt %s --mem2reg --canonicalize --validate | FileCheck %s

// CHECK-LABEL: @reinterpreted
// CHECK-NEXT: %0 = llvm.bitcast %arg0 : f16 to i16
// CHECK-NEXT: llvm.return %0
llvm.func @reinterpreted(%x: f16) -> i16 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %p = llvm.alloca %one x i16 : (i32) -> !llvm.ptr
  %same = llvm.getelementptr %p[0] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.intr.lifetime.start %p : !llvm.ptr
  llvm.store %x, %same : f16, !llvm.ptr
  %r = llvm.load %p : !llvm.ptr -> i16
  llvm.intr.lifetime.end %p : !llvm.ptr
  llvm.return %r : i16
}

// Poison in the old value must not reach the byte that is stored over it, nor the other way round.
// CHECK-LABEL: @low_byte
// CHECK-COUNT-2: llvm.freeze
// CHECK-NOT: llvm.load
llvm.func @low_byte(%old: i8, %new: i8) -> i8 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %p = llvm.alloca %one x i16 : (i32) -> !llvm.ptr
  %wide = llvm.zext %old : i8 to i16
  llvm.store %wide, %p : i16, !llvm.ptr
  llvm.store %new, %p : i8, !llvm.ptr
  %r = llvm.load %p : !llvm.ptr -> i8
  llvm.return %r : i8
}

// CHECK-LABEL: @filled
// CHECK: llvm.mlir.constant(257 : i16)
// CHECK: llvm.mul
// CHECK-NOT: llvm.load
llvm.func @filled(%byte: i8) -> i16 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %two = llvm.mlir.constant(2 : i32) : i32
  %p = llvm.alloca %one x i16 : (i32) -> !llvm.ptr
  "llvm.intr.memset"(%p, %byte, %two) <{isVolatile = false}> : (!llvm.ptr, i8, i32) -> ()
  %r = llvm.load %p : !llvm.ptr -> i16
  llvm.return %r : i16
}

// CHECK-LABEL: @copied_in
// CHECK-NEXT: %0 = llvm.load %arg0 {alignment = 1 : i64} : !llvm.ptr -> i16
// CHECK-NEXT: llvm.return %0
llvm.func @copied_in(%from: !llvm.ptr) -> i16 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %two = llvm.mlir.constant(2 : i32) : i32
  %p = llvm.alloca %one x i16 : (i32) -> !llvm.ptr
  "llvm.intr.memcpy"(%p, %from, %two) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i32) -> ()
  %r = llvm.load %p : !llvm.ptr -> i16
  llvm.return %r : i16
}

// As one integer, a poison byte would spoil the other.
// CHECK-LABEL: @copied_through
// CHECK: llvm.alloca
llvm.func @copied_through(%from: !llvm.ptr, %to: !llvm.ptr) {
  %one = llvm.mlir.constant(1 : i32) : i32
  %two = llvm.mlir.constant(2 : i32) : i32
  %p = llvm.alloca %one x i16 : (i32) -> !llvm.ptr
  "llvm.intr.memcpy"(%p, %from, %two) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i32) -> ()
  "llvm.intr.memcpy"(%to, %p, %two) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i32) -> ()
  llvm.return
}

// A slot that stays keeps its markers.
// CHECK-LABEL: @stays
// CHECK: llvm.intr.lifetime.start
llvm.func @stays() -> i8 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %byte = llvm.mlir.constant(1 : i8) : i8
  %p = llvm.alloca %one x i8 : (i32) -> !llvm.ptr
  llvm.intr.lifetime.start %p : !llvm.ptr
  llvm.store volatile %byte, %p : i8, !llvm.ptr
  %r = llvm.load %p : !llvm.ptr -> i8
  llvm.return %r : i8
}
