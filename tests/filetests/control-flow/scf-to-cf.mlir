// RUN: pebble-opt %s --convert-scf-to-cf | FileCheck %s
// RUN: pebble-opt %s --convert-scf-to-cf=allow-pattern-rollback=0 | FileCheck %s
// RUN: mlir-opt-22 %s --convert-scf-to-cf | FileCheck %s

// CHECK-LABEL: func.func @for(
// CHECK-NEXT:    cf.br ^bb1(%arg0, %arg2 : i8, i8)
// CHECK-NEXT:  ^bb1(%0: i8, %1: i8):
// CHECK-NEXT:    %2 = arith.cmpi ult, %0, %arg1 : i8
// CHECK-NEXT:    cf.cond_br %2, ^bb2, ^bb3
// CHECK-NEXT:  ^bb2:
// CHECK-NEXT:    %3 = arith.muli %1, %0 : i8
// CHECK-NEXT:    %4 = arith.addi %0, %arg2 : i8
// CHECK-NEXT:    cf.br ^bb1(%4, %3 : i8, i8) {llvm.loop_annotation =
// CHECK-NEXT:  ^bb3:
// CHECK-NEXT:    return %1 : i8
func.func @for(%from: i8, %to: i8, %step: i8) -> i8 {
  %r = scf.for unsigned %i = %from to %to step %step iter_args(%x = %step) -> i8 : i8 {
    %y = arith.muli %x, %i : i8
    scf.yield %y : i8
  } {dropped, llvm.loop_annotation = #llvm.loop_annotation<mustProgress = true>}
  return %r : i8
}

// The negation folds into a swap of the two sides.
// CHECK-LABEL: func.func @if(
// CHECK:         cf.cond_br %arg0, ^bb1, ^bb2
// CHECK-NEXT:  ^bb1:
// CHECK-NEXT:    cf.br ^bb3(%arg2 : i8)
// CHECK-NEXT:  ^bb2:
// CHECK-NEXT:    cf.br ^bb3(%arg1 : i8)
// CHECK-NEXT:  ^bb3(%1: i8):
// CHECK-NEXT:    cf.br ^bb4
// CHECK-NEXT:  ^bb4:
// CHECK-NEXT:    return %1 : i8
func.func @if(%c: i1, %a: i8, %b: i8) -> i8 {
  %true = arith.constant true
  %not = arith.xori %c, %true : i1
  %r = scf.if %not -> i8 { scf.yield %a : i8 } else { scf.yield %b : i8 }
  return %r : i8
}

// CHECK-LABEL: func.func @while(
// CHECK-NEXT:    cf.br ^bb1(%arg0 : i1)
// CHECK-NEXT:  ^bb1(%0: i1):
// CHECK-NEXT:    cf.cond_br %0, ^bb2, ^bb3
// CHECK-NEXT:  ^bb2:
// CHECK-NEXT:    cf.br ^bb1(%arg1 : i1)
// CHECK-NEXT:  ^bb3:
// CHECK-NEXT:    cf.br ^bb4(%arg0 : i1)
// CHECK-NEXT:  ^bb4(%1: i1):
// CHECK-NEXT:    cf.cond_br %1, ^bb4(%arg1 : i1), ^bb5
// CHECK-NEXT:  ^bb5:
// CHECK-NEXT:    return %arg1 : i1
func.func @while(%c: i1, %d: i1) -> i1 {
  scf.while (%x = %c) : (i1) -> () { scf.condition(%x) } do { scf.yield %d : i1 }
  %r = scf.while (%x = %c) : (i1) -> i1 {
    scf.condition(%x) %d : i1
  } do {
  ^bb0(%y: i1):
    scf.yield %y : i1
  }
  return %r : i1
}

// CHECK-LABEL: func.func @execute_region(
// CHECK-NEXT:    cf.br ^bb1
// CHECK-NEXT:  ^bb1:
// CHECK-NEXT:    cf.cond_br %arg0, ^bb2, ^bb3
// CHECK-NEXT:  ^bb2:
// CHECK-NEXT:    cf.br ^bb4(%arg1 : i8)
// CHECK-NEXT:  ^bb3:
// CHECK-NEXT:    cf.br ^bb4(%arg2 : i8)
// CHECK-NEXT:  ^bb4(%0: i8):
// CHECK-NEXT:    return %0 : i8
func.func @execute_region(%c: i1, %a: i8, %b: i8) -> i8 {
  %r = scf.execute_region -> i8 {
    cf.cond_br %c, ^yes, ^no
  ^yes:
    scf.yield %a : i8
  ^no:
    scf.yield %b : i8
  }
  return %r : i8
}
