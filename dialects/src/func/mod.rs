//! The `func` dialect.

use pebble_conversion::Pattern;
use pebble_ir::Dialect;

/// The `func` dialect.
pub static DIALECT: Dialect = Dialect::new("func");

/// The patterns that `--canonicalize` applies to this dialect.
pub fn canonicalizations() -> Vec<Pattern> {
    Vec::new()
}
