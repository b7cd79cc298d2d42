//! Lowers `math` to the intrinsics of `llvm`.

use pebble_conversion::{PassDef, Pattern, TypeConverter};

pub(crate) const PASSES: &[PassDef] = &[];

/// The patterns of this lowering.
pub fn patterns(_types: &TypeConverter) -> Vec<Pattern> {
    Vec::new()
}
