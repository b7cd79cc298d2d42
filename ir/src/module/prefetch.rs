//! Asking the processor for records before they are read.
//!
//! A walk of a large module moves through each pool from front to back, but in small jumps either
//! way, which the processor does not follow by itself. So a step of a walk asks for what lies a
//! page beyond the record that it reads.

const BYTES_AHEAD: usize = 4096;

/// Gives `record` back, and asks for the one that lies a page further on in its pool.
#[inline(always)]
pub(super) fn looking_ahead<T>(record: &T) -> &T {
    prefetch_index::prefetch_index(std::slice::from_ref(record), BYTES_AHEAD / size_of::<T>());
    record
}
