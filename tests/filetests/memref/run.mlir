// RUN: pebble-run %s --call all | FileCheck %s
// RUN: pebble-opt %s --canonicalize | pebble-run --call all | FileCheck %s
// RUN: pebble-opt %s --expand-strided-metadata | pebble-run --call all | FileCheck %s
// RUN: pebble-opt %s --convert-pebble-to-llvm | pebble-run --call all | FileCheck %s

memref.global "private" constant @table : memref<3x4xi32> = dense<[[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12]]>
memref.global "private" @counter : memref<i32> = dense<40>
memref.global "private" constant @blob : memref<2xi32> = dense_resource<blob>

// Rows 2 and 0 of the second and fourth column, transposed.
func.func @views() -> i32 {
  %one = arith.constant 1 : index
  %table = memref.get_global @table : memref<3x4xi32>
  %corners = memref.subview %table[2, %one] [2, 2] [-2, 2] : memref<3x4xi32> to memref<2x2xi32, strided<[-8, 2], offset: ?>>
  %flipped = memref.transpose %corners (i, j) -> (j, i)
    : memref<2x2xi32, strided<[-8, 2], offset: ?>> to memref<2x2xi32, strided<[2, -8], offset: ?>>
  %r = memref.load %flipped[%one, %one] : memref<2x2xi32, strided<[2, -8], offset: ?>>
  return %r : i32
}

func.func @reshapes() -> i32 {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %two = arith.constant 2 : index
  %table = memref.get_global @table : memref<3x4xi32>
  %any = memref.cast %table : memref<3x4xi32> to memref<?x4xi32>
  %flat = memref.collapse_shape %any [[0, 1]] : memref<?x4xi32> into memref<?xi32>
  %cube = memref.expand_shape %flat [[0, 1, 2]] output_shape [2, %two, 3] : memref<?xi32> into memref<2x?x3xi32>
  %r = memref.load %cube[%one, %one, %zero] : memref<2x?x3xi32>
  return %r : i32
}

// A column is copied into bytes, which a view shows as integers.
func.func @copies() -> i32 {
  %two = arith.constant 2 : index
  %four = arith.constant 4 : index
  %table = memref.get_global @table : memref<3x4xi32>
  %column = memref.subview %table[0, 2] [3, 1] [1, 1] : memref<3x4xi32> to memref<3xi32, strided<[4], offset: 2>>
  %bytes = memref.alloc() : memref<16xi8>
  %words = memref.view %bytes[%four][] : memref<16xi8> to memref<3xi32>
  memref.copy %column, %words : memref<3xi32, strided<[4], offset: 2>> to memref<3xi32>
  %r = memref.load %words[%two] : memref<3xi32>
  memref.dealloc %bytes : memref<16xi8>
  return %r : i32
}

func.func private @forget(%m: memref<4x3xi32, strided<[1, 4]>>) -> memref<*xi32> {
  %any = memref.cast %m : memref<4x3xi32, strided<[1, 4]>> to memref<*xi32>
  return %any : memref<*xi32>
}

func.func @unranked() -> (index, index, i32) {
  %one = arith.constant 1 : index
  %two = arith.constant 2 : index
  %table = memref.get_global @table : memref<3x4xi32>
  %flipped = memref.transpose %table (i, j) -> (j, i) : memref<3x4xi32> to memref<4x3xi32, strided<[1, 4]>>
  %from = call @forget(%flipped) : (memref<4x3xi32, strided<[1, 4]>>) -> memref<*xi32>
  %plain = memref.alloc() : memref<4x3xi32>
  %to = memref.cast %plain : memref<4x3xi32> to memref<*xi32>
  memref.copy %from, %to : memref<*xi32> to memref<*xi32>
  %rank = memref.rank %from : memref<*xi32>
  %size = memref.dim %from, %one : memref<*xi32>
  %back = memref.cast %to : memref<*xi32> to memref<?x3xi32>
  %r = memref.load %back[%two, %one] : memref<?x3xi32>
  memref.dealloc %to : memref<*xi32>
  return %rank, %size, %r : index, index, i32
}

func.func @globals() -> i32 {
  %one = arith.constant 1 : index
  %counter = memref.get_global @counter : memref<i32>
  %blob = memref.get_global @blob : memref<2xi32>
  %old = memref.load %counter[] : memref<i32>
  %step = memref.load %blob[%one] : memref<2xi32>
  %new = arith.addi %old, %step : i32
  memref.store %new, %counter[] : memref<i32>
  %r = memref.load %counter[] : memref<i32>
  return %r : i32
}

// Together these would take 4 GB of stack.
func.func @scopes() -> index {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %count = arith.constant 4000 : index
  %r = scf.for %i = %zero to %count step %one iter_args(%last = %zero) -> index {
    %kept = memref.alloca_scope -> (index) {
      %m = memref.alloca() : memref<131072xindex>
      memref.store %i, %m[%i] : memref<131072xindex>
      %x = memref.load %m[%i] : memref<131072xindex>
      memref.alloca_scope.return %x : index
    }
    scf.yield %kept : index
  }
  return %r : index
}

// CHECK: 4
// CHECK: 10
// CHECK: 11
// CHECK: 2
// CHECK: 3
// CHECK: 7
// CHECK: 42
// CHECK: 3999
func.func @all() -> (i32, i32, i32, index, index, i32, i32, index) {
  %a = call @views() : () -> i32
  %b = call @reshapes() : () -> i32
  %c = call @copies() : () -> i32
  %d:3 = call @unranked() : () -> (index, index, i32)
  %e = call @globals() : () -> i32
  %f = call @scopes() : () -> index
  return %a, %b, %c, %d#0, %d#1, %d#2, %e, %f : i32, i32, i32, index, index, i32, i32, index
}

{-#
  dialect_resources: { builtin: { blob: "0x040000000100000002000000" } }
#-}
