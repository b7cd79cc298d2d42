// RUN: pebble-opt %s --convert="rules=%S/cycle.rules legal=llvm,func" --trace=dot -o %t 2>&1 | FileCheck %s --check-prefix=DOT
// DOT: digraph legalization {
// DOT: "arith.andi" [label="arith.andi\nunmarked, dead end, on a cycle", shape=octagon
// DOT: "arith.xori" [label="arith.xori\nunmarked", fillcolor=white];
// DOT: "llvm.xor" [label="llvm.xor\nlegal"
// DOT: "arith.andi" -> "arith.ori" [label="and-as-or (1)", style=dashed
// DOT: "arith.xori" -> "llvm.xor" [label="xor-as-llvm (1)"];

// RUN: pebble-opt %s --convert="rules=%S/cycle.rules legal=llvm,func" --trace --trace-function=@g -o %t 2>&1 | FileCheck %s
// CHECK: partial conversion of 3 ops
// CHECK-NOT: xor
// CHECK: pattern 'or-as-and' (benefit 1)
// CHECK-NEXT: - %r.1 = arith.ori %x, %y : i8
// CHECK-NEXT: + %r.2 = arith.andi %x, %y : i8
// CHECK: does not apply: it is already being applied here: the patterns form a cycle
// CHECK: it stays, as a partial conversion allows

// RUN: not pebble-opt %s --convert --trace --trace-function=h 2>&1 | FileCheck %s --check-prefix=ABSENT
// ABSENT: error: {{.*}}no conversion met a function called @h; did you mean @f?

// RUN: pebble-opt %s --convert=mode=compare --trace=dot -o %t 2>&1 | FileCheck %s --check-prefix=ONCE
// ONCE: digraph
// ONCE-NOT: digraph

// RUN: pebble-opt %s --trace -o %t 2>&1 | FileCheck %s --check-prefix=IDLE
// IDLE: no conversion ran

func.func @f(%x: i8, %y: i8) -> i8 {
  %r = arith.xori %x, %y : i8
  return %r : i8
}

func.func @g(%x: i8, %y: i8) -> i8 {
  %r = arith.andi %x, %y : i8
  return %r : i8
}
