//! The undo journal. While a snapshot is open, each primitive edit records how to undo it.

use smallvec::SmallVec;

use super::{Block, BlockPoint, InsertPoint, Module, Op, Region, Span, Value, ValueDef};
use crate::{Attr, Location, Type};

/// Each entry holds the state from before its edit.
#[derive(Clone)]
pub(super) enum Entry {
    CreatedOp(Op),
    CreatedBlock(Block),
    CreatedRegion(Region),
    ErasedOp(Op),
    ErasedBlock(Block),
    MovedOp(Op, Option<InsertPoint>),
    MovedBlock(Block, Option<BlockPoint>),
    Split { head: Block, tail: Block },
    Merged { first: Op, tail: Block },
    Operand { slot: u32, value: Value, previous: u32 },
    Operands(Op, Span),
    Successor { slot: u32, block: Block, previous: u32 },
    Properties { op: Op, start: u32, len: u16 },
    Attributes(Op, Attr),
    Location(Op, Location),
    ArgumentLocation(u32, Location),
    Type(Value, Type),
    AddedArgument(Block),
    Arguments(Box<(Block, SmallVec<[Value; 2]>)>),
}

#[derive(Clone, Default)]
pub(super) struct Journal {
    entries: Vec<Entry>,
    open_snapshots: u32,
    /// Whether `entries` may hold an erasure, which a commit has to carry out.
    has_erasures: bool,
    edits: u64,
}

impl Journal {
    #[inline]
    pub(super) fn is_recording(&self) -> bool {
        self.open_snapshots > 0
    }

    #[inline]
    pub(super) fn record(&mut self, entry: Entry) {
        self.edits += 1;
        if self.is_recording() {
            self.entries.push(entry);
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

/// A state of a [`Module`] that it can return to. Snapshots nest, and each must be given to
/// [`Module::commit`] or [`Module::rollback`].
#[derive(Debug)]
#[must_use = "give the snapshot to `Module::commit` or `Module::rollback`"]
pub struct Snapshot {
    len: usize,
    depth: u32,
}

/// Something that happened to an operation since a [`Snapshot`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Change {
    /// It was made.
    Created(Op),
    /// It was erased. Its operands can be read until the outermost snapshot is committed.
    Erased(Op),
    /// It was moved or detached.
    Moved(Op),
    /// One of its operands was this value before.
    OperandReplaced(Op, Value),
    /// Its operands, successors, attributes or result types changed in some other way.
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
        Snapshot { len: self.journal.entries.len(), depth: self.journal.open_snapshots }
    }

    /// Keeps the edits made since `snapshot`. An earlier snapshot can still undo them.
    #[inline]
    pub fn commit(&mut self, snapshot: Snapshot) {
        self.journal.close(&snapshot);
        if !self.journal.is_recording() {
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
        self.journal.entries.clear();
        // Small transactions reuse the buffer; a whole conversion's is given back.
        self.journal.entries.shrink_to(4096);
    }

    /// Undoes the edits made since `snapshot`: text, handles and the order of uses come back.
    /// Handles made since are no longer valid.
    #[inline]
    pub fn rollback(&mut self, snapshot: Snapshot) {
        self.journal.close(&snapshot);
        while self.journal.entries.len() > snapshot.len
            && let Some(entry) = self.journal.entries.pop()
        {
            self.journal.edits += 1;
            self.undo(entry);
        }
    }

    /// A number that grows with every edit. While it stays, what was verified is still valid.
    pub fn revision(&self) -> u64 {
        self.journal.edits
    }

    /// Whether anything was edited since `snapshot`.
    #[inline]
    pub fn changed_since(&self, snapshot: &Snapshot) -> bool {
        self.journal.entries.len() > snapshot.len
    }

    /// What happened to operations since `snapshot`, in order. Those that only went along with a
    /// block that was moved, split or merged are not listed.
    #[inline]
    pub fn changes_since(&self, snapshot: &Snapshot) -> impl Iterator<Item = Change> {
        self.journal.entries[snapshot.len..].iter().filter_map(|entry| {
            Some(match *entry {
                Entry::CreatedOp(op) => Change::Created(op),
                Entry::ErasedOp(op) => Change::Erased(op),
                Entry::MovedOp(op, _) => Change::Moved(op),
                Entry::Operand { slot, value, .. } => {
                    Change::OperandReplaced(self.operands.links[slot as usize].user, value)
                }
                Entry::Successor { slot, .. } => {
                    Change::Modified(self.successors.links[slot as usize].user)
                }
                Entry::Operands(op, _)
                | Entry::Properties { op, .. }
                | Entry::Attributes(op, _) => Change::Modified(op),
                Entry::Type(value, _) => match self.value_def(value) {
                    ValueDef::Result(op, _) => Change::Modified(op),
                    ValueDef::Argument(..) => return None,
                },
                _ => return None,
            })
        })
    }

    fn undo(&mut self, entry: Entry) {
        match entry {
            Entry::CreatedOp(op) => self.uncreate_op(op),
            Entry::CreatedBlock(block) => self.uncreate_block(block),
            Entry::CreatedRegion(region) => drop(self.regions.remove(region)),
            Entry::ErasedOp(op) => {
                self.op_data_mut(op).erased = false;
                self.relink_successors(self.structure(op).successors);
                self.relink_operands(self.op_data(op).operands);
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
            Entry::Attributes(op, old) => self.op_data_mut(op).attributes = old,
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

    fn uncreate_op(&mut self, op: Op) {
        self.unlink_op(op);
        self.drop_uses(op);
        let structure = self.structure(op);
        let data = self.ops.remove(op).expect("the journal is undone in order");
        self.operands.truncate(data.operands.start);
        self.values.truncate(data.results.start as usize);
        self.properties.truncate(data.properties_start as usize);
        if data.structure != 0 {
            self.structures.pop();
            self.successors.truncate(structure.successors.start);
            for region in self.owned_regions.drain(structure.regions.range()) {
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
