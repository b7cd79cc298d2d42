// Between the two passes, a descriptor on the stack is returned before anything copies it.
// RUN: pebble-opt %s --finalize-memref-to-llvm --convert-to-llvm --reconcile-unrealized-casts --validate 2>&1 | FileCheck %s

// CHECK-NOT: {{[1-9][0-9]*}} invalid
// CHECK: llvm.func @f
func.func private @forget(%m: memref<i2>) -> memref<*xi2> {
  %u = memref.cast %m : memref<i2> to memref<*xi2>
  return %u : memref<*xi2>
}

func.func @f(%x: i2) -> i2 {
  %m = memref.alloca() : memref<i2>
  memref.store %x, %m[] : memref<i2>
  %u = call @forget(%m) : (memref<i2>) -> memref<*xi2>
  %n = memref.cast %u : memref<*xi2> to memref<i2>
  %y = memref.load %n[] : memref<i2>
  return %y : i2
}
