//! The meanings of the mathematical functions of the C library.

use pebble_ir::meaning::Meaning;

pub(super) fn externals(_name: &str) -> Option<Meaning> {
    None
}
