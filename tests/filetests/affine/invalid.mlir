// RUN: pebble-opt %s --split-input-file --verify-diagnostics

func.func @f(%m: memref<?xi8>, %n: index) {
  affine.for %i = 0 to 4 {
    %square = arith.muli %i, %i : index
    // expected-error @+1 {{operand cannot be used as a dimension id}}
    %x = affine.load %m[%square] : memref<?xi8>
  }
  return
}

// -----

func.func @f(%m: memref<?xi8>, %n: index) {
  affine.for %i = 0 to 4 {
    // expected-error @+1 {{operand cannot be used as a symbol}}
    affine.for %j = 0 to %i {}
  }
  return
}

// -----

func.func @f(%m: memref<?xi8>, %n: index) {
  affine.for %i = 0 to 4 {
    // expected-error @+1 {{dimensional operand cannot be used as a symbol}}
    %x = affine.apply affine_map<()[s] -> (s)>()[%i]
  }
  return
}

// -----

func.func @f(%m: memref<?xi8>, %n: index) {
  // expected-error @+1 {{expects as many subscripts as the memref has dimensions}}
  %x = affine.load %m[0, 0] : memref<?xi8>
  return
}

// -----

func.func @f(%m: memref<?xi8>, %n: index) {
  // expected-error @+1 {{expected 1 dimensions and 0 symbols}}
  %x = affine.apply affine_map<(i) -> (i)>()[%n]
  return
}

// -----

func.func @f(%m: memref<?xi8>, %n: index) {
  // expected-error @+1 {{expects a map with one result}}
  %x = affine.apply affine_map<(i) -> (i, i)>(%n)
  return
}

// -----

func.func @f(%m: memref<?xi8>, %n: index) {
  // expected-error @+1 {{a bound with several results needs 'min'}}
  affine.for %i = 0 to affine_map<() -> (1, 2)>() {}
  return
}

// -----

func.func @f(%m: memref<?xi8>, %n: index) {
  // expected-error @+1 {{expects a positive step}}
  affine.for %i = 0 to 4 step -1 {}
  return
}

// -----

func.func @f(%m: memref<?xi8>, %n: index) {
  // expected-error @+1 {{an argument has no result number}}
  affine.for %i#0 = 0 to 4 {}
  return
}

// -----

func.func @f(%m: memref<?xi8>, %n: index) {
  // expected-error @+1 {{non-affine expression: '*' by a dimension}}
  %x = affine.load %m[%n * %n] : memref<?xi8>
  return
}

// -----

func.func @f(%m: memref<?xi8>, %n: index) {
  affine.for %i = 0 to 4 {
    // expected-error @+1 {{expects operands of the types of its parent's results}}
    affine.yield %n : index
  }
  return
}

// -----

func.func @f(%m: memref<?xi8>, %n: index) {
  // expected-error @+1 {{must have an else block if it has results}}
  %x = affine.if affine_set<() : ()>() -> index { affine.yield %n : index }
  return
}

// -----

func.func @f(%m: memref<?xi8>, %n: index) {
  // expected-error @+1 {{expects as many lower bounds, upper bounds and steps}}
  affine.parallel (%i) = (0, 0) to (4) {}
  return
}

// -----

func.func @f(%m: memref<?xi8>, %n: index) {
  // expected-error @+1 {{does not suit its reduction}}
  %x = affine.parallel (%i) = (0) to (4) reduce ("addf") -> index { affine.yield %n : index }
  return
}
