//! `--mem2reg`, after Cytron and others, for nested regions too.
//!
//! `placement` finds the slots that can go and the places where their values meet. `renaming` finds
//! what each load reads, and edits nothing. Only the meeting places that a load needs are then built.

mod placement;
mod renaming;
mod rewriting;

use indexmap::IndexMap;
use pebble_ir::interfaces::Slot;
use pebble_ir::{Module, Op};

use crate::effects::is_isolated;
use crate::greedy::erase_unreachable;

/// A slot that held the address of another can free that in turn, this many times.
const MOST_ROUNDS: usize = 16;

/// Replaces each [`Slot`] in `root` with values, if it is only loaded and stored, all at one type,
/// or can be [made so](Slot::unify).
///
/// Where values meet, a block gets an argument, and an operation with regions gets a result. A
/// function that has a slot also loses its unreachable blocks.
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
