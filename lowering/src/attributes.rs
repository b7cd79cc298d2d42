//! Carrying an operation's attributes over to the one that replaces it.

use pebble_conversion::Mismatch;
use pebble_ir::{Attr, Context, OpKind, OpState};

/// Gives `state`, a `K`, the entries of `dictionary`. As in MLIR, one that has the name of a
/// property of `K` becomes that property: `loop_annotation`, say.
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
