//! Limits the rewrites per function and iteration, so that a cycle of patterns terminates.
//!
//! Each function has its own budget, so its result does not depend on other functions.

use indexmap::IndexMap;
use pebble_ir::{Module, Name, Op};
use rustc_hash::FxBuildHasher;

/// How many rewrites one iteration may make for each operation and operand of its input. Only a
/// cycle of patterns needs more.
const FUEL_PER_ITEM: usize = 16;
const LEAST_FUEL: usize = 1024;

/// Operations that share a budget, in textual order.
pub(super) struct Share {
    pub(super) key: Key,
    pub(super) ops: Vec<Op>,
    /// Whether `ops` are only a part of the function.
    pub(super) is_narrowed: bool,
}

/// A function keeps its budget when a pattern replaces it with one of the same name.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Key {
    Symbol(Option<Op>, Name),
    Op(Op),
}

impl Key {
    pub(super) fn of(module: &Module, op: Op) -> Key {
        module.symbol_name(op).map_or(Key::Op(op), |name| Key::Symbol(module.parent_op(op), name))
    }
}

/// Counts `ops` and their operands.
pub(super) fn size(module: &Module, ops: &[Op]) -> usize {
    ops.iter().map(|&op| 1 + module.operands(op).len()).sum()
}

#[derive(Default)]
pub(super) struct Fuel<'a> {
    budgets: IndexMap<Key, Budget<'a>, FxBuildHasher>,
}

pub(super) struct Budget<'a> {
    /// The most rewrites in one iteration.
    pub(super) rewrites: usize,
    has_run_dry: bool,
    /// Set once the driver has given up on the function: the name of a rewrite in the cycle.
    cycle: Option<&'a str>,
}

impl<'a> Fuel<'a> {
    /// Returns the budget of `share`, which is computed from its size when it is first seen.
    pub(super) fn budget(&mut self, module: &Module, share: &Share) -> &mut Budget<'a> {
        self.budgets.entry(share.key).or_insert_with(|| {
            let rewrites = size(module, &share.ops).saturating_mul(FUEL_PER_ITEM).max(LEAST_FUEL);
            Budget { rewrites, has_run_dry: false, cycle: None }
        })
    }

    /// Returns the name of a rewrite in the cycle of the first function that has a cycle.
    pub(super) fn first_cycle(&self) -> Option<&'a str> {
        self.budgets.values().find_map(|budget| budget.cycle)
    }
}

impl<'a> Budget<'a> {
    /// Records that an iteration has used up the budget, and ended with `last_rewrite`.
    pub(super) fn run_dry(&mut self, last_rewrite: &'a str) {
        // The first time, the cause may be an unreachable loop, which is erased before the next
        // iteration.
        if std::mem::replace(&mut self.has_run_dry, true) {
            (self.rewrites, self.cycle) = (0, Some(last_rewrite));
        }
    }
}
