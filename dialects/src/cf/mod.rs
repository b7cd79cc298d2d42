//! The `cf` dialect: branches between the blocks of one region.

mod ops;
mod simplify;
mod syntax;

pub use ops::{Assert, Br, CondBr, Edge, Switch};
use pebble_ir::definition::Attachment;
use pebble_ir::interfaces::Inlinable;
use pebble_ir::{Dialect, OpKind};
pub use simplify::canonicalizations;
pub(crate) use simplify::{propagate_condition, truth};

/// The `cf` dialect.
pub static DIALECT: Dialect = Dialect::new("cf")
    .function_scoped()
    .cacheable_syntax()
    .doc("Branches between the blocks of one region. A branch on poison is undefined behavior.")
    .ops(&[Br::DEFINITION, CondBr::DEFINITION, Switch::DEFINITION, Assert::DEFINITION])
    .attachments(&[Attachment::own_ops(&Inlinable::ALWAYS)]);
