// RUN: pebble-opt %s --split-input-file --verify-diagnostics --convert-pebble-to-llvm | FileCheck %s

// CHECK: llvm.mlir.global private constant @assert_msg_0(dense<[98, 0]>
// CHECK-NEXT: llvm.func @abort()
// CHECK-NEXT: llvm.func @puts(!llvm.ptr)
// CHECK-NEXT: llvm.mlir.global private constant @assert_msg(dense<[97, 0]>
// CHECK: llvm.cond_br %arg0, ^bb1, ^bb3
// CHECK: ^bb3:
// CHECK: llvm.call @puts
// CHECK-NEXT: llvm.call @abort
// CHECK-NEXT: llvm.unreachable
func.func @twice(%c: i1) {
  cf.assert %c, "a"
  cf.assert %c, "b"
  return
}

// -----

// CHECK-LABEL: llvm.func @declares_puts_itself
// CHECK: llvm.call @puts(%{{.*}}) : (!llvm.ptr) -> i32
func.func private @puts(!llvm.ptr) -> i32
func.func @declares_puts_itself(%c: i1) {
  cf.assert %c, "a"
  return
}

// -----

func.func @abort() {
  return
}
func.func @defines_abort_itself(%c: i1) {
  // expected-error @below {{failed to legalize operation 'cf.assert'}}
  // expected-note @below {{it needs the C library's @abort, but the module has a different symbol of that name}}
  cf.assert %c, "a"
  return
}
