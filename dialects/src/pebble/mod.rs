//! The `pebble` dialect, or PIR: checked arithmetic, traps, locals, aggregates and output.
//!
//! A program whose only arithmetic is `pebble.*` has no undefined behavior and no poison: it
//! returns, traps or runs forever. Other dialects can produce poison. It is undefined behavior to
//! pass poison to an operation that can trap or print, or to use it as the ref of a memory access.
//!
//! ```
//! use pebble_dialects::{all, func, pebble};
//! use pebble_ir::{Builder, Context, Module, Type};
//!
//! let mut module = Module::new(Context::new(all()));
//! let body = module.body();
//! let b = &mut Builder::at_end(&mut module, body);
//! let (_, entry) = func::Func::define(b, "print_double", &[Type::I64], &[]);
//! b.go_to_end(entry);
//! let (x, two) = (b.arguments(entry)[0], pebble::constant(b, Type::I64, 2));
//! let double = b.value(pebble::Mul::new(x, two));
//! b.create(pebble::Print::new(double));
//! b.create(func::Return::new(&[]));
//! assert!(pebble_ir::verify(&module).is_ok());
//! ```

mod canonicalize;
mod effects;
mod fold;
mod integer;
mod memory;
mod range;
mod syntax;
mod types;

use pebble_ir::definition::Attachment;
use pebble_ir::interfaces::Inlinable;
use pebble_ir::{Dialect, OpKind};

pub use canonicalize::canonicalizations;
pub use effects::*;
pub use integer::*;
pub use memory::*;
pub use range::{Checks, can_trap};
pub use types::{
    Layout, PirType, array_type, field_of, pointee, ref_type, sequence, slice_type, str_type,
    struct_type,
};

macro_rules! definitions {
    ($($op:ident)*) => { &[$($op::DEFINITION),*] };
}

/// The `pebble` dialect. Its canonicalizations create `arith` operations, so register
/// [`arith`](crate::arith) too.
pub static DIALECT: Dialect = Dialect::new("pebble")
    .function_scoped()
    .cacheable_syntax()
    .doc("Checked arithmetic, traps, locals, aggregates and output, for front ends of safe languages.")
    .ops(definitions! {
        Const Add Sub Mul Neg Div Rem WrappingAdd WrappingSub WrappingMul
        And Or Xor Not Shl Shr Cmp Cast
        Local Load Store CopyValue Field Element Slice Len
        Str Print Assert
    })
    .types(&[&types::REF, &types::SLICE, &types::STR, &types::ARRAY, &types::STRUCT])
    .constant(integer::materialize)
    .attachments(&[Attachment::own_ops(&Inlinable::ALWAYS)]);
