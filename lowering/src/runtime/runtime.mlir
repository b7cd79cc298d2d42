// The Pebble runtime. It does not use `stdout` or `stderr`, whose symbols differ between systems.

llvm.func @printf(!llvm.ptr, ...) -> i32
llvm.func @dprintf(i32, !llvm.ptr, ...) -> i32
llvm.func @putchar(i32) -> i32
llvm.func @fflush(!llvm.ptr) -> i32
llvm.func @exit(i32)

llvm.mlir.global private unnamed_addr constant @pebble.int("%lld\00")
llvm.mlir.global private unnamed_addr constant @pebble.float("%f\00")
llvm.mlir.global private unnamed_addr constant @pebble.nan("nan")
llvm.mlir.global private unnamed_addr constant @pebble.true("true")
llvm.mlir.global private unnamed_addr constant @pebble.false("false")
llvm.mlir.global private unnamed_addr constant @pebble.report("%s:%u:%u: trap: %s\0A\00")
// The names of the kinds of trap by their codes, in twelve bytes each.
llvm.mlir.global private unnamed_addr constant @pebble.kinds("unknown\00\00\00\00\00overflow\00\00\00\00div_by_zero\00bounds\00\00\00\00\00\00shift\00\00\00\00\00\00\00assert\00\00\00\00\00\00")

llvm.func @pebble_print_int(%value: i64) {
  %format = llvm.mlir.addressof @pebble.int : !llvm.ptr
  %count = llvm.call @printf(%format, %value) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i64) -> i32
  llvm.return
}

llvm.func @pebble_print_bool(%value: i32) {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %holds = llvm.icmp "ne" %value, %zero : i32
  %true = llvm.mlir.addressof @pebble.true : !llvm.ptr
  %false = llvm.mlir.addressof @pebble.false : !llvm.ptr
  %four = llvm.mlir.constant(4 : i64) : i64
  %five = llvm.mlir.constant(5 : i64) : i64
  %text = llvm.select %holds, %true, %false : i1, !llvm.ptr
  %length = llvm.select %holds, %four, %five : i1, i64
  llvm.call @pebble_print_str(%text, %length) : (!llvm.ptr, i64) -> ()
  llvm.return
}

// `printf` would show the sign of a NaN.
llvm.func @pebble_print_float(%value: f64) {
  %is_nan = llvm.fcmp "uno" %value, %value : f64
  llvm.cond_br %is_nan, ^nan, ^number
^nan:
  %text = llvm.mlir.addressof @pebble.nan : !llvm.ptr
  %length = llvm.mlir.constant(3 : i64) : i64
  llvm.call @pebble_print_str(%text, %length) : (!llvm.ptr, i64) -> ()
  llvm.return
^number:
  %format = llvm.mlir.addressof @pebble.float : !llvm.ptr
  %count = llvm.call @printf(%format, %value) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, f64) -> i32
  llvm.return
}

// Byte by byte, since a string may hold zeros.
llvm.func @pebble_print_str(%text: !llvm.ptr, %length: i64) {
  %zero = llvm.mlir.constant(0 : i64) : i64
  %one = llvm.mlir.constant(1 : i64) : i64
  llvm.br ^test(%zero : i64)
^test(%index: i64):
  %more = llvm.icmp "ult" %index, %length : i64
  llvm.cond_br %more, ^write, ^done
^write:
  %address = llvm.getelementptr inbounds %text[%index] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  %byte = llvm.load %address : !llvm.ptr -> i8
  %char = llvm.zext %byte : i8 to i32
  %written = llvm.call @putchar(%char) : (i32) -> i32
  %next = llvm.add %index, %one : i64
  llvm.br ^test(%next : i64)
^done:
  llvm.return
}

llvm.func @pebble_print_newline() {
  %newline = llvm.mlir.constant(10 : i32) : i32
  %written = llvm.call @putchar(%newline) : (i32) -> i32
  llvm.return
}

llvm.func @pebble_trap(%code: i32, %file: !llvm.ptr, %line: i32, %column: i32) attributes {passthrough = ["cold"]} {
  %all_streams = llvm.mlir.zero : !llvm.ptr
  %flushed = llvm.call @fflush(%all_streams) : (!llvm.ptr) -> i32
  %zero = llvm.mlir.constant(0 : i32) : i32
  %last = llvm.mlir.constant(5 : i32) : i32
  %is_known = llvm.icmp "ule" %code, %last : i32
  %index = llvm.select %is_known, %code, %zero : i1, i32
  %kinds = llvm.mlir.addressof @pebble.kinds : !llvm.ptr
  %kind = llvm.getelementptr inbounds %kinds[%index] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.array<12 x i8>
  %stderr = llvm.mlir.constant(2 : i32) : i32
  %format = llvm.mlir.addressof @pebble.report : !llvm.ptr
  %count = llvm.call @dprintf(%stderr, %format, %file, %line, %column, %kind) vararg(!llvm.func<i32 (i32, ptr, ...)>)
      : (i32, !llvm.ptr, !llvm.ptr, i32, i32, !llvm.ptr) -> i32
  %status = llvm.mlir.constant(101 : i32) : i32
  llvm.call @exit(%status) : (i32) -> ()
  llvm.unreachable
}

llvm.func @pebble_main() -> i64

llvm.func @main() -> i32 {
  %result = llvm.call @pebble_main() : () -> i64
  %low = llvm.trunc %result : i64 to i8
  %status = llvm.zext %low : i8 to i32
  llvm.return %status : i32
}
