// RUN: pebble-opt %s --emit=llvm | FileCheck %s
// RUN: pebble-opt %s --emit=llvm | opt-22 -passes=verify -disable-output
// RUN: pebble-opt %s --emit=llvm | pebble-opt - | FileCheck %s --check-prefix=READ

// A long literal struct is spelled out once. A short one keeps its form, which intrinsics need.
!row = !llvm.struct<(i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64)>
!wide = !llvm.struct<(!row, !row, !row, !row, !row, !row, !row, !row, !row, !row, !row, !row, !row, !row)>

// CHECK: %0 = type { { i64, i64,
// CHECK: %"0" = type { %0 }
// CHECK: define { i64, i64, {{.*}} } @row(%"0" %v0)
// CHECK: %v1 = extractvalue %"0" %v0, 0
// CHECK: %v2 = extractvalue %0 %v1, 3
// READ: llvm.func @row(
llvm.func @row(%outer: !llvm.struct<"0", (!wide)>) -> !row {
  %wide = llvm.extractvalue %outer[0] : !llvm.struct<"0", (!wide)>
  %row = llvm.extractvalue %wide[3] : !wide
  llvm.return %row : !row
}
