// There are only 257 inputs, but filling the local in each iteration makes them too costly to run.

// RUN: pebble-opt %s --convert-scf-to-cf --validate --validate-timeout=0 -o %t 2>&1 | FileCheck %s
// CHECK: @count: sampled

func.func @count(%n: i8) -> i8 {
  %zero = arith.constant 0 : i8
  %one = arith.constant 1 : i8
  %first = arith.constant 0 : index
  %r = scf.for %i = %zero to %n step %one iter_args(%sum = %zero) -> i8 : i8 {
    %local = memref.alloca() : memref<1000000xi8>
    memref.store %i, %local[%first] : memref<1000000xi8>
    %v = memref.load %local[%first] : memref<1000000xi8>
    %next = arith.addi %sum, %v : i8
    scf.yield %next : i8
  }
  return %r : i8
}
