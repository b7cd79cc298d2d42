//! Folds of float arithmetic.

use pebble_ir::definition::{Folded, Folder};
use pebble_ir::{Module, Value};

use super::{each_element, inputs, number, poison};
use crate::arith::number::{Number, Operation};
use crate::arith::{FastMathFlags, NegF};

/// Folds `x + -0`, `x - 0`, `x * 1`, `x / 1`, and `x * 0` under `nnan` and `nsz`. Also folds a
/// minimum or maximum of equal operands, or with its identity element.
pub fn binary(f: &Folder<'_>, operation: Operation) -> Option<Folded> {
    use Operation::*;
    let (lhs, rhs) = inputs(f);
    if lhs == rhs && matches!(operation, Maximum | Minimum | MaxNum | MinNum) {
        return Some(lhs.into());
    }
    if let Some(constant) = number(f, rhs) {
        let is_neutral = match operation {
            Add => constant.is_exactly(-0.0),
            Sub => constant.is_exactly(0.0),
            Mul | Div => constant.is_exactly(1.0),
            Rem => false,
            Maximum => constant.is_exactly(f64::NEG_INFINITY),
            Minimum => constant.is_exactly(f64::INFINITY),
            MaxNum | MinNum => constant.is_nan(),
        };
        if is_neutral {
            return Some(lhs.into());
        }
        let is_lax =
            || FastMathFlags::of(f, f.op()).contains(FastMathFlags::NNAN | FastMathFlags::NSZ);
        if operation == Mul && (constant.is_exactly(0.0) || constant.is_exactly(-0.0)) && is_lax() {
            return Some(rhs.into());
        }
    }
    let compute =
        |[a, b]: [_; 2]| Some(Number::of(f, a)?.apply(operation, Number::of(f, b)?)?.intern(f));
    poison(f).or_else(|| each_element(f, f.result_type(), compute)).map(Folded::from)
}

/// Returns `x` if `value` is `-x`. With `nsz` the negation picks the sign of a zero
/// nondeterministically, so it must have no other user that could observe the choice.
pub fn unnegated(module: &Module, value: Value) -> Option<Value> {
    let negation = module.defined_by::<NegF>(value)?;
    let is_exact = !negation.fastmath(module).contains(FastMathFlags::NSZ);
    (is_exact || module.has_one_use(value)).then(|| negation.operand(module))
}

/// Folds `-(-x)`.
pub fn negate(f: &mut Folder<'_>) -> Option<Folded> {
    if let Some(original) = unnegated(f, f.input(0)) {
        return Some(original.into());
    }
    let compute = |[a]: [_; 1]| Some(Number::of(f, a)?.negated()?.intern(f));
    poison(f).or_else(|| each_element(f, f.result_type(), compute)).map(Folded::from)
}

pub const NEGATE: &[&str] = &["func.func @f(%a: $F) -> $F {
  %n = arith.negf %a ${|fastmath<nnan,ninf,nsz>} : $F
  %r = arith.negf %n : $F
  return %r : $F
}"];
