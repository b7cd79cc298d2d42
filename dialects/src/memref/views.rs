//! Other views of the same memory.

use pebble_ir::definition::{
    AnyAttr, ArrayAttr, Effects, I32ArrayAttr, I32Attr, I64ArrayAttr, INDEX, same_as,
};
use pebble_ir::{Builder, Module, OpKind, Type, Value, define_op};

use super::{ANY_MEMREF, MemRefType, Mixed, RANKED, STRIDED};

/// The three lists of a `memref.subview` or `memref.reinterpret_cast`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Window {
    /// Where it starts. A `memref.reinterpret_cast` has one offset.
    pub offsets: Vec<Mixed>,
    /// The size of each dimension.
    pub sizes: Vec<Mixed>,
    /// The stride of each dimension.
    pub strides: Vec<Mixed>,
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
            /// Builds one whose result has the type `ty`.
            pub fn build(builder: &mut Builder<'_>, source: Value, window: &Window, ty: Type) -> $op {
                let [offsets, sizes, strides] = [&window.offsets, &window.sizes, &window.strides]
                    .map(|list| Mixed::split(builder, list));
                let state = $op::new(source, &offsets.0, &sizes.0, &strides.0, offsets.1, sizes.1, strides.1);
                $op::assume(builder.create(state.result(ty)))
            }

            /// Its offsets, sizes and strides.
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
    /// A part of a memref.
    SubView(RANKED) = "memref.subview"
    .format("$source `` mixed($offsets, $static_offsets) mixed($sizes, $static_sizes) \
        mixed($strides, $static_strides) attr-dict `:` type($source) `to` type($result)")
}

windowed! {
    /// The same buffer with a new offset, sizes and strides.
    ReinterpretCast(ANY_MEMREF) = "memref.reinterpret_cast"
    .format("$source `to` `offset` `` `:` mixed($offsets, $static_offsets) `` `,` \
        `sizes` `` `:` mixed($sizes, $static_sizes) `` `,` \
        `strides` `` `:` mixed($strides, $static_strides) \
        attr-dict `:` type($source) `to` type($result)")
}

define_op! {
    /// The same memref, at a type that says more or less of it.
    pub struct Cast = "memref.cast" {
        operands { source: one(ANY_MEMREF) }
        results { result: one(ANY_MEMREF) }
        .effects(Effects::None)
        .format("$source attr-dict `:` type($source) `to` type($result)")
        .result_name(super::short_name)
    }
}

define_op! {
    /// The same memref, with a promise that it is aligned.
    pub struct AssumeAlignment = "memref.assume_alignment" {
        operands { memref: one(RANKED) }
        results { result: one(same_as("memref")) }
        attributes { alignment("alignment"): I32Attr }
        .effects(Effects::None)
        .format("$memref `,` $alignment attr-dict `:` type($memref)")
        .result_name(|_, _, _, name| name.push_str("assume_align"))
    }
}

define_op! {
    /// The same elements with the dimensions in another order.
    pub struct Transpose = "memref.transpose" {
        operands { source: one(STRIDED) }
        results { result: one(STRIDED) }
        attributes { permutation("permutation"): AnyAttr }
        .effects(Effects::None)
        .result_name(super::short_name)
    }
}

define_op! {
    /// Bytes, seen as elements of another type.
    pub struct View = "memref.view" {
        operands { source: one(RANKED), byte_shift: one(INDEX), sizes: many(INDEX) }
        results { result: one(RANKED) }
        .effects(Effects::None)
        .format("$source `[` $byte_shift `]` `` `[` $sizes `]` attr-dict `:` type($source) `to` type($result)")
        .result_name(super::short_name)
    }
}

impl View {
    /// The size of each dimension of the result.
    pub fn mixed_sizes(self, module: &Module) -> Vec<Mixed> {
        Mixed::fill(MemRefType::of_value(module, self.result(module)).sizes, self.sizes(module))
    }
}

define_op! {
    /// Joins dimensions.
    pub struct CollapseShape = "memref.collapse_shape" {
        operands { source: one(STRIDED) }
        results { result: one(STRIDED) }
        attributes { reassociation("reassociation"): ArrayAttr }
        .effects(Effects::None)
        .format("$source $reassociation attr-dict `:` type($source) `into` type($result)")
        .result_name(super::short_name)
    }
}

define_op! {
    /// Splits dimensions.
    pub struct ExpandShape = "memref.expand_shape" {
        operands { source: one(STRIDED), output_shape: many(INDEX) }
        results { result: one(STRIDED) }
        attributes { reassociation("reassociation"): ArrayAttr, static_output_shape("static_output_shape"): I64ArrayAttr }
        .effects(Effects::None)
        .format("$source $reassociation `output_shape` mixed($output_shape, $static_output_shape) \
            attr-dict `:` type($source) `into` type($result)")
        .result_name(super::short_name)
    }
}
