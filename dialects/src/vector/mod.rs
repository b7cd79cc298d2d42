//! The `vector` dialect: building, rearranging, reducing and printing vectors.

use pebble_conversion::Pattern;
use pebble_ir::Dialect;

/// The `vector` dialect.
pub static DIALECT: Dialect = Dialect::new("vector")
    .function_scoped()
    .doc("Building, rearranging, reducing and printing vectors.");

/// The patterns that `--canonicalize` applies to this dialect.
pub fn canonicalizations() -> Vec<Pattern> {
    Vec::new()
}
