// `modules` also considers an `undef` argument.

// RUN: exits 1 pebble-check modules --solver=none %s %S/inputs/doubled.ll | FileCheck %s
// RUN: z3 --version
// RUN: exits 1 pebble-check modules %s %S/inputs/doubled.ll | FileCheck %s

// CHECK: @double: invalid: value mismatch
// CHECK-NEXT: input: %x = undef

llvm.func @double(%x: i8) -> i8 {
  %one = llvm.mlir.constant(1 : i8) : i8
  %r = llvm.shl %x, %one : i8
  llvm.return %r : i8
}
