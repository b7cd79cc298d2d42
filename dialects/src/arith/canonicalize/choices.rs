//! Patterns for negated and repeated conditions, on values of any type.

use pebble_conversion::{MatchResult, Mismatch, Pattern, Rewriter};
use pebble_ir::{OpKind, Value};

use super::{int, replace, require};
use crate::arith::{CmpI, Select, XOrI};

pub(super) fn patterns() -> Vec<Pattern> {
    vec![
        Pattern::new("negated-cmpi", negated_comparison).generates([CmpI::NAME]).example(
            "func.func @f(%a: $T, %b: $T) -> i1 {
  %k = arith.constant $c : i1
  %c = arith.cmpi ${eq|ne|slt|sle|sgt|sge|ult|ule|ugt|uge}, %a, %b : $T
  %r = arith.xori %c, %k : i1
  return %r : i1
}",
        ),
        Pattern::new("select-on-negation", select_on_negation).generates([Select::NAME]).example(
            "func.func @f(%c: i1, %a: $T, %b: $T) -> $T {
  %k = arith.constant $c : i1
  %twice = arith.xori %c, ${%k|%c} : i1
  %n = arith.xori ${%c|%twice}, %k : i1
  %r = arith.select %n, %a, %b : $T
  return %r : $T
}",
        ),
        Pattern::new("select-of-same-condition", select_twice).generates([Select::NAME]).example(
            "func.func @f(%c: i1, %a: $T, %b: $T) -> $T {
  %inner = arith.select %c, %a, %b : $T
  %r = arith.select %c, ${%inner, %a|%inner, %b|%a, %inner|%b, %inner} : $T
  return %r : $T
}",
        ),
    ]
}

/// Returns `x` if `op` is `x ^ -1`.
fn negated(rw: &Rewriter<'_>, op: XOrI) -> Result<Value, Mismatch> {
    require(int(rw, op.rhs(rw))?.is_all_ones(), "it is not a negation")?;
    Ok(op.lhs(rw))
}

fn negated_comparison(op: XOrI, rw: &mut Rewriter<'_>) -> MatchResult {
    let test = rw.defined_by::<CmpI>(op.lhs(rw)).ok_or("its operand is not a comparison")?;
    negated(rw, op)?;
    replace(rw, op, CmpI::new(test.lhs(rw), test.rhs(rw), test.predicate(rw).inverse()))
}

fn select_on_negation(op: Select, rw: &mut Rewriter<'_>) -> MatchResult {
    let negation =
        rw.defined_by::<XOrI>(op.condition(rw)).ok_or("the condition is not a negation")?;
    let condition = negated(rw, negation)?;
    // A double negation is left to the fold. If it forms a cycle, this pattern would apply forever.
    let is_double =
        rw.defined_by::<XOrI>(condition).is_some_and(|inner| negated(rw, inner).is_ok());
    require(!is_double, "the condition is negated twice")?;
    replace(rw, op, Select::new(condition, op.false_value(rw), op.true_value(rw)))
}

/// Bypasses an inner `select` on the same condition, since the outer one determines its outcome.
fn select_twice(op: Select, rw: &mut Rewriter<'_>) -> MatchResult {
    let (condition, yes, no) = (op.condition(rw), op.true_value(rw), op.false_value(rw));
    let repeated =
        |value| rw.defined_by::<Select>(value).filter(|inner| inner.condition(rw) == condition);
    let new_yes = repeated(yes).map_or(yes, |inner| inner.true_value(rw));
    let new_no = repeated(no).map_or(no, |inner| inner.false_value(rw));
    require((new_yes, new_no) != (yes, no), "neither value is chosen by the same condition")?;
    replace(rw, op, Select::new(condition, new_yes, new_no))
}
