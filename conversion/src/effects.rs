//! What an operation does besides giving results, counting all that is nested in it.

use pebble_ir::definition::Effects;
use pebble_ir::{Module, Op, Region, Traits};
use rustc_hash::FxHashSet;

/// Each level allows all that those before it do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Impact {
    None,
    Reads,
    Allocates,
    /// It may write, print, trap or never end.
    Observable,
}

pub(crate) fn impact(module: &Module, op: Op) -> Impact {
    if module.definition(op).effects != Effects::OfRegions {
        return own_impact(module, op);
    }
    let mut most = Impact::None;
    for nested in module.walk(op) {
        most = most.max(own_impact(module, nested));
        if most == Impact::Observable {
            break;
        }
    }
    most
}

/// Whether `op` can go once nothing uses its results.
pub(crate) fn is_removable(module: &Module, op: Op) -> bool {
    !module.definition(op).traits.intersects(Traits::TERMINATOR | Traits::SYMBOL)
        && impact(module, op) < Impact::Observable
}

pub(crate) fn is_dead(module: &Module, op: Op) -> bool {
    !module.results(op).iter().any(|result| module.is_used(result)) && is_removable(module, op)
}

fn own_impact(module: &Module, op: Op) -> Impact {
    let ends = || module.regions(op).iter().all(|&region| only_branches_forward(module, region));
    match module.definition(op).effects {
        Effects::None => Impact::None,
        Effects::Reads => Impact::Reads,
        Effects::Allocates => Impact::Allocates,
        Effects::OfRegions if ends() => Impact::None,
        _ => Impact::Observable,
    }
}

/// Every loop among the blocks of a region has a branch that does not go forward.
fn only_branches_forward(module: &Module, region: Region) -> bool {
    let mut passed = FxHashSet::default();
    module.first_block(region) == module.last_block(region)
        || module.blocks(region).all(|block| {
            passed.insert(block);
            !module.block_successors(block).iter().any(|next| passed.contains(next))
        })
}

/// Whether the regions of `op` may be unable to use a value from outside.
pub(crate) fn is_isolated(module: &Module, op: Op) -> bool {
    let definition = module.definition(op);
    definition.traits.contains(Traits::ISOLATED) || !definition.is_registered()
}
