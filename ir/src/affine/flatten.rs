//! Simplifies a whole expression by flattening it into a sum of terms with coefficients.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::AffineExpr::{self, Constant};
use super::AffineOperator::{Add, FloorDiv, Mod, Mul};
use super::expr::gcd;

/// A term of a flattened sum. The variants are in the order in which terms are printed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Term {
    Dimension(usize),
    Symbol(usize),
    /// A quotient, or a product of variables.
    Local(usize),
    One,
}

/// Maps terms to their coefficients, none of which is zero.
type Sum = BTreeMap<Term, i64>;

#[derive(Default)]
struct Flattener {
    locals: IndexSet<AffineExpr, FxBuildHasher>,
}

impl AffineExpr {
    /// Returns an expression that is equal over the integers, with like terms collected and common
    /// factors cancelled. The result is the same as that of MLIR's `simplifyAffineExpr`.
    #[must_use]
    pub fn simplified(&self) -> AffineExpr {
        let expr = if self.is_pure() { self.clone() } else { cancel_symbols(self) };
        let mut flattener = Flattener::default();
        let Some(sum) = flattener.flatten(&expr) else { return expr };
        let simpler = match flattener.expression(&sum) {
            Some(plain) if plain != expr && !expr.is_pure() => flattener.semi_affine(&sum),
            plain => plain,
        };
        simpler.unwrap_or(expr)
    }
}

impl Flattener {
    /// Returns `None` on overflow, if the size limits are exceeded, or for a divisor that is not
    /// positive.
    fn flatten(&mut self, expr: &AffineExpr) -> Option<Sum> {
        let binary = match expr {
            Constant(0) => return Some(Sum::new()),
            &Constant(value) => return Some([(Term::One, value)].into()),
            &AffineExpr::Dimension(position) => {
                return Some([(Term::Dimension(position), 1)].into());
            }
            &AffineExpr::Symbol(position) => return Some([(Term::Symbol(position), 1)].into()),
            AffineExpr::Binary(binary) => binary,
        };
        let (lhs, rhs) = (self.flatten(&binary.lhs)?, self.flatten(&binary.rhs)?);
        match (binary.operator, binary.rhs.as_constant()) {
            (Add, _) => add_multiple(lhs, &rhs, 1),
            (Mul, Some(factor)) => add_multiple(Sum::new(), &lhs, factor),
            (operator, None) => {
                let (lhs, rhs) = (self.expression(&lhs)?, self.expression(&rhs)?);
                Some(self.local(AffineExpr::binary(operator, lhs, rhs)))
            }
            (_, Some(..=0)) => None,
            (operator, Some(divisor)) => {
                let common =
                    lhs.values().fold(divisor as u64, |all, it| gcd(all, it.unsigned_abs()));
                let reduced = lhs.iter().map(|(&term, it)| (term, it / common as i64)).collect();
                let quotient = match divisor / common as i64 {
                    1 => reduced,
                    rest => {
                        let rounding = if operator == Mod { FloorDiv } else { operator };
                        let dividend = self.expression(&reduced)?;
                        self.local(AffineExpr::binary(rounding, dividend, Constant(rest)))
                    }
                };
                if operator == Mod {
                    add_multiple(lhs, &quotient, -divisor)
                } else {
                    Some(quotient)
                }
            }
        }
    }

    fn local(&mut self, expr: AffineExpr) -> Sum {
        [(Term::Local(self.locals.insert_full(expr).0), 1)].into()
    }

    fn expression(&self, sum: &Sum) -> Option<AffineExpr> {
        self.join(sum.iter())
    }

    fn join<'s>(&self, mut terms: impl Iterator<Item = (&'s Term, &'s i64)>) -> Option<AffineExpr> {
        terms.try_fold(Constant(0), |sum, (&term, &coefficient)| {
            let term = match term {
                Term::Dimension(position) => AffineExpr::Dimension(position),
                Term::Symbol(position) => AffineExpr::Symbol(position),
                Term::Local(index) => self.locals[index].clone(),
                Term::One => Constant(1),
            };
            Some(sum + term * coefficient).filter(AffineExpr::is_within_limits)
        })
    }

    /// Orders the terms by the position of their first variable, as in `d0 + d0 * s0 + s0 + d1`.
    fn semi_affine(&self, sum: &Sum) -> Option<AffineExpr> {
        let mut terms: Vec<_> = sum.iter().collect();
        terms.sort_by_key(|&(&term, _)| match term {
            Term::Dimension(position) => (position, 0, 0),
            Term::Symbol(position) => (position, 3, 0),
            Term::Local(index) => match self.locals[index].as_binary().map(|it| (&it.lhs, &it.rhs))
            {
                Some((&AffineExpr::Dimension(first), Constant(_))) => {
                    (first, 1, usize::MAX - index)
                }
                Some((&AffineExpr::Dimension(first), &AffineExpr::Symbol(second))) => {
                    (first, 2, second)
                }
                Some((&AffineExpr::Symbol(first), Constant(_) | AffineExpr::Symbol(_))) => {
                    (first, 4, 0)
                }
                _ => (usize::MAX, 0, 0),
            },
            Term::One => (usize::MAX, 1, 0),
        });
        self.join(terms.into_iter())
    }
}

fn add_multiple(mut sum: Sum, other: &Sum, factor: i64) -> Option<Sum> {
    for (&term, coefficient) in other {
        match coefficient.checked_mul(factor)?.checked_add(sum.get(&term).copied().unwrap_or(0))? {
            0 => sum.remove(&term),
            total => sum.insert(term, total),
        };
    }
    Some(sum)
}

/// Cancels each division by a symbol that is a factor of every term of the dividend.
fn cancel_symbols(expr: &AffineExpr) -> AffineExpr {
    let Some(binary) = expr.as_binary() else { return expr.clone() };
    let (lhs, rhs) = (cancel_symbols(&binary.lhs), cancel_symbols(&binary.rhs));
    let by_symbol = binary.operator.divides() && matches!(rhs, AffineExpr::Symbol(_));
    match by_symbol.then(|| exact_quotient(&lhs, &rhs)).flatten() {
        Some(_) if binary.operator == Mod => Constant(0),
        Some(quotient) => quotient,
        None => AffineExpr::binary(binary.operator, lhs, rhs),
    }
}

fn exact_quotient(dividend: &AffineExpr, symbol: &AffineExpr) -> Option<AffineExpr> {
    if let Some((a, b)) = dividend.sides(Add) {
        return Some(exact_quotient(a, symbol)? + exact_quotient(b, symbol)?);
    }
    if let Some((a, b)) = dividend.sides(Mul) {
        let left = exact_quotient(a, symbol).map(|quotient| quotient * b);
        return left.or_else(|| Some(a * exact_quotient(b, symbol)?));
    }
    (dividend == symbol)
        .then_some(Constant(1))
        .or((*dividend == Constant(0)).then_some(Constant(0)))
}
