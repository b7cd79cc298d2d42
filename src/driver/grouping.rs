//! Which passes of a run go over groups of functions, and what becomes of those groups.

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
    /// `is_watched` says whether something looks at the whole module between `steps`.
    pub(super) fn new(
        flags: &'a Flags,
        context: &Context,
        steps: &[Step],
        is_watched: bool,
    ) -> Self {
        // Only a valid module can be divided or joined, and that may be known at the ends alone.
        let is_one_run = || scoped_prefix(steps) == steps.len() && !flags.link_pebble_runtime;
        let is_on = flags.ops_per_group > 0
            && !is_watched
            && context.scope() == Scope::Function
            && (flags.verify_each || is_one_run());
        Grouper { flags, is_on }
    }

    /// Starts to read `text` in groups, if `steps` or the printer can take those. Otherwise it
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

    /// Divides `module`, if the first of `steps` can take groups and the module has been verified.
    pub(super) fn divide(&self, module: Module, steps: &[Step], is_verified: bool) -> Division {
        if self.is_on && is_verified && scoped_prefix(steps) > 0 {
            Division::of_module(module, self.flags.ops_per_group)
        } else {
            Division::Whole(module)
        }
    }

    /// Runs the first of `steps`, as many as can take groups, and leaves the rest in `steps`.
    /// Gives the output if that is all there is to do, or else a module that has been verified.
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

    /// A printer of groups, if nothing that is left to do needs the whole module.
    fn printer(&self, steps_left: &[Step]) -> Option<GroupPrinter> {
        let flags = self.flags;
        let only_prints =
            steps_left.is_empty() && flags.emit == Emit::Mlir && !flags.link_pebble_runtime;
        GroupPrinter::new(&flags.print_options()).filter(|_| only_prints)
    }
}

/// How many of the first `steps` have the scope of a function.
fn scoped_prefix(steps: &[Step]) -> usize {
    steps.iter().take_while(|step| step.pass().scope() == Scope::Function).count()
}
