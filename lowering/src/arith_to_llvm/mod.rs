//! Lowers `arith` to `llvm`, for scalars and one-dimensional vectors.
//!
//! Most operations have an `llvm` counterpart with the same operands. The rounding divisions and
//! `arith.truncf` with a non-default rounding mode do not: they are expanded into simpler `arith`
//! operations, which are then lowered.

pub(crate) mod counterpart;
pub(crate) mod expand;
pub(crate) mod special;

use pebble_conversion::{Mismatch, Pattern, Rewriter, TypeConverter};
use pebble_dialects::llvm;
use pebble_ir::{Context, Type, TypeKind};

/// The patterns that lower every `arith` operation, using `types` to convert types.
pub fn patterns(types: &TypeConverter) -> Vec<Pattern> {
    let mut patterns = counterpart::patterns(counterpart::COUNTERPARTS, types);
    patterns.extend(special::patterns(types));
    patterns.extend(expand::patterns(types));
    crate::function_scoped(patterns)
}

/// Converts `ty`. Fails unless LLVM's arithmetic on the converted type matches that of `arith` on
/// `ty`.
#[inline]
pub(crate) fn arithmetic_type(rw: &mut Rewriter<'_>, ty: Type) -> Result<Type, Mismatch> {
    let converted = rw.convert_type(ty)?;
    if rw.int_width(ty).is_some() && rw.int_width(converted).is_some() {
        return Ok(converted);
    }
    let lane = llvm::as_vector(rw, converted).map_or(converted, |(_, lane)| lane);
    let was_float = rw.float_format(rw.element_type(ty)).is_some();
    match rw.type_kind(lane) {
        TypeKind::Integer(..) if !was_float => Ok(converted),
        TypeKind::Float(_) if llvm::is_compatible(rw, lane) => Ok(converted),
        _ => Err(no_arithmetic(rw, ty)),
    }
}

fn no_arithmetic(context: &Context, ty: Type) -> Mismatch {
    let hint = match context.type_kind(ty) {
        TypeKind::Vector(shape, _) if shape.len() > 1 => {
            "; mlir-opt --convert-to-llvm unrolls vectors of several dimensions"
        }
        _ => "",
    };
    format!("LLVM has no arithmetic on {}{hint}", context.show_type(ty)).into()
}
