//! The `affine` dialect: loops, conditionals and memory accesses whose bounds and subscripts are
//! affine expressions.
//!
//! An operation holds a [map](pebble_ir::affine::AffineMap), and has an `index` operand for each of
//! the map's dimensions and symbols. A symbol is a value that is invariant in every loop of the
//! function. A dimension is a symbol, the counter of an affine loop, or an [`Apply`] of dimensions.
//!
//! An expression is evaluated as it is written. Addition wraps. A product that overflows is poison,
//! and so is a `ceildiv` of the minimum value. The behavior is undefined if a divisor or modulus is
//! poison or not positive.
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
        "Loops, conditionals and memory accesses whose bounds and subscripts are affine \
         expressions. In an expression, addition wraps. A product that overflows is poison, and so \
         is a `ceildiv` of the minimum value. The behavior is undefined if a divisor or modulus is \
         poison or not positive.",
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

/// Whether `op` still verifies. Inlining into a loop can make a symbol operand vary with the loop.
fn is_valid(module: &Module, op: Op) -> bool {
    module.definition(op).verify.is_none_or(|verify| verify(module, op).is_ok())
}
