// RUN: pebble-opt %s --split-input-file --inline=default-pipeline= | FileCheck %s
// RUN: pebble-opt %s --split-input-file --inline --validate --validate-timeout=0 -o %t 2>&1 | FileCheck %s --check-prefix=VALID
// RUN: pebble-opt %s --split-input-file --inline="default-pipeline= size-limit=2" | FileCheck %s --check-prefix=SMALL

// VALID: validation: {{1[0-9]}} exhaustive, {{.*}} 0 invalid

// CHECK-NOT: @magnitude
// CHECK-LABEL: func.func @several_blocks
// CHECK: cf.cond_br
// CHECK: pebble.neg
// CHECK: ^bb3(%[[R:.*]]: i4):
// CHECK-NEXT: return %[[R]]
// SMALL: call @magnitude
func.func private @magnitude(%a: i4) -> i4 {
  %zero = pebble.const 0 : i4
  %negative = pebble.cmp lt, %a, %zero : i4
  cf.cond_br %negative, ^negate, ^keep
^negate:
  %b = pebble.neg %a : i4
  return %b : i4
^keep:
  return %a : i4
}
func.func @several_blocks(%a: i4) -> i4 {
  %r = call @magnitude(%a) : (i4) -> i4
  return %r : i4
}

// The body of an `scf.if` is one block.
// CHECK-LABEL: func.func @in_one_block
// CHECK: call @two_blocks
// CHECK-NEXT: arith.muli
func.func @two_blocks(%a: i4) -> i4 {
  cf.br ^next
^next:
  return %a : i4
}
func.func @square(%a: i4) -> i4 {
  %r = arith.muli %a, %a : i4
  return %r : i4
}
func.func @in_one_block(%c: i1, %a: i4) -> i4 {
  %r = scf.if %c -> i4 {
    %x = func.call @two_blocks(%a) : (i4) -> i4
    %y = func.call @square(%x) : (i4) -> i4
    scf.yield %y : i4
  } else {
    scf.yield %a : i4
  }
  return %r : i4
}

// CHECK-LABEL: func.func @even
// CHECK: arith.muli
// CHECK-NEXT: call @odd
// CHECK-LABEL: func.func @odd
// CHECK: call @even
func.func @even(%a: i4, %again: i1) -> i4 {
  cf.cond_br %again, ^deeper, ^done
^deeper:
  %no = arith.constant false
  %b = call @square(%a) : (i4) -> i4
  %r = call @odd(%b, %no) : (i4, i1) -> i4
  return %r : i4
^done:
  return %a : i4
}
func.func @odd(%a: i4, %again: i1) -> i4 {
  %r = call @even(%a, %again) : (i4, i1) -> i4
  return %r : i4
}

// -----

// An alloca goes to the start, so that the loop does not grow the stack.
// CHECK-LABEL: llvm.func @in_loop
// CHECK-NEXT: llvm.mlir.constant
// CHECK-NEXT: llvm.alloca
// CHECK-NEXT: llvm.br
llvm.func @through_memory(%a: i1) -> i1 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %p = llvm.alloca %one x i1 : (i32) -> !llvm.ptr
  llvm.store %a, %p : i1, !llvm.ptr
  %r = llvm.load %p : !llvm.ptr -> i1
  llvm.return %r : i1
}
llvm.func @in_loop(%a: i1) {
  llvm.br ^loop(%a : i1)
^loop(%x: i1):
  %again = llvm.call @through_memory(%x) : (i1) -> i1
  %no = llvm.mlir.constant(false) : i1
  llvm.cond_br %again, ^loop(%no : i1), ^done
^done:
  llvm.return
}

// -----

// CHECK-LABEL: llvm.func @refused
// CHECK-NEXT: llvm.call @replaceable
// CHECK-NEXT: llvm.call @marked
// CHECK-NEXT: llvm.call @copies
// CHECK-NEXT: llvm.call @flushes
// CHECK-NEXT: llvm.call @any_size
// CHECK-NEXT: llvm.call @tail
// CHECK-NEXT: llvm.call @leaves_a_region
// CHECK-NEXT: llvm.call @plain() {no_inline}
// CHECK-NEXT: llvm.return
llvm.func weak @replaceable() { llvm.return }
llvm.func @marked() attributes {no_inline} { llvm.return }
llvm.func @copies(%p: !llvm.ptr {llvm.inalloca = i8}) { llvm.return }
llvm.func @flushes() attributes {denormal_fp_math = "preserve-sign"} { llvm.return }
llvm.func @any_size(%n: i8) {
  %p = llvm.alloca %n x i8 : (i8) -> !llvm.ptr
  llvm.return
}
llvm.func @outside(!llvm.ptr)
llvm.func @tail(%p: !llvm.ptr) {
  llvm.call tail @outside(%p) : (!llvm.ptr) -> ()
  llvm.return
}
llvm.func @leaves_a_region() {
  scf.execute_region { llvm.return }
  llvm.return
}
llvm.func @plain() { llvm.return }
llvm.func @refused(%p: !llvm.ptr, %n: i8) {
  llvm.call @replaceable() : () -> ()
  llvm.call @marked() : () -> ()
  llvm.call @copies(%p) : (!llvm.ptr) -> ()
  llvm.call @flushes() : () -> ()
  llvm.call @any_size(%n) : (i8) -> ()
  llvm.call @tail(%p) : (!llvm.ptr) -> ()
  llvm.call @leaves_a_region() : () -> ()
  llvm.call @plain() {no_inline} : () -> ()
  llvm.call @plain() : () -> ()
  llvm.return
}

// -----

// A function may hold others, whose blocks are then simplified once.
// CHECK-LABEL: func.func @outer
func.func @outer() {
  builtin.module {
    func.func @inner() {
      return
    ^unreachable:
      return
    }
  }
  return
}
