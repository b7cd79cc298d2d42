// The order of events and undefined behavior, and what calls promise.

// case a call before unreachable must stay: invalid behavior differs
llvm.func @die()
llvm.func @src(%x: i1) {
  llvm.cond_br %x, ^bad, ^ok
^bad:
  llvm.call @die() : () -> ()
  llvm.unreachable
^ok:
  llvm.return
}
llvm.func @tgt(%x: i1) {
  llvm.return
}

// case anything may follow that call: valid
llvm.func @die()
llvm.func @src(%x: i1) {
  llvm.call @die() : () -> ()
  llvm.unreachable
}
llvm.func @tgt(%x: i1) {
  llvm.call @die() : () -> ()
  llvm.call @die() : () -> ()
  llvm.return
}

// case a remainder stays after a call: invalid
llvm.func @g(i8)
llvm.func @src(%x: i8, %y: i8) -> i8 {
  llvm.call @g(%x) : (i8) -> ()
  %q = llvm.srem %y, %x : i8
  llvm.return %q : i8
}
llvm.func @tgt(%x: i8, %y: i8) -> i8 {
  %q = llvm.srem %y, %x : i8
  llvm.call @g(%x) : (i8) -> ()
  llvm.return %q : i8
}

// case a remainder may sink past a call: valid
llvm.func @g(i8)
llvm.func @src(%x: i8, %y: i8) -> i8 {
  %q = llvm.srem %y, %x : i8
  llvm.call @g(%x) : (i8) -> ()
  llvm.return %q : i8
}
llvm.func @tgt(%x: i8, %y: i8) -> i8 {
  llvm.call @g(%x) : (i8) -> ()
  %q = llvm.srem %y, %x : i8
  llvm.return %q : i8
}

// case a remainder may pass a call that must return: valid
llvm.func @g(i8) attributes {no_unwind, will_return}
llvm.func @src(%x: i8, %y: i8) -> i8 {
  llvm.call @g(%x) : (i8) -> ()
  %q = llvm.srem %y, %x : i8
  llvm.return %q : i8
}
llvm.func @tgt(%x: i8, %y: i8) -> i8 {
  %q = llvm.srem %y, %x : i8
  llvm.call @g(%x) : (i8) -> ()
  llvm.return %q : i8
}

// case but not one that may unwind: invalid
llvm.func @g(i8) attributes {will_return}
llvm.func @src(%x: i8, %y: i8) -> i8 {
  llvm.call @g(%x) : (i8) -> ()
  %q = llvm.srem %y, %x : i8
  llvm.return %q : i8
}
llvm.func @tgt(%x: i8, %y: i8) -> i8 {
  %q = llvm.srem %y, %x : i8
  llvm.call @g(%x) : (i8) -> ()
  llvm.return %q : i8
}

// case nor in a function that only must not unwind: invalid
llvm.func @g(i8)
llvm.func @src(%x: i8, %y: i8) -> i8 attributes {no_unwind} {
  llvm.call @g(%x) : (i8) -> ()
  %q = llvm.srem %y, %x : i8
  llvm.return %q : i8
}
llvm.func @tgt(%x: i8, %y: i8) -> i8 attributes {no_unwind} {
  %q = llvm.srem %y, %x : i8
  llvm.call @g(%x) : (i8) -> ()
  llvm.return %q : i8
}

// case a function promises for its calls: valid
llvm.func @g(i8)
llvm.func @src(%x: i8, %y: i8) -> i8 attributes {no_unwind, will_return} {
  llvm.call @g(%x) : (i8) -> ()
  %q = llvm.srem %y, %x : i8
  llvm.return %q : i8
}
llvm.func @tgt(%x: i8, %y: i8) -> i8 attributes {no_unwind, will_return} {
  %q = llvm.srem %y, %x : i8
  llvm.call @g(%x) : (i8) -> ()
  llvm.return %q : i8
}

