//! Folds of comparisons and `arith.select`.

use std::cmp::Ordering;

use pebble_ir::definition::{Folded, Folder};
use pebble_ir::{Attr, Int, OpKind, Type, Value};

use super::{as_poison, each_element, each_int, filled, inputs, int, literal, other};
use crate::arith::number::Number;
use crate::arith::{CmpF, CmpI, CmpIPredicate, ExtSI, ExtUI};

/// Folds equal operands, two constants, and tests of an `i1` that equal that `i1`. Moves a single
/// constant operand to the right.
pub fn integers(f: &mut Folder<'_>) -> Option<Folded> {
    let (op, (lhs, rhs)) = (CmpI::assume(f.op()), inputs(f));
    if lhs == rhs {
        return filled(f, op.predicate(f).accepts(Ordering::Equal).into());
    }
    match (f.constant(0), f.constant(1)) {
        (None, None) => None,
        (Some(_), None) => {
            let swapped = f.enum_attr(CmpIPredicate::DEFINITION, op.predicate(f).swapped().bits());
            f.set_attr(op, "predicate", Some(swapped));
            f.set_operands(op, &[rhs, lhs]);
            Some(Folded::InPlace)
        }
        (_, Some(_)) => {
            let predicate = op.predicate(f);
            let compare = |[a, b]: [&Int; 2], _| Some(Int::from_bool(predicate.holds(a, b)));
            let constant = || each_int(f, f.result_type(), &compare).map(Folded::from);
            tested_flag(f, predicate).map(Folded::from).or_else(constant)
        }
    }
}

/// Returns the `i1` value `flag` in `flag == true`, `flag != false` or `ext(flag) != 0`.
fn tested_flag(f: &Folder<'_>, predicate: CmpIPredicate) -> Option<Value> {
    let (lhs, rhs) = inputs(f);
    let flag = match predicate {
        CmpIPredicate::Eq if int(f, rhs)?.is_one() => lhs,
        CmpIPredicate::Ne if int(f, rhs)?.is_zero() => {
            let extension = f.defining_op(lhs).filter(|&op| f.is::<ExtSI>(op) || f.is::<ExtUI>(op));
            extension.map_or(lhs, |op| f.operand(op, 0))
        }
        _ => return None,
    };
    (f.type_of(flag) == f.result_type()).then_some(flag)
}

pub const INTEGERS: &[&str] = &[
    "func.func @f(%a: $T) -> i1 {
  %r = arith.cmpi ${eq|ne|slt|sle|sgt|sge|ult|ule|ugt|uge}, %a, %a : $T
  return %r : i1
}",
    "func.func @f(%a: $T) -> i1 {
  %k = arith.constant $c : $U
  %e = arith.${extsi|extui} %a : $T to $U
  %r = arith.cmpi ${eq|ne}, %e, %k : $U
  return %r : i1
}",
];

/// Folds a comparison of two scalar constants, or with a constant NaN.
pub fn floats(f: &mut Folder<'_>) -> Option<Folded> {
    let [lhs, rhs] = [0, 1].map(|index| Number::of(f, literal(f, f.input(index))?));
    let has_nan = lhs.is_some_and(Number::is_nan) || rhs.is_some_and(Number::is_nan);
    let order = if has_nan { None } else { lhs?.partial_cmp(&rhs?) };
    Some(Attr::from(CmpF::assume(f.op()).predicate(f).accepts(order)).into())
}

/// Folds a `select` with equal values, a constant condition or a poison value. Also folds
/// `c ? true : false`, and a `select` between two values on whether they are equal.
pub fn select(f: &mut Folder<'_>) -> Option<Folded> {
    let [condition, yes, no] = [0, 1, 2].map(|index| f.input(index));
    let is = |value, test: fn(&Int) -> bool| int(f, value).is_some_and(|value| test(&value));
    let chosen = if yes == no || is(condition, Int::is_one) {
        yes
    } else if is(condition, Int::is_zero) || as_poison(f, yes).is_some() {
        no
    } else if as_poison(f, no).is_some() {
        yes
    } else if f.result_type() == Type::I1 && is(yes, Int::is_one) && is(no, Int::is_zero) {
        condition
    } else if let Some(test) = f.defined_by::<CmpI>(condition) {
        match other((test.lhs(f), test.rhs(f)), yes)
            .filter(|&rest| rest == no)
            .map(|_| test.predicate(f))?
        {
            CmpIPredicate::Eq => no,
            CmpIPredicate::Ne => yes,
            _ => return None,
        }
    } else {
        let choose = |[flag, yes, no]: [Attr; 3]| Some(if flag == Attr::TRUE { yes } else { no });
        return each_element(f, f.result_type(), choose).map(Folded::from);
    };
    Some(chosen.into())
}

pub const SELECT: &[&str] = &[
    "func.func @f(%c: i1, %a: $T) -> $T {
  %p = ub.poison : $T
  %r = arith.select %c, ${%a, %p|%p, %a|%a, %a} : $T
  return %r : $T
}",
    "func.func @f(%a: $T, %b: $T) -> $T {
  %c = arith.cmpi ${eq|ne|ult}, ${%a, %b|%b, %a} : $T
  %r = arith.select %c, %a, %b : $T
  return %r : $T
}",
];
