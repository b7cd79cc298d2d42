// Both funnel shifts, on all 2^24 inputs at i8, give what LLVM's code gives. Each step of the
// checksum is one-to-one, so a single wrong result would change it.
// RUN: pebble-run %s | FileCheck %s
// RUN: pebble-opt %s --link-pebble-runtime --emit=llvm | lli-22 | FileCheck %s

// CHECK: 3330261511141392384

llvm.func @pebble_print_int(i64)

llvm.func @pebble_main() -> i64 {
  %zero = llvm.mlir.constant(0 : i64) : i64
  %one = llvm.mlir.constant(1 : i64) : i64
  %eight = llvm.mlir.constant(8 : i64) : i64
  %count = llvm.mlir.constant(16777216 : i64) : i64
  %prime = llvm.mlir.constant(1099511628211 : i64) : i64
  llvm.br ^loop(%zero, %zero : i64, i64)
^loop(%input: i64, %sum: i64):
  %rest = llvm.lshr %input, %eight : i64
  %top = llvm.lshr %rest, %eight : i64
  %a = llvm.trunc %input : i64 to i8
  %b = llvm.trunc %rest : i64 to i8
  %c = llvm.trunc %top : i64 to i8
  %left = llvm.intr.fshl(%a, %b, %c) : (i8, i8, i8) -> i8
  %right = llvm.intr.fshr(%a, %b, %c) : (i8, i8, i8) -> i8
  %wide_left = llvm.zext %left : i8 to i64
  %wide_right = llvm.zext %right : i8 to i64
  %0 = llvm.xor %sum, %wide_left : i64
  %1 = llvm.mul %0, %prime : i64
  %2 = llvm.xor %1, %wide_right : i64
  %3 = llvm.mul %2, %prime : i64
  %next = llvm.add %input, %one : i64
  %more = llvm.icmp "ult" %next, %count : i64
  llvm.cond_br %more, ^loop(%next, %3 : i64, i64), ^done
^done:
  llvm.call @pebble_print_int(%3) : (i64) -> ()
  llvm.return %zero : i64
}
