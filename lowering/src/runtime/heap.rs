//! The meanings of the C library's functions that allocate and free.

use pebble_ir::meaning::{Core, Meaning, Term};

/// What `malloc` promises on x86-64 and AArch64.
const MALLOC_ALIGNMENT: u64 = 16;

pub(super) fn externals(name: &str) -> Option<Meaning> {
    Some(match name {
        "malloc" | "_mlir_memref_to_llvm_alloc" => {
            |m| m.set_result(m.allocate_heap(size(m, 0), MALLOC_ALIGNMENT))
        }
        "calloc" => calloc,
        "aligned_alloc" | "_mlir_memref_to_llvm_aligned_alloc" => aligned_alloc,
        "free" | "_mlir_memref_to_llvm_free" => |m| m.free(m.operand(0).defined()),
        _ => return None,
    })
}

fn size<'m>(m: &Core<'m>, index: usize) -> Term<'m> {
    m.operand(index).defined().zext(64)
}

fn calloc(m: &Core<'_>) {
    let (count, each) = (size(m, 0), size(m, 1));
    // No run has room for the greatest size, so this ends at a limit.
    let total = count.umul_overflows(each).select(count.like(-1), count * each);
    let pointer = m.allocate_heap(total, MALLOC_ALIGNMENT);
    m.fill(pointer, m.int(8, 0), total);
    m.set_result(pointer);
}

fn aligned_alloc(m: &Core<'_>) {
    match size(m, 0).known().filter(|align| align.is_power_of_two()) {
        Some(align) => m.set_result(m.allocate_heap(size(m, 1), align)),
        None => m.require(false, "its alignment is not a constant power of two"),
    }
}
