//! The module as the model sees it: numbered operations and blocks, and none of the driver's casts.

use indexmap::IndexSet;
use pebble_ir::builtin::UnrealizedCast;
use pebble_ir::{Block, Module, Op, Value, ValueDef};
use rustc_hash::FxBuildHasher;

use super::document::{Attribute, BlockId, OpEntry, OpId, Owner, ValueEntry};
use super::{MOST_OPS, Modelled};

pub(super) const CAST_CYCLE: &str = "a cycle of casts";

#[derive(Default)]
pub(super) struct Numbering {
    pub ops: IndexSet<Op, FxBuildHasher>,
    blocks: IndexSet<Option<Block>, FxBuildHasher>,
}

impl Numbering {
    /// Returns the number of `op`. The driver's own casts have none.
    pub(super) fn find(&self, op: Op) -> Option<OpId> {
        self.ops.get_index_of(&op)
    }

    /// Returns the number of `op`. An unexpected operation gets a number that is unknown to the
    /// model.
    pub(super) fn id(&self, op: Op) -> OpId {
        self.find(op).unwrap_or(self.ops.len())
    }

    /// Returns the input of the cast that defines `value`, if the driver created that cast.
    pub(super) fn cast_input(&self, module: &Module, value: Value) -> Modelled<Option<Value>> {
        let Some(cast) = module.defining_op(value).filter(|&op| self.is_cast(module, op)) else {
            return Ok(None);
        };
        match (module.operands(cast), module.results(cast).len()) {
            (&[input], 1) => Ok(Some(input)),
            _ => Err("a cast that is not one to one"),
        }
    }

    /// Returns whether `value` comes from a cast that the model treats as an ordinary operation.
    pub(super) fn is_given_cast(&self, module: &Module, value: Value) -> bool {
        let cast = module.defining_op(value).filter(|&op| self.find(op).is_some());
        cast.is_some_and(|op| module.is::<UnrealizedCast>(op))
    }

    /// Returns the number of `block`. Operations without a parent share one extra block number.
    pub(super) fn block(&mut self, block: Option<Block>) -> BlockId {
        self.blocks.insert_full(block).0
    }

    /// Describes `value`, looking through the driver's casts.
    pub(super) fn value(&mut self, module: &Module, mut value: Value) -> Modelled<ValueEntry> {
        for _ in 0..MOST_OPS {
            if let Some(input) = self.cast_input(module, value)? {
                value = input;
                continue;
            }
            let (owner, index) = match module.value_def(value) {
                ValueDef::Argument(block, index) => {
                    (Owner::Block { id: self.block(Some(block)) }, index)
                }
                ValueDef::Result(op, index) => (Owner::Op { id: self.id(op) }, index),
            };
            return Ok(ValueEntry { owner, index });
        }
        Err(CAST_CYCLE)
    }

    pub(super) fn values(&mut self, module: &Module, all: &[Value]) -> Modelled<Vec<ValueEntry>> {
        all.iter().map(|&value| self.value(module, value)).collect()
    }

    pub(super) fn is_cast(&self, module: &Module, op: Op) -> bool {
        self.find(op).is_none() && module.is_live(op) && module.is::<UnrealizedCast>(op)
    }

    pub(super) fn regions(&mut self, module: &Module, op: Op) -> Vec<Vec<BlockId>> {
        let blocks = |&region| module.blocks(region).map(|it| self.block(Some(it))).collect();
        module.regions(op).iter().map(blocks).collect()
    }

    pub(super) fn entry(&mut self, module: &Module, op: Op) -> Modelled<OpEntry> {
        let properties = module.stored_properties(op).iter().copied();
        let attributes = properties
            .chain([Some(module.attributes(op))])
            .map(|attr| attr.map_or_else(String::new, |attr| module.show_attr(attr)));
        let taken = module
            .operand_types(op)
            .map(|ty| Attribute::OperandType { r#type: module.show_type(ty) });
        let given = module
            .result_types(op)
            .map(|ty| Attribute::ResultType { r#type: module.show_type(ty) });
        Ok(OpEntry {
            name: module.name_of(op).to_owned(),
            attributes: attributes
                .map(|text| Attribute::Text { text })
                .chain(taken)
                .chain(given)
                .collect(),
            operands: self.values(module, module.operands(op))?,
            regions: self.regions(module, op),
            successors: module.successors(op).iter().map(|&it| self.block(Some(it))).collect(),
            block: self.block(module.parent_block(op)),
        })
    }
}
