//! Taking a large file through the pipeline a few functions at a time, on every core.
//!
//! A batch is a module of its own, which fits in a core's cache and is emptied once it is printed.
//! Batches give the bytes that the whole module would, or they give nothing: on any error, warning
//! or doubt the file is read again, whole.

mod joining;
mod passage;
mod queue;

use std::cell::RefCell;
use std::ptr::{self, fn_addr_eq};

use passage::Passage;
use pebble_conversion::{Pipeline, Registry};
use pebble_ir::internal::{Cut, Cutter, Reader};
use pebble_ir::{Diagnostic, Module};
use pebble_lowering::are_independent;
use queue::Queue;

use super::flags::{Emit, Flags};
use super::timing::Timing;

/// An operation takes no fewer bytes than `return` and a space.
const LEAST_BYTES_PER_OP: usize = 7;
/// It counts the rewrites of all functions together.
const OPTION_OF_WHOLE_MODULE: &str = "max-num-rewrites";

#[expect(clippy::large_enum_variant)]
pub(super) enum Outcome {
    /// The output, in pieces.
    Printed(Vec<Vec<u8>>),
    /// The file has been read whole, and no more.
    Parsed(Result<Module, Diagnostic>),
}

/// Whether `text` may fill a batch, and nothing that is asked for needs the whole module at once.
pub(super) fn are_possible(text: &str, flags: &Flags, registry: &Registry) -> bool {
    let mut options = flags.passes.iter().map(|pass| &pass.1).chain(&flags.pass_pipeline);
    (1..=text.len() / LEAST_BYTES_PER_OP).contains(&flags.ops_per_batch)
        && flags.emit == Emit::Mlir
        && !flags.link_pebble_runtime
        && !flags.dumps_ir()
        && !flags.numbers_across_functions()
        && !options.any(|text| text.contains(OPTION_OF_WHOLE_MODULE))
        && is_built_in(registry)
}

/// Nothing is known of what a user's dialects, patterns and passes read.
fn is_built_in(registry: &Registry) -> bool {
    let Registry { dialects, pattern_sets, passes, .. } = crate::registry();
    registry.dialects.iter().all(|&it| dialects.iter().any(|&ours| ptr::eq(it, ours)))
        && (registry.pattern_sets.iter())
            .all(|it| pattern_sets.iter().any(|ours| fn_addr_eq(it.build, ours.build)))
        && (registry.passes.iter())
            .all(|it| passes.iter().any(|ours| fn_addr_eq(it.build, ours.build)))
}

pub(super) fn run(
    reader: &Reader<'_>,
    flags: &Flags,
    pipeline: &Pipeline,
    timing: &mut Timing,
) -> Outcome {
    let passage = Passage::new(reader.context(), flags, pipeline);
    let parsing = RefCell::new(Timing::start());
    std::thread::scope(|scope| {
        let queue = RefCell::new(Queue::new(scope, &passage));
        let take = |batch| {
            parsing.borrow_mut().end("Parser");
            let goes_on = queue.borrow_mut().push(batch).is_some();
            parsing.borrow_mut().skip();
            goes_on
        };
        let cutter = Cutter {
            ops_per_batch: flags.ops_per_batch,
            are_independent,
            take: &take,
            spare: &|| passage.spare(),
        };
        let finished = match reader.in_batches(cutter) {
            Cut::Whole(module) => return Outcome::Parsed(module),
            Cut::First(batch) => queue.into_inner().finish_with_first(batch),
            Cut::Abandoned => None,
        };
        let finished = finished.filter(|_| passage.symbols_are_sound());
        let (texts, timings): (Vec<_>, Vec<_>) = finished.into_iter().flatten().unzip();
        let Some(pieces) = joining::join(texts) else {
            timing.end("Batches, given up");
            return Outcome::Parsed(reader.whole());
        };
        timing.end_together([parsing.into_inner()].iter().chain(&timings));
        timing.end("Joining batches");
        Outcome::Printed(pieces)
    })
}
