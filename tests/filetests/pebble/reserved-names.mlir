// RUN: pebble-opt %s --convert-pebble-to-llvm --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: llvm.func @declares_the_runtime
// CHECK-NEXT: llvm.call @pebble_print_int(%arg0)
func.func @declares_the_runtime(%a: i64) {
  pebble.print %a : i64
  return
}
func.func private @pebble_print_int(i64)

// -----

func.func private @pebble_print_int(f32)
func.func @takes_its_name(%a: i64) {
  // expected-error @+1 {{failed to legalize}}
  pebble.print %a : i64
  return
}

// -----

// This is the name that the text "a" would get.
// CHECK: llvm.mlir.global private unnamed_addr constant @pebble.text.af63dc4c8601ec8d("a\00")
llvm.func @pebble.text.af63dc4c8601ec8c()
func.func @text() -> !pebble.str {
  %s = pebble.string "a"
  return %s : !pebble.str
}
