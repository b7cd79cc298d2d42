//! Arithmetic on floats, as in IEEE 754: results are rounded to nearest, ties to even.

use pebble_ir::definition::{Defaulted, Effects};
use pebble_ir::meaning::{Core, Term};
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
    .meaning(|m| with_fast_math(m).binary(|a, b| (a.is_nan() | is_below(b, a)).select(a, b)))
}

binary! {
    /// The lesser operand, where -0 is less than +0. NaN if either operand is.
    MinimumF = "arith.minimumf"
    .traits(&[Traits::COMMUTATIVE])
    .fold(|f| fold::binary(f, Operation::Minimum))
    .meaning(|m| with_fast_math(m).binary(|a, b| (a.is_nan() | is_below(a, b)).select(a, b)))
}

binary! {
    /// The greater operand, or the one that is not NaN. Of two zeros it may give either.
    MaxNumF = "arith.maxnumf"
    .traits(&[Traits::COMMUTATIVE])
    .fold(|f| fold::binary(f, Operation::MaxNum))
    .meaning(|m| with_fast_math(m).binary(|a, b| {
        (b.is_nan() | b.flt(a) | either_zero(m, a, b)).select(a, b)
    }))
}

binary! {
    /// The lesser operand, or the one that is not NaN. Of two zeros it may give either.
    MinNumF = "arith.minnumf"
    .traits(&[Traits::COMMUTATIVE])
    .fold(|f| fold::binary(f, Operation::MinNum))
    .meaning(|m| with_fast_math(m).binary(|a, b| {
        (b.is_nan() | a.flt(b) | either_zero(m, a, b)).select(a, b)
    }))
}

define_op! {
    /// The operand with the other sign.
    pub struct NegF = "arith.negf" {
        operands { operand: one(FLOAT_LIKE) }
        results { result: one(FLOAT_LIKE.same_as("operand")) }
        options { fastmath("fastmath"): Defaulted<FastMathFlags> }
        .effects(Effects::None)
        .format("$operand (`fastmath` `` $fastmath^)? attr-dict `:` type($result)")
        .fold(fold::negate)
        .examples(fold::NEGATE)
        .meaning(|m| with_fast_math(m).unary(|a| -a))
    }
}

/// Ordered `<`, with -0 below +0.
fn is_below<'m>(a: Term<'m>, b: Term<'m>) -> Term<'m> {
    a.flt(b) | (a.feq(b) & a.is_negative() & !b.is_negative())
}

/// A free choice between zeros of different signs, and false for any other pair.
fn either_zero<'m>(m: &Core<'m>, a: Term<'m>, b: Term<'m>) -> Term<'m> {
    m.choose(1, a.feq(b) & a.ne(b))
}
