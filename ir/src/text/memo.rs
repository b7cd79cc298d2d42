//! A bounded cache with short keys, for the templates of the parser and the printer.

use hashbrown::HashTable;

/// The maximum number of words in a key.
const LONGEST_KEY: usize = 20;
/// The cache is cleared when it reaches this many entries.
const MOST_ENTRIES: usize = 4096;
const RECENT_MISSES: usize = 1024;

/// A sequence of words, hashed as it grows.
#[derive(Default)]
pub(super) struct Key {
    words: [u64; LONGEST_KEY],
    len: usize,
    hash: u64,
}

impl Key {
    /// Starts a key for an operation under `default_dialect`, which is identified by its address.
    #[inline]
    pub(super) fn start(&mut self, default_dialect: &'static str) {
        let word = default_dialect.as_ptr().addr() as u64 ^ (default_dialect.len() as u64) << 56;
        (self.words[0], self.len, self.hash) = (word, 1, default_dialect.len() as u64);
    }

    /// Appends `word`. Returns `None` if the key is full.
    #[inline]
    pub(super) fn push(&mut self, word: u64) -> Option<()> {
        *self.words.get_mut(self.len)? = word;
        self.len += 1;
        self.hash = (self.hash ^ word).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(26);
        Some(())
    }

    #[inline]
    fn is(&self, words: &[u64]) -> bool {
        // A loop beats a call to `memcmp` on so few words.
        words.len() == self.len && words.iter().zip(&self.words).all(|(one, other)| one == other)
    }
}

pub(super) struct Memo<T> {
    entries: HashTable<(u64, Box<[u64]>, T)>,
    /// The hashes of recent misses.
    recent_misses: Vec<u64>,
}

impl<T> Default for Memo<T> {
    fn default() -> Memo<T> {
        Memo { entries: HashTable::new(), recent_misses: Vec::new() }
    }
}

impl<T> Memo<T> {
    #[inline]
    pub(super) fn get(&self, key: &Key) -> Option<&T> {
        self.entries.find(key.hash, |entry| key.is(&entry.1)).map(|entry| &entry.2)
    }

    /// Records a miss, and returns whether `key` has missed before. A key seen once is not worth
    /// caching.
    pub(super) fn recurs(&mut self, key: &Key) -> bool {
        self.recent_misses.resize(RECENT_MISSES, 0);
        std::mem::replace(&mut self.recent_misses[key.hash as usize % RECENT_MISSES], key.hash)
            == key.hash
    }

    pub(super) fn insert(&mut self, key: &Key, value: T) {
        if self.entries.len() == MOST_ENTRIES {
            self.entries.clear();
        }
        let entry = (key.hash, key.words[..key.len].into(), value);
        self.entries.insert_unique(key.hash, entry, |entry| entry.0);
    }
}

/// Whether all `items` are different. Takes quadratic time, so it is for short lists.
pub(super) fn are_distinct<T: PartialEq>(items: &[T]) -> bool {
    items.iter().enumerate().all(|(index, item)| !items[..index].contains(item))
}
