//! The `pebble` dialect.

use pebble_conversion::Pattern;
use pebble_ir::Dialect;

/// The `pebble` dialect.
pub static DIALECT: Dialect = Dialect::new("pebble");

/// The patterns that `--canonicalize` applies to this dialect.
pub fn canonicalizations() -> Vec<Pattern> {
    Vec::new()
}
