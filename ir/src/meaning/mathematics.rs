//! Roots, roundings and the functions of a mathematics library, on float terms.

use super::code::{BinaryOp, Obscurity, UnaryOp};
use super::{Core, MathFunction, Precision, Scalar, Sort, Term};

macro_rules! roundings {
    ($($(#[$doc:meta])* $name:ident = $op:ident;)*) => {$(
        $(#[$doc])*
        pub fn $name(self) -> Term<'m> {
            self.widened(|x| x.unary(UnaryOp::$op, x.sort()).choose_nan(&[x], true))
        }
    )*};
}

impl<'m> Term<'m> {
    roundings! {
        /// Rounds up to an integral value.
        ceil = FloatRoundUp;
        /// Rounds down to an integral value.
        floor = FloatRoundDown;
        /// Rounds toward zero to an integral value.
        round_to_zero = FloatRoundToZero;
        /// Rounds to the nearest integral value, with ties away from zero.
        round = FloatRoundAway;
        /// Rounds to the nearest integral value, with ties to even.
        round_to_even = FloatRoundToEven;
    }

    /// The square root, rounded to nearest.
    pub fn sqrt(self) -> Term<'m> {
        self.widened(|x| x.unary(UnaryOp::FloatSqrt, x.sort()).preferring_negative_nan(&[x]))
    }

    /// `self * factor + addend`, rounded once.
    pub fn fma(self, factor: Term<'m>, addend: Term<'m>) -> Term<'m> {
        let (operands, sort) = ([self, factor, addend], Sort::Float(self.format()));
        let regs = operands.map(|it| it.reg_of(sort));
        self.emit(|code| code.fma(regs)).choose_nan(&operands, true)
    }

    /// This float with the sign bit of `other`.
    pub fn copysign(self, other: Term<'m>) -> Term<'m> {
        let sign = self.format().sign() as i64;
        ((self.to_bits() & !sign) | (other.to_bits() & sign)).bits_as(self.sort())
    }

    /// Whether this float is in one of the `classes`, which are the bits of `llvm.is.fpclass`. From
    /// the lowest: signaling and quiet NaNs, and then the eight kinds of number from -inf to +inf.
    pub fn is_in_classes(self, classes: u32) -> Term<'m> {
        let (format, bits) = (self.format(), self.to_bits());
        let (magnitude, is_negative) = (bits & !format.sign() as i64, bits.slt(0));
        let (infinity, least_normal) = (format.infinity(), 1 << format.fraction_bits());
        // Where each range of magnitudes starts, with its class if negative and if positive.
        let ranges = [
            (0, 5, 6),
            (1, 4, 7),
            (least_normal, 3, 8),
            (infinity, 2, 9),
            (infinity + 1, 0, 0),
            (format.nan(), 1, 1),
        ];
        let has = |class: u32| is_negative.like((classes >> class & 1).into());
        ranges.into_iter().fold(is_negative.like(0), |below, (start, negative, positive)| {
            let within = is_negative.select(has(negative), has(positive));
            magnitude.uge(start as i64).select(within, below)
        })
    }

    /// Applies `function` to this float. As in LLVM, 16-bit formats are computed in `f32`.
    pub fn apply(self, function: MathFunction) -> Term<'m> {
        self.widened(|x| x.call(function, x))
    }

    /// Applies `function` to this float and `other`.
    pub fn apply_with(self, function: MathFunction, other: Term<'m>) -> Term<'m> {
        self.widened(|x| {
            let is_narrow = x.sort() != other.sort();
            x.call(function, if is_narrow { other.convert_float(x.sort()) } else { other })
        })
    }

    /// Raises this float to the power of a signed integer of at most 64 bits. The order of the
    /// multiplications is unspecified, so a check treats this like a [`MathFunction`].
    pub fn powi(self, exponent: Term<'m>) -> Term<'m> {
        let fits = exponent.width() <= 64;
        self.code.borrow_mut().check(fits, "its exponent has over 64 bits");
        self.widened(|x| {
            x.binary(BinaryOp::FloatPowi, exponent.sext(64)).by_library("powi").with_nan_from(&[x])
        })
    }

    /// Chooses nondeterministically between this result of arithmetic on `operands` and an `other`
    /// way to compute it. An interpreter takes this one. The bits of a NaN are chosen once, for
    /// both.
    pub fn or_instead(self, other: Term<'m>, operands: &[Term<'m>]) -> Term<'m> {
        Term::int(self.code, 1, 1).then_any(1).select(other, self).preferring_negative_nan(operands)
    }

    /// Computes in at least `f32`, as lowerings do. This does not change the result of a root or
    /// rounding, and it lets a check see that the source and target are the same.
    fn widened(self, compute: impl FnOnce(Term<'m>) -> Term<'m>) -> Term<'m> {
        match self.format() {
            Precision::F32 | Precision::F64 => compute(self),
            Precision::F16 | Precision::BF16 => {
                compute(self.convert_float(Sort::Float(Precision::F32))).convert_float(self.sort())
            }
        }
    }

    fn call(self, function: MathFunction, other: Term<'m>) -> Term<'m> {
        let value = self.binary(BinaryOp::Library(function), other).by_library(function.name());
        let operands = &[self, other][..if self.reg == other.reg { 1 } else { 2 }];
        match function.has_negative_nan() {
            true => value.preferring_negative_nan(operands),
            false => value.with_nan_from(operands),
        }
    }

    fn by_library(self, name: &'static str) -> Term<'m> {
        self.obscured(Obscurity::Library(name), Term::int(self.code, 1, 0))
    }

    /// Allows the same NaNs as [`with_nan_from`](Self::with_nan_from), but an interpreter picks a
    /// negative one unless an operand is NaN.
    fn preferring_negative_nan(self, operands: &[Term<'m>]) -> Term<'m> {
        -(-self).with_nan_from(&operands.iter().map(|&it| -it).collect::<Vec<_>>())
    }
}

impl<'m> Core<'m> {
    /// Treats `value` as an intermediate result between two steps of the op, each of which has the
    /// op's [flags](Self::fast_math) and [permissions](Self::permit). The bits of a NaN are not
    /// preserved.
    pub fn intermediate(&self, value: Term<'m>) -> Scalar<'m> {
        let flags = self.fast_math.get();
        let value = value.emit(|code| code.before_nan_choice(value.reg));
        let given = Scalar::from(value).fast_math(flags);
        let permit = |it: Term<'m>, &flag| it.obscured(Obscurity::Permission(flag), given.poison);
        let permitted = self.permissions.borrow().iter().fold(given.value, permit);
        permitted.poison_if(given.poison).fast_math(flags)
    }
}
