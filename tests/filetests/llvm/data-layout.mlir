// LLVM's optimizer places fields where the interpreter does: at 8, at 16 and at 32.
// RUN: pebble-run %s --call 'main()' | FileCheck %s
// RUN: pebble-opt %s --emit=llvm | exits 32 lli-22
// RUN: pebble-opt %s --emit=llvm | opt-22 -O2 | exits 32 lli-22

// CHECK: 32

!record = !llvm.struct<(i8, i64, i8, i128)>

llvm.func @main() -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %record = llvm.alloca %one x !record : (i32) -> !llvm.ptr
  %zeros = llvm.mlir.zero : !record
  llvm.store %zeros, %record : !record, !llvm.ptr
  %byte = llvm.getelementptr %record[32] : (!llvm.ptr) -> !llvm.ptr, i8
  %mark = llvm.mlir.constant(32 : i8) : i8
  llvm.store %mark, %byte : i8, !llvm.ptr
  %field = llvm.getelementptr %record[0, 3] : (!llvm.ptr) -> !llvm.ptr, !record
  %found = llvm.load %field : !llvm.ptr -> i32
  llvm.return %found : i32
}
