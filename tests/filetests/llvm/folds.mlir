// RUN: pebble-opt %s --canonicalize | FileCheck %s
// RUN: mlir-opt-22 %s --canonicalize | FileCheck %s

// CHECK-LABEL: @constants
// CHECK-NEXT: llvm.mlir.constant(131 : i32)
// CHECK-NEXT: llvm.return
llvm.func @constants() -> i32 {
  %one = llvm.mlir.constant(1 : i8) : i8
  %three = llvm.mlir.constant(3 : i8) : i8
  %seven = llvm.mlir.constant(7 : i8) : i8
  %top = llvm.shl %one, %seven : i8
  %both = llvm.or %top, %three : i8
  %wide = llvm.zext %both : i8 to i32
  llvm.return %wide : i32
}

// CHECK-LABEL: @shift_by_the_width
// CHECK: llvm.shl
llvm.func @shift_by_the_width() -> i8 {
  %eight = llvm.mlir.constant(8 : i8) : i8
  %r = llvm.shl %eight, %eight : i8
  llvm.return %r : i8
}

// CHECK-LABEL: @extract_of_insert
// CHECK-NEXT: llvm.return %arg1
llvm.func @extract_of_insert(%s: !llvm.struct<(i8, i8)>, %a: i8, %b: i8) -> i8 {
  %0 = llvm.insertvalue %a, %s[0] : !llvm.struct<(i8, i8)>
  %1 = llvm.insertvalue %b, %0[1] : !llvm.struct<(i8, i8)>
  %r = llvm.extractvalue %1[0] : !llvm.struct<(i8, i8)>
  llvm.return %r : i8
}

// CHECK-LABEL: @bitcasts
// CHECK-NEXT: llvm.return %arg0
llvm.func @bitcasts(%a: i32) -> i32 {
  %0 = llvm.bitcast %a : i32 to f32
  %1 = llvm.bitcast %0 : f32 to i32
  llvm.return %1 : i32
}

// CHECK-LABEL: @addresses
// CHECK-NEXT: llvm.getelementptr %arg0[5]
// CHECK-NEXT: llvm.return
llvm.func @addresses(%p: !llvm.ptr) -> !llvm.ptr {
  %five = llvm.mlir.constant(5 : i64) : i64
  %same = llvm.getelementptr %p[0] : (!llvm.ptr) -> !llvm.ptr, i32
  %r = llvm.getelementptr %same[%five] : (!llvm.ptr, i64) -> !llvm.ptr, i32
  llvm.return %r : !llvm.ptr
}

// CHECK-LABEL: @a_local_is_not_null
// CHECK-NEXT: llvm.mlir.constant(false)
// CHECK-NEXT: llvm.return
llvm.func @a_local_is_not_null(%count: i32) -> i1 {
  %p = llvm.alloca %count x i8 : (i32) -> !llvm.ptr
  %null = llvm.mlir.zero : !llvm.ptr
  %r = llvm.icmp "eq" %null, %p : !llvm.ptr
  llvm.return %r : i1
}
