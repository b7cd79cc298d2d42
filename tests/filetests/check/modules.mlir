// Our canonicalizer keeps the meaning of these functions. That of MLIR 22 does not.

// RUN: pebble-check modules --solver=none --index-bitwidth 8 %s %s | FileCheck %s --check-prefix=NARROW
// RUN: exits 3 pebble-check modules --solver=none %s %s | FileCheck %s --check-prefix=SAMPLED
// RUN: exits 3 pebble-check modules - %S/inputs/empty.txt 2>&1 | FileCheck %s --check-prefix=EMPTY
// RUN: z3 --version
// RUN: pebble-opt --canonicalize %s | pebble-check modules %s - | FileCheck %s
// RUN: mlir-opt-22 --canonicalize %s | exits 1 pebble-check modules %s - | FileCheck %s --check-prefix=MLIR

// NARROW: 2 exhaustive, 0 proved
// SAMPLED: 1 exhaustive, 0 proved, 0 bounded, 1 sampled
// EMPTY: there is no function with a body to compare
// CHECK: 1 exhaustive, 1 proved
// MLIR: @add_twice: invalid: target is more poisonous than source
// MLIR-NEXT: input: %x = -128
// MLIR: @round_trip: invalid: value mismatch

func.func @add_twice(%x: i8) -> i8 {
  %c90 = arith.constant 90 : i8
  %c70 = arith.constant 70 : i8
  %y = arith.addi %x, %c90 overflow<nsw> : i8
  %z = arith.addi %y, %c70 overflow<nsw> : i8
  return %z : i8
}

func.func @round_trip(%i: index) -> index {
  %narrow = arith.index_cast %i : index to i4
  %back = arith.index_cast %narrow : i4 to index
  return %back : index
}
