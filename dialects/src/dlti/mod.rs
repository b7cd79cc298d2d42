//! The `dlti` dialect: the data layout of a module.

use pebble_ir::Dialect;

/// The `dlti` dialect.
pub static DIALECT: Dialect =
    Dialect::new("dlti").function_scoped().doc("The data layout of a module.");
