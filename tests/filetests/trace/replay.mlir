// The trace for the Lean model. `.ci/proof` replays it; this needs only Rust.

// RUN: pebble-opt %s --convert="patterns=arith-to-llvm legal=llvm,func" --trace=replay --trace-file=- -o /dev/null | FileCheck %s
// CHECK: "format":"pebble-replay","version":1
// CHECK-SAME: "step":{"started":{"worklist":[0,1,2,3]}}
// CHECK-SAME: "create":{"op":{"name":"llvm.add"
// CHECK-SAME: "replace":{"id":2,"values":[{"owner":{"op":{"id":4}},"index":0}]}
// CHECK-SAME: "finished":{"succeeded":true,"restored":false}
// CHECK-NOT: unrealized_conversion_cast
// CHECK-SAME: "unmodelled":null

// RUN: pebble-opt %s --convert="patterns=arith-to-llvm legal=llvm,func rollback=0" --trace=replay --trace-file=- -o /dev/null | FileCheck %s --check-prefix=OUTSIDE
// OUTSIDE: "unmodelled":"a conversion without rollback"
func.func @f(%i: index) -> index {
  %twice = arith.addi %i, %i : index
  return %twice : index
}
