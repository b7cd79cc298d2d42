// RUN: pebble-opt %s --split-input-file --verify-diagnostics

func.func @too_wide(%a: i65) {
  // expected-error @+1 {{an integer from i1 to i64}}
  %r = pebble.add %a, %a : i65
  return
}

// -----

func.func @float_constant() {
  // expected-error @+1 {{an integer from i1 to i64}}
  %r = pebble.const 1.0 : f64
  return
}

// -----

// expected-error @+1 {{!pebble.ref<i8>}}
func.func private @returns_a_ref() -> !pebble.ref<i8>

// -----

// expected-error @+1 {{!pebble.slice<i8>}}
func.func private @returns_a_slice() -> (i1, !pebble.slice<i8>)

// -----

// expected-error @+1 {{is not storable}}
func.func private @stores_a_slice(!pebble.ref<!pebble.struct<!pebble.slice<i8>>>)

// -----

// expected-error @+1 {{larger than the limit}}
func.func private @too_large(!pebble.ref<!pebble.array<9223372036854775807 x i64>>)

// -----

func.func @loads_an_array(%p: !pebble.ref<!pebble.array<2 x i8>>) {
  // expected-error @+1 {{an integer from i1 to i64, or f64}}
  %r = pebble.load %p : !pebble.array<2 x i8>
  return
}

// -----

func.func @loads_another_type(%p: !pebble.ref<i8>) {
  // expected-error @+1 {{!pebble.ref<i8>}}
  %r = "pebble.load"(%p) : (!pebble.ref<i8>) -> i16
  return
}

// -----

func.func @no_such_field(%p: !pebble.ref<!pebble.struct<i8>>) {
  // expected-error @+1 {{needs a ref to a struct that has a field 1}}
  %r = pebble.field %p[1] : !pebble.ref<!pebble.struct<i8>>
  return
}

// -----

func.func @field_of_another_type(%p: !pebble.ref<!pebble.struct<i8>>) {
  // expected-error @+1 {{must give '!pebble.ref<i8>'}}
  %r = "pebble.field"(%p) <{index = 0}> : (!pebble.ref<!pebble.struct<i8>>) -> !pebble.ref<i64>
  return
}

// -----

func.func @indexes_a_scalar(%p: !pebble.ref<i8>, %i: i64) {
  // expected-error @+1 {{a slice, or a ref to an array}}
  %r = pebble.element %p[%i] : !pebble.ref<i8>
  return
}
