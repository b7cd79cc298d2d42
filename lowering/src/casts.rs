//! Removes the unrealized casts left by an earlier partial conversion.

use pebble_conversion::{Adaptor, MatchResult, Pattern, Rewriter, TypeConverter};
use pebble_ir::builtin::UnrealizedCast;

const THROUGH_INDEX: &str = "
    func.func @through_index(%x: $T) -> $T {
      %i = builtin.unrealized_conversion_cast %x : $T to index
      %y = builtin.unrealized_conversion_cast %i : index to $T
      return %y : $T
    }";

/// The pattern that drops a cast whose two sides convert to the same types.
pub(crate) fn patterns(types: &TypeConverter) -> Vec<Pattern> {
    crate::function_scoped([
        Pattern::converting("drop-converted-cast", types, drop_cast).example(THROUGH_INDEX)
    ])
}

fn drop_cast(cast: UnrealizedCast, inputs: &Adaptor, rw: &mut Rewriter<'_>) -> MatchResult {
    const DIFFERENT: &str = "its two sides convert to different types";
    let (mut rest, mut groups) = (inputs.all(), Vec::new());
    for output in cast.outputs(rw).iter() {
        let types = rw.convert_type_n(rw.type_of(output))?;
        let group = rest.split_off(..types.len()).ok_or(DIFFERENT)?;
        if !group.iter().map(|&value| rw.type_of(value)).eq(types) {
            return Err(DIFFERENT.into());
        }
        groups.push(group);
    }
    if !rest.is_empty() {
        return Err(DIFFERENT.into());
    }
    rw.replace_op_n(cast, groups);
    Ok(())
}
