//! Removes dead operations and block arguments, including cycles that only use each other.

use std::iter::successors;
use std::ops::Range;

use indexmap::IndexSet;
use pebble_ir::definition::Arity;
use pebble_ir::interfaces::Branch;
use pebble_ir::{Block, Module, Op, Region, Value, ValueDef};
use smallvec::{SmallVec, smallvec};

use crate::ValueList;
use crate::effects::is_removable;

/// Erases the dead operations and block arguments in `roots`. Returns the blocks that changed.
pub(super) fn erase_dead(module: &mut Module, roots: &[Op]) -> Vec<Block> {
    let live = Liveness::of(module, roots);
    let mut changed = Vec::new();
    for &op in live.passed.iter().rev().filter(|op| !live.ops[op.index()]) {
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

/// What is known about a value.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Mark {
    Unseen,
    /// The sweep has passed the value's definition, and nothing live used the value by then.
    Passed,
    Live,
}

/// Sweeps each region backwards. Most uses are then seen before their definition, so the module is
/// read once, in the order of its memory. The other uses put the definition on a worklist.
struct Liveness {
    values: Vec<Mark>,
    /// The blocks of the live operations.
    blocks: Vec<Block>,
    /// The operations that were not live when the sweep passed them.
    passed: Vec<Op>,
    /// Which of those have turned out to be live, by index.
    ops: Vec<bool>,
    pending_values: Vec<Value>,
    pending_regions: Vec<Region>,
}

impl Liveness {
    fn of(module: &Module, roots: &[Op]) -> Liveness {
        let mut live = Liveness {
            values: vec![Mark::Unseen; module.value_bound()],
            blocks: Vec::new(),
            passed: Vec::new(),
            ops: vec![false; module.op_bound()],
            pending_values: Vec::new(),
            pending_regions: Vec::new(),
        };
        roots.iter().for_each(|&root| live.visit_op(module, root));
        loop {
            if let Some(value) = live.pending_values.pop() {
                live.visit_definition(module, value);
            } else if let Some(region) = live.pending_regions.pop() {
                live.sweep(module, region);
            } else {
                return live;
            }
        }
    }

    fn has(&self, value: Value) -> bool {
        self.values[value.index()] == Mark::Live
    }

    #[inline]
    fn mark_value(&mut self, value: Value) {
        if std::mem::replace(&mut self.values[value.index()], Mark::Live) == Mark::Passed {
            self.pending_values.push(value);
        }
    }

    fn sweep(&mut self, module: &Module, region: Region) {
        let first = self.blocks.len();
        for block in successors(module.last_block(region), |&it| module.previous_block(it)) {
            self.blocks.push(block);
            for op in successors(module.last_op(block), |&it| module.previous_op(it)) {
                let results = module.results(op).iter();
                if results.clone().any(|it| self.has(it)) || !is_removable(module, op) {
                    self.visit_op(module, op);
                } else {
                    results.for_each(|it| self.values[it.index()] = Mark::Passed);
                    self.passed.push(op);
                }
            }
            for (index, &argument) in module.arguments(block).iter().enumerate() {
                match self.has(argument) {
                    true => self.visit_argument(module, block, index),
                    false => self.values[argument.index()] = Mark::Passed,
                }
            }
        }
        self.blocks[first..].reverse();
    }

    fn visit_definition(&mut self, module: &Module, value: Value) {
        match module.value_def(value) {
            ValueDef::Argument(block, index) => self.visit_argument(module, block, index),
            ValueDef::Result(op, _) if !std::mem::replace(&mut self.ops[op.index()], true) => {
                self.visit_op(module, op)
            }
            ValueDef::Result(..) => {}
        }
    }

    #[inline]
    fn visit_op(&mut self, module: &Module, op: Op) {
        let (operands, targets) = (module.operands(op), module.successors(op));
        let passes_values = targets.iter().any(|&to| !module.arguments(to).is_empty());
        if passes_values && is_editable_branch(module, op) {
            let own = operands.iter().zip(receivers(module, op)).filter(|(_, to)| to.is_none());
            own.for_each(|(&operand, _)| self.mark_value(operand));
        } else {
            operands.iter().for_each(|&operand| self.mark_value(operand));
            let received = targets.iter().flat_map(|&to| module.arguments(to));
            received.for_each(|&argument| self.mark_value(argument));
        }
        self.pending_regions.extend(module.regions(op));
    }

    fn visit_argument(&mut self, module: &Module, block: Block, index: usize) {
        let passed = module
            .block_uses(block)
            .filter_map(|branch| module.successor_operands(branch.op, branch.index)?.get(index));
        passed.for_each(|&value| self.mark_value(value));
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
