// RUN: pebble-opt %s --convert-arith-to-llvm | FileCheck %s
// RUN: mlir-opt-22 %s --convert-arith-to-llvm | FileCheck %s

// CHECK-LABEL: @flags_and_attributes(
// CHECK-NEXT: %0 = llvm.add %arg0, %arg1 overflow<nsw> {note = 1 : i64} : i32
// CHECK-NEXT: %1 = llvm.sub %arg1, %0 overflow<nuw> : i32
// CHECK-NEXT: %2 = llvm.mul %1, %arg1 overflow<nsw, nuw> : i32
// CHECK-NEXT: %3 = llvm.shl %2, %arg1 overflow<nuw> : i32
// CHECK-NEXT: %4 = llvm.sdiv exact %3, %arg0 : i32
// CHECK-NEXT: %5 = llvm.lshr exact %4, %arg0 : i32
// CHECK-NEXT: %6 = llvm.trunc %5 overflow<nsw> : i32 to i8
// CHECK-NEXT: return %6 :
func.func @flags_and_attributes(%a: i32, %b: i32) -> i8 {
  %0 = arith.addi %a, %b overflow<nsw> {note = 1} : i32
  %1 = arith.subi %b, %0 overflow<nuw> : i32
  %2 = arith.muli %1, %b overflow<nsw, nuw> : i32
  %3 = arith.shli %2, %b overflow<nuw> : i32
  %4 = arith.divsi %3, %a exact : i32
  %5 = arith.shrui %4, %a exact : i32
  %6 = arith.trunci %5 overflow<nsw> : i32 to i8
  return %6 : i8
}

// CHECK-LABEL: @signedness(
// CHECK-NEXT: %0 = llvm.udiv %arg0, %arg1 : i8
// CHECK-NEXT: %1 = llvm.srem %0, %arg1 : i8
// CHECK-NEXT: %2 = llvm.urem %1, %arg1 : i8
// CHECK-NEXT: %3 = llvm.ashr %2, %arg1 : i8
// CHECK-NEXT: %4 = llvm.intr.smax(%3, %arg1) : (i8, i8) -> i8
// CHECK-NEXT: %5 = llvm.intr.umin(%4, %arg1) : (i8, i8) -> i8
// CHECK-NEXT: %6 = llvm.icmp "ule" %5, %arg0 : i8
// CHECK-NEXT: %7 = llvm.select %6, %5, %arg1 : i1, i8
// CHECK-NEXT: return %7 :
func.func @signedness(%a: i8, %b: i8) -> i8 {
  %0 = arith.divui %a, %b : i8
  %1 = arith.remsi %0, %b : i8
  %2 = arith.remui %1, %b : i8
  %3 = arith.shrsi %2, %b : i8
  %4 = arith.maxsi %3, %b : i8
  %5 = arith.minui %4, %b : i8
  %6 = arith.cmpi ule, %5, %a : i8
  %7 = arith.select %6, %5, %b : i8
  return %7 : i8
}

// CHECK-LABEL: @ceildivsi(
// CHECK-NEXT: %0 = llvm.mlir.constant(0 : i32) : i32
// CHECK-NEXT: %1 = llvm.mlir.constant(1 : i32) : i32
// CHECK-NEXT: %2 = llvm.sdiv %arg0, %arg1 : i32
// CHECK-NEXT: %3 = llvm.mul %2, %arg1 : i32
// CHECK-NEXT: %4 = llvm.icmp "ne" %arg0, %3 : i32
// CHECK-NEXT: %5 = llvm.icmp "slt" %arg0, %0 : i32
// CHECK-NEXT: %6 = llvm.icmp "slt" %arg1, %0 : i32
// CHECK-NEXT: %7 = llvm.icmp "eq" %5, %6 : i1
// CHECK-NEXT: %8 = llvm.and %4, %7 : i1
// CHECK-NEXT: %9 = llvm.add %2, %1 : i32
// CHECK-NEXT: %10 = llvm.select %8, %9, %2 : i1, i32
// CHECK-NEXT: return %10 :
func.func @ceildivsi(%a: i32, %b: i32) -> i32 {
  %0 = arith.ceildivsi %a, %b : i32
  return %0 : i32
}

