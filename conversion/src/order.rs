//! The order in which both drivers visit operations.
//!
//! An operation comes before what is nested in it. A region's blocks come depth first from its
//! entry, as in MLIR, so that a definition comes before its uses; unreachable blocks come last.

use pebble_ir::{Block, Module, Op, Region};

/// Visits `roots`, and what is nested in each operation for which `visit` gives true.
#[inline]
pub(crate) fn visit_in_order(module: &Module, roots: &[Op], mut visit: impl FnMut(Op) -> bool) {
    let mut blocks = BlockOrder {
        seen: vec![false; module.block_bound()],
        pending: Vec::new(),
        order: Vec::new(),
    };
    // The next operation of each block that is yet to be finished, the innermost last.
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
