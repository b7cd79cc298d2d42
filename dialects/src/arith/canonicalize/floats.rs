//! Patterns for negations that cancel, and for floats that were converted from integers.

use std::cmp::Ordering;

use pebble_conversion::{MatchResult, Mismatch, Pattern, Rewriter};
use pebble_ir::{FloatFormat, Int, Module, OpKind, OpState, Value};

use super::{build_int, forward, input_of, replace, require, result_type};
use crate::arith::constant::literal;
use crate::arith::fold::float::unnegated;
use crate::arith::number::Number;
use crate::arith::{
    CmpF, CmpI, CmpIPredicate, Constant, DivF, FastMathFlags, MulF, RoundingMode, SIToFP, TruncF,
    UIToFP, int_constant,
};

pub(super) fn patterns() -> Vec<Pattern> {
    vec![
        cancel_signs::<MulF>("mulf-of-negations"),
        cancel_signs::<DivF>("divf-of-negations"),
        Pattern::new("truncf-of-integer", convert_once)
            .generates([SIToFP::NAME, UIToFP::NAME])
            .example(CONVERTED_TWICE)
            .example(ROUNDED_TWICE),
        Pattern::new("cmpf-of-integer", compare_as_integer)
            .generates([CmpI::NAME, Constant::NAME])
            .example(COMPARED),
    ]
}

const CONVERTED_TWICE: &str = "func.func @f(%a: $T) -> f16 {
  %x = arith.${sitofp|uitofp} %a : $T to f32
  %r = arith.truncf %x ${|upward} : f32 to f16
  return %r : f16
}";

/// An example of double rounding. The integer is just above the midpoint of two `bf16` values, by
/// less than an `f32` can represent.
const ROUNDED_TWICE: &str = "func.func @f(%a: i1) -> bf16 {
  %halfway = arith.constant 0x1010000 : i32
  %low = arith.extui %a : i1 to i32
  %n = arith.ori %halfway, %low : i32
  %x = arith.${sitofp|uitofp} %n : i32 to ${f32|f64}
  %r = arith.truncf %x : ${f32|f64} to bf16
  return %r : bf16
}";

const COMPARED: &str = "func.func @f(%a: $T) -> i1 {
  %k = arith.constant ${-200.0|-2.5|-0.0|1.0|2.5|127.0|300.0|0x7C00} : f16
  %x = arith.${sitofp|uitofp} %a : $T to f16
  %r = arith.cmpf ${oeq|ogt|oge|olt|ole|one|ord|ueq|ugt|ule|une|uno}, %x, %k : f16
  return %r : i1
}";

/// Rewrites `-a * -b` to `a * b`, and likewise for division.
fn cancel_signs<K: OpKind>(name: &'static str) -> Pattern {
    let rewrite = |op: K, rw: &mut Rewriter<'_>| {
        let original = |index| {
            unnegated(rw, rw.operand(op, index)).ok_or("an operand is not an exact negation")
        };
        let operands = [original(0)?, original(1)?];
        require(operands != rw.operands(op), "the operands are their own negations")?;
        let state = OpState::new(K::DEFINITION).operands(&operands);
        replace(rw, op, state.with("fastmath", FastMathFlags::of(rw, op)))
    };
    Pattern::new(name, rewrite).generates([K::NAME]).example(format!(
        "func.func @f(%a: $F, %b: $F) -> $F {{
  %x = arith.negf %a : $F
  %y = arith.negf %b : $F
  %r = {} %x, %y ${{|fastmath<nnan,ninf>}} : $F
  return %r : $F
}}",
        K::NAME
    ))
}

/// An integer that was converted to a float. Its possible values are numbered in increasing order
/// from 0, and that number is called the rank.
struct Converted {
    integer: Value,
    is_signed: bool,
    width: u32,
    format: FloatFormat,
}

impl Converted {
    fn of(module: &Module, float: Value) -> Result<Converted, Mismatch> {
        let signed = input_of::<SIToFP>(module, float);
        let is_signed = signed.is_ok();
        let integer = signed.or_else(|_| input_of::<UIToFP>(module, float))?;
        let element = |value| module.element_type(module.type_of(value));
        let width =
            module.int_width(element(integer)).filter(|width| (1..u128::BITS).contains(width));
        let (width, format) =
            width.zip(module.float_format(element(float))).ok_or("the integer is too wide")?;
        let converted = Converted { integer, is_signed, width, format };
        let is_ordered = |rank| converted.float_at(rank).is_some_and(|float| !float.is_nan());
        require(
            is_ordered(0) && is_ordered(converted.count() - 1),
            "the integer can overflow to NaN",
        )?;
        Ok(converted)
    }

