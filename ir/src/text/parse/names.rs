//! A table by the names of values or blocks.
//!
//! Most names end in a counter. Ten names that differ only in their last digit share one hash
//! entry and lie side by side, so a huge function is read through a small, warm part of memory.
//! Nothing is removed: an entry says which region it belongs to, and is stale once that is closed.

use rustc_hash::FxHashMap;

#[derive(Default)]
pub(super) struct NameTable<'a, T> {
    /// Indices into `entries`, by the bytes of a short stem, and whether a digit follows.
    short: FxHashMap<u64, u32>,
    long: FxHashMap<(&'a [u8], bool), u32>,
    entries: Vec<T>,
}

impl<'a, T: Default + Clone> NameTable<'a, T> {
    /// The entry for the name `text[start..end]`, which is the default if it is new.
    #[inline]
    pub(super) fn entry(&mut self, text: &'a [u8], start: usize, end: usize) -> &mut T {
        let digit = text[end - 1].wrapping_sub(b'0');
        let is_numbered = digit < 10;
        let stem = &text[start..end - usize::from(is_numbered)];
        let next = self.entries.len() as u32;
        let first = match text[start..].first_chunk() {
            _ if stem.len() > 7 => *self.long.entry((stem, is_numbered)).or_insert(next),
            word => {
                let bytes = word.map_or_else(|| pack(stem), |&word| u64::from_le_bytes(word));
                let key = bytes & ((1 << (8 * stem.len())) - 1) | u64::from(is_numbered) << 56;
                *self.short.entry(key).or_insert(next)
            }
        };
        if first == next {
            self.entries.resize(next as usize + if is_numbered { 10 } else { 1 }, T::default());
        }
        &mut self.entries[first as usize + if is_numbered { digit as usize } else { 0 }]
    }
}

#[cold]
fn pack(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte))
}
