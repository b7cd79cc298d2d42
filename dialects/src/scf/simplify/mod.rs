//! The canonicalization patterns of `scf`.
//!
//! Most patterns only redirect the uses of a result or block argument. One more pattern for each
//! operation then rebuilds the operation without its unused results and arguments.

mod combine;
mod for_loop;
mod if_else;
mod one_shot;
mod parallel;
mod trips;
mod while_loop;

use std::collections::VecDeque;

pub(super) use if_else::fold_negation;
pub use parallel::inline_iteration;
use pebble_conversion::{MatchResult, Pattern, Rewriter, TypeList, ValueList};
use pebble_ir::definition::Effects;
use pebble_ir::{Block, InsertPoint, Module, Op, Use, Value};

/// The patterns that `--canonicalize` applies to this dialect. They create `arith` and `cf`
/// operations.
pub fn canonicalizations() -> Vec<Pattern> {
    let sets = [
        if_else::patterns(),
        one_shot::patterns(),
        combine::patterns(),
        trips::patterns(),
        for_loop::patterns(),
        while_loop::patterns(),
        parallel::patterns(),
    ];
    sets.concat()
}

fn terminator(module: &Module, block: Block) -> Op {
    module.last_op(block).expect("a block of an 'scf' operation has a terminator")
}

/// The operands of the terminator of `block`.
fn yielded(module: &Module, block: Block) -> ValueList {
    module.operands(terminator(module, block)).into()
}

/// Whether `block` holds nothing but its terminator.
fn is_empty(module: &Module, block: Block) -> bool {
    module.first_op(block) == module.last_op(block)
}

/// Whether `value`, which a terminator of `op` uses, is defined before `op`.
fn is_outside(module: &Module, op: impl Into<Op>, value: Value) -> bool {
    module.defining_block(value).and_then(|block| module.block_owner(block)) != Some(op.into())
}

/// Moves the operations of `block` to `point`, erases the terminator and returns its operands.
fn inline(
    rw: &mut Rewriter<'_>,
    block: Block,
    point: InsertPoint,
    arguments: &[Value],
) -> ValueList {
    let exit = terminator(rw, block);
    rw.inline_block(block, point, arguments);
    let values = rw.operands(exit).into();
    rw.erase_op(exit);
    values
}

/// Replaces `op` with the contents of `block`.
fn replace_with_block(rw: &mut Rewriter<'_>, op: Op, block: Block, arguments: &[Value]) {
    let values = inline(rw, block, InsertPoint::Before(op), arguments);
    rw.replace_op(op, &values);
}

/// Replaces the uses of the first value of each pair with the second. Fails with `refusal` if no
/// use changes.
fn redirect(
    rw: &mut Rewriter<'_>,
    pairs: Vec<(Value, Value)>,
    refusal: &'static str,
) -> MatchResult {
    let mut outcome = Err(refusal.into());
    for (old, new) in pairs {
        if old != new && rw.is_used(old) {
            rw.replace_all_uses(old, new);
            outcome = Ok(());
        }
    }
    outcome
}

/// Like [`redirect`], with the pairs that `equal` finds for each operand of the terminators `exits`.
///
/// An operand that changes is examined again. A loop that shifts a value through many of its
/// arguments then takes one application of the pattern, rather than one for each argument.
fn redirect_repeatedly(
    rw: &mut Rewriter<'_>,
    exits: &[Op],
    mut equal: impl FnMut(&Module, Use) -> Vec<(Value, Value)>,
    refusal: &'static str,
) -> MatchResult {
    let operands = |&op: &Op| (0..rw.operands(op).len()).map(move |index| Use { op, index });
    let mut pending: VecDeque<Use> = exits.iter().flat_map(operands).collect();
    let mut outcome = Err(refusal.into());
    while let Some(operand) = pending.pop_front() {
        let pairs = equal(rw, operand);
        let uses = pairs.iter().filter(|(old, new)| old != new).flat_map(|&(old, _)| rw.uses(old));
        pending.extend(uses.filter(|it| exits.contains(&it.op)));
        outcome = outcome.or(redirect(rw, pairs, refusal));
    }
    outcome
}

/// Whether `op` does nothing but compute its results from its operands.
fn is_plain(module: &Module, op: Op) -> bool {
    module.definition(op).effects == Effects::None && module.regions(op).is_empty()
}

/// Returns the operands of `op`, filtering the last `kept.len()` of them by `kept`.
fn kept_operands(module: &Module, op: Op, kept: &[bool]) -> ValueList {
    let (fixed, rest) = module.operands(op).split_at(module.operands(op).len() - kept.len());
    let rest = rest.iter().zip(kept).filter_map(|(value, keep)| keep.then_some(value));
    fixed.iter().chain(rest).copied().collect()
}

/// Filters the last `kept.len()` operands of the terminator `exit` by `kept`.
fn retain_operands(rw: &mut Rewriter<'_>, exit: Op, kept: &[bool]) {
    let operands = kept_operands(rw, exit, kept);
    rw.set_operands(exit, &operands);
}

/// Replaces `op` with an operation that has the same regions, the given operands, and only the
/// results selected by `kept`. The other results must be unused.
fn rebuild(rw: &mut Rewriter<'_>, op: Op, operands: &[Value], kept: &[bool]) {
    let results = rw.results(op).iter().zip(kept);
    let types: TypeList = results.filter(|it| *it.1).map(|it| rw.type_of(it.0)).collect();
    let new = rw.rebuild_op(op, &types);
    rw.set_operands(new, operands);
    let mut new_results = rw.results(new).iter();
    let groups =
        kept.iter().map(|&keep| new_results.by_ref().take(keep.into()).collect::<ValueList>());
    rw.replace_op_n(op, groups);
}