// case a division stays after a print: invalid
func.func @src(%x: i8, %y: i8) -> i8 {
  pebble.print %y : i8
  %q = arith.divui %y, %x : i8
  return %q : i8
}
func.func @tgt(%x: i8, %y: i8) -> i8 {
  %q = arith.divui %y, %x : i8
  pebble.print %y : i8
  return %q : i8
}

// case more may be printed after undefined behavior: valid
func.func @src(%y: i8) {
  pebble.print %y : i8
  %z = arith.constant 0 : i8
  %q = arith.divui %y, %z : i8
  return
}
func.func @tgt(%y: i8) {
  pebble.print %y : i8
  pebble.print %y : i8
  return
}

// case a call may not gain willreturn: invalid as willreturn
llvm.func @g(i8)
llvm.func @src(%x: i8) {
  llvm.call @g(%x) : (i8) -> ()
  llvm.return
}
llvm.func @tgt(%x: i8) {
  llvm.call @g(%x) {will_return} : (i8) -> ()
  llvm.return
}

// case a caller may not gain nounwind: invalid as nounwind
llvm.func @g(i8)
llvm.func @src(%x: i8) {
  llvm.call @g(%x) : (i8) -> ()
  llvm.return
}
llvm.func @tgt(%x: i8) attributes {no_unwind} {
  llvm.call @g(%x) : (i8) -> ()
  llvm.return
}

// case a call may lose a promise: valid
llvm.func @g(i8)
llvm.func @src(%x: i8) {
  llvm.call @g(%x) {no_unwind} : (i8) -> ()
  llvm.return
}
llvm.func @tgt(%x: i8) {
  llvm.call @g(%x) : (i8) -> ()
  llvm.return
}

// case a trap breaks willreturn: invalid undefined behavior
func.func @src(%x: i8) -> i8 {
  %y = pebble.neg %x : i8
  return %y : i8
}
func.func @tgt(%x: i8) -> i8 attributes {will_return} {
  %y = pebble.neg %x : i8
  return %y : i8
}

// case exit breaks willreturn: invalid undefined behavior
llvm.func @exit(i32)
llvm.func @src() {
  %s = llvm.mlir.constant(1 : i32) : i32
  llvm.call @exit(%s) : (i32) -> ()
  llvm.return
}
llvm.func @tgt() {
  %s = llvm.mlir.constant(1 : i32) : i32
  llvm.call @exit(%s) {will_return} : (i32) -> ()
  llvm.return
}

// case an endless loop breaks mustprogress: invalid, proving bounded
llvm.func @src(%x: i1) {
  llvm.br ^again
^again:
  llvm.cond_br %x, ^again, ^done
^done:
  llvm.return
}
llvm.func @tgt(%x: i1) attributes {passthrough = ["mustprogress"]} {
  llvm.br ^again
^again:
  llvm.cond_br %x, ^again, ^done
^done:
  llvm.return
}

// case so that loop may go: valid, proving bounded
llvm.func @src(%x: i1) attributes {passthrough = ["mustprogress"]} {
  llvm.br ^again
^again:
  llvm.cond_br %x, ^again, ^done
^done:
  llvm.return
}
llvm.func @tgt(%x: i1) attributes {passthrough = ["mustprogress"]} {
  llvm.return
}

// case but no other: invalid, proving bounded
llvm.func @src(%x: i1) {
  llvm.br ^again
^again:
  llvm.cond_br %x, ^again, ^done
^done:
  llvm.return
}
llvm.func @tgt(%x: i1) {
  llvm.return
}

// case what follows a noreturn call may go: valid
llvm.func @g(i8) attributes {passthrough = ["noreturn"]}
llvm.func @src(%x: i8) -> i8 {
  llvm.call @g(%x) : (i8) -> ()
  llvm.return %x : i8
}
llvm.func @tgt(%x: i8) -> i8 {
  llvm.call @g(%x) : (i8) -> ()
  llvm.unreachable
}

