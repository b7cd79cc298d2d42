//! The lifetimes and addresses of memory blocks.

use pebble_ir::meaning::code::{ADDRESS_SHIFT, Address, Extent, Lifetime, Storage};

use super::Machine;
use super::memory::{Access, Block, POISON, UNINITIALIZED};
use crate::outcome::{ADDRESS_IS_OBSERVED, FOREIGN_LIFETIME, POINTER_FROM_INTEGER};
use crate::{Base, End};

/// The block number of a pointer made from an integer that is not the address of a known block. The
/// integer is the pointer's offset. There may be memory at that address, so the pointer can be
/// passed around, but nothing is known about that memory.
pub(super) const WILD: u64 = 1 << 47;
pub(super) const WILD_ACCESS: &str =
    "memory is accessed at an address outside of any known allocation";

/// Returns the address that a block gets when its address is observed. It has only the required
/// alignment, which is the hardest case for code that aligns a pointer itself.
fn start(block: &Block) -> u64 {
    block.address.unwrap_or((block.number << ADDRESS_SHIFT) + block.align % (1 << ADDRESS_SHIFT))
}

impl Machine<'_> {
    /// Allocates a block for the running function, and returns its number.
    pub(super) fn make_block(
        &mut self,
        size: u64,
        align: u64,
        storage: Storage,
    ) -> Result<u64, End> {
        // A loop that saves and restores the stack must not make it grow.
        let top = self.memory.stack()[self.frame().blocks..].last();
        if let Some(top) = top.filter(|top| [top.storage, storage] == [Storage::Mark; 2]) {
            return Ok(top.number);
        }
        // Each byte also needs a tag.
        self.make_room(size.saturating_mul(2), storage)?;
        self.charge(size);
        // The next step would hit the step limit anyway, so skip the allocation.
        if self.fuel == 0 {
            return Err(self.out_of_steps());
        }
        self.note_bulk(size);
        self.allocate(size, align, storage)
    }

    pub(super) fn change_lifetime(
        &mut self,
        change: Lifetime,
        at: Address<u64>,
    ) -> Result<(), End> {
        let position = self.memory.position(at.block).filter(|&it| it >= self.frame().blocks);
        let own =
            position.filter(|_| at.offset == 0).map(|it| (it, self.memory.stack()[it].storage));
        match (change, own) {
            (Lifetime::Free, _) => return self.free(at),
            (Lifetime::Unwind, Some((position, Storage::Mark))) => self.memory.unwind(position + 1),
            (Lifetime::Suspend, Some((_, Storage::Stack))) => {
                self.restart(at.block, Access::Suspended, POISON)
            }
            (Lifetime::Resume, Some((_, Storage::Stack))) => {
                self.restart(at.block, Access::Writable, UNINITIALIZED)
            }
            _ => self.doubt = Some(FOREIGN_LIFETIME),
        }
        Ok(())
    }

    fn restart(&mut self, number: u64, access: Access, tag: u8) {
        let range = self.memory.whole(number);
        self.charge_memory(range.len() as u64);
        self.memory.fill(range, 0, tag);
        if let Some(block) = self.memory.block_mut(number) {
            block.access = access;
        }
    }

    pub(super) fn free(&mut self, at: Address<u64>) -> Result<(), End> {
        match self.memory.block(at.block) {
            _ if (at.block, at.offset) == (0, 0) => {}
            _ if at.block == WILD => self.doubt = Some(POINTER_FROM_INTEGER),
            Some(Block { access: Access::Freed, .. }) => {
                return Err(self.undefined("memory is freed twice"));
            }
            Some(Block { storage: Storage::Heap, .. }) if at.offset == 0 => {
                self.memory.free(at.block)
            }
            Some(_) if at.offset == 0 && self.is_callers_heap(at.block) => {
                self.memory.block_mut(at.block).into_iter().for_each(|it| it.access = Access::Freed)
            }
            _ => {
                return Err(
                    self.undefined("what is freed is not the start of a live block of the heap")
                );
            }
        }
        Ok(())
    }

    pub(super) fn address_of(&mut self, at: Address<u64>) -> u64 {
        let base = match self.memory.block_mut(at.block) {
            _ if matches!(at.block, 0 | WILD) => return at.offset,
            Some(block) => *block.address.insert(start(block)),
            None => {
                self.doubt = Some(ADDRESS_IS_OBSERVED);
                at.block << ADDRESS_SHIFT
            }
        };
        self.footnotes.saw_address |= !self.has_given_address(at.block);
        self.footnotes.is_obscured = true;
        base.wrapping_add(at.offset)
    }

    /// Whether the address of `block` is an input, and not the compiler's choice.
    fn has_given_address(&self, block: u64) -> bool {
        let program = self.routine.program();
        let symbol = program.symbol_at(block).map(|id| program.symbol(id));
        let exported = symbol.filter(|it| it.linking.is_exported && it.linking.has_identity);
        let base = exported.map(|it| Base::Symbol(it.name.as_str().into()));
        let base = base.as_ref().or(self.buffer(block));
        self.scene.zip(base).is_some_and(|(scene, base)| scene.blocks.contains_key(base))
    }

    /// Returns two words that compare in the same way as the pointers `a` and `b`.
    pub(super) fn comparable(&mut self, [a, b]: [Address<u64>; 2], is_equality: bool) -> [u64; 2] {
        let size = |at: Address<u64>| self.memory.block(at.block).map_or(0, |it| it.size);
        let is_within = |at: Address<u64>| at.block != WILD && at.offset <= size(at);
        let is_null = |at: Address<u64>| (at.block, at.offset) == (0, 0);
        let is_distinct = |at: Address<u64>| {
            let access = self.memory.block(at.block).map(|it| it.access);
            matches!(access, Some(Access::Writable | Access::Constant))
                && self.routine.program().has_own_address(at.block, size(at))
                && (at.offset < size(at) || at.offset == 0)
        };
        if a.block == b.block && (is_equality || a == b || (is_within(a) && is_within(b))) {
            return [a.offset, b.offset];
        }
        if is_within(a) && is_within(b) && (is_null(a) || is_null(b)) {
            return [a, b].map(|at| u64::from(!is_null(at)));
        }
        if is_equality && is_distinct(a) && is_distinct(b) {
            return [0, 1];
        }
        [a, b].map(|at| self.address_of(at))
    }

    pub(super) fn pointer_at(&self, address: u64) -> Address<u64> {
        match self.memory.block(address >> ADDRESS_SHIFT).filter(|it| it.address.is_some()) {
            Some(block) => {
                Address { block: block.number, offset: address.wrapping_sub(start(block)) }
            }
            None if address == 0 => Address { block: 0, offset: 0 },
            None => Address { block: WILD, offset: address },
        }
    }

    pub(super) fn extent(&mut self, number: u64) -> Extent<u64> {
        if number == WILD {
            self.doubt = Some(POINTER_FROM_INTEGER);
        }
        let block = self.memory.block(number);
        let (align, skew) = match block {
            Some(&Block { address: Some(address), .. }) => (1 << ADDRESS_SHIFT, address),
            Some(block) => (block.align, 0),
            None => (u64::from(number != 0), 0),
        };
        let is_live = block.is_some_and(|it| it.access != Access::Freed).into();
        let is_fresh = block.is_some_and(|it| it.storage == Storage::Heap && !it.is_shown).into();
        Extent { size: block.map_or(0, |it| it.size), align, skew, is_live, is_fresh }
    }
}
