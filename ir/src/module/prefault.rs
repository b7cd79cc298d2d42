//! Mapping the pools' next pages on another core, while this one fills the pages before them.
//!
//! A large module's first touch of each page is a tenth of the time to read and lower it.

use std::ops::Range;

use super::{Module, Slot};
use crate::LEAST_OPS_FOR_THREADS;

/// How many operations are made between two requests.
const OPS_PER_REQUEST: usize = 4096;
/// A multiple of the size of a page on every common system.
const ALIGNMENT: usize = 1 << 16;

impl Module {
    #[inline]
    pub(super) fn prefault_after(&self, made: Slot) {
        if made.index().is_multiple_of(OPS_PER_REQUEST) && made.index() + 1 == self.ops.bound() {
            self.prefault();
        }
    }

    /// Asks for as much of each pool as the next few thousand operations are likely to take.
    #[cold]
    fn prefault(&self) {
        let ops = self.ops.bound();
        if ops < LEAST_OPS_FOR_THREADS || rayon::current_num_threads() == 1 {
            return;
        }
        let share = ops / (2 * OPS_PER_REQUEST);
        let ranges = [
            next_part(self.ops.records(), share),
            next_part(&self.values, share),
            next_part(&self.operands.targets, share),
            next_part(&self.operands.links, share),
            next_part(&self.successors.targets, share),
            next_part(&self.successors.links, share),
            next_part(&self.extras, share),
        ];
        rayon::spawn(move || ranges.into_iter().filter(|it| !it.is_empty()).for_each(populate));
    }
}

/// The addresses in the capacity of `pool` that it reaches if it grows by one part in `share`.
fn next_part<T>(pool: &Vec<T>, share: usize) -> Range<usize> {
    let address = |len: usize| pool.as_ptr().addr() + len * size_of::<T>();
    let end = address(pool.capacity()) / ALIGNMENT * ALIGNMENT;
    let part = |len| address(len).next_multiple_of(ALIGNMENT).min(end);
    part(pool.len())..part(pool.len() + pool.len() / share)
}

#[allow(unsafe_code)]
fn populate(range: Range<usize>) {
    use rustix::mm::{Advice, madvise};
    let start = std::ptr::without_provenance_mut(range.start);
    // SAFETY: this advice changes no byte of memory, so it is harmless even if the pool has moved
    // and its addresses were reused. If it fails, as it does before Linux 5.14, only speed is lost.
    let _ = unsafe { madvise(start, range.len(), Advice::LinuxPopulateWrite) };
}
