//! Rewrites the rarer operations of `arith` with the common ones.

use pebble_conversion::{PassDef, Pattern, TypeConverter};

pub(crate) const PASSES: &[PassDef] = &[];

/// The patterns of this lowering.
pub fn patterns(_types: &TypeConverter) -> Vec<Pattern> {
    Vec::new()
}
