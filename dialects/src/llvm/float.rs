//! Float arithmetic and comparison.
//!
//! With `nnan` or `ninf`, a NaN or an infinity among the operands or results gives poison.

use pebble_ir::define_op;
use pebble_ir::definition::{Effects, bool_like, same_as};
use pebble_ir::meaning::Term;

use super::FCmpPredicate;
use super::attributes::FastMath;
use super::flags::with_fast_math;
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
                .modelled(&["fastmathFlags"])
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
    .meaning(|m| with_fast_math(m).binary(|a, b| a + b))
}

binary! {
    /// The difference, rounded to nearest.
    FSub = "llvm.fsub"
    .format(BINARY)
    .meaning(|m| with_fast_math(m).binary(|a, b| a - b))
}

binary! {
    /// The product, rounded to nearest.
    FMul = "llvm.fmul"
    .format(BINARY)
    .meaning(|m| with_fast_math(m).binary(|a, b| a * b))
}

binary! {
    /// The quotient, rounded to nearest.
    FDiv = "llvm.fdiv"
    .format(BINARY)
    .meaning(|m| with_fast_math(m).binary(|a, b| a / b))
}

binary! {
    /// The remainder of `lhs / rhs`, with the sign of `lhs`, like C's `fmod`.
    FRem = "llvm.frem"
    .format(BINARY)
    .meaning(|m| with_fast_math(m).binary(|a, b| a % b))
}

binary! {
    /// The larger operand, or NaN if either is. -0 is less than +0.
    Maximum = "llvm.intr.maximum"
    .format(BINARY_INTRINSIC)
    .meaning(|m| with_fast_math(m).binary(Term::maximum))
}

binary! {
    /// The smaller operand, or NaN if either is. -0 is less than +0.
    Minimum = "llvm.intr.minimum"
    .format(BINARY_INTRINSIC)
    .meaning(|m| with_fast_math(m).binary(Term::minimum))
}

binary! {
    /// The larger operand. If one operand is NaN, the result is the other. The result may be either
    /// operand if both are zeros, and may be NaN if an operand is a signaling NaN.
    MaxNum = "llvm.intr.maxnum"
    .format(BINARY_INTRINSIC)
    .meaning(|m| with_fast_math(m).binary(Term::max_num))
}

binary! {
    /// The smaller operand. If one operand is NaN, the result is the other. The result may be
    /// either operand if both are zeros, and may be NaN if an operand is a signaling NaN.
    MinNum = "llvm.intr.minnum"
    .format(BINARY_INTRINSIC)
    .meaning(|m| with_fast_math(m).binary(Term::min_num))
}

define_op! {
    /// Negates `input` by flipping its sign bit.
    pub struct FNeg = "llvm.fneg" {
        operands { input: one(FLOATS) }
        results { result: one(same_as("input")) }
        options { fastmath_flags("fastmathFlags"): FastMath }
        .modelled(&["fastmathFlags"])
        .effects(Effects::None)
        .format("$input attr-dict `:` type($input)")
        .meaning(|m| with_fast_math(m).unary(|a| -a))
    }
}

define_op! {
    /// The absolute value: `input` with its sign bit cleared.
    pub struct FAbs = "llvm.intr.fabs" {
        operands { input: one(FLOATS) }
        results { result: one(same_as("input")) }
        options { fastmath_flags("fastmathFlags"): FastMath }
        .modelled(&["fastmathFlags"])
        .effects(Effects::None)
        .format("`(` $input `)` attr-dict `:` functional-type(operands, results)")
        .meaning(|m| with_fast_math(m).unary(Term::fabs))
    }
}

define_op! {
    /// Compares floats.
    pub struct FCmp = "llvm.fcmp" {
        operands { lhs: one(FLOATS), rhs: one(same_as("lhs")) }
        results { result: one(bool_like("lhs")) }
        attributes { predicate("predicate"): FCmpPredicate }
        options { fastmath_flags("fastmathFlags"): FastMath }
        .modelled(&["predicate", "fastmathFlags"])
        .effects(Effects::None)
        .meaning(|m| with_fast_math(m).binary(|a, b| compare(m.op_as::<FCmp>().predicate(m), a, b)))
        .format("quoted($predicate) $lhs `,` $rhs attr-dict `:` type($lhs)")
    }
}

fn compare<'m>(predicate: FCmpPredicate, a: Term<'m>, b: Term<'m>) -> Term<'m> {
    use FCmpPredicate::*;
    let unordered = a.unordered(b);
    let if_ordered = match predicate {
        False | Uno => unordered.like(0),
        Oeq | Ueq => a.feq(b),
        Ogt | Ugt => b.flt(a),
        Oge | Uge => b.fle(a),
        Olt | Ult => a.flt(b),
        Ole | Ule => a.fle(b),
        One | Une => a.flt(b) | b.flt(a),
        Ord | True => !unordered,
    };
    if_ordered | (matches!(predicate, Ueq | Ugt | Uge | Ult | Ule | Une | Uno | True) & unordered)
}
