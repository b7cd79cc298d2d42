//! The storage for operations.
//!
//! This is a slot map whose records link to each other by [`Slot`], which is half the size of a
//! handle. That shrinks an operation, with its operands and result, from 120 bytes to 84.

use std::num::NonZeroU32;
use std::ops::{Index, IndexMut};

use super::{Span, emptied, looking_ahead};
use crate::{Location, OpName};

/// An operation in a [`Module`](super::Module).
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Op {
    slot: Slot,
    version: u16,
}

impl Op {
    /// A handle that never refers to an operation.
    pub(super) const STALE: Op = Op { slot: Slot(NonZeroU32::MAX), version: 0 };

    /// Returns a small dense index, for side tables. Indices are reused after erasure, so they must
    /// not decide the order of any output.
    #[inline]
    pub fn index(self) -> usize {
        self.slot.index()
    }

    #[inline]
    pub(super) fn slot(self) -> Slot {
        self.slot
    }
}

impl std::fmt::Debug for Op {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "Op({}v{})", self.index(), self.version)
    }
}

/// The arena index of an operation that is known to exist. It has no version to check.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Slot(NonZeroU32);

impl Slot {
    #[inline]
    pub(super) fn at(index: u32) -> Slot {
        Slot(NonZeroU32::MIN.saturating_add(index))
    }

    #[inline]
    pub(super) fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

#[derive(Clone)]
pub(super) struct OpData {
    pub(super) name: OpName,
    pub(super) list: u32,
    pub(super) previous: Option<Slot>,
    /// The next operation in the block or, in a free slot, the next free slot.
    pub(super) next: Option<Slot>,
    pub(super) operands: Span,
    pub(super) results: Span,
    pub(super) location: Location,
    /// Index in `Module::extras`. Entry 0, which most operations share, is empty.
    pub(super) extra: u32,
    pub(super) properties_start: u32,
    /// The number of stored property slots. Later slots are absent.
    pub(super) properties_len: u8,
    /// Whether the operation was erased under a snapshot. It is kept in case of a rollback.
    pub(super) erased: bool,
    /// How often the slot has been freed. Only the arena sets this.
    pub(super) version: u16,
}

#[derive(Clone, Default)]
pub(super) struct OpArena {
    slots: Vec<OpData>,
    /// The first and last free slot. Slots are reused in the order they were freed, so a pass that
    /// fills the gaps left by an earlier pass also moves through memory from front to back.
    free: Option<(Slot, Slot)>,
    len: usize,
    /// How many operations have each name.
    counts: Vec<u32>,
}

impl OpArena {
    pub(super) fn take_room(&mut self, spare: OpArena) {
        super::take_room(&mut self.slots, spare.slots);
    }

    pub(super) fn emptied(self) -> OpArena {
        OpArena { slots: emptied(self.slots), ..OpArena::default() }
    }

    #[inline]
    pub(super) fn insert(&mut self, data: OpData) -> Op {
        match self.counts.get_mut(data.name.index()) {
            Some(count) => *count += 1,
            None => {
                self.counts.resize(data.name.index(), 0);
                self.counts.push(1);
            }
        }
        self.len += 1;
        let Some((slot, last)) = self.free else {
            let number = Span::new(self.slots.len(), 1).start;
            self.slots.push(OpData { version: 0, ..data });
            return Op { slot: Slot::at(number), version: 0 };
        };
        let OpData { next, version, .. } = *looking_ahead(&self[slot]);
        self[slot] = OpData { version, ..data };
        self.free = next.zip(Some(last));
        Op { slot, version }
    }

    #[inline]
    pub(super) fn remove(&mut self, slot: Slot) {
        let data = &mut self.slots[slot.index()];
        self.counts[data.name.index()] -= 1;
        self.len -= 1;
        data.results.len = 0;
        data.version += 1;
        // A slot that has run out of versions is never reused, so a stale handle stays stale.
        if data.version < u16::MAX {
            data.next = None;
            match &mut self.free {
                Some((_, last)) => {
                    self.slots[std::mem::replace(last, slot).index()].next = Some(slot)
                }
                None => self.free = Some((slot, slot)),
            }
        }
    }

    #[inline]
    pub(super) fn get(&self, op: Op) -> Option<&OpData> {
        self.slots.get(op.index()).filter(|data| data.version == op.version)
    }

    #[inline]
    pub(super) fn get_mut(&mut self, op: Op) -> Option<&mut OpData> {
        self.slots.get_mut(op.index()).filter(|data| data.version == op.version)
    }

    /// The handle of the operation in `slot`.
    #[inline]
    pub(super) fn op(&self, slot: Slot) -> Op {
        Op { slot, version: self[slot].version }
    }

    #[cfg(target_os = "linux")]
    pub(super) fn records(&self) -> &Vec<OpData> {
        &self.slots
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    /// One more than the highest [`Op::index`].
    pub(super) fn bound(&self) -> usize {
        self.slots.len()
    }

    /// How many operations have each name, by [`OpName::index`].
    pub(super) fn counts(&self) -> &[u32] {
        &self.counts
    }
}

impl Index<Slot> for OpArena {
    type Output = OpData;

    #[inline]
    fn index(&self, slot: Slot) -> &OpData {
        &self.slots[slot.index()]
    }
}

impl IndexMut<Slot> for OpArena {
    #[inline]
    fn index_mut(&mut self, slot: Slot) -> &mut OpData {
        &mut self.slots[slot.index()]
    }
}
