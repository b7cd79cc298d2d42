//! An append-only interner. It assigns an index to each item, and items are read without a lock.

use std::borrow::Borrow;
use std::hash::{BuildHasher, Hash};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, PoisonError};

use hashbrown::HashTable;

use crate::nearby::NearbyHash;

const RECENT: usize = 512;

pub(crate) struct Interner<T> {
    items: boxcar::Vec<T>,
    /// A cache of recently requested indices, by hash. Most look-ups hit it and take no lock.
    recent: Box<[AtomicU32]>,
    /// Each index with half of its item's hash, so that the table grows without reading items.
    indices: Mutex<HashTable<(u32, u32)>>,
}

impl<T> Interner<T> {
    pub(crate) fn new() -> Self {
        let recent = (0..RECENT).map(|_| AtomicU32::new(0)).collect();
        Interner { items: boxcar::Vec::new(), recent, indices: Mutex::default() }
    }

    pub(crate) fn intern(&self, item: T) -> u32
    where
        T: Hash + Eq,
    {
        self.intern_as::<T, T>(item, |item| item)
    }

    /// Looks `key` up, and calls `own` only if it is new.
    pub(crate) fn intern_as<Q, K>(&self, key: K, own: impl FnOnce(K) -> T) -> u32
    where
        Q: Hash + Eq + ?Sized,
        K: Borrow<Q>,
        T: Borrow<Q>,
    {
        let hash = hash_of(key.borrow());
        let recent = self.recent(hash);
        let known = recent.load(Ordering::Relaxed);
        if self.items.get(known as usize).is_some_and(|item| item.borrow() == key.borrow()) {
            return known;
        }
        let index = self.find_or_add(hash, key, own);
        recent.store(index, Ordering::Relaxed);
        index
    }

    /// Interns an item without building it, if possible. `key` selects a slot of the cache of
    /// recent items, and `make` is called only if the item in that slot does not satisfy `is_it`.
    #[inline]
    pub(crate) fn intern_lazily(
        &self,
        key: impl Hash,
        is_it: impl Fn(&T) -> bool,
        make: impl FnOnce() -> T,
    ) -> u32
    where
        T: Hash + Eq,
    {
        let recent = self.recent(hash_of(key));
        let known = recent.load(Ordering::Relaxed);
        if self.items.get(known as usize).is_some_and(is_it) {
            return known;
        }
        let item = make();
        let index = self.find_or_add::<T, T>(hash_of(&item), item, |item| item);
        recent.store(index, Ordering::Relaxed);
        index
    }

    #[inline]
    fn recent(&self, hash: u64) -> &AtomicU32 {
        &self.recent[hash as usize % RECENT]
    }

    fn find_or_add<Q, K>(&self, hash: u64, key: K, own: impl FnOnce(K) -> T) -> u32
    where
        Q: Eq + ?Sized,
        K: Borrow<Q>,
        T: Borrow<Q>,
    {
        let mut indices = self.indices.lock().unwrap_or_else(PoisonError::into_inner);
        let half = hash as u32;
        let is_it =
            |&(index, its): &(u32, u32)| its == half && self.get(index).borrow() == key.borrow();
        if let Some(&(index, _)) = indices.find(widen(half), is_it) {
            return index;
        }
        let index = self.add_unlisted(own(key));
        indices.insert_unique(widen(half), (index, half), |&(_, half)| widen(half));
        index
    }

    /// Adds `item` without entering it in the hash table. The caller must avoid adding it twice.
    pub(crate) fn add_unlisted(&self, item: T) -> u32 {
        u32::try_from(self.items.push(item)).expect("fewer than 2^32 items")
    }

    #[inline]
    pub(crate) fn get(&self, index: u32) -> &T {
        self.items.get(index as usize).expect("use a handle only with the context that made it")
    }
}

#[inline]
fn hash_of(key: impl Hash) -> u64 {
    NearbyHash::default().hash_one(key)
}

/// Repeats `half`, since the hash table uses both the low and the high bits of a hash.
fn widen(half: u32) -> u64 {
    u64::from(half) << 32 | u64::from(half)
}
