//! `--loop-invariant-code-motion`.

use pebble_ir::definition::Effects;
use pebble_ir::interfaces::{Loop, Speculatable};
use pebble_ir::meaning::Behavior;
use pebble_ir::{Block, Dominators, InsertPoint, Module, Op, Region, Traits};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::effects::is_isolated;

/// Hoists loop-invariant operations out of the loops in `root`. A loop is an operation that
/// implements [`Loop`], or a natural loop of blocks that has a preheader.
///
/// A loop may run zero times, so only operations without side effects or undefined behavior are
/// hoisted. For example, a division by a variable stays in the loop.
pub fn hoist_invariants(module: &mut Module, root: Op, index_width: u32) {
    let holders: Vec<Op> = module.walk(root).filter(|&op| !module.regions(op).is_empty()).collect();
    let safety = &mut Safety { index_width, known: FxHashMap::default() };
    // Inner loops come first, so that a hoisted operation can then leave the outer loop too.
    for op in holders.into_iter().rev() {
        for (index, region) in module.regions(op).to_vec().into_iter().enumerate() {
            let blocks = match module.first_block(region) == module.last_block(region) {
                true => module.blocks(region).collect(),
                false => hoist_from_branches(module, region, safety),
            };
            let repeats =
                module.interface::<Loop>(op).is_some_and(|it| (it.repeats)(module, op, index));
            if repeats && op != root && !is_isolated(module, op) {
                hoist(module, &blocks, op, safety);
            }
        }
    }
}

/// Hoists out of each natural loop of `region`. Returns the reachable blocks, each after its
/// dominators.
fn hoist_from_branches(module: &mut Module, region: Region, safety: &mut Safety) -> Vec<Block> {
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
        hoist(module, &blocks, entry, safety);
    }
    order
}

/// Returns the blocks of the natural loop of `header`, or no blocks if it is not a loop header.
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
fn hoist(module: &mut Module, blocks: &[Block], entry: Op, safety: &mut Safety) {
    let inside: FxHashSet<Block> = blocks.iter().copied().collect();
    let ops: Vec<Op> = blocks.iter().flat_map(|&block| module.ops(block)).collect();
    for op in ops {
        let is_outside =
            |&value| module.defining_block(value).is_some_and(|it| !inside.contains(&it));
        if module.operands(op).iter().all(is_outside) && safety.allows(module, op) {
            module.move_op(op, InsertPoint::Before(entry));
        }
    }
}

/// Caches [`may_run_early`], which is expensive and is asked again for each enclosing loop.
struct Safety {
    index_width: u32,
    known: FxHashMap<Op, bool>,
}

impl Safety {
    fn allows(&mut self, module: &Module, op: Op) -> bool {
        *self.known.entry(op).or_insert_with(|| may_run_early(module, op, self.index_width))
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
