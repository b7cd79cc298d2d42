//! Two's-complement integers of any fixed width.

use std::cmp::Ordering;

use num_bigint::{BigInt, BigUint};
use num_traits::{One, Zero};

/// An integer of `width` bits, without a sign of its own. Each method says whether it treats the
/// bits as signed or unsigned.
///
/// Arithmetic wraps, and both operands must have the same width. Integers of up to 64 bits do not
/// allocate.
///
/// ```
/// use pebble_ir::Int;
/// let sum = Int::from_i64(8, 100).add(&Int::from_i64(8, 100));
/// assert_eq!((sum.to_i64(), sum.to_u64()), (Some(-56), Some(200)));
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Int {
    width: u32,
    bits: Bits,
}

/// Always below `2^width`, and `Word` exactly when the width is at most 64.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Bits {
    Word(u64),
    Wide(Box<BigUint>),
}

fn wide_mask(width: u32) -> BigUint {
    (BigUint::one() << width) - 1u32
}

impl Int {
    /// `value`, zero-extended or truncated.
    #[inline]
    pub fn from_u64(width: u32, value: u64) -> Int {
        let bits = match width {
            0 => Bits::Word(0),
            1..=64 => Bits::Word(value & (u64::MAX >> (64 - width))),
            _ => Bits::Wide(Box::new(value.into())),
        };
        Int { width, bits }
    }

    /// `value`, sign-extended or truncated.
    #[inline]
    pub fn from_i64(width: u32, value: i64) -> Int {
        match width {
            0..=64 => Int::from_u64(width, value as u64),
            _ => Int::from_signed(width, &value.into()),
        }
    }

    /// `value`, zero-extended or truncated.
    pub fn from_u128(width: u32, value: u128) -> Int {
        match width {
            0..=64 => Int::from_u64(width, value as u64),
            _ => Int::from_unsigned(width, value.into()),
        }
    }

    /// An `i1`.
    pub fn from_bool(value: bool) -> Int {
        Int::from_u64(1, value.into())
    }

    /// `value` modulo `2^width`.
    pub fn from_unsigned(width: u32, value: BigUint) -> Int {
        if width <= 64 {
            return Int::from_u64(width, value.iter_u64_digits().next().unwrap_or(0));
        }
        let fits = value.bits() <= u64::from(width);
        let bits = if fits { value } else { value & wide_mask(width) };
        Int { width, bits: Bits::Wide(Box::new(bits)) }
    }

    /// `value` modulo `2^width`.
    pub fn from_signed(width: u32, value: &BigInt) -> Int {
        let magnitude = Int::from_unsigned(width, value.magnitude().clone());
        if value.sign() == num_bigint::Sign::Minus { magnitude.neg() } else { magnitude }
    }

    /// No bit set.
    pub fn zero(width: u32) -> Int {
        Int::from_u64(width, 0)
    }

    /// Every bit set: -1, or the unsigned maximum.
    pub fn all_ones(width: u32) -> Int {
        Int::zero(width).not()
    }

    /// Only the sign bit set.
    pub fn signed_min(width: u32) -> Int {
        Int::from_u64(width, 1).shl(width.saturating_sub(1))
    }

    /// Every bit but the sign set.
    pub fn signed_max(width: u32) -> Int {
        Int::signed_min(width).not()
    }

    /// The number of bits.
    #[inline]
    pub fn width(&self) -> u32 {
        self.width
    }

    /// The unsigned value.
    pub fn unsigned(&self) -> BigUint {
        match &self.bits {
            Bits::Word(word) => (*word).into(),
            Bits::Wide(wide) => (**wide).clone(),
        }
    }

    /// The signed value.
    pub fn signed(&self) -> BigInt {
        let unsigned = BigInt::from(self.unsigned());
        if self.is_negative() { unsigned - (BigInt::one() << self.width) } else { unsigned }
    }

    /// The unsigned value, if it fits.
    #[inline]
    pub fn to_u64(&self) -> Option<u64> {
        match &self.bits {
            Bits::Word(word) => Some(*word),
            Bits::Wide(wide) => (&**wide).try_into().ok(),
        }
    }

    /// The unsigned value, if it fits.
    pub fn to_u128(&self) -> Option<u128> {
        match &self.bits {
            Bits::Word(word) => Some((*word).into()),
            Bits::Wide(wide) => (&**wide).try_into().ok(),
        }
    }

    /// The signed value, if it fits.
    #[inline]
    pub fn to_i64(&self) -> Option<i64> {
        match self.bits {
            Bits::Word(0) => Some(0),
            Bits::Word(word) => Some(((word << (64 - self.width)) as i64) >> (64 - self.width)),
            Bits::Wide(_) => self.signed().try_into().ok(),
        }
    }

