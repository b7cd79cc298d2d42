// RUN: pebble-opt %s --emit=llvm --split-input-file --verify-diagnostics

llvm.func @f(%a: i32) {
  // expected-error @+1 {{needs a result that is narrower}}
  %0 = llvm.trunc %a : i32 to i64
  llvm.return
}

// -----

llvm.func @f(%a: i32) {
  // expected-error @+1 {{changes the number of bits}}
  %0 = llvm.bitcast %a : i32 to f64
  llvm.return
}

// -----

llvm.func @f(%v: vector<2xi32>) {
  // expected-error @+1 {{needs as many lanes}}
  %0 = llvm.sitofp %v : vector<2xi32> to f32
  llvm.return
}

// -----

llvm.func @f(%v: vector<2xi32>) {
  // expected-error @+1 {{picks lane 4}}
  %0 = llvm.shufflevector %v, %v [4] : vector<2xi32>
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @+1 {{a power of 2}}
  %0 = llvm.load %p {alignment = 3} : !llvm.ptr -> i32
  llvm.return
}

// -----

llvm.func @f(%a: i32) {
  // expected-error @+1 {{a struct of that type and i1}}
  %0 = "llvm.intr.sadd.with.overflow"(%a, %a) : (i32, i32) -> i32
  llvm.return
}

// -----

// expected-error @+1 {{holds a zero byte}}
llvm.func @"a\00b"()

// -----

// expected-error @+1 {{for its intrinsics}}
llvm.func @llvm.mine() { llvm.return }

// -----

// expected-error @+1 {{which LLVM IR does not have}}
llvm.mlir.global @g() : !llvm.array<2 x index>

// -----

// expected-error @+1 {{cannot be exported as 'f32'}}
llvm.mlir.global @g(1 : i32) : f32

// -----

// expected-error @+1 {{a second body}}
llvm.func @f(!llvm.struct<"s", (i8)>, !llvm.struct<"s", (i32)>)

// -----

// expected-error @+1 {{members in all}}
llvm.mlir.global @g(dense<1> : tensor<1000000000000xi8>) : !llvm.array<1000000000000 x i8>

// -----

// expected-error @+1 {{cannot be exported as '!llvm.array<2 x i8>'}}
llvm.mlir.global @g(dense<[1, 2, 3]> : tensor<3xi8>) : !llvm.array<2 x i8>

// -----

llvm.mlir.global @g() : i8 {
  %two = llvm.mlir.constant(2 : i8) : i8
  // expected-error @+1 {{has no form as an LLVM constant}}
  %four = llvm.mul %two, %two : i8
  llvm.return %four : i8
}

// -----

// expected-error @+1 {{which LLVM IR does not have}}
llvm.func @f() -> vector<[8589934592]xi1>

// -----

// expected-error @+1 {{cannot have a value of type '!llvm.token'}}
llvm.func @f(!llvm.token)

// -----

// expected-error @+1 {{cannot have a value of type}}
llvm.func @f(!llvm.struct<"s", opaque>)

// -----

// expected-error @+1 {{which LLVM IR does not have}}
llvm.func @f(!llvm.target<"aarch64.svcount", 1>)

// -----

