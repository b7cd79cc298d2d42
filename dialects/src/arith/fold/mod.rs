//! The folds of `arith`. They are exactly those of MLIR 22, because a conversion runs folds and its
//! output must match MLIR's. Even whether a fold returns an operand or a new constant of the same
//! value must match.
//!
//! This file reads constant operands and computes with them element by element.

pub(super) mod cast;
pub(super) mod compare;
pub(super) mod float;
pub(super) mod integer;

use pebble_ir::definition::{Folded, Folder};
use pebble_ir::{Attr, AttrKind, Int, Module, OpKind, Type, Value};
use smallvec::SmallVec;

use super::constant::{has_constants, literal, running_int, splat};
use super::number::Number;
use crate::ub;

/// The operands of a binary operation.
#[inline]
fn inputs(f: &Folder<'_>) -> (Value, Value) {
    (f.input(0), f.input(1))
}

/// Returns the operands of the operation that defines `value`, if that operation is a `K`.
#[inline]
fn operands_of<K: OpKind>(module: &Module, value: Value) -> Option<(Value, Value)> {
    let op = module.defined_by::<K>(value)?;
    Some((module.operand(op, 0), module.operand(op, 1)))
}

/// If one member of `pair` is `known`, returns the other.
#[inline]
fn other(pair: (Value, Value), known: Value) -> Option<Value> {
    (pair.1 == known).then_some(pair.0).or((pair.0 == known).then_some(pair.1))
}

/// The run-time width of the scalar type `ty`.
fn running_width(f: &Folder<'_>, ty: Type) -> u32 {
    if ty == Type::INDEX { f.index_width() } else { f.scalar_width(ty).unwrap_or(0) }
}

/// Returns `value` as an integer constant or splat, at its run-time width.
#[inline]
fn int(f: &Folder<'_>, value: Value) -> Option<Int> {
    running_int(f, value, f.index_width())
}

/// Returns `value` as a float constant or splat.
#[inline]
fn number(f: &Folder<'_>, value: Value) -> Option<Number> {
    Number::of(f, f.splat_element(literal(f, value)?))
}

/// Folds to a constant with the integer `value` in every element.
fn filled(f: &Folder<'_>, value: i64) -> Option<Folded> {
    splat(f, f.result_type(), value).map(Folded::from)
}

#[inline]
fn as_poison(f: &Folder<'_>, value: Value) -> Option<Attr> {
    f.constant_value(value).filter(|&constant| ub::is_poison(f, constant))
}

/// Returns the poison attribute, if any operand is a poison constant.
#[inline]
pub(crate) fn poison(f: &Folder<'_>) -> Option<Attr> {
    f.operands(f.op()).iter().find_map(|&operand| as_poison(f, operand))
}

/// Applies `compute` element by element to the `N` constant operands, and returns a constant of
/// type `ty`.
#[inline]
pub(crate) fn each_element<const N: usize>(
    f: &Folder<'_>,
    ty: Type,
    compute: impl Fn([Attr; N]) -> Option<Attr>,
) -> Option<Attr> {
    let mut constants = [Attr::UNIT; N];
    for (index, constant) in constants.iter_mut().enumerate() {
        *constant = literal(f, f.input(index))?;
    }
    if !has_constants(f, ty) {
        return None;
    }
    if f.element_type(ty) == ty {
        return compute(constants);
    }
    let mut columns: [&[Attr]; N] = [&[]; N];
    for (column, constant) in columns.iter_mut().zip(constants) {
        let AttrKind::Dense(_, elements) = f.attr_kind(constant) else { return None };
        *column = elements;
    }
    // A splat stores a single element, whatever its shape.
    let count = columns.iter().map(|column| column.len()).find(|&count| count != 1).unwrap_or(1);
    let row = |index: usize| columns.map(|column| column[index % column.len()]);
    let elements: Option<SmallVec<[Attr; 4]>> =
        (0..count).map(|index| compute(row(index))).collect();
    Some(f.dense_attr(ty, &elements?))
}

/// Like [`each_element`], from integers to integers. `compute` also receives the width of its
/// result.
///
/// An `index` is stored in 64 bits, but its run-time width may differ, and that width determines
/// the result. MLIR always computes in 64 bits. Its result is kept whenever it denotes the same
/// number at the run-time width.
pub(crate) fn each_int<const N: usize>(
    f: &Folder<'_>,
    ty: Type,
    compute: &dyn Fn([&Int; N], u32) -> Option<Int>,
) -> Option<Attr> {
    each_element(f, ty, |elements: [Attr; N]| {
        let (from, to) = (f.attr_type(elements[0])?, f.element_type(ty));
        let stored =
            elements.map(|element| f.as_int(element).expect("a valid operand is an integer"));
        let stored_width = f.scalar_width(to)?;
        let mut answer = compute(stored, stored_width);
        if f.index_width() != 64 && (from == Type::INDEX || to == Type::INDEX) {
            let running = stored.map(|value| value.resize_signed(running_width(f, from)));
            let exact = compute(running.each_ref(), running_width(f, to))?;
            let mut candidates = answer.into_iter().chain([exact.resize_signed(stored_width)]);
            answer = candidates.find(|candidate| candidate.resize_signed(exact.width()) == exact);
        }
        Some(f.wide_int_attr(to, answer?))
    })
}
