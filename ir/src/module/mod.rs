//! One module's operations, blocks, regions and values.
//!
//! Invariants:
//! - Operands, results, properties and successors sit in pools that only grow, except that
//!   undoing an edit gives back what it took.
//! - Every edit is made of the primitives in `create`, `edit` and `layout`, each of which
//!   records one journal entry that `journal` knows how to undo.
//! - An operation points to an `OpList`, not to its block. Splitting and merging swap lists, and
//!   so relabel only the smaller half.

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
            /// A small dense number, for side tables. It is reused once this is erased, and must
            /// not decide the order of any output.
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

    /// A dense number below [`Module::value_bound`], for side tables. It must not decide the
    /// order of any output.
    #[inline]
    pub fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

/// What defines a [`Value`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueDef {
    /// It is this operation's result at this index.
    Result(Op, usize),
    /// It is this block's argument at this index.
    Argument(Block, usize),
}

/// Some of an operation's results. It does not borrow the module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Results(Span);

impl Results {
    /// How many there are.
    #[inline]
    pub fn len(self) -> usize {
        self.0.len as usize
    }

    /// Whether there are none.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.0.len == 0
    }

    /// The one at `index`.
    #[inline]
    #[track_caller]
    pub fn get(self, index: usize) -> Value {
        assert!(index < self.len(), "there is no result {index} among {}", self.len());
        Value::at(self.0.start + index as u32)
    }

    /// Each in turn.
    #[inline]
    pub fn iter(self) -> impl DoubleEndedIterator<Item = Value> + ExactSizeIterator + Clone {
        (self.0.start..self.0.start + self.0.len).map(Value::at)
    }

    /// All of them.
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
        assert!(start + len < 1 << 31, "a module holds fewer than 2^31 of anything");
        Span { start: start as u32, len: len as u32 }
    }

    #[inline]
    fn range(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }
}

/// In `OpData::list`, for an operation that is in no block.
const DETACHED: u32 = u32::MAX;

/// What most operations have none of.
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

/// An [`Owner`] in 32 bits, of which the highest says which kind it is.
#[derive(Clone, Copy)]
struct PackedOwner(u32);

impl PackedOwner {
    const ARGUMENT: u32 = 1 << 31;

    #[inline]
    fn new(owner: Owner) -> PackedOwner {
        PackedOwner(match owner {
            Owner::Op(slot) => slot.index() as u32,
            Owner::Argument(index) => index | PackedOwner::ARGUMENT,
        })
    }

    #[inline]
    fn get(self) -> Owner {
        self.0
            .checked_sub(PackedOwner::ARGUMENT)
            .map_or(Owner::Op(Slot::at(self.0)), Owner::Argument)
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
/// It dereferences to its [`Context`], so types and attributes are made and read through it.
/// Methods that take an operation also take a typed view of one.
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
    /// The inside of the file's `{-# ... #-}`, which `dense_resource` attributes refer to.
    pub(crate) resources: Option<Name>,
    /// The rest of the module, while this is one of its groups.
    pub(crate) surroundings: Option<Box<Surroundings>>,
}

impl Module {
    /// An empty `builtin.module`.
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

    /// An empty module that keeps the memory of the largest pools, and no handle's validity.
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

    /// Moves its largest pools into the memory of `spare`, where that has more room. Handles stay valid.
    #[doc(hidden)]
    pub fn take_room(&mut self, spare: Module) {
        self.ops.take_room(spare.ops);
        take_room(&mut self.values, spare.values);
        take_room(&mut self.operands.targets, spare.operands.targets);
        take_room(&mut self.operands.links, spare.operands.links);
        take_room(&mut self.properties, spare.properties);
        take_room(&mut self.extras, spare.extras);
    }

    /// The context that its types and attributes belong to.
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

    /// Makes `op`, a `builtin.module` in the body, the outermost one, and erases the rest.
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

    /// More than the highest [`Op::index`].
    pub fn op_bound(&self) -> usize {
        self.ops.bound()
    }

    /// More than the highest [`Block::index`].
    pub fn block_bound(&self) -> usize {
        self.blocks.capacity() + 1
    }

    /// How many operations there are, detached ones included.
    pub fn op_count(&self) -> usize {
        self.ops.len()
    }

    /// Each name that an operation has, detached ones included, in no order that means anything.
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
