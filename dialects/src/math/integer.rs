//! Functions of integers.

use pebble_ir::definition::Effects;
use pebble_ir::meaning::Term;
use pebble_ir::{Int, define_op};

use super::{fold, meaning};
use crate::arith::types::INTEGER_LIKE;

/// Defines one unary integer operation per row, from its meaning and its fold.
macro_rules! unary {
    ($($(#[doc = $doc:expr])* $op:ident = $name:literal $meaning:expr, $fold:expr;)*) => {$(
        define_op! {
            $(#[doc = $doc])*
            pub struct $op = $name {
                operands { operand: one(INTEGER_LIKE) }
                results { result: one(INTEGER_LIKE.same_as("operand")) }
                .effects(Effects::None)
                .format("$operand attr-dict `:` type($result)")
                .meaning(|m| m.unary($meaning))
                .fold($fold)
            }
        }
    )*};
}

unary! {
    /// The absolute value of a signed integer. For the minimum value the result is that same value.
    AbsI = "math.absi" |a| a.slt(0).select(-a, a), |f| fold::integers(f, |[a]| Some(a.abs()));
    /// Counts the zeros above the highest set bit. For zero the result is the bit width.
    CountLeadingZeros = "math.ctlz" Term::leading_zeros, |f| fold::count(f, Int::leading_zeros);
    /// Counts the zeros below the lowest set bit. For zero the result is the bit width.
    CountTrailingZeros = "math.cttz" Term::trailing_zeros, |f| fold::count(f, Int::trailing_zeros);
    /// The number of bits that are set.
    CtPop = "math.ctpop" Term::count_ones, |f| fold::count(f, Int::count_ones);
}

define_op! {
    /// Raises `lhs` to the power `rhs`, both signed. Overflow wraps, and a fractional result is
    /// rounded to zero. Zero to a negative power is poison.
    pub struct IPowI = "math.ipowi" {
        operands { lhs: one(INTEGER_LIKE), rhs: one(INTEGER_LIKE.same_as("lhs")) }
        results { result: one(INTEGER_LIKE.same_as("lhs")) }
        .effects(Effects::None)
        .format("$lhs `,` $rhs attr-dict `:` type($result)")
        .meaning(meaning::integer_power)
        .fold(|f| fold::integers(f, fold::power))
    }
}
