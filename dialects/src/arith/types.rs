//! The types that operations accept: a scalar, or a vector or tensor of it.

use pebble_ir::definition::TypeRule;
use pebble_ir::{Context, Dimension, Type, TypeKind};

pub(crate) const INTEGER_LIKE: TypeRule =
    TypeRule::new("signless-integer-like", |cx, ty| is_integer_or_index(cx, cx.element_type(ty)));

pub(super) const FIXED_WIDTH_LIKE: TypeRule =
    TypeRule::new("signless-fixed-width-integer-like", |cx, ty| {
        cx.int_width(cx.element_type(ty)).is_some()
    });

pub(crate) const FLOAT_LIKE: TypeRule =
    TypeRule::new("floating-point-like", |cx, ty| cx.float_format(cx.element_type(ty)).is_some());

pub(super) const BOOL_LIKE: TypeRule =
    TypeRule::new("bool-like", |cx, ty| cx.element_type(ty) == Type::I1);

pub(super) const INDEX_CASTABLE: TypeRule =
    TypeRule::new("signless-integer-like or memref of signless-integer", |cx, ty| {
        is_integer_or_index(cx, scalar_type(cx, ty))
    });

pub(super) const BITCASTABLE: TypeRule = TypeRule::new(
    "signless-integer-or-float-like or memref of signless-integer or float",
    |cx, ty| {
        let scalar = scalar_type(cx, ty);
        cx.int_width(scalar).is_some() || cx.float_format(scalar).is_some()
    },
);

fn is_integer_or_index(context: &Context, ty: Type) -> bool {
    ty == Type::INDEX || context.int_width(ty).is_some()
}

/// Returns the element type of a vector, tensor or ranked memref, and any other type unchanged.
pub(super) fn scalar_type(context: &Context, ty: Type) -> Type {
    match *context.type_kind(ty) {
        TypeKind::MemRef { shape: Some(_), element, .. } => element,
        TypeKind::Vector(_, element) | TypeKind::Tensor { element, .. } => element,
        _ => ty,
    }
}

/// The bit width of the elements of a valid operand or result. An `index` counts as 64.
pub(super) fn element_width(context: &Context, ty: Type) -> u32 {
    context.scalar_width(scalar_type(context, ty)).unwrap_or(0)
}

/// Whether the shapes of two types allow a cast between them.
pub(crate) fn shapes_agree(context: &Context, left: Type, right: Type) -> bool {
    match (context.type_kind(left), context.type_kind(right)) {
        (TypeKind::Vector(left, _), TypeKind::Vector(right, _)) => left == right,
        (TypeKind::Tensor { shape: left, .. }, TypeKind::Tensor { shape: right, .. })
        | (TypeKind::MemRef { shape: left, .. }, TypeKind::MemRef { shape: right, .. }) => {
            let (Some(left), Some(right)) = (left, right) else { return true };
            let agree = |(&left, &right)| {
                left == right || left == Dimension::Dynamic || right == Dimension::Dynamic
            };
            left.len() == right.len() && left.iter().zip(right).all(agree)
        }
        _ => scalar_type(context, left) == left && scalar_type(context, right) == right,
    }
}
