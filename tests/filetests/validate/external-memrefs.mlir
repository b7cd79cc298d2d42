// Only the lowering decides how a function without a body takes or returns a memref.
// RUN: pebble-opt %s --convert-to-llvm --validate --validate-timeout=0 -o %t 2>&1 | FileCheck %s

func.func private @source() -> memref<*xi8>

// CHECK: @direct: unknown
func.func @direct() -> index {
  %m = func.call @source() : () -> memref<*xi8>
  %rank = memref.rank %m : memref<*xi8>
  return %rank : index
}

// CHECK: @indirect: unknown
func.func @indirect() -> index {
  %source = func.constant @source : () -> memref<*xi8>
  %m = func.call_indirect %source() : () -> memref<*xi8>
  %rank = memref.rank %m : memref<*xi8>
  return %rank : index
}

// CHECK: @passed_in: unknown: a function that is called through a pointer takes or returns a memref
func.func @passed_in(%source: () -> memref<*xi8>) -> index {
  %m = func.call_indirect %source() : () -> memref<*xi8>
  %rank = memref.rank %m : memref<*xi8>
  return %rank : index
}
