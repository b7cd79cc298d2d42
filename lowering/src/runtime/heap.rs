//! The meanings of the C library's functions that allocate and free.

use pebble_ir::meaning::Meaning;

pub(super) fn externals(_name: &str) -> Option<Meaning> {
    None
}
