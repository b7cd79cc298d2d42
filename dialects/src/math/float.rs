//! Functions of floats.

use pebble_ir::definition::{Defaulted, Effects, TypeRule, bool_like};
use pebble_ir::meaning::{MathFunction as F, Term};
use pebble_ir::{Diagnostic, Module, Op, define_op};
use rustc_apfloat::Round as Toward;

use super::{fold, meaning};
use crate::arith::number::Number;
use crate::arith::types::{FLOAT_LIKE, INTEGER_LIKE, shapes_agree};
use crate::arith::{FastMathFlags, with_fast_math};

/// Defines one operation per row, from its arity, its meaning and an optional fold.
macro_rules! functions {
    ($($(#[doc = $doc:expr])* $op:ident = $name:literal $shape:ident $meaning:expr $(, $fold:expr)?;)*) => {
        $(functions!(@$shape $(#[doc = $doc])* $op $name .meaning($meaning) $(.fold($fold))?);)*
    };
    (@unary $($rest:tt)*) => {
        functions!(@define [operand: FLOAT_LIKE] like("operand"), UNARY, $($rest)*);
    };
    (@binary $($rest:tt)*) => {
        functions!(@define [lhs: FLOAT_LIKE, rhs: like("lhs")] like("lhs"), BINARY, $($rest)*);
    };
    (@ternary $($rest:tt)*) => {
        functions!(@define [a: FLOAT_LIKE, b: like("a"), c: like("a")] like("a"), TERNARY, $($rest)*);
    };
    (@test $($rest:tt)*) => {
        functions!(@define [operand: FLOAT_LIKE] bool_like("operand"), TEST, $($rest)*);
    };
    (
        @define [$($operand:ident: $rule:expr),*] $result:expr, $format:expr,
        $(#[doc = $doc:expr])* $op:ident $name:literal $($calls:tt)*
    ) => {
        define_op! {
            $(#[doc = $doc])*
            pub struct $op = $name {
                operands { $($operand: one($rule)),* }
                results { result: one($result) }
                options { fastmath("fastmath"): Defaulted<FastMathFlags> }
                .modelled(&["fastmath"])
                .effects(Effects::None)
                .format($format)
                $($calls)*
            }
        }
    };
}

/// Defines one operation per row that is a single function of the math library, and folds by
/// evaluating that function.
macro_rules! library {
    ($($(#[doc = $doc:expr])* $op:ident = $name:literal;)*) => {
        functions! {$(
            $(#[doc = $doc])*
            $op = $name unary |m| with_fast_math(m).unary(|a| a.apply(F::$op)), |f| fold::library::<1>(f, F::$op);
        )*}
    };
}

const UNARY: &str = "$operand (`fastmath` `` $fastmath^)? attr-dict `:` type($result)";
const BINARY: &str = "$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($result)";
const TERNARY: &str = "$a `,` $b `,` $c (`fastmath` `` $fastmath^)? attr-dict `:` type($result)";
const TEST: &str = "$operand attr-dict `:` type($operand)";

const fn like(operand: &'static str) -> TypeRule {
    FLOAT_LIKE.same_as(operand)
}

library! {
    /// The sine.
    ///
    /// ```mlir
    /// %0 = math.sin %a fastmath<afn> : vector<4xf32>
    /// ```
    Sin = "math.sin";
    /// The cosine.
    Cos = "math.cos";
    /// The tangent.
    Tan = "math.tan";
    /// The inverse sine.
    Asin = "math.asin";
    /// The inverse cosine.
    Acos = "math.acos";
    /// The inverse tangent.
    Atan = "math.atan";
    /// The hyperbolic sine.
    Sinh = "math.sinh";
    /// The hyperbolic cosine.
    Cosh = "math.cosh";
    /// The hyperbolic tangent.
    Tanh = "math.tanh";
    /// The inverse hyperbolic sine.
    Asinh = "math.asinh";
    /// The inverse hyperbolic cosine.
    Acosh = "math.acosh";
    /// The inverse hyperbolic tangent.
    Atanh = "math.atanh";
    /// e to the power of the operand.
    Exp = "math.exp";
    /// Two to the power of the operand.
    Exp2 = "math.exp2";
    /// The natural logarithm.
    Log = "math.log";
    /// The logarithm to base two.
    Log2 = "math.log2";
    /// The logarithm to base ten.
    Log10 = "math.log10";
    /// The error function.
    Erf = "math.erf";
    /// One minus the error function.
    Erfc = "math.erfc";
}

functions! {
    /// The absolute value: the operand with its sign bit cleared.
    AbsF = "math.absf" unary |m| with_fast_math(m).unary(Term::fabs), fold::abs;
    /// `lhs` with the sign bit of `rhs`.
    CopySign = "math.copysign" binary |m| with_fast_math(m).binary(Term::copysign), fold::copysign;
    /// Rounds up to a whole number.
    Ceil = "math.ceil" unary |m| with_fast_math(m).unary(Term::ceil), |f| fold::round(f, Toward::TowardPositive);
    /// Rounds down to a whole number.
    Floor = "math.floor" unary |m| with_fast_math(m).unary(Term::floor), |f| fold::round(f, Toward::TowardNegative);
    /// Rounds toward zero to a whole number.
    Trunc = "math.trunc" unary |m| with_fast_math(m).unary(Term::round_to_zero),
        |f| fold::round_native(f, Toward::TowardZero);
    /// The nearest whole number, with ties away from zero.
    Round = "math.round" unary |m| with_fast_math(m).unary(Term::round),
        |f| fold::round_native(f, Toward::NearestTiesToAway);
    /// The nearest whole number, with ties to even.
    RoundEven = "math.roundeven" unary |m| with_fast_math(m).unary(Term::round_to_even),
        |f| fold::round(f, Toward::NearestTiesToEven);
    /// The square root, rounded to nearest.
    Sqrt = "math.sqrt" unary |m| with_fast_math(m).unary(Term::sqrt), fold::sqrt;
    /// The cube root.
    Cbrt = "math.cbrt" unary |m| with_fast_math(m).unary(|a| a.apply(F::Cbrt));
    /// `a * b + c`, rounded once.
    Fma = "math.fma" ternary |m| with_fast_math(m).ternary(Term::fma);
    /// `lhs` to the power `rhs`.
    PowF = "math.powf" binary |m| with_fast_math(m).binary(|a, b| a.apply_with(F::Pow, b)),
        |f| fold::library::<2>(f, F::Pow);
    /// The angle of the point whose y is `lhs` and whose x is `rhs`.
    Atan2 = "math.atan2" binary |m| with_fast_math(m).binary(|a, b| a.apply_with(F::Atan2, b)),
        |f| fold::library::<2>(f, F::Atan2);
    /// `1 / sqrt(x)`, computed either in two rounded steps or as the library's `rsqrt`. The
    /// interpreter uses the two steps.
    Rsqrt = "math.rsqrt" unary meaning::rsqrt;
    /// `exp(x) - 1`, computed either in two rounded steps or as the library's `expm1`. The
    /// interpreter uses the two steps.
    ExpM1 = "math.expm1" unary meaning::expm1, |f| fold::library::<1>(f, F::Expm1);
    /// `log(1 + x)`, computed either in two rounded steps or as the library's `log1p`. The
    /// interpreter uses the two steps.
    Log1p = "math.log1p" unary meaning::log1p, |f| fold::library::<1>(f, F::Log1p);
    /// Whether the operand is NaN.
    IsNaN = "math.isnan" test |m| meaning::is_in(m, IsNaN::CLASSES), |f| fold::test(f, Number::is_nan);
    /// Whether the operand is an infinity.
    IsInf = "math.isinf" test |m| meaning::is_in(m, IsInf::CLASSES), |f| fold::test(f, Number::is_infinite);
    /// Whether the operand is neither NaN nor an infinity.
    IsFinite = "math.isfinite" test |m| meaning::is_in(m, IsFinite::CLASSES),
        |f| fold::test(f, |a| !a.is_nan() && !a.is_infinite());
    /// Whether the operand is finite, and neither zero nor subnormal.
    IsNormal = "math.isnormal" test |m| meaning::is_in(m, IsNormal::CLASSES), fold::is_normal;
}

macro_rules! classes {
    ($($op:ident = $bits:literal;)*) => {$(
        impl $op {
            /// The float classes for which the test is true, as a mask for
            /// [`IsFPClass`](crate::llvm::IsFPClass).
            pub const CLASSES: u32 = $bits;
        }
    )*};
}

classes! {
    IsNaN = 0b00_0000_0011;
    IsInf = 0b10_0000_0100;
    IsFinite = 0b01_1111_1000;
    IsNormal = 0b01_0000_1000;
}

functions! {
    @define [lhs: FLOAT_LIKE, rhs: INTEGER_LIKE] like("lhs"),
    "$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($lhs) `,` type($rhs)",
    /// Raises `lhs` to a signed integer power, by multiplications in an unspecified order. If the
    /// integer has more than 32 bits, the result may instead be that of the library's `pow` in
    /// `f64`. The interpreter multiplies.
    ///
    /// ```mlir
    /// %0 = math.fpowi %base, %power : f32, i32
    /// ```
    FPowI "math.fpowi" .verify(verify_power) .meaning(meaning::float_power)
}

fn verify_power(module: &Module, op: Op) -> Result<(), Diagnostic> {
    let [base, power] = [0, 1].map(|index| module.type_of(module.operand(op, index)));
    if shapes_agree(module, base, power) {
        return Ok(());
    }
    Err(module.op_error(op, "requires the same shape for all operands and results"))
}
