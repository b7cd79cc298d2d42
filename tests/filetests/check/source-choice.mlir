// The source matches only by a choice that depends on its argument, so it must be quantified.

// RUN: z3 --version
// RUN: cvc5 --version
// RUN: pebble-check pair --smt %s | FileCheck %s

// CHECK: valid:

llvm.func @src(%x: i32) -> i32 {
  %frozen = llvm.freeze %x : i32
  %poison = llvm.mlir.poison : i32
  %any = llvm.freeze %poison : i32
  %r = llvm.xor %frozen, %any : i32
  llvm.return %r : i32
}

llvm.func @tgt(%x: i32) -> i32 {
  %seven = llvm.mlir.constant(7 : i32) : i32
  llvm.return %seven : i32
}
