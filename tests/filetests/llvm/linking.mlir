// RUN: pebble-opt %s | pebble-opt --emit=llvm | FileCheck %s --check-prefix=IR
// RUN: pebble-run %s --call 'main()' | FileCheck %s
// RUN: pebble-opt %s --emit=llvm | opt-22 -passes=verify -disable-output

// Constructors run by rising priority, and destructors the other way round.
// CHECK: first
// CHECK-NEXT: second
// CHECK-NEXT: row 4
// CHECK-NEXT: second
// CHECK-NEXT: first

// IR: $shared = comdat any
llvm.comdat @groups {
  llvm.comdat_selector @shared any
}
// IR: @table = private constant [2 x [2 x i16]] {{.*}}[i16 1, i16 2], [2 x i16] [i16 4, i16 -1]]
llvm.mlir.global private constant @table(dense_resource<numbers> : tensor<2x2xi16>) : !llvm.array<2 x array<2 x i16>>
// IR: @row = internal alias i16, ptr getelementptr ([2 x i16], ptr @table, i32 1)
llvm.mlir.alias internal @row : i16 {
  %table = llvm.mlir.addressof @table : !llvm.ptr
  %row = llvm.getelementptr %table[1] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<2 x i16>
  llvm.return %row : !llvm.ptr
}
// IR: @greet = alias void (), ptr @first
llvm.mlir.alias @greet : !llvm.func<void ()> {
  %first = llvm.mlir.addressof @first : !llvm.ptr
  llvm.return %first : !llvm.ptr
}
llvm.mlir.global private constant @one("first\n\00")
llvm.mlir.global private constant @two("second\n\00")
llvm.mlir.global private constant @format("row %d\n\00")
llvm.func @printf(!llvm.ptr, ...) -> i32

llvm.func @first() {
  %text = llvm.mlir.addressof @one : !llvm.ptr
  %0 = llvm.call @printf(%text) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr) -> i32
  llvm.return
}
// IR: define linkonce_odr void @second() comdat($shared) {
llvm.func linkonce_odr @second() comdat(@groups::@shared) {
  %text = llvm.mlir.addressof @two : !llvm.ptr
  %0 = llvm.call @printf(%text) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr) -> i32
  llvm.return
}
llvm.func @last() {
  llvm.call @greet() : () -> ()
  llvm.return
}
llvm.func @main() -> i32 {
  %row = llvm.mlir.addressof @row : !llvm.ptr
  %short = llvm.load %row : !llvm.ptr -> i16
  %x = llvm.sext %short : i16 to i32
  %text = llvm.mlir.addressof @format : !llvm.ptr
  %0 = llvm.call @printf(%text, %x) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i32) -> i32
  %zero = llvm.mlir.constant(0 : i32) : i32
  llvm.return %zero : i32
}

// IR: @llvm.global_ctors = appending global [2 x { i32, ptr, ptr }] [{{.*}} { i32 200, ptr @second, ptr null }, {{.*}} { i32 101, ptr @first, ptr @table }]
llvm.mlir.global_ctors ctors = [@second], priorities = [200 : i32], data = [#llvm.zero]
llvm.mlir.global_ctors ctors = [@first], priorities = [101 : i32], data = [@table]
llvm.mlir.global_dtors dtors = [@last, @second], priorities = [101 : i32, 200 : i32], data = [#llvm.zero, #llvm.zero]

// IR: !llvm.linker.options = !{!0}
// IR: !llvm.module.flags = !{!1, !2}
// IR: !0 = !{!"-z", !"now"}
// IR: !1 = !{i32 1, !"wchar_size", i32 4}
// IR: !2 = !{i32 5, !"CG Profile", !{!{ptr @main, null, i64 7}}}
llvm.linker_options ["-z", "now"]
llvm.module_flags [#llvm.mlir.module_flag<error, "wchar_size", 4 : i32>,
                   #llvm.mlir.module_flag<append, "CG Profile", [#llvm.cgprofile_entry<from = @main, count = 7>]>]

{-# dialect_resources: { builtin: { numbers: "0x02000000010002000400FFFF" } } #-}
