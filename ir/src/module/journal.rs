//! The undo journal. While a snapshot is open, each primitive edit records how to undo it.

use smallvec::SmallVec;

use super::{Block, BlockPoint, InsertPoint, Module, Op, Region, Slot, Span, Value};
use crate::{Location, Type};

/// Each entry holds the state from before its edit.
#[derive(Clone)]
pub(super) enum Entry {
    CreatedBlock(Block),
    CreatedRegion(Region),
    ErasedOp(Slot),
    ErasedBlock(Block),
    MovedOp(Op, Option<InsertPoint>),
    MovedBlock(Block, Option<BlockPoint>),
    Split { head: Block, tail: Block },
    Merged { first: Op, tail: Block },
    Operand { slot: u32, value: Value, previous: u32 },
    Operands(Op, Span),
    Successor { slot: u32, block: Block, previous: u32 },
    Properties { op: Op, start: u32, len: u8 },
    Attributes(Op, u32),
    Location(Op, Location),
    ArgumentLocation(u32, Location),
    Type(Value, Type),
    AddedArgument(Block),
    Arguments(Box<(Block, SmallVec<[Value; 2]>)>),
}

#[derive(Clone, Default)]
pub(super) struct Journal {
    /// Every edit, in order. `Some` is the creation of that operation, and `None` stands for the
    /// next item of `entries`. Most edits create an operation, so they take only four bytes.
    pub(super) steps: Vec<Option<Slot>>,
    pub(super) entries: Vec<Entry>,
    open_snapshots: u32,
    /// Whether `entries` may hold an erasure, which a commit has to carry out.
    has_erasures: bool,
    edits: u64,
}

impl Journal {
    pub(super) fn emptied(self) -> Journal {
        Journal {
            steps: super::emptied(self.steps),
            entries: super::emptied(self.entries),
            ..Journal::default()
        }
    }

    #[inline]
    pub(super) fn is_recording(&self) -> bool {
        self.open_snapshots > 0
    }

    /// Returns true, and counts the edit, if no snapshot is open and so no entry is needed.
    #[inline]
    pub(super) fn skip(&mut self) -> bool {
        self.edits += u64::from(!self.is_recording());
        !self.is_recording()
    }

    #[inline]
    pub(super) fn record(&mut self, entry: Entry) {
        if !self.skip() {
            self.push(entry);
        }
    }

    fn push(&mut self, entry: Entry) {
        self.edits += 1;
        self.steps.push(None);
        self.entries.push(entry);
    }

    #[inline]
    pub(super) fn record_creation(&mut self, op: Slot) {
        self.edits += 1;
        if self.is_recording() {
            self.steps.push(Some(op));
        }
    }

    pub(super) fn record_erasure(&mut self, entry: Entry) {
        self.has_erasures = true;
        self.record(entry);
    }

    #[inline]
    fn close(&mut self, snapshot: &Snapshot) {
        assert!(
            snapshot.depth == self.open_snapshots,
            "commit or roll back each snapshot before the one taken earlier"
        );
        self.open_snapshots -= 1;
    }
}

/// A state that a [`Module`] can be rolled back to. Snapshots nest, and each must be passed to
/// [`Module::commit`] or [`Module::rollback`].
#[derive(Debug)]
#[must_use = "give the snapshot to `Module::commit` or `Module::rollback`"]
pub struct Snapshot {
    steps: usize,
    entries: usize,
    depth: u32,
}

/// Something that happened to an operation since a [`Snapshot`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Change {
    /// The operation was created.
    Created(Op),
    /// The operation was erased. Its operands can be read until the outermost snapshot is
    /// committed.
    Erased(Op),
    /// The operation was moved or detached.
    Moved(Op),
    /// One operand of the operation was replaced. The value is the old operand.
    OperandReplaced(Op, Value),
    /// The operation's operands, successors, attributes or result types changed in some other way.
    Modified(Op),
}

impl Module {
    /// Starts recording edits, so that they can be rolled back.
    ///
    /// ```
    /// use pebble_ir::{Context, Module, Type};
    /// let mut module = Module::new(Context::new([]));
    /// let snapshot = module.snapshot();
    /// module.add_argument(module.body(), Type::I8, pebble_ir::Location::UNKNOWN);
    /// module.rollback(snapshot);
    /// assert!(module.arguments(module.body()).is_empty());
    /// ```
    #[inline]
    pub fn snapshot(&mut self) -> Snapshot {
        self.journal.open_snapshots += 1;
        let Journal { steps, entries, open_snapshots, .. } = &self.journal;
        Snapshot { steps: steps.len(), entries: entries.len(), depth: *open_snapshots }
    }

    /// Keeps the edits made since `snapshot`. An earlier snapshot can still undo them.
    #[inline]
    pub fn commit(&mut self, snapshot: Snapshot) {
        self.journal.close(&snapshot);
        if !self.journal.is_recording() && !self.journal.steps.is_empty() {
            self.forget_journal();
        }
    }

    fn forget_journal(&mut self) {
        if std::mem::take(&mut self.journal.has_erasures) {
            for index in 0..self.journal.entries.len() {
                match self.journal.entries[index] {
                    Entry::ErasedOp(op) => self.free_op(op),
                    Entry::ErasedBlock(block) => drop(self.blocks.remove(block)),
                    _ => {}
                }
            }
        }
        self.journal.steps.clear();
        self.journal.entries.clear();
        // Keep small buffers for reuse, but free the large ones that a whole conversion leaves.
        self.journal.steps.shrink_to(4096);
        self.journal.entries.shrink_to(4096);
    }

