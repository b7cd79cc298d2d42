//! Builds terms in a normal form, so that trivially equivalent code needs no solver.
//!
//! Each rule looks only a fixed depth into its operands. The tests check the rules against the
//! scalar engine.

use pebble_ir::Int;
use pebble_ir::meaning::Sort;
use pebble_ir::meaning::code::{BinaryOp, Expr, UnaryOp};

use super::floats::Float;
use super::terms::{FALSE, Node, TRUE, Term, Terms};
use crate::scalar::{float, primitives};

/// How far into a conjunction or disjunction a rule looks for a term.
const SEARCH_DEPTH: u32 = 3;

impl Terms {
    pub fn unary(&self, op: UnaryOp, a: Term, to: Sort) -> Term {
        use UnaryOp::*;
        let plain = |op, a| self.evaluated(Expr::Unary(op, a), self.sort(a), to);
        match (op, self.node(a)) {
            (Truncate, _) => self.extract(a, 0, to.width()),
            (ZeroExtend | SignExtend, Node::Apply(Expr::Unary(ZeroExtend, inner))) => {
                plain(ZeroExtend, inner)
            }
            (SignExtend, Node::Apply(Expr::Unary(SignExtend, inner))) => plain(SignExtend, inner),
            (FloatNeg, Node::Apply(Expr::Unary(FloatNeg, inner))) => inner,
            // The bits of a NaN are never looked at.
            (FloatToBits, Node::Apply(Expr::Unary(FloatFromBits, bits))) => bits,
            _ => plain(op, a),
        }
    }

    pub fn binary(&self, op: BinaryOp, a: Term, b: Term) -> Term {
        let rank = |term| (self.value(term).is_some(), term);
        let (a, b) = if op.is_commutative() && rank(a) > rank(b) { (b, a) } else { (a, b) };
        let sort = self.sort(a);
        let simpler = match (sort, self.value(a), self.value(b)) {
            (_, Some(_), Some(_)) => None,
            (Sort::Float(_), ..) if op == BinaryOp::Eq => (a == b).then_some(TRUE),
            (Sort::Float(_), ..) => self.without_signs(op, a, b),
            (_, _, Some(constant)) => self.with_constant(op, a, b, &constant),
            _ => self.related(op, a, b),
        };
        simpler.or_else(|| self.high_product(op, a, b)).unwrap_or_else(|| {
            let result = if op.is_comparison() { Sort::BOOL } else { sort };
            self.evaluated(Expr::Binary(op, a, b), sort, result)
        })
    }

    pub fn fma(&self, a: Term, b: Term, c: Term) -> Term {
        self.evaluated(Expr::Fma(a.min(b), a.max(b), c), self.sort(a), self.sort(a))
    }

    pub fn select(&self, condition: Term, then: Term, otherwise: Term) -> Term {
        let (condition, then, otherwise) = match self.negated(condition) {
            Some(opposite) => (opposite, otherwise, then),
            None => (condition, then, otherwise),
        };
        let arm = |term, taken: usize| match self.node(term) {
            Node::Apply(Expr::Select(same, a, b)) if same == condition => [a, b][taken],
            _ => term,
        };
        let (then, otherwise) = (arm(then, 0), arm(otherwise, 1));
        match (condition, then, otherwise) {
            (TRUE, ..) => then,
            (FALSE, ..) => otherwise,
            _ if then == otherwise => then,
            _ if [then, otherwise].iter().any(|&it| self.number(it) != it) => {
                let (a, b) = (self.parts(then), self.parts(otherwise));
                let number = self.select(condition, a.number, b.number);
                let bits = self.select(condition, a.bits, b.bits);
                self.float(Float { number, bits, is_exact: a.is_exact && b.is_exact })
            }
            (_, TRUE, _) => self.or(condition, otherwise),
            (_, FALSE, _) => self.and_not(otherwise, condition),
            (_, _, TRUE) => self.implies(condition, then),
            (_, _, FALSE) => self.and(condition, then),
            _ => {
                self.intern(Node::Apply(Expr::Select(condition, then, otherwise)), self.sort(then))
            }
        }
    }

