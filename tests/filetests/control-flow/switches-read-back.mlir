// MLIR cannot read every switch that it prints. Those get a signed case, or the generic form.
// RUN: pebble-opt %s | FileCheck %s
// RUN: pebble-opt %s | pebble-opt | FileCheck %s
// RUN: pebble-opt %s | mlir-opt-22 --mlir-print-op-generic | pebble-opt | FileCheck %s

func.func private @two() -> (i8, i8)

// CHECK-LABEL: @cases(
func.func @cases(%narrow: i8, %word: i64, %wide: i128) {
  // CHECK: 254: ^bb1
  cf.switch %narrow : i8, [default: ^a, -2: ^a]
^a:
  // CHECK: -2: ^bb2
  cf.switch %word : i64, [default: ^b, -2: ^b]
^b:
  // CHECK: -2: ^bb3
  cf.switch %wide : i128, [default: ^c, -2: ^c]
^c:
  // CHECK: "cf.switch"{{.*}} dense<9223372036854775808>
  cf.switch %wide : i128, [default: ^d, 9223372036854775808: ^d]
^d:
  // CHECK: "llvm.switch"{{.*}} dense<9223372036854775808>
  llvm.switch %wide : i128, ^e [9223372036854775808: ^e]
^e:
  return
}

// The first three must not become the model for the fourth.
// CHECK-LABEL: @operands(
func.func @operands(%k: i32, %x: i8) {
  %p:2 = call @two() : () -> (i8, i8)
  // CHECK-COUNT-3: cf.switch %arg0
  cf.switch %k : i32, [default: ^a(%x : i8)]
^a(%0: i8):
  cf.switch %k : i32, [default: ^b(%x : i8)]
^b(%1: i8):
  cf.switch %k : i32, [default: ^c(%x : i8)]
^c(%2: i8):
  // CHECK: "cf.switch"(%arg0, %0#1)
  cf.switch %k : i32, [default: ^d(%p#1 : i8)]
^d(%3: i8):
  // CHECK: 1: ^bb5(%0#1 : i8)
  cf.switch %k : i32, [default: ^e(%x : i8), 1: ^e(%p#1 : i8)]
^e(%4: i8):
  // CHECK: "llvm.switch"(%arg0, %arg1, %0#0)
  llvm.switch %k : i32, ^f(%x : i8) [1: ^f(%p#0 : i8)]
^f(%5: i8):
  return
}
