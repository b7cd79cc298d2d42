//! Prefetches records into the processor's cache before they are read.
//!
//! A walk of a large module moves through each pool from front to back, but with small jumps in
//! both directions, which the hardware prefetcher does not follow. So each step of a walk
//! prefetches the memory one page beyond the record that it reads.

const BYTES_AHEAD: usize = 4096;

/// Returns `record`, and prefetches the record one page further on in its pool.
#[inline(always)]
pub(super) fn looking_ahead<T>(record: &T) -> &T {
    prefetch_index::prefetch_index(std::slice::from_ref(record), BYTES_AHEAD / size_of::<T>());
    record
}
