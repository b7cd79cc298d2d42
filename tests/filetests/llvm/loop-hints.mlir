// RUN: pebble-opt %s --convert-pebble-to-llvm --emit=llvm | FileCheck %s

// The hint of a structured loop reaches its back edge.
// CHECK: br label %bb1, !llvm.loop [[LOOP:![0-9]+]]
// CHECK: [[HINT:![0-9]+]] = !{!"llvm.loop.interleave.count", i32 2}
// CHECK: [[LOOP]] = distinct !{[[LOOP]], [[HINT]]}
func.func @count(%from: index, %to: index, %step: index) {
  scf.for %i = %from to %to step %step {
  } {llvm.loop_annotation = #llvm.loop_annotation<interleave = <count = 2>>}
  return
}
