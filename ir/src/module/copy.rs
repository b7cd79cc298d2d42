//! Copying top-level operations from one module to another.
//!
//! The copy keeps the original's use order, because that order can affect what a pass does.

use super::uses::NO_USE;
use super::{Block, InsertPoint, Module, Op, OpParts, Region, Span, Value};
use crate::Type;

/// Copies operations out of one module, which must be valid and must not grow during the copying.
pub(crate) struct Copier {
    /// The copy of each block, by its index.
    blocks: Vec<Option<Block>>,
    /// For each slot in the source's operand and successor pools, the slot of its copy.
    operand_slots: Vec<u32>,
    successor_slots: Vec<u32>,
    /// The (original, copy) pairs whose use lists have yet to be linked.
    new_values: Vec<(Value, Value)>,
    new_blocks: Vec<(Block, Block)>,
    /// Buffers for the parts of one operation.
    successors: Vec<Block>,
    result_types: Vec<Type>,
}

impl Copier {
    pub(crate) fn new(from: &Module) -> Copier {
        Copier {
            blocks: vec![None; from.block_bound()],
            operand_slots: vec![NO_USE; from.operands.links.len()],
            successor_slots: vec![NO_USE; from.successors.links.len()],
            new_values: Vec::new(),
            new_blocks: Vec::new(),
            successors: Vec::new(),
            result_types: Vec::new(),
        }
    }

    /// Copies `op` to the end of the body of `to`. `op` must not use a value defined outside it.
    pub(crate) fn append(&mut self, from: &Module, op: Op, to: &mut Module) -> Op {
        assert!(!to.has_open_snapshot(), "a copy from another module cannot be rolled back");
        let copy = self.copy_op(from, op, to, to.body());
        for (old, new) in self.new_values.drain(..) {
            let uses = from.operands.slots(from.value_data(old).first_use);
            let copies = uses.map(|(slot, _)| self.operand_slots[slot as usize]);
            to.values[new.index()].first_use = to.operands.chain(new, copies);
        }
        for (old, new) in self.new_blocks.drain(..) {
            let uses = from.successors.slots(from.block_data(old).first_use);
            let copies = uses.map(|(slot, _)| self.successor_slots[slot as usize]);
            to.blocks[new].first_use = to.successors.chain(new, copies);
        }
        copy
    }

    fn copy_op(&mut self, from: &Module, op: Op, to: &mut Module, block: Block) -> Op {
        let mut regions = Vec::new();
        for &region in from.regions(op) {
            regions.push(self.copy_region(from, region, to));
        }
        let copy_of = |block: &Block| self.blocks[block.index()].expect("a successor is a sibling");
        self.successors.clear();
        self.successors.extend(from.successors(op).iter().map(copy_of));
        self.result_types.clear();
        self.result_types.extend(from.result_types(op));
        let parts = OpParts {
            result_types: &self.result_types,
            properties: from.stored_properties(op),
            attributes: from.attributes(op),
            successors: &self.successors,
            regions: &regions,
            ..OpParts::new(from.op_name(op), from.location(op))
        };
        let first_successor = to.successors.links.len() as u32;
        let copy = to.create_op(&parts, Some(InsertPoint::End(block)));
        let successors = from.extra(op).map_or(0..0, |extra| extra.successors.range());
        successors.zip(first_successor..).for_each(|(old, new)| self.successor_slots[old] = new);
        // A use may come before its definition, so the operands get their values last.
        let operands = from.op_data(op).operands.range();
        to.ops[copy.slot()].operands = Span::new(to.operands.links.len(), operands.len());
        for old in operands {
            self.operand_slots[old] = to.operands.push_unlinked(Value::at(0), copy.slot());
        }
        self.new_values.extend(from.results(op).iter().zip(to.results(copy).iter()));
        copy
    }

    fn copy_region(&mut self, from: &Module, region: Region, to: &mut Module) -> Region {
        let (copy, first) = (to.create_region(), self.new_blocks.len());
        for block in from.blocks(region) {
            let new = to.append_block(copy, &[]);
            self.blocks[block.index()] = Some(new);
            self.new_blocks.push((block, new));
            for &argument in from.arguments(block) {
                let (ty, location) = (from.type_of(argument), from.value_location(argument));
                self.new_values.push((argument, to.add_argument(new, ty, location)));
            }
        }
        for index in first..self.new_blocks.len() {
            let (block, new) = self.new_blocks[index];
            for op in from.ops(block) {
                self.copy_op(from, op, to, new);
            }
        }
        copy
    }
}
