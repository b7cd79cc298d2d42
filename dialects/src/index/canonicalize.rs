//! The canonicalization patterns of `index`: what `--canonicalize` does beyond folding.

use pebble_conversion::{MatchResult, Pattern, Rewriter};
use pebble_ir::{OpKind, OpState, Value};

use super::{Add, And, Cmp, CmpPredicate, MaxS, MaxU, MinS, MinU, Mul, Or, Sub, XOr};
use crate::arith::int_value;

/// The patterns that `--canonicalize` applies to this dialect.
pub fn canonicalizations() -> Vec<Pattern> {
    vec![
        merge_constants::<Add>(Add::new),
        merge_constants::<Mul>(Mul::new),
        merge_constants::<MaxS>(MaxS::new),
        merge_constants::<MaxU>(MaxU::new),
        merge_constants::<MinS>(MinS::new),
        merge_constants::<MinU>(MinU::new),
        merge_constants::<And>(And::new),
        merge_constants::<Or>(Or::new),
        merge_constants::<XOr>(XOr::new),
        Pattern::new("index-cmp-of-difference", compare_difference).generates([Cmp::NAME]).example(
            "func.func @f(%x: index, %y: index) -> i1 {
              %zero = index.constant 0
              %d = index.sub %x, %y
              %r = index.cmp ${eq|ne|slt}(${%d, %zero|%zero, %d})
              return %r : i1
            }",
        ),
    ]
}

/// Rewrites `(x + j) + k` to `x + (j + k)`, so that the constants fold. The same applies to any
/// associative `K`.
fn merge_constants<K: OpKind>(build: fn(Value, Value) -> OpState) -> Pattern {
    let merge = move |op: K, rw: &mut Rewriter<'_>| {
        let inner =
            rw.defined_by::<K>(rw.operand(op, 0)).ok_or("its operand is not the same operation")?;
        let (x, j, k) = (rw.operand(inner, 0), rw.operand(inner, 1), rw.operand(op, 1));
        if int_value(rw, j).and(int_value(rw, k)).is_none() || int_value(rw, x).is_some() {
            return Err("it does not combine a variable with two constants".into());
        }
        let merged = rw.value(build(j, k));
        rw.replace_op_with(op, build(x, merged));
        Ok(())
    };
    let example = format!(
        "func.func @f(%x: index) -> index {{
          %j = index.constant 5
          %k = arith.constant $c : index
          %y = {0} %x, %j
          %r = {0} %y, %k
          return %r : index
        }}",
        K::NAME
    );
    let name = format!("{}-merge-constants", K::NAME.replace('.', "-"));
    Pattern::new(name, merge).generates([K::NAME]).example(example)
}

/// Rewrites `x - y == 0` to `x == y`. MLIR also does this for ordered comparisons, which is wrong
/// if `x - y` wraps.
fn compare_difference(op: Cmp, rw: &mut Rewriter<'_>) -> MatchResult {
    let predicate = op.predicate(rw);
    if !matches!(predicate, CmpPredicate::Eq | CmpPredicate::Ne) {
        return Err("it is an ordering".into());
    }
    let parts = |difference, zero| {
        int_value(rw, zero).filter(|it| it.is_zero())?;
        rw.defined_by::<Sub>(difference).map(|it| (it.lhs(rw), it.rhs(rw)))
    };
    let (lhs, rhs) = (op.lhs(rw), op.rhs(rw));
    let (lhs, rhs) = (parts(lhs, rhs).or(parts(rhs, lhs).map(|(x, y)| (y, x))))
        .ok_or("it does not compare a difference with zero")?;
    rw.replace_op_with(op, Cmp::new(lhs, rhs, predicate));
    Ok(())
}
