//! The `memref` dialect: buffers with a shape and strides: allocation, views and access.

use pebble_conversion::Pattern;
use pebble_ir::Dialect;

/// The `memref` dialect.
pub static DIALECT: Dialect = Dialect::new("memref")
    .function_scoped()
    .doc("Buffers with a shape and strides: allocation, views and access.");

/// The patterns that `--canonicalize` applies to this dialect.
pub fn canonicalizations() -> Vec<Pattern> {
    Vec::new()
}
