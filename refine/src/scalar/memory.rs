//! Memory as blocks of bytes. Each byte has a tag that says what kind of data it holds.
//!
//! Block numbers are never reused, so a dangling pointer never becomes valid again.

use std::collections::VecDeque;
use std::ops::Range;

use pebble_ir::meaning::code::{Address, Storage};
use rustc_hash::FxHashMap;

use super::lifetimes::{WILD, WILD_ACCESS};

pub const DEFINED: u8 = 0;
// A tag from 1 to 7 marks the last byte of an integer that uses only that many of its bits.
pub const POISON: u8 = 8;
pub const UNINITIALIZED: u8 = 9;
/// A byte of a pointer's offset. The low bits of the tag hold a part of the block number.
pub const POINTER: u8 = 0x80;
const POINTER_START: u8 = 0x40;
const BLOCK_BITS_PER_TAG: usize = 6;

/// How many freed blocks are remembered, so that a use after free gets a precise message.
const REMEMBERED_BLOCKS: usize = 1 << 16;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Block {
    pub number: u64,
    start: usize,
    pub size: u64,
    pub align: u64,
    pub storage: Storage,
    pub access: Access,
    /// Whether a pointer to it has been stored or has otherwise escaped.
    pub is_shown: bool,
    /// Its address, once that is observed or given.
    pub address: Option<u64>,
}

/// What may be done with the bytes of a block.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Access {
    Writable,
    Constant,
    Suspended,
    Freed,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Memory {
    /// The live blocks that are not on the heap, by increasing number. The null block is not
    /// included.
    blocks: Vec<Block>,
    heap: FxHashMap<u64, Block>,
    /// The blocks of `heap` that are freed, oldest first.
    freed: VecDeque<u64>,
    /// The start positions of the unused ranges of `bytes`, keyed by length.
    gaps: FxHashMap<usize, Vec<usize>>,
    /// Whether a block has been discarded for a reason other than its function returning.
    has_forgotten: bool,
    pub bytes: Vec<u8>,
    pub tags: Vec<u8>,
    last_number: u64,
}

/// What a load finds.
pub enum Loaded<T> {
    Value(T),
    Poison,
    Undef,
    /// A pointer read as an integer, or the reverse. Holds one of the possible values.
    Punned(T),
}

impl Memory {
    /// Reserves `size` more bytes. Returns `None` if the system is out of memory.
    pub fn reserve(&mut self, size: u64) -> Option<()> {
        let size = usize::try_from(size).ok()?;
        self.bytes.try_reserve(size).and_then(|()| self.tags.try_reserve(size)).ok()
    }

    /// Adds an uninitialized block and returns its number.
    pub fn allocate(&mut self, size: u64, align: u64, storage: Storage) -> u64 {
        self.last_number += 1;
        let (number, len) = (self.last_number, capacity(size, storage));
        let start = self.gaps.get_mut(&len).and_then(Vec::pop).unwrap_or(self.bytes.len());
        if start == self.bytes.len() {
            self.bytes.resize(start + len, 0);
            self.tags.resize(start + len, UNINITIALIZED);
        } else {
            self.fill(start..start + len, 0, UNINITIALIZED);
        }
        let (access, is_shown, address) = (Access::Writable, false, None);
        let block = Block { number, start, size, align, storage, access, is_shown, address };
        if storage.is_local() {
            self.blocks.push(block);
        } else {
            self.heap.insert(number, block);
        }
        number
    }

    fn release(&mut self, block: Block) {
        let len = capacity(block.size, block.storage);
        if len > 0 && block.start + len == self.bytes.len() {
            self.bytes.truncate(block.start);
            self.tags.truncate(block.start);
        } else if len > 0 {
            self.gaps.entry(len).or_default().push(block.start);
        }
    }

    /// The number of blocks that are not on the heap.
    pub fn block_count(&self) -> usize {
        self.blocks.len()
    }

    /// The blocks that are not on the heap, oldest first.
    pub fn stack(&self) -> &[Block] {
        &self.blocks
    }

    pub fn has_heap(&self) -> bool {
        !self.heap.is_empty()
    }

    pub fn is_heap(&self, number: u64) -> bool {
        self.heap.contains_key(&number)
    }

    /// The bytes in use, counting each block's own record.
    pub fn used(&self) -> u64 {
        (self.bytes.len() + size_of::<Block>() * (self.blocks.len() + self.heap.len())) as u64
    }

    /// Releases all but the first `count` blocks of the stack.
    pub fn truncate(&mut self, count: usize) {
        while self.blocks.len() > count {
            self.blocks.pop().into_iter().for_each(|block| self.release(block));
        }
    }

