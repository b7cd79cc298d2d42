//! Rewrites the views of `memref` as arithmetic on offsets, sizes and strides.

use pebble_conversion::{PassDef, Pattern, TypeConverter};

pub(crate) const PASSES: &[PassDef] = &[];

/// The patterns of this lowering.
pub fn patterns(_types: &TypeConverter) -> Vec<Pattern> {
    Vec::new()
}
