//! The types that the dialect's operations accept, and their shapes.

use pebble_ir::definition::TypeRule;
use pebble_ir::{Context, Dimension, Module, Type, TypeKind, Value};

/// The most lanes that a fold or a lowering handles one by one.
pub const MOST_LANES: usize = 1 << 16;

pub(super) const VECTOR: TypeRule = TypeRule::new("a vector", is_vector);

pub(super) const FIXED_VECTOR: TypeRule =
    TypeRule::new("a vector that is not scalable", |cx, ty| {
        is_vector(cx, ty)
            && dimensions(cx, ty).iter().all(|size| matches!(size, Dimension::Fixed(_)))
    });

/// The element type of the vector in the operand or result named `of`.
pub(super) const fn lane_of(of: &'static str) -> TypeRule {
    TypeRule::derived("the element of the vector", of, |cx, ty| Some(cx.element_type(ty)))
}

pub(super) fn is_vector(cx: &Context, ty: Type) -> bool {
    matches!(cx.type_kind(ty), TypeKind::Vector(..))
}

/// The dimensions of a vector. Any other type has none.
pub(super) fn dimensions(cx: &Context, ty: Type) -> &[Dimension] {
    match cx.type_kind(ty) {
        TypeKind::Vector(dimensions, _) => dimensions,
        _ => &[],
    }
}

pub(super) fn dimensions_of(module: &Module, value: Value) -> &[Dimension] {
    dimensions(module, module.type_of(value))
}

/// Returns the element type of a vector, and any other type (even a tensor) unchanged.
pub(super) fn lane_type(cx: &Context, ty: Type) -> Type {
    if is_vector(cx, ty) { cx.element_type(ty) } else { ty }
}

/// The size of a dimension, or its minimum size if it is scalable.
pub(super) fn size(dimension: Dimension) -> u64 {
    match dimension {
        Dimension::Fixed(size) | Dimension::Scalable(size) => size,
        Dimension::Dynamic => 0,
    }
}

/// The product of `dimensions`, if all are fixed and it fits.
pub(super) fn product(dimensions: &[Dimension]) -> Option<usize> {
    dimensions.iter().try_fold(1_usize, |count, &dimension| match dimension {
        Dimension::Fixed(size) => count.checked_mul(size.try_into().ok()?),
        _ => None,
    })
}

/// The number of lanes of `ty`, if that is fixed and at most [`MOST_LANES`]. A scalar has one.
pub fn lane_count(cx: &Context, ty: Type) -> Option<usize> {
    product(dimensions(cx, ty)).filter(|&count| count <= MOST_LANES)
}

/// Returns the subscripts of each lane in row-major order. The dimensions must all be fixed.
pub(super) fn subscripts(dimensions: &[Dimension]) -> impl Iterator<Item = Vec<u64>> {
    (0..product(dimensions).unwrap_or(0) as u64).map(move |mut lane| {
        let mut position = vec![0; dimensions.len()];
        for (subscript, &dimension) in position.iter_mut().zip(dimensions).rev() {
            (*subscript, lane) = (lane % size(dimension), lane / size(dimension));
        }
        position
    })
}
