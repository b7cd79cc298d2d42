//! Lowers `memref` to `llvm`.
//!
//! A memref becomes the same [`Descriptor`] as in MLIR, so it can be passed to C code and to MLIR's
//! runner. As in MLIR, `memref.subview` and the reshape ops must first be expanded by
//! [`strided_metadata`](crate::strided_metadata).

mod access;
mod buffer;
pub(crate) mod build;
mod copy;
pub(crate) mod descriptor;
mod examples;
mod globals;
mod heap;
mod metadata;
mod stack;
pub(crate) mod unranked;
mod views;

pub use access::element_address;
pub use descriptor::{Descriptor, Field};
use pebble_conversion::convert_pass::{INDEX_WIDTH, ROLLBACK};
use pebble_conversion::{
    Adaptor, Conversion, ConversionTarget, MatchResult, Mode, PassDef, PassOptions, PassSetup,
    Pattern, Rewriter, TypeConverter, convert_pass,
};
use pebble_ir::OpKind;
use pebble_ir::builtin::UnrealizedCast;

use crate::passes::Built;

/// Which functions `memref.alloc` and `memref.dealloc` call. The default is `malloc` and `free`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Allocator {
    /// Whether to call `aligned_alloc` instead of `malloc`.
    pub is_aligned: bool,
    /// Whether the functions are `_mlir_memref_to_llvm_alloc`, `_mlir_memref_to_llvm_aligned_alloc`
    /// and `_mlir_memref_to_llvm_free`, which the user supplies.
    pub is_generic: bool,
}

/// The patterns of `--finalize-memref-to-llvm`.
pub fn patterns(types: &TypeConverter) -> Vec<Pattern> {
    patterns_with(types, Allocator::default())
}

/// The patterns of `--finalize-memref-to-llvm`, using the given `allocator`.
pub fn patterns_with(types: &TypeConverter, allocator: Allocator) -> Vec<Pattern> {
    let single = [
        heap::alloc_pattern(types, allocator),
        heap::dealloc_pattern(types, allocator),
        copy::pattern(types),
    ];
    let sets =
        [stack::patterns, globals::patterns, access::patterns, metadata::patterns, views::patterns];
    crate::function_scoped(single.into_iter().chain(sets.into_iter().flat_map(|set| set(types))))
}

/// The one pattern that `use-aligned-alloc` changes.
#[doc(hidden)]
pub fn aligned_patterns(types: &TypeConverter) -> Vec<Pattern> {
    crate::function_scoped([heap::alloc_pattern(
        types,
        Allocator { is_aligned: true, is_generic: false },
    )])
}

const ALIGNED: (&str, &str) = ("use-aligned-alloc", "Call aligned_alloc in place of malloc");
const GENERIC: (&str, &str) = (
    "use-generic-functions",
    "Call the _mlir_memref_to_llvm_* allocation functions instead of the C library",
);

pub(crate) const PASSES: &[PassDef] = &[PassDef::new(
    "finalize-memref-to-llvm",
    "Lower memref to llvm, except subviews and reshapes",
    |options, setup| {
        let is_on = |(name, _)| options.switch(name).map(Option::unwrap_or_default);
        let allocator = Allocator { is_aligned: is_on(ALIGNED)?, is_generic: is_on(GENERIC)? };
        pass(|types| patterns_with(types, allocator), options, setup)
    },
)
.options(&[ALIGNED, GENERIC, INDEX_WIDTH, ROLLBACK])];

/// Builds a partial conversion to `llvm`, for a pass whose patterns depend on its options.
pub(crate) fn pass(
    patterns: impl FnOnce(&TypeConverter) -> Vec<Pattern>,
    options: &PassOptions,
    setup: &PassSetup<'_>,
) -> Built {
    let index_width = convert_pass::index_width(options, setup)?;
    let target = ConversionTarget::new().legal("llvm").legal(UnrealizedCast::NAME);
    let mut conversion =
        Conversion::new(Mode::Partial, target, patterns(&crate::llvm_types(index_width)));
    conversion.index_width = index_width;
    conversion.rollback = options.switch(ROLLBACK.0)?.unwrap_or(true);
    Ok(Box::new(conversion))
}

/// Creates a pattern named after its root op, such as `memref-get-global-to-llvm` for
/// `memref.get_global`.
fn lower<K: OpKind>(
    types: &TypeConverter,
    rewrite: impl Fn(K, &Adaptor, &mut Rewriter<'_>) -> MatchResult + Send + Sync + 'static,
) -> Pattern {
    Pattern::converting(format!("{}-to-llvm", K::NAME.replace(['.', '_'], "-")), types, rewrite)
}