    /// Whether bit `index` is set, counting from the least significant.
    pub fn bit(&self, index: u32) -> bool {
        match &self.bits {
            Bits::Word(word) => index < 64 && word >> index & 1 == 1,
            Bits::Wide(wide) => wide.bit(index.into()),
        }
    }

    /// Whether no bit is set.
    #[inline]
    pub fn is_zero(&self) -> bool {
        match &self.bits {
            Bits::Word(word) => *word == 0,
            Bits::Wide(wide) => wide.is_zero(),
        }
    }

    /// Whether only the lowest bit is set. At width 1 that is also -1.
    #[inline]
    pub fn is_one(&self) -> bool {
        self.to_u64() == Some(1)
    }

    /// Whether every bit is set.
    pub fn is_all_ones(&self) -> bool {
        self.count_ones() == self.width
    }

    /// Whether the sign bit is set.
    pub fn is_negative(&self) -> bool {
        self.width > 0 && self.bit(self.width - 1)
    }

    /// Whether only the sign bit is set.
    pub fn is_signed_min(&self) -> bool {
        self.is_negative() && self.count_ones() == 1
    }

    /// Whether every bit but the sign is set.
    pub fn is_signed_max(&self) -> bool {
        !self.is_negative() && self.count_ones() + 1 == self.width
    }

    /// The number of set bits.
    pub fn count_ones(&self) -> u32 {
        match &self.bits {
            Bits::Word(word) => word.count_ones(),
            Bits::Wide(wide) => wide.count_ones() as u32,
        }
    }

    /// The number of clear bits above the highest set bit.
    pub fn leading_zeros(&self) -> u32 {
        match &self.bits {
            Bits::Word(word) => word.leading_zeros() - (64 - self.width),
            Bits::Wide(wide) => self.width - wide.bits() as u32,
        }
    }

    /// The number of clear bits below the lowest set bit.
    pub fn trailing_zeros(&self) -> u32 {
        match &self.bits {
            Bits::Word(word) => word.trailing_zeros().min(self.width),
            Bits::Wide(wide) => wide.trailing_zeros().map_or(self.width, |zeros| zeros as u32),
        }
    }

    /// Zero-extends or truncates.
    pub fn resize_unsigned(&self, width: u32) -> Int {
        match self.bits {
            Bits::Word(word) => Int::from_u64(width, word),
            Bits::Wide(_) => Int::from_unsigned(width, self.unsigned()),
        }
    }

    /// Sign-extends or truncates.
    pub fn resize_signed(&self, width: u32) -> Int {
        match self.to_i64() {
            Some(value) => Int::from_i64(width, value),
            None => Int::from_signed(width, &self.signed()),
        }
    }

    /// Compares the unsigned values.
    pub fn cmp_unsigned(&self, other: &Int) -> Ordering {
        match (&self.bits, &other.bits) {
            (Bits::Word(left), Bits::Word(right)) => left.cmp(right),
            _ => self.unsigned().cmp(&other.unsigned()),
        }
    }

    /// Compares the signed values.
    pub fn cmp_signed(&self, other: &Int) -> Ordering {
        other.is_negative().cmp(&self.is_negative()).then_with(|| self.cmp_unsigned(other))
    }

    #[inline]
    fn combine(
        &self,
        other: &Int,
        word: impl FnOnce(u64, u64) -> u64,
        wide: impl FnOnce(&BigUint, &BigUint) -> BigUint,
    ) -> Int {
        assert_eq!(self.width, other.width, "resize the operands to one width first");
        match (&self.bits, &other.bits) {
            (Bits::Word(left), Bits::Word(right)) => Int::from_u64(self.width, word(*left, *right)),
            (Bits::Wide(left), Bits::Wide(right)) => {
                Int::from_unsigned(self.width, wide(left, right))
            }
            _ => unreachable!("the width decides the representation"),
        }
    }

    /// The wrapped sum.
    pub fn add(&self, other: &Int) -> Int {
        self.combine(other, u64::wrapping_add, |left, right| left + right)
    }

    /// The wrapped difference.
    pub fn sub(&self, other: &Int) -> Int {
        self.add(&other.neg())
    }

    /// The wrapped product.
    pub fn mul(&self, other: &Int) -> Int {
        self.combine(other, u64::wrapping_mul, |left, right| left * right)
    }

    /// The wrapped negation.
    pub fn neg(&self) -> Int {
        self.not().add(&Int::from_u64(self.width, 1))
    }

    /// The magnitude of the signed value, to be read as unsigned.
    pub fn abs(&self) -> Int {
        if self.is_negative() { self.neg() } else { self.clone() }
    }

    /// Every bit flipped.
    pub fn not(&self) -> Int {
        self.combine(self, |word, _| !word, |wide, _| wide ^ wide_mask(self.width))
    }

    /// Bitwise and.
    pub fn and(&self, other: &Int) -> Int {
        self.combine(other, |left, right| left & right, |left, right| left & right)
    }

