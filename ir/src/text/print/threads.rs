//! Printing the lines of a large region in parts, on several threads.

use std::mem::swap;

use rayon::prelude::*;

use super::aliases::Aliasing;
use super::names::{Names, Naming};
use super::regions::{Item, Lines};
use super::templates::Templates;
use super::{OpPrinter, Printer};
use crate::LEAST_OPS_FOR_THREADS;

/// About how many operations a thread prints at a time.
const OPS_PER_PART: usize = 2048;
/// How many parts each thread prints in one round, before their text is written out.
const PARTS_PER_THREAD: usize = 4;

/// The buffer and caches of one part, which are reused in later rounds.
type Worker<'a> = (Printer<'a>, Templates);

impl<'a> OpPrinter<'a> {
    /// Prints the lines on several threads if there are enough of them. Returns whether it did.
    #[inline]
    pub(super) fn lines_on_threads(&mut self, lines: Lines<'_>, first: Item) -> bool {
        let (ops, Naming::Numbered(names)) = (self.module.op_count(), self.naming) else {
            return false;
        };
        if !self.options.threads || ops < LEAST_OPS_FOR_THREADS {
            return false;
        }
        let count = lines.from(first).take(LEAST_OPS_FOR_THREADS).count();
        // Assume that the operations are spread evenly over the top-level lines.
        let part_len = match lines.is_top_level {
            true if count >= 8 * PARTS_PER_THREAD => (OPS_PER_PART * count).div_ceil(ops),
            _ if count == LEAST_OPS_FOR_THREADS => OPS_PER_PART,
            _ => return false,
        };
        let has_threads = rayon::current_num_threads() > 1;
        if has_threads {
            self.print_parts(names, lines, first, part_len);
        }
        has_threads
    }

    fn print_parts(&mut self, names: &'a Names, lines: Lines<'_>, first: Item, part_len: usize) {
        let OpPrinter { module, indent, default_dialect, .. } = *self;
        let options = self.options.threads(false);
        let [mut ready, mut busy]: [Vec<_>; 2] = [(); 2].map(|()| {
            std::iter::repeat_with(|| (self.sibling(), Templates::default()))
                .take(rayon::current_num_threads() * PARTS_PER_THREAD)
                .collect()
        });
        let print_part = |(&start, worker): (&Item, &mut Worker<'a>)| {
            let mut part = OpPrinter::new(module, options, Naming::Numbered(names));
            (part.indent, part.default_dialect) = (indent, default_dialect);
            part.exchange(worker);
            part.lines(lines, start, part_len);
            part.exchange(worker);
        };
        let mut starts = lines.from(first).step_by(part_len);
        let mut round: Vec<Item> = starts.by_ref().take(busy.len()).collect();
        while !round.is_empty() && !self.has_failed() {
            // While one round is printed, write out the previous round and find the starts of the
            // next.
            round = rayon::in_place_scope(|scope| {
                scope.spawn(|_| {
                    round.par_iter().zip(&mut busy).with_max_len(1).for_each(print_part)
                });
                self.emit_parts(&mut ready);
                starts.by_ref().take(ready.len()).collect()
            });
            swap(&mut ready, &mut busy);
        }
        self.emit_parts(&mut ready);
    }

    fn emit_parts(&mut self, workers: &mut [Worker<'a>]) {
        for (printer, _) in workers {
            self.emit(&printer.out);
            printer.out.clear();
        }
    }

    fn sibling(&self) -> Printer<'a> {
        let mut sibling = Printer::new(self.context);
        if let Aliasing::Using(aliases) = self.aliasing {
            sibling.aliasing = Aliasing::Using(aliases);
        }
        sibling
    }

    fn exchange(&mut self, (printer, templates): &mut Worker<'a>) {
        swap(&mut self.printer, printer);
        swap(&mut self.templates, templates);
    }
}
