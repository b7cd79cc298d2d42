// RUN: pebble-opt %s --emit=llvm | FileCheck %s
// RUN: pebble-opt %s --emit=llvm | opt-22 -passes=verify -disable-output

// CHECK: %"a pair" = type <{ i8, ptr }>

// Quotes, backslashes and line breaks stay text.
// CHECK: @"say \22hi\22\0A" = private unnamed_addr constant [5 x i8] c"%\22\5C\0A\00"
llvm.mlir.global private unnamed_addr constant @"say \"hi\"\n"("%\"\\\n\00")
// CHECK: @"0" = external global i32
llvm.mlir.global @"0"() : i32
// CHECK: @matrix = internal global [2 x [2 x i8]] {{\[}}[2 x i8] [i8 1, i8 2], [2 x i8] [i8 3, i8 -4]], align 16
llvm.mlir.global internal @matrix(dense<[[1, 2], [3, -4]]> : tensor<2x2xi8>) {alignment = 16} : !llvm.array<2 x array<2 x i8>>
// CHECK: @huge = global [1000000000 x i64] zeroinitializer
llvm.mlir.global @huge(dense<0> : tensor<1000000000xi64>) : !llvm.array<1000000000 x i64>
// CHECK: @signalling = global float 0x7FF0000020000000
llvm.mlir.global @signalling(0x7F800001 : f32) : f32
// CHECK: @quad = global fp128 0xL00000000000000003FFF000000000000
llvm.mlir.global @quad(1.0 : f128) : f128
// CHECK: @complex = global [2 x { i8, i8 }] [{ i8, i8 } { i8 1, i8 2 }, { i8, i8 } { i8 3, i8 4 }]
llvm.mlir.global @complex(dense<[(1, 2), (3, 4)]> : tensor<2xcomplex<i8>>) : !llvm.array<2 x struct<(i8, i8)>>

// CHECK: @computed = global %"a pair" <{ i8 2, ptr getelementptr inbounds (i8, ptr @matrix, i32 3) }>
llvm.mlir.global @computed() : !llvm.struct<"a pair", packed (i8, ptr)> {
  %one = llvm.mlir.constant(1 : i8) : i8
  %two = llvm.mlir.constant(2 : i8) : i8
  %matrix = llvm.mlir.addressof @matrix : !llvm.ptr
  %last = llvm.getelementptr inbounds %matrix[3] : (!llvm.ptr) -> !llvm.ptr, i8
  %0 = llvm.mlir.undef : !llvm.struct<"a pair", packed (i8, ptr)>
  %1 = llvm.insertvalue %one, %0[0] : !llvm.struct<"a pair", packed (i8, ptr)>
  %2 = llvm.insertvalue %last, %1[1] : !llvm.struct<"a pair", packed (i8, ptr)>
  %3 = llvm.insertvalue %two, %2[0] : !llvm.struct<"a pair", packed (i8, ptr)>
  llvm.return %3 : !llvm.struct<"a pair", packed (i8, ptr)>
}

// CHECK: declare noundef i32 @printf(ptr captures(none), ...) nounwind cold "key"="value"
llvm.func @printf(!llvm.ptr {llvm.nocapture}, ...) -> (i32 {llvm.noundef})
    attributes {no_unwind, passthrough = ["cold", ["key", "value"]]}

// Two edges into one block need two predecessors. A repeated case, and a block that nothing reaches, go.
// CHECK-LABEL: define internal fastcc i32 @edges(i1 %v0, i32 %v1) {
// CHECK-NEXT: bb0:
// CHECK-NEXT:   br i1 %v0, label %bb1, label %bb0.1
// CHECK-NEXT: bb0.1:
// CHECK-NEXT:   br label %bb1
// CHECK-NEXT: bb1:
// CHECK-NEXT:   %v2 = phi i32 [ %v1, %bb0 ], [ 7, %bb0.1 ], [ %v2, %bb1 ]
// CHECK-NEXT:   switch i32 %v2, label %bb2 [
// CHECK-NEXT:     i32 1, label %bb1
// CHECK-NEXT:     i32 2, label %bb1.3
// CHECK-NEXT:   ]
// CHECK-NEXT: bb1.3:
// CHECK-NEXT:   br label %bb2
// CHECK-NEXT: bb2:
// CHECK-NEXT:   %v3 = phi i32 [ %v2, %bb1 ], [ 7, %bb1.3 ]
// CHECK-NEXT:   ret i32 %v3
// CHECK-NEXT: }
llvm.func internal fastcc @edges(%c: i1, %a: i32) -> i32 {
  %seven = llvm.mlir.constant(7 : index) : i32
  llvm.cond_br %c, ^loop(%a : i32), ^loop(%seven : i32)
^unreached:
  llvm.br ^done(%a : i32)
^loop(%x: i32):
  llvm.switch %x : i32, ^done(%x : i32) [1: ^loop(%x : i32), 1: ^unreached, 2: ^done(%seven : i32)]
^done(%result: i32):
  llvm.return %result : i32
}

// CHECK-LABEL: define void @instructions(
llvm.func @instructions(%a: i8, %p: !llvm.ptr, %v: vector<2xf32>, %c: i1) {
  // CHECK: = shl nuw nsw i8 %v0, %v0
  %0 = llvm.shl %a, %a overflow<nsw, nuw> : i8
  // CHECK: = zext nneg i8 %v0 to i64
  %1 = llvm.zext nneg %a : i8 to i64
  // CHECK: = fcmp nnan true <2 x float> %v2, splat (float 0x3FF8000000000000)
  %splat = llvm.mlir.constant(dense<1.5> : vector<2xf32>) : vector<2xf32>
  %2 = llvm.fcmp "_true" %v, %splat {fastmathFlags = #llvm.fastmath<nnan>} : vector<2xf32>
  // CHECK: = select i1 %v3, i8 %v0, i8 %v0
  %3 = llvm.select %c, %a, %a {fastmathFlags = #llvm.fastmath<nnan>} : i1, i8
  // CHECK: = shufflevector <2 x float> %v2, <2 x float> %v2, <3 x i32> <i32 3, i32 poison, i32 0>
  %4 = llvm.shufflevector %v, %v [3, -1, 0] : vector<2xf32>
  // CHECK: = load atomic volatile i8, ptr %v1 syncscope("singlethread") acquire, align 1
  %5 = llvm.load volatile %p atomic syncscope("singlethread") acquire {alignment = 1} : !llvm.ptr -> i8
  // CHECK: = tail call i32 (ptr, ...) @printf(ptr %v1, i8 signext %v0)
  %6 = llvm.call tail @printf(%p, %a) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i8 {llvm.signext}) -> i32
  // CHECK: = call nsz <2 x float> @llvm.maxnum.v2f32(<2 x float> %v2, <2 x float> %v2)
  %7 = llvm.intr.maxnum(%v, %v) {fastmathFlags = #llvm.fastmath<nsz>} : (vector<2xf32>, vector<2xf32>) -> vector<2xf32>
  // CHECK: call void @llvm.memset.p0.i64(ptr %v1, i8 %v0, i64 %v5, i1 false)
  "llvm.intr.memset"(%p, %a, %1) <{isVolatile = false}> : (!llvm.ptr, i8, i64) -> ()
  llvm.return
}
// CHECK: declare <2 x float> @llvm.maxnum.v2f32(<2 x float>, <2 x float>)
// CHECK: declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
