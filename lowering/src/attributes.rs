//! Copies the attributes of an operation to its replacement.

use pebble_conversion::Mismatch;
use pebble_ir::{Attr, Context, OpKind, OpState};

/// Adds the entries of `dictionary` to `state`, which builds a `K`. As in MLIR, an entry named
/// after a property of `K`, such as `loop_annotation`, becomes that property.
#[inline]
pub(crate) fn carry<K: OpKind>(
    cx: &Context,
    mut state: OpState,
    dictionary: Attr,
) -> Result<OpState, Mismatch> {
    if dictionary == Attr::EMPTY_DICTIONARY {
        return Ok(state);
    }
    let mut others = Vec::new();
    for &(key, value) in cx.as_dictionary(dictionary).unwrap_or_default() {
        let name = cx.text(key);
        let Some(slot) = K::DEFINITION.property_slot(&name) else {
            others.push((key, value));
            continue;
        };
        let rule = K::DEFINITION.properties[slot].rule;
        if !(rule.accepts)(cx, value) {
            return Err(format!(
                "on '{}', the attribute '{name}' must be {}",
                K::NAME,
                rule.summary
            )
            .into());
        }
        state.set_slot(slot, value.into());
    }
    Ok(state.attributes(cx.dictionary_attr(others)))
}
