//! Prefaults the pools' next memory pages on another core, while this core fills the current ones.
//!
//! Page faults on first access take a tenth of the time to parse and lower a large module.

use std::ops::Range;

use super::{BlockData, Module};
use crate::LEAST_OPS_FOR_THREADS;

/// The number of operations created between two prefault requests. Each request wakes a thread.
const OPS_PER_REQUEST: usize = 8192;
/// A multiple of the size of a page on every common system.
const ALIGNMENT: usize = 1 << 16;
const POOLS: usize = 13;

/// How the pools have grown since the last request.
#[derive(Clone, Default)]
pub(super) struct Growth {
    ops_made: usize,
    /// The size of each pool at the last request, in bytes.
    used: [usize; POOLS],
}

/// The bytes that a pool holds, and the addresses that it can grow into.
#[derive(Default)]
struct Extent {
    used: usize,
    room: Range<usize>,
}

impl Module {
    #[inline]
    pub(super) fn prefault_now_and_then(&mut self) {
        self.growth.ops_made += 1;
        if self.growth.ops_made.is_multiple_of(OPS_PER_REQUEST) {
            self.prefault();
        }
    }

    /// Prefaults twice as many bytes of each pool as the pool has grown by since the last request.
    #[cold]
    fn prefault(&mut self) {
        let extents = self.extents();
        let before = std::mem::replace(&mut self.growth.used, extents.each_ref().map(|it| it.used));
        if self.op_count() >= LEAST_OPS_FOR_THREADS && rayon::current_num_threads() > 1 {
            let parts = extents.into_iter().zip(before).map(|(now, then)| now.next_part(then));
            rayon::spawn(move || parts.filter(|part| !part.is_empty()).for_each(populate));
        }
    }

    fn extents(&self) -> [Extent; POOLS] {
        [
            Extent::of(self.ops.records()),
            Extent::of(&self.values),
            Extent::of(&self.operands.targets),
            Extent::of(&self.operands.links),
            Extent::of(&self.successors.targets),
            Extent::of(&self.successors.links),
            Extent::of(&self.extras),
            Extent::of(&self.lists),
            Extent::of(&self.arguments),
            Extent::of(&self.properties),
            Extent::of(&self.journal.steps),
            Extent::of(&self.journal.entries),
            self.extent_of_blocks().unwrap_or_default(),
        ]
    }

    /// A slot map hides its storage, so this estimates its end from the address of a recent block.
    fn extent_of_blocks(&self) -> Option<Extent> {
        let end = std::ptr::from_ref(self.blocks.get(self.lists.last()?.block)?).addr();
        let (len, size) = (self.blocks.len(), size_of::<BlockData>());
        Some(Extent { used: len * size, room: end..end + (self.blocks.capacity() - len) * size })
    }
}

impl Extent {
    fn of<T>(pool: &Vec<T>) -> Extent {
        let address = |len: usize| pool.as_ptr().addr() + len * size_of::<T>();
        Extent { used: size_of_val(&pool[..]), room: address(pool.len())..address(pool.capacity()) }
    }

    fn next_part(&self, used_before: usize) -> Range<usize> {
        let (Range { start, end }, growth) = (&self.room, self.used.saturating_sub(used_before));
        let boundary = |at: usize| at.next_multiple_of(ALIGNMENT).min(end / ALIGNMENT * ALIGNMENT);
        boundary(*start)..boundary(start + 2 * growth)
    }
}

#[allow(unsafe_code)]
fn populate(range: Range<usize>) {
    use rustix::mm::{Advice, madvise};
    let start = std::ptr::without_provenance_mut(range.start);
    // SAFETY: this advice changes no byte of memory, so it is harmless even if the pool has moved
    // and its addresses were reused. If it fails, as it does before Linux 5.14, only speed is lost.
    let _ = unsafe { madvise(start, range.len(), Advice::LinuxPopulateWrite) };
}
