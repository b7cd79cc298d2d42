//! A table keyed by the names of values or blocks.
//!
//! Most names end in a counter. Ten names that differ only in their last digit share one hash entry
//! and are stored next to each other, which keeps a huge function's look-ups in the cache. Entries
//! are never removed: each records its region, and is stale once that region is closed.

use rustc_hash::FxHashMap;

#[derive(Default)]
pub(super) struct NameTable<'a, T> {
    /// Maps a short stem, packed with whether a digit follows it, to its first index in `entries`.
    short: FxHashMap<u64, u32>,
    long: FxHashMap<(&'a [u8], bool), u32>,
    entries: Vec<T>,
}

impl<'a, T: Default + Clone> NameTable<'a, T> {
    /// The entry for the name `text[start..end]`. A new name gets a default entry.
    #[inline(always)]
    pub(super) fn entry(&mut self, text: &'a [u8], start: usize, end: usize) -> &mut T {
        let digit = text[end - 1].wrapping_sub(b'0');
        let is_numbered = digit < 10;
        let stem = &text[start..end - usize::from(is_numbered)];
        let key = short_key(&text[start..], stem.len(), is_numbered);
        let first = match key.and_then(|key| self.short.get(&key)) {
            Some(&first) => first,
            None => self.first_entry(stem, is_numbered, key),
        };
        &mut self.entries[first as usize + if is_numbered { digit as usize } else { 0 }]
    }

    /// The first entry of a stem that is long or new.
    #[inline(never)]
    fn first_entry(&mut self, stem: &'a [u8], is_numbered: bool, key: Option<u64>) -> u32 {
        let next = self.entries.len() as u32;
        let first = match key {
            Some(key) => *self.short.entry(key).or_insert(next),
            None => *self.long.entry((stem, is_numbered)).or_insert(next),
        };
        if first == next {
            self.entries.resize(next as usize + if is_numbered { 10 } else { 1 }, T::default());
        }
        first
    }
}

/// The stem `text[..length]` as one word, if it fits.
#[inline]
fn short_key(text: &[u8], length: usize, is_numbered: bool) -> Option<u64> {
    let word = text.first_chunk().map_or_else(|| pack(text), |&word| u64::from_le_bytes(word));
    (length < 8).then(|| word & ((1 << (8 * length)) - 1) | u64::from(is_numbered) << 56)
}

#[cold]
fn pack(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte))
}