// CHECK-LABEL: @ceildivui(
// CHECK-NEXT: %0 = llvm.mlir.constant(0 : i32) : i32
// CHECK-NEXT: %1 = llvm.icmp "eq" %arg0, %0 : i32
// CHECK-NEXT: %2 = llvm.mlir.constant(1 : i32) : i32
// CHECK-NEXT: %3 = llvm.sub %arg0, %2 : i32
// CHECK-NEXT: %4 = llvm.udiv %3, %arg1 : i32
// CHECK-NEXT: %5 = llvm.add %4, %2 : i32
// CHECK-NEXT: %6 = llvm.select %1, %0, %5 : i1, i32
// CHECK-NEXT: return %6 :
func.func @ceildivui(%a: i32, %b: i32) -> i32 {
  %0 = arith.ceildivui %a, %b : i32
  return %0 : i32
}

// The operations of an expansion fold in their turn: the divisor is known to be positive.
// CHECK-LABEL: @floordivsi_by_constant(
// CHECK-NEXT: %0 = llvm.mlir.constant(dense<3> : vector<2xi8>) : vector<2xi8>
// CHECK-NEXT: %1 = llvm.sdiv %arg0, %0 : vector<2xi8>
// CHECK-NEXT: %2 = llvm.mul %1, %0 : vector<2xi8>
// CHECK-NEXT: %3 = llvm.icmp "ne" %arg0, %2 : vector<2xi8>
// CHECK-NEXT: %4 = llvm.mlir.constant(dense<0> : vector<2xi8>) : vector<2xi8>
// CHECK-NEXT: %5 = llvm.icmp "slt" %arg0, %4 : vector<2xi8>
// CHECK-NEXT: %6 = llvm.mlir.constant(dense<false> : vector<2xi1>) : vector<2xi1>
// CHECK-NEXT: %7 = llvm.icmp "ne" %5, %6 : vector<2xi1>
// CHECK-NEXT: %8 = llvm.and %3, %7 : vector<2xi1>
// CHECK-NEXT: %9 = llvm.mlir.constant(dense<-1> : vector<2xi8>) : vector<2xi8>
// CHECK-NEXT: %10 = llvm.add %1, %9 : vector<2xi8>
// CHECK-NEXT: %11 = llvm.select %8, %10, %1 : vector<2xi1>, vector<2xi8>
// CHECK-NEXT: return %11 :
func.func @floordivsi_by_constant(%a: vector<2xi8>) -> vector<2xi8> {
  %three = arith.constant dense<3> : vector<2xi8>
  %0 = arith.floordivsi %a, %three : vector<2xi8>
  return %0 : vector<2xi8>
}

// CHECK-LABEL: @addui_extended(
// CHECK-NEXT: %0 = "llvm.intr.uadd.with.overflow"(%arg0, %arg1) : (vector<4xi8>, vector<4xi8>) -> !llvm.struct<(vector<4xi8>, vector<4xi1>)>
// CHECK-NEXT: %1 = llvm.extractvalue %0[0] : !llvm.struct<(vector<4xi8>, vector<4xi1>)>
// CHECK-NEXT: %2 = llvm.extractvalue %0[1] : !llvm.struct<(vector<4xi8>, vector<4xi1>)>
// CHECK-NEXT: return %2 :
func.func @addui_extended(%a: vector<4xi8>, %b: vector<4xi8>) -> vector<4xi1> {
  %sum, %overflow = arith.addui_extended %a, %b : vector<4xi8>, vector<4xi1>
  return %overflow : vector<4xi1>
}

// CHECK-LABEL: @mulsi_extended(
// CHECK-NEXT: %0 = llvm.sext %arg0 : i64 to i128
// CHECK-NEXT: %1 = llvm.sext %arg1 : i64 to i128
// CHECK-NEXT: %2 = llvm.mul %0, %1 : i128
// CHECK-NEXT: %3 = llvm.trunc %2 : i128 to i64
// CHECK-NEXT: %4 = llvm.mlir.constant(64 : i128) : i128
// CHECK-NEXT: %5 = llvm.lshr %2, %4 : i128
// CHECK-NEXT: %6 = llvm.trunc %5 : i128 to i64
// CHECK-NEXT: return %3, %6 :
func.func @mulsi_extended(%a: i64, %b: i64) -> (i64, i64) {
  %low, %high = arith.mulsi_extended %a, %b : i64
  return %low, %high : i64, i64
}

// CHECK-LABEL: @tensors_stay(
// CHECK-NEXT: %0 = arith.addi %arg0, %arg1 : tensor<?xi32>
// CHECK-NEXT: return %0 :
func.func @tensors_stay(%a: tensor<?xi32>, %b: tensor<?xi32>) -> tensor<?xi32> {
  %0 = arith.addi %a, %b : tensor<?xi32>
  return %0 : tensor<?xi32>
}
