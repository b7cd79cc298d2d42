//! Lowers the `pebble` dialect toward `llvm`, in steps.
//!
//! Most patterns give `arith`, `cf` or simpler `pebble` operations, which the same conversion
//! legalizes in turn: `pebble.div` gives `arith.divsi` and two `pebble.assert`s, and each of those
//! a branch to a block that calls the runtime. So use this set together with those of `arith`,
//! `cf`, `func`, `scf` and `ub`.

mod calls;
mod examples;
mod integer;
mod memory;
mod pairs;
mod traps;

use pebble_conversion::{Adaptor, MatchResult, Pattern, Rewriter, TypeConverter};
use pebble_dialects::llvm;
use pebble_dialects::pebble::PirType;
use pebble_ir::{OpKind, Type};

/// Adds PIR's types to `types`. A ref becomes a pointer. A slice or a string becomes two values,
/// a pointer and an `i64` length. Arrays and structs live only in memory, and have no conversion.
#[must_use]
pub fn with_types(types: TypeConverter) -> TypeConverter {
    types.rule(|_, cx, ty| {
        Some(match PirType::of(cx, ty)? {
            PirType::Ref(_) => llvm::ptr_type(cx).into(),
            PirType::Slice(_) | PirType::Str => [llvm::ptr_type(cx), Type::I64].into(),
            _ => None.into(),
        })
    })
}

/// A pattern for each `pebble` operation, and those that split an `arith.select` or `ub.poison` of
/// a slice or string. `types` must come from [`with_types`].
pub fn patterns(types: &TypeConverter) -> Vec<Pattern> {
    let sets =
        [integer::patterns, traps::patterns, memory::patterns, calls::patterns, pairs::patterns];
    crate::function_scoped(sets.into_iter().flat_map(|set| set(types)))
}

/// A pattern named after its root: `pebble.wrapping_add` and `"to-arith"` give
/// `pebble-wrapping-add-to-arith`.
fn lower<K: OpKind>(
    suffix: &str,
    types: &TypeConverter,
    rewrite: impl Fn(K, &Adaptor, &mut Rewriter<'_>) -> MatchResult + Send + Sync + 'static,
) -> Pattern {
    Pattern::converting(format!("{}-{suffix}", K::NAME.replace(['.', '_'], "-")), types, rewrite)
}
