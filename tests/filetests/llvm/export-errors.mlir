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
