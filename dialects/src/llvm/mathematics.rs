//! The floating-point math intrinsics.
//!
//! Square roots, rounding and `fma` are modelled exactly. Each transcendental function, such as
//! sine, is a [`MathFunction`]. The default rounding mode is assumed, and floating-point exceptions
//! and `errno` are not observable.

use pebble_ir::definition::{Effects, I32Attr, INTEGER, same_as};
use pebble_ir::meaning::{MathFunction, Term};
use pebble_ir::{OpDef, OpKind, define_op};

use super::attributes::FastMath;
use super::flags::with_fast_math;
use super::type_rules::{ANY, FLOATS};
use super::{Export, Form};

const OVERLOADED: Export = Export::new(Form::Intrinsic(&[0]));

/// Defines one intrinsic per row, from its name, arity and meaning. The operands have the type of
/// the result.
macro_rules! intrinsics {
    ($($(#[doc = $doc:expr])* $op:ident = $name:literal $arity:ident $meaning:expr;)*) => {
        $(intrinsics!(@$arity $(#[doc = $doc])* $op $name |m| with_fast_math(m).$arity($meaning));)*
        pub(super) const OPS: &[&OpDef] =
            &[$($op::DEFINITION,)* FMulAdd::DEFINITION, PowI::DEFINITION, IsFPClass::DEFINITION];
    };
    (@unary $($rest:tt)*) => { intrinsics!(@define "`(` $input `)`" "input" input [] $($rest)*); };
    (@binary $($rest:tt)*) => { intrinsics!(@define "`(` $lhs `,` $rhs `)`" "lhs" lhs [rhs] $($rest)*); };
    (@ternary $($rest:tt)*) => { intrinsics!(@define "`(` $a `,` $b `,` $c `)`" "a" a [b c] $($rest)*); };
    (
        @define $operands:literal $typed:literal $first:ident [$($other:ident)*]
        $(#[doc = $doc:expr])* $op:ident $name:literal $meaning:expr
    ) => {
        define_op! {
            $(#[doc = $doc])*
            pub struct $op = $name {
                operands { $first: one(FLOATS) $(, $other: one(same_as($typed)))* }
                results { result: one(same_as($typed)) }
                options { fastmath_flags("fastmathFlags"): FastMath }
                .modelled(&["fastmathFlags"])
                .effects(Effects::None)
                .format(concat!($operands, " attr-dict `:` functional-type(operands, results)"))
                .interfaces(&[&OVERLOADED])
                .meaning($meaning)
            }
        }
    };
}

intrinsics! {
    /// The square root, rounded to nearest.
    Sqrt = "llvm.intr.sqrt" unary Term::sqrt;
    /// `a * b + c`, rounded once.
    Fma = "llvm.intr.fma" ternary Term::fma;
    /// `lhs` with the sign bit of `rhs`.
    CopySign = "llvm.intr.copysign" binary Term::copysign;
    /// Rounds up to a whole number.
    Ceil = "llvm.intr.ceil" unary Term::ceil;
    /// Rounds down to a whole number.
    Floor = "llvm.intr.floor" unary Term::floor;
    /// Rounds toward zero to a whole number.
    FTrunc = "llvm.intr.trunc" unary Term::round_to_zero;
    /// The nearest whole number, with ties away from zero.
    Round = "llvm.intr.round" unary Term::round;
    /// The nearest whole number, with ties to even.
    RoundEven = "llvm.intr.roundeven" unary Term::round_to_even;
    /// The nearest whole number in the default rounding mode, which has ties to even.
    Rint = "llvm.intr.rint" unary Term::round_to_even;
    /// The same as `llvm.intr.rint`.
    NearbyInt = "llvm.intr.nearbyint" unary Term::round_to_even;
    /// `lhs` to the power `rhs`.
    Pow = "llvm.intr.pow" binary |a, b| a.apply_with(MathFunction::Pow, b);
    /// e to the power `input`.
    Exp = "llvm.intr.exp" unary |a| a.apply(MathFunction::Exp);
    /// Two to the power `input`.
    Exp2 = "llvm.intr.exp2" unary |a| a.apply(MathFunction::Exp2);
    /// The natural logarithm.
    Log = "llvm.intr.log" unary |a| a.apply(MathFunction::Log);
    /// The logarithm to base two.
    Log2 = "llvm.intr.log2" unary |a| a.apply(MathFunction::Log2);
    /// The logarithm to base ten.
    Log10 = "llvm.intr.log10" unary |a| a.apply(MathFunction::Log10);
    /// The sine.
    Sin = "llvm.intr.sin" unary |a| a.apply(MathFunction::Sin);
    /// The cosine.
    Cos = "llvm.intr.cos" unary |a| a.apply(MathFunction::Cos);
    /// The tangent.
    Tan = "llvm.intr.tan" unary |a| a.apply(MathFunction::Tan);
    /// The inverse sine.
    Asin = "llvm.intr.asin" unary |a| a.apply(MathFunction::Asin);
    /// The inverse cosine.
    Acos = "llvm.intr.acos" unary |a| a.apply(MathFunction::Acos);
    /// The inverse tangent.
    Atan = "llvm.intr.atan" unary |a| a.apply(MathFunction::Atan);
    /// The angle of the point whose y is `lhs` and whose x is `rhs`.
    Atan2 = "llvm.intr.atan2" binary |a, b| a.apply_with(MathFunction::Atan2, b);
    /// The hyperbolic sine.
    Sinh = "llvm.intr.sinh" unary |a| a.apply(MathFunction::Sinh);
    /// The hyperbolic cosine.
    Cosh = "llvm.intr.cosh" unary |a| a.apply(MathFunction::Cosh);
    /// The hyperbolic tangent.
    Tanh = "llvm.intr.tanh" unary |a| a.apply(MathFunction::Tanh);
}

intrinsics! {
    @ternary
    /// `a * b + c`, where the product may or may not be rounded. The interpreter does not round it.
    FMulAdd "llvm.intr.fmuladd" |m| with_fast_math(m).ternary(|a, b, c| {
        a.fma(b, c).or_instead(a * b + c, &[a, b, c])
    })
}

define_op! {
    /// Raises `base` to an integer power. The order of the multiplications is unspecified.
    pub struct PowI = "llvm.intr.powi" {
        operands { base: one(FLOATS), power: one(INTEGER) }
        results { result: one(ANY) }
        options { fastmath_flags("fastmathFlags"): FastMath }
        .modelled(&["fastmathFlags"])
        .effects(Effects::None)
        .format("`(` $base `,` $power `)` attr-dict `:` functional-type(operands, results)")
        .interfaces(&[&Export::new(Form::Intrinsic(&[0, 1]))])
        .meaning(|m| with_fast_math(m).binary(Term::powi))
    }
}

define_op! {
    /// Tests whether `input` is in one of the classes selected by the mask `bit`. From the lowest
    /// bit, the classes are: signaling NaN, quiet NaN, -inf, negative normal, negative subnormal,
    /// -0, +0, positive subnormal, positive normal, +inf.
    pub struct IsFPClass = "llvm.intr.is.fpclass" {
        operands { input: one(FLOATS) }
        results { result: one(ANY) }
        attributes { bit("bit"): I32Attr }
        .modelled(&["bit"])
        .effects(Effects::None)
        .interfaces(&[&OVERLOADED.immediate("bit")])
        .meaning(|m| {
            let classes = m.op_as::<IsFPClass>().bit(m);
            m.require((0..1 << 10).contains(&classes), "it asks for a class that does not exist");
            m.unary(|a| a.is_in_classes(classes as u32));
        })
    }
}
