//! Operations that return another view of the same memory.

use pebble_ir::definition::{
    AttrForm, AttrRule, Effects, I32ArrayAttr, I32Attr, I64ArrayAttr, INDEX, same_as,
};
use pebble_ir::{Builder, Module, OpKind, Type, Value, define_op, define_property};

use super::{ANY_MEMREF, MemRefType, Mixed, RANKED, STRIDED};
use super::{Extent, examples, fold, meaning, syntax, verify};

define_property! {
    /// An affine map whose results are a permutation of its dimensions.
    pub struct Permutation = AttrRule::new("a permutation map", |cx, attr| {
        cx.as_affine_map(attr).is_some_and(|map| map.as_permutation().is_some())
    });
}

define_property! {
    /// The alignment of a `memref.assume_alignment`, in bytes.
    pub struct AssumedAlignment("a positive power of two, as an i32", AttrForm::Integer(Type::I32)) -> i64
        = |cx, attr| I32Attr::read(cx, Some(attr)).filter(|&bytes| bytes > 0 && bytes.count_ones() == 1);
}

/// The offsets, sizes and strides of a `memref.subview` or `memref.reinterpret_cast`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Window {
    /// The offset in each dimension. A `memref.reinterpret_cast` has a single offset.
    pub offsets: Vec<Mixed>,
    /// The size of each dimension.
    pub sizes: Vec<Mixed>,
    /// The stride of each dimension.
    pub strides: Vec<Mixed>,
}

impl Window {
    /// Returns the first dimension in which the static numbers show that the window exceeds
    /// `sizes`.
    pub(super) fn out_of_bounds(&self, sizes: &[Extent]) -> Option<usize> {
        (0..sizes.len()).find(|&index| {
            let [first, size, step] = [&self.offsets, &self.sizes, &self.strides]
                .map(|list| list[index].extent().map(i128::from));
            let span = size.zip(step).map_or(0, |(size, step)| (size - 1) * step);
            first
                .zip(sizes[index])
                .is_some_and(|(first, bound)| first + span.max(0) >= bound.into())
        })
    }
}

