//! One module's operations, blocks, regions and values.
//!
//! Invariants:
//! - Operands, results, properties and successors are stored in pools that only grow, except that
//!   undoing an edit releases the entries it added.
//! - Every edit is made of the primitives in `create`, `edit` and `layout`. Each primitive records
//!   one journal entry, which `journal` can undo.
//! - An operation points to an `OpList`, not to its block. Splitting or merging blocks swaps their
//!   lists, so only the operations of the smaller half need updating.

mod arena;
mod clone;
mod copy;
mod create;
mod edit;
mod journal;
mod layout;
#[cfg(target_os = "linux")]
mod prefault;
mod prefetch;
mod read;
#[cfg(test)]
mod tests;
mod uses;
mod walk;
pub(crate) mod watch;
mod written;

use std::num::NonZeroU32;
use std::ops::{Deref, Range};
use std::sync::Arc;

pub use arena::Op;
use arena::{OpArena, OpData, Slot};
pub use clone::ValueMap;
pub(crate) use copy::Copier;
pub use create::OpParts;
use journal::Journal;
pub use journal::{Change, Snapshot};
pub use layout::{BlockPoint, InsertPoint};
use prefetch::looking_ahead;
use slotmap::{Key, SlotMap};
use smallvec::SmallVec;
pub use uses::Use;
use uses::UsePool;
pub use watch::{Asked, watch};

use crate::builtin::ModuleOp;
use crate::groups::surroundings::Surroundings;
use crate::{Attr, Context, Location, Name, OpKind, OpName, Type};

slotmap::new_key_type! {
    /// A list of operations, with arguments.
    pub struct Block;
    /// A list of blocks, owned by an operation.
    pub struct Region;
}

macro_rules! indexed {
    ($($key:ident)*) => {$(
        impl $key {
            /// Returns a small dense index, for side tables. Indices are reused after erasure, so
            /// they must not decide the order of any output.
            #[inline]
            pub fn index(self) -> usize {
                self.data().as_ffi() as u32 as usize
            }
        }
    )*};
}
indexed!(Block Region);

/// An operation's result or a block's argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value(NonZeroU32);

impl Value {
    #[inline]
    fn at(index: u32) -> Value {
        Value(NonZeroU32::MIN.saturating_add(index))
    }

    /// The result `count` places after this one, of the same operation.
    #[inline]
    pub(crate) fn later_result(self, count: u32) -> Value {
        Value(self.0.saturating_add(count))
    }

    /// Returns a dense index below [`Module::value_bound`], for side tables. It must not decide the
    /// order of any output.
    #[inline]
    pub fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

/// The definition of a [`Value`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueDef {
    /// The result of this operation at this index.
    Result(Op, usize),
    /// The argument of this block at this index.
    Argument(Block, usize),
}

/// A range of an operation's results. It does not borrow the module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Results(Span);

impl Results {
    /// The number of results.
    #[inline]
    pub fn len(self) -> usize {
        self.0.len as usize
    }

