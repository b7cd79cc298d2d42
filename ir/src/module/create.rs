//! Creating and erasing operations, blocks and regions.

use smallvec::SmallVec;

use super::journal::Entry;
use super::uses::NO_USE;
use super::{
    Block, BlockData, BlockPoint, DETACHED, Extra, InsertPoint, Module, Op, OpData, OpList,
    PackedOwner, Region, RegionData, Slot, Span, Value, ValueData,
};
use crate::{Attr, Location, OpName, Type};

/// All the parts of an operation. Nothing is inferred or checked.
/// [`Builder::create`](crate::Builder::create) is the usual way to create an operation.
#[derive(Clone, Copy, Debug)]
pub struct OpParts<'a> {
    /// The operation's name.
    pub name: OpName,
    /// The source location.
    pub location: Location,
    /// The operands.
    pub operands: &'a [Value],
    /// The result types.
    pub result_types: &'a [Type],
    /// The properties, by slot. An unregistered operation has its whole `<{...}>` in slot 0.
    pub properties: &'a [Option<Attr>],
    /// The dictionary of the attributes that are not properties.
    pub attributes: Attr,
    /// The blocks that the operation may branch to.
    pub successors: &'a [Block],
    /// The regions, which must not have an owner yet.
    pub regions: &'a [Region],
}

impl OpParts<'_> {
    /// Returns the parts of an operation that has only a name and a location.
    #[inline]
    pub fn new(name: OpName, location: Location) -> Self {
        OpParts {
            name,
            location,
            operands: &[],
            result_types: &[],
            properties: &[],
            attributes: Attr::EMPTY_DICTIONARY,
            successors: &[],
            regions: &[],
        }
    }
}

impl Module {
    /// Creates an operation at `point`, or a detached operation if `point` is `None`.
    pub fn create_op(&mut self, parts: &OpParts<'_>, point: Option<InsertPoint>) -> Op {
        let (properties_start, properties_len) = self.push_properties(parts.name, parts.properties);
        let (list, previous, next) = point.map_or((DETACHED, None, None), |at| self.neighbors(at));
        let op = self.ops.insert(OpData {
            name: parts.name,
            list,
            previous,
            next,
            operands: Span::new(self.operands.links.len(), parts.operands.len()),
            results: Span::new(self.values.len(), parts.result_types.len()),
            location: parts.location,
            properties_start,
            properties_len,
            erased: false,
            extra: 0,
            version: 0,
        });
        let slot = op.slot();
        if list != DETACHED {
            match previous {
                Some(previous) => self.ops[previous].next = Some(slot),
                None => self.lists[list as usize].first = Some(slot),
            }
            match next {
                Some(next) => self.ops[next].previous = Some(slot),
                None => self.lists[list as usize].last = Some(slot),
            }
        }
        self.push_operands(slot, parts.operands);
        let owner = PackedOwner::op(slot, self.op_definition(parts.name).constant.is_some());
        for &ty in parts.result_types {
            self.values.push(ValueData { ty, first_use: NO_USE, owner });
        }
        if !parts.successors.is_empty()
            || !parts.regions.is_empty()
            || parts.attributes != Attr::EMPTY_DICTIONARY
        {
            self.push_extra(op, parts);
        }
        self.journal.record_creation(slot);
        #[cfg(target_os = "linux")]
        self.prefault_now_and_then();
        op
    }

    #[inline(never)]
    fn push_extra(&mut self, op: Op, parts: &OpParts<'_>) {
        let successors = self.push_successors(op.slot(), parts.successors);
        let regions = Span::new(self.owned_regions.len(), parts.regions.len());
        for &region in parts.regions {
            assert!(
                self.region_owner(region).is_none(),
                "a region has one owner: use `move_blocks`"
            );
            self.regions[region].owner = Some(op);
            self.owned_regions.push(region);
        }
        self.ops[op.slot()].extra = self.extras.len() as u32;
        self.extras.push(Extra { successors, regions, attributes: parts.attributes });
    }

    /// Stores `properties` in normal form, so that equal operations store equal slices.
    #[inline]
    pub(super) fn push_properties(
        &mut self,
        name: OpName,
        properties: &[Option<Attr>],
    ) -> (u32, u8) {
        let start = self.properties.len() as u32;
        (start, if properties.is_empty() { 0 } else { self.push_normalized(name, properties) })
    }

