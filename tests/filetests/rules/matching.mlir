// RUN: pebble-opt %s --convert="rules=%S/matching.rules fold=0 legal=func,arith.xori,arith.shrui,arith.addf,arith.constant dynamic=arith.cmpi:i8|i1" \
// RUN:   | FileCheck %s
// RUN: pebble-opt %s --convert="rules=%S/matching.rules fold=0 mode=analysis" -o %t 2>&1 | FileCheck %s --check-prefix=WHY

// CHECK-LABEL: @repeated_value
// CHECK: %[[OTHER:.*]] = arith.addi
// CHECK-NEXT: return %arg0, %[[OTHER]]
// WHY: %y would stand for two different values
func.func @repeated_value(%x: index, %y: index) -> (index, index) {
  %d = arith.subi %x, %y overflow<nsw> : index
  %a = arith.addi %d, %y overflow<nuw> : index
  %b = arith.addi %d, %x : index
  return %a, %b : index, index
}

// CHECK-LABEL: @constants
// CHECK: arith.xori %arg0
// CHECK: arith.subi
// CHECK: arith.subi {{.*}} overflow<nsw>
// WHY: %ones is 2, not -1
// WHY: the overflowFlags of 'arith.subi' is #arith.overflow<nsw>, not #arith.overflow<none>
func.func @constants(%x: vector<2xi8>) {
  %ones = arith.constant dense<-1> : vector<2xi8>
  %twos = arith.constant dense<2> : vector<2xi8>
  %a = arith.subi %ones, %x : vector<2xi8>
  %b = arith.subi %twos, %x : vector<2xi8>
  %c = arith.subi %ones, %x overflow<nsw> : vector<2xi8>
  return
}

// CHECK-LABEL: @precondition
// CHECK: arith.shrui %arg0, %c100_i200
// CHECK-COUNT-3: arith.divui
// WHY: the precondition does not hold
// WHY: %c is not an integer constant
// WHY: that of an index is not known
func.func @precondition(%x: i200, %i: index) {
  %power = arith.constant 0x10000000000000000000000000 : i200
  %six = arith.constant 6 : i200
  %four = arith.constant 4 : index
  %a = arith.divui %x, %power : i200
  %b = arith.divui %x, %six : i200
  %c = arith.divui %x, %x : i200
  %d = arith.divui %i, %four : index
  return
}

// CHECK-LABEL: @two_types
// CHECK: arith.cmpi ult, %arg0, %arg1 : i8
// CHECK-NOT: arith.cmpi
func.func @two_types(%x: i8, %y: i8) -> i1 {
  %a = arith.extui %x : i8 to i32
  %b = arith.extui %y : i8 to i32
  %r = arith.cmpi ult, %a, %b : i32
  return %r : i1
}

// CHECK-LABEL: @floats
// CHECK: arith.addf %arg0, %arg0 : f16
// CHECK: arith.mulf
// WHY: the value of 'arith.constant' is 3.000000e+00 : f16, not 2.000000e+00 : f16
func.func @floats(%x: f16) {
  %two = arith.constant 2.0 : f16
  %three = arith.constant 3.0 : f16
  %a = arith.mulf %x, %two : f16
  %b = arith.mulf %x, %three : f16
  return
}
