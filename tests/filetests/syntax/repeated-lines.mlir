// From its third time on, a line is read and printed by a template. What only looks like an
// earlier line must not be taken for it.
//
// RUN: pebble-opt %s --allow-unregistered-dialect --split-input-file --verify-diagnostics | FileCheck %s
// RUN: pebble-opt %s --allow-unregistered-dialect --split-input-file --verify-diagnostics \
// RUN:   --mlir-print-debuginfo | FileCheck %s --check-prefix=LOC

// CHECK-LABEL: @equal_operands_first
// CHECK-NEXT:  %0 = arith.subi %arg0, %arg0 : i8
// CHECK-NEXT:  %1 = arith.subi %arg0, %arg0 : i8
// CHECK-NEXT:  %2 = arith.subi %arg0, %arg1 : i8
// CHECK-NEXT:  %3 = arith.subi %arg1, %arg0 : i8
// CHECK-NEXT:  %4 = arith.subi %3, %2 : i8
func.func @equal_operands_first(%a: i8, %b: i8) {
  %0 = arith.subi %a, %a : i8
  %1 = arith.subi %a, %a : i8
  %2 = arith.subi %a, %b : i8
  %3 = arith.subi %b, %a : i8
  %4 = arith.subi %3, %2 : i8
  %5 = arith.subi %3, %2 : i8
  return
}

// CHECK-LABEL: @continued_on_the_next_line
// CHECK:       arith.constant 1 : i8
func.func @continued_on_the_next_line() {
  %0 = arith.constant 1
  %1 = arith.constant 1
  %2 = arith.constant 1
  %3 = arith.constant 1
    : i8
  return
}

// CHECK-LABEL: @names_in_strings_and_result_numbers
// CHECK:       "t.op"(%0#1) {a = "%y ^y"}
// CHECK-NEXT:  "t.op"(%0#0) {a = "%z ^z"}
func.func @names_in_strings_and_result_numbers() {
  %p:2 = "t.pair"() : () -> (i8, i8)
  "t.op"(%p#1) {a = "%x ^x"} : (i8) -> ()
  "t.op"(%p#1) {a = "%x ^x"} : (i8) -> ()
  "t.op"(%p#1) {a = "%y ^y"} : (i8) -> ()
  "t.op"(%p#0) {a = "%z ^z"} : (i8) -> ()
  "t.end"() : () -> ()
}

// LOC-LABEL: @locations
// LOC:       arith.constant 1 : i8 loc(#[[A:loc[0-9]*]])
// LOC-NEXT:  arith.constant 1 : i8 loc(#[[A]])
// LOC-NEXT:  arith.constant 1 : i8 loc(#[[B:loc[0-9]*]])
// LOC:       #[[A]] = loc("a")
// LOC:       #[[B]] = loc("b")
func.func @locations() {
  %0 = arith.constant 1 : i8 loc(#a)
  %1 = arith.constant 1 : i8 loc(#a)
  %2 = arith.constant 1 : i8 loc(#b)
  return
}
#a = loc("a")
#b = loc("b")

// -----

func.func @wrong_type(%a: i8, %b: i8,
    // expected-note @+1 {{prior use here}}
    %c: i16) {
  %0 = arith.addi %a, %b : i8
  %1 = arith.addi %a, %b : i8
  %2 = arith.addi %a, %b : i8
  %3 = arith.addi %a, %c : i8
  %4 = arith.addi %a, %b : i8
  // expected-error @-2 {{expects different type}}
  return
}
