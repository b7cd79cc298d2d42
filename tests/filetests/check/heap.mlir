// The heap in checks, by running and by proof. The targets are in inputs/heap-after.txt.

// RUN: exits 1 pebble-check modules --solver=none %s %S/inputs/heap-after.txt | FileCheck %s
// RUN: z3 --version
// RUN: exits 1 pebble-check modules --smt %s %S/inputs/heap-after.txt | FileCheck %s

llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @free(!llvm.ptr)

// A block that does not escape can go.
// CHECK: @forwarded: {{exhaustive|proved|valid}}
llvm.func @forwarded(%x: i8) -> i8 {
  %size = llvm.mlir.constant(16 : i64) : i64
  %p = llvm.call @malloc(%size) : (i64) -> !llvm.ptr
  llvm.store %x, %p : i8, !llvm.ptr
  %r = llvm.load %p : !llvm.ptr -> i8
  llvm.call @free(%p) : (!llvm.ptr) -> ()
  llvm.return %r : i8
}

// And one can be added.
// CHECK: @introduced: {{exhaustive|proved|valid}}
llvm.func @introduced(%x: i8) -> i8 {
  llvm.return %x : i8
}

// CHECK: @freed_early: invalid
llvm.func @freed_early(%x: i8) -> i8 {
  %size = llvm.mlir.constant(16 : i64) : i64
  %p = llvm.call @malloc(%size) : (i64) -> !llvm.ptr
  llvm.store %x, %p : i8, !llvm.ptr
  %r = llvm.load %p : !llvm.ptr -> i8
  llvm.call @free(%p) : (!llvm.ptr) -> ()
  llvm.return %r : i8
}

// CHECK: @freed_on_one_path: invalid
llvm.func @freed_on_one_path(%x: i8) -> i8 {
  %size = llvm.mlir.constant(16 : i64) : i64
  %p = llvm.call @malloc(%size) : (i64) -> !llvm.ptr
  llvm.store %x, %p : i8, !llvm.ptr
  %r = llvm.load %p : !llvm.ptr -> i8
  llvm.return %r : i8
}

// CHECK: @freed_twice: invalid
llvm.func @freed_twice(%x: i8) -> i8 {
  %size = llvm.mlir.constant(16 : i64) : i64
  %p = llvm.call @malloc(%size) : (i64) -> !llvm.ptr
  llvm.call @free(%p) : (!llvm.ptr) -> ()
  llvm.return %x : i8
}

// A real malloc may fail, so the target may return 0.
// CHECK: @may_be_null: unknown
llvm.func @may_be_null(%x: i8) -> i8 {
  llvm.return %x : i8
}

// This bit is clear in the layout that a run takes, but not in every layout.
// CHECK: @address: {{sampled|unknown}}
llvm.func @address(%x: i8) -> i8 {
  llvm.return %x : i8
}

// There may be memory at any address.
// CHECK: @wild: unknown
llvm.func @wild(%x: i8) -> i8 {
  %address = llvm.mlir.constant(4096 : i64) : i64
  %p = llvm.inttoptr %address : i64 to !llvm.ptr
  llvm.call @free(%p) : (!llvm.ptr) -> ()
  llvm.return %x : i8
}

// The caller may have had this from the heap, so the source need not be undefined, and its effect counts.
// CHECK: @callers: invalid
llvm.func @callers(%p: !llvm.ptr, %x: i8) -> i8 {
  llvm.call @free(%p) : (!llvm.ptr) -> ()
  llvm.return %x : i8
}

// The source is undefined after its call, so what the target then reads does not matter.
// CHECK: @after_the_call: {{exhaustive|proved|valid}}
llvm.func @after_the_call(%x: i8) -> i8 {
  llvm.call @observe(%x) : (i8) -> ()
  llvm.unreachable
}
llvm.func @observe(i8)
