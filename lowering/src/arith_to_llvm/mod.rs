//! Lowers `arith` to `llvm`, on scalars and on vectors of one dimension.
//!
//! Most operations have a counterpart that takes the same operands. The rounding divisions and
//! the directed `arith.truncf` have none: they become simpler `arith`, which is lowered in turn.

pub(crate) mod counterpart;
pub(crate) mod expand;
pub(crate) mod special;

use pebble_conversion::{Mismatch, Pattern, Rewriter, TypeConverter};
use pebble_dialects::llvm;
use pebble_ir::{Context, Type, TypeKind};

/// The patterns that lower every `arith` operation, with types as `types` converts them.
pub fn patterns(types: &TypeConverter) -> Vec<Pattern> {
    let mut patterns = counterpart::patterns(counterpart::COUNTERPARTS, types);
    patterns.extend(special::patterns(types));
    patterns.extend(expand::patterns(types));
    crate::function_scoped(patterns)
}

/// What `ty` becomes, if LLVM can compute with that as `arith` does with `ty`.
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
