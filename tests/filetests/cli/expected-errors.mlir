// RUN: pebble-opt %s --split-input-file --verify-diagnostics | FileCheck %s
// RUN: exits 1 pebble-opt %s --split-input-file 2>&1 | FileCheck %s --check-prefix=LINES

// LINES: expected-errors.mlir:8:3: error:
func.func @offset() -> i8 {
  // CHECK: // -----
  // expected-error @+1 {{has 0 operands}}
  return
}

// -----

// LINES: expected-errors.mlir:16:8: error:
func.func @above_and_note() {
  // expected-error-re @below {{operand #{{[0-9]+}} does not dominate}}
  %a = arith.addi %b, %b : i8
  %b = arith.constant 1 : i8
  // expected-note @above {{defined here}}
  return
}

// -----

// CHECK: func.func private @sound()
func.func private @sound()
