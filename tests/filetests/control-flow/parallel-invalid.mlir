// RUN: pebble-opt %s --split-input-file --verify-diagnostics

func.func @f(%i: index, %x: i8) {
  // expected-error @+1 {{one for each counter}}
  scf.parallel (%j, %k) = (%i) to (%i) step (%i) {}
  return
}

// -----

func.func @f(%i: index, %x: i8) {
  // expected-error @+1 {{at least one dimension}}
  scf.parallel () = () to () step () {}
  return
}

// -----

func.func @f(%i: index, %x: i8) {
  // expected-error @+1 {{not positive}}
  %s = arith.constant -1 : index scf.parallel (%j) = (%i) to (%i) step (%s) {}
  return
}

// -----

func.func @f(%i: index, %x: i8) {
  // expected-error @+1 {{number of reduced values and results}}
  %0 = scf.parallel (%j) = (%i) to (%i) step (%i) init (%i) -> index {}
  return
}

// -----

func.func @f(%i: index, %x: i8) {
  // expected-error @+1 {{region arguments and values to combine}}
  %0 = scf.parallel (%j) = (%i) to (%i) step (%i) init (%i) -> index { scf.reduce(%i : index) { ^bb0(%a: index, %b: i8): scf.reduce.return %a : index } }
  return
}

// -----

func.func @f(%i: index, %x: i8) {
  // expected-error @+1 {{returned values and reduced values}}
  %0 = scf.parallel (%j) = (%i) to (%i) step (%i) init (%i) -> index { scf.reduce(%i : index) { ^bb0(%a: index, %b: index): scf.reduce.return %x : i8 } }
  return
}
