//! Use lists. Operands (or successors) are stored in a pool, in which the uses of each value (or
//! block) form a doubly linked list.
//!
//! An unlinked slot keeps its own links. Edits are undone in reverse order, so those links are
//! valid again when the slot is relinked, and the order of uses is restored exactly.

use super::{Block, Module, Op, Slot, Span, Value, emptied, looking_ahead};

pub(super) const NO_USE: u32 = u32::MAX;

/// One use of a value or block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Use {
    /// The user.
    pub op: Op,
    /// The index among the user's operands or successors.
    pub index: usize,
}

#[derive(Clone, Copy)]
pub(super) struct Link {
    pub(super) previous: u32,
    next: u32,
    pub(super) user: Slot,
}

#[derive(Clone)]
pub(super) struct UsePool<T> {
    pub(super) targets: Vec<T>,
    pub(super) links: Vec<Link>,
}

impl<T> UsePool<T> {
    pub(super) fn new() -> Self {
        UsePool { targets: Vec::new(), links: Vec::new() }
    }

    pub(super) fn emptied(self) -> Self {
        UsePool { targets: emptied(self.targets), links: emptied(self.links) }
    }

    /// Adds a slot at the front of the list that starts at `first`.
    #[inline]
    fn push(&mut self, target: T, user: Slot, first: &mut u32) {
        let slot = self.links.len() as u32;
        self.targets.push(target);
        self.links.push(Link { previous: NO_USE, next: *first, user });
        if let Some(next) = self.links.get_mut(*first as usize) {
            next.previous = slot;
        }
        *first = slot;
    }

    /// Adds a slot that is in no list until [`UsePool::chain`] puts it in one.
    #[inline]
    pub(super) fn push_unlinked(&mut self, target: T, user: Slot) -> u32 {
        self.push(target, user, &mut { NO_USE });
        self.links.len() as u32 - 1
    }

    /// Links `slots` into a use list of `target`, and returns its first slot. Skips [`NO_USE`].
    #[inline]
    pub(super) fn chain(&mut self, target: T, slots: impl Iterator<Item = u32>) -> u32
    where
        T: Copy,
    {
        let (mut first, mut previous) = (NO_USE, NO_USE);
        for slot in slots.filter(|&slot| slot != NO_USE) {
            self.targets[slot as usize] = target;
            self.link(slot, previous, &mut first);
            previous = slot;
        }
        first
    }

    /// Links `slot` after `previous`, or at the front.
    #[inline]
    fn link(&mut self, slot: u32, previous: u32, first: &mut u32) {
        let before = self.links.get_mut(previous as usize).map_or(first, |link| &mut link.next);
        let next = std::mem::replace(before, slot);
        if let Some(next) = self.links.get_mut(next as usize) {
            next.previous = slot;
        }
        let link = &mut self.links[slot as usize];
        (link.previous, link.next) = (previous, next);
    }

    #[inline]
    fn unlink(&mut self, slot: u32, first: &mut u32) {
        let Link { previous, next, .. } = *looking_ahead(&self.links[slot as usize]);
        *self.links.get_mut(previous as usize).map_or(first, |link| &mut link.next) = next;
        if let Some(next) = self.links.get_mut(next as usize) {
            next.previous = previous;
        }
    }

    pub(super) fn truncate(&mut self, len: u32) {
        self.targets.truncate(len as usize);
        self.links.truncate(len as usize);
    }

    #[inline]
    pub(super) fn slots(&self, first: u32) -> impl Iterator<Item = (u32, Slot)> + Clone {
        let mut slot = first;
        std::iter::from_fn(move || {
            let link = looking_ahead(self.links.get(slot as usize)?);
            Some((std::mem::replace(&mut slot, link.next), link.user))
        })
    }
}

impl Module {
    /// The uses of `value`, most recent first.
    #[inline]
    pub fn uses(&self, value: Value) -> impl Iterator<Item = Use> + Clone {
        self.operands.slots(self.value_data(value).first_use).map(|(slot, op)| Use {
            op: self.ops.op(op),
            index: (slot - self.ops[op].operands.start) as usize,
        })
    }

    /// The users of `value`. An operation appears once for each use.
    #[inline]
    pub fn users(&self, value: Value) -> impl Iterator<Item = Op> + Clone {
        let first = looking_ahead(self.value_data(value)).first_use;
        self.operands.slots(first).map(|(_, op)| self.ops.op(op))
    }

