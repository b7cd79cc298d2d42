//! Float arithmetic on bit patterns. Every format is computed in `f64` and then rounded to its own
//! precision. This equals rounding once, because `f64` has more than twice the digits of the
//! others.

use pebble_ir::meaning::code::BinaryOp;
use pebble_ir::meaning::{Precision, Sort};

pub fn format(sort: Sort) -> Precision {
    let Sort::Float(format) = sort else { unreachable!("{sort} is not a float") };
    format
}

/// The exponent of the least normal number.
fn least_exponent(format: Precision) -> i32 {
    2 - (1 << (format.exponent_bits() - 1))
}

/// Two to the power `exponent`, which is not below -1022.
fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023).min(2047) as u64) << 52)
}

#[inline]
pub fn value(format: Precision, bits: u64) -> f64 {
    match format {
        Precision::F64 => f64::from_bits(bits),
        Precision::F32 => f32::from_bits(bits as u32).into(),
        Precision::BF16 => f32::from_bits((bits as u32) << 16).into(),
        Precision::F16 => {
            let (magnitude, sign) = (bits & !format.sign(), (bits & format.sign()) << 48);
            let fields = f64::from_bits(sign | magnitude << (52 - format.fraction_bits()));
            if magnitude >= format.infinity() {
                f64::from_bits(fields.to_bits() | Precision::F64.infinity())
            } else {
                fields * power_of_two(1022 + least_exponent(format))
            }
        }
    }
}

/// The bits of the float nearest to `value`, with ties to even.
#[inline]
pub fn round(format: Precision, value: f64) -> u64 {
    match format {
        _ if value.is_nan() => format.nan(),
        Precision::F64 => value.to_bits(),
        Precision::F32 => (value as f32).to_bits().into(),
        Precision::F16 | Precision::BF16 => {
            let (least, fraction) = (least_exponent(format), format.fraction_bits());
            let magnitude = value.abs().min(power_of_two(200));
            let exponent = ((magnitude.to_bits() >> 52) as i32 - 1023).max(least);
            let digits = (magnitude * power_of_two(fraction as i32 - exponent)).round_ties_even();
            // The leading digit, and any carry out of the rounding, adds to the exponent.
            let bits = (((exponent - least) as u64) << fraction) + digits as u64;
            bits.min(format.infinity()) | if value.is_sign_negative() { format.sign() } else { 0 }
        }
    }
}

/// The float nearest to `magnitude << shift`. If bits were shifted out, the lowest bit must be set.
pub fn from_integer(format: Precision, negative: bool, magnitude: u64, shift: u32) -> u64 {
    let excess =
        if format == Precision::F64 { 0 } else { 11u32.saturating_sub(magnitude.leading_zeros()) };
    // Rounding to odd first keeps the second rounding exact.
    let kept = magnitude >> excess | u64::from(magnitude.trailing_zeros() < excess);
    let value = kept as f64 * power_of_two((shift + excess) as i32);
    round(format, if negative { -value } else { value })
}

/// `a * b + c`, rounded once.
pub fn fma(format: Precision, operands: [u64; 3]) -> u64 {
    let [a, b, c] = operands.map(|bits| value(format, bits));
    if format == Precision::F64 {
        return round(format, a.mul_add(b, c));
    }
    // The product is exact. Rounding the sum to odd keeps the second rounding exact too.
    let (product, sum) = (a * b, a * b + c);
    let part = sum - product;
    let error = (product - (sum - part)) + (c - part);
    let odd = match sum.to_bits() & 1 {
        0 if error > 0.0 => sum.next_up(),
        0 if error < 0.0 => sum.next_down(),
        _ => sum,
    };
    round(format, odd)
}

/// Computes a power by repeated squaring, like the runtime routine that compiled code calls.
fn powi(format: Precision, base: u64, exponent: i64) -> u64 {
    let (one, magnitude) = (round(format, 1.0), exponent.unsigned_abs());
    let (mut power, mut square) = (one, base);
    for bit in 0..u64::BITS - magnitude.leading_zeros() {
        if magnitude >> bit & 1 != 0 {
            power = binary(BinaryOp::FloatMul, format, power, square);
        }
        square = binary(BinaryOp::FloatMul, format, square, square);
    }
    if exponent < 0 { binary(BinaryOp::FloatDiv, format, one, power) } else { power }
}

#[inline(never)]
fn unknown(op: BinaryOp, format: Precision, a: u64, b: u64) -> u64 {
    match op {
        BinaryOp::Library(function) => {
            function.evaluate(format, a, b).expect("narrow floats are widened first")
        }
        _ => powi(format, a, b as i64),
    }
}

#[inline]
pub fn binary(op: BinaryOp, format: Precision, a: u64, b: u64) -> u64 {
    if op.is_unknown() {
        return unknown(op, format, a, b);
    }
    let (a, b) = (value(format, a), value(format, b));
    let result = match op {
        BinaryOp::FloatAdd => a + b,
        BinaryOp::FloatSub => a - b,
        BinaryOp::FloatMul => a * b,
        BinaryOp::FloatDiv => a / b,
        BinaryOp::FloatRem => a % b,
        BinaryOp::FloatEq => return (a == b).into(),
        BinaryOp::FloatLt => return (a < b).into(),
        _ => unreachable!("{op:?} is an operation on integers"),
    };
    round(format, result)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use rustc_apfloat::ieee::{BFloat, Double, Half, Single};
    use rustc_apfloat::{Float, FloatConvert};

    use super::*;

    fn agrees_with_apfloat<F: Float + FloatConvert<Double>>(format: Precision, a: u64, b: u64)
    where
        Double: FloatConvert<F>,
    {
        let bits = |float: F| format.canonical(float.to_bits() as u64);
        let wide = Double::from_bits(a.into()).convert(&mut false).value;
        assert_eq!(round(format, f64::from_bits(a)), bits(wide));
        let integer = a >> (b % 64);
        assert_eq!(
            from_integer(format, false, integer, 0),
            bits(F::from_u128(integer.into()).value)
        );

        let (a, b) = (a >> (64 - format.width()), b >> (64 - format.width()));
        let (x, y) = (F::from_bits(a.into()), F::from_bits(b.into()));
        let expected = [
            (BinaryOp::FloatAdd, x + y),
            (BinaryOp::FloatSub, x - y),
            (BinaryOp::FloatMul, x * y),
            (BinaryOp::FloatDiv, x / y),
            (BinaryOp::FloatRem, x.c_fmod(y)),
        ];
        for (op, result) in expected {
            assert_eq!(binary(op, format, a, b), bits(result.value), "{op:?} {x} {y}");
        }
        // An addend near the product cancels most of it, and a tiny one breaks its ties.
        for z in [-(x * y).value, F::SMALLEST, -F::SMALLEST, x] {
            let fused = fma(format, [a, b, z.to_bits() as u64]);
            assert_eq!(fused, bits(x.mul_add(y, z).value), "{x} * {y} + {z}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(3000))]
        #[test]
        fn arithmetic_agrees_with_apfloat(a: u64, b: u64) {
            agrees_with_apfloat::<Half>(Precision::F16, a, b);
            agrees_with_apfloat::<BFloat>(Precision::BF16, a, b);
            agrees_with_apfloat::<Single>(Precision::F32, a, b);
            agrees_with_apfloat::<Double>(Precision::F64, a, b);
        }
    }

    #[test]
    fn every_narrow_float_survives_a_round_trip() {
        for format in [Precision::F16, Precision::BF16] {
            for bits in 0..1 << 16 {
                assert_eq!(round(format, value(format, bits)), format.canonical(bits));
            }
        }
    }
}
