//! The `ub` dialect.

use pebble_conversion::Pattern;
use pebble_ir::Dialect;

/// The `ub` dialect.
pub static DIALECT: Dialect = Dialect::new("ub");

/// The patterns that `--canonicalize` applies to this dialect.
pub fn canonicalizations() -> Vec<Pattern> {
    Vec::new()
}
