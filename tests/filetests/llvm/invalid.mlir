// RUN: pebble-opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{pointers have no element type}}
llvm.func @f(!llvm.ptr<i32>)

// -----

// expected-error @+1 {{cannot be an array's element}}
llvm.func @f(!llvm.array<2 x void>)

// -----

// expected-error @+1 {{must be the last parameter}}
llvm.mlir.global @g() : !llvm.func<void (..., i32)>

// -----

// expected-error @+1 {{cannot take or return 'index'}}
llvm.func @f(index)

// -----

// expected-error @+1 {{at most one result}}
llvm.func @f() -> (i32, i32)

// -----

// expected-error @+1 {{since it has no body}}
llvm.func internal @f()

// -----

// expected-error @+1 {{has 'llvm.noalias' on 'i32', which is not a pointer}}
llvm.func @f(i32 {llvm.noalias})

// -----

// expected-error @+1 {{has 'llvm.returned' on a result}}
llvm.func @f() -> (i32 {llvm.returned})

// -----

// expected-error @+1 {{it takes an integer}}
llvm.func @f(!llvm.ptr {llvm.align})

// -----

// expected-error @+1 {{exactly one type}}
llvm.mlir.global @g(1 : i32)

// -----

// expected-error @+1 {{must start as zero}}
llvm.mlir.global common @g(1 : i32) : i32

// -----

llvm.func @f(%s: !llvm.struct<(i32)>) {
  // expected-error @+1 {{position 1 is out of bounds}}
  %0 = llvm.extractvalue %s[1] : !llvm.struct<(i32)>
  llvm.return
}

// -----

llvm.func @f(%a: i32, %p: !llvm.ptr) {
  // expected-error @+1 {{must be a constant to index}}
  %0 = llvm.getelementptr %p[0, %a] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.struct<(i32)>
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @+1 {{needs over 32 bits}}
  %0 = llvm.getelementptr %p[4294967296] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.return
}

// -----

llvm.func @f(%a: i32) {
  // expected-error @+1 {{wider than its operand}}
  %0 = llvm.zext %a : i32 to i32
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @+1 {{needs an alignment to be atomic}}
  %0 = llvm.load %p atomic acquire : !llvm.ptr -> i32
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @+1 {{needs an integer type for an integer}}
  %0 = llvm.mlir.constant(1 : i32) : f32
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @+1 {{has 2 elements, but its type has 3}}
  %0 = llvm.mlir.constant(dense<1> : vector<2xi8>) : vector<3xi8>
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @+1 {{which is not declared}}
  llvm.call @missing() : () -> ()
  llvm.return
}

// -----

llvm.func @f(%a: i32) {
  // expected-error @+1 {{passes 0 arguments, but the callee takes 1}}
  llvm.call @f() : () -> ()
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @+1 {{needs its pointer's type}}
  llvm.call %p() : () -> ()
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @+1 {{which is not an LLVM global or function}}
  %0 = llvm.mlir.addressof @missing : !llvm.ptr
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr, %x: i128) {
  // expected-error @+1 {{needs i8, i16, i32 or i64}}
  %0 = llvm.atomicrmw add %p, %x monotonic : !llvm.ptr, i128
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr, %x: i8) {
  // expected-error @+1 {{at least 'monotonic'}}
  %0 = llvm.atomicrmw xchg %p, %x unordered : !llvm.ptr, i8
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr, %x: i8) {
  // expected-error @+1 {{cannot have the failure ordering 'release' or 'acq_rel'}}
  %0 = llvm.cmpxchg %p, %x, %x acq_rel release : !llvm.ptr, i8
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @+1 {{needs the ordering 'acquire'}}
  llvm.fence monotonic
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @+1 {{starts with 'llvm.'}}
  llvm.call_intrinsic "trap"() : () -> ()
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @+1 {{must be directly in a module}}
  llvm.linker_options []
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @+1 {{unknown or repeated field of #llvm.loop_unroll}}
  llvm.intr.trap {hint = #llvm.loop_unroll<full = true, full = true>}
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @+1 {{#llvm.alias_scope needs 'domain'}}
  llvm.intr.experimental.noalias.scope.decl <id = "a">
  llvm.return
}

// -----

// expected-error @+1 {{needs an integer or a string}}
llvm.module_flags [#llvm.mlir.module_flag<max, "a", 1.5>]

// -----

llvm.func @f()
// expected-error @+1 {{which has no body}}
llvm.mlir.global_dtors dtors = [@f], priorities = [0 : i32], data = [#llvm.zero]

// -----

// expected-error @+1 {{needs one priority}}
llvm.mlir.global_ctors ctors = [], priorities = [0 : i32], data = []

// -----

llvm.comdat @c {
  llvm.comdat_selector @a any
}
// expected-error @+1 {{which is not an 'llvm.comdat_selector'}}
llvm.mlir.global @g(0 : i8) comdat(@c::@b) : i8

// -----

// expected-error @+1 {{cannot have 'common' linkage}}
llvm.mlir.alias common @a : i8 {
  %0 = llvm.mlir.addressof @a : !llvm.ptr
  llvm.return %0 : !llvm.ptr
}