    /// The `width` bits of `a` from bit `low` up.
    pub fn extract(&self, mut a: Term, mut low: u32, width: u32) -> Term {
        use {BinaryOp::*, UnaryOp::*};
        while width < self.width(a) {
            let within = |part, start| low >= start && low - start + width <= self.width(part);
            (a, low) = match self.node(a) {
                Node::Constant(value) => {
                    return self.constant(value.lshr(low).resize_unsigned(width));
                }
                Node::Extract(whole, start) => (whole, start + low),
                Node::Concat(_, part) | Node::Apply(Expr::Unary(ZeroExtend | SignExtend, part))
                    if within(part, 0) =>
                {
                    (part, low)
                }
                Node::Concat(high, rest) if within(high, self.width(rest)) => {
                    (high, low - self.width(rest))
                }
                Node::Apply(Expr::Unary(op @ (ZeroExtend | SignExtend), part)) if low == 0 => {
                    return self.unary(op, part, Sort::Bits(width));
                }
                Node::Apply(Expr::Binary(LShr | AShr, whole, amount))
                    if let Some(amount) = self.known(amount)
                        && amount <= u64::from(self.width(a) - low - width) =>
                {
                    (whole, low + amount as u32)
                }
                Node::Apply(Expr::Binary(op @ (Add | Sub | Mul), x, y))
                    if low == 0 && self.is_widened(x) && self.is_widened(y) =>
                {
                    return self.binary(op, self.extract(x, 0, width), self.extract(y, 0, width));
                }
                _ => return self.intern(Node::Extract(a, low), Sort::Bits(width)),
            };
        }
        a
    }

    pub fn concat(&self, high: Term, low: Term) -> Term {
        let (shift, width) = (self.width(low), self.width(high) + self.width(low));
        match (self.node(high), self.node(low)) {
            (Node::Constant(high), Node::Constant(low)) => self
                .constant(high.resize_unsigned(width).shl(shift).or(&low.resize_unsigned(width))),
            (Node::Extract(whole, upper), _)
                if upper >= shift && self.extract(whole, upper - shift, shift) == low =>
            {
                self.extract(whole, upper - shift, width)
            }
            _ => self.intern(Node::Concat(high, low), Sort::Bits(width)),
        }
    }

    /// `a` with zero bits added up to `width`.
    pub fn widen(&self, a: Term, width: u32) -> Term {
        if self.width(a) == width {
            a
        } else {
            self.unary(UnaryOp::ZeroExtend, a, Sort::Bits(width))
        }
    }

    fn is_widened(&self, term: Term) -> bool {
        matches!(
            self.node(term),
            Node::Constant(_)
                | Node::Apply(Expr::Unary(UnaryOp::ZeroExtend | UnaryOp::SignExtend, _))
        )
    }

    /// Folds `expr` if all its operands are constants, and otherwise interns it unchanged.
    fn evaluated(&self, expr: Expr<Term>, operands: Sort, result: Sort) -> Term {
        let is_wide = operands.width().max(result.width()) > 64;
        let word = |value: &Int| value.to_u64().unwrap_or(0);
        let from_word = |word| match result {
            Sort::Float(format) => Int::from_u64(result.width(), format.canonical(word)),
            _ => Int::from_u64(result.width(), word),
        };
        let constant = match expr {
            Expr::Unary(op, a) => self.value(a).map(|a| match is_wide {
                true => primitives::wide_unary(op, operands, result, &a),
                false => from_word(primitives::unary(op, operands, result, word(&a))),
            }),
            Expr::Binary(op, ..) if op.is_unknown() => None,
            Expr::Binary(op, a, b) => {
                self.value(a).zip(self.value(b)).map(|(a, b)| match is_wide {
                    true => primitives::wide_binary(op, &a, &b),
                    false => from_word(primitives::binary(op, operands, word(&a), word(&b))),
                })
            }
            Expr::Fma(a, b, c) => match [a, b, c].map(|it| self.known(it)) {
                [Some(a), Some(b), Some(c)] => {
                    Some(from_word(float::fma(float::format(result), [a, b, c])))
                }
                _ => None,
            },
            Expr::Select(..) => None,
        };
        self.intern(constant.map_or(Node::Apply(expr), Node::Constant), result)
    }

