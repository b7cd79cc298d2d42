//! Blocks and the branches between them.

use pebble_opt::dialects::{cf, pebble};
use pebble_opt::ir::{self, Block, BlockPoint, Value};

use super::Generator;

/// A block to jump to. Its arguments are the carried values that were in scope when it was made.
#[derive(Clone, Copy)]
pub struct Label(Block);

impl Generator<'_, '_> {
    pub(super) fn label(&mut self) -> Label {
        let types: Vec<_> = self.carried.iter().map(|&value| self.b.type_of(value)).collect();
        Label(self.b.append_block(self.body, &types))
    }

    /// Continues generating code at `label`, or erases its block if nothing jumps there.
    pub(super) fn resume(&mut self, Label(block): Label) {
        self.carried = self.b.arguments(block).to_vec();
        self.is_reachable = self.b.predecessors(block).next().is_some();
        if self.is_reachable {
            self.b.move_block(block, BlockPoint::End(self.body));
            self.b.go_to_end(block);
        } else {
            self.b.erase_block(block);
        }
    }

    pub(super) fn jump(&mut self, to: Label) {
        if std::mem::take(&mut self.is_reachable) {
            self.b.create(cf::Br::new(self.arguments_for(to), to.0));
        }
    }

    /// Falls through if `condition` equals `expected`, and otherwise jumps to `escape`.
    pub(super) fn guard(&mut self, condition: Value, expected: bool, escape: Label) {
        let next = self.label();
        let (yes, no) = if expected { (next, escape) } else { (escape, next) };
        let (yes_arguments, no_arguments) = (self.arguments_for(yes), self.arguments_for(no));
        self.b.create(cf::CondBr::new(condition, yes_arguments, no_arguments, yes.0, no.0));
        self.resume(next);
    }

    /// Generates a loop that runs `body` for each integer from `start` up to, but excluding, `end`.
    pub(super) fn count(&mut self, start: Value, end: Value, body: impl FnOnce(&mut Self, Value)) {
        let done = self.label();
        self.carried.push(start);
        let (test, step) = (self.label(), self.label());
        self.jump(test);
        self.resume(test);
        let counter = self.carried[self.carried.len() - 1];
        let goes_on = self.b.value(pebble::Cmp::new(counter, end, pebble::Predicate::Lt));
        self.guard(goes_on, true, done);

        self.loops.push((step, done));
        body(self, counter);
        self.loops.pop();
        self.jump(step);
        self.resume(step);
        if self.is_reachable {
            // The counter is below `end`, so this cannot wrap.
            let one = pebble::constant(&mut self.b, ir::Type::I64, 1);
            self.carried.pop();
            self.carried.push(self.b.value(pebble::WrappingAdd::new(counter, one)));
            self.jump(test);
        }
        self.resume(done);
    }

    fn arguments_for(&self, Label(block): Label) -> &[Value] {
        &self.carried[..self.b.arguments(block).len()]
    }
}
