//! [`Term`]: a scalar that is not poison, and the integer operations on it.

use std::cell::RefCell;
use std::ops;

use super::Sort;
use super::code::{BinaryOp, Inst, Reg, UnaryOp, word_mask, word_signed};
use super::emitter::Emitter;
use crate::Int;

/// An integer, float or pointer that the running program computes. It has no poison flag; a
/// [`Scalar`](super::Scalar) adds that.
///
/// Every operation is total. On integers, `+ - * & | ^ !` and unary `-` wrap. On floats,
/// `+ - * / %` and unary `-` round to nearest. A Rust integer or `bool` as the right operand is a
/// constant.
#[derive(Clone, Copy)]
pub struct Term<'m> {
    pub(super) code: &'m RefCell<Emitter>,
    /// The value, or a pointer's offset.
    pub(super) reg: Reg,
    /// The block of a pointer.
    pub(super) block: Option<Reg>,
}

/// A [`Term`], or a constant that takes its sort from the term it is combined with.
pub trait IntoTerm<'m> {
    /// `self` as a term; a constant gets the sort of `like`.
    fn into_term(self, like: Term<'m>) -> Term<'m>;
}

impl<'m> IntoTerm<'m> for Term<'m> {
    fn into_term(self, _: Term<'m>) -> Term<'m> {
        self
    }
}

