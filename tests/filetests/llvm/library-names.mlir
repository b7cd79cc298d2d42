// A program's functions keep their meaning under the C library's names, with the runtime linked or not.
// RUN: pebble-run %s --call 'main()' | FileCheck %s
// RUN: pebble-opt %s --convert-pebble-to-llvm --emit=llvm -o %t.ll
// RUN: pebble-opt %s --convert-pebble-to-llvm --link-pebble-runtime --emit=llvm -o %t.linked.ll
// RUN: exits 67 lli-22 %t.ll
// RUN: exits 67 lli-22 %t.linked.ll
// RUN: opt-22 -O2 %t.ll | exits 67 lli-22
// RUN: opt-22 -O2 %t.linked.ll | exits 67 lli-22

// CHECK: 67

func.func @floor(%x: f64) -> f64 attributes {no_inline} {
  %r = arith.mulf %x, %x : f64
  return %r : f64
}

func.func @abs(%x: i32) -> i32 attributes {no_inline} {
  %r = arith.muli %x, %x : i32
  return %r : i32
}

// `arith.remf` needs the library's.
func.func @fmod(%x: f64, %y: f64) -> f64 attributes {no_inline} {
  %rest = arith.remf %x, %y : f64
  %r = arith.addf %rest, %y : f64
  return %r : f64
}

// LLVM would make the loop of `@length` a call of this.
func.func @strlen(%text: !llvm.ptr) -> i64 attributes {no_inline} {
  %r = arith.constant 100 : i64
  return %r : i64
}

func.func @length(%text: !llvm.ptr) -> i64 attributes {no_inline} {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %end = arith.constant 0 : i8
  cf.br ^test(%zero : i64)
^test(%count: i64):
  %place = llvm.getelementptr inbounds %text[%count] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  %byte = llvm.load %place : !llvm.ptr -> i8
  %done = arith.cmpi eq, %byte, %end : i8
  %next = arith.addi %count, %one : i64
  cf.cond_br %done, ^exit, ^test(%next : i64)
^exit:
  return %count : i64
}

llvm.mlir.global @stdout("abc\00")

// floor(7) is 49, fmod(49, 5) is 9, abs(-3) is 9, and the length is 3: 49 + 9 + 9 * 3 - 18.
func.func @main() -> i32 {
  %seven = arith.constant 7.0 : f64
  %five = arith.constant 5.0 : f64
  %minus_three = arith.constant -3 : i32
  %eighteen = arith.constant 18 : i32
  %square = call @floor(%seven) : (f64) -> f64
  %rest = call @fmod(%square, %five) : (f64, f64) -> f64
  %float = arith.addf %square, %rest : f64
  %sum = arith.fptosi %float : f64 to i32
  %nine = call @abs(%minus_three) : (i32) -> i32
  %text = llvm.mlir.addressof @stdout : !llvm.ptr
  %long = call @length(%text) : (!llvm.ptr) -> i64
  %length = arith.trunci %long : i64 to i32
  %product = arith.muli %nine, %length : i32
  %all = arith.addi %sum, %product : i32
  %r = arith.subi %all, %eighteen : i32
  return %r : i32
}
