// RUN: not pebble-run %s --call 'beyond_row()' 2>&1 | FileCheck %s --check-prefix=BEYOND-ROW
// RUN: not pebble-run %s --call 'after_free()' 2>&1 | FileCheck %s --check-prefix=AFTER-FREE
// RUN: not pebble-run %s --call 'freed_twice()' 2>&1 | FileCheck %s --check-prefix=FREED-TWICE
// RUN: not pebble-run %s --call 'freed_global()' 2>&1 | FileCheck %s --check-prefix=FREED-GLOBAL
// RUN: not pebble-run %s --call 'written_constant()' 2>&1 | FileCheck %s --check-prefix=WRITTEN-CONSTANT
// RUN: not pebble-run %s --call 'wrong_size()' 2>&1 | FileCheck %s --check-prefix=WRONG-SIZE
// RUN: not pebble-run %s --call 'wrong_rank()' 2>&1 | FileCheck %s --check-prefix=WRONG-RANK
// RUN: not pebble-run %s --call 'negative_size()' 2>&1 | FileCheck %s --check-prefix=NEGATIVE-SIZE
// RUN: not pebble-run %s --call 'huge()' 2>&1 | FileCheck %s --check-prefix=HUGE
// RUN: not pebble-run %s --call 'view_outside()' 2>&1 | FileCheck %s --check-prefix=VIEW-OUTSIDE
// RUN: not pebble-run %s --call 'other_shape()' 2>&1 | FileCheck %s --check-prefix=OTHER-SHAPE
// RUN: not pebble-run %s --call 'after_scope()' 2>&1 | FileCheck %s --check-prefix=AFTER-SCOPE

memref.global "private" constant @fixed : memref<i8> = dense<0>

func.func @beyond_row() {
  %m = memref.alloca() : memref<2x3xi8>
  %zero = arith.constant 0 : index
  %three = arith.constant 3 : index
  // BEYOND-ROW: :[[@LINE+1]]:{{.*}}a subscript is out of bounds
  %r = memref.load %m[%zero, %three] : memref<2x3xi8>
  return
}

func.func @after_free() {
  %m = memref.alloc() : memref<i8>
  memref.dealloc %m : memref<i8>
  // AFTER-FREE: :[[@LINE+1]]:{{.*}}freed
  %r = memref.load %m[] : memref<i8>
  return
}

func.func @freed_twice() {
  %m = memref.alloc() : memref<i8>
  memref.dealloc %m : memref<i8>
  // FREED-TWICE: :[[@LINE+1]]:{{.*}}freed
  memref.dealloc %m : memref<i8>
  return
}

func.func @freed_global() {
  %m = memref.get_global @fixed : memref<i8>
  // FREED-GLOBAL: :[[@LINE+1]]:{{.*}}a global or poison is freed
  memref.dealloc %m : memref<i8>
  return
}

func.func @written_constant() {
  %m = memref.get_global @fixed : memref<i8>
  %x = arith.constant 1 : i8
  // WRITTEN-CONSTANT: :[[@LINE+1]]:{{.*}}constant
  memref.store %x, %m[] : memref<i8>
  return
}

func.func @wrong_size() {
  %n = arith.constant 3 : index
  %m = memref.alloca(%n) : memref<?xi8>
  // WRONG-SIZE: :[[@LINE+1]]:{{.*}}a memref is cast to another size, stride or offset
  %r = memref.cast %m : memref<?xi8> to memref<4xi8>
  return
}

func.func @wrong_rank() {
  %m = memref.alloca() : memref<4xi8>
  %any = memref.cast %m : memref<4xi8> to memref<*xi8>
  // WRONG-RANK: :[[@LINE+1]]:{{.*}}a memref is cast to another rank
  %r = memref.cast %any : memref<*xi8> to memref<?x?xi8>
  return
}

func.func @negative_size() {
  %n = arith.constant -1 : index
  // NEGATIVE-SIZE: :[[@LINE+1]]:{{.*}}the size of a memref is poison, negative or too large
  %m = memref.alloc(%n) : memref<?xi8>
  return
}

func.func @huge() {
  %n = arith.constant 4294967296 : index
  // HUGE: :[[@LINE+1]]:{{.*}}the size of a memref is poison, negative or too large
  %m = memref.alloc(%n, %n) : memref<?x?xi8>
  return
}

func.func @view_outside() {
  %zero = arith.constant 0 : index
  %three = arith.constant 3 : index
  %m = memref.alloca() : memref<4xi8>
  %s = memref.subview %m[%three] [2] [1] : memref<4xi8> to memref<2xi8, strided<[1], offset: ?>>
  // VIEW-OUTSIDE: :[[@LINE+1]]:{{.*}}a memref is poison, or a view that does not fit its source
  %r = memref.load %s[%zero] : memref<2xi8, strided<[1], offset: ?>>
  return
}

func.func @other_shape() {
  %n = arith.constant 3 : index
  %a = memref.alloca(%n) : memref<?xi8>
  %b = memref.alloca() : memref<4xi8>
  // OTHER-SHAPE: :[[@LINE+1]]:{{.*}}the memrefs of a copy have different shapes
  memref.copy %a, %b : memref<?xi8> to memref<4xi8>
  return
}

func.func @after_scope() {
  %m = memref.alloca_scope -> (memref<i8>) {
    %inner = memref.alloca() : memref<i8>
    memref.alloca_scope.return %inner : memref<i8>
  }
  // AFTER-SCOPE: :[[@LINE+1]]:{{.*}}after its lifetime has ended
  %r = memref.load %m[] : memref<i8>
  return
}
