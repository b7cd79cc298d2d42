// What was printed before a failed assertion is not lost in a buffer.
// RUN: pebble-opt %s --convert-pebble-to-llvm --link-pebble-runtime | FileCheck %s

// CHECK: llvm.call @puts
// CHECK: llvm.call @fflush
// CHECK-NEXT: llvm.call @abort
func.func @pebble_main() -> i64 {
  %false = arith.constant false
  cf.assert %false, "it failed"
  %zero = arith.constant 0 : i64
  return %zero : i64
}
