// Races are not detected, so a loop that becomes parallel must never be called valid. This one has a race.
// RUN: exits 3 pebble-check pair %s | FileCheck %s
// CHECK: unknown: the target adds 'parallel'

func.func @src(%n: i2) -> i8 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %u = arith.index_castui %n : i2 to index
  %m = memref.alloca() : memref<i8>
  %z = arith.constant 1 : i8
  memref.store %z, %m[] : memref<i8>
  scf.for %i = %c0 to %u step %c1 {
    %x = memref.load %m[] : memref<i8>
    %y = arith.addi %x, %x : i8
    memref.store %y, %m[] : memref<i8>
  }
  %r = memref.load %m[] : memref<i8>
  return %r : i8
}
func.func @tgt(%n: i2) -> i8 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %u = arith.index_castui %n : i2 to index
  %m = memref.alloca() : memref<i8>
  %z = arith.constant 1 : i8
  memref.store %z, %m[] : memref<i8>
  scf.parallel (%i) = (%c0) to (%u) step (%c1) {
    %x = memref.load %m[] : memref<i8>
    %y = arith.addi %x, %x : i8
    memref.store %y, %m[] : memref<i8>
  }
  %r = memref.load %m[] : memref<i8>
  return %r : i8
}
