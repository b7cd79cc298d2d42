// RUN: not pebble-opt %s --convert-pebble-to-llvm 2>&1 | FileCheck %s

// CHECK-DAG: it needs the C library's @malloc, but the module has a different symbol of that name
func.func private @malloc(f32)
func.func @other_malloc() {
  %m = memref.alloc() : memref<2xf32>
  return
}

// CHECK-DAG: its memref has a layout; mlir-opt's --normalize-memrefs would remove that
func.func @layout() {
  %m = memref.alloc() : memref<2xf32, strided<[2]>>
  return
}

// CHECK-DAG: its memref has 2^63 elements or more
func.func @huge() {
  %m = memref.alloca() : memref<4294967296x4294967296xi8>
  return
}

// CHECK-DAG: a bare pointer cannot stand for memref<?xf32>
func.func private @bare(memref<?xf32>) attributes {llvm.bareptr}

// CHECK-DAG: the type memref<2xf32, "fast"> has no conversion
func.func private @named_space(memref<2xf32, "fast">)
