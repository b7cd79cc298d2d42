// RUN: exits 44 pebble-run %s
// RUN: pebble-run %s --call 'divide(-7, 2)' | FileCheck %s --check-prefix=DIVIDE
// RUN: pebble-run %s --call '@divide(poison, 0x2)' | FileCheck %s --check-prefix=POISON
// RUN: pebble-run %s --call 'scale([1.5, poison, -inf])' | FileCheck %s --check-prefix=VECTOR
// RUN: pebble-run %s --call 'square(18446744073709551616)' | FileCheck %s --check-prefix=WIDE
// RUN: not pebble-run %s --call 'divide(1, 0)' 2>&1 | FileCheck %s --check-prefix=UNDEFINED
// RUN: not pebble-run %s --call 'divide(1)' 2>&1 | FileCheck %s --check-prefix=COUNT
// RUN: not pebble-run %s --call 'divide(1, 256)' 2>&1 | FileCheck %s --check-prefix=RANGE
// RUN: not pebble-run %s --call 'divide(1, 2' 2>&1 | FileCheck %s --check-prefix=FORM
// RUN: not pebble-run %s --call '' 2>&1 | FileCheck %s --check-prefix=FORM
// RUN: not pebble-run %s --call 'divide(1,, 2)' 2>&1 | FileCheck %s --check-prefix=GAP
// RUN: not pebble-run %s --call 'divid(1, 2)' 2>&1 | FileCheck %s --check-prefix=NAME

func.func @pebble_main() -> i64 {
  %status = arith.constant 300 : i64
  return %status : i64
}

// DIVIDE: -3
// DIVIDE-NEXT: -1
// POISON: poison
// POISON-NEXT: poison
// COUNT: error: @divide takes 2 values, not 1
// GAP: error: @divide takes 2 values, not 3
// RANGE: error: '256' is not a value of type i8
// FORM: error: --call takes the form 'f(3, 4)'
// NAME: error: there is no function @divid; did you mean @divide?
func.func @divide(%a: i8, %b: i8) -> (i8, i8) {
  // UNDEFINED: call.mlir:[[@LINE+1]]:15: error: undefined behavior: division by zero
  %quotient = arith.divsi %a, %b : i8
  %remainder = arith.remsi %a, %b : i8
  return %quotient, %remainder : i8, i8
}

// VECTOR: [3.0, poison, -inf]
func.func @scale(%x: vector<3xf16>) -> vector<3xf16> {
  %twice = arith.addf %x, %x : vector<3xf16>
  return %twice : vector<3xf16>
}

// WIDE: 340282366920938463463374607431768211456
func.func @square(%x: i200) -> i200 {
  %square = arith.muli %x, %x : i200
  return %square : i200
}
