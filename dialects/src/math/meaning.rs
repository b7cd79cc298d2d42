//! The meanings of `math` that are too long to write inline.
//!
//! MLIR computes some functions in one way when it folds or calls the library, and in another way
//! when it lowers to LLVM. The results differ, so the meaning is a nondeterministic choice between
//! the two.

use pebble_ir::meaning::{Core, MathFunction, Precision, Sort, Term};

use crate::arith::with_fast_math;

/// The widest integer whose power has a meaning. Wider ones would need too many unrolled
/// multiplications.
const WIDEST_POWER: u32 = 256;

pub(super) fn rsqrt(m: &Core<'_>) {
    in_steps(m, MathFunction::Rsqrt, Term::sqrt, |root| one(root) / root);
}

pub(super) fn expm1(m: &Core<'_>) {
    in_steps(m, MathFunction::Expm1, |x| x.apply(MathFunction::Exp), |power| power - one(power));
}

pub(super) fn log1p(m: &Core<'_>) {
    in_steps(m, MathFunction::Log1p, |x| one(x) + x, |sum| sum.apply(MathFunction::Log));
}

fn in_steps<'m>(
    m: &Core<'m>,
    function: MathFunction,
    first: fn(Term<'m>) -> Term<'m>,
    second: fn(Term<'m>) -> Term<'m>,
) {
    with_fast_math(m).unary(|x| {
        let step = m.intermediate(first(x));
        second(step.value).or_instead(x.apply(function), &[x]).poison_if(step.poison)
    });
}

fn one(like: Term<'_>) -> Term<'_> {
    let Sort::Float(format) = like.sort() else { return like };
    like.like(format.power_of_two(0) as i64).bits_as(like.sort())
}

pub(super) fn is_in(m: &Core<'_>, classes: u32) {
    with_fast_math(m).unary(|a| a.is_in_classes(classes));
}

pub(super) fn float_power(m: &Core<'_>) {
    let double = Sort::Float(Precision::F64);
    with_fast_math(m).binary(|base, power| {
        if power.width() <= 32 {
            return base.powi(power);
        }
        let wide = converted(base, double);
        let value = wide.apply_with(MathFunction::Pow, power.signed_to_float(double));
        // Converting a large exponent to a float loses its lowest bit, which determines the sign.
        let value = power.trunc(1).select(value.copysign(wide), value);
        base.powi(power).or_instead(converted(value, base.sort()), &[base])
    });
}

fn converted(float: Term<'_>, to: Sort) -> Term<'_> {
    if float.sort() == to { float } else { float.convert_float(to) }
}

pub(super) fn integer_power(m: &Core<'_>) {
    m.binary(|base, power| {
        m.require(base.width() <= WIDEST_POWER, "its operands have over 256 bits");
        let (mut product, mut square) = (base.like(1), base);
        for bit in 0..base.width().min(WIDEST_POWER) {
            product = power.lshr(i64::from(bit)).trunc(1).select(product * square, product);
            square = square * square;
        }
        let is_fraction = power.slt(0) & base.ne(1) & base.ne(-1);
        is_fraction.select(base.like(0), product).poison_if(power.slt(0) & base.eq(0))
    });
}
