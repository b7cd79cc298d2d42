// A program behaves the same before lowering, after it, and with the runtime linked in.
// RUN: exits 101 pebble-run %s 2>&1 | FileCheck %s
// RUN: pebble-opt %s --convert-pebble-to-llvm | exits 101 pebble-run 2>&1 | FileCheck %s
// RUN: pebble-opt %s --convert-pebble-to-llvm --link-pebble-runtime | exits 101 pebble-run 2>&1 | FileCheck %s
// RUN: not pebble-run %s --max-steps 3 2>&1 | FileCheck %s --check-prefix=STEPS

// CHECK: hello
// CHECK-NEXT: -0.500000
// CHECK-NEXT: true
// CHECK-NEXT: 100
// CHECK-NEXT: demo.pbl:3:13: trap: overflow
// STEPS: process.mlir:{{[0-9]+}}:{{[0-9]+}}: error: the limit of 3 steps is reached
func.func @pebble_main() -> i64 {
  %text = pebble.string "hello"
  pebble.print %text : !pebble.str
  %half = arith.constant -0.5 : f64
  pebble.print %half : f64
  %true = arith.constant true
  pebble.print %true : i1
  %hundred = pebble.const 100 : i8
  pebble.print %hundred : i8
  %sum = pebble.add %hundred, %hundred : i8 loc("demo.pbl":3:13)
  %zero = pebble.const 0 : i64
  return %zero : i64
}
