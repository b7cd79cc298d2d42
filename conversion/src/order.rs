//! The order in which the legalizer and the greedy driver visit operations, and a dominator tree
//! walk.
//!
//! An operation is visited before the operations nested in it. As in MLIR, a region's blocks are
//! visited depth first from its entry, so definitions come before uses. Unreachable blocks come
//! last.

use pebble_ir::{Block, Dominators, Module, Op, Region};

/// Visits `roots`, and descends into each operation for which `visit` returns true.
#[inline]
pub(crate) fn visit_in_order(module: &Module, roots: &[Op], mut visit: impl FnMut(Op) -> bool) {
    let mut blocks = BlockOrder {
        seen: vec![false; module.block_bound()],
        pending: Vec::new(),
        order: Vec::new(),
    };
    // The next operation of each unfinished block, the innermost last.
    let mut pending = Vec::new();
    for &root in roots {
        let mut next = Some(root);
        while let Some(op) = next.or_else(|| pending.pop()) {
            next = module.next_op(op).filter(|_| op != root);
            let regions = module.regions(op);
            if visit(op) && !regions.is_empty() {
                regions.iter().for_each(|&region| blocks.add(module, region));
                pending.extend(next.take());
                pending.extend(
                    blocks.order.drain(..).rev().filter_map(|block| module.first_op(block)),
                );
            }
        }
    }
}

struct BlockOrder {
    seen: Vec<bool>,
    pending: Vec<Block>,
    order: Vec<Block>,
}

impl BlockOrder {
    fn add(&mut self, module: &Module, region: Region) {
        for start in module.blocks(region) {
            let mut next = Some(start);
            while let Some(block) = next.take().or_else(|| self.pending.pop()) {
                if !std::mem::replace(&mut self.seen[block.index()], true) {
                    self.order.push(block);
                    if let [first, others @ ..] = module.block_successors(block) {
                        others.iter().rev().for_each(|&other| self.pending.push(other));
                        next = Some(*first);
                    }
                }
            }
        }
    }
}

/// A preorder walk of a region's dominator tree. It serves passes that keep a stack of facts, where
/// a fact holds only in the blocks dominated by the block in which it was found.
pub(crate) struct DominatorWalk {
    tree: Dominators,
    blocks: std::vec::IntoIter<Block>,
    /// The path from the entry to the current block, with the number of facts on entering each
    /// block.
    path: Vec<(Block, usize)>,
}

impl DominatorWalk {
    pub(crate) fn new(module: &Module, region: Region) -> DominatorWalk {
        let tree = Dominators::new(module, region);
        DominatorWalk { blocks: tree.preorder().into_iter(), tree, path: Vec::new() }
    }

    /// Returns the next block, and how many of the `facts` on the stack still hold there.
    pub(crate) fn next(&mut self, mut facts: usize) -> Option<(Block, usize)> {
        let block = self.blocks.next()?;
        let parent = self.tree.immediate_dominator(block);
        while let Some((_, before)) = self.path.pop_if(|(above, _)| Some(*above) != parent) {
            facts = before;
        }
        self.path.push((block, facts));
        Some((block, facts))
    }
}
