// RUN: not pebble-run %s --call 'restored()' 2>&1 | FileCheck %s --check-prefix=RESTORED
// RUN: pebble-run %s --call 'unstarted()' | FileCheck %s --check-prefix=UNSTARTED
// RUN: not pebble-run %s --call 'ended()' 2>&1 | FileCheck %s --check-prefix=ENDED
// RUN: pebble-run %s --call 'aligned(8)' | FileCheck %s --check-prefix=ALIGNED
// RUN: not pebble-run %s --call 'aligned(4)' 2>&1 | FileCheck %s --check-prefix=MISALIGNED
// RUN: pebble-opt %s --emit=llvm | opt-22 -passes=verify -disable-output

llvm.func @restored() -> i8 {
  %one = llvm.mlir.constant(1 : i8) : i8
  %kept = llvm.alloca %one x i8 : (i8) -> !llvm.ptr
  %mark = llvm.intr.stacksave : !llvm.ptr
  %freed = llvm.alloca %one x i8 : (i8) -> !llvm.ptr
  llvm.intr.stackrestore %mark : !llvm.ptr
  llvm.store %one, %kept : i8, !llvm.ptr
  // RESTORED: stack.mlir:[[@LINE+1]]:3: error: {{.*}}undefined
  llvm.store %one, %freed : i8, !llvm.ptr
  llvm.return %one : i8
}

// UNSTARTED: poison
llvm.func @unstarted() -> i8 {
  %one = llvm.mlir.constant(1 : i8) : i8
  %p = llvm.alloca %one x i8 : (i8) -> !llvm.ptr
  %early = llvm.load %p : !llvm.ptr -> i8
  llvm.intr.lifetime.start %p : !llvm.ptr
  llvm.return %early : i8
}

llvm.func @ended() {
  %one = llvm.mlir.constant(1 : i8) : i8
  %p = llvm.alloca %one x i8 : (i8) -> !llvm.ptr
  llvm.intr.lifetime.start %p : !llvm.ptr
  llvm.store %one, %p : i8, !llvm.ptr
  llvm.intr.lifetime.end %p : !llvm.ptr
  // ENDED: stack.mlir:[[@LINE+1]]:3: error: {{.*}}undefined
  llvm.store %one, %p : i8, !llvm.ptr
  llvm.return
}

// ALIGNED: 8
// MISALIGNED: not aligned as is assumed
llvm.func @aligned(%offset: i64) -> i64 {
  %true = llvm.mlir.constant(true) : i1
  %eight = llvm.mlir.constant(8 : i64) : i64
  %sixteen = llvm.mlir.constant(16 : i64) : i64
  %p = llvm.alloca %sixteen x i8 {alignment = 16} : (i64) -> !llvm.ptr
  %q = llvm.getelementptr %p[%offset] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  llvm.intr.assume %true ["align"(%q, %sixteen, %eight : !llvm.ptr, i64, i64), "nonnull"(%q : !llvm.ptr)] : i1
  llvm.return %offset : i64
}
