//! The canonicalization patterns of `cf`.

mod branches;
mod switches;

use pebble_conversion::{MatchResult, Pattern, Rewriter, ValueList};
use pebble_ir::{Block, Module, Op, Use, Value, ValueDef};

use super::{Assert, Br, Edge};
use crate::arith;

/// The most forwarding blocks that a branch skips at once. A longer chain is shortened from its
/// end, by the branches within it.
const MOST_SKIPPED: usize = 8;

/// The patterns that `--canonicalize` applies to this dialect. They create `arith` operations.
pub fn canonicalizations() -> Vec<Pattern> {
    [vec![assert_true()], branches::patterns(), switches::patterns()].concat()
}

fn assert_true() -> Pattern {
    Pattern::new("assert-true", |op: Assert, rw| {
        if truth(rw, op.condition(rw)) != Some(true) {
            return Err("the condition is not known to be true".into());
        }
        rw.erase_op(op);
        Ok(())
    })
    .example(
        r#"func.func @f() {
             %c = arith.constant $c : i1
             cf.assert %c, "fails"
             return
           }"#,
    )
}

/// Returns the value of `condition`, if it is a constant.
pub(crate) fn truth(module: &Module, condition: Value) -> Option<bool> {
    arith::int_value(module, condition).map(|value| !value.is_zero())
}

/// Replaces the uses of `condition` with true in the first block and with false in the second.
pub(crate) fn propagate_condition(
    rw: &mut Rewriter<'_>,
    condition: Value,
    blocks: [Option<Block>; 2],
) -> MatchResult {
    let mut outcome = Err("neither side uses the condition".into());
    if rw.has_one_use(condition) || rw.constant_value(condition).is_some() {
        return outcome;
    }
    for (block, holds) in blocks.into_iter().zip([true, false]) {
        // Scan the block rather than the use list, which may be far longer.
        let ops = block.into_iter().flat_map(|block| rw.ops(block)).flat_map(|op| rw.walk(op));
        let operands = ops.flat_map(|op| (0..rw.operands(op).len()).map(move |index| (op, index)));
        let uses: Vec<_> = operands.filter(|&(op, at)| rw.operand(op, at) == condition).collect();
        if !uses.is_empty() {
            let known = arith::bool_constant(rw, holds);
            uses.into_iter().for_each(|(op, index)| rw.set_operand(op, index, known));
            outcome = Ok(());
        }
    }
    outcome
}

/// The branch to `block`, if there is exactly one.
fn sole_branch(module: &Module, block: Block) -> Option<Use> {
    let mut branches = module.block_uses(block);
    branches.next().filter(|_| branches.next().is_none())
}

/// Replaces the branch `op` with a jump to its successor at `index`.
fn take_edge(rw: &mut Rewriter<'_>, op: Op, index: usize) -> MatchResult {
    let values = rw.successor_operands(op, index).unwrap_or_default();
    let jump = Br::new(values, rw.successors(op)[index]);
    rw.replace_op_with(op, jump);
    Ok(())
}

/// Returns every edge of the branch `op`, redirected past any forwarding blocks (blocks that only
/// jump to another block). Returns `None` if no edge can be redirected.
fn shortened_edges(module: &Module, op: Op) -> Option<Vec<(Block, ValueList)>> {
    let edge = |index| -> Edge<'_> {
        (module.successors(op)[index], module.successor_operands(op, index).unwrap_or_default())
    };
    let edges = (0..module.successors(op).len()).map(edge);
    edges.clone().find_map(|edge| shortened(module, edge))?;
    Some(edges.map(|edge| shortened(module, edge).unwrap_or((edge.0, edge.1.into()))).collect())
}

fn shortened(module: &Module, (mut block, values): Edge<'_>) -> Option<(Block, ValueList)> {
    let mut jump = forwarding_jump(module, block)?;
    let mut values = ValueList::from_slice(values);
    for _ in 0..MOST_SKIPPED {
        let pass_on = |&value: &Value| match module.value_def(value) {
            ValueDef::Argument(owner, index) if owner == block => values[index],
            _ => value,
        };
        values = jump.dest_operands(module).iter().map(pass_on).collect();
        block = jump.dest(module);
        match forwarding_jump(module, block) {
            Some(next) => jump = next,
            None => return Some((block, values)),
        }
    }
    None
}

/// Returns the `cf.br` of a forwarding block: one that holds only a jump to another block, and
/// whose arguments are used only by that jump.
fn forwarding_jump(module: &Module, block: Block) -> Option<Br> {
    let jump = module.cast::<Br>(module.first_op(block)?)?;
    let mut users = module.arguments(block).iter().flat_map(|&argument| module.users(argument));
    (jump.dest(module) != block && users.all(|user| user == jump.op())).then_some(jump)
}
