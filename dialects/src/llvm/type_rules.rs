//! The types that the dialect's operands and results accept.

use pebble_ir::definition::TypeRule;
use pebble_ir::{Context, Type};

use super::types::{self, StructBody, StructType, as_vector, is_any, is_float, is_ptr};

pub(super) const ANY: TypeRule = TypeRule::new("an LLVM type", types::is_outwardly_compatible);
pub(super) const PTR: TypeRule = TypeRule::new("an LLVM pointer", is_ptr);
pub(super) const INTS: TypeRule =
    TypeRule::new("a signless integer or a vector of them", |cx, ty| {
        cx.int_width(ty).is_some() || cx.int_width(lane(cx, ty)).is_some()
    });
pub(super) const BOOLS: TypeRule =
    TypeRule::new("i1 or a vector of i1", |cx, ty| ty == Type::I1 || lane(cx, ty) == Type::I1);
pub(super) const FLOATS: TypeRule =
    TypeRule::new("an LLVM float or a vector of them", |cx, ty| is_float(cx, lane(cx, ty)));
pub(super) const PTRS: TypeRule =
    TypeRule::new("an LLVM pointer or a vector of them", |cx, ty| is_ptr(cx, lane(cx, ty)));
pub(super) const INTS_OR_PTRS: TypeRule =
    TypeRule::new("a signless integer, an LLVM pointer or a vector of either", |cx, ty| {
        (INTS.accepts)(cx, ty) || (PTRS.accepts)(cx, ty)
    });
pub(super) const VECTOR: TypeRule = TypeRule::new("an LLVM vector", |cx, ty| {
    as_vector(cx, ty).is_some_and(|(_, element)| {
        cx.int_width(element).is_some() || is_float(cx, element) || is_ptr(cx, element)
    })
});
pub(super) const AGGREGATE: TypeRule = TypeRule::new("an LLVM array or struct", is_aggregate);
pub(super) const NON_AGGREGATE: TypeRule =
    TypeRule::new("an LLVM type other than an array or struct", |cx, ty| {
        types::is_outwardly_compatible(cx, ty) && !is_aggregate(cx, ty)
    });
pub(super) const PRIMITIVE: TypeRule =
    TypeRule::new("an LLVM type other than void or a function", is_primitive);
pub(super) const STORABLE: TypeRule = TypeRule::new("an LLVM type with a size", |cx, ty| {
    cx.int_width(ty).is_some()
        || is_primitive(cx, ty)
            && StructType::of(cx, ty).is_none_or(|parts| parts.body != StructBody::Opaque)
            && !types::is_unstorable_target(cx, ty)
});

/// Returns the element type of a one-dimensional vector, and any other type unchanged.
#[inline]
pub(super) fn lane(cx: &Context, ty: Type) -> Type {
    as_vector(cx, ty).map_or(ty, |(_, element)| element)
}

fn is_aggregate(cx: &Context, ty: Type) -> bool {
    is_any(cx, ty, &[&types::STRUCT, &types::ARRAY])
}

fn is_primitive(cx: &Context, ty: Type) -> bool {
    types::is_outwardly_compatible(cx, ty) && !is_any(cx, ty, &[&types::VOID, &types::FUNCTION])
}
