//! Writes the functions and globals of a large module in parts, on several threads.
//!
//! The parts are written in rounds. In each round, every part but the first goes to a sibling
//! writer. A sibling's text is used only if it does not depend on the parts before it. Otherwise the
//! rest is written without threads. So the output is the same on any number of them.

use pebble_ir::Op;
use pebble_ir::internal::LEAST_OPS_FOR_THREADS;
use rayon::prelude::*;

use super::constants::MOST_MEMBERS;
use super::writer::Writer;

/// Each writer has a table with an entry for every value of the module.
const MOST_WRITERS: usize = 8;
/// More rounds keep less text in memory twice, but leave threads idle more often.
const ROUNDS: usize = 8;

impl<'m> Writer<'m> {
    /// Writes the top-level operations `ops`, up to the first error.
    pub fn symbols_on_threads(&mut self, mut ops: &[Op]) {
        let is_divisible = self.m.op_count() >= LEAST_OPS_FOR_THREADS && self.lines.is_none();
        let count = if is_divisible { rayon::current_num_threads().min(MOST_WRITERS) } else { 1 };
        let part_len = ops.len().div_ceil(count * ROUNDS);
        let mut siblings: Vec<_> = (1..count.min(ops.len())).map(|_| self.sibling()).collect();
        'rounds: while !siblings.is_empty() && ops.len() > part_len {
            let first;
            (first, ops) = ops.split_at(part_len);
            rayon::in_place_scope(|scope| {
                let parts = ops.par_chunks(part_len).zip(&mut siblings);
                scope.spawn(|_| parts.for_each(|(ops, sibling)| sibling.part(ops)));
                self.symbols(first);
            });
            for (part, sibling) in ops.chunks(part_len).zip(&mut siblings) {
                if !self.can_append(sibling) {
                    break 'rounds;
                }
                self.append(sibling);
                ops = &ops[part.len()..];
            }
        }
        self.symbols(ops);
    }

    fn symbols(&mut self, ops: &[Op]) {
        for &op in ops {
            if !self.has_failed() {
                self.symbol(op);
            }
        }
    }

    fn sibling(&self) -> Writer<'m> {
        let mut sibling = Writer::new(self.m);
        (sibling.code_space, sibling.stack_space) = (self.code_space, self.stack_space);
        sibling.index_widths.clone_from(&self.index_widths);
        sibling
    }

    fn part(&mut self, ops: &[Op]) {
        for &op in ops {
            if self.is_self_contained() {
                self.symbol(op);
            }
        }
    }

    /// Whether the text so far has no error, and nothing that is numbered across the module.
    fn is_self_contained(&self) -> bool {
        !self.has_failed() && self.nodes.is_empty() && self.numbered_structs.is_empty()
    }

    fn can_append(&self, part: &Writer<'_>) -> bool {
        part.is_self_contained()
            && MOST_MEMBERS - part.members_left <= self.members_left
            && (part.structs.iter())
                .all(|(name, new)| self.structs.get(name).is_none_or(|known| known.0 == new.0))
            && (part.intrinsics.iter())
                .all(|(name, new)| self.intrinsics.get(name).is_none_or(|known| known == new))
    }

    fn append(&mut self, part: &mut Writer<'_>) {
        self.out.push_str(&part.out);
        part.out.clear();
        self.members_left -= MOST_MEMBERS - std::mem::replace(&mut part.members_left, MOST_MEMBERS);
        self.structs.extend(part.structs.drain(..));
        self.intrinsics.extend(part.intrinsics.drain(..));
    }
}
