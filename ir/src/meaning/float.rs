//! Comparisons, conversions and fast-math flags for float terms.

use super::code::{BinaryOp, UnaryOp, word_mask};
use super::{Precision, Scalar, Sort, Term};

/// The fast-math flags that have a modelled meaning.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FastMath {
    /// A NaN operand or result is poison.
    pub nnan: bool,
    /// An infinite operand or result is poison.
    pub ninf: bool,
    /// A zero operand or result may have either sign.
    pub nsz: bool,
}

impl<'m> Scalar<'m> {
    /// Applies `flags` to this operand or result. Scalars other than floats are unchanged.
    pub fn fast_math(self, flags: FastMath) -> Scalar<'m> {
        let x = self.value;
        if flags == FastMath::default() || !matches!(x.sort(), Sort::Float(_)) {
            return self;
        }
        let flip = (flags.nsz & x.is_zero() & !self.poison).then_any(1);
        let excluded = (flags.nnan & x.is_nan()) | (flags.ninf & x.is_infinite());
        flip.select(-x, x).poison_if(self.poison | excluded)
    }
}

impl<'m> Term<'m> {
    pub(super) fn format(self) -> Precision {
        match self.sort() {
            Sort::Float(format) => format,
            _ => {
                self.code.borrow_mut().check(false, "an integer is used as a float");
                Precision::F64
            }
        }
    }

