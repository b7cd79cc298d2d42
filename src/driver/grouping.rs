//! Decides which passes run on groups of functions instead of the whole module, and whether the
//! groups are then printed or joined.

use std::sync::Arc;

use pebble_conversion::groups::{Activity, GroupRun, Outcome, RunError};
use pebble_conversion::{Grouping, Step};
use pebble_ir::groups::{Division, GroupPrinter, Groups};
use pebble_ir::text::{self, ParseOptions};
use pebble_ir::{Context, Diagnostic, Module, Scope};

use super::flags::{Emit, Flags};
use super::session::{Product, blame};
use super::timing::Timing;
use crate::cli;

pub(super) struct Grouper<'a> {
    flags: &'a Flags,
    is_on: bool,
}

impl<'a> Grouper<'a> {
    /// `is_watched` says whether anything, such as a trace, needs the whole module between `steps`.
    pub(super) fn new(
        flags: &'a Flags,
        context: &Context,
        steps: &[Step],
        is_watched: bool,
    ) -> Self {
        // Only a valid module can be divided or joined. Without `--verify-each`, the module is
        // known to be valid only before the first pass and after the last.
        let is_one_run = || scoped_prefix(steps) == steps.len() && !flags.link_pebble_runtime;
        let is_on = flags.ops_per_group > 0
            && !is_watched
            && context.scope() == Scope::Function
            && (flags.verify_each || is_one_run());
        Grouper { flags, is_on }
    }

    /// Starts to read `text` in groups if `steps` or the printer can work on groups, and otherwise
    /// reads the whole module. Nothing is verified.
    pub(super) fn read(
        &self,
        context: &Arc<Context>,
        text: String,
        options: &ParseOptions<'_>,
        steps: &[Step],
    ) -> Result<Division, Diagnostic> {
        if self.is_on && (scoped_prefix(steps) > 0 || self.printer(steps).is_some()) {
            Division::of_text(context, text, options, self.flags.ops_per_group)
        } else {
            text::parse_with(context, text, &options.verify(false)).map(Division::Whole)
        }
    }

    /// Divides `module` into groups if it has been verified and the first of `steps` can run on
    /// groups.
    pub(super) fn divide(&self, module: Module, steps: &[Step], is_verified: bool) -> Division {
        if self.is_on && is_verified && scoped_prefix(steps) > 0 {
            Division::of_module(module, self.flags.ops_per_group)
        } else {
            Division::Whole(module)
        }
    }

    /// Runs the leading `steps` that can work on groups, and leaves the rest in `steps`. Returns
    /// the printed output if nothing else remains to be done, and otherwise a verified module.
    pub(super) fn run(
        &self,
        groups: Groups,
        steps: &mut &[Step],
        remarks: &mut Vec<Diagnostic>,
        timing: &mut Timing,
    ) -> Result<Product, Vec<Diagnostic>> {
        let scoped;
        (scoped, *steps) = steps.split_at(scoped_prefix(steps));
        let (verify_each, is_timed) = (self.flags.verify_each, self.flags.mlir_timing);
        let run = GroupRun { steps: scoped, grouping: Grouping::default(), verify_each, is_timed };
        let reading = if groups.are_verified() { "Dividing into groups" } else { "Parser" };
        let (product, outcome, finishing) = match self.printer(steps) {
            Some(printer) => {
                let outcome = run.run(groups, &|position, group| printer.add(position, group));
                let printed =
                    outcome.result.is_ok().then(|| printer.finish(outcome.groups.frame()));
                (printed.map(|it| Product::Printed(Box::new(it))), outcome, "Printing groups")
            }
            None => {
                let (joined, outcome) = run.join(groups);
                (joined.map(|it| Product::Module(Box::new(it))), outcome, "Joining groups")
            }
        };
        let Outcome { result, remarks: said, output, times, .. } = outcome;
        let name = |activity| match activity {
            Activity::Reading => reading,
            Activity::Verifying => "Verifier",
            Activity::Running(index) => scoped[index].name(),
            Activity::Finishing => finishing,
        };
        timing.end_together(
            &times.into_iter().map(|(it, time)| (name(it), time)).collect::<Vec<_>>(),
        );
        cli::log(&output);
        remarks.extend(said);
        match result {
            Ok(()) => Ok(product.expect("a run without an error has a product")),
            Err(RunError::Failed(errors)) => Err(errors),
            Err(RunError::InvalidAfter(index, fault)) if verify_each => {
                Err(vec![blame(&scoped[index], fault)])
            }
            Err(RunError::InvalidAfter(_, fault)) => Err(vec![fault]),
        }
    }

    /// Returns a printer for groups, if none of the remaining work needs the whole module.
    fn printer(&self, steps_left: &[Step]) -> Option<GroupPrinter> {
        let flags = self.flags;
        let only_prints =
            steps_left.is_empty() && flags.emit == Emit::Mlir && !flags.link_pebble_runtime;
        GroupPrinter::new(&flags.print_options()).filter(|_| only_prints)
    }
}

/// Returns how many of the leading `steps` are function-scoped.
fn scoped_prefix(steps: &[Step]) -> usize {
    steps.iter().take_while(|step| step.pass().scope() == Scope::Function).count()
}