    /// Whether anything uses `value`.
    #[inline]
    pub fn is_used(&self, value: Value) -> bool {
        self.value_data(value).first_use != NO_USE
    }

    /// Whether `value` is used exactly once.
    pub fn has_one_use(&self, value: Value) -> bool {
        self.users(value).take(2).count() == 1
    }

    /// The branches to `block`, most recent first.
    pub fn block_uses(&self, block: Block) -> impl Iterator<Item = Use> + Clone {
        self.successors.slots(self.block_data(block).first_use).map(|(slot, op)| Use {
            op: self.ops.op(op),
            index: (slot - self.extras[self.ops[op].extra as usize].successors.start) as usize,
        })
    }

    /// The predecessors of `block`. A block appears once for each branch.
    pub fn predecessors(&self, block: Block) -> impl Iterator<Item = Block> + Clone {
        let branches = self.successors.slots(self.block_data(block).first_use);
        branches.filter_map(|(_, op)| self.parent_block(self.ops.op(op)))
    }

    #[inline]
    pub(super) fn push_operands(&mut self, user: Slot, operands: &[Value]) {
        for &value in operands {
            let data = self.values.get_mut(value.index()).unwrap_or_else(|| super::stale("value"));
            self.operands.push(value, user, &mut data.first_use);
        }
    }

    pub(super) fn push_successors(&mut self, user: Slot, successors: &[Block]) -> Span {
        let span = Span::new(self.successors.links.len(), successors.len());
        for &block in successors {
            let data = self.blocks.get_mut(block).unwrap_or_else(|| super::stale("block"));
            self.successors.push(block, user, &mut data.first_use);
        }
        span
    }

    #[inline]
    pub(super) fn unlink_operands(&mut self, span: Span) {
        for slot in span.range() {
            let value = self.operands.targets[slot];
            looking_ahead(&self.values[value.index()]);
            self.operands.unlink(slot as u32, &mut self.values[value.index()].first_use);
        }
    }

    pub(super) fn relink_operands(&mut self, span: Span) {
        for slot in span.range().rev() {
            let (value, link) = (self.operands.targets[slot], self.operands.links[slot]);
            self.operands.link(
                slot as u32,
                link.previous,
                &mut self.values[value.index()].first_use,
            );
        }
    }

    /// A block may be freed before a dead branch to it, so a missing one is no error here.
    #[inline]
    pub(super) fn unlink_successors(&mut self, span: Span) {
        for slot in span.range() {
            if let Some(data) = self.blocks.get_mut(self.successors.targets[slot]) {
                self.successors.unlink(slot as u32, &mut data.first_use);
            }
        }
    }

    pub(super) fn relink_successors(&mut self, span: Span) {
        for slot in span.range().rev() {
            let previous = self.successors.links[slot].previous;
            if let Some(data) = self.blocks.get_mut(self.successors.targets[slot]) {
                self.successors.link(slot as u32, previous, &mut data.first_use);
            }
        }
    }

    /// Points an operand at `value`, linking it after the use `previous`. Returns the old `value`
    /// and `previous`, for undoing.
    #[inline]
    pub(super) fn retarget_operand(
        &mut self,
        slot: u32,
        value: Value,
        previous: u32,
    ) -> (Value, u32) {
        let old =
            (self.operands.targets[slot as usize], self.operands.links[slot as usize].previous);
        self.unlink_operands(Span { start: slot, len: 1 });
        self.operands.targets[slot as usize] = value;
        let data = self.values.get_mut(value.index()).unwrap_or_else(|| super::stale("value"));
        self.operands.link(slot, previous, &mut data.first_use);
        old
    }

    /// Points a successor at `block`, linking it after the use `previous`. Returns the old `block`
    /// and `previous`, for undoing.
    pub(super) fn retarget_successor(
        &mut self,
        slot: u32,
        block: Block,
        previous: u32,
    ) -> (Block, u32) {
        let old =
            (self.successors.targets[slot as usize], self.successors.links[slot as usize].previous);
        self.unlink_successors(Span { start: slot, len: 1 });
        self.successors.targets[slot as usize] = block;
        if let Some(data) = self.blocks.get_mut(block) {
            self.successors.link(slot, previous, &mut data.first_use);
        }
        old
    }
}
