//! Lowers `memref.copy` to `memcpy` if both memrefs are contiguous, and otherwise to a call to the
//! runtime's `memrefCopy`.

use pebble_conversion::{Adaptor, MatchResult, Pattern, Rewriter, TypeConverter};
use pebble_dialects::llvm::{self, GepIndex};
use pebble_dialects::memref::{CopyElements, MemRefType};
use pebble_ir::{Context, OpKind, Type};

use super::build::{Indices, advance, spill};
use super::descriptor::{Descriptor, Field, element_type, pack};
use super::{buffer, examples, lower};
use crate::func_to_llvm::library;

pub(super) fn pattern(types: &TypeConverter) -> Pattern {
    lower(types, |op: CopyElements, operands, rw| {
        let is_one_block = rw.operand_types(op).all(|ty| is_contiguous(rw, ty));
        if is_one_block {
            copy_bytes(op, operands, rw)?
        } else {
            call_runtime(op, operands, rw)?
        }
        rw.erase_op(op);
        Ok(())
    })
    .generates(buffer::GENERATED)
    .generates([
        llvm::ExtractValue::NAME,
        llvm::Memcpy::NAME,
        llvm::Alloca::NAME,
        llvm::Store::NAME,
    ])
    .generates([
        llvm::StackSave::NAME,
        llvm::StackRestore::NAME,
        llvm::Func::NAME,
        llvm::Call::NAME,
    ])
    .example(examples::COPY)
    .example(examples::COPY_UNRANKED)
}

/// Whether the type `ty` guarantees that the elements are contiguous and in row-major order.
fn is_contiguous(cx: &Context, ty: Type) -> bool {
    let Some(memref) = MemRefType::of(cx, ty) else { return false };
    let follow = || {
        memref.element_count().filter(|&count| count > 0)?;
        let mut dimensions = memref.sizes.iter().zip(memref.strided(cx)?.strides).rev().peekable();
        let mut count = 1;
        while let Some((&size, _)) = dimensions.next_if(|&(_, stride)| stride == Some(count)) {
            count *= size?;
        }
        Some(dimensions.all(|(&size, _)| size == Some(1)))
    };
    memref.has_identity_layout(cx) || follow() == Some(true)
}

fn copy_bytes(op: CopyElements, operands: &Adaptor, rw: &mut Rewriter<'_>) -> MatchResult {
    let (ty, indices) = (rw.type_of(op.source(rw)), Indices::of(rw)?);
    let (element, mut count) = (element_type(rw, ty)?, indices.constant(rw, 1));
    for dimension in 0..rw.shape(ty).unwrap_or_default().len() {
        let size = Descriptor(operands[0]).get(rw, Field::Size(dimension));
        count = rw.value(llvm::Mul::new(count, size));
    }
    let element_size = indices.size_of(rw, element, GepIndex::Constant(1));
    let size = rw.value(llvm::Mul::new(count, element_size));
    let [source, target] = [operands[0], operands[1]].map(|memref| {
        let [aligned, offset] =
            [Field::Aligned, Field::Offset].map(|field| Descriptor(memref).get(rw, field));
        advance(rw, element, aligned, offset)
    });
    rw.create(llvm::Memcpy::new(target, source, size, false));
    Ok(())
}

fn call_runtime(op: CopyElements, operands: &Adaptor, rw: &mut Rewriter<'_>) -> MatchResult {
    let (element, indices) = (element_type(rw, rw.type_of(op.source(rw)))?, Indices::of(rw)?);
    let pointer = llvm::ptr_type(rw);
    let mark = rw.value(llvm::StackSave::new().result(pointer));
    let unranked = [0, 1].map(|index| {
        let Some(shape) = rw.shape(rw.type_of(rw.operand(op, index))) else {
            return operands[index];
        };
        let rank = shape.len() as i64;
        let (rank, one) = (llvm::constant(rw, indices.0, rank), Indices(Type::I64).constant(rw, 1));
        let (ranked, ty) =
            (spill(rw, one, operands[index]), llvm::struct_type(rw, &[indices.0, pointer]));
        pack(rw, ty, &[rank, ranked])
    });
    let one = indices.constant(rw, 1);
    let [source, target] = unranked.map(|descriptor| spill(rw, one, descriptor));
    let element_size = indices.size_of(rw, element, GepIndex::Constant(1));
    library::call(rw, op, "memrefCopy", &[element_size, source, target], None)?;
    rw.create(llvm::StackRestore::new(mark));
    Ok(())
}
