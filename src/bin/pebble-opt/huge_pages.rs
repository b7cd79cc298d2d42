//! The system allocator, except that large blocks ask Linux for huge pages.
//!
//! A large module lives in a dozen vectors that only grow. With pages of 4 KiB, a sixth of a run
//! goes to page faults on them.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::ptr::null_mut;

const HUGE_PAGE: usize = 2 << 20;
/// What every mapping is aligned to.
const SMALL_PAGE: usize = 4 << 10;

struct HugePages;

#[global_allocator]
static ALLOCATOR: HugePages = HugePages;

/// The length of the mapping for a block, if the block gets one of its own.
#[inline]
fn mapped_len(size: usize, align: usize) -> Option<usize> {
    (size >= 2 * HUGE_PAGE && align <= SMALL_PAGE).then(|| size.next_multiple_of(HUGE_PAGE))
}

/// A fresh mapping, which is zeroed; or null.
fn map(len: usize) -> *mut u8 {
    let (access, kind) =
        (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
    // SAFETY: a new anonymous mapping overlaps nothing, and the advice changes none of its bytes.
    unsafe {
        let start = or_null(libc::mmap(null_mut(), len, access, kind, -1, 0));
        if !start.is_null() {
            libc::madvise(start.cast(), len, libc::MADV_HUGEPAGE);
        }
        start
    }
}

fn or_null(mapping: *mut libc::c_void) -> *mut u8 {
    if mapping == libc::MAP_FAILED { null_mut() } else { mapping.cast() }
}

// SAFETY: a block's layout alone decides whether it is a mapping or `System`'s, and callers give
// the layout that it was made with. So each block goes back to where it came from, with its own
// length. A mapping is at least as long and as aligned as its layout asks.
unsafe impl GlobalAlloc for HugePages {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        mapped_len(layout.size(), layout.align())
            .map_or_else(|| unsafe { System.alloc(layout) }, map)
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        mapped_len(layout.size(), layout.align())
            .map_or_else(|| unsafe { System.alloc_zeroed(layout) }, map)
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        match mapped_len(layout.size(), layout.align()) {
            Some(len) => _ = unsafe { libc::munmap(block.cast(), len) },
            None => unsafe { System.dealloc(block, layout) },
        }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        match (mapped_len(layout.size(), layout.align()), mapped_len(size, layout.align())) {
            (None, None) => unsafe { System.realloc(block, layout, size) },
            (Some(old), Some(new)) => {
                or_null(unsafe { libc::mremap(block.cast(), old, new, libc::MREMAP_MAYMOVE) })
            }
            _ => unsafe {
                let new = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
                if !new.is_null() {
                    new.copy_from_nonoverlapping(block, size.min(layout.size()));
                    self.dealloc(block, layout);
                }
                new
            },
        }
    }
}