    /// Rewrites the high half of a product as lowerings do: as part of a product at twice the
    /// width.
    fn high_product(&self, op: BinaryOp, a: Term, b: Term) -> Option<Term> {
        let extend = match op {
            BinaryOp::UMulHigh => UnaryOp::ZeroExtend,
            BinaryOp::SMulHigh => UnaryOp::SignExtend,
            _ => return None,
        };
        let width = self.width(a);
        let [a, b] = [a, b].map(|factor| self.unary(extend, factor, Sort::Bits(2 * width)));
        Some(self.extract(self.binary(BinaryOp::Mul, a, b), width, width))
    }

    fn with_constant(&self, op: BinaryOp, a: Term, b: Term, constant: &Int) -> Option<Term> {
        use BinaryOp::*;
        Some(match (op, self.node(a)) {
            (Add | Sub | Or | Xor | Shl | LShr | AShr, _) if constant.is_zero() => a,
            (And | Mul, _) if constant.is_zero() => b,
            (Ult, _) if constant.is_zero() => FALSE,
            (Mul | UDiv, _) if constant.is_one() => a,
            (Mul, _) if constant.lshr(constant.trailing_zeros()).is_one() => {
                self.binary(Shl, a, self.int(constant.width(), constant.trailing_zeros().into()))
            }
            (And, _) if constant.is_all_ones() => a,
            (Or, _) if constant.is_all_ones() => b,
            (Eq, _) if b == TRUE => a,
            (Eq, _) if b == FALSE => self.not(a),
            (And, _) if constant.lshr(self.zero_bits(a, SEARCH_DEPTH + 2)).is_zero() => {
                self.int(constant.width(), 0)
            }
            (Eq, Node::Apply(Expr::Unary(UnaryOp::ZeroExtend, narrow)))
                if !constant.lshr(self.width(narrow)).is_zero() =>
            {
                FALSE
            }
            (Sub, _) => self.binary(Add, a, self.constant(constant.neg())),
            (Add | Xor, Node::Apply(Expr::Binary(inner, x, c)))
                if inner == op && self.value(c).is_some() =>
            {
                self.binary(op, x, self.binary(op, c, b))
            }
            (_, Node::Apply(Expr::Select(condition, x, y)))
                if self.value(x).and(self.value(y)).is_some() =>
            {
                self.select(condition, self.binary(op, x, b), self.binary(op, y, b))
            }
            _ => return None,
        })
    }

    /// Moves negations out of float arithmetic. This is exact, since rounding to nearest is
    /// symmetric.
    fn without_signs(&self, op: BinaryOp, a: Term, b: Term) -> Option<Term> {
        let Sort::Float(format) = self.sort(a) else { return None };
        let negated = |term| self.unary(UnaryOp::FloatNeg, term, self.sort(a));
        let is_negated = |term| match self.node(term) {
            Node::Constant(bits) => {
                bits.to_u64().is_some_and(|it| it & format.sign() != 0 && !format.is_nan(it))
            }
            node => matches!(node, Node::Apply(Expr::Unary(UnaryOp::FloatNeg, _))),
        };
        Some(match op {
            BinaryOp::FloatSub => self.binary(BinaryOp::FloatAdd, a, negated(b)),
            BinaryOp::FloatAdd if self.known(b) == Some(format.sign()) => a,
            BinaryOp::FloatMul | BinaryOp::FloatDiv if is_negated(a) => {
                negated(self.binary(op, negated(a), b))
            }
            BinaryOp::FloatMul | BinaryOp::FloatDiv if is_negated(b) => {
                negated(self.binary(op, a, negated(b)))
            }
            _ => return None,
        })
    }

