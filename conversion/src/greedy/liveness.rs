//! Removes dead operations and block arguments, including cycles that only use each other.

use std::ops::Range;

use indexmap::IndexSet;
use pebble_ir::definition::Arity;
use pebble_ir::interfaces::Branch;
use pebble_ir::{Block, Module, Op, Value, ValueDef};
use smallvec::{SmallVec, smallvec};

use crate::ValueList;
use crate::effects::is_removable;

/// Erases the dead operations and block arguments in `roots`. Returns the blocks that changed.
pub(super) fn erase_dead(module: &mut Module, roots: &[Op]) -> Vec<Block> {
    let live = Liveness::of(module, roots);
    let mut changed = Vec::new();
    for &op in live.removable.iter().filter(|op| !live.ops[op.index()]) {
        changed.extend(module.parent_block(op));
        module.erase_op(op);
    }
    let has_dead_arguments = |&block: &Block| {
        module.previous_block(block).is_some()
            && !module.arguments(block).iter().all(|&argument| live.has(argument))
    };
    let blocks: Vec<Block> = live.blocks.iter().copied().filter(has_dead_arguments).collect();
    let branches = blocks.iter().flat_map(|&block| module.block_uses(block));
    for branch in branches.map(|it| it.op).collect::<IndexSet<Op>>() {
        if is_editable_branch(module, branch) {
            live.drop_dead_operands(module, branch);
            changed.extend(module.parent_block(branch));
        }
    }
    for &block in &blocks {
        let arguments = module.arguments(block).to_vec();
        module.retain_arguments(block, |index| live.has(arguments[index]));
    }
    changed.extend(blocks);
    changed.dedup();
    changed
}

struct Liveness {
    ops: Vec<bool>,
    /// Indexed by value. A result is live if its operation is, and is not marked here.
    arguments: Vec<bool>,
    /// The blocks of the live operations.
    blocks: Vec<Block>,
    /// The operations in those blocks that are dead unless something live uses them.
    removable: Vec<Op>,
    pending_ops: Vec<Op>,
    pending_arguments: Vec<Value>,
}

impl Liveness {
    fn of(module: &Module, roots: &[Op]) -> Liveness {
        let mut live = Liveness {
            ops: vec![false; module.op_bound()],
            arguments: vec![false; module.value_bound()],
            blocks: Vec::new(),
            removable: Vec::new(),
            pending_ops: Vec::new(),
            pending_arguments: Vec::new(),
        };
        roots.iter().for_each(|&root| live.mark_op(root));
        loop {
            if let Some(argument) = live.pending_arguments.pop() {
                live.visit_argument(module, argument);
            } else if let Some(op) = live.pending_ops.pop() {
                live.visit_op(module, op);
            } else {
                return live;
            }
        }
    }

    fn has(&self, argument: Value) -> bool {
        self.arguments[argument.index()]
    }

    #[inline]
    fn mark_op(&mut self, op: Op) {
        if !std::mem::replace(&mut self.ops[op.index()], true) {
            self.pending_ops.push(op);
        }
    }

    #[inline]
    fn mark_value(&mut self, module: &Module, value: Value) {
        if let Some(op) = module.defining_op(value) {
            self.mark_op(op);
        } else if !std::mem::replace(&mut self.arguments[value.index()], true) {
            self.pending_arguments.push(value);
        }
    }

    fn visit_op(&mut self, module: &Module, op: Op) {
        let (operands, successors) = (module.operands(op), module.successors(op));
        let passes_values = successors.iter().any(|&to| !module.arguments(to).is_empty());
        if passes_values && is_editable_branch(module, op) {
            let own = operands.iter().zip(receivers(module, op)).filter(|(_, to)| to.is_none());
            own.for_each(|(&operand, _)| self.mark_value(module, operand));
        } else {
            operands.iter().for_each(|&operand| self.mark_value(module, operand));
            let received = successors.iter().flat_map(|&to| module.arguments(to));
            received.for_each(|&argument| self.mark_value(module, argument));
        }
        for &region in module.regions(op) {
            for block in module.blocks(region) {
                self.blocks.push(block);
                for nested in module.ops(block) {
                    match is_removable(module, nested) {
                        true => self.removable.push(nested),
                        false => self.mark_op(nested),
                    }
                }
            }
        }
    }

    fn visit_argument(&mut self, module: &Module, argument: Value) {
        let ValueDef::Argument(block, index) = module.value_def(argument) else { return };
        let passed = module
            .block_uses(block)
            .filter_map(|branch| module.successor_operands(branch.op, branch.index)?.get(index));
        passed.for_each(|&value| self.mark_value(module, value));
    }

    fn drop_dead_operands(&self, module: &mut Module, op: Op) {
        let is_kept = |receiver: &Option<Value>| receiver.is_none_or(|it| self.has(it));
        let kept: SmallVec<[bool; 8]> = receivers(module, op).iter().map(is_kept).collect();
        if kept.iter().all(|&is_kept| is_kept) {
            return;
        }
        let keep = |operands: Range<usize>| -> ValueList {
            operands.filter(|&index| kept[index]).map(|index| module.operand(op, index)).collect()
        };
        if let Some(branch) = module.interface::<Branch>(op) {
            let lists: Vec<_> = passed_ranges(module, op).map(keep).collect();
            return branch.pass(module, op, &lists);
        }
        let groups = 0..module.definition(op).operands.len();
        let groups: Vec<_> = groups.map(|group| keep(module.operand_range(op, group))).collect();
        groups
            .iter()
            .enumerate()
            .for_each(|(group, values)| module.set_operand_group(op, group, values));
    }
}

/// Returns whether `op` is a branch whose operands can be removed along with a successor's
/// arguments.
fn is_editable_branch(module: &Module, op: Op) -> bool {
    let definition = module.definition(op);
    definition.successor_operands.is_some()
        && (definition.successors.iter().all(|group| group.arity == Arity::One)
            || module.interface::<Branch>(op).is_some())
}

/// Returns the range of operands that `op` passes to each of its successors.
fn passed_ranges(module: &Module, op: Op) -> impl Iterator<Item = Range<usize>> {
    let range = module.definition(op).successor_operands;
    (0..module.successors(op).len()).filter_map(move |index| Some(range?(module, op, index)))
}

/// Returns, for each operand of `op`, the block argument that it is passed to, if any.
fn receivers(module: &Module, op: Op) -> SmallVec<[Option<Value>; 4]> {
    let mut receivers = smallvec![None; module.operands(op).len()];
    for (range, &block) in passed_ranges(module, op).zip(module.successors(op)) {
        for (operand, &argument) in range.zip(module.arguments(block)) {
            receivers[operand] = Some(argument);
        }
    }
    receivers
}
