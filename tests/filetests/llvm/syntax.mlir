// The operations and types whose syntax is written by hand, in both forms.
// RUN: pebble-opt %s | FileCheck %s
// RUN: pebble-opt %s --mlir-print-op-generic | pebble-opt | pebble-opt | FileCheck %s
// RUN: pebble-opt %s --mlir-print-op-generic | mlir-opt-22 | FileCheck %s

llvm.mlir.global private hidden thread_local unnamed_addr constant @counter(42 : i32) {addr_space = 0 : i32, alignment = 8 : i64, section="x", dso_local} : i32
llvm.mlir.global @text("ab")
llvm.mlir.global external @declared() : i32
llvm.mlir.global external @matrix(dense<1> : tensor<2x2xi32>) {addr_space=3:i32} : !llvm.array<2 x array<2 x i32>>
llvm.mlir.global internal @computed() : !llvm.ptr {
  %0 = llvm.mlir.addressof @counter : !llvm.ptr
  llvm.return %0 : !llvm.ptr
}
llvm.func @variadic(i32 {llvm.noundef}, ...) -> (i32 {llvm.noundef}) attributes {sym_visibility = "private", test.tag}
llvm.func @only_variadic(...)
llvm.func @returns_void() -> !llvm.void
llvm.func extern_weak protected local_unnamed_addr fastcc @keywords() vscale_range(1, 2) attributes {no_inline}
llvm.func @types(!llvm.struct<"a", (ptr, struct<"a">)>, !llvm.struct<"o", opaque>, !llvm.struct<packed ()>, !llvm.struct<"p", packed (i8)>, !llvm.ptr<0>, !llvm.ptr<3>, !llvm.target<"x", i32, !llvm.ptr, 1, 2>, !llvm.array<2 x vector<2x!llvm.ptr>>, !llvm.array<2 x !llvm.ptr>)
llvm.func internal @instructions(%a: i32, %p: !llvm.ptr, %x: f32, %v: vector<4xf32>, %c: i1, %s: !llvm.struct<(i32, array<2 x f32>)>) {
  %0 = llvm.alloca inalloca %a x i32 {alignment = 0, test.tag} : (i32) -> !llvm.ptr
  %1 = llvm.alloca %a x !llvm.ptr {alignment = 8} : (i32) -> !llvm.ptr
  %2 = llvm.getelementptr inbounds|nuw %p[%a, 1, -1] {test.tag} : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.struct<(i32, array<2 x f32>)>
  %3 = llvm.getelementptr nusw|nuw %p[1] : (!llvm.ptr) -> !llvm.ptr, !llvm.ptr
  %4 = llvm.call tail @variadic(%a, %x) vararg(!llvm.func<i32 (i32, ...)>) ["a"(%a, %x : i32, f32), "b"()] {fastmathFlags = #llvm.fastmath<fast>, no_unwind} : (i32 {llvm.noundef}, f32) -> (i32 {llvm.noundef})
  llvm.call fastcc %p(%a) [] : !llvm.ptr, (i32) -> ()
  %5 = llvm.fcmp "olt" %x, %x {fastmathFlags = #llvm.fastmath<nnan, ninf>} : f32
  %6 = llvm.extractvalue %s[1, 0] {test.tag} : !llvm.struct<(i32, array<2 x f32>)>
  %7 = llvm.insertvalue %6, %s[1, 0] : !llvm.struct<(i32, array<2 x f32>)>
  %8 = llvm.shufflevector %v, %v [0, -1] : vector<4xf32>
  %9 = llvm.load %p invariant dereferenceable<bytes = 4, mayBeNull = true> {alignment = 4} : !llvm.ptr -> !llvm.ptr
  %10 = llvm.inttoptr %a dereferenceable<bytes = 4> : i32 to !llvm.ptr
  llvm.intr.assume %c ["align"(%p, %a : !llvm.ptr, i32)] : i1
  llvm.intr.assume %c : i1
  %11 = "llvm.intr.abs"(%a) <{is_int_min_poison = true}> : (i32) -> i32
  %12 = llvm.add %a, %a overflow<nuw, nsw> : i32
  %13 = llvm.add %a, %a overflow<none> : i32
  %14 = llvm.select %c, %x, %x {fastmathFlags = #llvm.fastmath<nsz>} : i1, f32
  "llvm.intr.trap"() : () -> ()
  llvm.switch %a : i32, ^b(%a : i32) [ -1: ^c, 4294967294: ^b(%a : i32) ] {branch_weights = array<i32: 1,2,3>}
^b(%z: i32):
  llvm.switch %a : i32, ^c []
^c:
  llvm.switch %c : i1, ^c [ 1: ^d ]
^d:
  llvm.cond_br %c weights([1,2]), ^c, ^d
}

// CHECK: module {
// CHECK-NEXT: llvm.mlir.global private hidden thread_local unnamed_addr constant @counter(42 : i32) {addr_space = 0 : i32, alignment = 8 : i64, dso_local, section = "x"} : i32
// CHECK-NEXT: llvm.mlir.global external @text("ab") {addr_space = 0 : i32}
// CHECK-NEXT: llvm.mlir.global external @declared() {addr_space = 0 : i32} : i32
// CHECK-NEXT: llvm.mlir.global external @matrix(dense<1> : tensor<2x2xi32>) {addr_space = 3 : i32} : !llvm.array<2 x array<2 x i32>>
// CHECK-NEXT: llvm.mlir.global internal @computed() {addr_space = 0 : i32} : !llvm.ptr {
// CHECK-NEXT: %0 = llvm.mlir.addressof @counter : !llvm.ptr
// CHECK-NEXT: llvm.return %0 : !llvm.ptr
// CHECK-NEXT: }
// CHECK-NEXT: llvm.func @variadic(i32 {llvm.noundef}, ...) -> (i32 {llvm.noundef}) attributes {sym_visibility = "private", test.tag}
// CHECK-NEXT: llvm.func @only_variadic(...)
// CHECK-NEXT: llvm.func @returns_void()
// CHECK-NEXT: llvm.func extern_weak protected local_unnamed_addr fastcc @keywords() vscale_range(1, 2) attributes {no_inline}
// CHECK-NEXT: llvm.func @types(!llvm.struct<"a", (ptr, struct<"a">)>, !llvm.struct<"o", opaque>, !llvm.struct<packed ()>, !llvm.struct<"p", packed (i8)>, !llvm.ptr, !llvm.ptr<3>, !llvm.target<"x", i32, !llvm.ptr, 1, 2>, !llvm.array<2 x vector<2x!llvm.ptr>>, !llvm.array<2 x ptr>)
// CHECK-NEXT: llvm.func internal @instructions(%arg0: i32, %arg1: !llvm.ptr, %arg2: f32, %arg3: vector<4xf32>, %arg4: i1, %arg5: !llvm.struct<(i32, array<2 x f32>)>) {
// CHECK-NEXT: %0 = llvm.alloca inalloca %arg0 x i32 {test.tag} : (i32) -> !llvm.ptr
// CHECK-NEXT: %1 = llvm.alloca %arg0 x !llvm.ptr {alignment = 8 : i64} : (i32) -> !llvm.ptr
// CHECK-NEXT: %2 = llvm.getelementptr inbounds|nuw %arg1[%arg0, 1, -1] {test.tag} : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.struct<(i32, array<2 x f32>)>
// CHECK-NEXT: %3 = llvm.getelementptr nusw|nuw %arg1[1] : (!llvm.ptr) -> !llvm.ptr, !llvm.ptr
// CHECK-NEXT: %4 = llvm.call tail @variadic(%arg0, %arg2) vararg(!llvm.func<i32 (i32, ...)>) ["a"(%arg0, %arg2 : i32, f32), "b"()] {fastmathFlags = #llvm.fastmath<fast>, no_unwind} : (i32 {llvm.noundef}, f32) -> (i32 {llvm.noundef})
// CHECK-NEXT: llvm.call fastcc %arg1(%arg0) : !llvm.ptr, (i32) -> ()
// CHECK-NEXT: %5 = llvm.fcmp "olt" %arg2, %arg2 {fastmathFlags = #llvm.fastmath<nnan, ninf>} : f32
// CHECK-NEXT: %6 = llvm.extractvalue %arg5[1, 0] {test.tag} : !llvm.struct<(i32, array<2 x f32>)>
// CHECK-NEXT: %7 = llvm.insertvalue %6, %arg5[1, 0] : !llvm.struct<(i32, array<2 x f32>)>
// CHECK-NEXT: %8 = llvm.shufflevector %arg3, %arg3 [0, -1] : vector<4xf32>
// CHECK-NEXT: %9 = llvm.load %arg1 invariant dereferenceable<bytes = 4, mayBeNull = true> {alignment = 4 : i64} : !llvm.ptr -> !llvm.ptr
// CHECK-NEXT: %10 = llvm.inttoptr %arg0 dereferenceable<bytes = 4> : i32 to !llvm.ptr
// CHECK-NEXT: llvm.intr.assume %arg4 ["align"(%arg1, %arg0 : !llvm.ptr, i32)] : i1
// CHECK-NEXT: llvm.intr.assume %arg4 : i1
// CHECK-NEXT: %11 = "llvm.intr.abs"(%arg0) <{is_int_min_poison = true}> : (i32) -> i32
// CHECK-NEXT: %12 = llvm.add %arg0, %arg0 overflow<nsw, nuw> : i32
// CHECK-NEXT: %13 = llvm.add %arg0, %arg0 : i32
// CHECK-NEXT: %14 = llvm.select %arg4, %arg2, %arg2 {fastmathFlags = #llvm.fastmath<nsz>} : i1, f32
// CHECK-NEXT: llvm.intr.trap
// CHECK-NEXT: llvm.switch %arg0 : i32, ^bb1(%arg0 : i32) [
// CHECK-NEXT: -1: ^bb2,
// CHECK-NEXT: -2: ^bb1(%arg0 : i32)
// CHECK-NEXT: ] {branch_weights = array<i32: 1, 2, 3>}
// CHECK-NEXT: ^bb1(%15: i32):  // 2 preds: ^bb0, ^bb0
// CHECK-NEXT: llvm.switch %arg0 : i32, ^bb2 [
// CHECK-NEXT: ]
// CHECK-NEXT: ^bb2:  // 4 preds: ^bb0, ^bb1, ^bb2, ^bb3
// CHECK-NEXT: llvm.switch %arg4 : i1, ^bb2 [
// CHECK-NEXT: -1: ^bb3
// CHECK-NEXT: ]
// CHECK-NEXT: ^bb3:  // 2 preds: ^bb2, ^bb3
// CHECK-NEXT: llvm.cond_br %arg4 weights([1, 2]), ^bb2, ^bb3
// CHECK-NEXT: }
// CHECK-NEXT: }
