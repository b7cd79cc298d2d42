//! Chooses the operations that each iteration visits.
//!
//! A function is settled once an iteration has visited all of it and changed nothing. If the
//! patterns and folds have the scope of a function, no later iteration can change it either.
//!
//! Removing dead code often lets a branch go, which makes more code dead. That takes one iteration
//! for each branch, and the rest of the function does not change meanwhile. So an iteration on a
//! large function may be *narrowed* to the blocks that the previous one simplified.

use indexmap::IndexSet;
use pebble_ir::{Block, Module, Op, Scope};
use rustc_hash::{FxHashMap, FxHashSet};

use super::fuel::{Key, Share};
use crate::order::visit_in_order;

/// A function with fewer operations is always visited in full.
const LEAST_OPS_TO_NARROW: usize = 4096;

pub(super) struct Progress<'a> {
    roots: &'a [Op],
    scope: Scope,
    settled: FxHashSet<Key>,
    /// The functions that the first phase of the current iteration has left unchanged.
    unchanged: FxHashSet<Key>,
    /// For each large function, the blocks that the second phase of the last iteration changed.
    large: FxHashMap<Key, IndexSet<Block>>,
}

impl<'a> Progress<'a> {
    pub(super) fn new(roots: &'a [Op], scope: Scope) -> Progress<'a> {
        let (settled, unchanged, large) = Default::default();
        Progress { roots, scope, settled, unchanged, large }
    }

    /// Returns the roots that are not settled. If the only root is a module whose top-level
    /// operations can be simplified one by one, returns those of them instead.
    pub(super) fn unsettled(&self, module: &Module) -> Vec<Op> {
        let top_level = module.ops(module.body());
        let is_divisible = self.roots == [module.root()]
            && top_level.clone().all(|op| module.is_self_contained(op));
        let mut all = if is_divisible { top_level.collect() } else { self.roots.to_vec() };
        if !self.settled.is_empty() {
            all.retain(|&op| !self.settled.contains(&Key::of(module, op)));
        }
        all
    }

    /// Collects the operations to visit. With `by_function`, each function gets its own share.
    pub(super) fn shares(
        &mut self,
        module: &Module,
        by_function: bool,
        narrow: bool,
    ) -> Vec<Share> {
        let functions = self.unsettled(module);
        // A root is not simplified itself, but the top-level operations that stand for it are.
        let visits_functions = functions.first().is_some_and(|it| !self.roots.contains(it));
        let (mut shares, mut later) = (Vec::new(), functions.iter().peekable());
        visit_in_order(module, &functions, |op| {
            let is_function = later.next_if_eq(&&op).is_some();
            if is_function && (by_function || shares.is_empty()) {
                let key = Key::of(module, op);
                if let Some(blocks) = self.large.get(&key).filter(|it| narrow && !it.is_empty()) {
                    shares.push(Share { key, ops: ops_near(module, blocks), is_narrowed: true });
                    return false;
                }
                shares.push(Share { key, ops: Vec::new(), is_narrowed: false });
            }
            if let Some(share) = shares.last_mut().filter(|_| visits_functions || !is_function) {
                share.ops.push(op);
            }
            true
        });
        let is_large = |it: &&Share| it.is_narrowed || it.ops.len() >= LEAST_OPS_TO_NARROW;
        let large = shares.iter().filter(is_large).filter(|_| self.scope == Scope::Function);
        self.large = large.map(|share| (share.key, IndexSet::new())).collect();
        shares
    }

    pub(super) fn note_unchanged(&mut self, function: Key) {
        if self.scope == Scope::Function {
            self.unchanged.insert(function);
        }
    }

    /// Settles the unchanged functions that have none of the `simplified` blocks.
    pub(super) fn end_iteration(&mut self, module: &Module, mut simplified: Vec<Block>) {
        simplified.retain(|&block| module.is_block_attached(block));
        for siblings in simplified.chunk_by(|&a, &b| module.block_owner(a) == module.block_owner(b))
        {
            let owner = module.block_owner(siblings[0]);
            let nest = std::iter::successors(owner, |&op| module.parent_op(op));
            for key in nest.map(|op| Key::of(module, op)) {
                self.unchanged.remove(&key);
                self.large.entry(key).and_modify(|blocks| blocks.extend(siblings));
            }
        }
        self.settled.extend(self.unchanged.drain());
    }
}

/// Returns the operations of `blocks`, and the branches to them.
fn ops_near(module: &Module, blocks: &IndexSet<Block>) -> Vec<Op> {
    let near = |&block| module.block_uses(block).map(|branch| branch.op).chain(module.ops(block));
    blocks.iter().flat_map(near).collect::<IndexSet<Op>>().into_iter().collect()
}
