// RUN: pebble-opt %s --canonicalize --convert-pebble-to-llvm=index-bitwidth=8 --validate --validate-timeout=0 -o %t 2>&1 | FileCheck %s

// CHECK: --canonicalize: @narrow: exhaustive (66049 inputs)
// CHECK-NEXT: --canonicalize: @wide: sampled
// CHECK-NEXT: --canonicalize: @indexed: exhaustive (257 inputs)
// CHECK-NEXT: --canonicalize: @first: sampled
// CHECK-NEXT: --convert-pebble-to-llvm: @narrow: exhaustive (66049 inputs)
// CHECK-NEXT: --convert-pebble-to-llvm: @wide: sampled
// CHECK-NEXT: --convert-pebble-to-llvm: @indexed: exhaustive (257 inputs)
// CHECK-NEXT: --convert-pebble-to-llvm: @first: sampled
// CHECK-NEXT: validation: 4 exhaustive, 0 proved, 0 bounded, 4 sampled, 0 unknown, 0 invalid

func.func @narrow(%a: i8, %b: i8) -> (i8, i8) {
  %quotient = pebble.div %a, %b : i8
  %product = pebble.mul %a, %b : i8
  return %quotient, %product : i8, i8
}

func.func @wide(%a: i64, %b: i64) -> i64 {
  %sum = pebble.add %a, %b : i64
  pebble.print %sum : i64
  return %sum : i64
}

func.func @indexed(%i: index) -> index {
  %square = arith.muli %i, %i : index
  return %square : index
}

// The slice becomes two arguments.
func.func @first(%s: !pebble.slice<i13>, %value: i13) -> i13 {
  %zero = pebble.const 0 : i64
  %element = pebble.element %s[%zero] : !pebble.slice<i13>
  %old = pebble.load %element : i13
  pebble.store %value, %element : i13
  return %old : i13
}
