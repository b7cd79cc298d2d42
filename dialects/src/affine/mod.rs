//! The `affine` dialect: loops, conditions and accesses whose bounds and subscripts are affine expressions.
//!
//! An operation holds a [map](pebble_ir::affine::AffineMap), and has an `index` operand for each
//! of its dimensions and symbols. A symbol is a value that no loop of the function changes. A
//! dimension may also be the counter of an affine loop, or an [`Apply`] of dimensions.
//!
//! An expression is evaluated as it is written. A sum wraps, and a product that overflows is
//! poison, as is a `ceildiv` of the least number. It is undefined behavior if a divisor or modulus is poison or not positive.
//!
//! ```
//! use pebble_dialects::{affine, all, func};
//! use pebble_ir::{Builder, Context, Dimension, Module, Type};
//!
//! let mut module = Module::new(Context::new(all()));
//! let (body, row) = (module.body(), module.memref_type(Some(&[Dimension::Fixed(8)]), Type::F32));
//! let b = &mut Builder::at_end(&mut module, body);
//! let (_, entry) = func::Func::define(b, "copy", &[row, row], &[]);
//! let &[from, to] = b.arguments(entry) else { unreachable!() };
//! b.go_to_end(entry);
//! affine::nest(b, &[8], |b, counters| {
//!     let element = affine::load(b, from, counters);
//!     affine::store(b, element, to, counters);
//! });
//! b.create(func::Return::new(&[]));
//! assert!(pebble_ir::verify(&module).is_ok());
//! ```

mod application;
mod canonicalize;
mod control;
mod fold;
mod meaning;
mod ops;
mod parallel;
mod scope;
mod syntax;
mod verify;

pub use application::{Application, composed_apply};
pub use canonicalize::{canonicalizations, constant_load};
pub use control::{For, If, Yield, nest};
pub use ops::{Apply, Load, MapAttr, Max, Min, SetAttr, Store, load, store};
pub use parallel::{Parallel, Reduction};
use pebble_ir::definition::Attachment;
use pebble_ir::interfaces::Inlinable;
use pebble_ir::{Dialect, Module, Op, OpKind};

/// The `affine` dialect.
pub static DIALECT: Dialect = Dialect::new("affine")
    .function_scoped()
    .cacheable_syntax()
    .doc(
        "Loops, conditions and accesses whose bounds and subscripts are affine expressions. In \
         those, a sum wraps. A product that overflows is poison, as is a `ceildiv` of the least \
         number. It is undefined behavior if a divisor or modulus is poison or not positive.",
    )
    .ops(&[
        Apply::DEFINITION,
        Min::DEFINITION,
        Max::DEFINITION,
        Load::DEFINITION,
        Store::DEFINITION,
        For::DEFINITION,
        If::DEFINITION,
        Parallel::DEFINITION,
        Yield::DEFINITION,
    ])
    .constant(crate::arith::materialize)
    .attachments(&[Attachment::own_ops(&Inlinable::ALWAYS.holds(is_valid))]);

/// Inlining into a loop can turn a symbol into a value that varies.
fn is_valid(module: &Module, op: Op) -> bool {
    module.definition(op).verify.is_none_or(|verify| verify(module, op).is_ok())
}
