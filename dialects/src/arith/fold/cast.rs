//! Folds of casts.

use pebble_ir::definition::{Folded, Folder};
use pebble_ir::{Attr, AttrKind, Int, OpKind, Type, Value};

use super::{each_element, each_int, poison};
use crate::arith::number::{self, Number};
use crate::arith::types::element_width;
use crate::arith::{ExtF, ExtSI, ExtUI, OverflowFlags, TruncI};

/// Folds an extension `K` of another `K`, or of a constant.
pub fn extend<K: OpKind>(f: &mut Folder<'_>, compute: fn(&Int, u32) -> Int) -> Option<Folded> {
    match input_of::<K>(f) {
        Some(original) => skip_to(f, original),
        None => resize(f, compute),
    }
}

pub const EXTEND_SIGNED: &[&str] = &["func.func @f(%a: $T) -> $V {
  %e = arith.${extsi|extui} %a : $T to $U
  %r = arith.extsi %e : $U to $V
  return %r : $V
}"];

pub const EXTEND_UNSIGNED: &[&str] = &["func.func @f(%a: $T) -> $V {
  %e = arith.${extsi|extui} %a : $T to $U
  %r = arith.extui %e : $U to $V
  return %r : $V
}"];

/// Folds a truncation of a constant, of another truncation, or of an extension whose added bits it
/// drops entirely.
pub fn truncate(f: &mut Folder<'_>) -> Option<Folded> {
    if let Some(original) = input_of::<ExtSI>(f).or_else(|| input_of::<ExtUI>(f)) {
        return undo_extension(f, original);
    }
    let Some(inner) = f.defined_by::<TruncI>(f.input(0)) else {
        return resize(f, Int::resize_unsigned);
    };
    // A flag on the merged truncation also covers the bits that the inner one dropped, so keep only
    // the flags that both have. MLIR misses this.
    let op = f.op();
    let flags = OverflowFlags::of(f, op) & inner.overflow_flags(f);
    let flags = f.enum_attr(OverflowFlags::DEFINITION, flags.bits());
    f.set_attr(op, "overflowFlags", Some(flags));
    skip_to(f, inner.input(f))
}

pub const TRUNCATE: &[&str] = &[
    "func.func @f(%a: $T) -> $V {
  %e = arith.${extsi|extui} %a : $T to $U
  %r = arith.trunci %e ${|overflow<nsw>|overflow<nuw>} : $U to $V
  return %r : $V
}",
    "func.func @f(%a: $T) -> $V {
  %t = arith.trunci %a ${|overflow<nsw>|overflow<nuw>} : $T to $U
  %r = arith.trunci %t ${|overflow<nsw>|overflow<nuw>} : $U to $V
  return %r : $V
}",
];

/// Folds a cast of a constant, which `compute` extends or truncates.
pub fn resize(f: &Folder<'_>, compute: fn(&Int, u32) -> Int) -> Option<Folded> {
    let resized = || each_int(f, f.result_type(), &|[value], width| Some(compute(value, width)));
    poison(f).or_else(resized).map(Folded::from)
}

/// Folds a cast of a constant that the result's format represents exactly.
pub fn convert_float(f: &mut Folder<'_>) -> Option<Folded> {
    constant(f, |value, to| Some(Number::of(f, value)?.exactly_in(f.float_format(to)?)?.intern(f)))
}

/// Folds a truncation of a constant, or one that drops everything that an exact extension added.
pub fn truncate_float(f: &mut Folder<'_>) -> Option<Folded> {
    let format = |value| f.float_format(f.element_type(f.type_of(value)));
    let is_exact = |&original: &Value| {
        format(original)
            .zip(format(f.input(0)))
            .is_some_and(|(narrow, wide)| number::fits(narrow, wide))
    };
    // The extension picks the bits of a NaN nondeterministically. It must have no other users,
    // which could observe that choice.
    match input_of::<ExtF>(f).filter(is_exact).filter(|_| f.has_one_use(f.input(0))) {
        Some(original) => undo_extension(f, original),
        None => convert_float(f),
    }
}

pub const TRUNCATE_FLOAT: &[&str] = &[
    "func.func @f(%a: f16) -> f16 {
  %e = arith.extf %a : f16 to f64
  %r = arith.truncf %e ${|toward_zero} : f64 to f16
  return %r : f16
}",
    "func.func @f(%a: f32) -> f16 {
  %e = arith.extf %a : f32 to f64
  %r = arith.truncf %e : f64 to f16
  return %r : f16
}",
];

pub fn int_to_float(f: &Folder<'_>, is_signed: bool) -> Option<Folded> {
    constant(f, |value, to| {
        Some(Number::from_int(f.as_int(value)?, is_signed, f.float_format(to)?)?.intern(f))
    })
}

/// Folds a cast of a constant that fits the result type.
pub fn float_to_int(f: &Folder<'_>, is_signed: bool) -> Option<Folded> {
    constant(f, |value, to| {
        Some(f.wide_int_attr(to, Number::of(f, value)?.to_int(f.int_width(to)?, is_signed)?))
    })
}

/// Folds a cast of a constant, or a cast to the same type.
pub fn bitcast(f: &mut Folder<'_>) -> Option<Folded> {
    let ty = f.result_type();
    let is_scalar = f.element_type(ty) == ty && f.shape(ty).is_none();
    let reread = |[value]: [Attr; 1]| {
        let to = f.element_type(ty);
        let bits = match f.attr_kind(value) {
            AttrKind::Float(_, bits) => Int::from_u128(f.scalar_width(to)?, *bits),
            _ => f.as_int(value)?.clone(),
        };
        Some(if f.int_width(to).is_some() {
            f.wide_int_attr(to, bits)
        } else {
            f.float_attr(to, bits.to_u128()?)
        })
    };
    let constant = poison(f).filter(|_| is_scalar).or_else(|| each_element(f, ty, reread));
    constant.map(Folded::from).or_else(|| (f.type_of(f.input(0)) == ty).then(|| f.input(0).into()))
}

/// Folds poison to poison, and another constant by calling `compute` with each element and the
/// result's element type.
fn constant(f: &Folder<'_>, compute: impl Fn(Attr, Type) -> Option<Attr>) -> Option<Folded> {
    let ty = f.result_type();
    poison(f)
        .or_else(|| each_element(f, ty, |[value]| compute(value, f.element_type(ty))))
        .map(Folded::from)
}

/// If the operand being cast is defined by a `K`, returns the operand of that `K`.
fn input_of<K: OpKind>(f: &Folder<'_>) -> Option<Value> {
    Some(f.operand(f.defined_by::<K>(f.input(0))?, 0))
}

/// Folds a truncation of an extension of `original`, unless the result is wider than `original`.
fn undo_extension(f: &mut Folder<'_>, original: Value) -> Option<Folded> {
    let (from, to) = (f.type_of(original), f.result_type());
    if element_width(f, from) > element_width(f, to) {
        skip_to(f, original)
    } else {
        (from == to).then(|| original.into())
    }
}

fn skip_to(f: &mut Folder<'_>, original: Value) -> Option<Folded> {
    let op = f.op();
    f.set_operand(op, 0, original);
    Some(Folded::InPlace)
}
