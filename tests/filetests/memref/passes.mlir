// RUN: pebble-opt %s --mem2reg --loop-invariant-code-motion --cse | FileCheck %s

// CHECK-LABEL: @promoted
// CHECK-NOT: memref.alloca()
// CHECK: %[[R:.*]] = memref.alloca_scope  -> (i32)
// CHECK: return %[[R]]
func.func @promoted(%x: i32, %i: index) -> i32 {
  %m = memref.alloca() : memref<1xi32>
  memref.alloca_scope {
    memref.store %x, %m[%i] : memref<1xi32>
  }
  %r = memref.load %m[%i] : memref<1xi32>
  return %r : i32
}

// CHECK-LABEL: @two_elements
// CHECK: memref.alloca
func.func @two_elements(%x: i32, %i: index, %j: index) -> i32 {
  %m = memref.alloca() : memref<2xi32>
  memref.store %x, %m[%i] : memref<2xi32>
  %r = memref.load %m[%j] : memref<2xi32>
  return %r : i32
}

// An allocation changes no memory that was read before it.
// CHECK-LABEL: @across_allocation
// CHECK: return %0, %0, %alloc
func.func @across_allocation(%m: memref<i32>) -> (i32, i32, memref<i32>) {
  %a = memref.load %m[] : memref<i32>
  %new = memref.alloc() : memref<i32>
  %b = memref.load %m[] : memref<i32>
  return %a, %b, %new : i32, i32, memref<i32>
}

// Views and sizes leave the loop. A cast that may fail stays, since the loop may never run.
// CHECK-LABEL: @hoisted
// CHECK: memref.dim
// CHECK-NEXT: memref.subview
// CHECK-NEXT: scf.for
// CHECK-NEXT: memref.cast
// CHECK-NEXT: memref.load
// CHECK-NEXT: arith.addi
// CHECK-NEXT: memref.store
// CHECK-NEXT: memref.load
func.func @hoisted(%m: memref<?xindex>, %n: index) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  scf.for %i = %zero to %n step %one {
    %size = memref.dim %m, %zero : memref<?xindex>
    %part = memref.subview %m[0] [%size] [1] : memref<?xindex> to memref<?xindex, strided<[1]>>
    %four = memref.cast %m : memref<?xindex> to memref<4xindex>
    %unused = memref.alloc() : memref<index>
    %a = memref.load %four[%zero] : memref<4xindex>
    %b = memref.load %four[%zero] : memref<4xindex>
    %sum = arith.addi %a, %b : index
    memref.store %sum, %part[%i] : memref<?xindex, strided<[1]>>
    %c = memref.load %four[%zero] : memref<4xindex>
    memref.store %c, %m[%i] : memref<?xindex>
  }
  return
}
