//! Lowers `memref.global` to a global array, and `memref.get_global` to a descriptor of it.

use pebble_conversion::{Adaptor, MatchResult, Mismatch, Pattern, Rewriter, TypeConverter};
use pebble_dialects::llvm::{self, GepFlags, GepIndex, Linkage};
use pebble_dialects::memref;
use pebble_ir::{Attr, AttrKind, OpKind, Type};

use super::buffer::{self, Buffer, require_row_major};
use super::build::Indices;
use super::descriptor::{element_type, pointer_type};
use super::{examples, lower};
use crate::types::nested_arrays;

/// The allocated pointer in the descriptor of a global. Freeing it fails at a recognizable address.
const NEVER_ALLOCATED: i64 = 0xdead_beef;

pub(super) fn patterns(types: &TypeConverter) -> Vec<Pattern> {
    vec![
        lower(types, global)
            .generates([llvm::Global::NAME, llvm::Undef::NAME, llvm::Return::NAME])
            .example(examples::GLOBALS),
        lower(types, get_global)
            .generates(buffer::GENERATED)
            .generates([llvm::AddressOf::NAME])
            .example(examples::GLOBALS),
    ]
}

/// The type of the global that holds a memref of type `ty`.
fn storage(rw: &mut Rewriter<'_>, ty: Type) -> Result<Type, Mismatch> {
    require_row_major(rw, ty)?;
    let element = element_type(rw, ty)?;
    let arrays = nested_arrays(rw, rw.shape(ty).unwrap_or_default(), element);
    Ok(arrays.ok_or("its memref has too many dimensions for an array")?)
}

fn global(op: memref::Global, _: &Adaptor, rw: &mut Rewriter<'_>) -> MatchResult {
    let (ty, initial) = (op.ty(rw), op.initial_value(rw));
    let (storage, space) = (storage(rw, ty)?, llvm::address_space(rw, pointer_type(rw, ty)?));
    let is_public = op.visibility(rw).is_none_or(|name| rw.bytes(name) == b"public");
    let linkage = if is_public { Linkage::External } else { Linkage::Private };
    let value =
        initial.filter(|&value| value != Attr::UNIT).map(|value| match rw.attr_kind(value) {
            AttrKind::Dense(_, elements) if rw.shape(ty) == Some(&[]) => elements[0],
            _ => value,
        });
    let state = llvm::Global::new(op.name(rw), storage, linkage)
        .with("value", value)
        .with("constant", op.is_constant(rw))
        .with("alignment", op.alignment(rw))
        .with("addr_space", rw.int_attr(Type::I32, space.unwrap_or(0).into()));
    let new = llvm::Global::assume(rw.replace_op_with(op, state));
    if initial == Some(Attr::UNIT) {
        let initializer = new.initializer(rw);
        let block = rw.append_block(initializer, &[]);
        rw.go_to_end(block);
        let undefined = rw.value(llvm::Undef::new().result(storage));
        rw.create(llvm::Return::new(Some(undefined)));
    }
    Ok(())
}

fn get_global(op: memref::GetGlobal, _: &Adaptor, rw: &mut Rewriter<'_>) -> MatchResult {
    let (ty, name) = (rw.type_of(op.result(rw)), op.name(rw));
    let (storage, buffer) = (storage(rw, ty)?, Buffer::new(rw, ty, &[])?);
    // Nothing uses the size, but MLIR's output has it.
    buffer.size(rw);
    let address = rw.value(llvm::AddressOf::new(name).result(buffer.pointer));
    let zeros = vec![GepIndex::Constant(0); buffer.memref.rank() + 1];
    let first = llvm::gep(rw, GepFlags::NONE, storage, address, &zeros);
    let marker = Indices(Type::I64).constant(rw, NEVER_ALLOCATED);
    let allocated = rw.value(llvm::IntToPtr::new(marker).result(buffer.pointer));
    let descriptor = buffer.describe(rw, [allocated, first]);
    rw.replace_op(op, &[descriptor]);
    Ok(())
}
