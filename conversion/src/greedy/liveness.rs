//! Removing operations and block arguments that nothing live depends on, cycles of them included.

use std::ops::Range;

use pebble_ir::definition::Arity;
use pebble_ir::interfaces::Branch;
use pebble_ir::{Block, Module, Op, Value, ValueDef};
use smallvec::{SmallVec, smallvec};

use crate::ValueList;
use crate::effects::is_removable;

/// Gives whether anything was dead.
pub(super) fn erase_dead(module: &mut Module, roots: &[Op]) -> bool {
    let live = Liveness::of(module, roots);
    let mut changed = false;
    let mut with_dead_arguments = Vec::new();
    for &block in &live.blocks {
        let mut next = module.first_op(block);
        while let Some(op) = next {
            next = module.next_op(op);
            if !live.ops[op.index()] {
                module.erase_op(op);
                changed = true;
            } else if is_editable_branch(module, op) {
                live.drop_dead_operands(module, op);
            }
        }
        let is_entry = module.previous_block(block).is_none();
        if !is_entry && !module.arguments(block).iter().all(|&argument| live.has(argument)) {
            with_dead_arguments.push(block);
        }
    }
    for &block in &with_dead_arguments {
        let arguments = module.arguments(block).to_vec();
        module.retain_arguments(block, |index| live.has(arguments[index]));
    }
    changed || !with_dead_arguments.is_empty()
}

struct Liveness {
    ops: Vec<bool>,
    values: Vec<bool>,
    /// The blocks of the live operations.
    blocks: Vec<Block>,
    pending_ops: Vec<Op>,
    pending_values: Vec<Value>,
}

impl Liveness {
    fn of(module: &Module, roots: &[Op]) -> Liveness {
        let mut live = Liveness {
            ops: vec![false; module.op_bound()],
            values: vec![false; module.value_bound()],
            blocks: Vec::new(),
            pending_ops: Vec::new(),
            pending_values: Vec::new(),
        };
        roots.iter().for_each(|&root| live.mark_op(root));
        loop {
            if let Some(value) = live.pending_values.pop() {
                live.visit_value(module, value);
            } else if let Some(op) = live.pending_ops.pop() {
                live.visit_op(module, op);
            } else {
                return live;
            }
        }
    }

    fn has(&self, value: Value) -> bool {
        self.values[value.index()]
    }

    fn mark_op(&mut self, op: Op) {
        if !std::mem::replace(&mut self.ops[op.index()], true) {
            self.pending_ops.push(op);
        }
    }

    fn mark_value(&mut self, value: Value) {
        if !std::mem::replace(&mut self.values[value.index()], true) {
            self.pending_values.push(value);
        }
    }

    fn visit_op(&mut self, module: &Module, op: Op) {
        let operands = module.operands(op).iter().copied();
        if is_editable_branch(module, op) {
            let own = operands.zip(receivers(module, op)).filter(|(_, to)| to.is_none());
            own.for_each(|(operand, _)| self.mark_value(operand));
        } else {
            let received = module.successors(op).iter().flat_map(|&to| module.arguments(to));
            operands.chain(received.copied()).for_each(|value| self.mark_value(value));
        }
        for block in module.child_blocks(op) {
            self.blocks.push(block);
            let needed = module.ops(block).filter(|&nested| !is_removable(module, nested));
            needed.for_each(|nested| self.mark_op(nested));
        }
    }

    fn visit_value(&mut self, module: &Module, value: Value) {
        match module.value_def(value) {
            ValueDef::Result(op, _) => self.mark_op(op),
            ValueDef::Argument(block, index) => {
                let passed = module.block_uses(block).filter_map(|branch| {
                    module.successor_operands(branch.op, branch.index)?.get(index)
                });
                passed.for_each(|&value| self.mark_value(value));
            }
        }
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

/// Whether `op` is a branch from which an operand can be taken along with a block's argument.
fn is_editable_branch(module: &Module, op: Op) -> bool {
    let definition = module.definition(op);
    definition.successor_operands.is_some()
        && (definition.successors.iter().all(|group| group.arity == Arity::One)
            || module.interface::<Branch>(op).is_some())
}

/// The operands that `op` passes to each of its successors.
fn passed_ranges(module: &Module, op: Op) -> impl Iterator<Item = Range<usize>> {
    let range = module.definition(op).successor_operands;
    (0..module.successors(op).len()).filter_map(move |index| Some(range?(module, op, index)))
}

/// For each operand of `op`, the block argument that it is passed to.
fn receivers(module: &Module, op: Op) -> SmallVec<[Option<Value>; 4]> {
    let mut receivers = smallvec![None; module.operands(op).len()];
    for (range, &block) in passed_ranges(module, op).zip(module.successors(op)) {
        for (operand, &argument) in range.zip(module.arguments(block)) {
            receivers[operand] = Some(argument);
        }
    }
    receivers
}
