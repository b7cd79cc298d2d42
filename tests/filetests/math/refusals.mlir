// RUN: not pebble-opt %s --split-input-file --convert-pebble-to-llvm 2>&1 | FileCheck %s

// CHECK: mlir-opt --convert-to-llvm unrolls vectors of several dimensions
func.func @rows(%a: vector<2x2xf32>) -> vector<2x2xf32> {
  %r = math.sin %a : vector<2x2xf32>
  return %r : vector<2x2xf32>
}

// -----

// CHECK: it needs the C library's @erf, but the module has a different symbol of that name
func.func @erf(%a: f64) -> f64 {
  %r = math.erf %a : f64
  return %r : f64
}

// -----

// CHECK: the length of a scalable vector is not known
func.func @scalable(%a: vector<[2]xf32>) -> vector<[2]xf32> {
  %r = math.cbrt %a : vector<[2]xf32>
  return %r : vector<[2]xf32>
}

// -----

// CHECK: its vectors have more than 65536 elements
func.func @huge(%a: vector<1000000000xf32>) -> vector<1000000000xf32> {
  %r = math.cbrt %a : vector<1000000000xf32>
  return %r : vector<1000000000xf32>
}
