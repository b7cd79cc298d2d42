// RUN: pebble-opt %s --convert-pebble-to-llvm | FileCheck %s
// RUN: pebble-opt %s --convert-pebble-to-llvm=allow-pattern-rollback=0 | FileCheck %s
// RUN: pebble-opt %s --convert-pebble-to-llvm=illegal=llvm.intr.sadd.with.overflow \
// RUN:   | FileCheck %s --check-prefix=PORTABLE
// RUN: pebble-opt %s --convert-pebble-to-llvm | mlir-translate-22 --mlir-to-llvmir

// CHECK-LABEL: llvm.func @add
// CHECK: llvm.intr.sadd.with.overflow
// CHECK: llvm.call @pebble_trap
// CHECK-NEXT: llvm.unreachable
// PORTABLE-LABEL: llvm.func @add
// PORTABLE-NOT: with.overflow
// PORTABLE: llvm.add
// PORTABLE: llvm.call @pebble_trap
func.func @add(%a: i64, %b: i64) -> i64 {
  %r = pebble.add %a, %b : i64
  return %r : i64
}

// CHECK-LABEL: llvm.func @halve
// CHECK-NEXT: llvm.mlir.constant
// CHECK-NEXT: llvm.sdiv
// CHECK-NEXT: llvm.return
func.func @halve(%a: i64) -> i64 {
  %two = pebble.const 2 : i64
  %r = pebble.div %a, %two : i64
  return %r : i64
}

// CHECK-LABEL: llvm.func @a_million
// CHECK: llvm.alloca {{.*}} x !llvm.array<8000000 x i8>
// CHECK: llvm.br
// CHECK-NOT: llvm.alloca
// CHECK: llvm.intr.memset
// CHECK-NEXT: llvm.mlir.constant(8000000 : i64)
// CHECK-NEXT: llvm.intr.memmove
// CHECK-NEXT: llvm.br
func.func @a_million(%from: !pebble.ref<!pebble.array<1000000 x i64>>) {
  cf.br ^loop
^loop:
  %to = pebble.local : !pebble.ref<!pebble.array<1000000 x i64>>
  pebble.copy %from, %to : !pebble.array<1000000 x i64>
  cf.br ^loop
}

// CHECK-LABEL: llvm.func @whole_bytes
// CHECK-NEXT: llvm.zext %arg1 : i13 to i16
// CHECK-NEXT: llvm.store
// CHECK-NEXT: llvm.load %arg0 : !llvm.ptr -> i16
// CHECK-NEXT: llvm.trunc
func.func @whole_bytes(%p: !pebble.ref<i13>, %a: i13) -> i13 {
  pebble.store %a, %p : i13
  %r = pebble.load %p : i13
  return %r : i13
}

// CHECK-LABEL: llvm.func @select(%arg0: i1, %arg1: !llvm.ptr, %arg2: i64, %arg3: !llvm.ptr, %arg4: i64) -> !llvm.struct<(ptr, i64)>
// CHECK-NEXT: llvm.select %arg0, %arg1, %arg3
// CHECK-NEXT: llvm.select %arg0, %arg2, %arg4
func.func @select(%c: i1, %s: !pebble.str, %t: !pebble.str) -> !pebble.str {
  %r = arith.select %c, %s, %t : !pebble.str
  return %r : !pebble.str
}

// CHECK-LABEL: llvm.func @poison
// CHECK-NEXT: llvm.mlir.poison : !llvm.ptr
// CHECK-NEXT: llvm.mlir.poison : i64
func.func @poison() -> !pebble.str {
  %r = ub.poison : !pebble.str
  return %r : !pebble.str
}
