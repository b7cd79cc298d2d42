//! Implements `pebble-check audit`, which searches for miscompilations in any tool that maps IR to
//! IR.
//!
//! Each input is a [`Case`]. A [`Judge`] runs the tool on it and validates the output. A failure is
//! shrunk, confirmed in a separate run, and merged with any earlier failure that has the same ops.

mod case;
mod edits;
mod judge;
mod programs;
mod report;
mod shrink;
pub(super) mod tool;

use std::ops::Range;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

use case::Case;
use judge::{Fault, Judge, Outcome};
use pebble_ir::{Diagnostic, Module};
use pebble_refine::{Budget, Validator};
use programs::Programs;
use rayon::prelude::*;
use report::{Finding, Report};
use shrink::Specimen;
use tool::{Run, Tool};

use super::flags::AuditFlags;
use super::{Checker, Exit, with_progress};
use crate::cli::{self, Input};

/// The number of generated programs in one run of the tool.
const BATCH: u64 = 128;
/// The number of batches that are checked in parallel before their failures are shrunk.
const ROUND: u64 = 8;

struct Audit<'a> {
    flags: &'a AuditFlags,
    /// The judge for the user's files.
    thorough: Judge<'a>,
    /// The judge for generated programs and for shrinking. It has a small budget, since trying more
    /// programs finds more bugs than trying more inputs.
    quick: Judge<'a>,
    report: Report,
}

impl Checker<'_> {
    pub(super) fn audit(&self, flags: &AuditFlags) -> Result<Exit, Diagnostic> {
        let tool = Tool::new(&flags.tool, flags.tool_timeout)?;
        let solver = self.flags.smt.then(|| self.flags.solver.required()).transpose()?;
        let mut validator = Validator::new(self.environment_for(&flags.module));
        validator.solver = solver.as_ref();
        let thorough = Judge { tool: &tool, registry: self.registry, validator };
        let mut quick = thorough;
        quick.validator.budget = Budget::work(4_000_000);
        let budget = &mut quick.validator.budget;
        (budget.steps, budget.samples, budget.runs) = (1 << 14, 400, 256);

        let programs = Programs::new(self.context, &flags.generator)?;
        let files = flags.files.iter().map(|path| self.read_case(path, &thorough));
        let files = files.collect::<Result<Vec<_>, _>>()?;
        // Otherwise, a mistake in the command would look like the tool rejecting every input.
        if files.is_empty()
            && let Run::Refusal(why) = tool.run("", "mlir")?
        {
            return Err(cli::error(format!("the tool fails even on an empty module: {why}")));
        }
        if let Some(folder) = &flags.output {
            std::fs::create_dir_all(folder).map_err(|cause| {
                cli::error(format!("cannot create '{}': {cause}", folder.display()))
            })?;
        }

        let mut audit = Audit { flags, thorough, quick, report: Report::default() };
        with_progress("inputs", |progress| audit.run(files, &programs, progress))?;
        let mut report = audit.report;
        report.sort();
        if let Some(folder) = &flags.output {
            report.findings.iter().try_for_each(|finding| finding.save(&tool, folder))?;
        }
        cli::print(&if flags.json { report.json(&tool) } else { report.text(&tool) })?;
        Ok(report.exit(flags.strict))
    }

    /// Reads a file. The tool gets its original text, which is not printed again.
    fn read_case(
        &self,
        path: &Path,
        judge: &Judge<'_>,
    ) -> Result<(String, Module, Case), Diagnostic> {
        let input = Input::read(self.context, path)?;
        let (name, text) =
            (input.name.clone(), input.text.trim_start_matches('\u{feff}').to_owned());
        let module = input.module(self.context, true)?;
        let case = Case::as_written(
            &module,
            cli::is_llvm_ir(path, &text),
            text,
            judge.validator.environment,
        );
        Ok((name, module, case))
    }
}

