//! The folds of MLIR 22.
//!
//! The dialect is target-independent, so MLIR folds only when the result is the same in 64 and in
//! 32 bits. Pebble also requires the same result at the actual width of `index`.

use std::cmp::Ordering;

use pebble_ir::definition::{Folded, Folder};
use pebble_ir::{Int, Type};

use super::{Cmp, MaxS, MaxU, MinS, MinU};
use crate::arith::{CmpIPredicate, int_value};

/// Returns `at(64)`, if evaluating at 32 bits and at `index_width` gives the same low bits.
fn portable(index_width: u32, at: impl Fn(u32) -> Option<Int>) -> Option<Int> {
    let result = at(64)?;
    let agrees = |width| at(width).is_some_and(|it| result.resize_signed(it.width()) == it);
    (agrees(32) && agrees(index_width)).then_some(result)
}

pub fn binary(f: &Folder<'_>, compute: impl Fn(&Int, &Int) -> Option<Int>) -> Option<Folded> {
    let (a, b) = (int_value(f, f.input(0))?, int_value(f, f.input(1))?);
    let at = |width| compute(&a.resize_signed(width), &b.resize_signed(width));
    Some(f.wide_int_attr(Type::INDEX, portable(f.index_width(), at)?).into())
}

pub fn total(f: &Folder<'_>, compute: impl Fn(&Int, &Int) -> Int) -> Option<Folded> {
    binary(f, |a, b| Some(compute(a, b)))
}

pub fn shift(f: &Folder<'_>, shift: fn(&Int, u32) -> Int) -> Option<Folded> {
    binary(f, |a, b| Some(shift(a, b.to_u64().filter(|&by| by < a.width().into())? as u32)))
}

/// Folds to the left operand, if the right one is the constant `value`.
pub fn neutral(f: &Folder<'_>, value: i64) -> Option<Folded> {
    (int_value(f, f.input(1))?.to_i64() == Some(value)).then(|| f.input(0).into())
}

pub fn multiply(f: &mut Folder<'_>) -> Option<Folded> {
    let zero = || f.constant(1).filter(|_| neutral(f, 0).is_some()).map(Folded::from);
    total(f, Int::mul).or_else(|| neutral(f, 1)).or_else(zero)
}

/// The signed quotient, rounded up for a `direction` of 1 and down for -1.
pub fn rounded_quotient(a: &Int, b: &Int, direction: i64) -> Option<Int> {
    let is_positive = a.is_negative() == b.is_negative();
    let falls_short = !a.srem(b)?.is_zero() && is_positive == (direction > 0);
    Some(a.sdiv(b)?.add(&Int::from_i64(a.width(), if falls_short { direction } else { 0 })))
}

pub fn ceil_unsigned(a: &Int, b: &Int) -> Option<Int> {
    Some(a.udiv(b)?.add(&Int::from_u64(a.width(), (!a.urem(b)?.is_zero()).into())))
}

pub fn cast(f: &Folder<'_>, resize: fn(&Int, u32) -> Int) -> Option<Folded> {
    let (input, ty) = (int_value(f, f.input(0))?, f.result_type());
    let at = |width| match ty {
        Type::INDEX => Some(resize(input, width)),
        _ => Some(resize(&input.resize_signed(width), f.scalar_width(ty)?)),
    };
    Some(f.wide_int_attr(ty, portable(f.index_width(), at)?).into())
}

/// Folds a comparison of a value with itself, of two constants, or of a minimum or maximum with a
/// constant.
pub fn compare(f: &mut Folder<'_>) -> Option<Folded> {
    let predicate = CmpIPredicate::from(f.cast::<Cmp>(f.op())?.predicate(f));
    if f.input(0) == f.input(1) {
        return Some(pebble_ir::Attr::from(predicate.accepts(Ordering::Equal)).into());
    }
    let rhs = int_value(f, f.input(1))?;
    let at = |width| {
        let (least, most) = bounds(f, width)?;
        decide(predicate, &least, &most, &rhs.resize_signed(width)).map(Int::from_bool)
    };
    Some(f.wide_int_attr(Type::I1, portable(f.index_width(), at)?).into())
}

/// Returns an inclusive range, which may wrap around, that contains the left operand.
fn bounds(f: &Folder<'_>, width: u32) -> Option<(Int, Int)> {
    if let Some(constant) = int_value(f, f.input(0)) {
        return Some((constant.resize_signed(width), constant.resize_signed(width)));
    }
    let op = f.defining_op(f.input(0))?;
    let limit = int_value(f, *f.operands(op).get(1)?)?.resize_signed(width);
    match op {
        _ if f.is::<MaxS>(op) => Some((limit, Int::signed_max(width))),
        _ if f.is::<MaxU>(op) => Some((limit, Int::all_ones(width))),
        _ if f.is::<MinS>(op) => Some((Int::signed_min(width), limit)),
        _ if f.is::<MinU>(op) => Some((Int::zero(width), limit)),
        _ => None,
    }
}

/// Returns the result of the comparison, if it is the same for every left operand from `least` to
/// `most`.
fn decide(predicate: CmpIPredicate, least: &Int, most: &Int, rhs: &Int) -> Option<bool> {
    use CmpIPredicate::*;
    let answer = predicate.holds(least, rhs);
    let is_uniform = match predicate {
        Eq | Ne => least == most || rhs.sub(least).cmp_unsigned(&most.sub(least)).is_gt(),
        Slt | Sle | Sgt | Sge => least.cmp_signed(most).is_le(),
        Ult | Ule | Ugt | Uge => least.cmp_unsigned(most).is_le(),
    };
    (is_uniform && predicate.holds(most, rhs) == answer).then_some(answer)
}

pub const COMPARE: &[&str] = &["func.func @f(%x: index) -> i1 {
  %j = arith.constant $c : index
  %k = arith.constant $d : index
  %y = index.${maxs|maxu|mins|minu} %x, %j
  %r = index.cmp ${eq|slt|uge}(%y, %k)
  return %r : i1
}"];
