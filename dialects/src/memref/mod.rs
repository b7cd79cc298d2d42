//! The `memref` dialect: allocation, views and access for buffers with a shape and strides.
//!
//! Use [`MemRefType`] to inspect a memref type, and [`Descriptor`] to inspect a memref value in a
//! meaning.

mod access;
mod allocation;
mod canonicalize;
mod descriptor;
mod examples;
mod fold;
mod inference;
mod meaning;
mod metadata;
mod mixed;
mod reshapes;
mod syntax;
mod types;
mod verify;
mod views;

pub use access::*;
pub use allocation::*;
pub use canonicalize::canonicalizations;
pub use descriptor::{Descriptor, load_element, store_element};
pub use fold::{fold_cast_operands, fold_casts_from};
pub use inference::is_castable;
pub use metadata::*;
pub use mixed::Mixed;
use pebble_ir::definition::{Attachment, BuiltinType};
use pebble_ir::interfaces::Inlinable;
pub use pebble_ir::text::DYNAMIC;
use pebble_ir::{Attr, Builder, Dialect, Module, Op, OpKind, Type, Value};
pub use reshapes::*;
pub use types::*;
pub use views::*;

macro_rules! definitions {
    ($($op:ident)*) => { &[$($op::DEFINITION),*] };
}

/// The `memref` dialect. Its folds create [`arith`](crate::arith) constants, so register `arith`
/// too.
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
    .constant(materialize)
    .attachments(&[
        Attachment::own_ops(&Inlinable::ALWAYS),
        Attachment::builtin_type(BuiltinType::MemRef, &descriptor::SHAPE),
    ]);

fn materialize(builder: &mut Builder<'_>, value: Attr, ty: Type) -> Option<Value> {
    builder.dialect(crate::arith::DIALECT.name)?.constant?(builder, value, ty)
}

/// Names a result after its operation, as in `%subview`.
fn short_name(module: &Module, op: Op, _: usize, name: &mut String) {
    name.push_str(module.definition(op).name.trim_start_matches("memref."));
}
