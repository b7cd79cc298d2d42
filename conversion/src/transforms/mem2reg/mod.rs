//! `--mem2reg`: SSA construction after Cytron et al., extended to nested regions.
//!
//! `placement` finds the promotable slots and their join points, where SSA form would have a phi.
//! `renaming` finds the value that each load reads, without editing the IR. `rewriting` then builds
//! only the joins that some load needs.

mod placement;
mod renaming;
mod rewriting;

use indexmap::IndexMap;
use pebble_ir::interfaces::Slot;
use pebble_ir::{Module, Op};

use crate::effects::is_isolated;
use crate::greedy::erase_unreachable;

/// Promoting a slot that holds another slot's address can make that slot promotable. This limits
/// how often the pass repeats for that reason.
const MOST_ROUNDS: usize = 16;

/// Promotes each [`Slot`] in `root` to SSA values, if its only uses are loads and stores of one
/// type, or can be [rewritten into that form](Slot::unify).
///
/// Where different stored values join, a block gets a new argument, or an operation with regions
/// gets a new result. Unreachable blocks are erased from every function that has a slot.
pub fn promote_slots(module: &mut Module, root: Op) {
    for _ in 0..MOST_ROUNDS {
        let mut scopes: IndexMap<Op, Vec<Op>> = IndexMap::new();
        for slot in
            module.walk(root).filter(|&op| op != root && module.interface::<Slot>(op).is_some())
        {
            let scope = module.ancestors(slot).find(|&op| op == root || is_isolated(module, op));
            scopes.entry(scope.unwrap_or(root)).or_default().push(slot);
        }
        let mut changed = false;
        for (scope, mut slots) in scopes {
            if !module.is_live(scope) {
                continue;
            }
            erase_unreachable(module, &[scope]);
            slots.retain(|&slot| module.is_live(slot));
            let plan = placement::Plan::new(module, &slots);
            if !plan.slots.is_empty() {
                let reads = renaming::Reads::find(module, scope, &plan);
                rewriting::apply(module, &plan, reads);
                changed = true;
            }
        }
        if !changed {
            break;
        }
    }
}
