//! Running batches on threads, a few at a time, and keeping what they give in order.

use std::collections::VecDeque;
use std::panic::resume_unwind;
use std::thread::{Builder, Scope, ScopedJoinHandle};

use pebble_ir::Module;

use super::passage::{Finished, Passage};

/// Passes recurse into regions, so a batch needs the stack of a main thread.
const STACK_BYTES: usize = 8 << 20;

pub(super) struct Queue<'scope, 'env> {
    scope: &'scope Scope<'scope, 'env>,
    passage: &'env Passage<'env>,
    running: VecDeque<ScopedJoinHandle<'scope, Option<Finished>>>,
    finished: Vec<Finished>,
}

impl<'scope, 'env> Queue<'scope, 'env> {
    pub(super) fn new(scope: &'scope Scope<'scope, 'env>, passage: &'env Passage<'env>) -> Self {
        Queue { scope, passage, running: VecDeque::new(), finished: Vec::new() }
    }

    /// Starts `batch`, once a core is free. Gives nothing if one has failed.
    pub(super) fn push(&mut self, batch: Module) -> Option<()> {
        let (passage, threads) = (self.passage, rayon::current_num_threads());
        if threads == 1 {
            self.finished.push(passage.run(batch)?);
            return Some(());
        }
        self.wait_until(threads)?;
        let thread = Builder::new().stack_size(STACK_BYTES);
        self.running.push_back(thread.spawn_scoped(self.scope, || passage.run(batch)).ok()?);
        Some(())
    }

    /// Runs the batch that the parser gives last. Gives what each has become, in the file's order.
    pub(super) fn finish_with_first(mut self, first: Module) -> Option<Vec<Finished>> {
        self.finished.insert(0, self.passage.run(first)?);
        self.wait_until(0)?;
        Some(self.finished)
    }

    fn wait_until(&mut self, most_running: usize) -> Option<()> {
        for thread in self.running.drain(..self.running.len().saturating_sub(most_running)) {
            self.finished.push(thread.join().unwrap_or_else(|panic| resume_unwind(panic))?);
        }
        Some(())
    }
}
