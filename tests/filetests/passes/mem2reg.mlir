// RUN: pebble-opt %s --mem2reg | FileCheck %s
// RUN: pebble-opt %s --mem2reg --validate --validate-timeout=0 -o %t 2>&1 | FileCheck %s --check-prefix=VALID

// VALID: validation: {{.*}} 0 invalid

// A local in a loop is zeroed each time, so it is not carried.
// CHECK-LABEL: func.func @regions
// CHECK-NOT: pebble.local
// CHECK: %[[R:.*]] = scf.for {{.*}} iter_args(%[[SUM:[a-z0-9]*]] = %{{[a-z0-9_]*}}) -> (i4)
// CHECK: scf.if
// CHECK: } else {
// CHECK-NEXT: scf.yield %[[SUM]]
// CHECK: return %[[R]]
func.func @regions(%n: i4, %c: i1) -> i4 {
  %one = arith.constant 1 : i4
  %sum = pebble.local : !pebble.ref<i4>
  scf.for %i = %one to %n step %one : i4 {
    %fresh = pebble.local : !pebble.ref<i4>
    %zero = pebble.load %fresh : i4
    pebble.store %i, %fresh : i4
    scf.if %c {
      %old = pebble.load %sum : i4
      %step = arith.addi %i, %zero : i4
      %new = arith.addi %old, %step : i4
      pebble.store %new, %sum : i4
    }
  }
  %r = pebble.load %sum : i4
  return %r : i4
}

// The second round frees the slot whose address the first held.
// CHECK-LABEL: llvm.func @branches
// CHECK-NOT: llvm.alloca
// CHECK: llvm.switch %arg0 : i4, ^bb2(%arg1 : i4) [
// CHECK-NEXT: 1: ^bb1,
// CHECK-NEXT: 2: ^bb2(%arg1 : i4)
// CHECK: llvm.br ^bb2(%arg0 : i4)
llvm.func @branches(%a: i4, %b: i4) -> i4 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %p = llvm.alloca %one x i4 : (i32) -> !llvm.ptr
  %pp = llvm.alloca %one x !llvm.ptr : (i32) -> !llvm.ptr
  llvm.store %p, %pp : !llvm.ptr, !llvm.ptr
  llvm.store %b, %p : i4, !llvm.ptr
  llvm.switch %a : i4, ^done [1: ^store, 2: ^done]
^store:
  %q = llvm.load %pp : !llvm.ptr -> !llvm.ptr
  llvm.store %a, %q : i4, !llvm.ptr
  llvm.br ^done
^done:
  %r = llvm.load %p : !llvm.ptr -> i4
  llvm.return %r : i4
}

// CHECK-LABEL: llvm.func @stays
// CHECK-COUNT-3: llvm.alloca
llvm.func @outside(!llvm.ptr)
llvm.func @stays(%a: i16) -> i8 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %escapes = llvm.alloca %one x i16 : (i32) -> !llvm.ptr
  %volatile = llvm.alloca %one x i16 : (i32) -> !llvm.ptr
  %two_types = llvm.alloca %one x i16 : (i32) -> !llvm.ptr
  llvm.call @outside(%escapes) : (!llvm.ptr) -> ()
  llvm.store volatile %a, %volatile : i16, !llvm.ptr
  llvm.store %a, %two_types : i16, !llvm.ptr
  %bits = llvm.load %two_types : !llvm.ptr -> i4
  %r = llvm.zext %bits : i4 to i8
  llvm.return %r : i8
}