    /// Like `truncate`, for blocks whose function has not returned yet.
    pub fn unwind(&mut self, count: usize) {
        self.truncate(count);
        self.has_forgotten = true;
    }

    /// Frees a live heap block.
    pub fn free(&mut self, number: u64) {
        let Some(block) = self.heap.get_mut(&number) else { return };
        block.access = Access::Freed;
        let block = *block;
        self.release(block);
        self.freed.push_back(number);
        if self.freed.len() > REMEMBERED_BLOCKS {
            self.freed.pop_front().and_then(|oldest| self.heap.remove(&oldest));
            self.has_forgotten = true;
        }
    }

    /// Whether [`rewind`](Self::rewind) would undo everything except writes to the blocks that it
    /// keeps.
    pub fn can_rewind(&self) -> bool {
        !self.has_heap()
            && !self.has_forgotten
            && !self.blocks.iter().any(|it| it.address.is_some())
    }

    /// Keeps only the first `count` blocks, which must never have been freed, and restarts block
    /// numbering after them.
    pub fn rewind(&mut self, count: usize) {
        self.truncate(count);
        self.last_number = count as u64;
    }

    pub fn make_constant(&mut self, number: u64) {
        self.blocks[number as usize - 1].access = Access::Constant;
    }

    #[inline]
    pub fn block(&self, number: u64) -> Option<&Block> {
        // Fast path: until a block is released, the number of each block gives its position.
        let direct = self.blocks.get((number as usize).wrapping_sub(1));
        let found =
            direct.filter(|block| block.number == number).or_else(|| self.heap.get(&number));
        found.or_else(|| Some(&self.blocks[self.position(number)?]))
    }

    pub fn block_mut(&mut self, number: u64) -> Option<&mut Block> {
        match self.position(number) {
            Some(position) => Some(&mut self.blocks[position]),
            None => self.heap.get_mut(&number),
        }
    }

    /// The position of a block in the [`stack`](Self::stack).
    pub fn position(&self, number: u64) -> Option<usize> {
        self.blocks.binary_search_by_key(&number, |block| block.number).ok()
    }

