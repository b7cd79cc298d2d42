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
    /// The sum.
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
    /// The difference.
    SubF = "arith.subf"
    .fold(|f| fold::binary(f, Operation::Sub))
    .meaning(|m| with_fast_math(m).binary(|a, b| a - b))
}

binary! {
    /// The product.
    MulF = "arith.mulf"
    .traits(&[Traits::COMMUTATIVE])
    .fold(|f| fold::binary(f, Operation::Mul))
    .meaning(|m| with_fast_math(m).binary(|a, b| a * b))
}

binary! {
    /// The quotient.
    DivF = "arith.divf"
    .fold(|f| fold::binary(f, Operation::Div))
    .meaning(|m| with_fast_math(m).binary(|a, b| a / b))
}

binary! {
    /// The remainder with the sign of `lhs`, as C's `fmod`.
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
    /// The greater operand, or the one that is not NaN. Of two zeros it may give either, and
    /// for a signaling NaN it may give NaN, as its counterpart in LLVM does.
    MaxNumF = "arith.maxnumf"
    .traits(&[Traits::COMMUTATIVE])
    .fold(|f| fold::binary(f, Operation::MaxNum))
    .meaning(|m| with_fast_math(m).binary(Term::max_num))
}

binary! {
    /// The lesser operand, or the one that is not NaN. Of two zeros it may give either, and
    /// for a signaling NaN it may give NaN, as its counterpart in LLVM does.
    MinNumF = "arith.minnumf"
    .traits(&[Traits::COMMUTATIVE])
    .fold(|f| fold::binary(f, Operation::MinNum))
    .meaning(|m| with_fast_math(m).binary(Term::min_num))
}

define_op! {
    /// The operand with the other sign.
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
