//! Removes unreachable blocks, merges identical blocks, and forwards block arguments that always
//! receive the same value.

use std::collections::HashSet;

use pebble_ir::internal::NearbyHash;
use pebble_ir::{Block, Module, Op, Region, Use, Value};
use rustc_hash::FxHashMap;

use crate::fingerprint::Fingerprint;

/// Returns the regions in `roots` that have more than one block, outermost first.
fn branching_regions(module: &Module, roots: &[Op]) -> Vec<Region> {
    let ops = roots.iter().flat_map(|&root| module.walk(root));
    let regions = ops.flat_map(|op| module.regions(op)).copied();
    regions.filter(|&region| module.first_block(region) != module.last_block(region)).collect()
}

/// Returns the blocks that are unreachable from the entry of their region, outermost first.
fn unreachable(module: &Module, roots: &[Op]) -> Vec<Block> {
    let mut reached = HashSet::<Block, NearbyHash>::default();
    let (mut pending, mut unreachable) = (Vec::new(), Vec::new());
    for region in branching_regions(module, roots) {
        pending.extend(module.first_block(region));
        while let Some(block) = pending.pop() {
            if reached.insert(block) {
                pending.extend(module.block_successors(block));
            }
        }
        unreachable.extend(module.blocks(region).filter(|block| !reached.remove(block)));
    }
    unreachable
}

/// Erases the unreachable blocks in `roots`. Returns the entry of the region of each.
pub(crate) fn erase_unreachable(module: &mut Module, roots: &[Op]) -> Vec<Block> {
    let blocks = unreachable(module, roots);
    let entries = blocks.iter().filter_map(|&it| module.first_block(module.parent_region(it)?));
    let entries = entries.collect();
    blocks.iter().rev().for_each(|&block| module.erase_block(block));
    entries
}

/// Merges each set of identical blocks into one. Returns the blocks that remain of them.
pub(super) fn merge_identical(module: &mut Module, roots: &[Op]) -> Vec<Block> {
    let mut changed = Vec::new();
    for region in branching_regions(module, roots).into_iter().rev() {
        let mut known = FxHashMap::default();
        let blocks: Vec<Block> = module.blocks(region).skip(1).collect();
        // Visit later blocks first, since merging them can make their predecessors identical.
        for block in blocks.into_iter().rev() {
            if !keeps_its_values(module, block) {
                continue;
            }
            let kept = *known.entry(Fingerprint::of_block(module, block)).or_insert(block);
            if kept != block {
                for Use { op, index } in module.block_uses(block).collect::<Vec<_>>() {
                    module.set_successor(op, index, kept);
                }
                module.move_block(kept, module.after_block(block));
                module.erase_block(block);
                changed.push(kept);
            }
        }
    }
    changed
}

/// Returns whether the values that `block` defines are used only inside it.
fn keeps_its_values(module: &Module, block: Block) -> bool {
    let results = module.ops(block).flat_map(|op| module.results(op).iter());
    let values = module.arguments(block).iter().copied().chain(results);
    values.flat_map(|value| module.users(value)).all(|user| {
        let mut nest = [user].into_iter().chain(module.ancestors(user));
        nest.any(|op| module.parent_block(op) == Some(block))
    })
}

/// Replaces each block argument that always receives the same value with that value. Returns
/// the blocks in which such an argument was used.
pub(super) fn forward_sole_values(module: &mut Module, roots: &[Op]) -> Vec<Block> {
    let regions = branching_regions(module, roots);
    let blocks: Vec<Block> = regions.iter().flat_map(|&region| module.blocks(region)).collect();
    let mut changed = Vec::new();
    for block in blocks {
        for index in 0..module.arguments(block).len() {
            let argument = module.arguments(block)[index];
            if let Some(value) = sole_value(module, block, index) {
                changed.extend(module.is_used(argument).then_some(block));
                module.replace_all_uses(argument, value);
            }
        }
    }
    changed
}

fn sole_value(module: &Module, block: Block, index: usize) -> Option<Value> {
    let mut sole = None;
    for branch in module.block_uses(block) {
        let passed = *module.successor_operands(branch.op, branch.index)?.get(index)?;
        if passed != module.arguments(block)[index] && *sole.get_or_insert(passed) != passed {
            return None;
        }
    }
    sole
}