macro_rules! windowed {
    ($(#[doc = $doc:expr])* $op:ident($source:expr) = $name:literal $($calls:tt)*) => {
        define_op! {
            $(#[doc = $doc])*
            pub struct $op = $name {
                operands { source: one($source), offsets: many(INDEX), sizes: many(INDEX), strides: many(INDEX) }
                results { result: one(RANKED) }
                attributes {
                    static_offsets("static_offsets"): I64ArrayAttr,
                    static_sizes("static_sizes"): I64ArrayAttr,
                    static_strides("static_strides"): I64ArrayAttr,
                }
                options { segments("operandSegmentSizes"): I32ArrayAttr }
                .modelled(&["static_offsets", "static_sizes", "static_strides"])
                .effects(Effects::None)
                .result_name(super::short_name)
                $($calls)*
            }
        }

        impl $op {
            /// Builds the operation with the result type `ty`.
            pub fn build(builder: &mut Builder<'_>, source: Value, window: &Window, ty: Type) -> $op {
                let [offsets, sizes, strides] = [&window.offsets, &window.sizes, &window.strides]
                    .map(|list| Mixed::split(builder, list));
                let state = $op::new(source, &offsets.0, &sizes.0, &strides.0, offsets.1, sizes.1, strides.1);
                $op::assume(builder.create(state.result(ty)))
            }

            /// The offsets, sizes and strides.
            pub fn window(self, module: &Module) -> Window {
                Window {
                    offsets: Mixed::list(self.static_offsets(module), self.offsets(module)),
                    sizes: Mixed::list(self.static_sizes(module), self.sizes(module)),
                    strides: Mixed::list(self.static_strides(module), self.strides(module)),
                }
            }
        }
    };
}

windowed! {
    /// A view of part of a memref. In each dimension it takes `size` elements, starting at `offset`
    /// and `stride` apart. The result type may drop dimensions of size 1. The result is poison if
    /// any element lies outside the source.
    ///
    /// ```mlir
    /// %row = memref.subview %m[%i, 0] [1, 8] [1, 1]
    ///   : memref<?x8xf32> to memref<8xf32, strided<[1], offset: ?>>
    /// ```
    SubView(RANKED) = "memref.subview"
    .format("$source `` mixed($offsets, $static_offsets) mixed($sizes, $static_sizes) \
        mixed($strides, $static_strides) attr-dict `:` type($source) `to` type($result)")
    .verify(|module, op| verify::by(module, op, verify::subview))
    .fold(fold::subview)
    .examples(examples::SUBVIEW)
    .meaning(meaning::views::subview)
}

windowed! {
    /// A view of the same buffer with a new offset, sizes and strides. The source's own offset,
    /// sizes and strides are ignored.
    ///
    /// ```mlir
    /// %flat = memref.reinterpret_cast %m to offset: [0], sizes: [%n], strides: [1]
    ///   : memref<?x8xf32> to memref<?xf32>
    /// ```
    ReinterpretCast(ANY_MEMREF) = "memref.reinterpret_cast"
    .format("$source `to` `offset` `` `:` mixed($offsets, $static_offsets) `` `,` \
        `sizes` `` `:` mixed($sizes, $static_sizes) `` `,` \
        `strides` `` `:` mixed($strides, $static_strides) \
        attr-dict `:` type($source) `to` type($result)")
    .verify(|module, op| verify::by(module, op, verify::reinterpret_cast))
    .fold(fold::reinterpret_cast)
    .examples(examples::REINTERPRET_CAST)
    .meaning(meaning::views::reinterpret_cast)
}

define_op! {
    /// Casts a memref to a type with more or less static information. The behavior is undefined if
    /// the actual rank, sizes, strides or offset contradict the new type.
    ///
    /// ```mlir
    /// %any = memref.cast %m : memref<4x8xf32> to memref<*xf32>
    /// ```
    pub struct Cast = "memref.cast" {
        operands { source: one(ANY_MEMREF) }
        results { result: one(ANY_MEMREF) }
        .effects(Effects::None)
        .format("$source attr-dict `:` type($source) `to` type($result)")
        .result_name(super::short_name)
        .verify(|module, op| verify::by(module, op, verify::cast))
        .fold(fold::cast)
        .examples(examples::CAST)
        .meaning(meaning::unranked::cast)
    }
}

define_op! {
    /// Returns the memref unchanged, and assumes that its first element has the given alignment.
    /// Otherwise the behavior is undefined.
    ///
    /// ```mlir
    /// %aligned = memref.assume_alignment %m, 16 : memref<8xf32>
    /// ```
    pub struct AssumeAlignment = "memref.assume_alignment" {
        operands { memref: one(RANKED) }
        results { result: one(same_as("memref")) }
        attributes { alignment("alignment"): AssumedAlignment }
        .effects(Effects::None)
        .format("$memref `,` $alignment attr-dict `:` type($memref)")
        .result_name(|_, _, _, name| name.push_str("assume_align"))
        .modelled(&["alignment"])
        .fold(fold::assume_alignment)
        .examples(examples::ASSUME_ALIGNMENT)
        .meaning(meaning::assume_alignment)
    }
}

define_op! {
    /// A view of the same elements with the dimensions permuted.
    ///
    /// ```mlir
    /// %t = memref.transpose %m (i, j) -> (j, i) : memref<4x8xf32> to memref<8x4xf32, strided<[1, 8]>>
    /// ```
    pub struct Transpose = "memref.transpose" {
        operands { source: one(STRIDED) }
        results { result: one(STRIDED) }
        attributes { permutation("permutation"): Permutation }
        .effects(Effects::None)
        .result_name(super::short_name)
        .format("$source custom<BareMap>($permutation) attr-dict `:` type($source) `to` type($result)")
        .directives(&[&syntax::BARE_MAP])
        .modelled(&["permutation"])
        .verify(|module, op| verify::by(module, op, verify::transpose))
        .fold(fold::transpose)
        .examples(examples::TRANSPOSE)
        .meaning(meaning::views::transpose)
    }
}

define_op! {
    /// Views a buffer of bytes, starting at `byte_shift`, as contiguous elements of any type. The
    /// result is poison unless all elements lie within the source.
    ///
    /// ```mlir
    /// %v = memref.view %bytes[%shift][%n] : memref<64xi8> to memref<?xf32>
    /// ```
    pub struct View = "memref.view" {
        operands { source: one(RANKED), byte_shift: one(INDEX), sizes: many(INDEX) }
        results { result: one(RANKED) }
        .effects(Effects::None)
        .format("$source `[` $byte_shift `]` `` `[` $sizes `]` attr-dict `:` type($source) `to` type($result)")
        .result_name(super::short_name)
        .verify(|module, op| verify::by(module, op, verify::view))
        .fold(fold::view)
        .examples(examples::VIEW)
        .meaning(meaning::views::view)
    }
}

impl View {
    /// The size of each dimension of the result.
    pub fn mixed_sizes(self, module: &Module) -> Vec<Mixed> {
        Mixed::fill(MemRefType::of_value(module, self.result(module)).sizes, self.sizes(module))
    }
}

impl SubView {
    /// Returns, for each source dimension, whether the result keeps it.
    pub fn kept_dimensions(self, module: &Module) -> Vec<bool> {
        let [source, result] =
            [self.source(module), self.result(module)].map(|it| MemRefType::of_value(module, it));
        let whole = source.subview(module, &self.window(module), |_| true);
        whole
            .and_then(|it| it.kept_in(module, &result))
            .expect("the verifier has matched the dimensions")
    }
}

impl Transpose {
    /// Returns, for each result dimension, the source dimension that it comes from.
    pub fn order(self, module: &Module) -> Vec<usize> {
        let map = module.as_affine_map(self.permutation(module));
        map.and_then(|map| map.as_permutation()).expect("the verifier has found a permutation")
    }
}
