// What cannot go on is reported at its op.
// RUN: not pebble-run %s --allow-unregistered-dialect --call 'recurse' 2>&1 | FileCheck %s --check-prefix=STACK
// RUN: not pebble-run %s --allow-unregistered-dialect --call 'huge' 2>&1 | FileCheck %s --check-prefix=HUGE
// RUN: not pebble-run %s --allow-unregistered-dialect --call 'hoard' 2>&1 | FileCheck %s --check-prefix=HOARD
// RUN: not pebble-run %s --allow-unregistered-dialect --call 'foreign' 2>&1 | FileCheck %s --check-prefix=FOREIGN
// RUN: not pebble-run %s --allow-unregistered-dialect --call 'external' 2>&1 | FileCheck %s --check-prefix=EXTERNAL
// RUN: not pebble-run %s --allow-unregistered-dialect --call 'dangling' 2>&1 | FileCheck %s --check-prefix=DANGLING
// RUN: not pebble-run %s --allow-unregistered-dialect --call 'past_the_end' 2>&1 | FileCheck %s --check-prefix=BOUNDS
// RUN: not pebble-run %s --allow-unregistered-dialect --call 'uninitialized' 2>&1 | FileCheck %s --check-prefix=UNDEF

func.func @recurse() {
  // STACK: stops.mlir:[[@LINE+1]]:3: error: out of stack: calls nest over 1000000 deep
  call @recurse() : () -> ()
  return
}

func.func @huge() {
  // HUGE: stops.mlir:[[@LINE+1]]:12: error: out of stack: the run needs over 1073741824 bytes
  %array = pebble.local : !pebble.ref<!pebble.array<1000000000 x i64>>
  return
}

// HOARD: error: out of stack: the run needs over 1073741824 bytes
func.func @hoard() {
  %array = pebble.local : !pebble.ref<!pebble.array<1000000 x i64>>
  call @hoard() : () -> ()
  return
}

func.func @foreign() {
  // FOREIGN: stops.mlir:[[@LINE+1]]:3: error: 'other.op' has no meaning
  "other.op"() : () -> ()
  return
}

func.func private @elsewhere()

func.func @external() {
  // EXTERNAL: stops.mlir:[[@LINE+1]]:3: error: @elsewhere is called, but has no body
  call @elsewhere() : () -> ()
  return
}

func.func @escape() -> !llvm.ptr {
  %one = arith.constant 1 : i32
  %local = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  return %local : !llvm.ptr
}

func.func @dangling() -> i32 {
  %gone = call @escape() : () -> !llvm.ptr
  // DANGLING: stops.mlir:[[@LINE+1]]:12: error: undefined behavior: memory is accessed after its function has returned
  %value = llvm.load %gone {alignment = 1} : !llvm.ptr -> i32
  return %value : i32
}

func.func @past_the_end() {
  %one = arith.constant 1 : i32
  %byte = llvm.alloca %one x i8 {alignment = 4} : (i32) -> !llvm.ptr
  // BOUNDS: stops.mlir:[[@LINE+1]]:3: error: undefined behavior: memory is accessed out of bounds
  llvm.store %one, %byte : i32, !llvm.ptr
  return
}

func.func @uninitialized() {
  %one = arith.constant 1 : i32
  %local = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  %value = llvm.load %local : !llvm.ptr -> i32
  // UNDEF: stops.mlir:[[@LINE+1]]:3: error: undefined behavior: {{.*}}uninitialized memory count as poison
  pebble.print %value : i32
  return
}
