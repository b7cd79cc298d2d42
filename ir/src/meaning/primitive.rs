//! The primitive operations of the core language, all of which are total. Each has the semantics of
//! the SMT-LIB function of the same name, except that a NaN has a bit pattern. Arithmetic returns
//! [the preferred NaN](Precision::nan).

use super::{MathFunction, Precision};

/// An operation on one operand. Conversions take their target from the sort of the result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    /// Widens with zero bits.
    ZeroExtend,
    /// Widens with copies of the sign bit.
    SignExtend,
    /// Keeps the low bits.
    Truncate,
    /// Flips the sign bit.
    FloatNeg,
    /// Clears the sign bit.
    FloatAbs,
    /// `fp.isNegative`: true for -0, false for NaN.
    FloatIsNegative,
    /// `fp.roundToIntegral` toward zero.
    FloatRoundToZero,
    /// `fp.roundToIntegral` toward positive infinity.
    FloatRoundUp,
    /// `fp.roundToIntegral` toward negative infinity.
    FloatRoundDown,
    /// `fp.roundToIntegral` to nearest, ties away from zero.
    FloatRoundAway,
    /// `fp.roundToIntegral` to nearest, ties to even.
    FloatRoundToEven,
    /// `fp.sqrt`, to nearest, ties to even.
    FloatSqrt,
    /// Converts to another float format, rounding to nearest, ties to even.
    FloatConvert,
    /// Converts a signed integer, rounding to nearest, ties to even.
    SignedToFloat,
    /// Converts an unsigned integer, rounding to nearest, ties to even.
    UnsignedToFloat,
    /// `fp.to_sbv` toward zero. Meanings make the result poison where it does not fit.
    FloatToSigned,
    /// `fp.to_ubv` toward zero. Meanings make the result poison where it does not fit.
    FloatToUnsigned,
    /// Reads bits as a float.
    FloatFromBits,
    /// The bits of a float.
    FloatToBits,
}

/// An operation on two operands of one sort. Comparisons give one bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    /// `bvadd`.
    Add,
    /// `bvsub`.
    Sub,
    /// `bvmul`.
    Mul,
    /// The high half of the unsigned double-width product.
    UMulHigh,
    /// The high half of the signed double-width product.
    SMulHigh,
    /// `bvudiv`: all ones for a zero divisor.
    UDiv,
    /// `bvsdiv`: for a zero divisor, 1 if the dividend is negative and -1 otherwise.
    SDiv,
    /// `bvurem`: the dividend for a zero divisor.
    URem,
    /// `bvsrem`: the dividend for a zero divisor.
    SRem,
    /// `bvand`.
    And,
    /// `bvor`.
    Or,
    /// `bvxor`.
    Xor,
    /// `bvshl`: zero once the amount reaches the width.
    Shl,
    /// `bvlshr`: zero once the amount reaches the width.
    LShr,
    /// `bvashr`: copies of the sign once the amount reaches the width.
    AShr,
    /// Whether the bits are equal, at any sort.
    Eq,
    /// `bvult`.
    Ult,
    /// `bvslt`.
    Slt,
    /// `fp.add`, to nearest, ties to even.
    FloatAdd,
    /// `fp.sub`, to nearest, ties to even.
    FloatSub,
    /// `fp.mul`, to nearest, ties to even.
    FloatMul,
    /// `fp.div`, to nearest, ties to even.
    FloatDiv,
    /// C's `fmod`, which has the sign of the dividend. This is not `fp.rem`.
    FloatRem,
    /// `fp.eq`: false for NaN, true for the two zeros.
    FloatEq,
    /// `fp.lt`.
    FloatLt,
    /// A function on `f32` or `f64` that is uninterpreted for a solver. It is followed by an
    /// [`Obscure`](super::code::Inst::Obscure), so that no check relies on its concrete values.
    Library(MathFunction),
    /// Like `Library`, for a power whose exponent is a signed word rather than a float.
    FloatPowi,
}

/// One application of a primitive to operands of type `T`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Expr<T> {
    /// An operation on one operand.
    Unary(UnaryOp, T),
    /// An operation on two operands.
    Binary(BinaryOp, T, T),
    /// The second operand if the first, a single bit, is set, and the third otherwise.
    Select(T, T, T),
    /// `fp.fma`, to nearest, ties to even.
    Fma(T, T, T),
}

impl<T: Copy> Expr<T> {
    /// The same application with each operand passed through `f`, in order.
    pub fn map<U>(self, mut f: impl FnMut(T) -> U) -> Expr<U> {
        match self {
            Expr::Unary(op, a) => Expr::Unary(op, f(a)),
            Expr::Binary(op, a, b) => Expr::Binary(op, f(a), f(b)),
            Expr::Select(c, a, b) => Expr::Select(f(c), f(a), f(b)),
            Expr::Fma(a, b, c) => Expr::Fma(f(a), f(b), f(c)),
        }
    }
}

/// The mask of the low `width` bits of a word, for a width from 1 to 64.
#[inline]
pub const fn word_mask(width: u32) -> u64 {
    u64::MAX >> (64 - width)
}

