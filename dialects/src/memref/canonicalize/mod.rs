//! The canonicalization patterns of `memref`.

mod allocations;
mod reshapes;
mod views;

use pebble_conversion::{MatchResult, Mismatch, Pattern, Rewriter};
use pebble_ir::{Op, Value};

use super::{Cast, Extent, Mixed, is_castable};

/// The patterns that `--canonicalize` applies to this dialect.
pub fn canonicalizations() -> Vec<Pattern> {
    let all = [allocations::patterns(), views::patterns(), reshapes::patterns()];
    all.into_iter().flatten().map(Pattern::function_scoped).collect()
}

/// Replaces `op` with `new`, adding a cast if the types differ.
fn replace_with_cast(rw: &mut Rewriter<'_>, op: impl Into<Op>, mut new: Value) -> MatchResult {
    let op = op.into();
    let (from, to) = (rw.type_of(new), rw.type_of(rw.result(op, 0)));
    if from != to {
        is_castable(rw, from, to).then_some(()).ok_or("the types contradict each other")?;
        new = rw.value(Cast::new(new).result(to));
    }
    rw.replace_op(op, &[new]);
    Ok(())
}

/// Returns `list` with each constant operand that is at least `least` made static.
fn with_numbers(rw: &Rewriter<'_>, list: &[Mixed], least: i64) -> Vec<Mixed> {
    let number = |item: Mixed| item.constant_at(rw, rw.index_width()).filter(|&it| it >= least);
    list.iter().map(|&item| number(item).map_or(item, Mixed::Static)).collect()
}

/// Returns `sizes` with each constant operand made static. Fails if there is none.
fn with_static_sizes(rw: &Rewriter<'_>, sizes: &[Mixed]) -> Result<Vec<Mixed>, Mismatch> {
    Ok(Some(with_numbers(rw, sizes, 0)).filter(|it| it != sizes).ok_or("no size is a constant")?)
}

fn extents(list: &[Mixed]) -> Vec<Extent> {
    list.iter().map(|item| item.extent()).collect()
}

fn values(list: &[Mixed]) -> Vec<Value> {
    list.iter().filter_map(|item| item.value()).collect()
}
