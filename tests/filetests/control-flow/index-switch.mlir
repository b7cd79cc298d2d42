// All 64 bits of the operand are compared. MLIR compares 32, and takes 5 for 2^36 + 5.
// RUN: pebble-opt %s --convert-scf-to-cf | FileCheck %s

// CHECK-LABEL: func.func @wide_case(
// CHECK-NEXT:    %0 = arith.index_cast %arg0 : index to i64
// CHECK-NEXT:    cf.switch %0 : i64, [
// CHECK-NEXT:      default: ^bb2,
// CHECK-NEXT:      68719476741: ^bb1
// CHECK-NEXT:    ]
// CHECK-NEXT:  ^bb1:
// CHECK-NEXT:    cf.br ^bb3(%arg1 : i8)
// CHECK-NEXT:  ^bb2:
// CHECK-NEXT:    cf.br ^bb3(%arg2 : i8)
func.func @wide_case(%n: index, %a: i8, %b: i8) -> i8 {
  %r = scf.index_switch %n -> i8
  case 68719476741 { scf.yield %a : i8 }
  default { scf.yield %b : i8 }
  return %r : i8
}
