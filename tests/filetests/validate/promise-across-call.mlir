// What `@f` promises of its callee stays the same when the callee's signature is lowered.

// RUN: pebble-opt %s --finalize-memref-to-llvm --convert-func-to-llvm --validate --validate-timeout=0 -o %t 2>&1 | FileCheck %s
// CHECK: --convert-func-to-llvm: @f: sampled

func.func private @set(%m: memref<2xi2>, %x: i2) attributes {llvm.bareptr} {
  %one = arith.constant 1 : index
  memref.store %x, %m[%one] : memref<2xi2>
  return
}

func.func @f(%x: i2) -> i2 attributes {llvm.readnone} {
  %one = arith.constant 1 : index
  %m = memref.alloca() : memref<2xi2>
  call @set(%m, %x) : (memref<2xi2>, i2) -> ()
  %y = memref.load %m[%one] : memref<2xi2>
  return %y : i2
}
