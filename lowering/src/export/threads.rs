//! Writes the functions and globals of a large module in parts, on several threads.
//!
//! Each later part gets a writer of its own. Its text is used only if it does not depend on the
//! parts before it, and is written again otherwise. So the output is the same as without threads.

use pebble_ir::Op;
use rayon::prelude::*;

use super::constants::MOST_MEMBERS;
use super::writer::Writer;

/// For a smaller module, starting threads costs more than it gains.
const LEAST_OPS_FOR_THREADS: usize = 20_000;
/// Each writer has a table with an entry for every value of the module.
const MOST_PARTS: usize = 8;

impl<'m> Writer<'m> {
    /// Writes the top-level operations `ops`, up to the first error.
    pub fn symbols_on_threads(&mut self, ops: &[Op]) {
        let is_divisible = self.m.op_count() >= LEAST_OPS_FOR_THREADS && self.lines.is_none();
        let count = if is_divisible { rayon::current_num_threads().min(MOST_PARTS) } else { 1 };
        let part_len = ops.len().div_ceil(count).max(1);
        let Some((first, rest)) = ops.split_at_checked(part_len).filter(|_| count > 1) else {
            return self.symbols(ops);
        };
        let mut parts: Vec<_> = rest.chunks(part_len).map(|ops| (ops, self.sibling())).collect();
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| parts.par_iter_mut().for_each(|(ops, writer)| writer.part(ops)));
            self.symbols(first);
        });
        for (ops, writer) in parts {
            if self.can_append(&writer) { self.append(writer) } else { self.symbols(ops) }
        }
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

    fn append(&mut self, part: Writer<'_>) {
        self.out.push_str(&part.out);
        self.members_left -= MOST_MEMBERS - part.members_left;
        self.structs.extend(part.structs);
        self.intrinsics.extend(part.intrinsics);
    }
}
