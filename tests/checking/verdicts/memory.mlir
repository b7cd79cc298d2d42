// Addresses, and globals that are not what they seem.

// case exported constants are apart: invalid
llvm.mlir.global external constant @a("hi")
llvm.mlir.global external constant @b("hi")
llvm.func @src() -> !llvm.ptr {
  %p = llvm.mlir.addressof @a : !llvm.ptr
  llvm.return %p : !llvm.ptr
}
llvm.func @tgt() -> !llvm.ptr {
  %p = llvm.mlir.addressof @b : !llvm.ptr
  llvm.return %p : !llvm.ptr
}

// case private ones may have been renamed: unknown
llvm.mlir.global private constant @a("hi")
llvm.mlir.global private constant @b("hi")
llvm.func @src() -> !llvm.ptr {
  %p = llvm.mlir.addressof @a : !llvm.ptr
  llvm.return %p : !llvm.ptr
}
llvm.func @tgt() -> !llvm.ptr {
  %p = llvm.mlir.addressof @b : !llvm.ptr
  llvm.return %p : !llvm.ptr
}

// case those without identity are their bytes: valid
llvm.mlir.global private unnamed_addr constant @a("hi")
llvm.mlir.global private unnamed_addr constant @b("hi")
llvm.func @src() -> !llvm.ptr {
  %p = llvm.mlir.addressof @a : !llvm.ptr
  llvm.return %p : !llvm.ptr
}
llvm.func @tgt() -> !llvm.ptr {
  %p = llvm.mlir.addressof @b : !llvm.ptr
  llvm.return %p : !llvm.ptr
}

// case so they may share an address: sampled, proving unknown
llvm.mlir.global private unnamed_addr constant @a("hi")
llvm.mlir.global private unnamed_addr constant @b("hi")
llvm.func @src() -> i1 {
  %c = llvm.mlir.constant(false) : i1
  llvm.return %c : i1
}
llvm.func @tgt() -> i1 {
  %p = llvm.mlir.addressof @a : !llvm.ptr
  %q = llvm.mlir.addressof @b : !llvm.ptr
  %c = llvm.icmp "eq" %p, %q : !llvm.ptr
  llvm.return %c : i1
}

// case which others may not: valid
llvm.mlir.global private constant @a("hi")
llvm.mlir.global private constant @b("hi")
llvm.func @src() -> i1 {
  %c = llvm.mlir.constant(false) : i1
  llvm.return %c : i1
}
llvm.func @tgt() -> i1 {
  %p = llvm.mlir.addressof @a : !llvm.ptr
  %q = llvm.mlir.addressof @b : !llvm.ptr
  %c = llvm.icmp "eq" %p, %q : !llvm.ptr
  llvm.return %c : i1
}

// case a weak constant may be replaced: sampled, proving invalid memory: @a
llvm.mlir.global weak constant @a(5 : i8) : i8
llvm.func @src() -> i8 {
  %p = llvm.mlir.addressof @a : !llvm.ptr
  %v = llvm.load %p : !llvm.ptr -> i8
  llvm.return %v : i8
}
llvm.func @tgt() -> i8 {
  %v = llvm.mlir.constant(5 : i8) : i8
  llvm.return %v : i8
}

// case or be initialized from outside: unknown not modelled
llvm.mlir.global constant @a(5 : i8) {externally_initialized} : i8
llvm.func @src() -> i8 {
  %p = llvm.mlir.addressof @a : !llvm.ptr
  %v = llvm.load %p : !llvm.ptr -> i8
  llvm.return %v : i8
}
llvm.func @tgt() -> i8 {
  %v = llvm.mlir.constant(5 : i8) : i8
  llvm.return %v : i8
}

// case a declared global may be larger: sampled, proving invalid memory: @a
llvm.mlir.global external constant @a() : i8
llvm.func @src() -> i8 {
  %a = llvm.mlir.addressof @a : !llvm.ptr
  %p = llvm.getelementptr %a[9] : (!llvm.ptr) -> !llvm.ptr, i8
  %v = llvm.load %p : !llvm.ptr -> i8
  llvm.return %v : i8
}
llvm.func @tgt() -> i8 {
  %v = llvm.mlir.constant(5 : i8) : i8
  llvm.return %v : i8
}

// case an unsigned initializer is widened with zeros: valid
llvm.mlir.global constant @a(250 : ui8) : i16
llvm.func @src() -> i16 {
  %p = llvm.mlir.addressof @a : !llvm.ptr
  %v = llvm.load %p : !llvm.ptr -> i16
  llvm.return %v : i16
}
llvm.func @tgt() -> i16 {
  %v = llvm.mlir.constant(250 : i16) : i16
  llvm.return %v : i16
}

// case a small address may hold memory: unknown from an integer
llvm.func @src() -> i8 {
  %a = llvm.mlir.constant(4096 : i64) : i64
  %p = llvm.inttoptr %a : i64 to !llvm.ptr
  %v = llvm.load %p : !llvm.ptr -> i8
  llvm.return %v : i8
}
llvm.func @tgt() -> i8 {
  %v = llvm.mlir.constant(5 : i8) : i8
  llvm.return %v : i8
}

// case also one that is read from memory: unknown
llvm.func @src() -> i8 {
  %a = llvm.mlir.constant(4096 : i64) : i64
  %s = llvm.alloca %a x i64 : (i64) -> !llvm.ptr
  llvm.store %a, %s : i64, !llvm.ptr
  %p = llvm.load %s : !llvm.ptr -> !llvm.ptr
  %v = llvm.load %p : !llvm.ptr -> i8
  llvm.return %v : i8
}
llvm.func @tgt() -> i8 {
  %v = llvm.mlir.constant(5 : i8) : i8
  llvm.return %v : i8
}

// case a volatile load of null is not undefined: sampled, proving unknown
llvm.func @src() -> i8 {
  %p = llvm.mlir.zero : !llvm.ptr
  %v = llvm.load volatile %p : !llvm.ptr -> i8
  llvm.return %v : i8
}
llvm.func @tgt() -> i8 {
  %p = llvm.mlir.zero : !llvm.ptr
  %w = llvm.load volatile %p : !llvm.ptr -> i8
  %v = llvm.mlir.constant(5 : i8) : i8
  llvm.return %v : i8
}

// case the padding of a struct must be there: invalid undefined behavior
llvm.func @src() {
  llvm.return
}
llvm.func @tgt() {
  %n = llvm.mlir.constant(3 : i32) : i32
  %p = llvm.alloca %n x i8 {alignment = 2} : (i32) -> !llvm.ptr
  %s = llvm.mlir.zero : !llvm.struct<(i16, i8)>
  llvm.store %s, %p : !llvm.struct<(i16, i8)>, !llvm.ptr
  llvm.return
}

// case pointers out of bounds have no order: sampled, proving unknown
llvm.func @src() -> i1 {
  %c = llvm.mlir.constant(false) : i1
  llvm.return %c : i1
}
llvm.func @tgt() -> i1 {
  %n = llvm.mlir.constant(1 : i32) : i32
  %p = llvm.alloca %n x i8 : (i32) -> !llvm.ptr
  %q = llvm.getelementptr %p[999] : (!llvm.ptr) -> !llvm.ptr, i8
  %c = llvm.icmp "ult" %q, %p : !llvm.ptr
  llvm.return %c : i1
}
