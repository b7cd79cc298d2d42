//! Lemmas about multiplication and division, for queries that encode them as uninterpreted
//! functions.
//!
//! Each lemma holds at every width, even for a zero divisor.

use pebble_ir::Int;
use pebble_ir::meaning::code::{BinaryOp, Expr};

use super::terms::{Node, TRUE, Term, Terms};

/// Returns the lemmas about `term`, which is an application of a costly operation.
pub(super) fn about(terms: &Terms, term: Term) -> Term {
    use BinaryOp::*;
    let Node::Apply(Expr::Binary(op, a, b)) = terms.node(term) else { return TRUE };
    let recombines = |divide, remainder| {
        let product = terms.binary(Mul, terms.binary(divide, a, b), b);
        terms.eq(terms.binary(Add, product, terms.binary(remainder, a, b)), a)
    };
    match op {
        UDiv | URem => terms.all([
            recombines(UDiv, URem),
            of_zero(terms, a, b),
            of_predecessor(terms, a, b),
            of_product(terms, UDiv, a, b),
        ]),
        SDiv | SRem => terms.and(recombines(SDiv, SRem), of_product(terms, SDiv, a, b)),
        // The two sides may have put equal factors in different orders.
        Mul | FloatAdd | FloatMul if op != Mul || terms.value(b).is_none() => {
            terms.eq(term, terms.intern(Node::Apply(Expr::Binary(op, b, a)), terms.sort(term)))
        }
        _ => TRUE,
    }
}

/// Dividing zero by a nonzero number gives a zero quotient and a zero remainder.
fn of_zero(terms: &Terms, a: Term, b: Term) -> Term {
    let is_zero = |term| terms.eq(term, terms.int(terms.width(a), 0));
    let results = [BinaryOp::UDiv, BinaryOp::URem].map(|op| is_zero(terms.binary(op, a, b)));
    terms.implies(terms.and_not(is_zero(a), is_zero(b)), terms.all(results))
}

/// If `a` is `x - 1`, then `x / b` exceeds `a / b` by one exactly when `b` divides `x`.
fn of_predecessor(terms: &Terms, a: Term, b: Term) -> Term {
    use BinaryOp::*;
    let width = terms.width(a);
    let minus_one = terms.constant(Int::all_ones(width));
    let Some([x, _]) = terms.operands_of(Add, a).filter(|it| it[1] == minus_one) else {
        return TRUE;
    };
    let is_zero = |term| terms.eq(term, terms.int(width, 0));
    let step = terms.widen(is_zero(terms.binary(URem, x, b)), width);
    let raised = terms.binary(Add, terms.binary(UDiv, a, b), step);
    terms.any([is_zero(x), is_zero(b), terms.eq(raised, terms.binary(UDiv, x, b))])
}

/// If `a` is `x * b` and the product did not overflow, then `a / b` is `x`.
fn of_product(terms: &Terms, divide: BinaryOp, a: Term, b: Term) -> Term {
    use BinaryOp::*;
    let Some(x) = terms.operands_of(Mul, a).and_then(|factors| match factors {
        [x, factor] | [factor, x] if factor == b => Some(x),
        _ => None,
    }) else {
        return TRUE;
    };
    let width = terms.width(a);
    let fits = match divide {
        UDiv => terms.eq(terms.binary(UMulHigh, x, b), terms.int(width, 0)),
        _ => {
            let sign = terms.binary(AShr, a, terms.int(width, u64::from(width) - 1));
            terms.eq(terms.binary(SMulHigh, x, b), sign)
        }
    };
    let applies = terms.and_not(fits, terms.eq(b, terms.int(width, 0)));
    terms.implies(applies, terms.eq(terms.binary(divide, a, b), x))
}

#[cfg(test)]
mod tests {
    use rustc_hash::FxHashMap;

    use super::*;

    #[test]
    fn each_lemma_holds_for_all_operands_up_to_i6() {
        use BinaryOp::*;
        for (width, op) in (1..=6).flat_map(|width| [(width, UDiv), (width, SDiv)]) {
            let terms = Terms::new();
            let [x, y] = [(); 2].map(|()| terms.variable(width));
            let predecessor = terms.binary(Sub, x, terms.int(width, 1));
            let dividends = [x, predecessor, terms.binary(Mul, x, y)];
            let lemmas = terms.all(dividends.map(|a| about(&terms, terms.binary(op, a, y))));
            assert_ne!(lemmas, TRUE);
            for (a, b) in (0..1 << width).flat_map(|a| (0..1 << width).map(move |b| (a, b))) {
                let mut values =
                    FxHashMap::from_iter([(x, terms.int(width, a)), (y, terms.int(width, b))]);
                assert_eq!(
                    terms.substitute(lemmas, &mut values),
                    TRUE,
                    "{op:?} of {a} and {b} at i{width}"
                );
            }
        }
    }
}