impl<'m> IntoTerm<'m> for i64 {
    fn into_term(self, like: Term<'m>) -> Term<'m> {
        Term::int(like.code, like.width(), self)
    }
}

impl<'m> IntoTerm<'m> for bool {
    fn into_term(self, like: Term<'m>) -> Term<'m> {
        Term::int(like.code, 1, self.into())
    }
}

impl<'m> IntoTerm<'m> for &Int {
    fn into_term(self, like: Term<'m>) -> Term<'m> {
        like.emit(|code| code.constant(Sort::Bits(self.width()), self))
    }
}

macro_rules! primitives {
    ($($(#[$doc:meta])* $name:ident = $op:ident;)*) => {$(
        $(#[$doc])*
        pub fn $name(self, other: impl IntoTerm<'m>) -> Term<'m> {
            self.binary(BinaryOp::$op, other)
        }
    )*};
}

impl<'m> Term<'m> {
    pub(super) fn new(code: &'m RefCell<Emitter>, reg: Reg) -> Term<'m> {
        Term { code, reg, block: None }
    }

    pub(super) fn int(code: &'m RefCell<Emitter>, width: u32, value: i64) -> Term<'m> {
        let reg = match width {
            1..=64 => code.borrow_mut().word(Sort::Bits(width), value as u64),
            _ => code.borrow_mut().constant(Sort::Bits(width.max(1)), &Int::from_i64(width, value)),
        };
        Term::new(code, reg)
    }

    pub(super) fn emit(self, build: impl FnOnce(&mut Emitter) -> Reg) -> Term<'m> {
        Term::new(self.code, build(&mut self.code.borrow_mut()))
    }

    /// The register of a term that must have this sort.
    pub(super) fn reg_of(self, sort: Sort) -> Reg {
        let reg = self.plain();
        self.code.borrow_mut().expect(reg, sort);
        reg
    }

    /// The register of a term that must not be a pointer.
    pub(super) fn plain(self) -> Reg {
        self.code.borrow_mut().check(self.block.is_none(), "a pointer is used as a number");
        self.reg
    }

    pub(super) fn unary(self, op: UnaryOp, to: Sort) -> Term<'m> {
        let a = self.plain();
        self.emit(|code| code.unary(op, a, to))
    }

    pub(super) fn binary(self, op: BinaryOp, other: impl IntoTerm<'m>) -> Term<'m> {
        let (a, b) = (self.plain(), other.into_term(self).plain());
        self.emit(|code| code.binary(op, a, b))
    }

    /// A nondeterministic bit vector of this width if this condition holds, and zero otherwise.
    pub(super) fn then_any(self, width: u32) -> Term<'m> {
        if self.known() == Some(0) {
            return Term::int(self.code, width, 0);
        }
        let when = self.reg_of(Sort::BOOL);
        self.emit(|code| {
            let result = code.reg(Sort::Bits(width));
            code.push(Inst::Choose { result, when });
            result
        })
    }

    /// Emits the instruction that `make` builds from this condition, unless the condition is known
    /// to be false.
    pub(super) fn guard(self, make: impl FnOnce(Reg) -> Inst) {
        if self.known() != Some(0) {
            let condition = self.reg_of(Sort::BOOL);
            self.code.borrow_mut().push(make(condition));
        }
    }

    /// The sort.
    pub fn sort(self) -> Sort {
        if self.block.is_some() { Sort::Pointer } else { self.code.borrow().sort(self.reg) }
    }

    /// The number of bits.
    pub fn width(self) -> u32 {
        self.sort().width()
    }

    /// The zero-extended bits, if the term is a constant of at most 64 bits.
    pub fn known(self) -> Option<u64> {
        self.code.borrow().known(self.reg).filter(|_| self.block.is_none())
    }

    /// The integer `value` at this term's width.
    pub fn like(self, value: i64) -> Term<'m> {
        value.into_term(self)
    }

    /// The least signed integer of this term's width.
    pub fn signed_min(self) -> Term<'m> {
        self.like(1).shl(i64::from(self.width()) - 1)
    }

    /// `then` if this condition holds, and `otherwise` if it does not.
    pub fn select(self, then: Term<'m>, otherwise: impl IntoTerm<'m>) -> Term<'m> {
        let (condition, otherwise) = (self.plain(), otherwise.into_term(then));
        let code = &mut *self.code.borrow_mut();
        code.check(
            then.block.is_some() == otherwise.block.is_some(),
            "a pointer is used as a number",
        );
        let block = then.block.zip(otherwise.block).map(|(a, b)| code.select(condition, a, b));
        Term { code: self.code, reg: code.select(condition, then.reg, otherwise.reg), block }
    }

    primitives! {
        /// The unsigned quotient. The caller must exclude a zero divisor.
        udiv = UDiv;
        /// The signed quotient, rounded toward zero.
        sdiv = SDiv;
        /// The unsigned remainder.
        urem = URem;
        /// The signed remainder, which has the sign of the dividend.
        srem = SRem;
        /// The high half of the unsigned double-width product.
        umul_high = UMulHigh;
        /// The high half of the signed double-width product.
        smul_high = SMulHigh;
        /// Shifts right with zeros; zero once the amount reaches the width.
        lshr = LShr;
        /// Shifts right with copies of the sign.
        ashr = AShr;

        /// Unsigned `<`.
        ult = Ult;
        /// Signed `<`.
        slt = Slt;
    }

    /// Shifts left; zero once the amount reaches the width.
    #[expect(
        clippy::should_implement_trait,
        reason = "it goes with `lshr` and `ashr`, which have no operator"
    )]
    pub fn shl(self, amount: impl IntoTerm<'m>) -> Term<'m> {
        self.binary(BinaryOp::Shl, amount)
    }

    /// Whether the bits are equal. On floats all NaNs are equal and the zeros differ; see [`feq`](Self::feq).
    pub fn eq(self, other: impl IntoTerm<'m>) -> Term<'m> {
        let other = other.into_term(self);
        match self.sort() {
            Sort::Float(_) => self.any_nan().binary(BinaryOp::Eq, other.any_nan()),
            _ => self.binary(BinaryOp::Eq, other),
        }
    }

    /// The opposite of [`eq`](Self::eq).
    pub fn ne(self, other: impl IntoTerm<'m>) -> Term<'m> {
        !self.eq(other)
    }

    /// Unsigned `>`.
    pub fn ugt(self, other: impl IntoTerm<'m>) -> Term<'m> {
        other.into_term(self).ult(self)
    }

    /// Unsigned `<=`.
    pub fn ule(self, other: impl IntoTerm<'m>) -> Term<'m> {
        !self.ugt(other)
    }

    /// Unsigned `>=`.
    pub fn uge(self, other: impl IntoTerm<'m>) -> Term<'m> {
        !self.ult(other)
    }

    /// Signed `>`.
    pub fn sgt(self, other: impl IntoTerm<'m>) -> Term<'m> {
        other.into_term(self).slt(self)
    }

    /// Signed `<=`.
    pub fn sle(self, other: impl IntoTerm<'m>) -> Term<'m> {
        !self.sgt(other)
    }

    /// Signed `>=`.
    pub fn sge(self, other: impl IntoTerm<'m>) -> Term<'m> {
        !self.slt(other)
    }

    /// Whether this shift amount, read as unsigned, is at least its own width.
    pub fn reaches_width(self) -> Term<'m> {
        self.uge(i64::from(self.width()))
    }

    /// Whether the signed sum does not fit.
    pub fn sadd_overflows(self, other: Term<'m>) -> Term<'m> {
        let sum = self + other;
        ((sum ^ self) & (sum ^ other)).slt(0)
    }

    /// Whether the unsigned sum does not fit.
    pub fn uadd_overflows(self, other: Term<'m>) -> Term<'m> {
        (self + other).ult(self)
    }

    /// Whether the signed difference does not fit.
    pub fn ssub_overflows(self, other: Term<'m>) -> Term<'m> {
        ((self ^ other) & (self ^ (self - other))).slt(0)
    }

    /// Whether the unsigned difference does not fit.
    pub fn usub_overflows(self, other: Term<'m>) -> Term<'m> {
        self.ult(other)
    }

    /// Whether the signed product does not fit.
    pub fn smul_overflows(self, other: Term<'m>) -> Term<'m> {
        if let Some(factor @ 1..) = other.known().map(|it| word_signed(self.width(), it)) {
            let greatest = (word_mask(self.width()) >> 1) as i64;
            return self.sgt(greatest / factor) | self.slt(!greatest / factor);
        }
        self.smul_high(other).ne((self * other).ashr(i64::from(self.width()) - 1))
    }

    /// Whether the unsigned product does not fit.
    pub fn umul_overflows(self, other: Term<'m>) -> Term<'m> {
        // A solver finds a comparison much easier than a wide product.
        if let Some(factor @ 1..) = other.known() {
            return self.ugt((word_mask(self.width()) / factor) as i64);
        }
        self.umul_high(other).ne(0)
    }

    /// Whether this is the minimum and the divisor is -1.
    pub fn sdiv_overflows(self, divisor: Term<'m>) -> Term<'m> {
        self.eq(self.signed_min()) & divisor.eq(-1)
    }

    /// Zero-extends or truncates to `width` bits.
    pub fn zext(self, width: u32) -> Term<'m> {
        self.resize(UnaryOp::ZeroExtend, width)
    }

    /// Sign-extends or truncates to `width` bits.
    pub fn sext(self, width: u32) -> Term<'m> {
        self.resize(UnaryOp::SignExtend, width)
    }

    /// Keeps the low `width` bits.
    pub fn trunc(self, width: u32) -> Term<'m> {
        self.resize(UnaryOp::Truncate, width)
    }

    fn resize(self, widen: UnaryOp, width: u32) -> Term<'m> {
        match self.sort() {
            Sort::Bits(own) if own == width => self,
            own => self.unary(
                if own.width() < width { widen } else { UnaryOp::Truncate },
                Sort::Bits(width),
            ),
        }
    }

    /// The number of set bits.
    pub fn count_ones(self) -> Term<'m> {
        let width = i64::from(self.width());
        let doubling = |from: i64| {
            std::iter::successors(Some(from), |n| Some(n * 2)).take_while(move |&n| n < width)
        };
        // Adds neighbouring fields of 1, 2, 4, ... bits until one field is left.
        doubling(1).fold(self, |fields, size| {
            let low_field = self.like(1).shl(size) - 1;
            let mask = doubling(2 * size).fold(low_field, |mask, period| mask | mask.shl(period));
            (fields & mask) + (fields.lshr(size) & mask)
        })
    }

    /// The number of zeros above the highest set bit; the width for zero.
    pub fn leading_zeros(self) -> Term<'m> {
        let steps =
            (0..32).map(|power| 1 << power).take_while(|&step| step < i64::from(self.width()));
        (!steps.fold(self, |smeared, step| smeared | smeared.lshr(step))).count_ones()
    }

    /// The number of zeros below the lowest set bit; the width for zero.
    pub fn trailing_zeros(self) -> Term<'m> {
        (!self & (self - 1)).count_ones()
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident $integer:ident $float:ident;)*) => {$(
        impl<'m, T: IntoTerm<'m>> ops::$trait<T> for Term<'m> {
            type Output = Term<'m>;

            fn $method(self, other: T) -> Term<'m> {
                match self.sort() {
                    Sort::Float(_) => self.arithmetic(BinaryOp::$float, other.into_term(self)),
                    _ => self.binary(BinaryOp::$integer, other),
                }
            }
        }
    )*};
}

// If both columns are equal, the operator is only for integers or only for floats, and the emitter
// rejects the other sort.
operators! {
    Add add Add FloatAdd;
    Sub sub Sub FloatSub;
    Mul mul Mul FloatMul;
    Div div FloatDiv FloatDiv;
    Rem rem FloatRem FloatRem;
    BitAnd bitand And And;
    BitOr bitor Or Or;
    BitXor bitxor Xor Xor;
}

impl<'m> ops::BitAnd<Term<'m>> for bool {
    type Output = Term<'m>;

    fn bitand(self, condition: Term<'m>) -> Term<'m> {
        condition & self
    }
}

impl<'m> ops::Not for Term<'m> {
    type Output = Term<'m>;

    fn not(self) -> Term<'m> {
        self ^ -1
    }
}

impl<'m> ops::Neg for Term<'m> {
    type Output = Term<'m>;

    fn neg(self) -> Term<'m> {
        match self.sort() {
            sort @ Sort::Float(_) => self.unary(UnaryOp::FloatNeg, sort),
            _ => self.like(0) - self,
        }
    }
}
