//! The `scf` dialect.

use pebble_conversion::Pattern;
use pebble_ir::Dialect;

/// The `scf` dialect.
pub static DIALECT: Dialect = Dialect::new("scf");

/// The patterns that `--canonicalize` applies to this dialect.
pub fn canonicalizations() -> Vec<Pattern> {
    Vec::new()
}
