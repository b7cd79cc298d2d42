//! The folds of MLIR 22, and no others. All of them compute with constant operands.

use pebble_ir::definition::{Folded, Folder};
use pebble_ir::meaning::{MathFunction, Precision};
use pebble_ir::{Attr, AttrKind, Int, Type};
use rustc_apfloat::Round;

use crate::arith::fold::{each_element, each_int, poison};
use crate::arith::number::Number;

/// The widest integer whose power is folded. The time is cubic in the width.
const WIDEST_POWER: u32 = 1024;

fn elements<const N: usize>(
    f: &Folder<'_>,
    compute: impl Fn([Attr; N]) -> Option<Attr>,
) -> Option<Folded> {
    poison(f).or_else(|| each_element(f, f.result_type(), compute)).map(Folded::from)
}

pub fn abs(f: &mut Folder<'_>) -> Option<Folded> {
    elements(f, |[a]| with_sign(f, a, false))
}

pub fn copysign(f: &mut Folder<'_>) -> Option<Folded> {
    elements(f, |[a, b]| with_sign(f, a, Number::of(f, b)?.is_negative()))
}

fn with_sign(f: &Folder<'_>, a: Attr, is_negative: bool) -> Option<Attr> {
    let number = Number::of(f, a)?;
    Some(if number.is_negative() == is_negative { a } else { number.negated()?.intern(f) })
}

pub fn round(f: &Folder<'_>, mode: Round) -> Option<Folded> {
    elements(f, |[a]| Some(Number::of(f, a)?.rounded(mode)?.intern(f)))
}

/// Folds a rounding for which MLIR calls the C library, and which therefore folds only in `f32` and
/// `f64`.
pub fn round_native(f: &Folder<'_>, mode: Round) -> Option<Folded> {
    elements(f, |[a]| native(f, a).and(Number::of(f, a)?.rounded(mode)).map(|it| it.intern(f)))
}

pub fn test(f: &Folder<'_>, holds: fn(Number) -> bool) -> Option<Folded> {
    each_element(f, f.result_type(), |[a]| Some(holds(Number::of(f, a)?).into())).map(Folded::from)
}

pub fn is_normal(f: &mut Folder<'_>) -> Option<Folded> {
    each_element(f, f.result_type(), |[a]| Some(Number::of(f, a)?.is_normal()?.into()))
        .map(Folded::from)
}

/// The format and bits of an `f32` or `f64`.
fn native(f: &Folder<'_>, float: Attr) -> Option<(Precision, u64)> {
    match *f.attr_kind(float) {
        AttrKind::Float(Type::F32, bits) => Some((Precision::F32, bits as u64)),
        AttrKind::Float(Type::F64, bits) => Some((Precision::F64, bits as u64)),
        _ => None,
    }
}

/// Folds a function of the C library. A NaN result is the first NaN operand, made quiet. Without
/// such an operand it is the default NaN, which is negative if `has_negative_nan`.
fn natively<const N: usize>(
    f: &Folder<'_>,
    has_negative_nan: bool,
    compute: impl Fn(Precision, [u64; N]) -> Option<u64>,
) -> Option<Folded> {
    elements(f, |operands: [Attr; N]| {
        let format = native(f, operands[0])?.0;
        let bits = operands.map(|it| native(f, it).map_or(0, |(_, bits)| bits));
        let mut result = compute(format, bits)?;
        if format.is_nan(result) {
            let fresh = format.nan() | if has_negative_nan { format.sign() } else { 0 };
            result =
                bits.into_iter().find(|&it| format.is_nan(it)).unwrap_or(fresh) | format.quiet();
        }
        Some(f.float_attr(f.attr_type(operands[0])?, result.into()))
    })
}

pub fn sqrt(f: &mut Folder<'_>) -> Option<Folded> {
    natively(f, true, |format, [a]| match format {
        _ if a & format.sign() != 0 => None,
        Precision::F32 => Some(f32::from_bits(a as u32).sqrt().to_bits().into()),
        _ => Some(f64::from_bits(a).sqrt().to_bits()),
    })
}

/// Folds a call of `function`. As in MLIR, a logarithm of a negative number is not folded. Unlike
/// in MLIR, `atan2(0, 0)` folds to zero and not to NaN.
pub fn library<const N: usize>(f: &Folder<'_>, function: MathFunction) -> Option<Folded> {
    use MathFunction::{Log, Log1p, Log2, Log10};
    natively(f, function.has_negative_nan(), |format, operands: [u64; N]| {
        let is_left_alone = match function {
            Log | Log2 | Log10 => operands[0] >= format.sign(),
            Log1p => operands[0] > format.sign() | format.power_of_two(0),
            _ => false,
        };
        function.evaluate(format, operands[0], operands[N - 1]).filter(|_| !is_left_alone)
    })
}

pub fn integers<const N: usize>(
    f: &Folder<'_>,
    compute: impl Fn([&Int; N]) -> Option<Int>,
) -> Option<Folded> {
    poison(f).or_else(|| each_int(f, f.result_type(), &|all, _| compute(all))).map(Folded::from)
}

pub fn count(f: &Folder<'_>, count: fn(&Int) -> u32) -> Option<Folded> {
    integers(f, |[a]| Some(Int::from_u64(a.width(), count(a).into())))
}

pub fn power([base, power]: [&Int; 2]) -> Option<Int> {
    let width = base.width();
    if width > WIDEST_POWER {
        return None;
    }
    if power.is_negative() && !base.is_one() && !base.is_all_ones() {
        return (!base.is_zero()).then(|| Int::zero(width));
    }
    let step = |product: Int, bit| {
        let square = product.mul(&product);
        if power.bit(bit) { square.mul(base) } else { square }
    };
    Some((0..width - power.leading_zeros()).rev().fold(Int::from_u64(width, 1), step))
}
