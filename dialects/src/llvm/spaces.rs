//! Address spaces. As on x86-64 and AArch64, all of them refer to the same memory.

use pebble_ir::definition::Effects;
use pebble_ir::meaning::Core;
use pebble_ir::{Value, define_op};

use super::fold;
use super::type_rules::{PTRS, lane};
use super::types::address_space;

define_op! {
    /// Casts a pointer to another address space. The result points to the same memory.
    pub struct AddrSpaceCast = "llvm.addrspacecast" {
        operands { input: one(PTRS) }
        results { result: one(PTRS) }
        .effects(Effects::None)
        .format("$input attr-dict `:` type($input) `to` type($result)")
        .fold(fold::cast_chain)
        .examples(&["llvm.func @f(%a: i4) -> i4 {
          %one = llvm.mlir.constant(1 : i32) : i32
          %p = llvm.alloca %one x i4 : (i32) -> !llvm.ptr
          %same = llvm.addrspacecast %p : !llvm.ptr to !llvm.ptr
          %near = llvm.addrspacecast %same : !llvm.ptr to !llvm.ptr<1>
          %far = llvm.addrspacecast %near : !llvm.ptr<1> to !llvm.ptr<2>
          %back = llvm.addrspacecast %near : !llvm.ptr<1> to !llvm.ptr
          llvm.store %a, %far : i4, !llvm.ptr<2>
          %r = llvm.load %back : !llvm.ptr -> i4
          llvm.return %r : i4
        }"])
        .meaning(|m| {
            let cast = m.op_as::<AddrSpaceCast>();
            if m.type_of(cast.input(m)) != m.type_of(cast.result(m)) {
                doubt_if_null(m, cast.input(m));
            }
            m.unary(|pointer| pointer);
        })
    }
}

/// Makes a check report unknown if the operand at `index` may be null in an address space other
/// than 0, since LLVM allows an object at that address.
pub(super) fn doubt_null(m: &Core<'_>, index: usize) {
    let pointers = pebble_ir::Module::operand(m, m.op(), index);
    if address_space(m, lane(m, m.type_of(pointers))).is_some_and(|space| space != 0) {
        doubt_if_null(m, pointers);
    }
}

fn doubt_if_null(m: &Core<'_>, pointers: Value) {
    for pointer in m.value(pointers).scalars() {
        let may_be_null = !pointer.poison & !pointer.value.is_in_a_block();
        m.inexact_if(may_be_null, "what null is in another address space depends on the target");
    }
}
