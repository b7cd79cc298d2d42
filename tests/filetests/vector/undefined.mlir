// RUN: pebble-run %s --call 'lane(1)' | FileCheck %s --check-prefix=LANE
// RUN: not pebble-run %s --call 'lane(2)' 2>&1 | FileCheck %s --check-prefix=POISON
// RUN: not pebble-run %s --call 'load(1)' 2>&1 | FileCheck %s --check-prefix=MISALIGNED
// RUN: not pebble-run %s --call 'load(4)' 2>&1 | FileCheck %s --check-prefix=PAST
// RUN: not pebble-run %s --call 'never()' 2>&1 | FileCheck %s --check-prefix=NEVER
// RUN: pebble-run %s --call 'masked(false)' | FileCheck %s --check-prefix=MASKED
// RUN: not pebble-run %s --call 'masked(true)' 2>&1 | FileCheck %s --check-prefix=PAST

// LANE: 6
// POISON: an operand is poison
func.func @lane(%i: index) {
  %v = arith.constant dense<[5, 6]> : vector<2xi8>
  %lane = vector.extract %v[%i] : i8 from vector<2xi8>
  vector.print %lane : i8
  return
}

// MISALIGNED: an access is misaligned
// PAST: out of bounds
func.func @load(%i: index) {
  %m = memref.alloca() {alignment = 2} : memref<5xi8>
  %v = vector.load %m[%i] {alignment = 2} : memref<5xi8>, vector<2xi8>
  return
}

// NEVER: 'ub.unreachable' is reached
func.func @never() {
  ub.unreachable
}

// The second lane lies past the end, which matters only if the mask has it.
// MASKED: 107
llvm.func @masked(%second: i1) -> i8 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %p = llvm.alloca %one x i8 : (i32) -> !llvm.ptr
  %both = llvm.mlir.constant(dense<true> : vector<2xi1>) : vector<2xi1>
  %mask = llvm.insertelement %second, %both[%one : i32] : vector<2xi1>
  %stored = llvm.mlir.constant(dense<[7, 8]> : vector<2xi8>) : vector<2xi8>
  %others = llvm.mlir.constant(dense<[50, 100]> : vector<2xi8>) : vector<2xi8>
  llvm.intr.masked.store %stored, %p, %mask {alignment = 1 : i32} : vector<2xi8>, vector<2xi1> into !llvm.ptr
  %v = llvm.intr.masked.load %p, %mask, %others {alignment = 1 : i32} : (!llvm.ptr, vector<2xi1>, vector<2xi8>) -> vector<2xi8>
  %sum = "llvm.intr.vector.reduce.add"(%v) : (vector<2xi8>) -> i8
  llvm.return %sum : i8
}