impl Audit<'_> {
    fn run(
        &mut self,
        files: Vec<(String, Module, Case)>,
        programs: &Programs<'_>,
        progress: &(dyn Fn(u64, u64) + Sync),
    ) -> Result<(), Diagnostic> {
        let (first, count) =
            (self.flags.generator.seed, self.flags.generator.generate.unwrap_or(0));
        let (first, end) = (u64::from(first), u64::from(first) + u64::from(count));
        let (total, done) = (files.len() as u64 + end - first, AtomicU64::new(0));
        let advance = |by| progress(done.fetch_add(by, Ordering::Relaxed) + by, total);

        let judge = self.thorough;
        let outcomes = files.par_iter().map(|(.., case)| judge.one(case).inspect(|_| advance(1)));
        let outcomes = outcomes.collect::<Result<Vec<_>, _>>()?;
        for ((name, module, case), (outcome, _)) in files.into_iter().zip(outcomes) {
            self.record(&name, Specimen { module, case, outcome })?;
        }
        for start in (first..end).step_by((BATCH * ROUND) as usize) {
            let batches = (0..ROUND).into_par_iter().map(|batch| {
                let seeds = start + batch * BATCH..end.min(start + (batch + 1) * BATCH);
                self.generated(programs, seeds).inspect(|it| advance(it.len() as u64))
            });
            let specimens = batches.collect::<Result<Vec<_>, _>>()?;
            for (seed, specimen) in (start..).zip(specimens.into_iter().flatten()) {
                self.record(&format!("seed {seed}"), specimen)?;
            }
        }
        Ok(())
    }

    fn generated(
        &self,
        programs: &Programs<'_>,
        seeds: Range<u64>,
    ) -> Result<Vec<Specimen>, Diagnostic> {
        let (context, environment) =
            (self.quick.registry.context(), self.quick.validator.environment);
        let modules =
            seeds.map(|seed| programs.get(&context, seed)).collect::<Result<Vec<_>, _>>()?;
        let cases: Vec<Case> =
            modules.iter().filter_map(|it| Case::new(it, false, environment)).collect();
        let outcomes = self.quick.all(&cases)?;
        let all = modules.into_iter().zip(cases).zip(outcomes);
        Ok(all.map(|((module, case), outcome)| Specimen { module, case, outcome }).collect())
    }

    /// Counts an outcome, and shrinks and reports each failure in it.
    fn record(&mut self, origin: &str, specimen: Specimen) -> Result<(), Diagnostic> {
        self.report.count(&specimen.outcome);
        let Outcome::Judged(verdicts) = &specimen.outcome else {
            return self.follow_up(origin, specimen);
        };
        for invalid in verdicts.iter().filter(|it| it.1.is_invalid()) {
            let whole = || Specimen {
                module: specimen.module.clone(),
                case: specimen.case.clone(),
                outcome: Outcome::Judged(vec![invalid.clone()]),
            };
            let part = match verdicts.len() {
                1 => None,
                _ => specimen.alone(&invalid.0, &self.thorough)?,
            };
            self.follow_up(origin, part.unwrap_or_else(whole))?;
        }
        Ok(())
    }

    fn follow_up(&mut self, origin: &str, specimen: Specimen) -> Result<(), Diagnostic> {
        let Some(fault) = specimen.outcome.fault() else { return Ok(()) };
        let (ops, has_files) =
            (report::telling_ops(&specimen.module), !self.flags.files.is_empty());
        if !has_files && self.report.passes_over(&specimen.outcome, &ops) {
            return Ok(());
        }
        let (unshrunk, first_outcome) = (specimen.case.clone(), specimen.outcome.clone());
        let is_subtle = fault == Fault::WrongCode
            && has_files
            && self.quick.one(&specimen.case)?.0.fault() != Some(fault);
        let judge = if is_subtle { &self.thorough } else { &self.quick };
        let Specimen { module, case, .. } = specimen.shrink(judge)?;
        let (ops, case, outcome, output) = match judge.one(&case)? {
            (outcome, output) if outcome.fault() == Some(fault) => {
                (report::telling_ops(&module), case, outcome, output)
            }
            // The fault appears only together with other functions, or not in every run.
            _ => (
                ops,
                unshrunk,
                first_outcome,
                "(the fault did not reproduce in a separate run)".to_owned(),
            ),
        };
        let origin = origin.to_owned();
        let found = Finding {
            fault,
            ops,
            case,
            outcome,
            output,
            origin,
            count: 1,
            suspects: 0,
            unshrunk: 0,
        };
        let findings = &mut self.report.findings;
        match findings
            .iter_mut()
            .find(|it| it.outcome.is_like(&found.outcome) && it.ops == found.ops)
        {
            Some(known) => known.count += 1,
            None => {
                // Save at once, so that an interrupted audit keeps its findings.
                self.flags.output.iter().try_for_each(|folder| found.save(judge.tool, folder))?;
                findings.push(found);
            }
        }
        Ok(())
    }
}
