//! The operations that are yet to be visited.

use pebble_ir::{Module, Op};

/// An operation with more operands, results and successors than this is large.
const MOST_SMALL: usize = 16;

/// Two stacks. An operation that is expensive to visit goes on the second, which is used only when
/// the first is empty. Many small changes around such an operation then cause a single visit.
#[derive(Default)]
pub(super) struct Worklist {
    soon: Vec<Op>,
    later: Vec<Op>,
    /// The queued operations, by [`Op::index`]. A new operation may reuse the index of an erased
    /// one.
    waiting: Vec<Option<Op>>,
}

impl Worklist {
    /// Replaces the contents with `ops`, which are popped from last to first.
    pub(super) fn reset(&mut self, ops: Vec<Op>) {
        for left_over in self.soon.drain(..).chain(self.later.drain(..)) {
            self.waiting[left_over.index()] = None;
        }
        for &op in &ops {
            self.admit(op);
        }
        self.soon = ops;
    }

    /// Reverses the order of the operations that are left from [`Worklist::reset`].
    pub(super) fn reverse(&mut self) {
        self.soon.reverse();
    }

    /// Adds `op`, unless it is erased or already queued.
    pub(super) fn push(&mut self, module: &Module, op: Op) {
        if !module.is_live(op) || !self.admit(op) {
            return;
        }
        let size =
            module.operands(op).len() + module.results(op).len() + module.successors(op).len();
        let is_small = size <= MOST_SMALL && module.regions(op).is_empty();
        if is_small { &mut self.soon } else { &mut self.later }.push(op);
    }

    pub(super) fn pop(&mut self, module: &Module) -> Option<Op> {
        loop {
            let op = self.soon.pop().or_else(|| self.later.pop())?;
            if module.is_live(op) {
                self.waiting[op.index()] = None;
                return Some(op);
            }
        }
    }

    fn admit(&mut self, op: Op) -> bool {
        if self.waiting.len() <= op.index() {
            self.waiting.resize((op.index() + 1).next_multiple_of(256), None);
        }
        self.waiting[op.index()].replace(op) != Some(op)
    }
}