    /// Returns how many low bits of `term` are known to be zero, as in the offset of an array
    /// element.
    fn zero_bits(&self, term: Term, depth: u32) -> u32 {
        use BinaryOp::*;
        let of = |operand| self.zero_bits(operand, depth - 1);
        let bits = match self.node(term) {
            Node::Constant(value) => value.trailing_zeros(),
            _ if depth == 0 => 0,
            Node::Apply(Expr::Binary(Mul, a, b)) => of(a) + of(b),
            Node::Apply(Expr::Binary(Shl, a, by)) => {
                of(a) + self.known(by).map_or(0, |it| it.min(64) as u32)
            }
            Node::Apply(Expr::Binary(And, a, b)) => of(a).max(of(b)),
            Node::Apply(Expr::Binary(Add | Or, a, b) | Expr::Select(_, a, b)) => of(a).min(of(b)),
            Node::Apply(Expr::Unary(UnaryOp::ZeroExtend, a)) => of(a),
            _ => 0,
        };
        bits.min(self.width(term) - 1)
    }

    /// Rules for two operands that share a part.
    fn related(&self, op: BinaryOp, a: Term, b: Term) -> Option<Term> {
        use BinaryOp::*;
        let width = self.width(a);
        match op {
            And | Or if a == b => Some(a),
            Xor | Sub if a == b => Some(self.int(width, 0)),
            Eq if a == b => Some(TRUE),
            Ult | Slt if a == b => Some(FALSE),
            And | Or if width == 1 => self.absorbed(op, a, b).or_else(|| self.absorbed(op, b, a)),
            _ => None,
        }
    }

    /// Simplifies `whole op part` on conditions, if `whole` already determines `part`.
    fn absorbed(&self, op: BinaryOp, whole: Term, part: Term) -> Option<Term> {
        let is_and = op == BinaryOp::And;
        // `whole` only leaves the result open when it is the operation's identity.
        match self.decides(whole, is_and, part) {
            Some(value) if value == is_and => Some(whole),
            Some(_) => Some(if is_and { FALSE } else { TRUE }),
            None if is_and => None,
            None => self.common_factor(whole, part),
        }
    }

    /// Returns the value that `part` must have if `whole` has `value`, if a short search finds one.
    fn decides(&self, whole: Term, value: bool, part: Term) -> Option<bool> {
        let mut facts = smallvec::SmallVec::<[(Term, bool); 16]>::new();
        self.consequences(whole, value, SEARCH_DEPTH, &mut |term, value| facts.push((term, value)));
        self.follows(part, &facts, SEARCH_DEPTH)
    }

    fn consequences(
        &self,
        term: Term,
        value: bool,
        depth: u32,
        learn: &mut impl FnMut(Term, bool),
    ) {
        if let Some(opposite) = self.negated(term) {
            return self.consequences(opposite, !value, depth, learn);
        }
        learn(term, value);
        let splits = if value { BinaryOp::And } else { BinaryOp::Or };
        if let Some(parts) = self.operands_of(splits, term).filter(|_| depth > 0) {
            parts.into_iter().for_each(|part| self.consequences(part, value, depth - 1, learn));
        }
    }

    fn follows(&self, term: Term, facts: &[(Term, bool)], depth: u32) -> Option<bool> {
        if let Some(opposite) = self.negated(term) {
            return self.follows(opposite, facts, depth).map(|value| !value);
        }
        if let Some(&(_, value)) = facts.iter().find(|fact| fact.0 == term) {
            return Some(value);
        }
        let Node::Apply(Expr::Binary(op @ (BinaryOp::And | BinaryOp::Or), a, b)) = self.node(term)
        else {
            return None;
        };
        let (depth, deciding) = (depth.checked_sub(1)?, Some(op == BinaryOp::Or));
        let [a, b] = [a, b].map(|part| self.follows(part, facts, depth));
        if a == deciding || b == deciding { deciding } else { a.and(b) }
    }

