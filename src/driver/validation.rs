//! Implements `--validate`, which checks that each pass preserves the meaning of each function.

use std::time::Duration;

use clap::Args;
use pebble_conversion::{Pipeline, Step};
use pebble_ir::meaning::Environment;
use pebble_ir::{Diagnostic, Module, SymbolTable};
use pebble_lowering::runtime;
use pebble_refine::smt::Solver;
use pebble_refine::{Validation, Validator, Verdict};

use crate::cli;

#[derive(Args)]
pub(super) struct ValidationFlags {
    /// Check that each pass keeps the meaning of each function
    #[arg(long)]
    validate: bool,
    /// Seconds per solver query; 0 disables the solver (default 10)
    #[arg(
        long,
        value_name = "N",
        default_value_t = 10,
        hide_default_value = true,
        requires = "validate"
    )]
    validate_timeout: u32,
}

/// The state of `--validate` during one run of the tool.
pub(super) struct Audit {
    environment: Environment,
    solver: Option<Solver>,
    all: Validation,
}

impl ValidationFlags {
    pub(super) fn start(&self, pipeline: &Pipeline, index_width: Option<u32>) -> Option<Audit> {
        if !self.validate {
            return None;
        }
        let mut environment = Environment::new(runtime::externals);
        environment.index_width =
            pipeline.index_width().or(index_width).unwrap_or(environment.index_width);
        let mut solver = match (self.validate_timeout > 0).then(Solver::find) {
            Some(Err(missing)) => {
                cli::log(&format!("note: large functions are only sampled: {missing}\n"));
                None
            }
            found => found.and_then(Result::ok),
        };
        if let Some(solver) = &mut solver {
            solver.timeout = Duration::from_secs(self.validate_timeout.into());
        }
        Some(Audit { environment, solver, all: Validation::default() })
    }
}

impl Audit {
    /// Logs the verdict on each function, and fails if `step` has broken one.
    pub(super) fn check(
        &mut self,
        step: &Step,
        before: &Module,
        after: &Module,
    ) -> Result<(), Diagnostic> {
        let mut validator = Validator::new(self.environment);
        validator.solver = self.solver.as_ref();
        let validation = validator.compare(before, after);
        let pass = step.name();
        for (function, verdict) in &validation.functions {
            cli::log(&format!("--{pass}: @{function}: {verdict}\n"));
        }
        for why in &validation.other_changes {
            cli::log(&format!("--{pass}: module: unknown: {why}\n"));
        }
        self.all.other_changes.extend(validation.other_changes.iter().cloned());
        self.all.functions.extend(validation.functions.iter().cloned());
        let Some((function, Verdict::Invalid(counterexample))) = validation.first_invalid() else {
            return Ok(());
        };
        let op = SymbolTable::new(before, before.root()).get(before.name(function));
        let message = format!("--{pass} breaks @{function}: {}", counterexample.reason);
        let replay = format!(
            "to replay, give the IR before and after the pass to pebble-run --call '{}'",
            counterexample.call().replace('\'', r"'\''")
        );
        let error = Diagnostic::error(before.location(op.unwrap_or(before.root())), message);
        Err(error.note(counterexample.details().trim_end()).note(replay))
    }

    /// Logs the count of each verdict.
    pub(super) fn finish(self) {
        cli::log(&format!("validation: {}\n", self.all.counts()));
    }
}
