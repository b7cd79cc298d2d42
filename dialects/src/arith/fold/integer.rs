//! Folds of integer arithmetic.

use std::cmp::Ordering;

use pebble_ir::definition::{Folded, Folder};
use pebble_ir::{Attr, Int, Value};
use smallvec::smallvec;

use super::{each_int, filled, inputs, int, operands_of, other, poison, splat};
use crate::arith::{AddI, AndI, MulI, OverflowFlags, SubI, XOrI};

/// Folds `x + 0`, `(a - b) + b` and `b + (a - b)`.
pub fn add(f: &mut Folder<'_>) -> Option<Folded> {
    let (lhs, rhs) = inputs(f);
    let undone = |difference, term| {
        operands_of::<SubI>(f, difference).filter(|&(_, b)| b == term).map(|(a, _)| a)
    };
    let simpler =
        unchanged_by(f, Int::is_zero).or_else(|| undone(lhs, rhs)).or_else(|| undone(rhs, lhs));
    or_constants(f, simpler, |a, b| Some(a.add(b)))
}

pub const ADD: &[&str] = &["func.func @f(%a: $T, %b: $T) -> $T {
  %d = arith.subi %a, %b ${|overflow<nsw>|overflow<nuw>} : $T
  %r = arith.addi ${%d, %b|%b, %d|%d, %a} ${|overflow<nsw, nuw>} : $T
  return %r : $T
}"];

/// Folds `x - x`, `x - 0`, `(a + b) - b` and `(a + b) - a`.
pub fn sub(f: &mut Folder<'_>) -> Option<Folded> {
    let (lhs, rhs) = inputs(f);
    if lhs == rhs {
        return filled(f, 0);
    }
    let simpler =
        unchanged_by(f, Int::is_zero).or_else(|| other(operands_of::<AddI>(f, lhs)?, rhs));
    or_constants(f, simpler, |a, b| Some(a.sub(b)))
}

pub const SUB: &[&str] = &["func.func @f(%a: $T, %b: $T) -> $T {
  %s = arith.addi %a, %b ${|overflow<nsw>|overflow<nuw>} : $T
  %r = arith.subi %s, ${%a|%b|%s} ${|overflow<nsw, nuw>} : $T
  return %r : $T
}"];

/// Folds `x * 0` and `x * 1`.
pub fn mul(f: &mut Folder<'_>) -> Option<Folded> {
    let simpler = absorbed_or_unchanged(f, Int::is_zero, Int::is_one);
    or_constants(f, simpler, |a, b| Some(a.mul(b)))
}

/// Folds `x / 1`, and `(a * b) / b` if the product cannot wrap.
pub fn div_signed(f: &mut Folder<'_>) -> Option<Folded> {
    let simpler = unchanged_by(f, Int::is_one).or_else(|| other_factor(f, OverflowFlags::NSW));
    or_constants(f, simpler, signed_quotient)
}

/// Folds `x / 1`, and `(a * b) / b` if the product cannot wrap.
pub fn div_unsigned(f: &mut Folder<'_>) -> Option<Folded> {
    let simpler = unchanged_by(f, Int::is_one).or_else(|| other_factor(f, OverflowFlags::NUW));
    or_constants(f, simpler, Int::udiv)
}

pub const DIV_SIGNED: &[&str] = &["func.func @f(%a: $T, %b: $T) -> $T {
  %p = arith.muli %a, %b ${|overflow<nsw>|overflow<nuw>} : $T
  %r = arith.divsi %p, ${%a|%b} ${|exact} : $T
  return %r : $T
}"];

pub const DIV_UNSIGNED: &[&str] = &["func.func @f(%a: $T, %b: $T) -> $T {
  %p = arith.muli %a, %b ${|overflow<nsw>|overflow<nuw>} : $T
  %r = arith.divui %p, ${%a|%b} ${|exact} : $T
  return %r : $T
}"];

