// RUN: pebble-opt %s --convert-func-to-llvm | FileCheck %s
// RUN: mlir-opt-22 %s --convert-func-to-llvm | FileCheck %s

// CHECK: llvm.func @nested(!llvm.struct<"_Converted.outer", packed (array<2 x struct<"_Converted.inner", (i8, i64)>>, struct<"plain", (i8)>)>)
func.func private @nested(!llvm.struct<"outer", packed (array<2 x struct<"inner", (i8, index)>>, struct<"plain", (i8)>)>)
