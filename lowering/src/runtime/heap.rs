//! The meanings of the C library's functions that allocate and free.

use pebble_ir::meaning::{Core, Meaning, Sort, Term};

/// The alignment that `malloc` guarantees on x86-64 and AArch64.
const MALLOC_ALIGNMENT: u64 = 16;

pub(super) fn externals(name: &str) -> Option<Meaning> {
    Some(match name {
        "malloc" | "_mlir_memref_to_llvm_alloc" => {
            |m| m.set_result(allocate(m, size(m, 0), MALLOC_ALIGNMENT).0)
        }
        "calloc" => calloc,
        "realloc" => realloc,
        "aligned_alloc" | "_mlir_memref_to_llvm_aligned_alloc" => aligned_alloc,
        "free" | "_mlir_memref_to_llvm_free" => |m| m.free(m.operand(0).defined()),
        _ => return None,
    })
}

fn size<'m>(m: &Core<'m>, index: usize) -> Term<'m> {
    m.operand(index).defined().zext(64)
}

fn null<'m>(m: &Core<'m>) -> Term<'m> {
    m.zero(&Sort::Pointer.into()).scalar().value
}

/// Returns a new block or null, and whether the allocation failed. It always fails for a size of
/// half the address space or more.
fn allocate<'m>(m: &Core<'m>, size: Term<'m>, align: u64) -> (Term<'m>, Term<'m>) {
    let fails = m.runs_out() | size.slt(0);
    let block = m.allocate_heap(size.slt(0).select(size.like(0), size), align);
    (fails.select(null(m), block), fails)
}

fn calloc(m: &Core<'_>) {
    let (count, each) = (size(m, 0), size(m, 1));
    let total = count.umul_overflows(each).select(count.like(-1), count * each);
    let (pointer, fails) = allocate(m, total, MALLOC_ALIGNMENT);
    m.when(!fails, || m.fill(pointer, m.int(8, 0), total));
    m.set_result(pointer);
}

fn realloc(m: &Core<'_>) {
    let (old, size) = (m.operand(0).defined(), size(m, 1));
    m.inexact_if(size.eq(0), "what realloc does with a size of 0 depends on the library");
    let (new, fails) = allocate(m, size, MALLOC_ALIGNMENT);
    m.when(!fails, || {
        m.copy(new, old, old.room().ult(size).select(old.room(), size));
        m.free(old);
    });
    m.set_result(new);
}

fn aligned_alloc(m: &Core<'_>) {
    match size(m, 0).known().filter(|align| align.is_power_of_two()) {
        Some(align) => m.set_result(allocate(m, size(m, 1), align).0),
        None => m.require(false, "its alignment is not a constant power of two"),
    }
}
