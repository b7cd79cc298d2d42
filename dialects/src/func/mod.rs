//! The `func` dialect: functions, calls and returns.

mod ops;
mod simplify;
mod syntax;
mod vocabulary;

pub use ops::{Call, CallIndirect, Constant, Func, Return};
use pebble_ir::definition::Attachment;
use pebble_ir::interfaces::Inlinable;
use pebble_ir::{Dialect, OpKind};
pub use simplify::canonicalizations;

/// The `func` dialect.
pub static DIALECT: Dialect = Dialect::new("func")
    .function_scoped()
    .local_symbol_checks()
    .cacheable_syntax()
    .doc("Functions, calls and returns.")
    .ops(&[
        Func::DEFINITION,
        Return::DEFINITION,
        Call::DEFINITION,
        CallIndirect::DEFINITION,
        Constant::DEFINITION,
    ])
    .attachments(&[Attachment::own_ops(&Inlinable::ALWAYS)])
    .constant(|builder, constant, ty| {
        let function = builder.as_symbol(constant)?;
        builder.function_signature(ty)?;
        Some(builder.value(Constant::new(function).result(ty)))
    });
