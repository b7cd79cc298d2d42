//! The `math` dialect: mathematical functions on integers and floats.

use pebble_conversion::Pattern;
use pebble_ir::Dialect;

/// The `math` dialect.
pub static DIALECT: Dialect =
    Dialect::new("math").function_scoped().doc("Mathematical functions on integers and floats.");

/// The patterns that `--canonicalize` applies to this dialect.
pub fn canonicalizations() -> Vec<Pattern> {
    Vec::new()
}