    /// Undoes the edits made since `snapshot`, restoring the IR, its handles and the order of uses.
    /// Handles created since the snapshot become invalid.
    #[inline]
    pub fn rollback(&mut self, snapshot: Snapshot) {
        self.journal.close(&snapshot);
        while self.changed_since(&snapshot) {
            self.undo_last();
        }
    }

    fn undo_last(&mut self) {
        self.journal.edits += 1;
        if let Some(op) = self.journal.steps.pop().flatten() {
            self.uncreate_op(op);
        } else if let Some(entry) = self.journal.entries.pop() {
            self.undo(entry);
        }
    }

    /// A counter that grows with every edit. While it is unchanged, a verified module is still
    /// valid.
    pub fn revision(&self) -> u64 {
        self.journal.edits
    }

    /// Whether anything was edited since `snapshot`.
    #[inline]
    pub fn changed_since(&self, snapshot: &Snapshot) -> bool {
        self.journal.steps.len() > snapshot.steps
    }

    /// Lists the changes to operations since `snapshot`, in order. An operation is not listed
    /// merely because its block was moved, split or merged.
    #[inline]
    pub fn changes_since(&self, snapshot: &Snapshot) -> impl Iterator<Item = Change> {
        let mut entries = self.journal.entries[snapshot.entries..].iter();
        self.journal.steps[snapshot.steps..].iter().filter_map(move |step| match *step {
            Some(op) => Some(Change::Created(self.ops.op(op))),
            None => self.change(entries.next()?),
        })
    }

    fn change(&self, entry: &Entry) -> Option<Change> {
        Some(match *entry {
            Entry::ErasedOp(op) => Change::Erased(self.ops.op(op)),
            Entry::MovedOp(op, _) => Change::Moved(op),
            Entry::Operand { slot, value, .. } => {
                Change::OperandReplaced(self.ops.op(self.operands.links[slot as usize].user), value)
            }
            Entry::Successor { slot, .. } => {
                Change::Modified(self.ops.op(self.successors.links[slot as usize].user))
            }
            Entry::Operands(op, _) | Entry::Properties { op, .. } | Entry::Attributes(op, _) => {
                Change::Modified(op)
            }
            Entry::Type(value, _) => Change::Modified(self.defining_op(value)?),
            _ => return None,
        })
    }

    fn undo(&mut self, entry: Entry) {
        match entry {
            Entry::CreatedBlock(block) => self.uncreate_block(block),
            Entry::CreatedRegion(region) => drop(self.regions.remove(region)),
            Entry::ErasedOp(op) => {
                self.ops[op].erased = false;
                self.relink_successors(self.extras[self.ops[op].extra as usize].successors);
                self.relink_operands(self.ops[op].operands);
            }
            Entry::ErasedBlock(_) => {}
            Entry::MovedOp(op, place) => {
                self.unlink_op(op);
                place.into_iter().for_each(|point| self.link_op(op, point));
            }
            Entry::MovedBlock(block, place) => {
                self.unlink_block(block);
                place.into_iter().for_each(|point| self.link_block(block, point));
            }
            Entry::Split { head, tail } => self.transfer_all(head, tail),
            Entry::Merged { first, tail } => {
                self.transfer_tail(self.block_at(InsertPoint::Before(first)), first, tail);
            }
            Entry::Operand { slot, value, previous } => {
                self.retarget_operand(slot, value, previous);
            }
            Entry::Operands(op, old) => {
                let new = std::mem::replace(&mut self.op_data_mut(op).operands, old);
                self.unlink_operands(new);
                self.operands.truncate(new.start);
                self.relink_operands(old);
            }
            Entry::Successor { slot, block, previous } => {
                self.retarget_successor(slot, block, previous);
            }
            Entry::Properties { op, start, len } => {
                let data = self.op_data_mut(op);
                data.properties_len = len;
                let new = std::mem::replace(&mut data.properties_start, start);
                self.properties.truncate(new as usize);
            }
            Entry::Attributes(op, old) => {
                self.op_data_mut(op).extra = old;
                self.extras.pop();
            }
            Entry::Location(op, old) => self.op_data_mut(op).location = old,
            Entry::ArgumentLocation(argument, old) => {
                self.arguments[argument as usize].location = old
            }
            Entry::Type(value, old) => self.value_data_mut(value).ty = old,
            Entry::AddedArgument(block) => {
                self.block_data_mut(block).arguments.pop();
                self.arguments.pop();
                self.values.pop();
            }
            Entry::Arguments(old) => drop(self.swap_arguments(old.0, old.1)),
        }
    }

    fn uncreate_op(&mut self, op: Slot) {
        self.unlink_op(self.ops.op(op));
        self.drop_uses(op);
        let data = self.ops[op].clone();
        self.ops.remove(op);
        self.operands.truncate(data.operands.start);
        self.values.truncate(data.results.start as usize);
        self.properties.truncate(data.properties_start as usize);
        if let Some(extra) = self.extras.pop_if(|_| data.extra != 0) {
            self.successors.truncate(extra.successors.start);
            for region in self.owned_regions.drain(extra.regions.range()) {
                self.regions[region].owner = None;
            }
        }
    }

    fn uncreate_block(&mut self, block: Block) {
        // A split or merge may have swapped its list for an older one, which then stays unused.
        let (own, newest) = (self.block_data(block).list, self.lists.len() as u32 - 1);
        self.unlink_block(block);
        self.blocks.remove(block);
        if own == newest {
            self.lists.pop();
        }
    }
}
