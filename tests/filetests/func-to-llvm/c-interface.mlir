// RUN: pebble-opt %s --convert-func-to-llvm | FileCheck %s

// CHECK-LABEL: llvm.func @defined(
// CHECK: llvm.func @_mlir_ciface_defined(%arg0: !llvm.ptr, %arg1: i32 {llvm.noundef})
// CHECK-NEXT: %0 = llvm.call @defined(%arg1)
// CHECK-NEXT: llvm.store %0, %arg0
func.func @defined(%a: i32 {llvm.noundef}) -> (i32, i32) attributes {llvm.emit_c_interface} {
  return %a, %a : i32, i32
}

// CHECK-LABEL: llvm.func private @declared(%arg0: i64) -> f32
// CHECK-NEXT: %0 = llvm.call @_mlir_ciface_declared(%arg0)
// CHECK-NEXT: llvm.return %0
// CHECK: llvm.func @_mlir_ciface_declared(i64) -> f32
func.func private @declared(index) -> f32 attributes {llvm.emit_c_interface}

// CHECK-LABEL: llvm.func private @declared_pair()
// CHECK: %1 = llvm.alloca %0 x !llvm.struct<(i8, i8)>
// CHECK-NEXT: llvm.call @_mlir_ciface_declared_pair(%1)
// CHECK-NEXT: %2 = llvm.load %1
func.func private @declared_pair() -> (i8, i8) attributes {llvm.emit_c_interface}
