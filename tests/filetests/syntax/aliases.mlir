// Aliases are expanded when read. Those that are printed are MLIR's, in its order.
//
// RUN: pebble-opt %s --allow-unregistered-dialect | FileCheck %s
// RUN: pebble-opt %s --allow-unregistered-dialect --mlir-print-debuginfo | FileCheck %s --check-prefix=LOC
// RUN: mlir-opt-22 %s --allow-unregistered-dialect --mlir-print-debuginfo -o %t
// RUN: pebble-opt %s --allow-unregistered-dialect --mlir-print-debuginfo | diff %t -
// RUN: mlir-opt-22 %s --allow-unregistered-dialect --mlir-print-debuginfo --mlir-print-op-generic -o %t
// RUN: pebble-opt %s --allow-unregistered-dialect --mlir-print-debuginfo --mlir-print-op-generic | diff %t -

// CHECK:      !tuple = tuple<i1,
// CHECK-NEXT: #map = affine_map<(d0) -> (d0 + 2)>
// CHECK-NEXT: #set = affine_set<(d0)[s0] : (d0 >= 0, s0 == 0)>
// CHECK-NEXT: module {
!word = i32
!wide = tuple<i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1>
#shifted = affine_map<(i) -> (i + 2)>
#early = loc("x":1:1)

// CHECK: func.func @f(%arg0: i32, %arg1: memref<2xf32, #map>, %arg2: !tuple) -> i32
// LOC:   func.func @f(%arg0: i32 loc("name"), %arg1: memref<2xf32, #map> loc("x":1:1),
func.func @f(%a: !word loc("name"), %b: memref<2xf32, #shifted> loc(#early), %c: !wide) -> !word {
  // CHECK: "t.op"() {in = #set}
  "t.op"() {in = affine_set<(i)[n] : (i >= 0, n == 0)>} : () -> () loc(#late)
  "t.op"() : () -> () loc(callsite(#early at "y":2:2 to :9))
  "t.op"() : () -> () loc("outer"("z":1:1 to 4:2))
  "t.op"() : () -> () loc(fused["x":1:1, unknown, fused["v":1:1, "x":1:1]])
  return %a : !word loc(unknown)
}

// LOC-DAG: = loc("y":2:2 to :9)
// LOC-DAG: = loc(fused<"why">[#loc{{[0-9]*}}, #loc{{[0-9]*}}])
#late = loc(fused<"why">[#early, "w":3:3])

// CHECK:      dense_resource<blob> : tensor<1xi32>
// CHECK:      dialect_resources: {
// CHECK-NEXT:   builtin: {
// CHECK-NEXT:     blob: "0x0400000001000000"
"t.op"() {a = dense_resource<blob> : tensor<1xi32>} : () -> ()
{-# dialect_resources: { builtin: { blob: "0x0400000001000000" } } #-}
