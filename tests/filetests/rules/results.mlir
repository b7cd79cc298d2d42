// RUN: pebble-opt %s --canonicalize=rules=%S/matching.rules | FileCheck %s
// RUN: pebble-opt %s --convert="rules=%S/matching.rules legal=arith illegal=arith.addui_extended" | FileCheck %s
// CHECK: %[[SUM:.*]] = arith.addi %arg0, %arg1 : i8
// CHECK: %[[CARRY:.*]] = arith.cmpi ult, %[[SUM]], %arg0 : i8
// CHECK: return %[[SUM]], %[[CARRY]]

func.func @f(%x: i8, %y: i8) -> (i8, i1) {
  %sum, %carry = arith.addui_extended %x, %y : i8, i1
  return %sum, %carry : i8, i1
}