    /// Simplifies `(x & c) | (x & !c)` to `x`. This arises where the two arms of a branch join.
    fn common_factor(&self, a: Term, b: Term) -> Option<Term> {
        let ([a0, a1], [b0, b1]) =
            (self.operands_of(BinaryOp::And, a)?, self.operands_of(BinaryOp::And, b)?);
        [(a0, a1, b0, b1), (a0, a1, b1, b0), (a1, a0, b0, b1), (a1, a0, b1, b0)]
            .into_iter()
            .find(|&(x, c, y, not_c)| x == y && self.negated(not_c) == Some(c))
            .map(|(x, ..)| x)
    }

    pub fn operands_of(&self, op: BinaryOp, term: Term) -> Option<[Term; 2]> {
        match self.node(term) {
            Node::Apply(Expr::Binary(found, a, b)) if found == op => Some([a, b]),
            _ => None,
        }
    }

    /// The condition whose negation `term` is.
    pub fn negated(&self, term: Term) -> Option<Term> {
        self.operands_of(BinaryOp::Xor, term).filter(|&[_, b]| b == TRUE).map(|[a, _]| a)
    }
}

#[cfg(test)]
mod tests {
    use rand::rngs::SmallRng;
    use rand::seq::IndexedRandom;
    use rand::{Rng, SeedableRng};
    use rustc_hash::FxHashMap;

    use super::*;

    /// One random operation on `operands`, which all have one width, resized to `width`.
    fn step(terms: &Terms, seed: u64, [a, b, c]: [Term; 3], width: u32) -> Term {
        use BinaryOp::*;
        const OPS: [BinaryOp; 20] = [
            Add, Sub, Mul, UMulHigh, SMulHigh, UDiv, SDiv, URem, SRem, And, And, Or, Or, Xor, Shl,
            LShr, AShr, Eq, Ult, Slt,
        ];
        let random = &mut SmallRng::seed_from_u64(seed);
        let low = random.random_range(0..terms.width(a));
        let term = match random.random_range(0..8) {
            0 => terms.select(terms.extract(c, low, 1), a, b),
            1 => terms.concat(a, b),
            2 => terms.extract(a, low, terms.width(a) - low),
            3 => terms.not(a),
            _ => terms.binary(*OPS.choose(random).unwrap(), a, b),
        };
        let extend = *[UnaryOp::ZeroExtend, UnaryOp::SignExtend].choose(random).unwrap();
        match terms.width(term) < width {
            true => terms.unary(extend, term, Sort::Bits(width)),
            false => terms.extract(term, 0, width),
        }
    }

    #[test]
    fn simplifying_and_then_evaluating_is_evaluating() {
        const WIDTHS: [u32; 3] = [1, 2, 4];
        for seed in 0..3000 {
            let (terms, random) = (Terms::new(), &mut SmallRng::seed_from_u64(seed));
            // Each term beside its value, by width.
            let mut pools = WIDTHS.map(|width| {
                let values = [(); 3].map(|()| terms.int(width, random.random()));
                vec![
                    (terms.variable(width), values[0]),
                    (terms.variable(width), values[1]),
                    (values[2], values[2]),
                ]
            });
            let mut values: FxHashMap<Term, Term> = pools.iter().flatten().copied().collect();
            for _ in 0..30 {
                let from = random.random_range(0..WIDTHS.len());
                let to = if random.random() { from } else { random.random_range(0..WIDTHS.len()) };
                let (operands, op) =
                    ([(); 3].map(|()| *pools[from].choose(random).unwrap()), random.random());
                let term = step(&terms, op, operands.map(|it| it.0), WIDTHS[to]);
                let value = step(&terms, op, operands.map(|it| it.1), WIDTHS[to]);
                assert_eq!(terms.substitute(term, &mut values), value, "seed {seed}");
                pools[to].push((term, value));
            }
        }
    }
}