// case putchar may fail: sampled, proving unknown
llvm.func @putchar(i32) -> i32
llvm.func @src() -> i32 {
  %c = llvm.mlir.constant(66 : i32) : i32
  %r = llvm.call @putchar(%c) : (i32) -> i32
  llvm.return %r : i32
}
llvm.func @tgt() -> i32 {
  %c = llvm.mlir.constant(66 : i32) : i32
  %r = llvm.call @putchar(%c) : (i32) -> i32
  llvm.return %c : i32
}

// case a flush must stay: unknown drops
llvm.func @fflush(!llvm.ptr) -> i32
llvm.func @src() {
  %n = llvm.mlir.zero : !llvm.ptr
  %r = llvm.call @fflush(%n) : (!llvm.ptr) -> i32
  llvm.return
}
llvm.func @tgt() {
  llvm.return
}

// case LLVM knows toascii: unknown what LLVM knows of @toascii
llvm.func @toascii(i32) -> i32
llvm.func @src(%x: i8) -> i32 {
  %w = llvm.zext %x : i8 to i32
  %r = llvm.call @toascii(%w) : (i32) -> i32
  llvm.return %r : i32
}
llvm.func @tgt(%x: i8) -> i32 {
  %w = llvm.zext %x : i8 to i32
  %m = llvm.mlir.constant(127 : i32) : i32
  %r = llvm.and %w, %m : i32
  llvm.return %r : i32
}

// case a number is printed as its constant: valid
func.func @src(%x: i8) {
  %z = arith.subi %x, %x : i8
  %o = arith.ori %x, %z : i8
  %d = arith.addi %o, %x : i8
  %one = arith.constant 1 : i8
  %b = arith.andi %d, %one : i8
  pebble.print %b : i8
  return
}
func.func @tgt(%x: i8) {
  %z = arith.constant 0 : i8
  pebble.print %z : i8
  return
}

// case a function that can never run: unknown no run ends, proving valid
func.func @src() {
  %p = pebble.local : !pebble.ref<!pebble.array<4000000000 x i64>>
  return
}
func.func @tgt() {
  %p = pebble.local : !pebble.ref<!pebble.array<4000000000 x i64>>
  return
}

// case a chain of calls is no recursion: valid
func.func @src(%x: i8) -> i8 {
  %r = call @f1(%x) : (i8) -> i8
  return %r : i8
}
func.func @tgt(%x: i8) -> i8 { return %x : i8 }
func.func private @f1(%x: i8) -> i8 { %r = call @f2(%x) : (i8) -> i8  return %r : i8 }
func.func private @f2(%x: i8) -> i8 { %r = call @f3(%x) : (i8) -> i8  return %r : i8 }
func.func private @f3(%x: i8) -> i8 { %r = call @f4(%x) : (i8) -> i8  return %r : i8 }
func.func private @f4(%x: i8) -> i8 { %r = call @f5(%x) : (i8) -> i8  return %r : i8 }
func.func private @f5(%x: i8) -> i8 { %r = call @f6(%x) : (i8) -> i8  return %r : i8 }
func.func private @f6(%x: i8) -> i8 { %r = call @f7(%x) : (i8) -> i8  return %r : i8 }
func.func private @f7(%x: i8) -> i8 { %r = call @f8(%x) : (i8) -> i8  return %r : i8 }
func.func private @f8(%x: i8) -> i8 { %r = call @f9(%x) : (i8) -> i8  return %r : i8 }
func.func private @f9(%x: i8) -> i8 { %r = call @f10(%x) : (i8) -> i8  return %r : i8 }
func.func private @f10(%x: i8) -> i8 { %r = call @f11(%x) : (i8) -> i8  return %r : i8 }
func.func private @f11(%x: i8) -> i8 { %r = arith.ori %x, %x : i8  return %r : i8 }
