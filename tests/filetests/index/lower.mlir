// RUN: pebble-opt %s --convert-index-to-llvm=index-bitwidth=32 | FileCheck %s
// RUN: mlir-opt-22 %s --convert-index-to-llvm=index-bitwidth=32 | FileCheck %s

func.func @f(%x: index, %wide: i64) {
  // CHECK: %[[X:.+]] = builtin.unrealized_conversion_cast %arg0 : index to i32
  // CHECK-NEXT: %[[K:.+]] = llvm.mlir.constant(3 : i32) : i32
  %k = index.constant 0x100000003
  // CHECK-NEXT: llvm.mlir.constant(32 : i32) : i32
  %0 = index.sizeof
  // CHECK-NEXT: llvm.intr.umin(%[[X]], %[[K]])
  %1 = index.minu %x, %k
  // CHECK-NEXT: llvm.icmp "sle" %[[X]], %[[K]]
  %2 = index.cmp sle(%x, %k)
  // CHECK-NEXT: llvm.zext %[[X]] : i32 to i64
  %3 = index.castu %x : index to i64
  // CHECK-NEXT: llvm.trunc %arg1 : i64 to i32
  %4 = index.casts %wide : i64 to index
  return
}
