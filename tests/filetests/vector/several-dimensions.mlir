// RUN: pebble-run %s --call 'main()' | FileCheck %s --match-full-lines
// RUN: pebble-opt %s --canonicalize | pebble-run --call 'main()' | FileCheck %s --match-full-lines
// RUN: not pebble-opt %s --convert-vector-to-scf 2>&1 | FileCheck %s --check-prefix=SCF
// RUN: not pebble-opt %s --convert-vector-to-llvm 2>&1 | FileCheck %s --check-prefix=LLVM
// RUN: not pebble-opt %s --convert-pebble-to-llvm 2>&1 | FileCheck %s --check-prefix=FULL

// SCF: 'vector.print' op is on a vector of several dimensions
// SCF: mlir-opt --convert-vector-to-scf
// LLVM: op is on a vector of several dimensions
// LLVM: mlir-opt --convert-vector-to-llvm
// FULL: vectors of several dimensions; `mlir-opt

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %column = arith.constant dense<[[1], [2]]> : vector<2x1xi8>
  %wide = vector.broadcast %column : vector<2x1xi8> to vector<2x4xi8>
  %nine = arith.constant 9 : i8
  %m = vector.insert %nine, %wide[%c1, 2] : i8 into vector<2x4xi8>
  // CHECK: ( ( 1, 1, 1, 1 ), ( 2, 2, 9, 2 ) )
  vector.print %m : vector<2x4xi8>
  // CHECK-NEXT: ( ( 514, 521 ), ( 257, 257 ) )
  %swapped = vector.shuffle %m, %m [1, 2] : vector<2x4xi8>, vector<2x4xi8>
  %pairs = vector.bitcast %swapped : vector<2x4xi8> to vector<2x2xi16>
  vector.print %pairs : vector<2x2xi16>
  // CHECK-NEXT: ( ( 1, 1 ), ( 2, 9 ) )
  %grid = memref.alloca() : memref<2x5xi8>
  vector.store %m, %grid[%c0, %c0] : memref<2x5xi8>, vector<2x4xi8>
  %window = vector.load %grid[%c0, %c1] : memref<2x5xi8>, vector<2x2xi8>
  vector.print %window : vector<2x2xi8>
  return
}
