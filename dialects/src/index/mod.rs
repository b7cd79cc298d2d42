//! The `index` dialect: arithmetic on `index`, whatever its width.

use pebble_conversion::Pattern;
use pebble_ir::Dialect;

/// The `index` dialect.
pub static DIALECT: Dialect =
    Dialect::new("index").function_scoped().doc("Arithmetic on `index`, whatever its width.");

/// The patterns that `--canonicalize` applies to this dialect.
pub fn canonicalizations() -> Vec<Pattern> {
    Vec::new()
}
