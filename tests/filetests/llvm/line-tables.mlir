// RUN: pebble-opt %s --inline --convert-pebble-to-llvm --emit=llvm -g | FileCheck %s
// RUN: pebble-opt %s --inline --convert-pebble-to-llvm --link-pebble-runtime --emit=llvm -g -o %t.ll
// RUN: opt-22 -passes=verify -disable-output %t.ll
// RUN: clang-22 -Wno-override-module %t.ll -o %t
// RUN: gdb -batch -nx -ex 'break shapes.src:3' -ex run -ex backtrace %t | FileCheck %s --check-prefix=GDB

// The callee is removed once it is inlined, and its frame still has its name.
// GDB: #0 {{.*}}square () at shapes.src:3
// GDB-NEXT: #1 {{.*}}area () at shapes.src:8
// GDB-NEXT: #2 {{.*}}pebble_main () at main.src:2

func.func private @square(%x: i64) -> i64 {
  %y = arith.muli %x, %x : i64 loc("shapes.src":3:10)
  return %y : i64 loc("shapes.src":3:3)
} loc("shapes.src":2:1)

// CHECK: define i64 @area(i64 %v0) !dbg [[AREA:![0-9]+]] {
// CHECK: mul i64 %v0, %v0, !dbg [[PRODUCT:![0-9]+]]
// CHECK: sub i64 %v1, %v0, !dbg [[INCLUDED:![0-9]+]]
// CHECK: xor i64 %v2, %v0, !dbg [[NOWHERE:![0-9]+]]
func.func @area(%side: i64) -> i64 attributes {no_inline} {
  %0 = call @square(%side) : (i64) -> i64 loc("shapes.src":8:11)
  %1 = arith.subi %0, %side : i64 loc(fused[unknown, "macro \22a\22.src":1:70000])
  %2 = arith.xori %1, %side : i64 loc(unknown)
  return %2 : i64 loc("shapes.src":9:3)
} loc("shapes.src":7:1)

func.func @pebble_main() -> i64 {
  %five = arith.constant 5 : i64 loc("main.src":2:8)
  %0 = call @area(%five) : (i64) -> i64 loc("main.src":2:3)
  return %0 : i64 loc("main.src":3:3)
} loc("main.src":1:1)

// CHECK: [[AREA]] = distinct !DISubprogram(name: "area", {{.*}} line: 7,
// CHECK: [[CALL:![0-9]+]] = !DILocation(line: 8, column: 11, scope: [[AREA]])
// CHECK: [[SQUARE:![0-9]+]] = distinct !DISubprogram(name: "square", {{.*}} line: 2,
// CHECK: [[PRODUCT]] = !DILocation(line: 3, column: 10, scope: [[SQUARE]], inlinedAt: [[CALL]])
// CHECK: !DIFile(filename: "macro \22a\22.src"
// CHECK: [[BLOCK:![0-9]+]] = !DILexicalBlockFile(scope: [[AREA]],
// CHECK: [[INCLUDED]] = !DILocation(line: 1, column: 0, scope: [[BLOCK]])
// CHECK: [[NOWHERE]] = !DILocation(line: 0, scope: [[AREA]])
