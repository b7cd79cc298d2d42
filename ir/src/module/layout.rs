//! Moving operations and blocks.

use super::journal::Entry;
use super::{Block, DETACHED, Module, Op, Region, Slot};

/// An insertion point for an operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InsertPoint {
    /// Just before this operation.
    Before(Op),
    /// At the end of this block.
    End(Block),
}

/// An insertion point for a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockPoint {
    /// Just before this block.
    Before(Block),
    /// At the end of this region.
    End(Region),
}

const NOT_IN_BLOCK: &str = "this operation is in no block: insert it with `move_op` first";
const NOT_IN_REGION: &str = "this block is in no region: insert it with `move_block` first";

impl Module {
    /// The insertion point just after `op`.
    #[inline]
    pub fn after_op(&self, op: impl Into<Op>) -> InsertPoint {
        self.place_of_op(op.into()).expect(NOT_IN_BLOCK)
    }

    /// The insertion point before the current first operation of `block`, or its end if it is
    /// empty.
    #[inline]
    pub fn block_start(&self, block: Block) -> InsertPoint {
        self.first_op(block).map_or(InsertPoint::End(block), InsertPoint::Before)
    }

    /// The insertion point just after `block`.
    pub fn after_block(&self, block: Block) -> BlockPoint {
        self.place_of_block(block).expect(NOT_IN_REGION)
    }

    /// The block that `point` is in.
    #[inline]
    pub fn block_at(&self, point: InsertPoint) -> Block {
        match point {
            InsertPoint::Before(op) => self.parent_block(op).expect(NOT_IN_BLOCK),
            InsertPoint::End(block) => block,
        }
    }

    /// Moves `op` to `point`.
    pub fn move_op(&mut self, op: impl Into<Op>, point: InsertPoint) {
        let op = op.into();
        if point != InsertPoint::Before(op) {
            self.journal.record(Entry::MovedOp(op, self.place_of_op(op)));
            self.unlink_op(op);
            self.link_op(op, point);
        }
    }

    /// Takes `op` out of its block, keeping its operands and regions.
    #[inline]
    pub fn detach_op(&mut self, op: impl Into<Op>) {
        let op = op.into();
        let place = self.journal.is_recording().then(|| self.place_of_op(op)).flatten();
        self.journal.record(Entry::MovedOp(op, place));
        self.unlink_op(op);
    }

    /// Moves the operations of `block` to `point` one by one, leaving `block` empty.
    pub fn move_ops(&mut self, block: Block, point: InsertPoint) {
        assert_ne!(self.block_at(point), block, "a block's operations cannot move into it");
        while let Some(op) = self.first_op(block) {
            self.move_op(op, point);
        }
    }

    /// Moves `block` to `point`.
    pub fn move_block(&mut self, block: Block, point: BlockPoint) {
        if point != BlockPoint::Before(block) {
            self.detach_block(block);
            self.link_block(block, point);
        }
    }

    /// Takes `block` out of its region.
    pub fn detach_block(&mut self, block: Block) {
        self.journal.record(Entry::MovedBlock(block, self.place_of_block(block)));
        self.unlink_block(block);
    }

    /// Moves the blocks of `region` to `point`, leaving `region` empty.
    pub fn move_blocks(&mut self, region: Region, point: BlockPoint) {
        assert_ne!(self.region_at(point), region, "a region's blocks cannot move into it");
        while let Some(block) = self.first_block(region) {
            self.move_block(block, point);
        }
    }

    /// Moves the operations from `point` onward into a new block, and returns that block. It
    /// follows the old block and has no arguments. Takes time proportional to the smaller half.
    pub fn split_block(&mut self, point: InsertPoint) -> Block {
        let head = self.block_at(point);
        let tail = self.insert_block(self.after_block(head), &[]);
        if let InsertPoint::Before(first) = point {
            self.transfer_tail(head, first, tail);
            self.journal.record(Entry::Split { head, tail });
        }
        tail
    }

    /// Moves the operations of `tail` to the end of `head`, leaving `tail` empty. Takes time
    /// proportional to the smaller block.
    pub fn merge_blocks(&mut self, head: Block, tail: Block) {
        assert_ne!(head, tail, "a block cannot be merged with itself");
        if let Some(first) = self.first_op(tail) {
            self.transfer_all(head, tail);
            self.journal.record(Entry::Merged { first, tail });
        }
    }

    /// Moves `first` and the operations after it from `head` to the empty block `tail`.
    pub(super) fn transfer_tail(&mut self, head: Block, first: Op, tail: Block) {
        let (full, empty) = (self.block_data(head).list, self.block_data(tail).list);
        let whole = self.lists[full as usize];
        let head_last = self.op_data_mut(first).previous.take();
        let first = first.slot();
        let head_first = head_last.and(whole.first);
        if let Some(last) = head_last {
            self.ops[last].next = None;
        }
        let mut halves = [(head, head_first, head_last), (tail, Some(first), whole.last)];
        if self.is_shorter(head_first, Some(first)) {
            halves.reverse();
        }
        self.relabel(halves[1].1, empty);
        for (list, (block, first, last)) in [full, empty].into_iter().zip(halves) {
            self.assign_list(list, block, first, last);
        }
    }

