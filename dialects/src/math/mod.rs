//! The `math` dialect: mathematical functions on integers and floats.
//!
//! Every operation works element by element on vectors and tensors, and gives poison where an
//! operand is poison. Square roots, rounding and [`Fma`] are modelled exactly. Each transcendental
//! function, such as sine, is a [`MathFunction`](pebble_ir::meaning::MathFunction): the checker
//! knows only that equal operands give equal results.

mod float;
mod fold;
mod integer;
mod meaning;

pub use float::*;
pub use integer::*;
use pebble_conversion::Pattern;
use pebble_ir::definition::Attachment;
use pebble_ir::interfaces::Inlinable;
use pebble_ir::{Dialect, OpKind};

use crate::arith;

macro_rules! definitions {
    ($($op:ident)*) => { &[$($op::DEFINITION),*] };
}

/// The `math` dialect. It uses the constants and flags of [`arith`], so register `arith` too.
pub static DIALECT: Dialect = Dialect::new("math")
    .function_scoped()
    .cacheable_syntax()
    .doc("Mathematical functions on integers and floats.")
    .ops(definitions! {
        AbsF CopySign Ceil Floor Trunc Round RoundEven Sqrt Rsqrt Cbrt Fma PowF FPowI
        Exp Exp2 ExpM1 Log Log2 Log10 Log1p Erf Erfc
        Sin Cos Tan Asin Acos Atan Atan2 Sinh Cosh Tanh Asinh Acosh Atanh
        IsNaN IsInf IsFinite IsNormal
        AbsI CountLeadingZeros CountTrailingZeros CtPop IPowI
    })
    .constant(|b, value, ty| {
        b.dialect(arith::DIALECT.name).and_then(|_| arith::materialize(b, value, ty))
    })
    .attachments(&[Attachment::own_ops(&Inlinable::ALWAYS)]);

/// The patterns that `--canonicalize` applies to this dialect. There are none: as in MLIR, the
/// dialect has only folds.
pub fn canonicalizations() -> Vec<Pattern> {
    Vec::new()
}
