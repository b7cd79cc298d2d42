//! The `index` dialect: arithmetic on `index`, whose width is that of the target's addresses.
//!
//! Every operation gives poison where an operand is poison.

mod canonicalize;
mod fold;
mod ops;

pub use canonicalize::canonicalizations;
pub use ops::*;
use pebble_ir::definition::Attachment;
use pebble_ir::interfaces::Inlinable;
use pebble_ir::{Attr, Builder, Dialect, OpKind, Type, Value};

macro_rules! definitions {
    ($($op:ident)*) => { &[$($op::DEFINITION),*] };
}

/// The `index` dialect.
pub static DIALECT: Dialect = Dialect::new("index")
    .function_scoped()
    .cacheable_syntax()
    .doc("Arithmetic on `index`, whose width is that of the target's addresses.")
    .ops(definitions! {
        Constant BoolConstant SizeOf Add Sub Mul DivS DivU CeilDivS CeilDivU FloorDivS RemS RemU
        MaxS MaxU MinS MinU Shl ShrS ShrU And Or XOr Cmp CastS CastU
    })
    .enums(&[CmpPredicate::DEFINITION])
    .constant(materialize)
    .attachments(&[Attachment::own_ops(&Inlinable::ALWAYS)]);

fn materialize(builder: &mut Builder<'_>, value: Attr, ty: Type) -> Option<Value> {
    builder.as_int(value).filter(|_| builder.attr_type(value) == Some(ty))?;
    match ty {
        Type::INDEX => Some(builder.value(Constant::new(value))),
        Type::I1 => Some(builder.value(BoolConstant::new(value))),
        _ => None,
    }
}
