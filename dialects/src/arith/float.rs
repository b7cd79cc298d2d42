//! Arithmetic on floats, as in IEEE 754: results are rounded to nearest, ties to even.

use pebble_ir::definition::{Defaulted, Effects};
use pebble_ir::{Traits, define_op};

use super::FastMathFlags;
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
}

binary! {
    /// The difference.
    SubF = "arith.subf"
}

binary! {
    /// The product.
    MulF = "arith.mulf"
    .traits(&[Traits::COMMUTATIVE])
}

binary! {
    /// The quotient.
    DivF = "arith.divf"
}

binary! {
    /// The remainder with the sign of `lhs`, as C's `fmod`.
    RemF = "arith.remf"
}

binary! {
    /// The greater operand, where -0 is less than +0. NaN if either operand is.
    MaximumF = "arith.maximumf"
    .traits(&[Traits::COMMUTATIVE])
}

binary! {
    /// The lesser operand, where -0 is less than +0. NaN if either operand is.
    MinimumF = "arith.minimumf"
    .traits(&[Traits::COMMUTATIVE])
}

binary! {
    /// The greater operand, or the one that is not NaN. Of two zeros it may give either.
    MaxNumF = "arith.maxnumf"
    .traits(&[Traits::COMMUTATIVE])
}

binary! {
    /// The lesser operand, or the one that is not NaN. Of two zeros it may give either.
    MinNumF = "arith.minnumf"
    .traits(&[Traits::COMMUTATIVE])
}

define_op! {
    /// The operand with the other sign.
    pub struct NegF = "arith.negf" {
        operands { operand: one(FLOAT_LIKE) }
        results { result: one(FLOAT_LIKE.same_as("operand")) }
        options { fastmath("fastmath"): Defaulted<FastMathFlags> }
        .effects(Effects::None)
        .format("$operand (`fastmath` `` $fastmath^)? attr-dict `:` type($result)")
    }
}
