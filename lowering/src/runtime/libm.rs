//! The meanings of the mathematical functions of the C library, which are those of the `math` ops.
//!
//! They have no effects: `errno` and the floating-point exceptions are not modelled.

use pebble_ir::meaning::{Core, MathFunction as F, Meaning, Precision, Shape, Sort, Term};

/// The meaning of the `double` function `name`, or of its `float` variant if it has the suffix `f`.
pub(super) fn externals(name: &str) -> Option<Meaning> {
    function::<false>(name).or_else(|| function::<true>(name.strip_suffix('f')?))
}

fn function<const IS_SINGLE: bool>(name: &str) -> Option<Meaning> {
    macro_rules! functions {
        ($($($name:literal)|+ => $arity:ident $meaning:expr;)* else $($unary:ident)*; $($binary:ident)*;) => {
            match name {
                $($($name)|+ => |m| typed(m, IS_SINGLE).$arity($meaning),)*
                $(_ if name == F::$unary.name() => |m| typed(m, IS_SINGLE).unary(|a| a.apply(F::$unary)),)*
                $(_ if name == F::$binary.name() => |m| typed(m, IS_SINGLE).binary(|a, b| a.apply_with(F::$binary, b)),)*
                _ => return None,
            }
        };
    }
    Some(functions! {
        "fabs" => unary Term::fabs;
        "copysign" => binary Term::copysign;
        "ceil" => unary Term::ceil;
        "floor" => unary Term::floor;
        "trunc" => unary Term::round_to_zero;
        "round" => unary Term::round;
        "roundeven" | "rint" | "nearbyint" => unary Term::round_to_even;
        "sqrt" => unary Term::sqrt;
        "fma" => ternary Term::fma;
        "fmod" => binary |a, b| a % b;
        "fmax" => binary Term::max_num;
        "fmin" => binary Term::min_num;
        else Acos Acosh Asin Asinh Atan Atanh Cbrt Cos Cosh Erf Erfc Exp Exp10 Exp2 Expm1
            Log Log10 Log1p Log2 Rsqrt Sin Sinh Tan Tanh Tgamma;
        Atan2 Hypot Pow;
    })
}

/// Requires that the arguments and the result of the call are all `float` or all `double`, and
/// returns `m`.
fn typed<'a, 'm>(m: &'a Core<'m>, is_single: bool) -> &'a Core<'m> {
    let ty = Shape::from(Sort::Float(if is_single { Precision::F32 } else { Precision::F64 }));
    let fits = m.operands().iter().all(|it| *it.shape() == ty) && m.result_shapes() == [ty];
    m.require(fits, "it does not have the types of the C library's function");
    m
}
