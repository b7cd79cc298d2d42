//! Lowers the `pebble` dialect toward `llvm`, in steps.
//!
//! Most patterns produce `arith`, `cf` or simpler `pebble` operations, which the same conversion
//! then legalizes. For example, `pebble.div` becomes `arith.divsi` and two `pebble.assert`s, and
//! each assert becomes a branch to a block that calls the runtime. So use these patterns together
//! with those for `arith`, `cf`, `func`, `scf` and `ub`.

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

/// Adds rules for the types of the `pebble` dialect to `types`. A ref becomes a pointer. A slice or
/// a string becomes two values: a pointer and an `i64` length. Arrays and structs exist only in
/// memory, and have no conversion.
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

/// Returns a pattern for each `pebble` operation, and patterns that split an `arith.select` or
/// `ub.poison` of a slice or string. `types` must come from [`with_types`].
pub fn patterns(types: &TypeConverter) -> Vec<Pattern> {
    let sets =
        [integer::patterns, traps::patterns, memory::patterns, calls::patterns, pairs::patterns];
    crate::function_scoped(sets.into_iter().flat_map(|set| set(types)))
}

/// Creates a pattern named after its root op: for `pebble.wrapping_add` and the suffix
/// `"to-arith"`, the name is `pebble-wrapping-add-to-arith`.
fn lower<K: OpKind>(
    suffix: &str,
    types: &TypeConverter,
    rewrite: impl Fn(K, &Adaptor, &mut Rewriter<'_>) -> MatchResult + Send + Sync + 'static,
) -> Pattern {
    Pattern::converting(format!("{}-{suffix}", K::NAME.replace(['.', '_'], "-")), types, rewrite)
}
