//! Blocks of bytes, with a tag beside each byte that says what it holds.
//!
//! Blocks are freed in the reverse of the order they were made in, and no number is used twice.

use std::ops::Range;

use pebble_ir::meaning::code::Address;

pub const DEFINED: u8 = 0;
// Tags 1 to 7 mark the last byte of an integer that has so many bits in it.
pub const POISON: u8 = 8;
pub const UNINITIALIZED: u8 = 9;
/// A byte of a pointer's offset. The low bits of the tag hold a part of the block number.
pub const POINTER: u8 = 0x80;
const POINTER_START: u8 = 0x40;
const BLOCK_BITS_PER_TAG: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Block {
    number: u64,
    start: usize,
    pub size: u64,
    pub align: u64,
    pub constant: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Memory {
    /// The live blocks, by increasing number. Null's is not among them.
    blocks: Vec<Block>,
    pub bytes: Vec<u8>,
    pub tags: Vec<u8>,
    last_number: u64,
}

/// What a load finds.
pub enum Loaded<T> {
    Value(T),
    Poison,
    Undef,
    /// A pointer read as an integer, or the reverse, with one value that this could give.
    Punned(T),
}

impl Memory {
    /// Makes room for `size` more bytes, unless the system has none.
    pub fn reserve(&mut self, size: u64) -> Option<()> {
        let size = usize::try_from(size).ok()?;
        self.bytes.try_reserve(size).and_then(|()| self.tags.try_reserve(size)).ok()
    }

    /// Adds an uninitialized block and gives its number.
    pub fn allocate(&mut self, size: u64, align: u64) -> u64 {
        self.last_number += 1;
        let start = self.bytes.len();
        self.blocks.push(Block { number: self.last_number, start, size, align, constant: false });
        self.bytes.resize(start + size as usize, 0);
        self.tags.resize(start + size as usize, UNINITIALIZED);
        self.last_number
    }

    pub fn block_count(&self) -> usize {
        self.blocks.len()
    }

    /// The bytes in use, counting each block's own record.
    pub fn used(&self) -> u64 {
        (self.bytes.len() + size_of_val(&self.blocks[..])) as u64
    }

    /// Frees all but the first `count` blocks.
    pub fn truncate(&mut self, count: usize) {
        if let Some(first) = self.blocks.get(count) {
            self.bytes.truncate(first.start);
            self.tags.truncate(first.start);
            self.blocks.truncate(count);
        }
    }

    /// Goes back to the first `count` blocks, which were never freed, and numbers on from them.
    pub fn rewind(&mut self, count: usize) {
        self.truncate(count);
        self.last_number = count as u64;
    }

    pub fn make_constant(&mut self, number: u64) {
        self.blocks[number as usize - 1].constant = true;
    }

    #[inline]
    pub fn block(&self, number: u64) -> Option<&Block> {
        // Until a block is freed, each is at the position of its number.
        let direct = self.blocks.get((number as usize).wrapping_sub(1));
        direct.filter(|block| block.number == number).or_else(|| {
            let index = self.blocks.binary_search_by_key(&number, |block| block.number);
            Some(&self.blocks[index.ok()?])
        })
    }

    /// Where the `len` bytes at `at` are kept, or why touching them is undefined behavior.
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
            None => Err("memory is accessed after its function has returned"),
            Some(block) if at.offset > block.size || len > block.size - at.offset => {
                Err("memory is accessed out of bounds")
            }
            Some(block) if write && block.constant => Err("constant memory is written"),
            Some(block) => {
                let start = block.start + at.offset as usize;
                Ok(start..start + len as usize)
            }
        }
    }

    /// Where all of a live block is kept.
    pub fn whole(&self, number: u64) -> Range<usize> {
        self.block(number).map_or(0..0, |block| block.start..block.start + block.size as usize)
    }

    /// The integer of 1 to 8 bytes at `at`, if nothing about it is out of the ordinary.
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

    /// The bytes of `range`, to be written out.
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