fn other_factor(f: &Folder<'_>, needed: OverflowFlags) -> Option<Value> {
    let (lhs, rhs) = inputs(f);
    let product =
        f.defined_by::<MulI>(lhs).filter(|product| product.overflow_flags(f).contains(needed))?;
    other((product.lhs(f), product.rhs(f)), rhs)
}

/// Returns the quotient rounded toward zero, unless the division is undefined.
fn signed_quotient(a: &Int, b: &Int) -> Option<Int> {
    a.sdiv(b).filter(|_| !(a.is_signed_min() && b.is_all_ones()))
}

/// Returns 1 if `condition` holds and 0 otherwise, with the width of `like`.
fn one_if(condition: bool, like: &Int) -> Int {
    Int::from_u64(like.width(), condition.into())
}

/// Folds `x / 1`. As in MLIR, constants fold only if both can be negated or the dividend is zero.
pub fn ceil_div_signed(f: &mut Folder<'_>) -> Option<Folded> {
    or_constants(f, unchanged_by(f, Int::is_one), |a, b| {
        let went_down = !a.srem(b)?.is_zero() && a.is_negative() == b.is_negative();
        let folds = a.is_zero() || !(a.is_signed_min() || b.is_signed_min());
        folds.then_some(a.sdiv(b)?.add(&one_if(went_down, a)))
    })
}

/// Folds `x / 1`.
pub fn ceil_div_unsigned(f: &mut Folder<'_>) -> Option<Folded> {
    or_constants(f, unchanged_by(f, Int::is_one), |a, b| {
        Some(a.udiv(b)?.add(&one_if(!a.urem(b)?.is_zero(), a)))
    })
}

/// Folds `x / 1`.
pub fn floor_div_signed(f: &mut Folder<'_>) -> Option<Folded> {
    or_constants(f, unchanged_by(f, Int::is_one), |a, b| {
        let went_up = !a.srem(b)?.is_zero() && a.is_negative() != b.is_negative();
        Some(signed_quotient(a, b)?.sub(&one_if(went_up, a)))
    })
}

/// Folds `x % 1`.
pub fn remainder(f: &Folder<'_>, compute: fn(&Int, &Int) -> Option<Int>) -> Option<Folded> {
    if unchanged_by(f, Int::is_one).is_some() {
        filled(f, 0)
    } else {
        or_constants(f, None, compute)
    }
}

/// Folds `x & 0`, `x & -1`, `x & !x`, `x & (x & y)` and `x & x`.
pub fn and(f: &mut Folder<'_>) -> Option<Folded> {
    let (lhs, rhs) = inputs(f);
    if let Some(simpler) = absorbed_or_unchanged(f, Int::is_zero, Int::is_all_ones) {
        return Some(simpler.into());
    }
    if complementing_mask(f).is_some() {
        return filled(f, 0);
    }
    let covering = |both, one| other(operands_of::<AndI>(f, both)?, one).and(Some(both));
    let simpler = covering(lhs, rhs).or_else(|| covering(rhs, lhs));
    or_constants(f, simpler, |a, b| Some(a.and(b))).or_else(|| (lhs == rhs).then(|| lhs.into()))
}

pub const AND: &[&str] = &[
    "func.func @f(%a: $T) -> $T {
  %mask = arith.constant $c : $T
  %n = arith.xori %a, %mask : $T
  %r = arith.andi ${%a, %n|%n, %a|%a, %a} : $T
  return %r : $T
}",
    "func.func @f(%a: $T, %b: $T) -> $T {
  %both = arith.andi %a, %b : $T
  %r = arith.andi ${%both, %a|%both, %b|%a, %both|%b, %both} : $T
  return %r : $T
}",
];

/// Folds `x | 0`, `x | -1`, `x | !x` and `x | x`.
pub fn or(f: &mut Folder<'_>) -> Option<Folded> {
    let (lhs, rhs) = inputs(f);
    match int(f, rhs) {
        Some(mask) if mask.is_zero() => Some(lhs.into()),
        Some(mask) if mask.is_all_ones() => f.constant(1).map(Folded::from),
        _ => or_constants(f, complementing_mask(f), |a, b| Some(a.or(b)))
            .or_else(|| (lhs == rhs).then(|| lhs.into())),
    }
}

