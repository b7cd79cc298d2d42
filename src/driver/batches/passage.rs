//! The way of one batch: the verifier, each pass, and the printer.

use std::sync::{Arc, Mutex};

use pebble_conversion::{PassRun, Pipeline};
use pebble_ir::internal::{Outline, verify_batch};
use pebble_ir::{Context, Module, Name, Op, text};

use super::joining::BatchText;
use crate::driver::flags::Flags;
use crate::driver::timing::Timing;

/// How many times its intended size makes a batch huge.
const HUGE: usize = 4;

pub(super) type Finished = (BatchText, Timing);

pub(super) struct Passage<'a> {
    flags: &'a Flags,
    pipeline: &'a Pipeline,
    /// The symbols of all batches as they were read, and after each pass.
    outlines: Vec<Mutex<Outline>>,
    spares: Mutex<Vec<Module>>,
}

impl<'a> Passage<'a> {
    pub(super) fn new(context: &Arc<Context>, flags: &'a Flags, pipeline: &'a Pipeline) -> Self {
        let outlines = (0..=pipeline.steps().len()).map(|_| Outline::new(context.clone()).into());
        Passage { flags, pipeline, outlines: outlines.collect(), spares: Mutex::default() }
    }

    /// Gives nothing if `batch` is invalid, or a pass fails or has something to say.
    pub(super) fn run(&self, mut batch: Module) -> Option<Finished> {
        let (mut timing, steps) = (Timing::start(), self.pipeline.steps());
        // The cores are busy with other batches, unless this one holds a huge function.
        let is_huge = batch.op_count() / HUGE > self.flags.ops_per_batch;
        let first_own = batch.symbol_name(batch.first_op(batch.body())?);
        let mut declared = Vec::new();
        let mut verified = None;
        self.verify(0, &batch, 0, &mut verified)?;
        timing.end("Verifier");
        for (stage, step) in (1..).zip(steps) {
            let mut run = PassRun::default();
            step.run(&mut batch, &mut run).ok()?;
            if !run.output.is_empty() || !run.diagnostics.is_empty() {
                return None;
            }
            note_declarations(&batch, first_own, stage, &mut declared)?;
            timing.end(step.name());
            if self.flags.verify_each || stage == steps.len() {
                self.verify(stage, &batch, declared.len(), &mut verified)?;
                timing.end("Verifier");
            }
        }
        let options = self.flags.print_options().verified(true).threads(is_huge);
        let printed = text::print_with(&batch, &options).into_bytes();
        self.spares.lock().ok()?.push(batch);
        timing.end("Output");
        Some((BatchText::new(printed, &declared)?, timing))
    }

    /// `verified` is the revision that was verified last, with its users of symbols.
    fn verify(
        &self,
        stage: usize,
        batch: &Module,
        declared: usize,
        verified: &mut Option<(u64, Vec<Op>)>,
    ) -> Option<()> {
        let users = match verified.take() {
            Some((revision, users)) if revision == batch.revision() => users,
            _ => verify_batch(batch).ok()?,
        };
        self.outlines[stage].lock().ok()?.add(batch, declared, &users);
        *verified = Some((batch.revision(), users));
        Some(())
    }

    /// A batch that has been printed.
    pub(super) fn spare(&self) -> Option<Module> {
        self.spares.lock().ok()?.pop()
    }

    /// What remains to be verified once every batch has run.
    pub(super) fn symbols_are_sound(&self) -> bool {
        self.outlines.iter().all(|outline| outline.lock().is_ok_and(|it| it.is_sound()))
    }
}

/// Patterns declare what they need at the start of the module, above the batch's own symbols.
/// `declared` lists those from the bottom up, each with the stage that declared it.
fn note_declarations(
    batch: &Module,
    first_own: Option<Name>,
    stage: usize,
    declared: &mut Vec<(usize, Name)>,
) -> Option<()> {
    let names = batch.ops(batch.body()).map(|op| batch.symbol_name(op));
    let above: Vec<Option<Name>> = names.take_while(|&name| name != first_own).collect();
    for &name in above.iter().rev().skip(declared.len()) {
        declared.push((stage, name?));
    }
    Some(())
}
