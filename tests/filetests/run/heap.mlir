// A misuse of the heap is reported at its op.
// RUN: pebble-run %s --call 'reuse' | FileCheck %s --check-prefix=REUSE
// RUN: pebble-run %s --call 'aligned' | FileCheck %s --check-prefix=ALIGNED
// RUN: not pebble-run %s --call 'misaligned' 2>&1 | FileCheck %s --check-prefix=MISALIGNED
// RUN: not pebble-run %s --call 'after_free' 2>&1 | FileCheck %s --check-prefix=AFTER
// RUN: not pebble-run %s --call 'twice' 2>&1 | FileCheck %s --check-prefix=TWICE
// RUN: not pebble-run %s --call 'past_the_end' 2>&1 | FileCheck %s --check-prefix=BOUNDS
// RUN: not pebble-run %s --call 'interior' 2>&1 | FileCheck %s --check-prefix=INTERIOR
// RUN: not pebble-run %s --call 'stack' 2>&1 | FileCheck %s --check-prefix=STACK
// RUN: not pebble-run %s --call 'huge' 2>&1 | FileCheck %s --check-prefix=HUGE

llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @calloc(i64, i64) -> !llvm.ptr
llvm.func @free(!llvm.ptr)

// The block outlives the function that makes it, and the locals below it.
func.func private @make(%size: i64) -> !llvm.ptr {
  %one = arith.constant 1 : i64
  %local = llvm.alloca %one x i64 : (i64) -> !llvm.ptr
  %p = llvm.call @malloc(%size) : (i64) -> !llvm.ptr
  llvm.store %size, %p : i64, !llvm.ptr
  return %p : !llvm.ptr
}

// Two gigabytes in all, which fit because they are freed.
// REUSE: 2001999000
func.func @reuse() -> i64 {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %first = arith.constant 1000000 : i64
  %last = arith.constant 1002000 : i64
  %null = llvm.mlir.zero : !llvm.ptr
  %sum, %kept = scf.for %size = %first to %last step %one iter_args(%sum = %zero, %old = %null) -> (i64, !llvm.ptr) : i64 {
    %new = func.call @make(%size) : (i64) -> !llvm.ptr
    llvm.call @free(%old) : (!llvm.ptr) -> ()
    %found = llvm.load %new : !llvm.ptr -> i64
    %next = arith.addi %sum, %found : i64
    scf.yield %next, %new : i64, !llvm.ptr
  }
  return %sum : i64
}

func.func private @store_at(%mask: i64) -> i64 {
  %size = arith.constant 72 : i64
  %p = call @make(%size) : (i64) -> !llvm.ptr
  %address = llvm.ptrtoint %p : !llvm.ptr to i64
  %above = arith.addi %address, %mask : i64
  %excess = arith.andi %above, %mask : i64
  %rounded = arith.subi %above, %excess : i64
  %q = llvm.inttoptr %rounded : i64 to !llvm.ptr
  // MISALIGNED: heap.mlir:[[@LINE+1]]:3: error: undefined behavior
  llvm.store %size, %q {alignment = 64} : i64, !llvm.ptr
  %found = llvm.load %q : !llvm.ptr -> i64
  return %found : i64
}

// ALIGNED: 72
func.func @aligned() -> i64 {
  %mask = arith.constant 63 : i64
  %found = call @store_at(%mask) : (i64) -> i64
  return %found : i64
}

func.func @misaligned() -> i64 {
  %mask = arith.constant 31 : i64
  %found = call @store_at(%mask) : (i64) -> i64
  return %found : i64
}

func.func @after_free() {
  %size = arith.constant 16 : i64
  %p = call @make(%size) : (i64) -> !llvm.ptr
  llvm.call @free(%p) : (!llvm.ptr) -> ()
  %other = call @make(%size) : (i64) -> !llvm.ptr
  %q = llvm.getelementptr inbounds %p[1] : (!llvm.ptr) -> !llvm.ptr, i64
  // AFTER: heap.mlir:[[@LINE+1]]:3: error: undefined behavior: memory is accessed after it is freed
  llvm.store %size, %q : i64, !llvm.ptr
  return
}

func.func @twice() {
  %size = arith.constant 8 : i64
  %p = call @make(%size) : (i64) -> !llvm.ptr
  llvm.call @free(%p) : (!llvm.ptr) -> ()
  // TWICE: heap.mlir:[[@LINE+1]]:3: error: undefined behavior: memory is freed twice
  llvm.call @free(%p) : (!llvm.ptr) -> ()
  return
}

func.func @past_the_end() {
  %size = arith.constant 1001 : i64
  %p = call @make(%size) : (i64) -> !llvm.ptr
  %q = llvm.getelementptr %p[125] : (!llvm.ptr) -> !llvm.ptr, i64
  // BOUNDS: heap.mlir:[[@LINE+1]]:3: error: undefined behavior: memory is accessed out of bounds
  llvm.store %size, %q : i64, !llvm.ptr
  return
}

func.func @interior() {
  %size = arith.constant 16 : i64
  %p = call @make(%size) : (i64) -> !llvm.ptr
  %q = llvm.getelementptr %p[1] : (!llvm.ptr) -> !llvm.ptr, i64
  // INTERIOR: heap.mlir:[[@LINE+1]]:3: error: undefined behavior: what is freed is not the start
  llvm.call @free(%q) : (!llvm.ptr) -> ()
  return
}

func.func @stack() {
  %one = arith.constant 1 : i64
  %p = llvm.alloca %one x i64 : (i64) -> !llvm.ptr
  // STACK: heap.mlir:[[@LINE+1]]:3: error: undefined behavior: what is freed is not the start
  llvm.call @free(%p) : (!llvm.ptr) -> ()
  return
}

func.func @huge() {
  %size = arith.constant 0x100000 : i64
  // HUGE: heap.mlir:[[@LINE+1]]:8: error: out of memory: the run needs over
  %p = llvm.call @calloc(%size, %size) : (i64, i64) -> !llvm.ptr
  return
}