pub const OR: &[&str] = &[
    "func.func @f(%a: $T) -> $T {
  %mask = arith.constant $c : $T
  %n = arith.xori %a, %mask : $T
  %r = arith.ori ${%a, %n|%n, %a|%a, %a} : $T
  return %r : $T
}",
    "func.func @f(%a: i2, %b: i2) -> i2 {
  %ones = arith.constant -1 : i2
  %n = arith.xori %b, %ones : i2
  %r = arith.ori ${%a, %n|%n, %a} : i2
  return %r : i2
}",
];

/// If one operand is `xori(other, -1)`, returns that constant -1.
fn complementing_mask(f: &Folder<'_>) -> Option<Value> {
    let (lhs, rhs) = inputs(f);
    let mask = |complement, original| {
        let (flipped, mask) = operands_of::<XOrI>(f, complement)?;
        (flipped == original && int(f, mask)?.is_all_ones()).then_some(mask)
    };
    mask(rhs, lhs).or_else(|| mask(lhs, rhs))
}

/// Folds `x ^ 0`, `x ^ x`, and `(x ^ y) ^ y` in every order.
pub fn xor(f: &mut Folder<'_>) -> Option<Folded> {
    let (lhs, rhs) = inputs(f);
    let unchanged = unchanged_by(f, Int::is_zero);
    if unchanged.is_none() && lhs == rhs {
        return filled(f, 0);
    }
    let undone = |both, one| other(operands_of::<XOrI>(f, both)?, one);
    let simpler = unchanged.or_else(|| undone(lhs, rhs)).or_else(|| undone(rhs, lhs));
    or_constants(f, simpler, |a, b| Some(a.xor(b)))
}

pub const XOR: &[&str] = &["func.func @f(%a: $T, %b: $T) -> $T {
  %x = arith.xori %a, %b : $T
  %r = arith.xori ${%x, %a|%x, %b|%a, %x|%b, %x|%x, %x} : $T
  return %r : $T
}"];

/// Folds a shift by 0, and constants if the amount is below the width. Poison is not folded.
pub fn shift(f: &Folder<'_>, compute: fn(&Int, u32) -> Int) -> Option<Folded> {
    let shifted = || {
        constants(f, |a, b| {
            let amount = u32::try_from(b.to_u64()?).ok().filter(|&amount| amount < a.width())?;
            Some(compute(a, amount))
        })
    };
    unchanged_by(f, Int::is_zero).map(Folded::from).or_else(|| shifted().map(Folded::from))
}

/// A signed or unsigned minimum or maximum.
pub struct Extremum {
    /// Whether the result is the left operand.
    prefers: fn(&Int, &Int) -> bool,
    always_wins: fn(&Int) -> bool,
    never_wins: fn(&Int) -> bool,
}

impl Extremum {
    pub const MAX_SIGNED: Extremum = Extremum {
        prefers: |a, b| a.cmp_signed(b) == Ordering::Greater,
        always_wins: Int::is_signed_max,
        never_wins: Int::is_signed_min,
    };
    pub const MIN_SIGNED: Extremum = Extremum {
        prefers: |a, b| a.cmp_signed(b) == Ordering::Less,
        always_wins: Int::is_signed_min,
        never_wins: Int::is_signed_max,
    };
    pub const MAX_UNSIGNED: Extremum = Extremum {
        prefers: |a, b| a.cmp_unsigned(b) == Ordering::Greater,
        always_wins: Int::is_all_ones,
        never_wins: Int::is_zero,
    };
    pub const MIN_UNSIGNED: Extremum = Extremum {
        prefers: |a, b| a.cmp_unsigned(b) == Ordering::Less,
        always_wins: Int::is_zero,
        never_wins: Int::is_all_ones,
    };

