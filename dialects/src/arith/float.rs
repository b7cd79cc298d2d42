//! Arithmetic on floats, as in IEEE 754: results are rounded to nearest, ties to even.

use pebble_ir::definition::{Defaulted, Effects};
use pebble_ir::meaning::Term;
use pebble_ir::{Traits, define_op};

use super::flags::{FastMathFlags, with_fast_math};
use super::fold::float as fold;
use super::number::Operation;
use super::types::FLOAT_LIKE;

/// Defines an operation on two floats.
macro_rules! binary {
    ($(#[doc = $doc:expr])* $op:ident = $name:literal $($calls:tt)*) => {
        define_op! {
            $(#[doc = $doc])*
            pub struct $op = $name {
                operands { lhs: one(FLOAT_LIKE), rhs: one(FLOAT_LIKE.same_as("lhs")) }
                results { result: one(FLOAT_LIKE.same_as("lhs")) }
                options { fastmath("fastmath"): Defaulted<FastMathFlags> }
                .modelled(&["fastmath"])
                .effects(Effects::None)
                .format("$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($result)")
                $($calls)*
            }
        }
    };
}

binary! {
    /// Adds two floats.
    ///
    /// ```mlir
    /// %sum = arith.addf %a, %b fastmath<nnan,ninf> : f32
    /// ```
    AddF = "arith.addf"
    .traits(&[Traits::COMMUTATIVE])
    .fold(|f| fold::binary(f, Operation::Add))
    .meaning(|m| with_fast_math(m).binary(|a, b| a + b))
}

binary! {
    /// Subtracts `rhs` from `lhs`.
    SubF = "arith.subf"
    .fold(|f| fold::binary(f, Operation::Sub))
    .meaning(|m| with_fast_math(m).binary(|a, b| a - b))
}

binary! {
    /// Multiplies two floats.
    MulF = "arith.mulf"
    .traits(&[Traits::COMMUTATIVE])
    .fold(|f| fold::binary(f, Operation::Mul))
    .meaning(|m| with_fast_math(m).binary(|a, b| a * b))
}

binary! {
    /// Divides `lhs` by `rhs`.
    DivF = "arith.divf"
    .fold(|f| fold::binary(f, Operation::Div))
    .meaning(|m| with_fast_math(m).binary(|a, b| a / b))
}

binary! {
    /// The remainder of `lhs / rhs`, with the sign of `lhs`, like C's `fmod`.
    RemF = "arith.remf"
    .fold(|f| fold::binary(f, Operation::Rem))
    .meaning(|m| with_fast_math(m).binary(|a, b| a % b))
}

binary! {
    /// The greater operand, where -0 is less than +0. NaN if either operand is.
    MaximumF = "arith.maximumf"
    .traits(&[Traits::COMMUTATIVE])
    .fold(|f| fold::binary(f, Operation::Maximum))
    .meaning(|m| with_fast_math(m).binary(Term::maximum))
}

binary! {
    /// The lesser operand, where -0 is less than +0. NaN if either operand is.
    MinimumF = "arith.minimumf"
    .traits(&[Traits::COMMUTATIVE])
    .fold(|f| fold::binary(f, Operation::Minimum))
    .meaning(|m| with_fast_math(m).binary(Term::minimum))
}

binary! {
    /// The greater operand. If one operand is NaN, the result is the other. As in LLVM, the result
    /// may be either operand if both are zeros, and may be NaN if an operand is a signaling NaN.
    MaxNumF = "arith.maxnumf"
    .traits(&[Traits::COMMUTATIVE])
    .fold(|f| fold::binary(f, Operation::MaxNum))
    .meaning(|m| with_fast_math(m).binary(Term::max_num))
}

binary! {
    /// The lesser operand. If one operand is NaN, the result is the other. As in LLVM, the result
    /// may be either operand if both are zeros, and may be NaN if an operand is a signaling NaN.
    MinNumF = "arith.minnumf"
    .traits(&[Traits::COMMUTATIVE])
    .fold(|f| fold::binary(f, Operation::MinNum))
    .meaning(|m| with_fast_math(m).binary(Term::min_num))
}

define_op! {
    /// Negates a float by flipping its sign.
    pub struct NegF = "arith.negf" {
        operands { operand: one(FLOAT_LIKE) }
        results { result: one(FLOAT_LIKE.same_as("operand")) }
        options { fastmath("fastmath"): Defaulted<FastMathFlags> }
        .modelled(&["fastmath"])
        .effects(Effects::None)
        .format("$operand (`fastmath` `` $fastmath^)? attr-dict `:` type($result)")
        .fold(fold::negate)
        .examples(fold::NEGATE)
        .meaning(|m| with_fast_math(m).unary(|a| -a))
    }
}
