//! The `cf` dialect: branches between the blocks of one region.

mod ops;

pub use ops::{Assert, Br, CondBr, Edge, Switch};
use pebble_conversion::Pattern;
use pebble_ir::{Dialect, OpKind};

/// The `cf` dialect.
pub static DIALECT: Dialect = Dialect::new("cf")
    .doc("Branches between the blocks of one region. A branch on poison is undefined behavior.")
    .ops(&[Br::DEFINITION, CondBr::DEFINITION, Switch::DEFINITION, Assert::DEFINITION]);

/// The patterns that `--canonicalize` applies to this dialect.
pub fn canonicalizations() -> Vec<Pattern> {
    Vec::new()
}
