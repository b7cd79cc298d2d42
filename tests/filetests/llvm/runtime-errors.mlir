// RUN: not pebble-opt %s --link-pebble-runtime --split-input-file 2>&1 | FileCheck %s

// CHECK: error: there is no '@pebble_main' for the runtime to call
llvm.func @f()

// -----

// CHECK: error: 'func.func' op must be an 'llvm.func' to be linked with the runtime
func.func private @pebble_main() -> i64

// -----

// CHECK: error: 'llvm.func' op must have the type '!llvm.func<i64 ()>' to be linked with the runtime
llvm.func @pebble_main() {
  llvm.return
}
