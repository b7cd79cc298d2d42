//! Comparisons, conversions and fast-math flags for float terms.

use super::code::{BinaryOp, UnaryOp};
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
    /// This operand or result as an op with `flags` sees it. Scalars other than floats are unchanged.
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
    fn format(self) -> Precision {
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

    /// NaN in this term's format.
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
        self.eq(self.nan())
    }

    /// Whether this float is an infinity.
    pub fn is_infinite(self) -> Term<'m> {
        self.fabs().eq(self.float(self.format().infinity()))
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
        self.unary(UnaryOp::FloatConvert, to)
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

    /// The bits of an integer or float. Those of a NaN are a choice among all NaN patterns.
    pub fn to_bits(self) -> Term<'m> {
        let Sort::Float(format) = self.sort() else { return self };
        let width = format.width();
        let bits = self.unary(UnaryOp::FloatToBits, Sort::Bits(width));
        let is_nan = self.is_nan();
        let fraction = is_nan.then_any(format.fraction_bits()).zext(width);
        let sign = is_nan.then_any(1).zext(width).shl(i64::from(width) - 1);
        // An empty fraction would be an infinity, so it stands for the usual NaN.
        let any_nan = fraction
            .eq(0)
            .select(bits.like(format.nan() as i64), fraction | format.infinity() as i64)
            | sign;
        is_nan.select(any_nan, bits)
    }

    /// The integer or float of the sort `to` that has these bits.
    pub fn bits_as(self, to: Sort) -> Term<'m> {
        if self.sort() == to { self } else { self.unary(UnaryOp::FloatFromBits, to) }
    }
}
