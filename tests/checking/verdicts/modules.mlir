// What other modules can see.

// case an initializer changes: invalid @k
llvm.mlir.global @k(1 : i8) : i8
// after
llvm.mlir.global @k(3 : i8) : i8

// case it is only written in another way: valid
llvm.mlir.global @k(0 : i8) : i8
// after
llvm.mlir.global @k() : i8 {
  %z = llvm.mlir.zero : i8
  llvm.return %z : i8
}

// case a large one changes: unknown too large
llvm.mlir.global @k(dense<0> : tensor<99999xi8>) : !llvm.array<99999 x i8>
// after
llvm.mlir.global @k(dense<1> : tensor<99999xi8>) : !llvm.array<99999 x i8>

// case a global becomes constant: unknown linkage
llvm.mlir.global @k(1 : i8) : i8
// after
llvm.mlir.global constant @k(1 : i8) : i8

// case a global becomes thread-local: unknown
llvm.mlir.global @k(1 : i8) : i8
// after
llvm.mlir.global thread_local @k(1 : i8) : i8

// case an exported global goes: unknown not defined
llvm.mlir.global @k(1 : i8) : i8
llvm.func @f() {
  llvm.return
}
// after
llvm.func @f() {
  llvm.return
}

// case a private one goes: valid
llvm.mlir.global internal @k(1 : i8) : i8
llvm.func @f() {
  llvm.return
}
llvm.func internal @g() {
  llvm.return
}
// after
llvm.func @f() {
  llvm.return
}

// case a function is hidden: unknown linkage
llvm.func @f() {
  llvm.return
}
// after
llvm.func hidden @f() {
  llvm.return
}

// case a function is new: unknown new
llvm.func @f() {
  llvm.return
}
// after
llvm.func @f() {
  llvm.return
}
llvm.func @malloc() {
  llvm.return
}

// case a convention changes: unknown another way
llvm.func @f() {
  llvm.return
}
// after
llvm.func fastcc @f() {
  llvm.return
}

// case a declaration changes its interface: unknown another way
llvm.func @g(i8)
llvm.func @f(%x: i8) {
  llvm.call @g(%x) : (i8) -> ()
  llvm.return
}
// after
llvm.func @g(i8 {llvm.signext})
llvm.func @f(%x: i8) {
  llvm.call @g(%x) : (i8) -> ()
  llvm.return
}

// case a declaration gains noundef: invalid undefined behavior
llvm.func @g(i8)
llvm.func @f(%x: i8) {
  llvm.call @g(%x) : (i8) -> ()
  llvm.return
}
// after
llvm.func @g(i8 {llvm.noundef})
llvm.func @f(%x: i8) {
  llvm.call @g(%x) : (i8) -> ()
  llvm.return
}

// case a declaration gains a promise: invalid as nosync
llvm.func @g(i8)
llvm.func @f(%x: i8) {
  llvm.call @g(%x) : (i8) -> ()
  llvm.return
}
// after
llvm.func @g(i8) attributes {passthrough = ["nosync"]}
llvm.func @f(%x: i8) {
  llvm.call @g(%x) : (i8) -> ()
  llvm.return
}

