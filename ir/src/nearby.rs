//! A hash that keeps consecutive keys together.
//!
//! Handles, counters in names and the constants of a large program mostly come in order. With this
//! hash, a table that outgrows the cache has one cache miss per eight such keys, not one per key.

use std::hash::{BuildHasherDefault, Hasher};

use rustc_hash::FxHasher;

/// Runs of `2^RUN_BITS` consecutive keys stay together. Longer runs would collide too often.
const RUN_BITS: u32 = 3;
/// A hash table takes the bucket from the low bits, and a tag from the high bits of either half.
const SPREAD: u64 = 1 | 1 << 25 | 1 << 57;

/// A hasher that puts keys in adjacent buckets if they differ only in the low bits of their last
/// number or byte.
pub type NearbyHash = BuildHasherDefault<NearbyHasher>;

/// The state of a [`NearbyHash`].
#[derive(Default)]
pub struct NearbyHasher {
    earlier: FxHasher,
    last: u64,
}

impl Hasher for NearbyHasher {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        if let Some((&last, earlier)) = bytes.split_last() {
            self.earlier.write(earlier);
            self.write_u8(last);
        }
    }

    #[inline]
    fn write_u8(&mut self, number: u8) {
        self.write_u64(number.into());
    }

    #[inline]
    fn write_u32(&mut self, number: u32) {
        self.write_u64(number.into());
    }

    #[inline]
    fn write_usize(&mut self, number: usize) {
        self.write_u64(number as u64);
    }

    #[inline]
    fn write_u64(&mut self, number: u64) {
        self.earlier.write_u64(std::mem::replace(&mut self.last, number));
    }

    #[inline]
    fn finish(&self) -> u64 {
        let mut run = self.earlier.clone();
        run.write_u64(self.last >> RUN_BITS);
        run.finish() ^ ((self.last % (1 << RUN_BITS)) * SPREAD)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;
    use std::hash::BuildHasher;

    use super::NearbyHash;

    #[test]
    fn eight_consecutive_keys_share_a_line_and_no_hash() {
        let hashes = || (0..800_u32).map(|key| NearbyHash::default().hash_one((7_u32, key)));
        assert_eq!(hashes().collect::<HashSet<_>>().len(), 800);
        assert_eq!(hashes().map(|hash| hash % (1 << 24) / 8).collect::<HashSet<_>>().len(), 100);
    }
}
