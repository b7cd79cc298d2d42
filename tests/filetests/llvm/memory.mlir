// The meanings of memory, aggregates, vectors and floats give what LLVM's code gives.
// RUN: pebble-run %s | FileCheck %s
// RUN: pebble-opt %s --link-pebble-runtime --emit=llvm | lli-22 | FileCheck %s

!record = !llvm.struct<(i8, i64, array<3 x i16>)>

llvm.func @printf(!llvm.ptr, ...) -> i32
llvm.mlir.global private constant @format("%lld\0A\00")
llvm.mlir.global internal @table(dense<[10, 20, 30]> : tensor<3xi16>) : !llvm.array<3 x i16>
llvm.mlir.global internal constant @shower() : !llvm.ptr {
  %0 = llvm.mlir.addressof @show : !llvm.ptr
  llvm.return %0 : !llvm.ptr
}

llvm.func @show(%x: i64) {
  %format = llvm.mlir.addressof @format : !llvm.ptr
  %0 = llvm.call @printf(%format, %x) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i64) -> i32
  llvm.return
}

llvm.func @pebble_main() -> i64 {
  %zero = llvm.mlir.constant(0 : i64) : i64
  %one = llvm.mlir.constant(1 : i64) : i64
  %six = llvm.mlir.constant(6 : i64) : i64

  // The size of a struct, with its padding.
  // CHECK: {{^}}24{{$}}
  %null = llvm.mlir.zero : !llvm.ptr
  %end = llvm.getelementptr %null[1] : (!llvm.ptr) -> !llvm.ptr, !record
  %size = llvm.ptrtoint %end : !llvm.ptr to i64
  llvm.call @show(%size) : (i64) -> ()

  // Fill, copy, then read the whole struct as a value.
  // CHECK-NEXT: {{^}}72340172838076673{{$}}
  // CHECK-NEXT: {{^}}20{{$}}
  %record = llvm.alloca %one x !record : (i64) -> !llvm.ptr
  %byte = llvm.mlir.constant(true) : i8
  "llvm.intr.memset"(%record, %byte, %size) <{isVolatile = false}> : (!llvm.ptr, i8, i64) -> ()
  %array = llvm.getelementptr inbounds %record[0, 2] : (!llvm.ptr) -> !llvm.ptr, !record
  %table = llvm.mlir.addressof @table : !llvm.ptr
  "llvm.intr.memcpy"(%array, %table, %six) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  %whole = llvm.load %record : !llvm.ptr -> !record
  %word = llvm.extractvalue %whole[1] : !record
  llvm.call @show(%word) : (i64) -> ()
  %middle = llvm.extractvalue %whole[2, 1] : !record
  %wide = llvm.sext %middle : i16 to i64
  %slot = llvm.mlir.addressof @shower : !llvm.ptr
  %show = llvm.load %slot : !llvm.ptr -> !llvm.ptr
  llvm.call %show(%wide) : !llvm.ptr, (i64) -> ()

  // Lane 0 is the low end.
  // CHECK-NEXT: {{^}}85899345923{{$}}
  %lanes = llvm.mlir.constant(dense<[1, 2, 3]> : vector<3xi32>) : vector<3xi32>
  %twenty = llvm.zext %middle : i16 to i32
  %changed = llvm.insertelement %twenty, %lanes[%one : i64] : vector<3xi32>
  %picked = llvm.shufflevector %lanes, %changed [2, 4] : vector<3xi32>
  %bits = llvm.bitcast %picked : vector<2xi32> to i64
  llvm.call @show(%bits) : (i64) -> ()

  // minnum skips the NaN, and minimum puts -0 first.
  // CHECK-NEXT: {{^}}-9223372036854775808{{$}}
  %positive = llvm.mlir.constant(0.0 : f64) : f64
  %nan = llvm.fdiv %positive, %positive : f64
  %number = llvm.intr.minnum(%nan, %positive) : (f64, f64) -> f64
  %negative = llvm.fneg %number : f64
  %least = llvm.intr.minimum(%positive, %negative) : (f64, f64) -> f64
  %sign = llvm.bitcast %least : f64 to i64
  llvm.call @show(%sign) : (i64) -> ()
  llvm.return %zero : i64
}