// case a constructor is dropped: unknown llvm.mlir.global_ctors
llvm.mlir.global_ctors ctors = [@init], priorities = [0 : i32], data = [#llvm.zero]
llvm.func internal @init() {
  llvm.return
}
llvm.func @f() {
  llvm.return
}
// after
llvm.func internal @init() {
  llvm.return
}
llvm.func @f() {
  llvm.return
}

// case its function changes: invalid @init
llvm.mlir.global_ctors ctors = [@init], priorities = [0 : i32], data = [#llvm.zero]
llvm.func internal @init() {
  llvm.return
}
llvm.func @f() {
  llvm.return
}
// after
llvm.mlir.global_ctors ctors = [@init], priorities = [0 : i32], data = [#llvm.zero]
llvm.func internal @init() {
  llvm.intr.trap
  llvm.return
}
llvm.func @f() {
  llvm.return
}

// case the data layout changes: unknown llvm.data_layout
llvm.func @f() {
  llvm.return
}
// after
module attributes {llvm.data_layout = "E"} {
llvm.func @f() {
  llvm.return
}
}

// case one opaque property becomes another: unknown
llvm.func @f(%p: !llvm.ptr) -> i8 {
  %v = llvm.load %p invariant : !llvm.ptr -> i8
  llvm.return %v : i8
}
// after
llvm.func @f(%p: !llvm.ptr) -> i8 {
  %v = llvm.load %p invariant_group : !llvm.ptr -> i8
  llvm.return %v : i8
}

// case code with a claim has not changed: sampled, proving valid
llvm.func @f(%p: !llvm.ptr) -> i8 {
  %v = llvm.load %p invariant : !llvm.ptr -> i8
  llvm.return %v : i8
}
// after
llvm.func @f(%p: !llvm.ptr) -> i8 {
  %v = llvm.load %p invariant : !llvm.ptr -> i8
  llvm.return %v : i8
}

// case func.func is lowered with its attributes: valid
func.func @f(%x: i8 {llvm.range = #llvm.constant_range<i8, 2, 9>}) -> i8 attributes {llvm.linkage = #llvm.linkage<weak_odr>, llvm.readnone} {
  return %x : i8
}
// after
llvm.func weak_odr @f(%x: i8 {llvm.range = #llvm.constant_range<i8, 2, 9>}) -> i8 attributes {memory_effects = #llvm.memory_effects<other = none, argMem = none, inaccessibleMem = none, errnoMem = none, targetMem0 = none, targetMem1 = none>} {
  llvm.return %x : i8
}

// case a load through an alias is folded: valid
llvm.mlir.global internal constant @a(1 : i8) : i8
llvm.mlir.global internal constant @b(2 : i8) : i8
llvm.mlir.alias external @c : i8 {
  %0 = llvm.mlir.addressof @a : !llvm.ptr
  llvm.return %0 : !llvm.ptr
}
llvm.func @f() -> i8 {
  %p = llvm.mlir.addressof @c : !llvm.ptr
  %x = llvm.load %p : !llvm.ptr -> i8
  llvm.return %x : i8
}
// after
llvm.mlir.global internal constant @a(1 : i8) : i8
llvm.mlir.global internal constant @b(2 : i8) : i8
llvm.mlir.alias external @c : i8 {
  %0 = llvm.mlir.addressof @a : !llvm.ptr
  llvm.return %0 : !llvm.ptr
}
llvm.func @f() -> i8 {
  %x = llvm.mlir.constant(1 : i8) : i8
  llvm.return %x : i8
}

// case it is folded wrongly: invalid @f
llvm.mlir.global internal constant @a(1 : i8) : i8
llvm.mlir.global internal constant @b(2 : i8) : i8
llvm.mlir.alias external @c : i8 {
  %0 = llvm.mlir.addressof @a : !llvm.ptr
  llvm.return %0 : !llvm.ptr
}
llvm.func @f() -> i8 {
  %p = llvm.mlir.addressof @c : !llvm.ptr
  %x = llvm.load %p : !llvm.ptr -> i8
  llvm.return %x : i8
}
// after
llvm.mlir.global internal constant @a(1 : i8) : i8
llvm.mlir.global internal constant @b(2 : i8) : i8
llvm.mlir.alias external @c : i8 {
  %0 = llvm.mlir.addressof @a : !llvm.ptr
  llvm.return %0 : !llvm.ptr
}
llvm.func @f() -> i8 {
  %x = llvm.mlir.constant(2 : i8) : i8
  llvm.return %x : i8
}

// case the alias may be replaced: unknown defined elsewhere
llvm.mlir.global internal constant @a(1 : i8) : i8
llvm.mlir.global internal constant @b(2 : i8) : i8
llvm.mlir.alias weak @c : i8 {
  %0 = llvm.mlir.addressof @a : !llvm.ptr
  llvm.return %0 : !llvm.ptr
}
llvm.func @f() -> i8 {
  %p = llvm.mlir.addressof @c : !llvm.ptr
  %x = llvm.load %p : !llvm.ptr -> i8
  llvm.return %x : i8
}
// after
llvm.mlir.global internal constant @a(1 : i8) : i8
llvm.mlir.global internal constant @b(2 : i8) : i8
llvm.mlir.alias weak @c : i8 {
  %0 = llvm.mlir.addressof @a : !llvm.ptr
  llvm.return %0 : !llvm.ptr
}
llvm.func @f() -> i8 {
  %x = llvm.mlir.constant(1 : i8) : i8
  llvm.return %x : i8
}

// case an alias gets another target: unknown llvm.mlir.alias
llvm.mlir.global internal constant @a(1 : i8) : i8
llvm.mlir.global internal constant @b(2 : i8) : i8
llvm.mlir.alias external @c : i8 {
  %0 = llvm.mlir.addressof @a : !llvm.ptr
  llvm.return %0 : !llvm.ptr
}
// after
llvm.mlir.global internal constant @a(1 : i8) : i8
llvm.mlir.global internal constant @b(2 : i8) : i8
llvm.mlir.alias external @c : i8 {
  %0 = llvm.mlir.addressof @b : !llvm.ptr
  llvm.return %0 : !llvm.ptr
}

// case an atomic update gets weaker: unknown
llvm.mlir.global @g(0 : i8) : i8
llvm.func @f(%x: i8) -> i8 {
  %p = llvm.mlir.addressof @g : !llvm.ptr
  %y = llvm.atomicrmw add %p, %x seq_cst : !llvm.ptr, i8
  llvm.return %y : i8
}
// after
llvm.mlir.global @g(0 : i8) : i8
llvm.func @f(%x: i8) -> i8 {
  %p = llvm.mlir.addressof @g : !llvm.ptr
  %y = llvm.atomicrmw add %p, %x monotonic : !llvm.ptr, i8
  llvm.return %y : i8
}

// case a lifetime starts too late: invalid @f
llvm.func @f(%x: i8) -> i8 {
  %one = llvm.mlir.constant(1 : i8) : i8
  %p = llvm.alloca %one x i8 : (i8) -> !llvm.ptr
  llvm.store %x, %p : i8, !llvm.ptr
  llvm.return %x : i8
}
// after
llvm.func @f(%x: i8) -> i8 {
  %one = llvm.mlir.constant(1 : i8) : i8
  %p = llvm.alloca %one x i8 : (i8) -> !llvm.ptr
  llvm.store %x, %p : i8, !llvm.ptr
  llvm.intr.lifetime.start %p : !llvm.ptr
  llvm.return %x : i8
}

// case null is read in another address space: unknown address space
llvm.func @f() -> i8 {
  %p = llvm.mlir.zero : !llvm.ptr<1>
  %y = llvm.load %p : !llvm.ptr<1> -> i8
  llvm.return %y : i8
}
// after
llvm.func @f() -> i8 {
  %x = llvm.mlir.constant(1 : i8) : i8
  llvm.return %x : i8
}

// case a trap gets another kind: unknown failureKind
llvm.func @f() {
  llvm.intr.ubsantrap <{failureKind = 1 : i8}>
  llvm.return
}
// after
llvm.func @f() {
  llvm.intr.ubsantrap <{failureKind = 2 : i8}>
  llvm.return
}

// case a fence is dropped: unknown ordering
llvm.func @f() {
  llvm.fence acquire
  llvm.return
}
// after
llvm.func @f() {
  llvm.return
}
