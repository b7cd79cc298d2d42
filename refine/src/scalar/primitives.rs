//! The primitives of the core language, on words and on integers of any width.

use num_bigint::BigInt;
use num_traits::{FromPrimitive, ToPrimitive};
use pebble_ir::Int;
use pebble_ir::meaning::Sort;
use pebble_ir::meaning::code::{BinaryOp, UnaryOp, word_mask, word_signed};

use super::float;

/// Applies `op` to operands of `sort`, which has at most 64 bits.
#[inline]
pub fn binary(op: BinaryOp, sort: Sort, a: u64, b: u64) -> u64 {
    match sort {
        Sort::Float(format) if op.is_float() => float::binary(op, format, a, b),
        _ => op.on_words(sort.width(), a, b).expect("float operations have float operands"),
    }
}

/// Applies `op` where both sorts have at most 64 bits.
#[inline]
pub fn unary(op: UnaryOp, from: Sort, to: Sort, a: u64) -> u64 {
    use {Sort::Float, UnaryOp::*};
    let signed = word_signed(from.width(), a);
    let in_double = |format, f: fn(f64) -> f64| float::round(format, f(float::value(format, a)));
    let result = match (op, from, to) {
        (SignExtend, ..) => signed as u64,
        (FloatNeg, Float(format), _) => a ^ format.sign(),
        (FloatAbs, Float(format), _) => a & !format.sign(),
        (FloatIsNegative, Float(format), _) => (signed < 0 && !format.is_nan(a)).into(),
        (FloatRoundToZero, Float(format), _) => in_double(format, f64::trunc),
        (FloatRoundUp, Float(format), _) => in_double(format, f64::ceil),
        (FloatRoundDown, Float(format), _) => in_double(format, f64::floor),
        (FloatRoundAway, Float(format), _) => in_double(format, f64::round),
        (FloatRoundToEven, Float(format), _) => in_double(format, f64::round_ties_even),
        (FloatSqrt, Float(format), _) => in_double(format, f64::sqrt),
        (FloatConvert, Float(from), Float(to)) => float::round(to, float::value(from, a)),
        (SignedToFloat, _, Float(to)) => {
            float::from_integer(to, signed < 0, signed.unsigned_abs(), 0)
        }
        (UnsignedToFloat, _, Float(to)) => float::from_integer(to, false, a, 0),
        (FloatToSigned, Float(format), _) => float::value(format, a) as i64 as u64,
        (FloatToUnsigned, Float(format), _) => float::value(format, a) as u64,

        _ => a,
    };
    result & word_mask(to.width())
}

/// Applies `op` where one of the sorts is an integer of over 64 bits.
pub fn wide_unary(op: UnaryOp, from: Sort, to: Sort, a: &Int) -> Int {
    match (from, to) {
        (Sort::Float(format), _) => {
            let value = float::value(format, a.to_u64().unwrap_or(0));
            Int::from_signed(to.width(), &BigInt::from_f64(value.trunc()).unwrap_or_default())
        }
        (_, Sort::Float(format)) => {
            let negative = op == UnaryOp::SignedToFloat && a.is_negative();
            let magnitude = if negative { a.neg() } else { a.clone() };
            let shift = (a.width() - magnitude.leading_zeros()).saturating_sub(64);
            let top = magnitude.lshr(shift).to_u64().unwrap_or(0);
            let inexact = u64::from(magnitude.trailing_zeros() < shift);
            Int::from_u64(to.width(), float::from_integer(format, negative, top | inexact, shift))
        }
        _ if op == UnaryOp::SignExtend => a.resize_signed(to.width()),
        _ => a.resize_unsigned(to.width()),
    }
}

/// Applies `op` to integers of any one width.
pub fn wide_binary(op: BinaryOp, a: &Int, b: &Int) -> Int {
    let width = a.width();
    let amount = || b.unsigned().to_u32().map_or(width, |amount| amount.min(width));
    match op {
        BinaryOp::Add => a.add(b),
        BinaryOp::Sub => a.sub(b),
        BinaryOp::Mul => a.mul(b),
        BinaryOp::UMulHigh => Int::from_unsigned(width, (a.unsigned() * b.unsigned()) >> width),
        BinaryOp::SMulHigh => Int::from_signed(width, &((a.signed() * b.signed()) >> width)),
        BinaryOp::UDiv => a.udiv(b).unwrap_or_else(|| Int::all_ones(width)),
        BinaryOp::SDiv if b.is_zero() => Int::from_i64(width, if a.is_negative() { 1 } else { -1 }),
        BinaryOp::SDiv => Int::from_signed(width, &(a.signed() / b.signed())),
        BinaryOp::URem => a.urem(b).unwrap_or_else(|| a.clone()),
        BinaryOp::SRem if b.is_zero() => a.clone(),
        BinaryOp::SRem => Int::from_signed(width, &(a.signed() % b.signed())),
        BinaryOp::And => a.and(b),
        BinaryOp::Or => a.or(b),
        BinaryOp::Xor => a.xor(b),
        BinaryOp::Shl => a.shl(amount()),
        BinaryOp::LShr => a.lshr(amount()),
        BinaryOp::AShr => a.ashr(amount()),
        BinaryOp::Eq => Int::from_bool(a == b),
        BinaryOp::Ult => Int::from_bool(a.cmp_unsigned(b).is_lt()),
        BinaryOp::Slt => Int::from_bool(a.cmp_signed(b).is_lt()),
        _ => unreachable!("{op:?} is an operation on floats"),
    }
}

#[cfg(test)]
pub const INTEGER_OPS: [BinaryOp; 18] = {
    use BinaryOp::*;
    [
        Add, Sub, Mul, UMulHigh, SMulHigh, UDiv, SDiv, URem, SRem, And, Or, Xor, Shl, LShr, AShr,
        Eq, Ult, Slt,
    ]
};

#[cfg(test)]
mod tests {
    use pebble_ir::meaning::Precision;

    use super::*;
    use crate::Datum;

    fn edges(width: u32) -> Vec<Int> {
        Datum::edges(Sort::Bits(width)).iter().filter_map(Datum::bits).collect()
    }

    #[test]
    fn wide_operations_agree_with_those_on_words() {
        for (width, op) in
            [1, 2, 7, 32, 63, 64].into_iter().flat_map(|width| INTEGER_OPS.map(|op| (width, op)))
        {
            for (a, b) in
                edges(width).iter().flat_map(|a| edges(width).into_iter().map(move |b| (a, b)))
            {
                let word = binary(op, Sort::Bits(width), a.to_u64().unwrap(), b.to_u64().unwrap());
                assert_eq!(
                    wide_binary(op, a, &b).to_u64(),
                    Some(word),
                    "{op:?} {a} {b} at i{width}"
                );
            }
        }
    }

    #[test]
    fn wide_conversions_agree_with_rust() {
        let (wide, single) = (Sort::Bits(128), Sort::Float(Precision::F32));
        let just_past_a_tie = Int::from_u128(128, (1 << 100) + (1 << 76) + 1);
        for value in edges(128).into_iter().chain([just_past_a_tie]) {
            let native = value.to_u128().unwrap() as i128 as f32;
            let float = wide_unary(UnaryOp::SignedToFloat, wide, single, &value);
            assert_eq!(float.to_u64(), Some(native.to_bits().into()));
            if native < i128::MAX as f32 {
                let back = wide_unary(UnaryOp::FloatToSigned, single, wide, &float);
                assert_eq!(back.to_u128(), Some(native as i128 as u128));
            }
        }
    }
}
