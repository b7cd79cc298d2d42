//! The `llvm` dialect.

use pebble_conversion::Pattern;
use pebble_ir::Dialect;

/// The `llvm` dialect.
pub static DIALECT: Dialect = Dialect::new("llvm");

/// The patterns that `--canonicalize` applies to this dialect.
pub fn canonicalizations() -> Vec<Pattern> {
    Vec::new()
}
