//! Pebble's lowerings to the LLVM dialect, its runtime and its LLVM IR exporter.
//!
//! [`lower`] runs the complete lowering. To lower your own dialect too, add patterns to the
//! conversion that [`to_llvm`] returns. [`registry`] lists every dialect, pattern set and pass by
//! name.

mod advice;
pub mod affine_to_scf;
pub mod arith_expand;
pub mod arith_to_llvm;
mod attributes;
mod casts;
pub mod cf_to_llvm;
pub mod export;
pub mod func_to_llvm;
pub mod import;
pub mod index_to_llvm;
pub mod math_to_libm;
pub mod math_to_llvm;
pub mod memref_to_llvm;
mod passes;
pub mod pebble_to_llvm;
pub mod runtime;
pub mod scf_to_cf;
pub mod strided_metadata;
pub mod structural;
mod types;
pub mod ub_to_llvm;
pub mod vector_to_llvm;
pub mod vector_to_scf;

pub use passes::registry;
use pebble_conversion::{
    Conversion, ConversionError, ConversionTarget, Mode, Pattern, TypeConverter,
};
use pebble_ir::Module;
pub use types::llvm_types;

/// Lowers `module` to the `llvm` dialect, as `--convert-pebble-to-llvm` does. On failure, the
/// module is unchanged.
pub fn lower(module: &mut Module) -> Result<(), ConversionError> {
    let index_width = module.stated_index_width().ok().flatten().unwrap_or(64);
    to_llvm(&llvm_types(index_width)).run(module).map(drop)
}

/// Returns the full conversion of every built-in dialect to `llvm`. Pass [`llvm_types`] as `types`,
/// extended with any rules of your own.
pub fn to_llvm(types: &TypeConverter) -> Conversion {
    let lowered = [
        "pebble", "affine", "arith", "cf", "func", "index", "math", "memref", "scf", "ub", "vector",
    ];
    let target =
        lowered.into_iter().fold(ConversionTarget::new().legal("llvm"), ConversionTarget::illegal);
    Conversion::new(
        Mode::Full,
        target.advice(advice::advice),
        passes::TO_LLVM.into_iter().flat_map(|set| set(types)).collect(),
    )
}

/// Marks each of `patterns` as function-scoped (it needs only its own function and the signatures
/// of the others), and binds its root name to the built-in operation of that name.
fn function_scoped(patterns: impl IntoIterator<Item = Pattern>) -> Vec<Pattern> {
    let dialects = pebble_dialects::all();
    patterns.into_iter().map(|it| it.within(&dialects).function_scoped()).collect()
}
