// The runtime's meaning, its code under the interpreter, and its code under LLVM all agree.
// RUN: pebble-opt %s --convert-pebble-to-llvm | exits 101 pebble-run 2>&1 | FileCheck %s
// RUN: pebble-opt %s --convert-pebble-to-llvm --link-pebble-runtime | exits 101 pebble-run 2>&1 | FileCheck %s
// RUN: pebble-opt %s --convert-pebble-to-llvm --link-pebble-runtime --emit=llvm | exits 101 lli-22 2>&1 | FileCheck %s

// A program may use the names of the C library, and `main`, for functions of its own.
func.func @putchar(%x: i64) -> i64 {
  %r = pebble.neg %x : i64 loc("100%s.pbl":3:13)
  return %r : i64
}

func.func @main(%x: i64) {
  pebble.print %x : i64
  return
}

func.func @pebble_main() -> i64 {
  // CHECK: -9223372036854775808
  %least = pebble.const -9223372036854775808 : i64
  call @main(%least) : (i64) -> ()
  // CHECK-NEXT: true
  // CHECK-NEXT: false
  %true = pebble.const 1 : i1
  %false = pebble.const 0 : i1
  pebble.print %true : i1
  pebble.print %false : i1
  // CHECK-NEXT: {{^}}nan
  // CHECK-NEXT: -inf
  // CHECK-NEXT: -0.000000
  %nan = arith.constant 0xFFF8000000000000 : f64
  %infinity = arith.constant 0xFFF0000000000000 : f64
  %zero = arith.constant -0.0 : f64
  pebble.print %nan : f64
  pebble.print %infinity : f64
  pebble.print %zero : f64
  // CHECK-NEXT: 100%d
  %text = pebble.string "100%d"
  pebble.print %text : !pebble.str
  // CHECK-NEXT: 100%s.pbl:3:13: trap: overflow
  %r = call @putchar(%least) : (i64) -> i64
  return %r : i64
}
