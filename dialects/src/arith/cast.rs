//! Casts. Each keeps the shape of its operand. When building one, set the result type with
//! `.result(ty)`.

use pebble_ir::definition::{Defaulted, Effects, Optional};
use pebble_ir::meaning::{Sort, Term};
use pebble_ir::{Context, Diagnostic, Int, Module, Op, Type, TypeKind, define_op};

use super::flags::{FastMathFlags, OverflowFlags, RoundingMode, unless_wrapped, with_fast_math};
use super::fold::cast as fold;
use super::types::{
    BITCASTABLE, FIXED_WIDTH_LIKE, FLOAT_LIKE, INDEX_CASTABLE, element_width, scalar_type,
    shapes_agree,
};

/// Defines a cast between the pairs of scalar types for which `$compatible` holds.
macro_rules! cast {
    (
        $(#[doc = $doc:expr])*
        $op:ident = $name:literal, $from:ident to $to:ident, $compatible:ident
        $(options $options:tt)?
        $(.$method:ident $arguments:tt)*
    ) => {
        define_op! {
            $(#[doc = $doc])*
            pub struct $op = $name {
                operands { input: one($from) }
                results { result: one($to) }
                $(options $options)?
                .effects(Effects::None)
                .format("$input attr-dict `:` type($input) `to` type($result)")
                .verify(|module, op| verify(module, op, $compatible))
                $(.$method $arguments)*
            }
        }
    };
}

cast! {
    /// Sign-extends an integer to a wider type.
    ///
    /// ```mlir
    /// %wide = arith.extsi %narrow : i8 to i32
    /// ```
    ExtSI = "arith.extsi", FIXED_WIDTH_LIKE to FIXED_WIDTH_LIKE, wider
    .fold(|f| fold::extend::<ExtSI>(f, Int::resize_signed))
    .examples(fold::EXTEND_SIGNED)
    .meaning(|m| m.unary(|a| a.sext(m.result_sort().width())))
}

cast! {
    /// Zero-extends an integer to a wider type.
    ExtUI = "arith.extui", FIXED_WIDTH_LIKE to FIXED_WIDTH_LIKE, wider
    .fold(|f| fold::extend::<ExtUI>(f, Int::resize_unsigned))
    .examples(fold::EXTEND_UNSIGNED)
    .meaning(|m| m.unary(|a| a.zext(m.result_sort().width())))
}

cast! {
    /// Truncates an integer to its low bits. With `nsw` or `nuw`, the result is poison if its
    /// signed or unsigned value differs from the operand's.
    TruncI = "arith.trunci", FIXED_WIDTH_LIKE to FIXED_WIDTH_LIKE, narrower
    options { overflow_flags("overflowFlags"): Defaulted<OverflowFlags> }
    .modelled(&["overflowFlags"])
    .format("$input (`overflow` `` $overflowFlags^)? attr-dict `:` type($input) `to` type($result)")
    .fold(fold::truncate)
    .examples(fold::TRUNCATE)
    .meaning(|m| m.unary(|a| {
        let low = a.trunc(m.result_sort().width());
        unless_wrapped(m, low, low.sext(a.width()).ne(a), low.zext(a.width()).ne(a))
    }))
}

cast! {
    /// Casts to or from `index`, by truncating or sign-extending.
    IndexCast = "arith.index_cast", INDEX_CASTABLE to INDEX_CASTABLE, one_is_index
    .fold(|f| fold::resize(f, Int::resize_signed))
    .meaning(|m| m.unary(|a| a.sext(m.result_sort().width())))
}

cast! {
    /// Casts to or from `index`, by truncating or zero-extending.
    IndexCastUI = "arith.index_castui", INDEX_CASTABLE to INDEX_CASTABLE, one_is_index
    .fold(|f| fold::resize(f, Int::resize_unsigned))
    .meaning(|m| m.unary(|a| a.zext(m.result_sort().width())))
}

cast! {
    /// Reinterprets the bits of an integer or float as another type of the same width.
    Bitcast = "arith.bitcast", BITCASTABLE to BITCASTABLE, as_wide
    .fold(fold::bitcast)
    .meaning(|m| m.unary(|a| a.to_bits().bits_as(m.result_sort())))
}

cast! {
    /// Widens a float.
    ExtF = "arith.extf", FLOAT_LIKE to FLOAT_LIKE, wider
    options { fastmath("fastmath"): Optional<FastMathFlags> }
    .modelled(&["fastmath"])
    .format("$input (`fastmath` `` $fastmath^)? attr-dict `:` type($input) `to` type($result)")
    .fold(fold::convert_float)
    .meaning(|m| with_fast_math(m).unary(|a| a.convert_float(m.result_sort())))
}

cast! {
    /// Narrows a float, rounding to nearest, ties to even, unless another mode is given.
    ///
    /// ```mlir
    /// %half = arith.truncf %single toward_zero : f32 to f16
    /// ```
    TruncF = "arith.truncf", FLOAT_LIKE to FLOAT_LIKE, narrower
    options {
        rounding_mode("roundingmode"): Optional<RoundingMode>,
        fastmath("fastmath"): Optional<FastMathFlags>,
    }
    .format(
        "$input ($roundingmode^)? (`fastmath` `` $fastmath^)? \
         attr-dict `:` type($input) `to` type($result)"
    )
    .fold(fold::truncate_float)
    .modelled(&["roundingmode", "fastmath"])
    .examples(fold::TRUNCATE_FLOAT)
    .meaning(|m| with_fast_math(m).unary(|a| {
        round(a, m.result_sort(), m.op_as::<TruncF>().rounding_mode(m))
    }))
}

cast! {
    /// Converts a signed integer to the nearest float.
    SIToFP = "arith.sitofp", FIXED_WIDTH_LIKE to FLOAT_LIKE, any_pair
    .fold(|f| fold::int_to_float(f, true))
    .meaning(|m| m.unary(|a| a.signed_to_float(m.result_sort())))
}

cast! {
    /// Converts an unsigned integer to the nearest float.
    UIToFP = "arith.uitofp", FIXED_WIDTH_LIKE to FLOAT_LIKE, any_pair
    .fold(|f| fold::int_to_float(f, false))
    .meaning(|m| m.unary(|a| a.unsigned_to_float(m.result_sort())))
}

cast! {
    /// Converts a float to a signed integer, rounding toward zero. The result is poison if it does
    /// not fit.
    FPToSI = "arith.fptosi", FLOAT_LIKE to FIXED_WIDTH_LIKE, any_pair
    .fold(|f| fold::float_to_int(f, true))
    .meaning(|m| m.unary(|a| a.to_signed(m.result_sort().width())))
}

cast! {
    /// Converts a float to an unsigned integer, rounding toward zero. The result is poison if it
    /// does not fit.
    FPToUI = "arith.fptoui", FLOAT_LIKE to FIXED_WIDTH_LIKE, any_pair
    .fold(|f| fold::float_to_int(f, false))
    .meaning(|m| m.unary(|a| a.to_unsigned(m.result_sort().width())))
}

/// Rounds `exact` to the narrower format `to`. Directed rounding adjusts the nearest float, whose
/// neighbors are found by adding or subtracting 1 from its bits.
fn round(exact: Term<'_>, to: Sort, mode: Option<RoundingMode>) -> Term<'_> {
    let nearest = exact.convert_float(to);
    let Some(mode) = mode.filter(|&mode| mode != RoundingMode::ToNearestEven) else {
        return nearest;
    };
    let widen = |rounded| Term::convert_float(rounded, exact.sort());
    let magnitude = widen(nearest).fabs();
    let bits = nearest.to_bits();
    let inward = exact.fabs().flt(magnitude).select((bits - 1).bits_as(to), nearest);
    let outward = magnitude.flt(exact.fabs()).select((bits + 1).bits_as(to), nearest);
    match mode {
        RoundingMode::TowardZero => inward,
        RoundingMode::Downward => exact.is_negative().select(outward, inward),
        RoundingMode::Upward => exact.is_negative().select(inward, outward),
        RoundingMode::ToNearestEven | RoundingMode::ToNearestAway => {
            let is_tie = (exact - widen(inward)).feq(widen(outward) - exact);
            is_tie.select(outward, nearest)
        }
    }
}

fn wider(context: &Context, from: Type, to: Type) -> bool {
    element_width(context, to) > element_width(context, from)
}

fn narrower(context: &Context, from: Type, to: Type) -> bool {
    wider(context, to, from)
}

fn as_wide(context: &Context, from: Type, to: Type) -> bool {
    element_width(context, to) == element_width(context, from)
}

fn one_is_index(_: &Context, from: Type, to: Type) -> bool {
    (from == Type::INDEX) != (to == Type::INDEX)
}

fn any_pair(_: &Context, _: Type, _: Type) -> bool {
    true
}

fn verify(
    module: &Module,
    op: Op,
    compatible: fn(&Context, Type, Type) -> bool,
) -> Result<(), Diagnostic> {
    let (from, to) = (module.type_of(module.operand(op, 0)), module.type_of(module.result(op, 0)));
    if !shapes_agree(module, from, to) {
        return Err(module.op_error(op, "requires the same shape for all operands and results"));
    }
    let mut same_encoding = true;
    if let TypeKind::Tensor { shape, encoding, .. } = module.type_kind(from)
        && let TypeKind::Tensor { shape: to_shape, encoding: to_encoding, .. } =
            module.type_kind(to)
    {
        if shape != to_shape {
            let why = "failed to verify that input and output have the same tensor dimensions";
            return Err(module.op_error(op, why));
        }
        same_encoding = encoding == to_encoding;
    }
    if !same_encoding || !compatible(module, scalar_type(module, from), scalar_type(module, to)) {
        let (from, to) = (module.show_type(from), module.show_type(to));
        let why = format!("operand type '{from}' and result type '{to}' are cast incompatible");
        return Err(module.op_error(op, why));
    }
    Ok(())
}