    /// Whether the range is empty.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.0.len == 0
    }

    /// The result at `index`. Panics if it is out of range.
    #[inline]
    #[track_caller]
    pub fn get(self, index: usize) -> Value {
        assert!(index < self.len(), "there is no result {index} among {}", self.len());
        Value::at(self.0.start + index as u32)
    }

    /// Iterates over the results.
    #[inline]
    pub fn iter(self) -> impl DoubleEndedIterator<Item = Value> + ExactSizeIterator + Clone {
        (self.0.start..self.0.start + self.0.len).map(Value::at)
    }

    /// Collects the results into a vector.
    pub fn to_vec(self) -> SmallVec<[Value; 4]> {
        self.iter().collect()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Span {
    start: u32,
    len: u32,
}

impl Span {
    /// The `len` items that are about to be pushed on a pool of `start` items.
    #[inline]
    fn new(start: usize, len: usize) -> Span {
        assert!(start + len < 1 << 30, "a module holds fewer than 2^30 of anything");
        Span { start: start as u32, len: len as u32 }
    }

    #[inline]
    fn range(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }
}

/// The value of `OpData::list` for an operation that is in no block.
const DETACHED: u32 = u32::MAX;

/// The parts that most operations lack, stored separately to keep `OpData` small.
#[derive(Clone, Copy)]
struct Extra {
    successors: Span,
    regions: Span,
    attributes: Attr,
}

#[derive(Clone, Copy)]
struct OpList {
    block: Block,
    first: Option<Slot>,
    last: Option<Slot>,
}

#[derive(Clone)]
struct BlockData {
    list: u32,
    first_use: u32,
    region: Option<Region>,
    previous: Option<Block>,
    next: Option<Block>,
    arguments: SmallVec<[Value; 2]>,
}

#[derive(Clone, Default)]
struct RegionData {
    owner: Option<Op>,
    first: Option<Block>,
    last: Option<Block>,
}

#[derive(Clone, Copy)]
struct ValueData {
    ty: Type,
    first_use: u32,
    owner: PackedOwner,
}

#[derive(Clone, Copy)]
enum Owner {
    Op(Slot),
    /// Index in `Module::arguments`.
    Argument(u32),
}

/// An [`Owner`] in 32 bits. The two highest bits mark an argument and the result of a constant.
#[derive(Clone, Copy)]
struct PackedOwner(u32);

impl PackedOwner {
    const ARGUMENT: u32 = 1 << 31;
    const CONSTANT: u32 = 1 << 30;

    #[inline]
    fn op(slot: Slot, is_constant: bool) -> PackedOwner {
        PackedOwner(slot.index() as u32 | if is_constant { PackedOwner::CONSTANT } else { 0 })
    }

    fn argument(index: u32) -> PackedOwner {
        PackedOwner(index | PackedOwner::ARGUMENT)
    }

    #[inline]
    fn get(self) -> Owner {
        match self.0.checked_sub(PackedOwner::ARGUMENT) {
            Some(index) => Owner::Argument(index),
            None => Owner::Op(Slot::at(self.0 & !PackedOwner::CONSTANT)),
        }
    }

    /// Folds ask this of most operands, and it saves them reading the operation.
    #[inline]
    fn is_constant(self) -> bool {
        self.0 & PackedOwner::CONSTANT != 0
    }
}

#[derive(Clone, Copy)]
struct ArgumentData {
    block: Block,
    index: u32,
    location: Location,
}

/// A `builtin.module` and everything in it.
///
/// A module dereferences to its [`Context`], so types and attributes can be created and read
/// through it. Methods that take an operation also accept a typed view of one.
#[derive(Clone)]
pub struct Module {
    context: Arc<Context>,
    root: Op,
    ops: OpArena,
    blocks: SlotMap<Block, BlockData>,
    regions: SlotMap<Region, RegionData>,
    lists: Vec<OpList>,
    values: Vec<ValueData>,
    arguments: Vec<ArgumentData>,
    operands: UsePool<Value>,
    successors: UsePool<Block>,
    properties: Vec<Option<Attr>>,
    extras: Vec<Extra>,
    owned_regions: Vec<Region>,
    journal: Journal,
    #[cfg(target_os = "linux")]
    growth: prefault::Growth,
    /// The text inside the file's `{-# ... #-}` section, which `dense_resource` attributes refer
    /// to.
    pub(crate) resources: Option<Name>,
    pub(crate) written: written::Written,
    /// Describes the rest of the whole module, if this module holds only one group of its
    /// operations.
    pub(crate) surroundings: Option<Box<Surroundings>>,
}

impl Module {
    /// Creates an empty `builtin.module`.
    pub fn new(context: Arc<Context>) -> Module {
        let mut module = Module::without_root(context);
        module.create_root();
        module
    }

    fn without_root(context: Arc<Context>) -> Module {
        Module {
            context,
            root: Op::STALE,
            ops: OpArena::default(),
            blocks: SlotMap::with_key(),
            regions: SlotMap::with_key(),
            lists: Vec::new(),
            values: Vec::new(),
            arguments: Vec::new(),
            operands: UsePool::new(),
            successors: UsePool::new(),
            properties: Vec::new(),
            extras: Vec::new(),
            owned_regions: Vec::new(),
            journal: Journal::default(),
            #[cfg(target_os = "linux")]
            growth: prefault::Growth::default(),
            resources: None,
            written: written::Written::default(),
            surroundings: None,
        }
    }

    fn create_root(&mut self) {
        let (successors, regions) = Default::default();
        self.extras.push(Extra { successors, regions, attributes: Attr::EMPTY_DICTIONARY });
        let region = self.create_region();
        self.append_block(region, &[]);
        let name = self.op_name_of(ModuleOp::DEFINITION);
        let parts = OpParts { regions: &[region], ..OpParts::new(name, Location::UNKNOWN) };
        self.root = self.create_op(&parts, None);
    }

    /// Returns an empty module that reuses the memory of the largest pools. All handles become
    /// invalid.
    pub(crate) fn emptied(self) -> Module {
        let mut module = Module {
            ops: self.ops.emptied(),
            lists: emptied(self.lists),
            values: emptied(self.values),
            arguments: emptied(self.arguments),
            operands: self.operands.emptied(),
            successors: self.successors.emptied(),
            properties: emptied(self.properties),
            extras: emptied(self.extras),
            blocks: SlotMap::with_capacity_and_key(self.blocks.capacity()),
            journal: self.journal.emptied(),
            ..Module::without_root(self.context)
        };
        module.create_root();
        module
    }

    /// Moves each of the largest pools into the allocation of `spare`, if that one is larger.
    /// Handles stay valid.
    #[doc(hidden)]
    pub fn take_room(&mut self, spare: Module) {
        self.ops.take_room(spare.ops);
        take_room(&mut self.values, spare.values);
        take_room(&mut self.operands.targets, spare.operands.targets);
        take_room(&mut self.operands.links, spare.operands.links);
        take_room(&mut self.properties, spare.properties);
        take_room(&mut self.extras, spare.extras);
    }

    /// The context that owns the module's types and attributes.
    #[inline]
    pub fn context(&self) -> &Arc<Context> {
        &self.context
    }

    /// The outermost operation.
    #[inline]
    pub fn root(&self) -> Op {
        self.root
    }

    /// The block of the outermost operation.
    pub fn body(&self) -> Block {
        self.first_block(self.region(self.root, 0)).expect("a module has one block")
    }

    /// Makes `op`, a `builtin.module` in the body, the root operation, and erases everything else.
    pub(crate) fn promote_to_root(&mut self, op: Op) {
        assert!(!self.journal.is_recording(), "a change of root cannot be rolled back");
        self.detach_op(op);
        let old = std::mem::replace(&mut self.root, op);
        self.erase_op(old);
    }

    /// Whether an edit made now could be rolled back.
    pub(crate) fn has_open_snapshot(&self) -> bool {
        self.journal.is_recording()
    }

    /// One more than the highest [`Value::index`].
    pub fn value_bound(&self) -> usize {
        self.values.len()
    }

    /// An exclusive upper bound on [`Op::index`].
    pub fn op_bound(&self) -> usize {
        self.ops.bound()
    }

    /// An exclusive upper bound on [`Block::index`].
    pub fn block_bound(&self) -> usize {
        self.blocks.capacity() + 1
    }

    /// The number of operations, including detached ones.
    pub fn op_count(&self) -> usize {
        self.ops.len()
    }

    /// The distinct names of the module's operations, including detached ones, in unspecified
    /// order.
    pub fn op_names(&self) -> impl Iterator<Item = OpName> {
        let counts = self.ops.counts().iter().zip(0..);
        counts.filter(|&(&count, _)| count > 0).map(|(_, index)| OpName::at(index))
    }

    #[inline]
    #[track_caller]
    fn op_data(&self, op: Op) -> &OpData {
        self.ops.get(op).unwrap_or_else(|| stale("operation"))
    }

    #[inline]
    fn op_data_mut(&mut self, op: Op) -> &mut OpData {
        self.ops.get_mut(op).unwrap_or_else(|| stale("operation"))
    }

    #[inline]
    #[track_caller]
    fn block_data(&self, block: Block) -> &BlockData {
        self.blocks.get(block).unwrap_or_else(|| stale("block"))
    }

    #[inline]
    fn block_data_mut(&mut self, block: Block) -> &mut BlockData {
        self.blocks.get_mut(block).unwrap_or_else(|| stale("block"))
    }

    #[inline]
    fn region_data(&self, region: Region) -> &RegionData {
        self.regions.get(region).unwrap_or_else(|| stale("region"))
    }

    #[inline]
    fn value_data(&self, value: Value) -> &ValueData {
        self.values.get(value.index()).unwrap_or_else(|| stale("value"))
    }

    #[inline]
    fn value_data_mut(&mut self, value: Value) -> &mut ValueData {
        self.values.get_mut(value.index()).unwrap_or_else(|| stale("value"))
    }

    #[inline]
    fn extra(&self, op: Op) -> Option<&Extra> {
        let index = self.op_data(op).extra as usize;
        (index != 0).then(|| looking_ahead(&self.extras[index]))
    }

    /// The slot of `op`, which must exist.
    #[inline]
    #[track_caller]
    fn slot(&self, op: Op) -> Slot {
        self.op_data(op);
        op.slot()
    }
}

fn emptied<T>(mut pool: Vec<T>) -> Vec<T> {
    pool.clear();
    pool
}

fn take_room<T>(pool: &mut Vec<T>, spare: Vec<T>) {
    if spare.capacity() > pool.capacity() {
        let mut old = std::mem::replace(pool, emptied(spare));
        pool.append(&mut old);
    }
}

#[cold]
#[inline(never)]
fn stale(what: &str) -> ! {
    panic!(
        "stale handle: this {what} was erased or rolled back, or belongs to another module; \
         look it up again after a pass or rollback (`Module::is_live` tests an operation)"
    )
}

impl Deref for Module {
    type Target = Context;

    #[inline]
    fn deref(&self) -> &Context {
        &self.context
    }
}

impl std::fmt::Debug for Module {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Module").field("ops", &self.ops.len()).finish_non_exhaustive()
    }
}
