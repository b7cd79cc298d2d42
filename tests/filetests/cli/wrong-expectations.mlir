// RUN: exits 1 pebble-opt %s --verify-diagnostics 2>&1 | FileCheck %s
// RUN: exits 1 pebble-opt %s --verify-diagnostics=only-expected 2>&1 | FileCheck %s --check-prefix=ONLY

// CHECK: wrong-expectations.mlir:11:3: error: unexpected error:
// CHECK: wrong-expectations.mlir:10:6: error: expected error "something else" was not produced
// ONLY-NOT: unexpected
// ONLY: was not produced

func.func @f() -> i8 {
  // expected-error @below {{something else}}
  return
}
