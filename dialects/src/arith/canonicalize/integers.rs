//! Patterns that merge constants, or drop the unused half of an extended operation.

use pebble_conversion::{MatchResult, Mismatch, Pattern, Rewriter};
use pebble_ir::{Int, Op, OpKind, OpState, Value};

use super::{build_int, forward, int, replace, require, result_type};
use crate::arith::{
    AddI, AddUIExtended, Constant, MulI, MulSIExtended, MulUIExtended, OverflowFlags, ShRSI, SubI,
};

pub(super) fn patterns() -> Vec<Pattern> {
    let sums = [AddI::NAME, SubI::NAME, Constant::NAME];
    vec![
        Pattern::new("addi-merge-constants", |op: AddI, rw| merge_constants(op.into(), rw))
            .generates(sums)
            .example(two_steps(SUMS, "addi %y, %k")),
        Pattern::new("subi-merge-constants", |op: SubI, rw| merge_constants(op.into(), rw))
            .generates(sums)
            .example(two_steps(SUMS, "subi ${%y, %k|%k, %y}")),
        Pattern::new("muli-merge-constants", |op: MulI, rw| merge_constants(op.into(), rw))
            .generates([MulI::NAME, Constant::NAME])
            .example(two_steps("muli %x, %j", "muli %y, %k")),
        only_low_half::<AddUIExtended, AddI>("addui-extended-to-addi", "$T, i1"),
        only_low_half::<MulSIExtended, MulI>("mulsi-extended-to-muli", "$T"),
        only_low_half::<MulUIExtended, MulI>("mului-extended-to-muli", "$T"),
        Pattern::new("mulsi-extended-by-one", multiply_by_one)
            .generates([ShRSI::NAME, Constant::NAME]),
    ]
}

const SUMS: &str = "${addi %x, %j|subi %x, %j|subi %j, %x}";

fn two_steps(first: &str, second: &str) -> String {
    let flags = "${|overflow<nsw>|overflow<nuw>}";
    format!(
        "func.func @f(%x: $T) -> $T {{
  %j = arith.constant $c : $T
  %k = arith.constant $d : $T
  %y = arith.{first} {flags} : $T
  %r = arith.{second} {flags} : $T
  return %r : $T
}}"
    )
}

/// How a variable `x` and a constant `c` are combined.
#[derive(Clone, Copy)]
enum Form {
    /// `x + c`
    Plus,
    /// `x - c`
    Minus,
    /// `c - x`
    From,
    /// `x * c`
    Times,
}

/// Splits `op` into its form, its variable and its constant.
fn step(rw: &Rewriter<'_>, op: Op) -> Result<(Form, Value, Int), Mismatch> {
    let form = if rw.is::<AddI>(op) {
        Form::Plus
    } else if rw.is::<MulI>(op) {
        Form::Times
    } else {
        require(rw.is::<SubI>(op), "an operand is not a sum, difference or product")?;
        Form::Minus
    };
    let (lhs, rhs) = (rw.operand(op, 0), rw.operand(op, 1));
    match (int(rw, rhs), form) {
        (Err(_), Form::Minus) => Ok((Form::From, rhs, int(rw, lhs)?)),
        (constant, _) => Ok((form, lhs, constant?)),
    }
}

/// Merges two operations that each have a constant operand, such as `(x + 3) - 5`, into one.
fn merge_constants(op: Op, rw: &mut Rewriter<'_>) -> MatchResult {
    use Form::{From, Minus, Plus, Times};
    let (second_form, middle, second) = step(rw, op)?;
    let inner =
        rw.defining_op(middle).filter(|&inner| inner != op).ok_or("an operand is an argument")?;
    let (first_form, x, first) = step(rw, inner)?;
    let (form, a, combine, b): (_, _, fn(&Int, &Int) -> Int, _) = match (first_form, second_form) {
        (Plus, Plus) => (Plus, first, Int::add, second),
        (Plus, Minus) => (Plus, first, Int::sub, second),
        (Plus, From) => (From, second, Int::sub, first),
        (Minus, Plus) | (From, From) => (Plus, second, Int::sub, first),
        (Minus, Minus) => (Minus, first, Int::add, second),
        (Minus, From) | (From, Plus) => (From, first, Int::add, second),
        (From, Minus) => (From, first, Int::sub, second),
        (Times, Times) => (Times, first, Int::mul, second),
        (Times, _) | (_, Times) => return Err("one step adds and the other multiplies".into()),
    };
    // A flag is kept only if both operations have it and computing the new constant does not wrap.
    // The merged operation then computes the same exact number.
    let mut flags = OverflowFlags::of(rw, op) & OverflowFlags::of(rw, inner);
    if flags.contains(OverflowFlags::NSW) && a.overflows_signed(&b, combine) {
        flags = flags & OverflowFlags::NUW;
    }
    if flags.contains(OverflowFlags::NUW) && a.overflows_unsigned(&b, combine) {
        flags = flags & OverflowFlags::NSW;
    }
    let constant = build_int(rw, result_type(rw, op), &combine(&a, &b))?;
    let merged = match form {
        Plus => AddI::new(x, constant),
        Minus => SubI::new(x, constant),
        From => SubI::new(constant, x),
        Times => MulI::new(x, constant),
    };
    replace(rw, op, merged.with("overflowFlags", flags))
}

/// Replaces an `Extended` operation whose second result is unused with a `Plain` one.
fn only_low_half<Extended: OpKind, Plain: OpKind>(name: &'static str, types: &str) -> Pattern {
    let rewrite = |op: Extended, rw: &mut Rewriter<'_>| {
        require(!rw.is_used(rw.result(op, 1)), "its second result is used")?;
        let low = rw.value(OpState::new(Plain::DEFINITION).operands(rw.operands(op)));
        rw.replace_op_n(op, [&[low][..], &[]]);
        Ok(())
    };
    Pattern::new(name, rewrite).generates([Plain::NAME]).example(format!(
        "func.func @f(%a: $T, %b: $T) -> $T {{
  %r:2 = {} %a, %b : {types}
  return %r#0 : $T
}}",
        Extended::NAME
    ))
}

/// The high half of `x * 1` is filled with the sign bit of `x`. This excludes `i1`, where a set bit
/// means -1.
fn multiply_by_one(op: MulSIExtended, rw: &mut Rewriter<'_>) -> MatchResult {
    let (x, factor) = (op.lhs(rw), int(rw, op.rhs(rw))?);
    require(factor.is_one() && !factor.is_negative(), "the factor is not 1")?;
    let amount = Int::from_u64(factor.width(), (factor.width() - 1).into());
    let amount = build_int(rw, result_type(rw, op), &amount)?;
    let sign = rw.value(ShRSI::new(x, amount));
    forward(rw, op, &[x, sign])
}
