//! Lowers `memref.alloca` and `memref.alloca_scope`.

use pebble_conversion::{Adaptor, MatchResult, Pattern, Rewriter, TypeConverter, ValueList};
use pebble_dialects::{llvm, memref};
use pebble_ir::{BlockPoint, InsertPoint, OpKind};

use super::buffer::{self, Buffer};
use super::{examples, lower};

pub(super) fn patterns(types: &TypeConverter) -> Vec<Pattern> {
    vec![
        lower(types, alloca)
            .generates(buffer::GENERATED)
            .generates([llvm::Alloca::NAME])
            .example(examples::buffer("alloca")),
        lower(types, scope)
            .generates([llvm::StackSave::NAME, llvm::StackRestore::NAME, llvm::Br::NAME])
            .example(examples::SCOPE),
    ]
}

fn alloca(op: memref::Alloca, operands: &Adaptor, rw: &mut Rewriter<'_>) -> MatchResult {
    let buffer = Buffer::new(rw, rw.type_of(op.result(rw)), operands.all())?;
    let state = llvm::Alloca::new(buffer.count, buffer.element).with("alignment", op.alignment(rw));
    let pointer = rw.value(state.result(buffer.pointer));
    let descriptor = buffer.describe(rw, [pointer; 2]);
    rw.replace_op(op, &[descriptor]);
    Ok(())
}

fn scope(op: memref::AllocaScope, _: &Adaptor, rw: &mut Rewriter<'_>) -> MatchResult {
    rw.require_branches(op)?;
    if rw.result_types(op).any(|ty| memref::is_unranked(rw, ty)) {
        return Err(
            "it yields an unranked memref, whose descriptor may be in stack memory that the scope frees"
                .into(),
        );
    }
    let region = op.region(rw);
    let body = rw.first_block(region).ok_or("it has no body")?;
    let end = rw.last_op(body).ok_or("its body is empty")?;
    let (types, here) = (rw.converted_result_types(op)?, InsertPoint::Before(op.op()));
    let head = rw.block_at(here);
    let mut join = rw.split_block(here);
    if !types.is_empty() {
        let rest = join;
        join = rw.insert_block(BlockPoint::Before(rest), &types);
        rw.go_to_end(join);
        rw.create(llvm::Br::new(&[], rest));
    }
    rw.move_blocks(region, BlockPoint::Before(join));
    rw.go_to_end(head);
    let pointer = llvm::ptr_type(rw);
    let mark = rw.value(llvm::StackSave::new().result(pointer));
    rw.create(llvm::Br::new(&[], body));
    let mut given = ValueList::new();
    for value in ValueList::from_slice(rw.operands(end)) {
        given.extend(rw.converted(value)?);
    }
    rw.go_to(InsertPoint::Before(end));
    rw.create(llvm::StackRestore::new(mark));
    rw.replace_op_with(end, llvm::Br::new(&given, join));
    let results = ValueList::from_slice(rw.arguments(join));
    rw.replace_op_split(op, &results)
}
