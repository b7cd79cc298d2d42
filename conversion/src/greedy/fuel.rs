//! How many rewrites each function may take in one iteration, so that a cycle of patterns ends.
//!
//! Each has a budget of its own, so what becomes of it does not depend on the others.

use indexmap::IndexMap;
use pebble_ir::{Module, Name, Op};
use rustc_hash::FxBuildHasher;

use crate::order::visit_in_order;

/// How many rewrites one iteration may make for each operation and operand of its input. Only a
/// cycle of patterns needs more.
const FUEL_PER_ITEM: usize = 16;
const LEAST_FUEL: usize = 1024;

/// Operations that share a budget, in the order of the text.
pub(super) struct Share {
    key: Key,
    pub(super) ops: Vec<Op>,
}

/// A function keeps its budget when a pattern replaces it with one of the same name.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Symbol(Option<Op>, Name),
    Op(Op),
}

impl Key {
    fn of(module: &Module, op: Op) -> Key {
        module.symbol_name(op).map_or(Key::Op(op), |name| Key::Symbol(module.parent_op(op), name))
    }
}

/// What is nested in `roots`. If `by_function`, each root and each function has a share of its own.
pub(super) fn shares(module: &Module, roots: &[Op], by_function: bool) -> Vec<Share> {
    let is_divisible = by_function
        && roots == [module.root()]
        && module.ops(module.body()).all(|op| module.is_self_contained(op));
    let mut next_function = module.first_op(module.body()).filter(|_| is_divisible);
    let (mut shares, mut later_roots) = (Vec::new(), roots.iter().peekable());
    visit_in_order(module, roots, |op| {
        let is_root = later_roots.next_if_eq(&&op).is_some();
        let is_function = next_function == Some(op);
        if is_function {
            next_function = module.next_op(op);
        }
        if is_function || (is_root && (by_function || shares.is_empty())) {
            shares.push(Share { key: Key::of(module, op), ops: Vec::new() });
        }
        if let Some(share) = shares.last_mut().filter(|_| !is_root) {
            share.ops.push(op);
        }
        true
    });
    shares
}

#[derive(Default)]
pub(super) struct Fuel<'a> {
    budgets: IndexMap<Key, Budget<'a>, FxBuildHasher>,
}

pub(super) struct Budget<'a> {
    /// The most rewrites in one iteration.
    pub(super) rewrites: usize,
    has_run_dry: bool,
    /// A rewrite of the cycle that the function has been given up for.
    cycle: Option<&'a str>,
}

impl<'a> Fuel<'a> {
    /// The budget of `share`, which goes by its size when it is first seen.
    pub(super) fn budget(&mut self, module: &Module, share: &Share) -> &mut Budget<'a> {
        self.budgets.entry(share.key).or_insert_with(|| {
            let size: usize = share.ops.iter().map(|&op| 1 + module.operands(op).len()).sum();
            let rewrites = size.saturating_mul(FUEL_PER_ITEM).max(LEAST_FUEL);
            Budget { rewrites, has_run_dry: false, cycle: None }
        })
    }

    /// A rewrite of the cycle in the first function that has one.
    pub(super) fn first_cycle(&self) -> Option<&'a str> {
        self.budgets.values().find_map(|budget| budget.cycle)
    }
}

impl<'a> Budget<'a> {
    /// Notes that an iteration has used it up, and ended with `last_rewrite`.
    pub(super) fn run_dry(&mut self, last_rewrite: &'a str) {
        // Once may be the fault of a loop that became unreachable, and is gone by the next.
        if std::mem::replace(&mut self.has_run_dry, true) {
            (self.rewrites, self.cycle) = (0, Some(last_rewrite));
        }
    }
}
