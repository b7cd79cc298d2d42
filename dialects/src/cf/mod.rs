//! The `cf` dialect.

use pebble_conversion::Pattern;
use pebble_ir::Dialect;

/// The `cf` dialect.
pub static DIALECT: Dialect = Dialect::new("cf");

/// The patterns that `--canonicalize` applies to this dialect.
pub fn canonicalizations() -> Vec<Pattern> {
    Vec::new()
}
