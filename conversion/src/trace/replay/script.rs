//! Translates the changes of one pattern or fold into the edits of the model.

use std::collections::BTreeMap;

use pebble_ir::{Change, Module, Op, Value};
use rustc_hash::FxHashSet;

use super::Modelled;
use super::document::{BlockId, Edit, OpEntry, OpId, Owner, ValueEntry};
use super::numbering::Numbering;
use crate::{TypeList, ValueList};

/// The state that can change without a journal entry for an operation, such as a block's position
/// or arguments. Such changes are found by comparing two layouts.
#[derive(Default)]
pub(super) struct Layout {
    /// By the number of the operation.
    places: Vec<Place>,
    arguments: BTreeMap<BlockId, TypeList>,
}

struct Place {
    block: BlockId,
    regions: Vec<Vec<BlockId>>,
    operand_types: TypeList,
}

impl Layout {
    /// Returns the blocks that are new since `before`, or whose argument types have changed.
    pub(super) fn retyped_blocks(
        &self,
        module: &Module,
        before: &Layout,
    ) -> Vec<(BlockId, Vec<String>)> {
        let changed = self
            .arguments
            .iter()
            .filter(|&(block, types)| before.arguments.get(block) != Some(types));
        changed
            .map(|(&block, types)| (block, types.iter().map(|&ty| module.show_type(ty)).collect()))
            .collect()
    }

    /// Returns the operations whose operand types have changed since `before`.
    pub(super) fn retyped_ops(&self, before: &Layout) -> impl Iterator<Item = OpId> {
        (0..before.places.len())
            .filter(|&id| before.places[id].operand_types != self.places[id].operand_types)
    }
}

impl Numbering {
    pub(super) fn layout(&mut self, module: &Module) -> Layout {
        let mut layout = Layout::default();
        for id in 0..self.ops.len() {
            let op = self.ops[id];
            layout.places.push(Place {
                block: self.block(module.parent_block(op)),
                regions: self.regions(module, op),
                operand_types: module.operand_types(op).collect(),
            });
            for block in module.child_blocks(op) {
                layout
                    .arguments
                    .insert(self.block(Some(block)), module.argument_types(block).collect());
            }
        }
        layout
    }

    /// Returns the edits that turn the layout `before` into the current module. New operations must
    /// already be numbered.
    pub(super) fn edits(
        &mut self,
        module: &Module,
        before: &Layout,
        changes: &[Change],
    ) -> Modelled<Vec<Edit>> {
        let after = self.layout(module);
        let (old, new) = (&before.places, &after.places);
        let mut retyped: FxHashSet<OpId> = after.retyped_ops(before).collect();
        let is_moved = |&id: &OpId| {
            old[id].block != new[id].block || changes.contains(&Change::Moved(self.ops[id]))
        };
        let moved: Vec<OpId> = (0..old.len()).filter(is_moved).collect();
        let mut unplaced: FxHashSet<OpId> =
            moved.iter().copied().chain(old.len()..new.len()).collect();
        let mut edits = Vec::new();
        for id in moved {
            let before = self.place(module, id, &mut unplaced);
            edits.push(Edit::Move { id, block: new[id].block, before });
        }
        for &change in changes {
            let (id, is_modified) = match change {
                Change::Created(op) => {
                    if let Some(id) = self.find(op) {
                        let before = self.place(module, id, &mut unplaced);
                        edits.push(Edit::Create { op: self.entry(module, op)?, before });
                    }
                    continue;
                }
                Change::Modified(op) => (self.find(op), true),
                Change::OperandReplaced(op, _) => (self.find(op), false),
                _ => continue,
            };
            let id = id.ok_or("an edit of a cast that the driver made")?;
            let OpEntry { attributes, operands, successors, .. } =
                self.entry(module, self.ops[id])?;
            edits.push(if retyped.remove(&id) || is_modified {
                Edit::Modify { id, attributes, operands, successors }
            } else {
                Edit::SetOperands { id, operands }
            });
        }
        if !retyped.is_empty() {
            return Err("a value whose type changes under its users");
        }
        let regrouped = (0..old.len()).filter(|&id| old[id].regions != new[id].regions);
        edits.extend(regrouped.map(|id| Edit::SetRegions { id, regions: new[id].regions.clone() }));
        let blocks = after.retyped_blocks(module, before).into_iter();
        edits.extend(blocks.map(|(block, types)| Edit::SetArguments { block, types }));
        Ok(edits)
    }

    /// Marks `id` as placed, and returns the next operation in its block that is already placed.
    fn place(&self, module: &Module, id: OpId, unplaced: &mut FxHashSet<OpId>) -> Option<OpId> {
        unplaced.remove(&id);
        let later = std::iter::successors(module.next_op(self.ops[id]), |&op| module.next_op(op));
        later.filter_map(|op| self.find(op)).find(|next| !unplaced.contains(next))
    }

    /// Returns the edits that replace the operations `replaced`, and the remaining entries of
    /// `values`.
    pub(super) fn replacements(
        &mut self,
        module: &Module,
        replaced: &[Op],
        values: &[(Value, ValueList)],
    ) -> Modelled<Vec<Edit>> {
        let mut pairs = Vec::new();
        for (old, new) in values {
            let pair = match new[..] {
                [] => continue,
                [new] => (self.value(module, *old)?, self.value(module, new)?),
                _ => return Err("a value that becomes several"),
            };
            // A block argument that only changes its type keeps its number, and needs no edit.
            pairs.extend(Some(pair).filter(|(old, new)| old != new));
        }
        let mut by_owner: Vec<(Owner, Vec<ValueEntry>)> = Vec::new();
        for group in pairs.chunk_by(|a, b| a.0.owner == b.0.owner) {
            let is_plain = |(index, (old, new)): (usize, &(ValueEntry, ValueEntry))| {
                old.index == index && old.owner != new.owner
            };
            if !group.iter().enumerate().all(is_plain) {
                return Err("a replacement of only some of the values of an op or block");
            }
            by_owner.push((group[0].0.owner, group.iter().map(|pair| pair.1).collect()));
        }
        let mut edits = Vec::new();
        for &op in replaced {
            let id = self.id(op);
            let own = by_owner.iter().position(|(owner, _)| *owner == Owner::Op { id });
            edits
                .push(Edit::Replace { id, values: own.map_or(vec![], |at| by_owner.remove(at).1) });
        }
        edits.extend(
            by_owner.into_iter().map(|(owner, values)| Edit::ReplaceValues { owner, values }),
        );
        Ok(edits)
    }
}
