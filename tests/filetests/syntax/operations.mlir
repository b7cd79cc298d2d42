// Names, result groups, blocks, nested modules and both spellings of properties.
//
// RUN: pebble-opt %s --allow-unregistered-dialect | FileCheck %s
// RUN: mlir-opt-22 %s --allow-unregistered-dialect -o %t
// RUN: pebble-opt %s --allow-unregistered-dialect | diff %t -
// RUN: mlir-opt-22 %s --allow-unregistered-dialect --mlir-print-op-generic -o %t
// RUN: pebble-opt %s --allow-unregistered-dialect --mlir-print-op-generic | diff %t -

// A use may come first in a module, and a function numbers on from the module around it.
// CHECK:      "t.use"(%0#2, %c1_i8)
// CHECK-NEXT: %0:3 = "t.three"
"t.use"(%pair#1, %one) : (i8, i8) -> ()
%first, %pair:2 = "t.three"() : () -> (i8, i8, i8)
%one = arith.constant 1 : i8

// CHECK-LABEL: func.func @"a\22b\0A%c"(%arg0: i1 {t.flag}) -> (i8 {t.note = "%d"})
func.func @"a\"b\n%c"(%a-b.$: i1 {t.flag}) -> (i8 {t.note = "%d"}) {
  // CHECK-NEXT: %c1_i8_0 = arith.constant 1 : i8
  // CHECK-NEXT: %c1_i8_1 = arith.constant 1 : i8
  %1 = "arith.constant"() <{value = 1 : i8}> : () -> i8
  %01 = "arith.constant"() {value = 1 : i8} : () -> i8
  // CHECK-NEXT: %1 = arith.addi %c1_i8_0, %c1_i8_1 overflow<nuw> {t.kept} : i8
  %sum = arith.addi %1, %01 {overflowFlags = #arith.overflow<nuw>, t.kept} : i8
  cf.cond_br %a-b.$, ^later, ^later
// CHECK:      ^bb1:  // pred: ^bb2
// CHECK-NEXT: return %2 : i8
^exit:
  return %defined_below : i8
// CHECK-NEXT: ^bb2:  // 2 preds: ^bb0, ^bb0
^later:
  %defined_below = "t.regions"() <{own = 1}> ({
  // A block's name means nothing in a nested region.
  // CHECK: ^bb0(%arg1: i8):
  ^exit(%x: i8):
    "t.jump"()[^later] : () -> ()
  ^later:
    "t.end"(%x) : (i8) -> ()
  // CHECK:      }, {
  // CHECK-NEXT: }, {
  // CHECK-NEXT: ^bb0:
  }, {}, {
  ^empty:
  }) : () -> i8
  cf.br ^exit
// CHECK: ^bb3:  // no predecessors
^dead:
  cf.br ^other
^other:
  return %sum : i8
}

// CHECK-LABEL: module @outer attributes {sym_visibility = "private", t.flag} {
// CHECK-NEXT:    module {
// CHECK-NEXT:    }
builtin.module @outer attributes {t.flag, sym_visibility = "private"} {
  "builtin.module"() ({ ^bb0: }) : () -> ()
}