    /// Folds equal operands, and a constant operand at either end of the type's range.
    pub fn fold(&self, f: &Folder<'_>) -> Option<Folded> {
        let (lhs, rhs) = inputs(f);
        let simpler = (lhs == rhs)
            .then_some(rhs)
            .or_else(|| absorbed_or_unchanged(f, self.always_wins, self.never_wins));
        or_constants(f, simpler, |a, b| Some(if (self.prefers)(a, b) { a } else { b }.clone()))
    }
}

/// Folds `x + 0`.
pub fn add_extended(f: &mut Folder<'_>) -> Option<Folded> {
    let flag_type = f.type_of(f.result(f.op(), 1));
    if let Some(lhs) = unchanged_by(f, Int::is_zero) {
        return Some(Folded::Results(smallvec![lhs.into(), splat(f, flag_type, 0)?.into()]));
    }
    if let Some(poison) = poison(f) {
        return Some(pair(poison, poison));
    }
    let carries = |[a, b]: [&Int; 2], _| Some(Int::from_bool(a.overflows_unsigned(b, Int::add)));
    Some(pair(constants(f, |a, b| Some(a.add(b)))?, each_int(f, flag_type, &carries)?))
}

/// Folds `x * 0`.
pub fn mul_signed_extended(f: &mut Folder<'_>) -> Option<Folded> {
    halves(f, Int::resize_signed)
}

/// Folds `x * 0` and `x * 1`.
pub fn mul_unsigned_extended(f: &mut Folder<'_>) -> Option<Folded> {
    match unchanged_by(f, Int::is_one) {
        Some(lhs) => {
            Some(Folded::Results(smallvec![lhs.into(), splat(f, f.result_type(), 0)?.into()]))
        }
        None => halves(f, Int::resize_unsigned),
    }
}

fn halves(f: &Folder<'_>, resize: fn(&Int, u32) -> Int) -> Option<Folded> {
    if let Some(both) = unchanged_by(f, Int::is_zero).and(f.constant(1)).or_else(|| poison(f)) {
        return Some(pair(both, both));
    }
    let high = constants(f, |a, b| {
        let width = a.width();
        Some(resize(&resize(a, 2 * width).mul(&resize(b, 2 * width)).lshr(width), width))
    })?;
    Some(pair(constants(f, |a, b| Some(a.mul(b)))?, high))
}

fn pair(first: Attr, second: Attr) -> Folded {
    Folded::Results(smallvec![first.into(), second.into()])
}

/// Returns the left operand, if the right one is a constant that satisfies `is_neutral`.
#[inline]
fn unchanged_by(f: &Folder<'_>, is_neutral: impl Fn(&Int) -> bool) -> Option<Value> {
    absorbed_or_unchanged(f, |_| false, is_neutral)
}

/// Returns the right operand if it is a constant that satisfies `absorbs`, or the left operand if
/// that constant satisfies `is_neutral`.
#[inline]
fn absorbed_or_unchanged(
    f: &Folder<'_>,
    absorbs: impl Fn(&Int) -> bool,
    is_neutral: impl Fn(&Int) -> bool,
) -> Option<Value> {
    let (lhs, rhs) = inputs(f);
    let constant = int(f, rhs)?;
    if absorbs(&constant) { Some(rhs) } else { is_neutral(&constant).then_some(lhs) }
}

/// Returns `simpler` if it is given. Otherwise folds a poison operand to poison, and two constants
/// with `compute`.
fn or_constants(
    f: &Folder<'_>,
    simpler: Option<Value>,
    compute: impl Fn(&Int, &Int) -> Option<Int>,
) -> Option<Folded> {
    simpler
        .map(Folded::from)
        .or_else(|| poison(f).or_else(|| constants(f, compute)).map(Folded::from))
}

fn constants(f: &Folder<'_>, compute: impl Fn(&Int, &Int) -> Option<Int>) -> Option<Attr> {
    each_int(f, f.result_type(), &|[a, b], _| compute(a, b))
}
