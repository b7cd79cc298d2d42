//! The `memref` dialect: buffers with a shape and strides: allocation, views and access.

mod access;
mod allocation;
mod metadata;
mod mixed;
mod types;
mod views;

pub use access::*;
pub use allocation::*;
pub use metadata::*;
pub use mixed::{DYNAMIC, Mixed};
use pebble_conversion::Pattern;
use pebble_ir::definition::Attachment;
use pebble_ir::interfaces::Inlinable;
use pebble_ir::{Dialect, Module, Op, OpKind};
pub use types::*;
pub use views::*;

macro_rules! definitions {
    ($($op:ident)*) => { &[$($op::DEFINITION),*] };
}

/// The `memref` dialect.
pub static DIALECT: Dialect = Dialect::new("memref")
    .function_scoped()
    .cacheable_syntax()
    .local_symbol_checks()
    .doc("Buffers with a shape and strides: allocation, views and access.")
    .ops(definitions! {
        Alloc Alloca Dealloc AllocaScope AllocaScopeReturn Global GetGlobal
        Load Store CopyElements
        Dim Rank ExtractAlignedPointerAsIndex ExtractStridedMetadata
        Cast AssumeAlignment SubView ReinterpretCast Transpose View CollapseShape ExpandShape
    })
    .attachments(&[Attachment::own_ops(&Inlinable::ALWAYS)]);

/// The patterns that `--canonicalize` applies to this dialect.
pub fn canonicalizations() -> Vec<Pattern> {
    Vec::new()
}

/// Names a result for its operation, as in `%subview`.
fn short_name(module: &Module, op: Op, _: usize, name: &mut String) {
    name.push_str(module.definition(op).name.trim_start_matches("memref."));
}
