// RUN: pebble-opt %s --split-input-file --verify-diagnostics

func.func @signed_constant() {
  // expected-error @below {{must be signless}}
  %0 = arith.constant 1 : si8
  return
}

// -----

func.func @scalable_constant() {
  // expected-error @below {{the same value in every element}}
  %0 = arith.constant dense<[1, 2]> : vector<[2]xi8>
  return
}

// -----

func.func @float_operand(%a: f32) {
  // expected-error @below {{signless-integer-like}}
  %0 = arith.addi %a, %a : f32
  return
}

// -----

func.func @extension_that_narrows(%a: i16) {
  // expected-error @below {{'i16' and result type 'i8' are cast incompatible}}
  %0 = arith.extui %a : i16 to i8
  return
}

// -----

func.func @cast_that_changes_shape(%a: vector<4xi8>) {
  // expected-error @below {{requires the same shape}}
  %0 = arith.sitofp %a : vector<4xi8> to vector<[4]xf32>
  return
}

// -----

func.func @cast_that_forgets_a_size(%a: tensor<4xi8>) {
  // expected-error @below {{the same tensor dimensions}}
  %0 = arith.index_cast %a : tensor<4xi8> to tensor<?xindex>
  return
}

// -----

func.func @cast_that_changes_encoding(%a: tensor<4xi8, "rows">) {
  // expected-error @below {{cast incompatible}}
  %0 = arith.extsi %a : tensor<4xi8, "rows"> to tensor<4xi16>
  return
}

// -----

func.func @mask_of_another_shape(%mask: vector<2xi1>, %a: vector<4xi8>) {
  // expected-error @below {{has matching shape}}
  %0 = arith.select %mask, %a, %a : vector<2xi1>, vector<4xi8>
  return
}
