//! The `arith` dialect: arithmetic on integers and floats, and on vectors and tensors of them.
//!
//! Every operation works element by element, and gives poison where an operand is poison. The
//! one exception is [`Select`], which ignores the operand that it does not choose.
//!
//! ```
//! use pebble_dialects::arith::{self, AddI, OverflowFlags};
//! use pebble_ir::{Builder, Context, Module, Type};
//!
//! let mut module = Module::new(Context::new([&arith::DIALECT]));
//! let block = module.create_block(&[Type::I8]);
//! let x = module.arguments(block)[0];
//! let mut builder = Builder::at_end(&mut module, block);
//! let one = arith::int_constant(&mut builder, Type::I8, 1);
//! let next = builder.value(AddI::new(x, one).with("overflowFlags", OverflowFlags::NSW));
//! assert_eq!(module.type_of(next), Type::I8);
//! ```

mod canonicalize;
mod cast;
mod compare;
mod constant;
mod flags;
mod float;
pub(crate) mod fold;
mod integer;
pub(crate) mod number;
pub(crate) mod types;

use pebble_ir::definition::Attachment;
use pebble_ir::interfaces::Inlinable;
use pebble_ir::{Dialect, OpKind};

pub use canonicalize::canonicalizations;
pub use cast::*;
pub use compare::*;
pub use constant::*;
pub use flags::*;
pub use float::*;
pub use integer::*;

macro_rules! definitions {
    ($($op:ident)*) => { &[$($op::DEFINITION),*] };
}

/// The `arith` dialect. Its folds can give poison, so register [`ub`](crate::ub) with it.
pub static DIALECT: Dialect = Dialect::new("arith")
    .function_scoped()
    .cacheable_syntax()
    .doc("Arithmetic on integers and floats, and element by element on vectors and tensors.")
    .ops(definitions! {
        Constant AddI SubI MulI DivSI DivUI RemSI RemUI CeilDivSI CeilDivUI FloorDivSI
        AndI OrI XOrI ShLI ShRSI ShRUI MaxSI MaxUI MinSI MinUI
        AddUIExtended MulSIExtended MulUIExtended CmpI CmpF Select
        AddF SubF MulF DivF RemF NegF MaximumF MinimumF MaxNumF MinNumF
        ExtSI ExtUI TruncI IndexCast IndexCastUI Bitcast ExtF TruncF SIToFP UIToFP FPToSI FPToUI
    })
    .enums(&[OverflowFlags::DEFINITION, FastMathFlags::DEFINITION])
    .constant(constant::materialize)
    .attachments(&[Attachment::own_ops(&Inlinable::ALWAYS)]);
