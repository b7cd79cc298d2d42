// RUN: pebble-opt %s | pebble-opt --emit=llvm | FileCheck %s
// RUN: pebble-opt %s --emit=llvm | opt-22 -passes=verify -disable-output

#file = #llvm.di_file<"a.c" in "/">
#function = #llvm.di_subprogram<scope = #file, name = "f">
#x = #llvm.di_local_variable<scope = #function, name = "x">

// CHECK: target datalayout = "e-p1:32:32:32:32"
module attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.endianness" = "little", !llvm.ptr<1> = dense<32> : vector<4xi64>>} {
llvm.mlir.global thread_local @own(0 : i32) : i32

llvm.func @f(%p: !llvm.ptr, %i: i32, %v: vector<2xi16>, %x: f32, %y: f64) {
  // CHECK: bb0:
  // CHECK-NEXT: addrspacecast ptr %v0 to ptr addrspace(1)
  llvm.intr.dbg.declare #x = %p : !llvm.ptr
  llvm.intr.dbg.value #x #llvm.di_expression<[DW_OP_deref]> = %p : !llvm.ptr
  llvm.intr.dbg.label #llvm.di_label<scope = #function, name = "here">
  %near = llvm.addrspacecast %p : !llvm.ptr to !llvm.ptr<1>
  // CHECK-NEXT: call ptr addrspace(1) @llvm.ptrmask.p1.i32(ptr addrspace(1) %v5, i32 %v1)
  %0 = llvm.intr.ptrmask %near, %i : (!llvm.ptr<1>, i32) -> !llvm.ptr<1>
  // CHECK-NEXT: call <2 x i2> @llvm.ucmp.v2i2.v2i16(
  %1 = llvm.intr.ucmp(%v, %v) : (vector<2xi16>, vector<2xi16>) -> vector<2xi2>
  // CHECK-NEXT: call i32 @llvm.expect.i32(
  %2 = llvm.intr.expect %i, %i : i32
  // CHECK-NEXT: call i1 @llvm.is.constant.f32(
  %3 = "llvm.intr.is.constant"(%x) : (f32) -> i1
  // CHECK-NEXT: call ptr @llvm.threadlocal.address.p0(ptr @own)
  %own = llvm.mlir.addressof @own : !llvm.ptr
  %4 = "llvm.intr.threadlocal.address"(%own) : (!llvm.ptr) -> !llvm.ptr
  // CHECK-NEXT: call nnan float @llvm.round(float %v3)
  // CHECK-NEXT: call double @llvm.round(double %v4)
  %5 = llvm.call_intrinsic "llvm.round"(%x) {fastmathFlags = #llvm.fastmath<nnan>} : (f32) -> f32
  %6 = llvm.call_intrinsic "llvm.round"(%y) : (f64) -> f64
  // CHECK-NEXT: call i32 asm sideeffect inteldialect "mov $0, $1", "=r,*m,~{memory}"(ptr elementtype(i32) %v0)
  %7 = llvm.inline_asm has_side_effects asm_dialect = intel operand_attrs = [{elementtype = i32}] "mov $0, $1", "=r,*m,~{memory}" %p : (!llvm.ptr) -> i32
  // CHECK-NEXT: atomicrmw volatile fmax ptr %v0, float %v3 syncscope("agent") release, align 8
  %8 = llvm.atomicrmw volatile fmax %p, %x syncscope("agent") release {alignment = 8} : !llvm.ptr, f32
  // CHECK-NEXT: call <2 x i16> @llvm.masked.load.v2i16.p0(ptr align 2 %v0, <2 x i1> <i1 true, i1 false>, <2 x i16> poison)
  // CHECK-NEXT: call void @llvm.masked.store.v2i16.p0(<2 x i16> %v2, ptr align 4 %v0, <2 x i1> <i1 true, i1 false>)
  %mask = llvm.mlir.constant(dense<[true, false]> : vector<2xi1>) : vector<2xi1>
  %9 = llvm.intr.masked.load %p, %mask {alignment = 2 : i32} : (!llvm.ptr, vector<2xi1>) -> vector<2xi16>
  llvm.intr.masked.store %v, %p, %mask {alignment = 4 : i32} : vector<2xi16>, vector<2xi1> into !llvm.ptr
  // CHECK-NEXT: call void @llvm.debugtrap()
  // CHECK-NEXT: call void @llvm.ubsantrap(i8 3)
  llvm.intr.debugtrap
  llvm.intr.ubsantrap <{failureKind = 3 : i8}>
  llvm.return
}
}
