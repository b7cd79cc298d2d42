//! Operations that query a memref without accessing its elements.

use pebble_ir::definition::{Effects, INDEX, TypeRule};
use pebble_ir::{Builder, Module, Op, OpKind, Type, Value, define_op};

use super::{ANY_MEMREF, MemRefType, Mixed, STRIDED, examples, fold, is_memref, meaning, verify};

const HAS_DIMENSIONS: TypeRule = TypeRule::new("a memref whose rank is not 0", |cx, ty| {
    is_memref(cx, ty) && cx.shape(ty) != Some(&[])
});

define_op! {
    /// The size of one dimension. An index that is out of range is undefined behavior.
    ///
    /// ```mlir
    /// %n = memref.dim %m, %zero : memref<?x8xf32>
    /// ```
    pub struct Dim = "memref.dim" {
        operands { source: one(HAS_DIMENSIONS), index: one(INDEX) }
        results { result: one(INDEX) }
        .effects(Effects::None)
        .format("attr-dict $source `,` $index `:` type($source)")
        .result_name(super::short_name)
        .fold(fold::dim)
        .examples(examples::DIM)
        .meaning(meaning::dim)
    }
}

define_op! {
    /// The number of dimensions.
    pub struct Rank = "memref.rank" {
        operands { memref: one(ANY_MEMREF) }
        results { result: one(INDEX) }
        .effects(Effects::None)
        .format("$memref attr-dict `:` type($memref)")
        .fold(fold::rank)
        .examples(examples::RANK)
        .meaning(meaning::rank)
    }
}

define_op! {
    /// The aligned pointer of a memref, as an `index`. This is the base address that the offset is
    /// relative to.
    ///
    /// ```mlir
    /// %p = memref.extract_aligned_pointer_as_index %m : memref<8xf32> -> index
    /// ```
    pub struct ExtractAlignedPointerAsIndex = "memref.extract_aligned_pointer_as_index" {
        operands { source: one(ANY_MEMREF) }
        results { result: one(INDEX) }
        .effects(Effects::None)
        .format("$source `:` type($source) `->` type(results) attr-dict")
        .result_name(|_, _, _, name| name.push_str("intptr"))
        .meaning(meaning::aligned_pointer)
    }
}

define_op! {
    /// Splits a memref into its base buffer, offset, sizes and strides. `memref.reinterpret_cast`
    /// is the inverse.
    ///
    /// ```mlir
    /// %buffer, %offset, %size, %stride = memref.extract_strided_metadata %m
    ///   : memref<?xf32> -> memref<f32>, index, index, index
    /// ```
    pub struct ExtractStridedMetadata = "memref.extract_strided_metadata" {
        operands { source: one(STRIDED) }
        results { base_buffer: one(STRIDED), offset: one(INDEX), sizes_and_strides: many(INDEX) }
        .effects(Effects::None)
        .format("$source `:` type($source) `->` type(results) attr-dict")
        .result_name(name_metadata)
        .verify(|module, op| verify::by(module, op, verify::strided_metadata))
        .fold(fold::strided_metadata)
        .examples(examples::STRIDED_METADATA)
        .meaning(meaning::strided_metadata)
    }
}

fn name_metadata(module: &Module, op: Op, index: usize, name: &mut String) {
    name.push_str(match index {
        0 => "base_buffer",
        1 => "offset",
        2 => "sizes",
        _ if index == 1 + module.results(op).len() / 2 => "strides",
        _ => "",
    });
}

impl ExtractStridedMetadata {
    /// Builds the operation, inferring the result types from `source`.
    pub fn build(builder: &mut Builder<'_>, source: Value) -> ExtractStridedMetadata {
        let ty = MemRefType::of_value(builder, source);
        let base = ty.reshaped(Vec::new(), None).intern(builder);
        let state = Self::new(source).result(base).results(&vec![Type::INDEX; 1 + 2 * ty.rank()]);
        Self::assume(builder.create(state))
    }

    /// Returns the offset, the sizes and the strides. Each is `Static` if it is static in the
    /// source's type, and otherwise a result of this operation.
    pub fn numbers(self, module: &Module) -> Vec<Mixed> {
        let stated = MemRefType::of_value(module, self.source(module)).numbers(module);
        let results = module.results(self).iter().skip(1).map(Mixed::Dynamic);
        let numbers = stated.into_iter().flatten().zip(results);
        numbers.map(|(stated, result)| stated.map_or(result, Mixed::Static)).collect()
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
