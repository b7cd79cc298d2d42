//! The operations. A matrix is a tensor of integers with two dimensions, whose sizes may be unknown.

use pebble_opt::ir::definition::{Attachment, BuiltinType};
use pebble_opt::ir::interfaces::{Inlinable, ValueShape};
use pebble_opt::ir::{Dimension, Signedness, TypeKind};
use pebble_opt::prelude::*;

use crate::meaning;
use crate::shapes::{self, InferShape};

/// Rows and columns.
pub type Size = [u64; 2];

/// Returns the size of a matrix, if its type has static dimensions.
pub fn size(cx: &Context, ty: Type) -> Option<Size> {
    match *cx.shape(ty)? {
        [Dimension::Fixed(rows), Dimension::Fixed(columns)] => Some([rows, columns]),
        _ => None,
    }
}

fn is_matrix(cx: &Context, ty: Type) -> bool {
    let has_shape = size(cx, ty).is_some_and(|size| !size.contains(&0))
        || cx.shape(ty) == Some(&[Dimension::Dynamic; 2]);
    let element = memref::element(cx, ty).unwrap_or(cx.element_type(ty));
    has_shape && matches!(cx.type_kind(element), TypeKind::Integer(2..=64, Signedness::Signless))
}

const MATRIX: TypeRule = TypeRule::new("a matrix", |cx, ty| {
    matches!(cx.type_kind(ty), TypeKind::Tensor { encoding: None, .. }) && is_matrix(cx, ty)
});
const PRINTABLE: TypeRule = TypeRule::new("a matrix or its buffer", |cx, ty| {
    (MATRIX.accepts)(cx, ty)
        || (memref::is_memref(cx, ty) && is_matrix(cx, ty) && size(cx, ty).is_some())
});

define_op! {
    /// The matrix with these elements, row by row.
    pub struct Of = "mat.of" {
        operands { elements: many(TypeRule::derived("its element type", "result", |cx, ty| Some(cx.element_type(ty)))) }
        results { result: one(MATRIX) }
        .effects(Effects::None)
        .format("$elements attr-dict `:` type($result)")
        .verify(|m, op| match size(m, m.type_of(m.result(op, 0))) {
            Some([rows, columns]) if rows.checked_mul(columns) == Some(m.operands(op).len() as u64) => Ok(()),
            _ => Err(m.op_error(op, "needs one operand for each element")),
        })
        .meaning(|m| m.set_results(m.operands()))
    }
}

macro_rules! operators {
    ($($(#[doc = $doc:expr])* $op:ident = $name:literal($($operand:ident),+), $infer:expr, $meaning:path;)*) => {$(
        define_op! {
            $(#[doc = $doc])*
            pub struct $op = $name {
                operands { $($operand: one(MATRIX)),+ }
                results { result: one(MATRIX) }
                .effects(Effects::None)
                .format("operands attr-dict `:` functional-type(operands, results)")
                .interfaces(&[&InferShape($infer)])
                .verify(shapes::verify)
                .meaning($meaning)
            }
        }
    )*};
}

operators! {
    /// The sum, element by element.
    Add = "mat.add"(lhs, rhs), |it| (it[0] == it[1]).then_some(it[0]), meaning::add;
    /// The matrix product.
    Mul = "mat.mul"(lhs, rhs), |it| (it[0][1] == it[1][0]).then_some([it[0][0], it[1][1]]), meaning::mul;
    /// The matrix with rows for columns.
    Transpose = "mat.transpose"(input), |it| Some([it[0][1], it[0][0]]), meaning::transpose;
    /// The same matrix, in a type that says more or less about its size.
    Cast = "mat.cast"(input), |it| Some(it[0]), meaning::cast;
}

define_op! {
    /// Writes each row on a line, as `( 1, 2 )`.
    pub struct Print = "mat.print" {
        operands { input: one(PRINTABLE) }
        .format("$input attr-dict `:` type($input)")
        .meaning(meaning::print)
    }
}

pub static MAT: Dialect = Dialect::new("mat")
    .ops(&[
        Of::DEFINITION,
        Add::DEFINITION,
        Mul::DEFINITION,
        Transpose::DEFINITION,
        Cast::DEFINITION,
        Print::DEFINITION,
    ])
    .attachments(&[
        Attachment::own_ops(&Inlinable::ALWAYS),
        Attachment::builtin_type(BuiltinType::Tensor, &ValueShape::new(meaning::unsized_shape)),
    ])
    .function_scoped();
