//! Encodes floats with NaN payloads. SMT-LIB has only one NaN, so a float is a pair of an SMT-LIB
//! number and its bits.
//!
//! Arithmetic and comparisons use only the number, so most queries never mention the bits.

use pebble_ir::Int;
use pebble_ir::meaning::code::{BinaryOp, Expr, UnaryOp, word_mask};
use pebble_ir::meaning::{Precision, Sort};

use super::terms::{Node, Term, Terms};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Float {
    /// The float of SMT-LIB.
    pub number: Term,
    /// Its bits. They are reliable only if the number is NaN, unless `is_exact`.
    pub bits: Term,
    /// Whether `bits` is right for every value, and not only for NaNs.
    pub is_exact: bool,
}

impl Terms {
    /// The term for an operation of the core language.
    pub fn compute(&self, expr: Expr<Term>, sort: Sort) -> Term {
        match (expr, sort) {
            (Expr::Unary(UnaryOp::FloatFromBits, bits), _) => self.scalar_of(bits, sort),
            (Expr::Unary(UnaryOp::FloatToBits, float), _) => self.bits_of(float),
            (
                Expr::Unary(op @ (UnaryOp::FloatNeg | UnaryOp::FloatAbs), float),
                Sort::Float(format),
            ) => {
                let Float { number, bits, is_exact } = self.parts(float);
                let (change, mask) = match op {
                    UnaryOp::FloatNeg => (BinaryOp::Xor, format.sign()),
                    _ => (BinaryOp::And, format.sign() - 1),
                };
                let bits = self.binary(change, bits, self.int(format.width(), mask));
                self.float(Float { number: self.unary(op, number, sort), bits, is_exact })
            }
            (Expr::Binary(BinaryOp::Eq, a, b), _) => self.same(a, b),
            (Expr::Select(..), _) => self.apply(expr, sort),
            _ => self.apply(expr.map(|operand| self.number(operand)), sort),
        }
    }

    /// The integer or float of `sort` with these `bits`.
    pub fn scalar_of(&self, bits: Term, sort: Sort) -> Term {
        let Sort::Float(_) = sort else { return bits };
        self.float(Float {
            number: self.unary(UnaryOp::FloatFromBits, bits, sort),
            bits,
            is_exact: true,
        })
    }

    pub fn scalar(&self, bits: Int, sort: Sort) -> Term {
        self.scalar_of(self.constant(bits), sort)
    }

    pub fn float(&self, float: Float) -> Term {
        self.intern(Node::Float(float), self.sort(float.number))
    }

    /// Splits `float` into its parts. A plain arithmetic result gets the preferred NaN as its bits.
    pub fn parts(&self, float: Term) -> Float {
        match (self.node(float), self.sort(float)) {
            (Node::Float(parts), _) => parts,
            (_, Sort::Float(format)) => Float {
                number: float,
                bits: self.int(format.width(), format.nan()),
                is_exact: false,
            },
            (_, sort) => unreachable!("{sort} is not a float"),
        }
    }

    /// `term`, without the bits of a NaN if it is a float.
    pub fn number(&self, term: Term) -> Term {
        match self.node(term) {
            Node::Float(parts) => parts.number,
            _ => term,
        }
    }

    pub fn is_nan(&self, float: Term) -> Term {
        let number = self.number(float);
        self.not(self.binary(BinaryOp::FloatEq, number, number))
    }

    fn bits_of(&self, float: Term) -> Term {
        let Float { number, bits, is_exact } = self.parts(float);
        if is_exact {
            return bits;
        }
        self.select(
            self.is_nan(number),
            bits,
            self.unary(UnaryOp::FloatToBits, number, self.sort(bits)),
        )
    }

    /// Whether two integers or floats have the same bits.
    pub fn same(&self, a: Term, b: Term) -> Term {
        let Sort::Float(_) = self.sort(a) else { return self.eq(a, b) };
        let (a, b) = (self.parts(a), self.parts(b));
        let same_bits = self.eq(a.bits, b.bits);
        if a.is_exact && b.is_exact {
            return same_bits;
        }
        self.and(self.eq(a.number, b.number), self.implies(self.is_nan(a.number), same_bits))
    }

    /// The bits of the first of `sources` that is NaN, or else of the preferred NaN.
    pub fn first_nan(&self, format: Precision, sources: &[Term]) -> Term {
        let pick =
            |other, &source| self.select(self.is_nan(source), self.parts(source).bits, other);
        sources.iter().rev().fold(self.int(format.width(), format.nan()), pick)
    }

    /// Returns `wanted` if arithmetic on `sources` may produce that NaN, and otherwise the
    /// preferred NaN with the sign of `wanted`.
    pub fn allowed_nan(&self, format: Precision, wanted: Term, sources: &[Term]) -> Term {
        let constant = |bits| self.int(format.width(), bits);
        let payload =
            |bits| self.binary(BinaryOp::And, bits, constant(word_mask(format.fraction_bits())));
        let is_wanted = |bits| self.eq(payload(wanted), bits);
        let is_passed_on = sources.iter().map(|&source| {
            let own = payload(self.parts(source).bits);
            let quieted = self.binary(BinaryOp::Or, own, constant(format.quiet()));
            self.and(self.is_nan(source), self.or(is_wanted(own), is_wanted(quieted)))
        });
        let is_allowed = self.or(is_wanted(constant(format.quiet())), self.any(is_passed_on));
        let nan = self.binary(BinaryOp::Or, wanted, constant(format.infinity()));
        let sign = self.binary(BinaryOp::And, wanted, constant(format.sign()));
        self.select(is_allowed, nan, self.binary(BinaryOp::Or, sign, constant(format.nan())))
    }
}