    #[inline(never)]
    fn push_normalized(&mut self, name: OpName, properties: &[Option<Attr>]) -> u8 {
        let defaults = self.context.op_layout(name).map_or(&[][..], |layout| &layout.defaults);
        let (start, mut len) = (self.properties.len(), 0);
        for (slot, property) in properties.iter().enumerate() {
            let stored = property.filter(|_| Some(property) != defaults.get(slot));
            self.properties.push(stored);
            len = if stored.is_some() { slot + 1 } else { len };
        }
        self.properties.truncate(start + len);
        Span::new(start, len).len as u8
    }

    /// Creates a region without an owner.
    pub fn create_region(&mut self) -> Region {
        let region = self.regions.insert(RegionData::default());
        self.journal.record(Entry::CreatedRegion(region));
        region
    }

    /// Creates a detached block. Its arguments have the given types and an unknown location.
    pub fn create_block(&mut self, argument_types: &[Type]) -> Block {
        let block = self.blocks.insert(BlockData {
            list: Span::new(self.lists.len(), 1).start,
            first_use: NO_USE,
            region: None,
            previous: None,
            next: None,
            arguments: SmallVec::new(),
        });
        self.lists.push(OpList { block, first: None, last: None });
        self.journal.record(Entry::CreatedBlock(block));
        for &ty in argument_types {
            self.add_argument(block, ty, Location::UNKNOWN);
        }
        block
    }

    /// Creates a block at `point`.
    pub fn insert_block(&mut self, point: BlockPoint, argument_types: &[Type]) -> Block {
        let block = self.create_block(argument_types);
        // Undoing the creation also unlinks the block, so this needs no journal entry.
        self.link_block(block, point);
        block
    }

    /// Creates a block at the end of `region`.
    pub fn append_block(&mut self, region: Region, argument_types: &[Type]) -> Block {
        self.insert_block(BlockPoint::End(region), argument_types)
    }

    /// Erases `op` and everything nested in it. Any remaining use of its results makes the module
    /// invalid.
    pub fn erase_op(&mut self, op: impl Into<Op>) {
        let op = op.into();
        let OpData { erased, extra, operands, list, previous, next, .. } = *self.op_data(op);
        // The common case, in which there is nothing to record and nothing is nested.
        if !erased && list != DETACHED && self.regions(op).is_empty() && self.journal.skip() {
            self.join(list, previous, next);
            self.unlink_operands(operands);
            if extra != 0 {
                self.unlink_successors(self.extras[extra as usize].successors);
            }
            return self.ops.remove(op.slot());
        }
        self.erase_nest(op);
    }

    #[inline(never)]
    fn erase_nest(&mut self, op: Op) {
        self.detach_op(op);
        for nested in self.walk(op).collect::<SmallVec<[Op; 8]>>() {
            self.retire(nested.slot());
        }
    }

    /// Erases `block` and its operations. Any remaining branch to it makes the module invalid.
    pub fn erase_block(&mut self, block: Block) {
        while let Some(op) = self.last_op(block) {
            self.erase_op(op);
        }
        self.detach_block(block);
        if self.journal.is_recording() {
            self.journal.record_erasure(Entry::ErasedBlock(block));
        } else {
            self.blocks.remove(block);
        }
    }

    #[inline]
    fn retire(&mut self, op: Slot) {
        let data = &mut self.ops[op];
        assert!(!data.erased, "this operation is erased already");
        data.erased = true;
        self.drop_uses(op);
        if self.journal.is_recording() {
            self.journal.record_erasure(Entry::ErasedOp(op));
        } else {
            self.free_op(op);
        }
    }

    #[inline]
    pub(super) fn drop_uses(&mut self, op: Slot) {
        let OpData { operands, extra, .. } = self.ops[op];
        self.unlink_operands(operands);
        self.unlink_successors(self.extras[extra as usize].successors);
    }

    /// Frees `op`, its regions and their blocks, but not the operations in those blocks.
    #[inline]
    pub(super) fn free_op(&mut self, op: Slot) {
        for slot in self.extras[self.ops[op].extra as usize].regions.range() {
            let mut next =
                self.regions.remove(self.owned_regions[slot]).and_then(|data| data.first);
            while let Some(block) = next {
                next = self.blocks.remove(block).and_then(|data| data.next);
            }
        }
        self.ops.remove(op);
    }
}