    fn count(&self) -> u128 {
        1 << self.width
    }

    fn int_at(&self, rank: u128) -> Int {
        Int::from_u128(self.width, if self.is_signed { rank ^ (self.count() / 2) } else { rank })
    }

    fn float_at(&self, rank: u128) -> Option<Number> {
        Number::from_int(&self.int_at(rank), self.is_signed, self.format)
    }

    /// Whether every value converts without rounding. Testing the extremes is enough, since the
    /// greatest value has the most significant bits.
    fn is_exact(&self) -> bool {
        [0, self.count() - 1].into_iter().all(|rank| {
            self.float_at(rank).and_then(|float| float.to_int(self.width, self.is_signed))
                == Some(self.int_at(rank))
        })
    }

    /// Counts the values whose float satisfies `is_below`. Rounding is monotonic, so a binary
    /// search works.
    fn count_below(&self, is_below: impl Fn(Number) -> bool) -> u128 {
        let (mut low, mut high) = (0, self.count());
        while low < high {
            let middle = low + (high - low) / 2;
            if self.float_at(middle).is_some_and(&is_below) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        low
    }
}

/// Converts the integer directly to the narrow format. The first conversion must be exact, since
/// rounding once can differ from rounding twice.
fn convert_once(op: TruncF, rw: &mut Rewriter<'_>) -> MatchResult {
    let is_nearest = op.rounding_mode(rw).is_none_or(|mode| mode == RoundingMode::ToNearestEven);
    require(is_nearest, "it does not round to nearest, ties to even")?;
    let converted = Converted::of(rw, op.input(rw))?;
    require(converted.is_exact(), "the first conversion rounds too")?;
    let convert = if converted.is_signed { SIToFP::new } else { UIToFP::new };
    replace(rw, op, convert(converted.integer).result(result_type(rw, op)))
}

/// Rewrites a comparison of a converted integer with a float constant into an integer comparison,
/// against the bound at which the answer changes.
fn compare_as_integer(op: CmpF, rw: &mut Rewriter<'_>) -> MatchResult {
    use CmpIPredicate::*;
    let bound = literal(rw, op.rhs(rw)).and_then(|bound| Number::of(rw, rw.splat_element(bound)));
    let bound = bound
        .filter(|bound| !bound.is_nan())
        .ok_or("the right operand is not a constant number")?;
    let x = Converted::of(rw, op.lhs(rw))?;
    // Values with a rank below `equal` are less than the bound. Those with a rank of `greater` or
    // more are greater.
    let (equal, greater) =
        (x.count_below(|float| float < bound), x.count_below(|float| float <= bound));
    let accepts = |order| op.predicate(rw).accepts(Some(order));
    let answers = [Ordering::Less, Ordering::Equal, Ordering::Greater].map(accepts);
    let sizes = [equal, greater - equal, x.count() - greater];
    let gives =
        |answer| answers.into_iter().zip(sizes).any(|(own, size)| own == answer && size > 0);
    if !(gives(true) && gives(false)) {
        let ty = result_type(rw, op);
        let answer = int_constant(rw, ty, gives(true).into());
        return forward(rw, op, &[answer]);
    }
    let (signed, unsigned, rank) = match answers {
        [true, false, false] => (Slt, Ult, equal),
        [true, true, false] => (Sle, Ule, greater - 1),
        [false, false, true] => (Sgt, Ugt, greater - 1),
        [false, true, true] => (Sge, Uge, equal),
        _ if greater - equal > 1 => return Err("several integers round to the constant".into()),
        [_, true, _] => (Eq, Eq, equal),
        [_, false, _] => (Ne, Ne, equal),
    };
    let bound = build_int(rw, rw.type_of(x.integer), &x.int_at(rank))?;
    replace(rw, op, CmpI::new(x.integer, bound, if x.is_signed { signed } else { unsigned }))
}
