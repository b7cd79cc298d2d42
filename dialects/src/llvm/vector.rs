//! Reading, replacing and rearranging the lanes of vectors.

use pebble_ir::definition::{Effects, I32ArrayAttr, INTEGER, TypeRule, same_as};
use pebble_ir::meaning::{Core, Scalar};
use pebble_ir::{Dimension, define_op};

use super::fold;
use super::syntax::instructions;
use super::type_rules::VECTOR;
use super::types::as_vector;

const ELEMENT: TypeRule = TypeRule::derived("the vector's element type", "vector", |cx, ty| {
    as_vector(cx, ty).map(|(_, element)| element)
});

define_op! {
    /// Extracts the lane of `vector` at `position`. The result is poison if `position` is out of
    /// range.
    pub struct ExtractElement = "llvm.extractelement" {
        operands { vector: one(VECTOR), position: one(INTEGER) }
        results { result: one(ELEMENT) }
        .effects(Effects::None)
        .format("$vector `[` $position `:` type($position) `]` attr-dict `:` type($vector)")
        .meaning(extract)
    }
}

define_op! {
    /// Returns `vector` with the lane at `position` replaced by `value`. The result is poison if
    /// `position` is out of range.
    pub struct InsertElement = "llvm.insertelement" {
        operands { vector: one(VECTOR), value: one(ELEMENT), position: one(INTEGER) }
        results { result: one(same_as("vector")) }
        .effects(Effects::None)
        .format("$value `,` $vector `[` $position `:` type($position) `]` attr-dict `:` type($vector)")
        .meaning(insert)
    }
}

define_op! {
    /// Builds a vector from the lanes that `mask` selects from the concatenation of `first` and
    /// `second`. An index of -1 gives a poison lane.
    ///
    /// ```mlir
    /// %r = llvm.shufflevector %a, %b [0, 4, -1] : vector<4xf32>
    /// ```
    pub struct ShuffleVector = "llvm.shufflevector" {
        operands { first: one(VECTOR), second: one(same_as("first")) }
        results { result: one(VECTOR) }
        attributes { mask("mask"): I32ArrayAttr }
        .modelled(&["mask"])
        .effects(Effects::None)
        .verify(|m, op| match as_vector(m, m.type_of(m.operand(op, 0))) {
            Some((Dimension::Scalable(_), _)) if ShuffleVector(op).mask(m).iter().any(|&lane| lane != 0) => {
                Err(m.op_error(op, "can only splat lane 0 of a scalable vector"))
            }
            _ => Ok(()),
        })
        .fold(fold::shuffle)
        .examples(&["llvm.func @f(%a: $T) -> $T {
          %v = llvm.bitcast %a : $T to vector<1x$T>
          %other = llvm.mlir.zero : vector<1x$T>
          %s = llvm.shufflevector %v, %other [0] : vector<1x$T>
          %r = llvm.bitcast %s : vector<1x$T> to $T
          llvm.return %r : $T
        }", "llvm.func @f(%a: vector<2xi2>) -> vector<1xi2> {
          %r = llvm.shufflevector %a, %a [0] : vector<2xi2>
          llvm.return %r : vector<1xi2>
        }"])
        .meaning(shuffle)
        .hooks(instructions::parse_shuffle, instructions::print_shuffle)
    }
}

/// Returns the operand at `index` as a lane number, widened to at least 32 bits. It is poison if it
/// is out of range.
fn position<'m>(m: &Core<'m>, index: usize) -> Scalar<'m> {
    let Scalar { value, poison } = m.operand(index).scalar();
    let value = value.zext(value.width().max(32));
    value.poison_if(poison | value.uge(m.operand(0).scalars().len() as i64))
}

fn extract(m: &Core<'_>) {
    let (vector, position) = (m.operand(0), position(m, 1));
    let lanes = vector.scalars().iter().zip(0..).skip(1);
    let picked = lanes.fold(vector.at(0), |other, (&lane, index)| {
        Scalar::from(position.value.eq(index)).select(lane, other)
    });
    m.set_result(picked.poison_if(position.poison));
}

fn insert(m: &Core<'_>) {
    let (vector, value, position) = (m.operand(0), m.operand(1).scalar(), position(m, 2));
    let is_at = |index: i64| position.value.eq(index).poison_if(position.poison);
    m.set_results(
        vector.scalars().iter().zip(0..).map(|(&lane, index)| is_at(index).select(value, lane)),
    );
}

fn shuffle(m: &Core<'_>) {
    let (first, second) = (m.operand(0), m.operand(1));
    let length = first.scalars().len();
    m.set_results(m.op_as::<ShuffleVector>().mask(m).iter().map(|&lane| {
        match usize::try_from(lane) {
            Ok(lane) if lane < length => first.at(lane),
            Ok(lane) => second.at(lane - length),
            Err(_) => first.at(0).poison_if(true),
        }
    }));
}
