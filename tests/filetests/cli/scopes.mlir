// RUN: pebble-opt %s --mlir-print-local-scope --mlir-print-debuginfo | FileCheck %s --check-prefix=LOCAL
// RUN: pebble-opt %s -p 'builtin.module(func.func(cse,convert-arith-to-llvm))' -o %t \
// RUN:   --mlir-print-ir-after-all --mlir-print-ir-after-change --mlir-print-ir-module-scope 2>&1 | FileCheck %s

// LOCAL-NOT: #map
// LOCAL: attributes {map = affine_map<(d0) -> (d0)>}
// LOCAL-NEXT: arith.addi %arg0, %arg0 : i8 loc("sum")

// CHECK-NOT: (cse)
// CHECK: IR Dump After (convert-arith-to-llvm)
// CHECK-NEXT: module {
func.func @double(%a: i8) -> i8 attributes {map = affine_map<(d0) -> (d0)>} {
  %r = arith.addi %a, %a : i8 loc("sum")
  return %r : i8
}
