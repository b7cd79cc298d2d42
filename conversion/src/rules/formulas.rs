//! A rule's constant expressions and preconditions, reduced to a few bit-vector primitives.
//!
//! The pattern evaluates this list of terms, and the checker receives the same list as IR
//! operations.

use std::cmp::Ordering;

use pebble_ir::Int;

/// The constant expressions and the precondition of a rule at some types.
#[derive(Clone, Debug, Default)]
pub(super) struct Formulas {
    /// The terms, each after its operands.
    pub terms: Vec<Term>,
    pub widths: Vec<u32>,
    /// The one-bit term that is true when the rule applies.
    pub precondition: usize,
    /// For each input of the rule, its term if the input is a constant.
    pub inputs: Vec<Option<usize>>,
}

/// One step of [`Formulas`]. Its operands are the indices of earlier terms.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Term {
    /// The constant that the rule's parameter at this index matched.
    Parameter(usize),
    /// A number.
    Literal(Int),
    /// A count of bits, as wide as its operand.
    Unary(UnaryOp, usize),
    /// An operation on two terms of the same width.
    Binary(BinaryOp, usize, usize),
    /// The second term if the first, which has one bit, is true, and otherwise the third.
    Select(usize, usize, usize),
    /// A term extended or truncated.
    Resize {
        /// The operand.
        term: usize,
        /// The bit width of the result.
        width: u32,
        /// Whether to sign-extend rather than zero-extend.
        signed: bool,
    },
}

/// What [`Term::Unary`] counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum UnaryOp {
    /// The bits that are set.
    Popcount,
    /// The zeros above the highest set bit, or the width if the value is zero.
    LeadingZeros,
    /// The zeros below the lowest set bit, or the width if the value is zero.
    TrailingZeros,
}

/// The SMT-LIB functions of these names. A comparison yields one bit. The result of a division by
/// zero never matters, since the precondition is then false.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum BinaryOp {
    Add,
    Sub,
    Mul,
    UDiv,
    SDiv,
    URem,
    SRem,
    And,
    Or,
    Xor,
    Shl,
    LShr,
    AShr,
    Eq,
    Ult,
    Slt,
}

impl Formulas {
    /// Returns the value of each term, given the constant that each parameter matched.
    pub(super) fn evaluate(&self, parameters: &[Option<&Int>]) -> Vec<Int> {
        let mut values: Vec<Int> = Vec::with_capacity(self.terms.len());
        for term in &self.terms {
            values.push(match *term {
                Term::Parameter(index) => {
                    parameters[index].expect("a value for each constant parameter").clone()
                }
                Term::Literal(ref value) => value.clone(),
                Term::Unary(op, operand) => op.apply(&values[operand]),
                Term::Binary(op, left, right) => op.apply(&values[left], &values[right]),
                Term::Select(condition, set, clear) => {
                    values[if values[condition].is_zero() { clear } else { set }].clone()
                }
                Term::Resize { term, width, signed: true } => values[term].resize_signed(width),
                Term::Resize { term, width, signed: false } => values[term].resize_unsigned(width),
            });
        }
        values
    }
}

impl UnaryOp {
    pub(super) fn apply(self, value: &Int) -> Int {
        let count = match self {
            UnaryOp::Popcount => value.count_ones(),
            UnaryOp::LeadingZeros => value.leading_zeros(),
            UnaryOp::TrailingZeros => value.trailing_zeros(),
        };
        Int::from_u64(value.width(), count.into())
    }
}

impl BinaryOp {
    pub(super) fn is_comparison(self) -> bool {
        matches!(self, BinaryOp::Eq | BinaryOp::Ult | BinaryOp::Slt)
    }

    pub(super) fn apply(self, left: &Int, right: &Int) -> Int {
        let width = left.width();
        let amount = right.to_u64().map_or(width, |amount| amount.min(width.into()) as u32);
        let or_zero = |result: Option<Int>| result.unwrap_or_else(|| Int::zero(width));
        match self {
            BinaryOp::Add => left.add(right),
            BinaryOp::Sub => left.sub(right),
            BinaryOp::Mul => left.mul(right),
            BinaryOp::UDiv => or_zero(left.udiv(right)),
            BinaryOp::URem => or_zero(left.urem(right)),
            // The signed minimum divided by -1 wraps.
            BinaryOp::SDiv if right.is_all_ones() => left.neg(),
            BinaryOp::SDiv => or_zero(left.sdiv(right)),
            BinaryOp::SRem => or_zero(left.srem(right)),
            BinaryOp::And => left.and(right),
            BinaryOp::Or => left.or(right),
            BinaryOp::Xor => left.xor(right),
            BinaryOp::Shl => or_zero((amount < width).then(|| left.shl(amount))),
            BinaryOp::LShr => or_zero((amount < width).then(|| left.lshr(amount))),
            BinaryOp::AShr => left.ashr(amount.min(width.saturating_sub(1))),
            BinaryOp::Eq => Int::from_bool(left == right),
            BinaryOp::Ult => Int::from_bool(left.cmp_unsigned(right) == Ordering::Less),
            BinaryOp::Slt => Int::from_bool(left.cmp_signed(right) == Ordering::Less),
        }
    }
}
