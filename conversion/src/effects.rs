//! The side effects of an operation, including those of the operations nested in it.

use pebble_ir::definition::Effects;
use pebble_ir::{Module, Op, Region, Traits};
use rustc_hash::FxHashSet;

/// Levels of side effect. Each level includes the lower ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Impact {
    None,
    Reads,
    Allocates,
    /// The operation may write memory, print, trap or fail to terminate.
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

/// Returns whether `op` may be erased once its results are unused.
#[inline]
pub(crate) fn is_removable(module: &Module, op: Op) -> bool {
    let definition = module.definition(op);
    !definition.traits.intersects(Traits::TERMINATOR | Traits::SYMBOL)
        && (definition.effects == Effects::None || impact(module, op) < Impact::Observable)
}

#[inline]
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

/// Returns whether all branches of `region` go to later blocks, which rules out loops.
fn only_branches_forward(module: &Module, region: Region) -> bool {
    let mut passed = FxHashSet::default();
    module.first_block(region) == module.last_block(region)
        || module.blocks(region).all(|block| {
            passed.insert(block);
            !module.block_successors(block).iter().any(|next| passed.contains(next))
        })
}

/// Returns whether `op` is isolated from above, or is unregistered and so might be.
pub(crate) fn is_isolated(module: &Module, op: Op) -> bool {
    let definition = module.definition(op);
    definition.traits.contains(Traits::ISOLATED) || !definition.is_registered()
}
