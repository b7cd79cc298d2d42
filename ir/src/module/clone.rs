//! Copying operations and regions within a module.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Block, BlockPoint, InsertPoint, Module, Op, OpParts, Region, Value};
use crate::Type;

/// Maps each original value to the value that replaces it in a copy.
pub type ValueMap = FxHashMap<Value, Value>;

impl Module {
    /// Copies `op` and everything nested in it to `point`. Operands are remapped through `values`,
    /// and every value that `op` defines is added to that map.
    pub fn clone_op(&mut self, op: impl Into<Op>, point: InsertPoint, values: &mut ValueMap) -> Op {
        let copy = self.clone_nest(op.into(), point, values, &mut FxHashMap::default());
        self.map_operands(self.walk(copy).collect(), values);
        copy
    }

    /// Copies the blocks of `region` to a new region without an owner. Uses `values` as
    /// [`Module::clone_op`] does.
    pub fn clone_region(&mut self, region: Region, values: &mut ValueMap) -> Region {
        let copy = self.clone_blocks(region, values, &mut FxHashMap::default());
        let ops = self.blocks(copy).flat_map(|block| self.ops(block));
        self.map_operands(ops.flat_map(|op| self.walk(op)).collect(), values);
        copy
    }

    /// Creates a copy of `op` just before it, with the result types `types`, and moves the blocks
    /// of `op` into the copy. The caller must replace and erase `op`.
    pub fn rebuild_op(&mut self, op: impl Into<Op>, types: &[Type]) -> Op {
        let op = op.into();
        let mut regions = self.regions(op).to_vec();
        for region in &mut regions {
            let old = std::mem::replace(region, self.create_region());
            self.move_blocks(old, BlockPoint::End(*region));
        }
        let parts = OpParts {
            operands: &SmallVec::<[_; 4]>::from_slice(self.operands(op)),
            result_types: types,
            properties: &SmallVec::<[_; 4]>::from_slice(self.stored_properties(op)),
            attributes: self.attributes(op),
            successors: &SmallVec::<[_; 2]>::from_slice(self.successors(op)),
            regions: &regions,
            ..OpParts::new(self.op_name(op), self.location(op))
        };
        self.create_op(&parts, Some(InsertPoint::Before(op)))
    }

    /// A use may come before its definition in the text, so operands are mapped last.
    fn map_operands(&mut self, ops: Vec<Op>, values: &ValueMap) {
        for op in ops {
            let operands = self.operands(op).iter();
            let mapped: SmallVec<[Value; 4]> =
                operands.map(|value| *values.get(value).unwrap_or(value)).collect();
            self.set_operands(op, &mapped);
        }
    }

    fn clone_nest(
        &mut self,
        op: Op,
        point: InsertPoint,
        values: &mut ValueMap,
        blocks: &mut FxHashMap<Block, Block>,
    ) -> Op {
        let originals = self.regions(op).to_vec();
        let regions: Vec<Region> =
            originals.into_iter().map(|region| self.clone_blocks(region, values, blocks)).collect();
        let successors =
            self.successors(op).iter().map(|block| *blocks.get(block).unwrap_or(block));
        let parts = OpParts {
            operands: &SmallVec::<[_; 4]>::from_slice(self.operands(op)),
            result_types: &self.result_types(op).collect::<SmallVec<[_; 4]>>(),
            properties: &SmallVec::<[_; 4]>::from_slice(self.stored_properties(op)),
            attributes: self.attributes(op),
            successors: &successors.collect::<SmallVec<[_; 2]>>(),
            regions: &regions,
            ..OpParts::new(self.op_name(op), self.location(op))
        };
        let copy = self.create_op(&parts, Some(point));
        values.extend(self.results(op).iter().zip(self.results(copy).iter()));
        copy
    }

    fn clone_blocks(
        &mut self,
        region: Region,
        values: &mut ValueMap,
        blocks: &mut FxHashMap<Block, Block>,
    ) -> Region {
        let copy = self.create_region();
        let originals: Vec<Block> = self.blocks(region).collect();
        for &block in &originals {
            let new = self.append_block(copy, &[]);
            blocks.insert(block, new);
            for argument in self.arguments(block).to_vec() {
                let (ty, location) = (self.type_of(argument), self.value_location(argument));
                values.insert(argument, self.add_argument(new, ty, location));
            }
        }
        for block in originals {
            for op in self.ops(block).collect::<Vec<_>>() {
                self.clone_nest(op, InsertPoint::End(blocks[&block]), values, blocks);
            }
        }
        copy
    }
}
