//! Lowers `memref.alloc` and `memref.dealloc` to allocator calls.

use pebble_conversion::{Adaptor, MatchResult, Mismatch, Pattern, Rewriter, TypeConverter};
use pebble_dialects::llvm::{self, GepIndex};
use pebble_dialects::memref;
use pebble_ir::{Context, Dimension, OpKind, Type, TypeKind};

use super::buffer::{self, Buffer};
use super::build::{Indices, in_space_of};
use super::unranked::{POINTER_SIZE, pointers};
use super::{Allocator, Field, examples, lower};
use crate::func_to_llvm::library;

/// The alignment that `malloc` guarantees, and the default minimum requested from `aligned_alloc`.
const LEAST_ALIGNMENT: u64 = 16;

pub(super) fn alloc_pattern(types: &TypeConverter, allocator: Allocator) -> Pattern {
    let generic = |name, generic| if allocator.is_generic { generic } else { name };
    let pattern = if allocator.is_aligned {
        let function = generic("aligned_alloc", "_mlir_memref_to_llvm_aligned_alloc");
        Pattern::converting("memref-alloc-to-aligned-alloc", types, move |op, operands, rw| {
            alloc_aligned(op, operands, rw, function)
        })
    } else {
        let function = generic("malloc", "_mlir_memref_to_llvm_alloc");
        lower(types, move |op, operands, rw| alloc(op, operands, rw, function))
    };
    pattern
        .generates(buffer::GENERATED)
        .generates([
            llvm::Func::NAME,
            llvm::Call::NAME,
            llvm::Add::NAME,
            llvm::Sub::NAME,
            llvm::URem::NAME,
            llvm::AddrSpaceCast::NAME,
        ])
        .example(examples::buffer("alloc"))
        .example(examples::ELEMENTS)
}

pub(super) fn dealloc_pattern(types: &TypeConverter, allocator: Allocator) -> Pattern {
    let function = if allocator.is_generic { "_mlir_memref_to_llvm_free" } else { "free" };
    lower(types, move |op: memref::Dealloc, operands, rw| {
        let [allocated] = pointers(rw, rw.type_of(op.memref(rw)), operands[0], [Field::Allocated])?;
        let plain = llvm::ptr_type(rw);
        let allocated = in_space_of(rw, allocated, plain);
        library::call(rw, op, function, &[allocated], None)?;
        rw.erase_op(op);
        Ok(())
    })
    .generates([
        llvm::ExtractValue::NAME,
        llvm::Load::NAME,
        llvm::AddrSpaceCast::NAME,
        llvm::Func::NAME,
        llvm::Call::NAME,
    ])
    .example(examples::DEALLOC)
}

fn buffer(
    op: memref::Alloc,
    operands: &Adaptor,
    rw: &mut Rewriter<'_>,
) -> Result<Buffer, Mismatch> {
    Buffer::new(rw, rw.type_of(op.result(rw)), operands.all())
}

/// Lowers to `malloc`. If an alignment is needed, allocates extra bytes and rounds the address up.
fn alloc(
    op: memref::Alloc,
    operands: &Adaptor,
    rw: &mut Rewriter<'_>,
    function: &str,
) -> MatchResult {
    let buffer = buffer(op, operands, rw)?;
    let (indices, element, mut size) = (buffer.indices, buffer.memref.element, buffer.size(rw));
    let is_plain = element == Type::INDEX
        || rw.int_width(element).is_some()
        || rw.float_format(element).is_some();
    let alignment = match op.alignment(rw) {
        Some(alignment) => Some(indices.constant(rw, alignment)),
        None => (!is_plain).then(|| indices.size_of(rw, buffer.element, GepIndex::Constant(1))),
    };
    if let Some(alignment) = alignment {
        size = rw.value(llvm::Add::new(size, alignment));
    }
    let allocated = library::allocate(rw, op, function, &[size])?;
    let allocated = in_space_of(rw, allocated, buffer.pointer);
    let aligned = alignment.map_or(allocated, |alignment| {
        let address = rw.value(llvm::PtrToInt::new(allocated).result(indices.0));
        let address = indices.round_up(rw, address, alignment);
        rw.value(llvm::IntToPtr::new(address).result(buffer.pointer))
    });
    let descriptor = buffer.describe(rw, [allocated, aligned]);
    rw.replace_op(op, &[descriptor]);
    Ok(())
}

fn alloc_aligned(
    op: memref::Alloc,
    operands: &Adaptor,
    rw: &mut Rewriter<'_>,
    function: &str,
) -> MatchResult {
    let buffer = buffer(op, operands, rw)?;
    let element_size = nominal_size(rw, buffer.memref.element, buffer.indices)
        .ok_or("the size of its element is not known")?;
    let natural = element_size.next_power_of_two();
    let bytes = match op.alignment(rw) {
        // MLIR requests only the stated alignment, but loads need the element's natural alignment.
        Some(stated) => natural.min(LEAST_ALIGNMENT).max(stated as u64),
        None => natural.max(LEAST_ALIGNMENT),
    };
    let (mut size, alignment) = (buffer.size(rw), buffer.indices.constant(rw, bytes as i64));
    // `aligned_alloc` requires the size to be a multiple of the alignment.
    let divisor = buffer
        .memref
        .sizes
        .iter()
        .flatten()
        .fold(element_size, |all, &size| all.wrapping_mul(size as u64));
    if !divisor.is_multiple_of(bytes) {
        size = buffer.indices.round_up(rw, size, alignment);
    }
    let allocated = library::allocate(rw, op, function, &[alignment, size])?;
    let allocated = in_space_of(rw, allocated, buffer.pointer);
    let descriptor = buffer.describe(rw, [allocated; 2]);
    rw.replace_op(op, &[descriptor]);
    Ok(())
}

/// Returns the size in bytes of `ty` under MLIR's default data layout, or `None` if it is unknown
/// or exceeds 2^32.
fn nominal_size(cx: &Context, ty: Type, indices: Indices) -> Option<u64> {
    let size = match *cx.type_kind(ty) {
        TypeKind::MemRef { ref shape, .. } => {
            let (pointers, numbers) =
                shape.as_ref().map_or((1, 1), |it| (2, 1 + 2 * it.len() as u64));
            pointers * POINTER_SIZE as u64 + numbers * nominal_size(cx, indices.0, indices)?
        }
        TypeKind::Complex(part) => 2 * nominal_size(cx, part, indices)?,
        TypeKind::Vector(ref shape, element) => {
            let mut lengths = shape.iter().rev().map(|&dimension| match dimension {
                Dimension::Fixed(length) => Some(length),
                _ => None,
            });
            let row = lengths.next().unwrap_or(Some(1))?.checked_next_power_of_two()?;
            lengths
                .try_fold(row.checked_mul(nominal_size(cx, element, indices)?)?, |all, length| {
                    all.checked_mul(length?)
                })?
        }
        _ => cx.scalar_width(ty)?.div_ceil(8).into(),
    };
    (size <= 1 << 32).then_some(size)
}
