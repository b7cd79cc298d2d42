//! Lowers the printing of a vector to a loop over its elements.

use pebble_conversion::{PassDef, Pattern, TypeConverter};

pub(crate) const PASSES: &[PassDef] = &[];

/// The patterns of this lowering.
pub fn patterns(_types: &TypeConverter) -> Vec<Pattern> {
    Vec::new()
}
