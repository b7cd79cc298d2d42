//! `memref.alloca`, and the scope that ends its life.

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
