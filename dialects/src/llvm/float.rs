//! Float arithmetic and comparison.
//!
//! With `nnan` or `ninf`, a NaN or an infinity among the operands or results gives poison.

use pebble_ir::define_op;
use pebble_ir::definition::{Effects, bool_like, same_as};

use super::FCmpPredicate;
use super::attributes::FastMath;
use super::type_rules::FLOATS;

const BINARY: &str = "$lhs `,` $rhs attr-dict `:` type($lhs)";
const BINARY_INTRINSIC: &str =
    "`(` $lhs `,` $rhs `)` attr-dict `:` functional-type(operands, results)";

macro_rules! binary {
    ($(#[doc = $doc:expr])* $op:ident = $name:literal $($rest:tt)*) => {
        define_op! {
            $(#[doc = $doc])*
            pub struct $op = $name {
                operands { lhs: one(FLOATS), rhs: one(same_as("lhs")) }
                results { result: one(same_as("lhs")) }
                options { fastmath_flags("fastmathFlags"): FastMath }
                .effects(Effects::None)
                $($rest)*
            }
        }
    };
}

binary! {
    /// The sum, rounded to nearest.
    FAdd = "llvm.fadd"
    .format(BINARY)
}

binary! {
    /// The difference, rounded to nearest.
    FSub = "llvm.fsub"
    .format(BINARY)
}

binary! {
    /// The product, rounded to nearest.
    FMul = "llvm.fmul"
    .format(BINARY)
}

binary! {
    /// The quotient, rounded to nearest.
    FDiv = "llvm.fdiv"
    .format(BINARY)
}

binary! {
    /// The remainder with the sign of `lhs`, as C's `fmod`.
    FRem = "llvm.frem"
    .format(BINARY)
}

binary! {
    /// The larger operand, or NaN if either is. -0 is less than +0.
    Maximum = "llvm.intr.maximum"
    .format(BINARY_INTRINSIC)
}

binary! {
    /// The smaller operand, or NaN if either is. -0 is less than +0.
    Minimum = "llvm.intr.minimum"
    .format(BINARY_INTRINSIC)
}

binary! {
    /// The larger operand, or the other if one is NaN. Of two zeros, either.
    MaxNum = "llvm.intr.maxnum"
    .format(BINARY_INTRINSIC)
}

binary! {
    /// The smaller operand, or the other if one is NaN. Of two zeros, either.
    MinNum = "llvm.intr.minnum"
    .format(BINARY_INTRINSIC)
}

define_op! {
    /// `input` with its sign flipped.
    pub struct FNeg = "llvm.fneg" {
        operands { input: one(FLOATS) }
        results { result: one(same_as("input")) }
        options { fastmath_flags("fastmathFlags"): FastMath }
        .effects(Effects::None)
        .format("$input attr-dict `:` type($input)")
    }
}

define_op! {
    /// `input` with its sign cleared.
    pub struct FAbs = "llvm.intr.fabs" {
        operands { input: one(FLOATS) }
        results { result: one(same_as("input")) }
        options { fastmath_flags("fastmathFlags"): FastMath }
        .effects(Effects::None)
        .format("`(` $input `)` attr-dict `:` functional-type(operands, results)")
    }
}

define_op! {
    /// Compares floats.
    pub struct FCmp = "llvm.fcmp" {
        operands { lhs: one(FLOATS), rhs: one(same_as("lhs")) }
        results { result: one(bool_like("lhs")) }
        attributes { predicate("predicate"): FCmpPredicate }
        options { fastmath_flags("fastmathFlags"): FastMath }
        .effects(Effects::None)
    }
}
