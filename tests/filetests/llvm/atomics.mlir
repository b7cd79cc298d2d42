// RUN: pebble-run %s --call 'main()' | FileCheck %s
// RUN: pebble-opt %s | pebble-opt --emit=llvm | lli-22 | FileCheck %s

llvm.func @printf(!llvm.ptr, ...) -> i32
llvm.mlir.global private constant @format("%d \00")
llvm.mlir.global internal @cell(1 : i32) : i32

// Prints its variadic arguments from a copy of the list.
llvm.func @show(%count: i32, ...) {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %one = llvm.mlir.constant(1 : i32) : i32
  %format = llvm.mlir.addressof @format : !llvm.ptr
  %list = llvm.alloca %one x !llvm.array<4 x i64> : (i32) -> !llvm.ptr
  %copy = llvm.alloca %one x !llvm.array<4 x i64> : (i32) -> !llvm.ptr
  llvm.intr.vastart %list : !llvm.ptr
  llvm.intr.vacopy %list to %copy : !llvm.ptr, !llvm.ptr
  llvm.intr.vaend %list : !llvm.ptr
  llvm.br ^next(%count : i32)
^next(%left: i32):
  %x = llvm.va_arg %copy : (!llvm.ptr) -> i32
  %0 = llvm.call @printf(%format, %x) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i32) -> i32
  %rest = llvm.sub %left, %one : i32
  %more = llvm.icmp "ne" %rest, %zero : i32
  llvm.cond_br %more, ^next(%rest : i32), ^end
^end:
  llvm.intr.vaend %copy : !llvm.ptr
  llvm.return
}

// Each update gives what the one before it has left.
// CHECK: 1 7 14 -6 -8 -9 -9 -14 3 -9 -9 40 41 0 6 5 5 3 2 0 0 0 1 7
llvm.func @main() -> i32 {
  %p = llvm.mlir.addressof @cell : !llvm.ptr
  %c0 = llvm.mlir.constant(7 : i32) : i32
  %r0 = llvm.atomicrmw xchg %p, %c0 monotonic : !llvm.ptr, i32
  %c1 = llvm.mlir.constant(7 : i32) : i32
  %r1 = llvm.atomicrmw add %p, %c1 monotonic : !llvm.ptr, i32
  %c2 = llvm.mlir.constant(20 : i32) : i32
  %r2 = llvm.atomicrmw sub %p, %c2 monotonic : !llvm.ptr, i32
  %c3 = llvm.mlir.constant(-3 : i32) : i32
  %r3 = llvm.atomicrmw _and %p, %c3 monotonic : !llvm.ptr, i32
  %c4 = llvm.mlir.constant(12 : i32) : i32
  %r4 = llvm.atomicrmw nand %p, %c4 monotonic : !llvm.ptr, i32
  %c5 = llvm.mlir.constant(64 : i32) : i32
  %r5 = llvm.atomicrmw _or %p, %c5 monotonic : !llvm.ptr, i32
  %c6 = llvm.mlir.constant(5 : i32) : i32
  %r6 = llvm.atomicrmw _xor %p, %c6 monotonic : !llvm.ptr, i32
  %c7 = llvm.mlir.constant(3 : i32) : i32
  %r7 = llvm.atomicrmw max %p, %c7 monotonic : !llvm.ptr, i32
  %c8 = llvm.mlir.constant(-9 : i32) : i32
  %r8 = llvm.atomicrmw min %p, %c8 monotonic : !llvm.ptr, i32
  %c9 = llvm.mlir.constant(4 : i32) : i32
  %r9 = llvm.atomicrmw umax %p, %c9 monotonic : !llvm.ptr, i32
  %c10 = llvm.mlir.constant(40 : i32) : i32
  %r10 = llvm.atomicrmw umin %p, %c10 monotonic : !llvm.ptr, i32
  %c11 = llvm.mlir.constant(50 : i32) : i32
  %r11 = llvm.atomicrmw uinc_wrap %p, %c11 monotonic : !llvm.ptr, i32
  %c12 = llvm.mlir.constant(41 : i32) : i32
  %r12 = llvm.atomicrmw uinc_wrap %p, %c12 monotonic : !llvm.ptr, i32
  %c13 = llvm.mlir.constant(6 : i32) : i32
  %r13 = llvm.atomicrmw udec_wrap %p, %c13 monotonic : !llvm.ptr, i32
  %c14 = llvm.mlir.constant(6 : i32) : i32
  %r14 = llvm.atomicrmw udec_wrap %p, %c14 monotonic : !llvm.ptr, i32
  %c15 = llvm.mlir.constant(9 : i32) : i32
  %r15 = llvm.atomicrmw usub_cond %p, %c15 monotonic : !llvm.ptr, i32
  %c16 = llvm.mlir.constant(2 : i32) : i32
  %r16 = llvm.atomicrmw usub_cond %p, %c16 monotonic : !llvm.ptr, i32
  %c17 = llvm.mlir.constant(1 : i32) : i32
  %r17 = llvm.atomicrmw usub_sat %p, %c17 monotonic : !llvm.ptr, i32
  %c18 = llvm.mlir.constant(9 : i32) : i32
  %r18 = llvm.atomicrmw usub_sat %p, %c18 monotonic : !llvm.ptr, i32
  llvm.fence syncscope("singlethread") seq_cst
  %missed = llvm.cmpxchg %p, %c2, %c0 acq_rel monotonic : !llvm.ptr, i32
  %found = llvm.extractvalue %missed[0] : !llvm.struct<(i32, i1)>
  %no = llvm.extractvalue %missed[1] : !llvm.struct<(i32, i1)>
  %hit = llvm.cmpxchg volatile %p, %found, %c0 seq_cst acquire : !llvm.ptr, i32
  %same = llvm.extractvalue %hit[0] : !llvm.struct<(i32, i1)>
  %yes = llvm.extractvalue %hit[1] : !llvm.struct<(i32, i1)>
  %zero = llvm.zext %no : i1 to i32
  %one = llvm.zext %yes : i1 to i32
  %last = llvm.load %p : !llvm.ptr -> i32
  %count = llvm.mlir.constant(24 : i32) : i32
  llvm.call @show(%count, %r0, %r1, %r2, %r3, %r4, %r5, %r6, %r7, %r8, %r9, %r10, %r11, %r12, %r13, %r14, %r15, %r16, %r17, %r18, %found, %zero, %same, %one, %last)
    vararg(!llvm.func<void (i32, ...)>) : (i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32) -> ()
  llvm.return %zero : i32
}
