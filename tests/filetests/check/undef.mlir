// Doubling by addition is right on every value and on poison, but `undef + undef` can be odd.

// RUN: exits 3 pebble-check pair %s | FileCheck %s --check-prefix=VALUES
// RUN: z3 --version
// RUN: cvc5 --version
// RUN: exits 1 pebble-check pair --smt %s | FileCheck %s
// RUN: pebble-check pair --smt %S/inputs/frozen-double.pair | FileCheck %s --check-prefix=FROZEN

// VALUES: unknown: %x may be undef, and the target reads it more often than the source
// CHECK: invalid: value mismatch
// CHECK-NEXT: input: %y = {{-?[0-9]+}}, %x = undef
// FROZEN: valid:

llvm.func @src(%y: i8, %x: i8) -> i8 {
  %two = llvm.mlir.constant(2 : i8) : i8
  %sum = llvm.add %x, %y : i8
  %r = llvm.mul %sum, %two : i8
  llvm.return %r : i8
}

llvm.func @tgt(%y: i8, %x: i8) -> i8 {
  %once = llvm.freeze %y : i8
  %sum = llvm.add %x, %once : i8
  %r = llvm.add %sum, %sum : i8
  llvm.return %r : i8
}
