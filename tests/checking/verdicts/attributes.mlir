// Modelled, descriptive and opaque attributes.

// case a result of func.func gains a range: invalid more poisonous
func.func @src(%x: i8) -> i8 {
  return %x : i8
}
func.func @tgt(%x: i8) -> (i8 {llvm.range = #llvm.constant_range<i8, 2, 9>}) {
  return %x : i8
}

// case a func.call gains a range: invalid more poisonous
func.func private @h(i8) -> i8
func.func @src(%x: i8) -> i8 {
  %r = call @h(%x) : (i8) -> i8
  return %r : i8
}
func.func @tgt(%x: i8) -> i8 {
  %r = call @h(%x) {res_attrs = [{llvm.range = #llvm.constant_range<i8, 2, 9>}]} : (i8) -> i8
  return %r : i8
}

// case a declaration limits its result: valid
llvm.func @h() -> (i8 {llvm.range = #llvm.constant_range<i8, 2, 9>})
llvm.func @src() -> i1 {
  %r = llvm.call @h() : () -> i8
  %z = llvm.mlir.constant(0 : i8) : i8
  %c = llvm.icmp "eq" %r, %z : i8
  llvm.return %c : i1
}
llvm.func @tgt() -> i1 {
  %r = llvm.call @h() : () -> i8
  %c = llvm.mlir.constant(false) : i1
  llvm.return %c : i1
}

// case but not through a pointer: unknown through a pointer
llvm.func @h() -> (i8 {llvm.range = #llvm.constant_range<i8, 2, 9>})
llvm.func @src() -> i8 {
  %f = llvm.mlir.addressof @h : !llvm.ptr
  %r = llvm.call %f() : !llvm.ptr, () -> i8
  llvm.return %r : i8
}
llvm.func @tgt() -> i8 {
  %f = llvm.mlir.addressof @h : !llvm.ptr
  %r = llvm.call %f() : !llvm.ptr, () -> i8
  %s = llvm.freeze %r : i8
  llvm.return %s : i8
}

// case an opaque attribute is carried over: valid
llvm.func @src(%x: i8) -> i8 attributes {convergent, my.level = 1} {
  %y = llvm.add %x, %x : i8
  llvm.return %y : i8
}
llvm.func @tgt(%x: i8) -> i8 attributes {convergent, my.level = 1} {
  %one = llvm.mlir.constant(1 : i8) : i8
  %y = llvm.shl %x, %one : i8
  llvm.return %y : i8
}

// case it is added: unknown adds 'convergent'
llvm.func @src(%x: i8) -> i8 {
  %y = llvm.add %x, %x : i8
  llvm.return %y : i8
}
llvm.func @tgt(%x: i8) -> i8 attributes {convergent} {
  %y = llvm.add %x, %x : i8
  llvm.return %y : i8
}

// case it is dropped: unknown drops 'my.level'
llvm.func @src(%x: i8) -> i8 attributes {my.level = 1} {
  %y = llvm.add %x, %x : i8
  llvm.return %y : i8
}
llvm.func @tgt(%x: i8) -> i8 {
  %y = llvm.add %x, %x : i8
  llvm.return %y : i8
}

// case it is changed: unknown changes 'my.level'
llvm.func @src(%x: i8) -> i8 attributes {my.level = 1} {
  %y = llvm.add %x, %x : i8
  llvm.return %y : i8
}
llvm.func @tgt(%x: i8) -> i8 attributes {my.level = 2} {
  %y = llvm.add %x, %x : i8
  llvm.return %y : i8
}

// case a counterexample passes through it: unknown pass through
llvm.func @src(%x: i8) -> i8 attributes {convergent} {
  %y = llvm.add %x, %x : i8
  llvm.return %y : i8
}
llvm.func @tgt(%x: i8) -> i8 attributes {convergent} {
  llvm.return %x : i8
}

// case it is added to an argument: unknown llvm.swiftself
llvm.func @src(%x: i8) -> i8 {
  %y = llvm.add %x, %x : i8
  llvm.return %y : i8
}
llvm.func @tgt(%x: i8 {llvm.swiftself}) -> i8 {
  %y = llvm.add %x, %x : i8
  llvm.return %y : i8
}

// case it is added to passthrough: unknown llvm.speculatable
llvm.func @src(%x: i8) -> i8 {
  %y = llvm.add %x, %x : i8
  llvm.return %y : i8
}
llvm.func @tgt(%x: i8) -> i8 attributes {passthrough = ["speculatable"]} {
  %y = llvm.add %x, %x : i8
  llvm.return %y : i8
}

// case hints may change: valid
llvm.func @src(%x: i8) -> i8 attributes {no_inline, passthrough = ["cold"]} {
  %y = llvm.add %x, %x : i8
  llvm.return %y : i8
}
llvm.func @tgt(%x: i8) -> i8 attributes {always_inline} {
  %one = llvm.mlir.constant(1 : i8) : i8
  %y = llvm.shl %x, %one : i8
  llvm.return %y : i8
}

// case a discardable attribute may go: valid
llvm.func @src(%x: i8) -> i8 {
  %y = llvm.add %x, %x {my.note} : i8
  llvm.return %y : i8
}
llvm.func @tgt(%x: i8) -> i8 {
  %one = llvm.mlir.constant(1 : i8) : i8
  %y = llvm.shl %x, %one : i8
  llvm.return %y : i8
}

// case the bits travel in another way: unknown called in another way
llvm.func @src(%x: i8 {llvm.signext}) -> i8 {
  llvm.return %x : i8
}
llvm.func @tgt(%x: i8 {llvm.zeroext}) -> i8 {
  llvm.return %x : i8
}

// case a call has another convention: invalid undefined behavior
llvm.func @g(i8)
llvm.func @src(%x: i8) {
  llvm.call @g(%x) : (i8) -> ()
  llvm.return
}
llvm.func @tgt(%x: i8) {
  llvm.call coldcc @g(%x) : (i8) -> ()
  llvm.return
}

// case a promise that no event shows: invalid an attribute rules out
llvm.func @keep(%p: !llvm.ptr {llvm.readonly}) {
  %v = llvm.load %p : !llvm.ptr -> i8
  llvm.store %v, %p : i8, !llvm.ptr
  llvm.return
}
llvm.func @look(%p: !llvm.ptr {llvm.readonly}) {
  llvm.return
}
llvm.func @src(%x: i8) {
  %n = llvm.mlir.constant(1 : i32) : i32
  %p = llvm.alloca %n x i8 : (i32) -> !llvm.ptr
  llvm.store %x, %p : i8, !llvm.ptr
  llvm.call @look(%p) : (!llvm.ptr) -> ()
  llvm.return
}
llvm.func @tgt(%x: i8) {
  %n = llvm.mlir.constant(1 : i32) : i32
  %p = llvm.alloca %n x i8 : (i32) -> !llvm.ptr
  llvm.store %x, %p : i8, !llvm.ptr
  llvm.call @keep(%p) : (!llvm.ptr) -> ()
  llvm.return
}

// case a tail call without allocas: valid
llvm.func @g(i8)
llvm.func @src(%x: i8) {
  llvm.call @g(%x) : (i8) -> ()
  llvm.return
}
llvm.func @tgt(%x: i8) {
  llvm.call tail @g(%x) : (i8) -> ()
  llvm.return
}

// case a tail call with one that it cannot reach: valid
llvm.func @g(i8)
llvm.func @src(%x: i8) {
  %n = llvm.mlir.constant(1 : i32) : i32
  %p = llvm.alloca %n x i8 : (i32) -> !llvm.ptr
  llvm.call @g(%x) : (i8) -> ()
  llvm.return
}
llvm.func @tgt(%x: i8) {
  %n = llvm.mlir.constant(1 : i32) : i32
  %p = llvm.alloca %n x i8 : (i32) -> !llvm.ptr
  llvm.call tail @g(%x) : (i8) -> ()
  llvm.return
}

// case a linkonce function is not inlined: invalid
llvm.func linkonce @w() -> i8 {
  %v = llvm.mlir.constant(3 : i8) : i8
  llvm.return %v : i8
}
llvm.func @src() -> i8 {
  %r = llvm.call @w() : () -> i8
  llvm.return %r : i8
}
llvm.func @tgt() -> i8 {
  %v = llvm.mlir.constant(3 : i8) : i8
  llvm.return %v : i8
}

// case a linkonce_odr function is: valid
llvm.func linkonce_odr @w() -> i8 {
  %v = llvm.mlir.constant(3 : i8) : i8
  llvm.return %v : i8
}
llvm.func @src() -> i8 {
  %r = llvm.call @w() : () -> i8
  llvm.return %r : i8
}
llvm.func @tgt() -> i8 {
  %v = llvm.mlir.constant(3 : i8) : i8
  llvm.return %v : i8
}

// case a loop gains a promise: unknown mustProgress
llvm.func @src() {
  llvm.br ^next
^next:
  llvm.return
}
llvm.func @tgt() {
  llvm.br ^next {loop_annotation = #llvm.loop_annotation<mustProgress = true>}
^next:
  llvm.return
}

// case a loop gains a hint: valid
llvm.func @src() {
  llvm.br ^next
^next:
  llvm.return
}
llvm.func @tgt() {
  llvm.br ^next {loop_annotation = #llvm.loop_annotation<unroll = <disable = true>>}
^next:
  llvm.return
}

// case an assumption has a bundle: unknown
llvm.func @src(%x: i1) -> i1 {
  llvm.intr.assume %x ["convergent"()] : i1
  llvm.return %x : i1
}
llvm.func @tgt(%x: i1) -> i1 {
  %t = llvm.mlir.constant(true) : i1
  llvm.return %t : i1
}
