// RUN: pebble-opt %s --convert-to-llvm | FileCheck %s

// CHECK-LABEL: llvm.func @ranked(
// CHECK-SAME: memory_effects = #llvm.memory_effects<other = none
func.func @ranked(%m: memref<?xi8>) -> index attributes {llvm.readnone} {
  %rank = memref.rank %m : memref<?xi8>
  return %rank : index
}

// The lowered function reads the size from a descriptor in memory.
// CHECK: llvm.func @unranked_argument(%arg0: i64, %arg1: !llvm.ptr, %arg2: i64) -> i64 {
func.func @unranked_argument(%m: memref<*xi8>, %i: index) -> index attributes {llvm.readnone} {
  %size = memref.dim %m, %i : memref<*xi8>
  return %size : index
}

// CHECK: llvm.func @unranked_result(%arg0: !llvm.ptr, %arg1: !llvm.ptr, %arg2: i64) -> !llvm.struct<(i64, ptr)> {
func.func @unranked_result(%m: memref<i8>) -> memref<*xi8> attributes {llvm.readnone} {
  %unranked = memref.cast %m : memref<i8> to memref<*xi8>
  return %unranked : memref<*xi8>
}
