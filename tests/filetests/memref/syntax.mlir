// RUN: mlir-opt-22 %s -o %t
// RUN: pebble-opt %s | diff %t -
// RUN: mlir-opt-22 %s --mlir-print-op-generic -o %t.generic
// RUN: pebble-opt %s --mlir-print-op-generic | diff %t.generic -
// RUN: pebble-opt %t.generic | diff %t -

memref.global "private" constant @primes : memref<2xi32> = dense<[2, 3]> {alignment = 8}
memref.global @scratch : memref<2xvector<2xf32>> = uninitialized
memref.global "private" @elsewhere : memref<f32, 1>

func.func @allocation(%n: index) {
  %a = memref.alloc(%n) {alignment = 8} : memref<?x4xf32>
  %b = memref.alloca()[%n] : memref<4xf32, affine_map<(i)[s] -> (i + s)>>
  memref.alloca_scope {}
  %r = memref.alloca_scope -> index { memref.alloca_scope.return %n : index }
  %g = memref.get_global @primes : memref<2xi32> {note}
  memref.dealloc %a : memref<?x4xf32>
  return
}

func.func @access(%m: memref<?x4xf32>, %any: memref<*xf32>, %i: index) -> index {
  %x = memref.load %m[%i, %i] {nontemporal = true, alignment = 4} : memref<?x4xf32>
  memref.store %x, %m[%i, %i] : memref<?x4xf32>
  memref.copy %m, %any : memref<?x4xf32> to memref<*xf32>
  %size = memref.dim {note} %any, %i : memref<*xf32>
  %rank = memref.rank %any : memref<*xf32>
  %address = memref.extract_aligned_pointer_as_index %m : memref<?x4xf32> -> index
  %p:6 = memref.extract_strided_metadata %m : memref<?x4xf32> -> memref<f32>, index, index, index, index, index
  %q:6 = memref.extract_strided_metadata %m : memref<?x4xf32> -> memref<f32>, index, index, index, index, index
  %sum = arith.addi %p#2, %q#5 : index
  return %sum : index
}

func.func @views(%m: memref<?x4xf32>, %bytes: memref<64xi8>, %i: index) {
  %a = memref.assume_alignment %m, 8 : memref<?x4xf32>
  %b = memref.cast %m : memref<?x4xf32> to memref<*xf32>
  %c = memref.collapse_shape %m [[0, 1]] : memref<?x4xf32> into memref<?xf32>
  %d = memref.expand_shape %c [[0, 1]] output_shape [%i, 4] : memref<?xf32> into memref<?x4xf32>
  %e = memref.reinterpret_cast %b to offset: [0], sizes: [%i], strides: [1] : memref<*xf32> to memref<?xf32>
  %f = memref.subview %m[%i, 3][1, 4][1, -1] : memref<?x4xf32> to memref<4xf32, strided<[-1], offset: ?>>
  %g = memref.transpose %m (i, j) -> (j, i) : memref<?x4xf32> to memref<4x?xf32, affine_map<(i, j) -> (i + j * 4)>>
  %h = memref.view %bytes[%i][%i] : memref<64xi8> to memref<?xf32>
  return
}