    /// Moves all operations of `tail` to the end of `head`.
    pub(super) fn transfer_all(&mut self, head: Block, tail: Block) {
        let (mut kept, mut emptied) = (self.block_data(head).list, self.block_data(tail).list);
        let (front, back) = (self.lists[kept as usize], self.lists[emptied as usize]);
        if self.is_shorter(front.first, back.first) {
            std::mem::swap(&mut kept, &mut emptied);
        }
        self.relabel(self.lists[emptied as usize].first, kept);
        self.assign_list(kept, head, front.first.or(back.first), back.last.or(front.last));
        self.assign_list(emptied, tail, None, None);
        self.join(kept, front.last, back.first);
    }

    fn is_shorter(&self, mut left: Option<Slot>, mut right: Option<Slot>) -> bool {
        while let (Some(on_left), Some(on_right)) = (left, right) {
            (left, right) = (self.ops[on_left].next, self.ops[on_right].next);
        }
        right.is_some()
    }

    fn relabel(&mut self, mut next: Option<Slot>, list: u32) {
        while let Some(op) = next {
            let data = &mut self.ops[op];
            (data.list, next) = (list, data.next);
        }
    }

    fn assign_list(&mut self, list: u32, block: Block, first: Option<Slot>, last: Option<Slot>) {
        self.lists[list as usize] = super::OpList { block, first, last };
        self.block_data_mut(block).list = list;
    }

    #[inline]
    fn place_of_op(&self, op: Op) -> Option<InsertPoint> {
        let before_next = self.next_op(op).map(InsertPoint::Before);
        before_next.or_else(|| self.parent_block(op).map(InsertPoint::End))
    }

    /// The list at `point`, and the operations on either side.
    #[inline]
    pub(super) fn neighbors(&self, point: InsertPoint) -> (u32, Option<Slot>, Option<Slot>) {
        match point {
            InsertPoint::Before(next) => {
                let data = self.op_data(next);
                assert!(data.list != DETACHED, "{NOT_IN_BLOCK}");
                (data.list, data.previous, Some(next.slot()))
            }
            InsertPoint::End(block) => {
                let list = self.block_data(block).list;
                (list, self.lists[list as usize].last, None)
            }
        }
    }

    /// Makes `left` and `right` neighbors in `list`. `None` stands for an end of the list.
    #[inline]
    pub(super) fn join(&mut self, list: u32, left: Option<Slot>, right: Option<Slot>) {
        match left {
            Some(left) => self.ops[left].next = right,
            None => self.lists[list as usize].first = right,
        }
        match right {
            Some(right) => self.ops[right].previous = left,
            None => self.lists[list as usize].last = left,
        }
    }

    pub(super) fn link_op(&mut self, op: Op, point: InsertPoint) {
        let (list, previous, next) = self.neighbors(point);
        let op = self.slot(op);
        self.ops[op].list = list;
        self.join(list, previous, Some(op));
        self.join(list, Some(op), next);
    }

    #[inline]
    pub(super) fn unlink_op(&mut self, op: Op) {
        let data = self.op_data_mut(op);
        let list = std::mem::replace(&mut data.list, DETACHED);
        let (previous, next) = (data.previous.take(), data.next.take());
        if list != DETACHED {
            self.join(list, previous, next);
        }
    }

    fn place_of_block(&self, block: Block) -> Option<BlockPoint> {
        let data = self.block_data(block);
        data.next.map(BlockPoint::Before).or(data.region.map(BlockPoint::End))
    }

    fn region_at(&self, point: BlockPoint) -> Region {
        match point {
            BlockPoint::Before(block) => self.parent_region(block).expect(NOT_IN_REGION),
            BlockPoint::End(region) => region,
        }
    }

    fn join_blocks(&mut self, region: Region, left: Option<Block>, right: Option<Block>) {
        match left {
            Some(left) => self.block_data_mut(left).next = right,
            None => self.regions[region].first = right,
        }
        match right {
            Some(right) => self.block_data_mut(right).previous = left,
            None => self.regions[region].last = left,
        }
    }

    pub(super) fn link_block(&mut self, block: Block, point: BlockPoint) {
        let region = self.region_at(point);
        let (previous, next) = match point {
            BlockPoint::Before(next) => (self.previous_block(next), Some(next)),
            BlockPoint::End(_) => (self.last_block(region), None),
        };
        self.block_data_mut(block).region = Some(region);
        self.join_blocks(region, previous, Some(block));
        self.join_blocks(region, Some(block), next);
    }

    pub(super) fn unlink_block(&mut self, block: Block) {
        let data = self.block_data_mut(block);
        let (previous, next) = (data.previous.take(), data.next.take());
        if let Some(region) = data.region.take() {
            self.join_blocks(region, previous, next);
        }
    }
}
