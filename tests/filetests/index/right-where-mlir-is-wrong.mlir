// RUN: pebble-opt %s --canonicalize --convert-to-llvm -o %t
// RUN: pebble-run %t --call 'up(-9223372036854775808, 2)' | FileCheck %s --check-prefix=UP
// RUN: pebble-run %t --call 'down(-9223372036854775807, -1)' | FileCheck %s --check-prefix=DOWN
// RUN: pebble-run %t --call 'wraps(1, 2)' | FileCheck %s --check-prefix=WRAPS

// MLIR negates the dividend, and gives a positive quotient.
// UP: -4611686018427387904
func.func @up(%x: index, %y: index) -> index {
  %r = index.ceildivs %x, %y
  return %r : index
}

// MLIR divides the minimum by -1 on the way.
// DOWN: 9223372036854775807
func.func @down(%x: index, %y: index) -> index {
  %r = index.floordivs %x, %y
  return %r : index
}

// MLIR compares %x with %y.
// WRAPS: 1
func.func @wraps(%x: index, %y: index) -> i1 {
  %zero = index.constant 0
  %d = index.sub %x, %y
  %r = index.cmp ugt(%d, %zero)
  return %r : i1
}