    /// Returns the storage range of the `len` bytes at `at`, or why accessing them is undefined
    /// behavior.
    #[inline]
    pub fn range(
        &self,
        at: Address<u64>,
        len: u64,
        write: bool,
    ) -> Result<Range<usize>, &'static str> {
        match self.block(at.block) {
            _ if len == 0 => Ok(0..0),
            None if at.block == 0 => Err("memory is accessed through a null pointer"),
            None if at.block == WILD => Err(WILD_ACCESS),
            None if self.has_forgotten => Err("memory is accessed after its lifetime has ended"),
            None => Err("memory is accessed after its function has returned"),
            Some(Block { access: Access::Freed, .. }) => {
                Err("memory is accessed after it is freed")
            }
            Some(block) if at.offset > block.size || len > block.size - at.offset => {
                Err("memory is accessed out of bounds")
            }
            Some(Block { access: Access::Constant, .. }) if write => {
                Err("constant memory is written")
            }
            Some(Block { access: Access::Suspended, .. }) if write => {
                Err("memory is written outside its lifetime")
            }
            Some(block) => {
                let start = block.start + at.offset as usize;
                Ok(start..start + len as usize)
            }
        }
    }

    /// Returns the storage range of a whole live block.
    pub fn whole(&self, number: u64) -> Range<usize> {
        self.block(number).map_or(0..0, |block| block.start..block.start + block.size as usize)
    }

    /// Loads an integer of 1 to 8 bytes, if the access is valid and all bytes are plain data.
    #[inline]
    pub fn plain_load(&self, at: Address<u64>, len: u8) -> Option<u64> {
        let range = self.range(at, len.into(), false).ok()?;
        (read_word(&self.tags[range.clone()]) == 0).then(|| read_word(&self.bytes[range]))
    }

    /// Stores an integer of 1 to 8 bytes, unless that is undefined behavior.
    #[inline]
    pub fn plain_store(&mut self, at: Address<u64>, len: u8, value: u64) -> Option<()> {
        let range = self.range(at, len.into(), true).ok()?;
        write_word(&mut self.bytes[range.clone()], value);
        write_word(&mut self.tags[range], 0);
        Some(())
    }

    /// Reads the bytes of an integer of `width` bits.
    pub fn load_integer(&self, range: Range<usize>, width: u32) -> Loaded<&[u8]> {
        let (bytes, tags) = (&self.bytes[range.clone()], &self.tags[range]);
        let (&last, rest) = tags.split_last().expect("an integer has a byte");
        if last == (width % 8) as u8 && rest.iter().all(|&tag| tag == DEFINED) {
            Loaded::Value(bytes)
        } else if tags.contains(&POISON) {
            Loaded::Poison
        } else if tags.iter().any(|&tag| tag >= POINTER) {
            Loaded::Punned(bytes)
        } else {
            Loaded::Undef
        }
    }

    pub fn store_integer(&mut self, range: Range<usize>, width: u32, words: &[u64]) {
        let bytes = words.iter().flat_map(|word| word.to_le_bytes());
        self.bytes[range.clone()].iter_mut().zip(bytes).for_each(|(to, byte)| *to = byte);
        self.tags[range.clone()].fill(DEFINED);
        self.tags[range.end - 1] = (width % 8) as u8;
    }

    pub fn load_pointer(&self, range: Range<usize>) -> Loaded<Address<u64>> {
        let (tags, offset) = (&self.tags[range.clone()], read_word(&self.bytes[range.clone()]));
        let part = |tag: u8| u64::from(tag & (POINTER_START - 1));
        let block = tags.iter().rev().fold(0, |high, &tag| high << BLOCK_BITS_PER_TAG | part(tag));
        let plain = Address { block: 0, offset };
        match self.load_integer(range, 64) {
            _ if *tags == pointer_tags(block) => Loaded::Value(Address { block, offset }),
            Loaded::Value(_) if offset == 0 => Loaded::Value(plain),
            Loaded::Value(_) | Loaded::Punned(_) => Loaded::Punned(plain),
            Loaded::Poison => Loaded::Poison,
            Loaded::Undef => Loaded::Undef,
        }
    }

    pub fn store_pointer(&mut self, range: Range<usize>, pointer: Address<u64>) {
        self.store_integer(range.clone(), 64, &[pointer.offset]);
        if (pointer.block, pointer.offset) != (0, 0) {
            self.tags[range].copy_from_slice(&pointer_tags(pointer.block));
            self.block_mut(pointer.block).into_iter().for_each(|it| it.is_shown = true);
        }
    }

    pub fn fill(&mut self, range: Range<usize>, byte: u8, tag: u8) {
        self.bytes[range.clone()].fill(byte);
        self.tags[range].fill(tag);
    }

    pub fn copy(&mut self, from: Range<usize>, to: usize) {
        self.bytes.copy_within(from.clone(), to);
        self.tags.copy_within(from, to);
    }

    /// Returns the bytes of `range` for printing. All of them must be defined.
    pub fn text(&self, range: Range<usize>) -> Result<&[u8], &'static str> {
        if self.tags[range.clone()].iter().any(|&tag| tag != DEFINED) {
            return Err("text in memory is poison or uninitialized");
        }
        Ok(&self.bytes[range])
    }

    /// The bytes at `at` before the first zero.
    pub fn c_string(&self, at: Address<u64>) -> Result<&[u8], &'static str> {
        let start = self.range(at, 1, false)?.start;
        let rest = &self.bytes[start..self.whole(at.block).end];
        let len =
            rest.iter().position(|&byte| byte == 0).ok_or("a string has no zero at its end")?;
        Ok(&self.text(start..start + len + 1)?[..len])
    }
}

/// Returns the storage size of a block. Heap sizes are rounded up by at most an eighth, so that
/// freed ranges are more likely to be reused.
fn capacity(size: u64, storage: Storage) -> usize {
    let step = if storage == Storage::Heap { (size.next_power_of_two() / 16).max(1) } else { 1 };
    size.next_multiple_of(step) as usize
}

fn pointer_tags(block: u64) -> [u8; 8] {
    std::array::from_fn(|index| {
        let part = (block >> (index * BLOCK_BITS_PER_TAG)) as u8 & (POINTER_START - 1);
        POINTER | if index == 0 { POINTER_START } else { 0 } | part
    })
}

/// The little-endian number in at most 8 bytes.
#[inline]
pub fn read_word(bytes: &[u8]) -> u64 {
    match bytes.try_into() {
        Ok(word) => u64::from_le_bytes(word),
        Err(_) => bytes.iter().rev().fold(0, |high, &byte| high << 8 | u64::from(byte)),
    }
}

#[inline]
fn write_word(bytes: &mut [u8], word: u64) {
    match <&mut [u8; 8]>::try_from(&mut *bytes) {
        Ok(whole) => *whole = word.to_le_bytes(),
        Err(_) => bytes.iter_mut().zip(word.to_le_bytes()).for_each(|(to, byte)| *to = byte),
    }
}
