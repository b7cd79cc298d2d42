// RUN: pebble-opt %s --convert-to-llvm | FileCheck %s
// RUN: pebble-opt %s --convert-func-to-llvm=index-bitwidth=32 | FileCheck %s --check-prefix=NARROW
// RUN: pebble-opt %s --convert-to-llvm | mlir-opt-22

// CHECK: llvm.func @types(i64, i8, i8, !llvm.struct<(f32, f32)>, !llvm.ptr, vector<1xi64>, !llvm.array<2 x i64>)
// NARROW: llvm.func @types(i32, i8, i8, !llvm.struct<(f32, f32)>, !llvm.ptr, vector<1xi32>, !llvm.array<2 x i32>)
func.func private @types(index, ui8, f8E5M2, complex<f32>, () -> (), vector<index>, !llvm.array<2 x index>)

// CHECK: func.func private @left_alone(tensor<4xf32>)
func.func private @left_alone(tensor<4xf32>)

// CHECK-LABEL: llvm.func internal @attributes(%arg0: !llvm.ptr {llvm.byval = i64}) -> (i1 {llvm.zeroext})
// CHECK-SAME: attributes {dso_local, memory_effects = #llvm.memory_effects<other = none
// CHECK-SAME: my.note = 1 : i64}
func.func @attributes(%p: !llvm.ptr {llvm.byval = index}) -> (i1 {llvm.zeroext})
    attributes {llvm.linkage = #llvm.linkage<internal>, llvm.readnone, dso_local, my.note = 1} {
  %true = arith.constant true
  return %true : i1
}

// CHECK-LABEL: llvm.func @two_results(%arg0: i8, %arg1: f32) -> !llvm.struct<(i8, f32)>
// CHECK-NEXT: %0 = llvm.mlir.addressof @two_results
// CHECK-NEXT: %1 = llvm.call %0(%arg0, %arg1)
// CHECK-NEXT: %2 = llvm.extractvalue %1[0]
// CHECK-NEXT: %3 = llvm.extractvalue %1[1]
// CHECK-NEXT: %4 = llvm.mlir.poison
// CHECK-NEXT: %5 = llvm.insertvalue %2, %4[0]
// CHECK-NEXT: %6 = llvm.insertvalue %3, %5[1]
// CHECK-NEXT: llvm.return %6
func.func @two_results(%a: i8, %b: f32) -> (i8, f32) {
  %f = constant @two_results : (i8, f32) -> (i8, f32)
  %r:2 = call_indirect %f(%a, %b) : (i8, f32) -> (i8, f32)
  return %r#0, %r#1 : i8, f32
}

// CHECK: llvm.func @printf(!llvm.ptr, ...) -> i32
func.func private @printf(!llvm.ptr) -> i32 attributes {func.varargs = true}

// CHECK-LABEL: llvm.func @calls_variadic
// CHECK-NEXT: llvm.call @printf(%arg0) vararg(!llvm.func<i32 (ptr, ...)>)
// CHECK: ^bb1(%{{.*}}: i64): // no predecessors
func.func @calls_variadic(%format: !llvm.ptr) {
  %count = call @printf(%format) : (!llvm.ptr) -> i32
  return
^unreachable(%i: index):
  return
}
