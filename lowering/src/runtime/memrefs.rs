//! The meanings of the functions of MLIR's runner that print and copy memrefs.

use pebble_ir::meaning::Meaning;

pub(super) fn externals(_name: &str) -> Option<Meaning> {
    None
}
