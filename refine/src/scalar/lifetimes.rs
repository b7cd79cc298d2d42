//! The life of a block, and its address.

use pebble_ir::meaning::code::{ADDRESS_SHIFT, Address, Extent, Lifetime, Storage};

use super::Machine;
use super::memory::{Access, Block, POISON, UNINITIALIZED};
use crate::End;
use crate::outcome::{ADDRESS_IS_OBSERVED, FOREIGN_LIFETIME, POINTER_FROM_INTEGER};

/// The block of a pointer that is made from any other integer, which is then its offset. There may
/// be memory at that address, so the pointer can be carried along, but nothing is known of it.
pub(super) const WILD: u64 = 1 << 47;
pub(super) const WILD_ACCESS: &str = "memory is accessed at an address that no block has";

/// Where a block starts once its address is observed. It is aligned no more than it must be, which
/// is the hardest case for code that aligns a pointer itself.
fn start(block: &Block) -> u64 {
    (block.number << ADDRESS_SHIFT) + block.align % (1 << ADDRESS_SHIFT)
}

impl Machine<'_> {
    /// Makes a block for the running function, and gives its number.
    pub(super) fn make_block(
        &mut self,
        size: u64,
        align: u64,
        storage: Storage,
    ) -> Result<u64, End> {
        // A loop that marks and unwinds the stack must not grow it.
        let top = self.memory.stack()[self.frame().blocks..].last();
        if let Some(top) = top.filter(|top| [top.storage, storage] == [Storage::Mark; 2]) {
            return Ok(top.number);
        }
        // With its tags.
        self.make_room(size.saturating_mul(2), storage)?;
        self.charge(size);
        // The next step would end the run, so it is spared the work.
        if self.fuel == 0 {
            return Err(self.out_of_steps());
        }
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
        self.charge(range.len() as u64);
        self.memory.fill(range, 0, tag);
        if let Some(block) = self.memory.block_mut(number) {
            (block.access, block.is_shared) = (access, true);
        }
    }

    fn free(&mut self, at: Address<u64>) -> Result<(), End> {
        let buffers =
            self.first_buffer_block()..self.first_buffer_block() + self.buffers.len() as u64;
        match self.memory.block(at.block) {
            _ if (at.block, at.offset) == (0, 0) => {}
            // The caller may have had it from the heap.
            _ if at.block == WILD || buffers.contains(&at.block) => {
                self.doubt = Some(FOREIGN_LIFETIME)
            }
            Some(Block { access: Access::Freed, .. }) => {
                return Err(self.undefined("memory is freed twice"));
            }
            Some(Block { storage: Storage::Heap, .. }) if at.offset == 0 => {
                self.memory.free(at.block)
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
            Some(block) => {
                block.is_placed = true;
                start(block)
            }
            None => {
                self.doubt = Some(ADDRESS_IS_OBSERVED);
                at.block << ADDRESS_SHIFT
            }
        };
        (self.footnotes.saw_address, self.footnotes.is_obscured) = (true, true);
        base.wrapping_add(at.offset)
    }

    pub(super) fn pointer_at(&self, address: u64) -> Address<u64> {
        match self.memory.block(address >> ADDRESS_SHIFT).filter(|it| it.is_placed) {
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
        let (size, is_heap) = block.map_or((0, false), |it| (it.size, it.storage == Storage::Heap));
        let (align, skew) = match block {
            Some(block) if block.is_placed => (1 << ADDRESS_SHIFT, start(block)),
            Some(block) => (block.align, 0),
            None => (u64::from(number != 0), 0),
        };
        let is_shared = is_heap || block.is_some_and(|it| it.is_shared);
        let unique = !is_shared && self.routine.program().has_own_address(number, size);
        Extent { size, align, skew, unique: unique.into(), is_heap: is_heap.into() }
    }
}
