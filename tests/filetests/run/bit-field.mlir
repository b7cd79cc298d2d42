// C loads a bit-field together with its padding, which clang leaves `undef`.

// RUN: pebble-run %s --call 'field()' | FileCheck %s
// CHECK: {{^}}5{{$}}

llvm.mlir.global internal @packed() {alignment = 2} : !llvm.struct<(i8, i8)> {
  %empty = llvm.mlir.undef : !llvm.struct<(i8, i8)>
  %five = llvm.mlir.constant(5 : i8) : i8
  %filled = llvm.insertvalue %five, %empty[0] : !llvm.struct<(i8, i8)>
  llvm.return %filled : !llvm.struct<(i8, i8)>
}

llvm.func @field() -> i16 {
  %p = llvm.mlir.addressof @packed : !llvm.ptr
  %unit = llvm.load %p : !llvm.ptr -> i16
  %mask = llvm.mlir.constant(7 : i16) : i16
  %field = llvm.and %unit, %mask : i16
  llvm.return %field : i16
}

// The padding after an `i24` is no member, so an initializer does not write it.

// RUN: pebble-run %s --call 'padded()' | FileCheck %s --check-prefix=PADDED
// PADDED: {{^}}6{{$}}

llvm.mlir.global internal @narrow() {alignment = 4} : !llvm.struct<(i24)> {
  %zero = llvm.mlir.zero : !llvm.struct<(i24)>
  %six = llvm.mlir.constant(6 : i24) : i24
  %filled = llvm.insertvalue %six, %zero[0] : !llvm.struct<(i24)>
  llvm.return %filled : !llvm.struct<(i24)>
}

llvm.func @padded() -> i32 {
  %p = llvm.mlir.addressof @narrow : !llvm.ptr
  %unit = llvm.load %p : !llvm.ptr -> i32
  llvm.return %unit : i32
}
