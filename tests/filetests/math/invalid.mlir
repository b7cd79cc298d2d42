// RUN: pebble-opt %s --split-input-file --verify-diagnostics

func.func @integer(%a: i32) {
  // expected-error @below {{floating-point-like}}
  %0 = math.sin %a : i32
  return
}

// -----

func.func @float(%a: f32) {
  // expected-error @below {{signless-integer-like}}
  %0 = math.ctpop %a : f32
  return
}

// -----

func.func @shapes(%a: vector<4xf32>, %n: i32) {
  // expected-error @below {{the same shape}}
  %0 = math.fpowi %a, %n : vector<4xf32>, i32
  return
}

// -----

llvm.func @exponent(%a: vector<2xf32>, %n: vector<2xi32>) {
  // expected-error @below {{signless integer}}
  %0 = llvm.intr.powi(%a, %n) : (vector<2xf32>, vector<2xi32>) -> vector<2xf32>
  llvm.return
}
