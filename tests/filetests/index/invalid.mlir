// RUN: pebble-opt %s --split-input-file --verify-diagnostics

func.func @no_index(%a: i8) {
  // expected-error @below {{exactly one must be 'index'}}
  %0 = index.casts %a : i8 to i16
  return
}

// -----

func.func @vector(%a: vector<2xindex>) {
  // expected-error @below {{integer or index}}
  %0 = index.castu %a : vector<2xindex> to vector<2xi8>
  return
}

// -----

func.func @constant() {
  // expected-error @below {{an index}}
  %0 = "index.constant"() <{value = 1 : i64}> : () -> index
  return
}
