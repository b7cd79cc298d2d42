//! Lowers `affine` to `scf`, `memref` and `arith`.

use pebble_conversion::{PassDef, Pattern, TypeConverter};

pub(crate) const PASSES: &[PassDef] = &[];

/// The patterns of this lowering.
pub fn patterns(_types: &TypeConverter) -> Vec<Pattern> {
    Vec::new()
}