    /// The float of this term's format with these bits.
    fn float(self, bits: u64) -> Term<'m> {
        let sort = Sort::Float(self.format());
        self.emit(|code| code.word(sort, bits))
    }

    /// This float, or the preferred NaN if it is any NaN.
    pub(super) fn any_nan(self) -> Term<'m> {
        self.is_nan().select(self.nan(), self.emit(|code| code.before_nan_choice(self.reg)))
    }

    pub(super) fn arithmetic(self, op: BinaryOp, other: Term<'m>) -> Term<'m> {
        self.binary(op, other).choose_nan(&[self, other], true)
    }

    /// Treats this term as the result of arithmetic on `operands`. If it is NaN, its sign and
    /// payload are chosen nondeterministically. The payload is either empty or that of a NaN
    /// operand, quieted or not.
    pub fn with_nan_from(self, operands: &[Term<'m>]) -> Term<'m> {
        self.choose_nan(operands, false)
    }

    pub(super) fn choose_nan(self, operands: &[Term<'m>], is_strict: bool) -> Term<'m> {
        let sort = Sort::Float(self.format());
        let (value, sources) = (self.plain(), operands.iter().map(|it| it.reg_of(sort)).collect());
        self.emit(|code| code.choose_nan(value, sources, is_strict))
    }

    /// The greater float, where -0 is less than +0. NaN if either is.
    pub fn maximum(self, other: Term<'m>) -> Term<'m> {
        self.extremum(other, self.precedes(other))
    }

    /// The lesser float, where -0 is less than +0. NaN if either is.
    pub fn minimum(self, other: Term<'m>) -> Term<'m> {
        self.extremum(other, other.precedes(self))
    }

    fn precedes(self, other: Term<'m>) -> Term<'m> {
        self.flt(other) | (self.feq(other) & self.is_negative() & !other.is_negative())
    }

    fn extremum(self, other: Term<'m>, other_wins: Term<'m>) -> Term<'m> {
        let value = (other_wins | other.is_nan()).select(other.any_nan(), self.any_nan());
        value.choose_nan(&[self, other], true)
    }

    /// The greater float, or the one that is not NaN. The result may be either of two zeros, and
    /// may be NaN if an operand is a signaling NaN.
    pub fn max_num(self, other: Term<'m>) -> Term<'m> {
        self.number(other, self.flt(other))
    }

    /// The lesser float, and otherwise as [`max_num`](Self::max_num).
    pub fn min_num(self, other: Term<'m>) -> Term<'m> {
        self.number(other, other.flt(self))
    }

    fn number(self, other: Term<'m>, other_wins: Term<'m>) -> Term<'m> {
        let quiet = self.format().quiet() as i64;
        let signals = |it: Term<'m>| it.is_nan() & (it.to_bits() & quiet).eq(0);
        let is_open = (self.feq(other) & self.ne(other)) | signals(self) | signals(other);
        let takes_other = (other_wins | self.is_nan()) ^ is_open.then_any(1);
        takes_other.select(other, self).with_nan_from(&[self, other])
    }

    /// The preferred NaN in this term's format.
    pub fn nan(self) -> Term<'m> {
        self.float(self.format().nan())
    }

    /// Ordered `==`: false if either is NaN, true for the two zeros.
    pub fn feq(self, other: Term<'m>) -> Term<'m> {
        self.binary(BinaryOp::FloatEq, other)
    }

    /// Ordered `<`.
    pub fn flt(self, other: Term<'m>) -> Term<'m> {
        self.binary(BinaryOp::FloatLt, other)
    }

    /// Ordered `<=`.
    pub fn fle(self, other: Term<'m>) -> Term<'m> {
        self.flt(other) | self.feq(other)
    }

    /// Whether either is NaN.
    pub fn unordered(self, other: Term<'m>) -> Term<'m> {
        self.is_nan() | other.is_nan()
    }

    /// Whether this float is NaN.
    pub fn is_nan(self) -> Term<'m> {
        !self.feq(self)
    }

    /// Whether this float is an infinity.
    pub fn is_infinite(self) -> Term<'m> {
        let infinity = self.float(self.format().infinity());
        self.feq(infinity) | self.feq(-infinity)
    }

    /// Whether this float is a zero of either sign.
    pub fn is_zero(self) -> Term<'m> {
        self.feq(self.float(0))
    }

    /// Whether this float has its sign set: true for -0, false for NaN.
    pub fn is_negative(self) -> Term<'m> {
        self.unary(UnaryOp::FloatIsNegative, Sort::BOOL)
    }

    /// This float without its sign.
    pub fn fabs(self) -> Term<'m> {
        self.unary(UnaryOp::FloatAbs, self.sort())
    }

    /// This float in the format of the sort `to`, rounded to nearest.
    pub fn convert_float(self, to: Sort) -> Term<'m> {
        let converted = self.unary(UnaryOp::FloatConvert, to);
        let (from, format) = (self.format(), converted.format());
        // The payload keeps its high bits. If none of them is set, `nan` is an infinity and is
        // ignored.
        let payload = (self.to_bits() & word_mask(from.fraction_bits()) as i64).zext(64);
        let shift = i64::from(format.fraction_bits()) - i64::from(from.fraction_bits());
        let payload = payload.shl(shift.max(0)).lshr((-shift).max(0)).zext(format.width());
        let nan = (payload | format.infinity() as i64).bits_as(to);
        converted.choose_nan(&[self.is_nan().select(nan, converted.float(0))], true)
    }

    /// This signed integer as a float of the sort `to`, rounded to nearest.
    pub fn signed_to_float(self, to: Sort) -> Term<'m> {
        self.unary(UnaryOp::SignedToFloat, to)
    }

    /// This unsigned integer as a float of the sort `to`, rounded to nearest.
    pub fn unsigned_to_float(self, to: Sort) -> Term<'m> {
        self.unary(UnaryOp::UnsignedToFloat, to)
    }

    /// This float rounded toward zero to a signed integer; poison if that does not fit.
    pub fn to_signed(self, width: u32) -> Scalar<'m> {
        let limit = self.float(self.format().power_of_two(width.saturating_sub(1)));
        self.to_integer(UnaryOp::FloatToSigned, width, -limit, limit)
    }

    /// This float rounded toward zero to an unsigned integer; poison if that does not fit.
    pub fn to_unsigned(self, width: u32) -> Scalar<'m> {
        let limit = self.float(self.format().power_of_two(width));
        self.to_integer(UnaryOp::FloatToUnsigned, width, self.float(0), limit)
    }

    fn to_integer(self, op: UnaryOp, width: u32, least: Term<'m>, limit: Term<'m>) -> Scalar<'m> {
        let whole = self.unary(UnaryOp::FloatRoundToZero, self.sort());
        // A bound beyond the format's range is an infinity, which itself never fits.
        let fits = least.fle(whole) & whole.flt(limit) & !self.is_infinite();
        self.unary(op, Sort::Bits(width)).poison_if(!fits)
    }

    /// The bits of an integer or float.
    pub fn to_bits(self) -> Term<'m> {
        let Sort::Float(format) = self.sort() else { return self };
        self.unary(UnaryOp::FloatToBits, Sort::Bits(format.width()))
    }

    /// The integer or float of the sort `to` that has these bits.
    pub fn bits_as(self, to: Sort) -> Term<'m> {
        if self.sort() == to { self } else { self.unary(UnaryOp::FloatFromBits, to) }
    }
}
