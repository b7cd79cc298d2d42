// RUN: pebble-opt %s --split-input-file --verify-diagnostics

func.func @f(%m: memref<4x6xf32>, %i: index) {
  // expected-error @below {{needs 1 dynamic sizes, not 0}}
  %r = memref.alloc() : memref<?xf32>
  return
}

// -----

func.func @f(%m: memref<4x6xf32>, %i: index) {
  // expected-error @below {{needs 2 symbols for its layout, not 1}}
  %r = memref.alloc()[%i] : memref<4xf32, strided<[?], offset: ?>>
  return
}

// -----

func.func @f(%m: memref<4x6xf32>, %i: index) {
  // expected-error @below {{needs 2 subscripts, not 1}}
  %r = memref.load %m[%i] : memref<4x6xf32>
  return
}

// -----

func.func @f(%m: memref<4x6xf32>, %i: index) {
  // expected-error @below {{cannot cast}}
  %r = memref.cast %m : memref<4x6xf32> to memref<?x6xf32, strided<[5, 1]>>
  return
}

// -----

func.func @f(%m: memref<4x6xf32>, %i: index) {
  // expected-error @below {{must give 'memref<2x2xf32, strided<[6, 2], offset: 7>>'}}
  %r = memref.subview %m[1, 1] [2, 2] [1, 2] : memref<4x6xf32> to memref<2x2xf32>
  return
}

// -----

func.func @f(%m: memref<4x6xf32>, %i: index) {
  // expected-error @below {{runs out of bounds in dimension 1}}
  %r = memref.subview %m[0, 1] [1, 2] [1, 9223372036854775807] : memref<4x6xf32> to memref<2xf32, strided<[9223372036854775807], offset: 1>>
  return
}

// -----

func.func @f(%m: memref<4x6xf32>, %i: index) {
  // expected-error @below {{cannot have negative sizes}}
  %r = memref.reinterpret_cast %m to offset: [0], sizes: [-2], strides: [1] : memref<4x6xf32> to memref<?xf32>
  return
}

// -----

func.func @f(%m: memref<4x6xf32>, %i: index) {
  // expected-error @below {{does not have the strides that its result type states}}
  %r = memref.reinterpret_cast %m to offset: [0], sizes: [2], strides: [%i] : memref<4x6xf32> to memref<2xf32>
  return
}

// -----

func.func @f(%m: memref<4x6xf32>, %i: index) {
  // expected-error @below {{a permutation map}}
  %r = memref.transpose %m (i, j) -> (i, i) : memref<4x6xf32> to memref<4x4xf32>
  return
}

// -----

func.func @f(%m: memref<4x6xf32>, %i: index) {
  // expected-error @below {{groups that count up from 0}}
  %r = memref.collapse_shape %m [[1, 0]] : memref<4x6xf32> into memref<24xf32>
  return
}

// -----

func.func @f(%m: memref<4x6xf32>, %i: index) {
  // expected-error @below {{needs the sizes in group 1 to multiply}}
  %r = memref.expand_shape %m [[0], [1, 2]] output_shape [4, 4294967296, 4294967296] : memref<4x6xf32> into memref<4x4294967296x4294967296xf32>
  return
}

// -----

func.func @f(%m: memref<4x6xf32>, %i: index) {
  %s = memref.subview %m[0, 0] [2, 2] [1, 1] : memref<4x6xf32> to memref<2x2xf32, strided<[6, 1]>>
  // expected-error @below {{joins dimensions that have gaps}}
  %r = memref.collapse_shape %s [[0, 1]] : memref<2x2xf32, strided<[6, 1]>> into memref<4xf32, strided<[1]>>
  return
}

// -----

func.func @f(%m: memref<4x6xf32>, %i: index) {
  // expected-error @below {{needs a 1-D memref of i8}}
  %r = memref.view %m[%i][] : memref<4x6xf32> to memref<2xf32>
  return
}

// -----

func.func @f(%m: memref<4x6xf32>, %i: index) {
  // expected-error @below {{needs 6 results, not 2}}
  %r:2 = memref.extract_strided_metadata %m : memref<4x6xf32> -> memref<f32>, index
  return
}

// -----

func.func @f(%m: memref<4x6xf32>, %i: index) {
  // expected-error @below {{must return values of the types of its results}}
  %r = memref.alloca_scope -> (f32) { memref.alloca_scope.return %i : index }
  return
}

// -----

func.func @f(%m: memref<4x6xf32>, %i: index) {
  // expected-error @below {{names @f, which is not a 'memref.global'}}
  %r = memref.get_global @f : memref<f32>
  return
}

// -----

// expected-error @below {{must be in a function}}
%m = memref.alloca() : memref<f32>

// -----

// expected-error @below {{expected a memref of static shape}}
memref.global @g : memref<?xf32>
