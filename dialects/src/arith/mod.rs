//! The `arith` dialect.

use pebble_conversion::Pattern;
use pebble_ir::Dialect;

/// The `arith` dialect.
pub static DIALECT: Dialect = Dialect::new("arith");

/// The patterns that `--canonicalize` applies to this dialect.
pub fn canonicalizations() -> Vec<Pattern> {
    Vec::new()
}
