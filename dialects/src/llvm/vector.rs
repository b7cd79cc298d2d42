//! Reading, replacing and rearranging the lanes of vectors.

use pebble_ir::definition::{Effects, I32ArrayAttr, INTEGER, TypeRule, same_as};
use pebble_ir::{Dimension, define_op};

use super::type_rules::VECTOR;
use super::types::as_vector;

const ELEMENT: TypeRule = TypeRule::derived("the vector's element type", "vector", |cx, ty| {
    as_vector(cx, ty).map(|(_, element)| element)
});

define_op! {
    /// The lane of `vector` at `position`; poison if there is none.
    pub struct ExtractElement = "llvm.extractelement" {
        operands { vector: one(VECTOR), position: one(INTEGER) }
        results { result: one(ELEMENT) }
        .effects(Effects::None)
        .format("$vector `[` $position `:` type($position) `]` attr-dict `:` type($vector)")
    }
}

define_op! {
    /// `vector` with `value` as its lane at `position`; poison if there is none.
    pub struct InsertElement = "llvm.insertelement" {
        operands { vector: one(VECTOR), value: one(ELEMENT), position: one(INTEGER) }
        results { result: one(same_as("vector")) }
        .effects(Effects::None)
        .format("$value `,` $vector `[` $position `:` type($position) `]` attr-dict `:` type($vector)")
    }
}

define_op! {
    /// The lanes that `mask` picks from `first` and `second` end to end; -1 picks poison.
    pub struct ShuffleVector = "llvm.shufflevector" {
        operands { first: one(VECTOR), second: one(same_as("first")) }
        results { result: one(VECTOR) }
        attributes { mask("mask"): I32ArrayAttr }
        .effects(Effects::None)
        .verify(|m, op| match as_vector(m, m.type_of(m.operand(op, 0))) {
            Some((Dimension::Scalable(_), _)) if ShuffleVector(op).mask(m).iter().any(|&lane| lane != 0) => {
                Err(m.op_error(op, "can only splat lane 0 of a scalable vector"))
            }
            _ => Ok(()),
        })
        .fold(|f| {
            let (first, ty) = (f.input(0), f.result_type());
            let is_single = f.type_of(first) == ty && as_vector(f, ty)?.0 == Dimension::Fixed(1);
            (is_single && ShuffleVector(f.op()).mask(f) == [0]).then(|| first.into())
        })
    }
}
