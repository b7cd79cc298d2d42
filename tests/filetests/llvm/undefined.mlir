// Poison and undefined behavior that no single integer operation shows.
// RUN: pebble-run %s --call 'past_the_end(4)' | FileCheck %s --check-prefix=TRUE
// RUN: pebble-run %s --call 'past_the_end(5)' | FileCheck %s --check-prefix=POISON
// RUN: pebble-run %s --call 'past_the_end(-1)' | FileCheck %s --check-prefix=POISON
// RUN: pebble-run %s --call 'ranged(-2)' | FileCheck %s --check-prefix=TRUE
// RUN: pebble-run %s --call 'ranged(3)' | FileCheck %s --check-prefix=POISON
// RUN: pebble-run %s --call 'lane(1)' | FileCheck %s --check-prefix=TRUE
// RUN: pebble-run %s --call 'lane(2)' | FileCheck %s --check-prefix=POISON
// RUN: not pebble-run %s --call 'misaligned(1)' 2>&1 | FileCheck %s --check-prefix=MISALIGNED
// RUN: not pebble-run %s --call 'overlapping(1)' 2>&1 | FileCheck %s --check-prefix=OVERLAP
// RUN: not pebble-run %s --call 'assumed(0)' 2>&1 | FileCheck %s --check-prefix=ASSUME

// TRUE: {{^}}1{{$}}
// POISON: poison
// MISALIGNED: an access is misaligned
// OVERLAP: the ranges of a memcpy overlap
// ASSUME: an assumption does not hold

llvm.func @past_the_end(%i: i8) -> i1 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %p = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  %q = llvm.getelementptr inbounds %p[%i] : (!llvm.ptr, i8) -> !llvm.ptr, i8
  %r = llvm.icmp "ugt" %q, %p : !llvm.ptr
  llvm.return %r : i1
}

llvm.func @ranged(%x: i8 {llvm.range = #llvm.constant_range<i8, -2, 3>}) -> i1 {
  %r = llvm.icmp "eq" %x, %x : i8
  llvm.return %r : i1
}

llvm.func @lane(%i: i2) -> i1 {
  %v = llvm.mlir.constant(dense<[false, true]> : vector<2xi1>) : vector<2xi1>
  %r = llvm.extractelement %v[%i : i2] : vector<2xi1>
  llvm.return %r : i1
}

llvm.func @misaligned(%i: i32) {
  %two = llvm.mlir.constant(2 : i32) : i32
  %p = llvm.alloca %two x i32 : (i32) -> !llvm.ptr
  %q = llvm.getelementptr %p[%i] : (!llvm.ptr, i32) -> !llvm.ptr, i8
  llvm.store %i, %q : i32, !llvm.ptr
  llvm.return
}

llvm.func @overlapping(%i: i32) {
  %two = llvm.mlir.constant(2 : i32) : i32
  %p = llvm.alloca %two x i32 : (i32) -> !llvm.ptr
  %q = llvm.getelementptr %p[%i] : (!llvm.ptr, i32) -> !llvm.ptr, i8
  "llvm.intr.memcpy"(%q, %p, %two) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i32) -> ()
  llvm.return
}

llvm.func @assumed(%c: i1) {
  llvm.intr.assume %c : i1
  llvm.return
}
