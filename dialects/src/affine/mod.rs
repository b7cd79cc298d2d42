//! The `affine` dialect: loops, conditions and accesses whose bounds and subscripts are affine expressions.

use pebble_conversion::Pattern;
use pebble_ir::Dialect;

/// The `affine` dialect.
pub static DIALECT: Dialect = Dialect::new("affine")
    .function_scoped()
    .doc("Loops, conditions and accesses whose bounds and subscripts are affine expressions.");

/// The patterns that `--canonicalize` applies to this dialect.
pub fn canonicalizations() -> Vec<Pattern> {
    Vec::new()
}
