//! A range analysis on integers, which shows that some run-time checks cannot fail.
//!
//! A range is valid at every use of the value, unless the value is poison. It is computed by
//! following the use-def chain to a fixed depth, so each query takes constant time.

use pebble_ir::definition::Effects;
use pebble_ir::{Context, Module, Op, OpKind, Type, Value, define_interface};

use super::fold::constant_int;
use super::{TrapKind, sequence};
use crate::{arith, pebble};

const DEEPEST: u32 = 4;

/// The signed integers from `low` to `high`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Range {
    pub(super) low: i128,
    pub(super) high: i128,
}

/// An interface for operations with side effects. It lists the only kinds of trap that the
/// operation can raise.
#[derive(Clone, Copy, Debug)]
pub struct Checks(pub &'static [TrapKind]);
define_interface!(Checks);

impl Checks {
    /// For an operation that never traps.
    pub const NONE: Checks = Checks(&[]);
}

/// Whether `op` may trap with `kind`. Returns false only if `op` has no such check, or if the check
/// certainly passes. Examples are the `div_by_zero` check of `x / 2` and the `shift` check of
/// `x << (y & 63)`.
pub fn can_trap(module: &Module, op: impl Into<Op>, kind: TrapKind) -> bool {
    let op = op.into();
    match module.interface::<Checks>(op) {
        Some(checks) => checks.0.contains(&kind) && cannot_trap(module, op, kind) != Some(true),
        // Any other operation with side effects, such as a call, may raise any trap.
        None => !matches!(module.definition(op).effects, Effects::None | Effects::Reads),
    }
}

fn cannot_trap(module: &Module, op: Op, kind: TrapKind) -> Option<bool> {
    let operand = |index| Range::of(module, module.operand(op, index));
    let own_type = || module.type_of(module.result(op, 0));
    let fits = |exact: Range| Some(Range::of_type(module, own_type())?.covers(exact));
    let length = || sequence(module, module.type_of(module.operand(op, 0)))?.1.map(i128::from);
    use TrapKind::*;
    match (module.name_of(op), kind) {
        (pebble::Add::NAME, Overflow) => fits(operand(0)?.corners(operand(1)?, |a, b| a + b)),
        (pebble::Sub::NAME, Overflow) => fits(operand(0)?.corners(operand(1)?, |a, b| a - b)),
        (pebble::Mul::NAME, Overflow) => fits(operand(0)?.corners(operand(1)?, |a, b| a * b)),
        (pebble::Neg::NAME, Overflow) => fits(Range::just(0).corners(operand(0)?, |a, b| a - b)),
        (pebble::Cast::NAME, Overflow) => fits(operand(0)?),
        (pebble::Div::NAME | pebble::Rem::NAME, DivByZero) => Some(!operand(1)?.contains(0)),
        (pebble::Div::NAME | pebble::Rem::NAME, Overflow) => {
            let minimum = Range::of_type(module, own_type())?.low;
            Some(!operand(1)?.contains(-1) || !operand(0)?.contains(minimum))
        }
        (pebble::Shl::NAME | pebble::Shr::NAME, Shift) => {
            Some(Range::of_shifts(module, own_type())?.covers(operand(1)?))
        }
        (pebble::Element::NAME, Bounds) => {
            Some(Range { low: 0, high: length()? - 1 }.covers(operand(1)?))
        }
        (pebble::Slice::NAME, Bounds) => {
            let (low, high) = (operand(1)?, operand(2)?);
            Some(0 <= low.low && low.high <= high.low && high.high <= length()?)
        }
        (pebble::Assert::NAME, _) => {
            Some(pebble::Assert::assume(op).kind(module) != kind || !operand(0)?.contains(0))
        }
        _ => None,
    }
}

impl Range {
    /// The bounds of `value`, if it is an integer of 1 to 64 bits.
    pub(super) fn of(module: &Module, value: Value) -> Option<Range> {
        Range::looking_back(module, value, DEEPEST)
    }

    /// The range of all values of `ty`.
    pub(super) fn of_type(cx: &Context, ty: Type) -> Option<Range> {
        let half = 1 << (cx.int_width(ty).filter(|width| (1..=64).contains(width))? - 1);
        Some(Range { low: -half, high: half - 1 })
    }

    /// The range of valid shift amounts for `ty`.
    pub(super) fn of_shifts(cx: &Context, ty: Type) -> Option<Range> {
        Some(Range { low: 0, high: i128::from(cx.int_width(ty)?) - 1 })
    }

    pub(super) fn contains(self, value: i128) -> bool {
        self.covers(Range::just(value))
    }

    fn just(value: i128) -> Range {
        Range { low: value, high: value }
    }

    fn covers(self, other: Range) -> bool {
        self.low <= other.low && other.high <= self.high
    }

    /// Returns the range of `apply` over two ranges, by evaluating it at the four corners. `apply`
    /// must be monotonic in each argument while the other is fixed.
    fn corners(self, other: Range, apply: fn(i128, i128) -> i128) -> Range {
        let [a, b] = [self.low, self.high].map(|left| apply(left, other.low));
        let [c, d] = [self.low, self.high].map(|left| apply(left, other.high));
        Range { low: a.min(b).min(c).min(d), high: a.max(b).max(c).max(d) }
    }

    fn looking_back(module: &Module, value: Value, depth: u32) -> Option<Range> {
        let whole = Range::of_type(module, module.type_of(value))?;
        if let Some(constant) = constant_int(module, value) {
            return Some(Range::just(constant.into()));
        }
        let producer = module.defining_op(value).filter(|_| depth > 0);
        let exact = producer.and_then(|op| Range::before_wrapping(module, op, depth - 1));
        Some(exact.filter(|&exact| whole.covers(exact)).unwrap_or(whole))
    }

    /// Returns the range that the result of `op` would have at unlimited width. It also handles
    /// `arith` operations, since canonicalization turns checked operations into those.
    fn before_wrapping(module: &Module, op: Op, depth: u32) -> Option<Range> {
        let operand = |index| Range::looking_back(module, module.operand(op, index), depth);
        let corners = |apply| Some(operand(0)?.corners(operand(1)?, apply));
        match module.name_of(op) {
            pebble::Add::NAME | pebble::WrappingAdd::NAME | arith::AddI::NAME => {
                corners(|a, b| a + b)
            }
            pebble::Sub::NAME | pebble::WrappingSub::NAME | arith::SubI::NAME => {
                corners(|a, b| a - b)
            }
            pebble::Mul::NAME | pebble::WrappingMul::NAME | arith::MulI::NAME => {
                corners(|a, b| a * b)
            }
            pebble::Shr::NAME | arith::ShRSI::NAME => corners(|a, b| a >> b.clamp(0, 63)),
            pebble::Cast::NAME | arith::ExtSI::NAME | arith::TruncI::NAME => operand(0),
            pebble::Div::NAME | arith::DivSI::NAME => {
                let divisor = operand(1).filter(|divisor| !divisor.contains(0))?;
                Some(operand(0)?.corners(divisor, |a, b| a / b))
            }
            pebble::Rem::NAME | arith::RemSI::NAME => {
                let (dividend, divisor) = (operand(0)?, operand(1)?);
                let most = (divisor.low.abs().max(divisor.high.abs()) - 1).max(0);
                Some(Range {
                    low: dividend.low.clamp(-most, 0),
                    high: dividend.high.clamp(0, most),
                })
            }
            pebble::And::NAME | arith::AndI::NAME => {
                let masks = [operand(0)?, operand(1)?].into_iter().filter(|mask| mask.low >= 0);
                Some(Range { low: 0, high: masks.map(|mask| mask.high).min()? })
            }
            arith::ExtUI::NAME => {
                let input = Range::of_type(module, module.type_of(module.operand(op, 0)))?;
                Some(Range { low: 0, high: input.high - input.low })
            }
            _ => None,
        }
    }
}
