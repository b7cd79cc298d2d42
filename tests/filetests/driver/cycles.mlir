// RUN: pebble-opt %s --split-input-file --convert-to-llvm --reconcile-unrealized-casts | FileCheck %s --implicit-check-not=arith. --implicit-check-not=unrealized

// The body of a module is a graph, so values may feed each other. Every such cycle must end.

// CHECK: module @ring_of_casts {
// CHECK-NEXT: }
module @ring_of_casts {
  %p = builtin.unrealized_conversion_cast %r : f32 to i32
  %q = builtin.unrealized_conversion_cast %p : i32 to i16
  %r = builtin.unrealized_conversion_cast %q : i16 to f32
}

// -----

// CHECK-LABEL: module @cast_of_itself {
// CHECK-NEXT: }
module @cast_of_itself {
  %p = builtin.unrealized_conversion_cast %p : i32 to i32
}

// -----

// CHECK-LABEL: module @ring_of_ops {
// CHECK-NEXT: %0 = llvm.xor %2, %1 : i64
// CHECK-NEXT: %1 = llvm.udiv %0, %2 : i64
// CHECK-NEXT: %2 = llvm.shl %1, %0 : i64
module @ring_of_ops {
  %p = arith.xori %r, %q : index
  %q = arith.divui %p, %r : index
  %r = arith.shli %q, %p : index
}

// -----

// CHECK-LABEL: module @folds_to_itself {
// CHECK: %1 = llvm.mul %1, %0 : i16
module @folds_to_itself {
  %one = arith.constant 1 : i16
  %p = arith.muli %one, %p : i16
}

// -----

// CHECK-LABEL: module @fold_to_each_other {
// CHECK: %1 = llvm.or %1, %0 : i16
module @fold_to_each_other {
  %zero = arith.constant 0 : i16
  %p = arith.ori %q, %zero : i16
  %q = arith.ori %p, %zero : i16
}