llvm.func @f(%n: i32) {
  // expected-error @+1 {{which has none}}
  %0 = llvm.alloca %n x !llvm.array<2 x struct<"s", opaque>> : (i32) -> !llvm.ptr
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @+1 {{in its base's address space}}
  %0 = llvm.getelementptr %p[1] : (!llvm.ptr) -> !llvm.ptr<1>, i8
  llvm.return
}

// -----

llvm.func @f(%v: vector<2xi8>) {
  // expected-error @+1 {{the length of its mask}}
  %0 = "llvm.shufflevector"(%v, %v) <{mask = array<i32: 0>}> : (vector<2xi8>, vector<2xi8>) -> vector<2xi8>
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @+1 {{other than 0 to be atomic}}
  %0 = llvm.load %p atomic monotonic {alignment = 0} : !llvm.ptr -> i32
  llvm.return
}

// -----

// expected-error @+1 {{whose bounds are equal}}
llvm.func @f() -> (i16 {llvm.range = #llvm.constant_range<i16, -1, -1>})

// -----

// expected-error @+1 {{as wide as 'i32'}}
llvm.func @f(i32 {llvm.range = #llvm.constant_range<i8, 0, 1>})

// -----

// expected-error @+1 {{both 'signext' and 'zeroext'}}
llvm.func @f(i8 {llvm.signext, llvm.zeroext})

// -----

// expected-error @+1 {{only on the first or second parameter}}
llvm.func @f(i8, i8, !llvm.ptr {llvm.sret = i8})

// -----

// expected-error @+1 {{as 'llvm.byval'}}
llvm.func @f(!llvm.ptr {llvm.byval = !llvm.array<1073741824 x i32>})

// -----

llvm.func @f(%p: !llvm.ptr, %x: i8) {
  // expected-error @+1 {{'llvm.nonnull' on a parameter of type 'i8'}}
  llvm.call %p(%x) : !llvm.ptr, (i8 {llvm.nonnull}) -> ()
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @+1 {{must be compatible with its caller's}}
  llvm.call musttail %p() : !llvm.ptr, () -> ()
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @+1 {{only one "deopt" bundle}}
  llvm.call %p() ["deopt"(), "deopt"()] : !llvm.ptr, () -> ()
  llvm.return
}

// -----

llvm.func @f(%c: i1) {
  // expected-error @+1 {{cannot assume "align"}}
  llvm.intr.assume %c ["align"(%c : i1)] : i1
  llvm.return
}

// -----

// expected-error @+1 {{its calling convention does not allow}}
llvm.func fastcc @f(i8, ...)

// -----

// expected-error @+1 {{both 'alwaysinline' and 'noinline'}}
llvm.func @f() attributes {no_inline, passthrough = ["alwaysinline"]}

// -----

// expected-error @+1 {{cannot have "frame-pointer" = "some"}}
llvm.func @f() attributes {passthrough = [["frame-pointer", "some"]]}

// -----

// expected-error @+1 {{in rising order}}
llvm.func @f() vscale_range(4, 2)

// -----

// expected-error @+1 {{cannot have a body with}}
llvm.func extern_weak @f() { llvm.return }

// -----

// expected-error @+1 {{is not in the module}}
llvm.func @f() attributes {personality = @missing} { llvm.return }

// -----

// expected-error @+1 {{a zero-initialized variable}}
llvm.mlir.global common constant @g(0 : i8) : i8

// -----

// expected-error @+1 {{cannot have the type}}
llvm.mlir.global @g() : !llvm.array<2 x vector<[4]xi8>>

// -----

// expected-error @+1 {{an 'appending' array}}
llvm.mlir.global @llvm.used(0 : i8) : i8

// -----

// expected-error @+1 {{whose part 'i64:24'}}
module attributes {llvm.data_layout = "e-i64:24"} {}

// -----

llvm.func @llvm.sqrt.f32(i8)
llvm.func @f(%x: i8) {
  // expected-error @+1 {{does not fit the signature}}
  llvm.call @llvm.sqrt.f32(%x) : (i8) -> ()
  llvm.return
}

// -----

llvm.func @llvm.x86.sse2.clflush()
llvm.func @f() {
  // expected-error @+1 {{which only mlir-translate can export}}
  llvm.call @llvm.x86.sse2.clflush() : () -> ()
  llvm.return
}

// -----

llvm.func @fmodf() { llvm.return }
llvm.func @f(%x: f32) {
  // expected-error @+1 {{needs the C library's @fmodf}}
  %0 = llvm.frem %x, %x : f32
  llvm.return
}

// -----

llvm.mlir.global @g() : i64 {
  %two = llvm.mlir.constant(2 : i8) : i8
  // expected-error @+1 {{needs a result that is narrower}}
  %wide = llvm.trunc %two : i8 to i64
  llvm.return %wide : i64
}

// -----

llvm.func @f(%x: i8) {
  // expected-error @+1 {{an even number of bytes}}
  %0 = llvm.intr.bswap(%x) : (i8) -> i8
  llvm.return
}

// -----

llvm.func @f(%x: i8) {
  // expected-error @+1 {{at least two bits}}
  %0 = llvm.intr.scmp(%x, %x) : (i8, i8) -> i1
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr, %x: i8) {
  // expected-error @+1 {{as wide as an address}}
  %0 = llvm.intr.ptrmask %p, %x : (!llvm.ptr, i8) -> !llvm.ptr
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @+1 {{the result of an 'llvm.alloca'}}
  llvm.intr.lifetime.end %p : !llvm.ptr
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @+1 {{an enclosing variadic function}}
  llvm.intr.vastart %p : !llvm.ptr
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @+1 {{has 0 input constraints for 1 operands}}
  llvm.inline_asm "", "~{memory}" %p : (!llvm.ptr) -> ()
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @+1 {{with an 'elementtype' as operand 0}}
  llvm.inline_asm "", "=*m" %p : (!llvm.ptr) -> ()
  llvm.return
}

// -----

// expected-error @+1 {{is in a cycle of aliases}}
llvm.mlir.alias @a : i8 {
  %0 = llvm.mlir.addressof @a : !llvm.ptr
  llvm.return %0 : !llvm.ptr
}

// -----

llvm.func @g()
// expected-error @+1 {{a target that is defined in its module}}
llvm.mlir.alias @a : i8 {
  %0 = llvm.mlir.addressof @g : !llvm.ptr
  llvm.return %0 : !llvm.ptr
}

// -----

llvm.comdat @c {
  llvm.comdat_selector @a any
}
// expected-error @+1 {{cannot be in a comdat}}
llvm.func @g() comdat(@c::@a)

// -----

// expected-error @+1 {{does not suit its key or behavior}}
llvm.module_flags [#llvm.mlir.module_flag<min, "a", "b">]

// -----

// expected-error @+1 {{needs 8 bytes in the resource 'absent'}}
llvm.mlir.global @g(dense_resource<absent> : tensor<2xf32>) : !llvm.array<2 x f32>

// -----

// expected-error@+1 {{a string holding exactly one attribute}}
llvm.func @f() attributes {llvm.ir.attributes = ["allocsize(0) define void @g()"]}

// -----

// expected-error@+1 {{has metadata whose name LLVM cannot read}}
module attributes {"llvm.ir.md.a = !{} !b" = [[]]} {}