    /// Bitwise or.
    pub fn or(&self, other: &Int) -> Int {
        self.combine(other, |left, right| left | right, |left, right| left | right)
    }

    /// Bitwise exclusive or.
    pub fn xor(&self, other: &Int) -> Int {
        self.combine(other, |left, right| left ^ right, |left, right| left ^ right)
    }

    /// The unsigned quotient, unless `other` is zero.
    pub fn udiv(&self, other: &Int) -> Option<Int> {
        (!other.is_zero()).then(|| self.combine(other, |a, b| a / b, |a, b| a / b))
    }

    /// The unsigned remainder, unless `other` is zero.
    pub fn urem(&self, other: &Int) -> Option<Int> {
        (!other.is_zero()).then(|| self.combine(other, |a, b| a % b, |a, b| a % b))
    }

    /// The signed quotient, rounded toward zero, unless `other` is zero. Dividing the minimum by -1
    /// wraps.
    pub fn sdiv(&self, other: &Int) -> Option<Int> {
        let magnitude = self.abs().udiv(&other.abs())?;
        Some(if self.is_negative() == other.is_negative() { magnitude } else { magnitude.neg() })
    }

    /// The remainder with the sign of `self`, unless `other` is zero.
    pub fn srem(&self, other: &Int) -> Option<Int> {
        let magnitude = self.abs().urem(&other.abs())?;
        Some(if self.is_negative() { magnitude.neg() } else { magnitude })
    }

    /// Shifts left. Shifting by the width or more gives zero.
    pub fn shl(&self, amount: u32) -> Int {
        let amount = amount.min(self.width);
        self.combine(self, |word, _| word.unbounded_shl(amount), |wide, _| wide << amount)
    }

    /// Shifts right, filling with zeros.
    pub fn lshr(&self, amount: u32) -> Int {
        self.combine(self, |word, _| word.unbounded_shr(amount), |wide, _| wide >> amount)
    }

    /// Shifts right, filling with the sign bit.
    pub fn ashr(&self, amount: u32) -> Int {
        if self.is_negative() { self.not().lshr(amount).not() } else { self.lshr(amount) }
    }

    /// Whether `operation` (such as [`Int::add`], `sub` or `mul`) wraps on the signed values.
    pub fn overflows_signed(&self, other: &Int, operation: impl Fn(&Int, &Int) -> Int) -> bool {
        let wide = 2 * self.width + 1;
        let exact = operation(&self.resize_signed(wide), &other.resize_signed(wide));
        exact != operation(self, other).resize_signed(wide)
    }

    /// Whether `operation` (such as [`Int::add`], `sub` or `mul`) wraps on the unsigned values.
    pub fn overflows_unsigned(&self, other: &Int, operation: impl Fn(&Int, &Int) -> Int) -> bool {
        let wide = 2 * self.width + 1;
        let exact = operation(&self.resize_unsigned(wide), &other.resize_unsigned(wide));
        exact != operation(self, other).resize_unsigned(wide)
    }
}

/// The signed value in decimal.
impl std::fmt::Display for Int {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.to_i64() {
            Some(value) => value.fmt(out),
            None => self.signed().fmt(out),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::Int;

    macro_rules! agrees_with {
        ($test:ident, $signed:ty, $unsigned:ty) => {
            proptest! {
                #[test]
                fn $test(a: $signed, b: $signed, shift in 0..<$signed>::BITS) {
                    let int = |value: $signed| Int::from_u128(<$signed>::BITS, value as u128);
                    let (x, y) = (int(a), int(b));
                    let (ua, ub) = (a as $unsigned, b as $unsigned);
                    prop_assert_eq!(x.sub(&y), int(a.wrapping_sub(b)));
                    prop_assert_eq!(x.mul(&y), int(a.wrapping_mul(b)));
                    prop_assert_eq!(x.sdiv(&y), (b != 0).then(|| int(a.wrapping_div(b))));
                    prop_assert_eq!(x.srem(&y), (b != 0).then(|| int(a.wrapping_rem(b))));
                    prop_assert_eq!(x.udiv(&y), ua.checked_div(ub).map(|q| int(q as $signed)));
                    prop_assert_eq!(x.shl(shift), int(a << shift));
                    prop_assert_eq!(x.ashr(shift), int(a >> shift));
                    prop_assert_eq!(x.cmp_signed(&y), a.cmp(&b));
                    prop_assert_eq!(x.leading_zeros(), a.leading_zeros());
                    prop_assert_eq!(x.overflows_signed(&y, Int::mul), a.checked_mul(b).is_none());
                    prop_assert_eq!(x.overflows_unsigned(&y, Int::sub), ua < ub);
                    prop_assert_eq!(x.to_string(), a.to_string());
                }
            }
        };
    }

    agrees_with!(agrees_with_i8, i8, u8);
    agrees_with!(agrees_with_i64, i64, u64);
    agrees_with!(agrees_with_i128, i128, u128);
}
