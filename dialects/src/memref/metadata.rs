//! Questions about a memref that touch none of its elements.

use pebble_ir::definition::{Effects, INDEX};
use pebble_ir::{Builder, Module, OpKind, Type, Value, define_op};

use super::{ANY_MEMREF, MemRefType, STRIDED};

define_op! {
    /// The size of one dimension.
    pub struct Dim = "memref.dim" {
        operands { source: one(ANY_MEMREF), index: one(INDEX) }
        results { result: one(INDEX) }
        .effects(Effects::None)
        .format("attr-dict $source `,` $index `:` type($source)")
        .result_name(super::short_name)
    }
}

define_op! {
    /// The number of dimensions.
    pub struct Rank = "memref.rank" {
        operands { memref: one(ANY_MEMREF) }
        results { result: one(INDEX) }
        .effects(Effects::None)
        .format("$memref attr-dict `:` type($memref)")
    }
}

define_op! {
    /// The address that the offset counts from.
    pub struct ExtractAlignedPointerAsIndex = "memref.extract_aligned_pointer_as_index" {
        operands { source: one(ANY_MEMREF) }
        results { result: one(INDEX) }
        .effects(Effects::None)
        .format("$source `:` type($source) `->` type(results) attr-dict")
        .result_name(|_, _, _, name| name.push_str("intptr"))
    }
}

define_op! {
    /// The buffer, offset, sizes and strides of a memref.
    pub struct ExtractStridedMetadata = "memref.extract_strided_metadata" {
        operands { source: one(STRIDED) }
        results { base_buffer: one(STRIDED), offset: one(INDEX), sizes_and_strides: many(INDEX) }
        .effects(Effects::None)
        .format("$source `:` type($source) `->` type(results) attr-dict")
    }
}

impl ExtractStridedMetadata {
    /// Builds one with the result types that follow from `source`.
    pub fn build(builder: &mut Builder<'_>, source: Value) -> ExtractStridedMetadata {
        let ty = MemRefType::of_value(builder, source);
        let base = ty.reshaped(Vec::new(), None).intern(builder);
        let state = Self::new(source).result(base).results(&vec![Type::INDEX; 1 + 2 * ty.rank()]);
        Self::assume(builder.create(state))
    }

    /// The size of each dimension.
    pub fn sizes(self, module: &Module) -> Vec<Value> {
        let both = self.sizes_and_strides(module);
        both.iter().take(both.len() / 2).collect()
    }

    /// The stride of each dimension.
    pub fn strides(self, module: &Module) -> Vec<Value> {
        let both = self.sizes_and_strides(module);
        both.iter().skip(both.len() / 2).collect()
    }
}
