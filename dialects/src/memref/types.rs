//! The static information in a memref type: sizes, strides and offset.

use pebble_ir::definition::TypeRule;
use pebble_ir::{Attr, AttrKind, Context, Dimension, Module, Type, TypeKind, Value};

/// A size, stride or offset in a type. `None` stands for `?`.
pub type Extent = Option<i64>;

/// A memref that has a rank.
pub const RANKED: TypeRule =
    TypeRule::new("a ranked memref", |cx, ty| is_memref(cx, ty) && cx.shape(ty).is_some());

/// A memref, with or without a rank.
pub const ANY_MEMREF: TypeRule = TypeRule::new("a memref", is_memref);

/// A ranked memref with a strided layout.
pub const STRIDED: TypeRule = TypeRule::new("a strided memref", |cx, ty| {
    MemRefType::of(cx, ty).is_some_and(|memref| memref.strided(cx).is_some())
});

/// The element type of the operand named `memref`.
pub const ELEMENT: TypeRule = TypeRule::derived("the element of the memref", "memref", element);

/// Whether `ty` is a memref, with or without a rank.
pub fn is_memref(cx: &Context, ty: Type) -> bool {
    matches!(cx.type_kind(ty), TypeKind::MemRef { .. })
}

/// Whether `ty` is a memref without a rank, such as `memref<*xf32>`.
pub fn is_unranked(cx: &Context, ty: Type) -> bool {
    is_memref(cx, ty) && cx.shape(ty).is_none()
}

/// Returns the element type of a ranked or unranked memref.
pub fn element(cx: &Context, ty: Type) -> Option<Type> {
    match *cx.type_kind(ty) {
        TypeKind::MemRef { element, .. } => Some(element),
        _ => None,
    }
}

/// The memory space of a memref, with or without a rank, unless it is the default.
pub fn memory_space(cx: &Context, ty: Type) -> Option<Attr> {
    match *cx.type_kind(ty) {
        TypeKind::MemRef { memory_space, .. } => memory_space,
        _ => None,
    }
}

/// The parts of a ranked memref type.
///
/// ```
/// use pebble_dialects::memref::MemRefType;
/// use pebble_ir::{Context, text};
///
/// let cx = Context::new([]);
/// let ty = text::parse_type(&cx, "memref<2x?x4xf32>").unwrap();
/// let layout = MemRefType::of(&cx, ty).unwrap().strided(&cx).unwrap();
/// assert_eq!((layout.strides, layout.offset), (vec![None, Some(4), Some(1)], Some(0)));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MemRefType {
    /// The size of each dimension.
    pub sizes: Vec<Extent>,
    /// The type of each element.
    pub element: Type,
    /// The layout, unless it is the identity.
    pub layout: Option<Attr>,
    /// The memory space, unless it is the default.
    pub memory_space: Option<Attr>,
}

impl MemRefType {
    /// The parts of `ty`, if it is a ranked memref.
    pub fn of(cx: &Context, ty: Type) -> Option<MemRefType> {
        let TypeKind::MemRef { ref shape, element, layout, memory_space } = *cx.type_kind(ty)
        else {
            return None;
        };
        let size = |dimension: &Dimension| match *dimension {
            Dimension::Fixed(size) => i64::try_from(size).ok(),
            _ => None,
        };
        let sizes = shape.as_ref()?.iter().map(size).collect();
        Some(MemRefType { sizes, element, layout, memory_space })
    }

    /// The parts of the type of `value`.
    ///
    /// # Panics
    /// If the type is not a ranked memref.
    pub fn of_value(module: &Module, value: Value) -> MemRefType {
        MemRefType::of(module, module.type_of(value)).expect("a ranked memref")
    }

    /// The type with these parts. No size may be negative.
    pub fn intern(&self, cx: &Context) -> Type {
        let MemRefType { element, layout, memory_space, .. } = *self;
        let dimension =
            |size: &Extent| size.map_or(Dimension::Dynamic, |size| Dimension::Fixed(size as u64));
        let shape = Some(self.sizes.iter().map(dimension).collect());
        cx.intern_type(TypeKind::MemRef { shape, element, layout, memory_space })
    }

    /// Returns a type with the same element type and memory space, and the given sizes and layout.
    #[must_use]
    pub fn reshaped(&self, sizes: Vec<Extent>, layout: Option<Attr>) -> MemRefType {
        MemRefType { sizes, layout, ..*self }
    }

    /// The number of dimensions.
    pub fn rank(&self) -> usize {
        self.sizes.len()
    }

    /// How many of the sizes are `?`.
    pub fn dynamic_sizes(&self) -> usize {
        self.sizes.iter().filter(|size| size.is_none()).count()
    }

    /// The number of elements, if no size is `?` and the product fits.
    pub fn element_count(&self) -> Extent {
        self.sizes.iter().copied().fold(Some(1), product)
    }

    /// Whether the layout is the identity map. As in MLIR, `strided<[1]>` also counts.
    pub fn has_identity_layout(&self, cx: &Context) -> bool {
        self.layout.is_none_or(|layout| {
            matches!(cx.attr_kind(layout), AttrKind::Strided(strides, Some(0)) if **strides == [Some(1)])
        })
    }

    /// The offset, the sizes and the strides, in the order of a descriptor.
    pub(super) fn numbers(&self, cx: &Context) -> Option<Vec<Extent>> {
        let Strided { strides, offset } = self.strided(cx)?;
        Some([&[offset], &self.sizes[..], &strides].concat())
    }

    /// Returns the strides and the offset, if the layout is strided.
    pub fn strided(&self, cx: &Context) -> Option<Strided> {
        let Some(layout) = self.layout else { return Some(Strided::row_major(&self.sizes)) };
        match *cx.attr_kind(layout) {
            AttrKind::Strided(ref strides, offset) => {
                Some(Strided { strides: strides.to_vec(), offset })
            }
            _ => {
                let (strides, offset) = cx.as_affine_map(layout)?.strides_and_offset()?;
                Some(Strided { strides, offset })
            }
        }
    }
}

/// A strided layout. The position of an element is `offset` plus the sum of each subscript times
/// its stride, counted in elements.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Strided {
    /// The stride of each dimension.
    pub strides: Vec<Extent>,
    /// The position of the first element.
    pub offset: Extent,
}

impl Strided {
    /// The identity layout of `sizes`. As in MLIR, a size of 0 makes the strides before it `?`.
    pub fn row_major(sizes: &[Extent]) -> Strided {
        let mut strides = vec![Some(1); sizes.len()];
        for index in (1..sizes.len()).rev() {
            strides[index - 1] = product(strides[index], sizes[index].filter(|&size| size > 0));
        }
        Strided { strides, offset: Some(0) }
    }

    /// `strided<[...], offset: ...>`.
    pub fn attr(&self, cx: &Context) -> Attr {
        cx.intern_attr(AttrKind::Strided(self.strides.as_slice().into(), self.offset))
    }
}

/// The product, which is `?` if it does not fit.
pub(super) fn product(a: Extent, b: Extent) -> Extent {
    a?.checked_mul(b?).filter(|&product| product != super::DYNAMIC)
}
