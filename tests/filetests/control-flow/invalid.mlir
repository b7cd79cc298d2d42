// RUN: pebble-opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{symbol declaration cannot have public visibility}}
func.func @declared()

// -----

func.func @f(%a: i8) -> i16 {
  // expected-error @+1 {{type of return operand 0 ('i8') doesn't match function result type}}
  return %a : i8
}

// -----

func.func @f(%a: i8) {
  // expected-error @+1 {{incorrect number of operands for callee}}
  call @f() : () -> ()
  return
}

// -----

func.func @f(%a: f32) {
  // expected-error @+1 {{the flag of a switch must be an integer}}
  cf.switch %a : f32, [default: ^next]
^next:
  return
}

// -----

func.func @f(%c: i1) {
  // expected-error @+1 {{branch weights cannot all be zero}}
  cf.cond_br %c weights([0, 0]), ^next, ^next
^next:
  return
}

// -----

func.func @f(%c: i1) {
  // expected-error @+1 {{must have an else block if defining values}}
  %r = scf.if %c -> i1 { scf.yield %c : i1 }
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @+1 {{mismatch in number of loop-carried values and defined values}}
  scf.for %i = %n to %n step %n iter_args(%x = %n) -> (index, index) {}
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @+1 {{expects a region to end with 'scf.condition', found 'scf.yield'}}
  scf.while : () -> () { scf.yield } do { scf.yield }
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @+1 {{has duplicate case value: 4}}
  scf.index_switch %n case 4 { scf.yield } case 4 { scf.yield } default {}
  return
}
