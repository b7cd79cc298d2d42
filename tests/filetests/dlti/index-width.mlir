// Every pass, run and check takes the width of index from the module, unless the command line gives one.
// RUN: pebble-opt %s --convert-pebble-to-llvm | FileCheck %s
// RUN: pebble-opt %s --convert-pebble-to-llvm --ops-per-group=1 | FileCheck %s
// RUN: pebble-opt %s --canonicalize --convert-to-llvm | FileCheck %s
// RUN: pebble-opt %s --convert-pebble-to-llvm --validate --validate-timeout 0 2>&1 | FileCheck %s --check-prefix=VALID
// RUN: pebble-opt %s --convert-to-llvm=index-bitwidth=16 | FileCheck %s --check-prefix=GIVEN
// RUN: pebble-run %s --call 'constant()' | FileCheck %s --check-prefix=RUN8

module attributes {dlti.dl_spec = #dlti.dl_spec<index = 8>} {
  // CHECK: @half(%arg0: i8) -> i8
  // GIVEN: @half(%arg0: i16) -> i16
  // VALID: @half: {{exhaustive|valid}}
  func.func @half(%n: index) -> index {
    %two = arith.constant 2 : index
    %r = arith.divui %n, %two : index
    return %r : index
  }

  // CHECK: llvm.mlir.constant(127 : index) : i8
  // RUN8: 127
  func.func @constant() -> index {
    %n = arith.constant -2 : index
    %two = arith.constant 2 : index
    %r = arith.divui %n, %two : index
    return %r : index
  }
}
