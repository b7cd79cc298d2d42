//! The canonicalization patterns of `arith`: what `--canonicalize` does beyond folding.
//!
//! A pattern keeps a poison flag only where the flag still holds, and makes no assumption about the
//! width of `index`.

mod casts;
mod choices;
mod floats;
mod integers;

use pebble_conversion::{MatchResult, Mismatch, Pattern, Rewriter, rules};
use pebble_ir::{Int, Module, Op, OpKind, OpState, Type, Value};

use super::constant::{running_int, wide_int_constant};

/// The patterns that `--canonicalize` applies to this dialect.
pub fn canonicalizations() -> Vec<Pattern> {
    let algebra = rules::embed(include_str!("algebra.rules"), &[&super::DIALECT]);
    [algebra, integers::patterns(), casts::patterns(), choices::patterns(), floats::patterns()]
        .concat()
}

/// Returns the first operand of the operation that defines `value`, if that operation is a `K`.
fn input_of<K: OpKind>(module: &Module, value: Value) -> Result<Value, Mismatch> {
    let op =
        module.defined_by::<K>(value).ok_or("an operand comes from another kind of operation")?;
    Ok(module.operand(op, 0))
}

fn result_type(module: &Module, op: impl Into<Op>) -> Type {
    module.type_of(module.result(op, 0))
}

/// Returns `value` as an integer constant or splat, at its run-time width.
fn int(rw: &Rewriter<'_>, value: Value) -> Result<Int, Mismatch> {
    Ok(running_int(rw, value, rw.index_width()).ok_or("an operand is not a constant")?)
}

/// Builds the constant `value : ty`. This is the inverse of [`int`].
fn build_int(rw: &mut Rewriter<'_>, ty: Type, value: &Int) -> Result<Value, Mismatch> {
    let stored = value.resize_signed(rw.scalar_width(rw.element_type(ty)).unwrap_or(0));
    require(
        stored.resize_signed(value.width()) == *value,
        "the new constant is too wide to store",
    )?;
    Ok(wide_int_constant(rw, ty, stored))
}

fn require(condition: bool, otherwise: &'static str) -> MatchResult {
    if condition { Ok(()) } else { Err(otherwise.into()) }
}

fn replace(rw: &mut Rewriter<'_>, op: impl Into<Op>, state: OpState) -> MatchResult {
    rw.replace_op_with(op, state);
    Ok(())
}

fn forward(rw: &mut Rewriter<'_>, op: impl Into<Op>, values: &[Value]) -> MatchResult {
    rw.replace_op(op, values);
    Ok(())
}
