//! An append-only set that hands out indices, and is read without a lock.

use std::borrow::Borrow;
use std::hash::{BuildHasher, Hash};
use std::sync::{Mutex, PoisonError};

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

pub(crate) struct Interner<T> {
    items: boxcar::Vec<T>,
    indices: Mutex<HashTable<u32>>,
}

impl<T: Hash + Eq> Interner<T> {
    pub(crate) fn new() -> Self {
        Interner { items: boxcar::Vec::new(), indices: Mutex::default() }
    }

    pub(crate) fn intern(&self, item: T) -> u32 {
        self.intern_as::<T, T>(item, |item| item)
    }

    /// Looks `key` up, and calls `own` only if it is new.
    pub(crate) fn intern_as<Q, K>(&self, key: K, own: impl FnOnce(K) -> T) -> u32
    where
        Q: Hash + Eq + ?Sized,
        K: Borrow<Q>,
        T: Borrow<Q>,
    {
        let hash = FxBuildHasher.hash_one(key.borrow());
        let mut indices = self.indices.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&index) = indices.find(hash, |&index| self.get(index).borrow() == key.borrow())
        {
            return index;
        }
        let index = u32::try_from(self.items.push(own(key))).expect("fewer than 2^32 items");
        indices.insert_unique(hash, index, |&index| FxBuildHasher.hash_one(self.get(index)));
        index
    }

    #[inline]
    pub(crate) fn get(&self, index: u32) -> &T {
        self.items.get(index as usize).expect("use a handle only with the context that made it")
    }
}
