// RUN: pebble-run %s --call 'main()' | FileCheck %s --match-full-lines --strict-whitespace
// RUN: pebble-opt %s --link-pebble-runtime --emit=llvm | lli-22 | FileCheck %s --match-full-lines --strict-whitespace
// RUN: not pebble-run %s --call 'star(3)' 2>&1 | FileCheck %s --check-prefix=STAR
// RUN: not pebble-run %s --call 'wide()' 2>&1 | FileCheck %s --check-prefix=WIDE

llvm.func @printf(!llvm.ptr, ...) -> i32
llvm.mlir.global private constant @ints("[%5d|%-5d|%+05d|% .3d|%hhd|%u|%#x|%#o|%llX|%.0d]\0A\00")
llvm.mlir.global private constant @floats("[%8.2f|%-+10.1e|%g|%#g|%G|%08.0f|%.10g|%5f]\0A\00")
llvm.mlir.global private constant @others("[%6s|%-6.2s|%3c|%*d|%.*f|%p|%%]\0A\00")
llvm.mlir.global private constant @starred("%*d\00")
llvm.mlir.global private constant @huge("%9999999999d\00")
llvm.mlir.global private @word("word\00")

llvm.func @main() -> i32 {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %n = llvm.mlir.constant(200 : i32) : i32
  %minus = llvm.mlir.constant(-4 : i32) : i32
  %long = llvm.mlir.constant(-1 : i64) : i64
  %ints = llvm.mlir.addressof @ints : !llvm.ptr
  // CHECK:[  200|200  |-0004| 200|-56|4294967292|0xc8|0310|FFFFFFFFFFFFFFFF|]
  %0 = llvm.call @printf(%ints, %n, %n, %minus, %n, %n, %minus, %n, %n, %long, %zero) vararg(!llvm.func<i32 (ptr, ...)>)
      : (!llvm.ptr, i32, i32, i32, i32, i32, i32, i32, i32, i64, i32) -> i32

  %x = llvm.mlir.constant(2.5 : f64) : f64
  %big = llvm.mlir.constant(999999.5 : f64) : f64
  %small = llvm.mlir.constant(-1.0e-5 : f64) : f64
  %inf = llvm.mlir.constant(0x7FF0000000000000 : f64) : f64
  %floats = llvm.mlir.addressof @floats : !llvm.ptr
  // CHECK-NEXT:[    2.50|+2.5e+00  |1e+06|2.50000|-1E-05|00000002|999999.5|  inf]
  %1 = llvm.call @printf(%floats, %x, %x, %big, %x, %small, %x, %big, %inf) vararg(!llvm.func<i32 (ptr, ...)>)
      : (!llvm.ptr, f64, f64, f64, f64, f64, f64, f64, f64) -> i32

  %word = llvm.mlir.addressof @word : !llvm.ptr
  %letter = llvm.mlir.constant(65 : i32) : i32
  %null = llvm.mlir.zero : !llvm.ptr
  %others = llvm.mlir.addressof @others : !llvm.ptr
  // CHECK-NEXT:[  word|wo    |  A|200 |2.500000|(nil)|%]
  %2 = llvm.call @printf(%others, %word, %word, %letter, %minus, %n, %minus, %x, %null) vararg(!llvm.func<i32 (ptr, ...)>)
      : (!llvm.ptr, !llvm.ptr, !llvm.ptr, i32, i32, i32, i32, f64, !llvm.ptr) -> i32
  llvm.return %zero : i32
}

// STAR: a width or precision is not a constant
llvm.func @star(%width: i32) {
  %format = llvm.mlir.addressof @starred : !llvm.ptr
  %0 = llvm.call @printf(%format, %width, %width) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i32, i32) -> i32
  llvm.return
}

// WIDE: a width or precision over 4095
llvm.func @wide() {
  %format = llvm.mlir.addressof @huge : !llvm.ptr
  %zero = llvm.mlir.constant(0 : i32) : i32
  %0 = llvm.call @printf(%format, %zero) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i32) -> i32
  llvm.return
}
