// The printing functions of MLIR's runner. Each is linked only into a module that declares it.

llvm.mlir.global private unnamed_addr constant @pebble.unsigned("%llu\00")
llvm.mlir.global private unnamed_addr constant @pebble.general("%g\00")
llvm.mlir.global private unnamed_addr constant @pebble.string("%s\00")
llvm.mlir.global private unnamed_addr constant @pebble.newline("\0A\00")
llvm.mlir.global private unnamed_addr constant @pebble.comma(", \00")
llvm.mlir.global private unnamed_addr constant @pebble.open("( \00")
llvm.mlir.global private unnamed_addr constant @pebble.close(" )\00")
llvm.mlir.global private unnamed_addr constant @pebble.flops("%f GFLOPS\0A\00")

llvm.func @printI64(%value: i64) {
  %format = llvm.mlir.addressof @pebble.int : !llvm.ptr
  %count = llvm.call @printf(%format, %value) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i64) -> i32
  llvm.return
}

llvm.func @printU64(%value: i64) {
  %format = llvm.mlir.addressof @pebble.unsigned : !llvm.ptr
  %count = llvm.call @printf(%format, %value) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i64) -> i32
  llvm.return
}

llvm.func @printF64(%value: f64) {
  %format = llvm.mlir.addressof @pebble.general : !llvm.ptr
  %count = llvm.call @printf(%format, %value) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, f64) -> i32
  llvm.return
}

llvm.func private @pebble.print_f32(%value: f32) {
  %wide = llvm.fpext %value : f32 to f64
  %format = llvm.mlir.addressof @pebble.general : !llvm.ptr
  %count = llvm.call @printf(%format, %wide) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, f64) -> i32
  llvm.return
}

llvm.func @printF32(%value: f32) {
  llvm.call @pebble.print_f32(%value) : (f32) -> ()
  llvm.return
}

llvm.func @printBF16(%bits: i16) {
  %sixteen = llvm.mlir.constant(16 : i32) : i32
  %low = llvm.zext %bits : i16 to i32
  %high = llvm.shl %low, %sixteen : i32
  %value = llvm.bitcast %high : i32 to f32
  llvm.call @pebble.print_f32(%value) : (f32) -> ()
  llvm.return
}

// An `fpext` from `f16` may need a call to the compiler's runtime library. So this moves the bit
// fields into an `f32`, and multiplies by 2^112 to correct the exponent bias.
llvm.func @printF16(%bits: i16) {
  %thirteen = llvm.mlir.constant(13 : i32) : i32
  %fields = llvm.mlir.constant(0x8FFFE000 : i32) : i32
  %top = llvm.mlir.constant(0x0F800000 : i32) : i32
  %infinite = llvm.mlir.constant(0x7F800000 : i32) : i32
  %bias = llvm.mlir.constant(0x77800000 : f32) : f32
  %extended = llvm.sext %bits : i16 to i32
  %shifted = llvm.shl %extended, %thirteen : i32
  %moved = llvm.and %shifted, %fields : i32
  %exponent = llvm.and %moved, %top : i32
  %is_special = llvm.icmp "eq" %exponent, %top : i32
  %special_bits = llvm.or %moved, %infinite : i32
  %special = llvm.bitcast %special_bits : i32 to f32
  %small = llvm.bitcast %moved : i32 to f32
  %finite = llvm.fmul %small, %bias : f32
  %value = llvm.select %is_special, %special, %finite : i1, f32
  llvm.call @pebble.print_f32(%value) : (f32) -> ()
  llvm.return
}

llvm.func @printString(%text: !llvm.ptr) {
  %format = llvm.mlir.addressof @pebble.string : !llvm.ptr
  %count = llvm.call @printf(%format, %text) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, !llvm.ptr) -> i32
  llvm.return
}

llvm.func @printNewline() {
  %text = llvm.mlir.addressof @pebble.newline : !llvm.ptr
  %count = llvm.call @printf(%text) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr) -> i32
  llvm.return
}

llvm.func @printComma() {
  %text = llvm.mlir.addressof @pebble.comma : !llvm.ptr
  %count = llvm.call @printf(%text) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr) -> i32
  llvm.return
}

llvm.func @printOpen() {
  %text = llvm.mlir.addressof @pebble.open : !llvm.ptr
  %count = llvm.call @printf(%text) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr) -> i32
  llvm.return
}

llvm.func @printClose() {
  %text = llvm.mlir.addressof @pebble.close : !llvm.ptr
  %count = llvm.call @printf(%text) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr) -> i32
  llvm.return
}

llvm.func @printFlops(%flops: f64) {
  %giga = llvm.mlir.constant(1.0e9 : f64) : f64
  %value = llvm.fdiv %flops, %giga : f64
  %stderr = llvm.mlir.constant(2 : i32) : i32
  %format = llvm.mlir.addressof @pebble.flops : !llvm.ptr
  %count = llvm.call @dprintf(%stderr, %format, %value) vararg(!llvm.func<i32 (i32, ptr, ...)>)
      : (i32, !llvm.ptr, f64) -> i32
  llvm.return
}
