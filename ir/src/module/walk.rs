//! Navigating between operations, regions and blocks.

use std::iter::successors;

use smallvec::SmallVec;

use super::{Block, Module, Op, Region, Slot, looking_ahead};
use crate::Traits;

impl Module {
    /// The block that `op` is in.
    #[inline]
    pub fn parent_block(&self, op: impl Into<Op>) -> Option<Block> {
        self.lists.get(self.op_data(op.into()).list as usize).map(|list| list.block)
    }

    /// The region that `block` is in.
    #[inline]
    pub fn parent_region(&self, block: Block) -> Option<Region> {
        self.block_data(block).region
    }

    /// The operation that owns `region`.
    #[inline]
    pub fn region_owner(&self, region: Region) -> Option<Op> {
        self.region_data(region).owner
    }

    /// The operation whose region `block` is in.
    #[inline]
    pub fn block_owner(&self, block: Block) -> Option<Op> {
        self.region_owner(self.parent_region(block)?)
    }

    /// The operation whose region `op` is in.
    #[inline]
    pub fn parent_op(&self, op: impl Into<Op>) -> Option<Op> {
        self.block_owner(self.parent_block(op)?)
    }

    /// The operations that enclose `op`, innermost first.
    pub fn ancestors(&self, op: impl Into<Op>) -> impl Iterator<Item = Op> {
        successors(self.parent_op(op), |&op| self.parent_op(op))
    }

    /// The innermost operation that encloses `op` and has all of `traits`.
    pub fn enclosing(&self, op: impl Into<Op>, traits: Traits) -> Option<Op> {
        self.ancestors(op).find(|&ancestor| self.has_traits(ancestor, traits))
    }

    /// The operation after `op` in its block.
    #[inline]
    pub fn next_op(&self, op: impl Into<Op>) -> Option<Op> {
        looking_ahead(self.op_data(op.into())).next.map(|slot| self.ops.op(slot))
    }

    /// The operation before `op` in its block.
    #[inline]
    pub fn previous_op(&self, op: impl Into<Op>) -> Option<Op> {
        self.op_data(op.into()).previous.map(|slot| self.ops.op(slot))
    }

    /// The first operation of `block`.
    #[inline]
    pub fn first_op(&self, block: Block) -> Option<Op> {
        looking_ahead(&self.lists[self.block_data(block).list as usize])
            .first
            .map(|slot| self.ops.op(slot))
    }

    /// The last operation of `block`: its terminator, if it has one.
    #[inline]
    pub fn last_op(&self, block: Block) -> Option<Op> {
        self.lists[self.block_data(block).list as usize].last.map(|slot| self.ops.op(slot))
    }

    /// The operations of `block`.
    #[inline]
    pub fn ops(&self, block: Block) -> impl Iterator<Item = Op> + Clone {
        successors(self.first_op(block), |&op| self.next_op(op))
    }

    /// The blocks that the last operation of `block` may branch to.
    #[inline]
    pub fn block_successors(&self, block: Block) -> &[Block] {
        self.last_op(block).map_or(&[], |op| self.successors(op))
    }

    /// The block after `block` in its region.
    #[inline]
    pub fn next_block(&self, block: Block) -> Option<Block> {
        looking_ahead(self.block_data(block)).next
    }

    /// The block before `block` in its region.
    #[inline]
    pub fn previous_block(&self, block: Block) -> Option<Block> {
        self.block_data(block).previous
    }

    /// The entry block of `region`.
    #[inline]
    pub fn first_block(&self, region: Region) -> Option<Block> {
        self.region_data(region).first
    }

    /// The last block of `region`.
    #[inline]
    pub fn last_block(&self, region: Region) -> Option<Block> {
        self.region_data(region).last
    }

    /// The blocks of `region`.
    #[inline]
    pub fn blocks(&self, region: Region) -> impl Iterator<Item = Block> + Clone {
        successors(self.first_block(region), |&block| self.next_block(block))
    }

    /// The blocks of every region of `op`.
    pub fn child_blocks(&self, op: impl Into<Op>) -> impl Iterator<Item = Block> + Clone {
        self.regions(op).iter().flat_map(|&region| self.blocks(region))
    }

    /// Iterates over `root` and every operation nested in it, in pre-order (the order of the text).
    #[inline]
    pub fn walk(&self, root: impl Into<Op>) -> impl Iterator<Item = Op> {
        let root = root.into();
        let mut next = Some(self.slot(root));
        // A stack with the next operation of each other unfinished block, innermost last.
        let mut pending = SmallVec::<[Slot; 8]>::new();
        std::iter::from_fn(move || {
            let slot = next.or_else(|| pending.pop())?;
            let (op, data) = (self.ops.op(slot), looking_ahead(&self.ops[slot]));
            next = data.next.filter(|_| op != root);
            if self.extras[data.extra as usize].regions.len > 0 {
                self.defer_blocks(op, next.take(), &mut pending);
            }
            Some(op)
        })
    }

    #[inline(never)]
    fn defer_blocks(&self, op: Op, then: Option<Slot>, pending: &mut SmallVec<[Slot; 8]>) {
        then.into_iter().for_each(|slot| pending.push(slot));
        let start = pending.len();
        let firsts = self.child_blocks(op).filter_map(|block| self.first_op(block));
        firsts.for_each(|first| pending.push(first.slot()));
        pending[start..].reverse();
    }
}
