// RUN: pebble-opt %s --split-input-file --verify-diagnostics

func.func @f(%v: vector<4xi8>, %m: vector<2x2xi8>, %p: memref<4xi8, strided<[2]>>, %i: index) {
  // expected-error @+1 {{to be 1, or that of its result}}
  %0 = vector.broadcast %v : vector<4xi8> to vector<[4]xi8>
  return
}

// -----

func.func @f(%v: vector<4xi8>, %m: vector<2x2xi8>, %p: memref<4xi8, strided<[2]>>, %i: index) {
  // expected-error @+1 {{higher rank}}
  %0 = vector.broadcast %m : vector<2x2xi8> to vector<2xi8>
  return
}

// -----

func.func @f(%v: vector<4xi8>, %m: vector<2x2xi8>, %p: memref<4xi8, strided<[2]>>, %i: index) {
  // expected-error @+1 {{subscript #2 to be within}}
  %0 = vector.extract %m[0, 2] : i8 from vector<2x2xi8>
  return
}

// -----

func.func @f(%v: vector<4xi8>, %m: vector<2x2xi8>, %p: memref<4xi8, strided<[2]>>, %i: index) {
  // expected-error @+1 {{has 2 subscripts for a vector of rank 1}}
  %0 = vector.extract %v[0, 0] : i8 from vector<4xi8>
  return
}

// -----

func.func @f(%v: vector<4xi8>, %m: vector<2x2xi8>, %p: memref<4xi8, strided<[2]>>, %i: index) {
  // expected-error @+1 {{must give 'vector<2xi8>'}}
  %0 = vector.extract %m[0] : i8 from vector<2x2xi8>
  return
}

// -----

func.func @f(%v: vector<4xi8>, %m: vector<2x2xi8>, %p: memref<4xi8, strided<[2]>>, %i: index) {
  // expected-error @+1 {{one operand for each dynamic}}
  %0 = "vector.extract"(%v, %i) <{static_position = array<i64: 0>}> : (vector<4xi8>, index) -> i8
  return
}

// -----

func.func @f(%v: vector<4xi8>, %m: vector<2x2xi8>, %p: memref<4xi8, strided<[2]>>, %i: index) {
  // expected-error @+1 {{add up to}}
  %0 = vector.insert %v, %v[0] : vector<4xi8> into vector<4xi8>
  return
}

// -----

func.func @f(%v: vector<4xi8>, %m: vector<2x2xi8>, %p: memref<4xi8, strided<[2]>>, %i: index) {
  // expected-error @+1 {{entry #2 of its mask}}
  %0 = vector.shuffle %v, %v [0, 8] : vector<4xi8>, vector<4xi8>
  return
}

// -----

func.func @f(%v: vector<4xi8>, %m: vector<2x2xi8>, %p: memref<4xi8, strided<[2]>>, %i: index) {
  // expected-error @+1 {{the same rank}}
  %0 = vector.shuffle %v, %m [0] : vector<4xi8>, vector<2x2xi8>
  return
}

// -----

func.func @f(%v: vector<4xi8>, %m: vector<2x2xi8>, %p: memref<4xi8, strided<[2]>>, %i: index) {
  // expected-error @+1 {{number of bits}}
  %0 = vector.bitcast %v : vector<4xi8> to vector<3xi16>
  return
}

// -----

func.func @f(%v: vector<4xi8>, %m: vector<2x2xi8>, %p: memref<4xi8, strided<[2]>>, %i: index) {
  // expected-error @+1 {{only the last dimension}}
  %0 = vector.bitcast %m : vector<2x2xi8> to vector<1x2xi8>
  return
}

// -----

func.func @f(%v: vector<4xi8>, %m: vector<2x2xi8>, %p: memref<4xi8, strided<[2]>>, %i: index) {
  // expected-error @+1 {{one operand for each lane}}
  %0 = vector.from_elements %i : vector<4294967296x4294967296xindex>
  return
}

// -----

func.func @f(%v: vector<4xi8>, %m: vector<2x2xi8>, %p: memref<4xi8, strided<[2]>>, %i: index) {
  // expected-error @+1 {{lanes of 'i8' by 'minnumf'}}
  %0 = vector.reduction <minnumf>, %v : vector<4xi8> into i8
  return
}

// -----

func.func @f(%v: vector<4xi8>, %m: vector<2x2xi8>, %p: memref<4xi8, strided<[2]>>, %i: index) {
  // expected-error @+1 {{of rank 2}}
  %0 = vector.reduction <add>, %m : vector<2x2xi8> into i8
  return
}

// -----

func.func @f(%v: vector<4xi8>, %m: vector<2x2xi8>, %p: memref<4xi8, strided<[2]>>, %i: index) {
  // expected-error @+1 {{stride of 1}}
  %0 = vector.load %p[%i] : memref<4xi8, strided<[2]>>, vector<2xi8>
  return
}

// -----

func.func @f(%v: vector<4xi8>, %m: vector<2x2xi8>, %p: memref<4xi8, strided<[2]>>, %i: index) {
  // expected-error @+1 {{a memref of 'i16'}}
  %0 = vector.load %p[%i] : memref<4xi8, strided<[2]>>, vector<1xi16>
  return
}

// -----

func.func @f(%v: vector<4xi8>, %m: vector<2x2xi8>, %p: memref<4xi8, strided<[2]>>, %i: index) {
  // expected-error @+1 {{without a value or punctuation}}
  vector.print str "a" punctuation <comma>
  return
}
