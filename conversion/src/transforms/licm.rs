//! `--loop-invariant-code-motion`.

use pebble_ir::definition::Effects;
use pebble_ir::interfaces::{Loop, Speculatable};
use pebble_ir::meaning::Behavior;
use pebble_ir::{Block, Dominators, InsertPoint, Module, Op, Region, Traits};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::effects::is_isolated;

/// Moves each operation in `root` out of the loops in which its operands do not change: those that
/// implement [`Loop`], and those made of branches that have a block of their own before them.
///
/// A loop may never run, so only what has no effect and no undefined behavior moves. A division
/// by a variable stays.
pub fn hoist_invariants(module: &mut Module, root: Op, index_width: u32) {
    let holders: Vec<Op> = module.walk(root).filter(|&op| !module.regions(op).is_empty()).collect();
    // Inner loops come first, so that what leaves them can move on.
    for op in holders.into_iter().rev() {
        for (index, region) in module.regions(op).to_vec().into_iter().enumerate() {
            let blocks = match module.first_block(region) == module.last_block(region) {
                true => module.blocks(region).collect(),
                false => hoist_from_branches(module, region, index_width),
            };
            let repeats =
                module.interface::<Loop>(op).is_some_and(|it| (it.repeats)(module, op, index));
            if repeats && op != root && !is_isolated(module, op) {
                hoist(module, &blocks, op, index_width);
            }
        }
    }
}

/// Treats each natural loop of `region`. Gives the reachable blocks, each after those that dominate it.
fn hoist_from_branches(module: &mut Module, region: Region, index_width: u32) -> Vec<Block> {
    let tree = Dominators::new(module, region);
    let order = tree.preorder();
    let places: FxHashMap<Block, usize> = order.iter().copied().zip(0..).collect();
    for &header in order.iter().rev() {
        let preheader =
            tree.immediate_dominator(header).filter(|&it| module.block_successors(it) == [header]);
        let entry =
            preheader.and_then(|it| module.last_op(it)).filter(|&it| module.results(it).is_empty());
        let Some(entry) = entry else { continue };
        let mut blocks = natural_loop(module, &tree, header);
        blocks.sort_by_key(|block| places[block]);
        hoist(module, &blocks, entry, index_width);
    }
    order
}

/// The blocks on the ways from `header` back to it; none if it starts no loop.
fn natural_loop(module: &Module, tree: &Dominators, header: Block) -> Vec<Block> {
    let within = |block| {
        module.predecessors(block).filter(|&it| tree.is_reachable(it) && tree.dominates(header, it))
    };
    let (mut pending, mut found): (Vec<Block>, _) =
        (within(header).collect(), FxHashSet::default());
    while let Some(block) = pending.pop() {
        if found.insert(block) && block != header {
            pending.extend(within(block));
        }
    }
    found.into_iter().collect()
}

/// Moves the invariant operations of `blocks` to just before `entry`.
fn hoist(module: &mut Module, blocks: &[Block], entry: Op, index_width: u32) {
    let inside: FxHashSet<Block> = blocks.iter().copied().collect();
    let ops: Vec<Op> = blocks.iter().flat_map(|&block| module.ops(block)).collect();
    for op in ops {
        let is_outside =
            |&value| module.defining_block(value).is_some_and(|it| !inside.contains(&it));
        if module.operands(op).iter().all(is_outside) && may_run_early(module, op, index_width) {
            module.move_op(op, InsertPoint::Before(entry));
        }
    }
}

fn may_run_early(module: &Module, op: Op, index_width: u32) -> bool {
    let definition = module.definition(op);
    let is_plain = definition.effects == Effects::None
        && !definition.traits.intersects(Traits::TERMINATOR | Traits::SYMBOL)
        && module.regions(op).is_empty();
    let is_declared_safe =
        || module.interface::<Speculatable>(op).is_some_and(|it| (it.is_safe)(module, op));
    is_plain
        && (definition.constant.is_some()
            || Behavior::of(module, op, index_width)
                .map_or_else(is_declared_safe, |it| it.is_speculatable))
}