/// The low `width` bits of `word` read as a signed number, for a width from 1 to 64.
#[inline]
pub const fn word_signed(width: u32, word: u64) -> i64 {
    ((word << (64 - width)) as i64) >> (64 - width)
}

impl BinaryOp {
    /// Whether the result is one bit, whatever the sort of the operands.
    #[inline]
    pub fn is_comparison(self) -> bool {
        matches!(self, Self::Eq | Self::Ult | Self::Slt | Self::FloatEq | Self::FloatLt)
    }

    /// Whether the operands may be swapped.
    pub fn is_commutative(self) -> bool {
        use BinaryOp::*;
        matches!(
            self,
            Add | Mul | UMulHigh | SMulHigh | And | Or | Xor | Eq | FloatAdd | FloatMul | FloatEq
        )
    }

    /// Whether the operands must be floats.
    #[inline]
    pub fn is_float(self) -> bool {
        use BinaryOp::*;
        matches!(self, FloatAdd | FloatSub | FloatMul | FloatDiv | FloatRem | FloatEq | FloatLt)
            || self.is_unknown()
    }

    /// Whether the operation is uninterpreted, so that a check must not rely on its values.
    #[inline]
    pub fn is_unknown(self) -> bool {
        matches!(self, Self::Library(_) | Self::FloatPowi)
    }

    /// Applies an integer operation to zero-extended words of 1 to 64 bits.
    ///
    /// Returns `None` for an operation on floats.
    #[inline(always)]
    pub fn on_words(self, width: u32, a: u64, b: u64) -> Option<u64> {
        let signed = |word| word_signed(width, word);
        let shift = (b < u64::from(width)).then_some(b);
        let result = match self {
            Self::Add => a.wrapping_add(b),
            Self::Sub => a.wrapping_sub(b),
            Self::Mul => a.wrapping_mul(b),
            Self::UMulHigh => ((u128::from(a) * u128::from(b)) >> width) as u64,
            Self::SMulHigh => ((i128::from(signed(a)) * i128::from(signed(b))) >> width) as u64,
            Self::UDiv => a.checked_div(b).unwrap_or(u64::MAX),
            Self::SDiv if b == 0 && signed(a) < 0 => 1,
            Self::SDiv if b == 0 => u64::MAX,
            Self::SDiv => signed(a).wrapping_div(signed(b)) as u64,
            Self::URem => a.checked_rem(b).unwrap_or(a),
            Self::SRem if b == 0 => a,
            Self::SRem => signed(a).wrapping_rem(signed(b)) as u64,
            Self::And => return Some(a & b),
            Self::Or => return Some(a | b),
            Self::Xor => return Some(a ^ b),
            Self::Shl => shift.map_or(0, |amount| a << amount),
            Self::LShr => shift.map_or(0, |amount| a >> amount),
            Self::AShr => (signed(a) >> shift.unwrap_or(63)) as u64,
            Self::Eq => return Some(u64::from(a == b)),
            Self::Ult => return Some(u64::from(a < b)),
            Self::Slt => return Some(u64::from(signed(a) < signed(b))),
            _ => return None,
        };
        Some(result & word_mask(width))
    }
}

impl Precision {
    /// The bits of the preferred NaN: positive, quiet and without payload.
    #[inline]
    pub const fn nan(self) -> u64 {
        self.infinity() | self.quiet()
    }

    /// The bit that makes a NaN quiet.
    #[inline]
    pub const fn quiet(self) -> u64 {
        1 << (self.fraction_bits() - 1)
    }

    /// Whether `bits` are those of a NaN.
    #[inline]
    pub const fn is_nan(self, bits: u64) -> bool {
        bits & !self.sign() > self.infinity()
    }

    /// The NaNs that arithmetic on `operands` may give, by LLVM's Language Reference: a NaN operand made
    /// quiet, the preferred NaN, or a NaN operand as it is, each with either sign.
    pub fn nans(self, operands: impl Iterator<Item = u64> + Clone) -> Vec<u64> {
        let passed = operands.filter(|&bits| self.is_nan(bits));
        let all = passed.clone().map(|bits| bits | self.quiet()).chain([self.nan()]).chain(passed);
        let mut nans = Vec::new();
        for bits in all.flat_map(|bits| [bits, bits ^ self.sign()]) {
            nans.extend((!nans.contains(&bits)).then_some(bits));
        }
        nans
    }

    /// The bits of positive infinity.
    #[inline]
    pub const fn infinity(self) -> u64 {
        word_mask(self.exponent_bits()) << self.fraction_bits()
    }

    /// The sign bit.
    #[inline]
    pub const fn sign(self) -> u64 {
        1 << (self.width() - 1)
    }

    /// `bits`, with every NaN pattern replaced by [`nan`](Self::nan).
    #[inline]
    pub const fn canonical(self, bits: u64) -> u64 {
        if self.is_nan(bits) { self.nan() } else { bits }
    }

    /// The bits of two to the power `exponent`, or of infinity where that is too large.
    pub fn power_of_two(self, exponent: u32) -> u64 {
        let bias = word_mask(self.exponent_bits() - 1);
        ((bias + u64::from(exponent)).min(word_mask(self.exponent_bits()))) << self.fraction_bits()
    }
}
