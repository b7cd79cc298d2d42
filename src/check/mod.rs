//! `pebble-check` as a library, for building a tool that also checks your own patterns.

mod audit;
mod flags;
mod solver;
mod undef;

use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use clap::{CommandFactory, FromArgMatches};
use flags::{Flags, ModuleFlags, TableFlags, Task};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use pebble_conversion::{Registry, rules};
use pebble_ir::meaning::{Environment, Externals};
use pebble_ir::{Context, Diagnostic};
use pebble_refine::patterns::{self, Options, Report, Status};
use pebble_refine::{Budget, Pair, Routine, Validator, Verdict};
use rayon::prelude::*;
use serde_json::json;
use undef::UndefCheck;

use crate::cli::{self, Input};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Exit {
    Valid = 0,
    Invalid = 1,
    BadInput = 2,
    Unknown = 3,
    ToolBroke = 4,
}

/// Runs a tool like `pebble-check` on this process's arguments. The tool is called `name`, and uses
/// `registry` instead of the default [`registry`](crate::registry). `externals` gives meanings to
/// the external functions that lowered code declares.
///
/// ```no_run
/// fn main() -> std::process::ExitCode {
///     let registry = pebble_opt::registry(); // .dialect(&MY_DIALECT).patterns(MY_PATTERNS)
///     pebble_opt::check_main("my-check", &registry, pebble_opt::lowering::runtime::externals)
/// }
/// ```
pub fn check_main(name: &'static str, registry: &Registry, externals: Externals) -> ExitCode {
    let matches = cli::match_arguments(Flags::command().name(name), std::env::args_os());
    let flags = match matches.and_then(|matches| Flags::from_arg_matches(&matches)) {
        Ok(flags) => flags,
        Err(message) => {
            let _ = message.print();
            return ExitCode::from(if message.use_stderr() { Exit::BadInput as u8 } else { 0 });
        }
    };
    let context = registry.context();
    let checker = Checker {
        flags: &flags,
        registry,
        context: &context,
        environment: Environment::new(externals),
    };
    let exit = checker.run().unwrap_or_else(|error| {
        cli::report(&context, [&error]);
        Exit::BadInput
    });
    ExitCode::from(exit as u8)
}

/// Checks patterns and folds in a `#[test]`. It covers each one in `registry` whose name, root op
/// name or pattern set name contains `filter`. This is [`patterns::assert_correct`] with
/// [`Options::quick`] and the meanings of the runtime's functions.
///
/// ```
/// pebble_opt::assert_patterns_correct(&pebble_opt::registry(), "pebble-not-to-arith");
/// ```
///
/// # Panics
///
/// Panics with the counterexample if a pattern is wrong. Also panics if a pattern never applies, or
/// if its verdict is unknown.
#[track_caller]
pub fn assert_patterns_correct(registry: &Registry, filter: &str) {
    let environment = Environment::new(pebble_lowering::runtime::externals);
    patterns::assert_correct(registry, &Options::quick(environment).only(filter));
}

struct Checker<'a> {
    flags: &'a Flags,
    registry: &'a Registry,
    context: &'a Arc<Context>,
    environment: Environment,
}

impl Checker<'_> {
    fn run(&self) -> Result<Exit, Diagnostic> {
        let Flags { task, threads, smt, solver } = self.flags;
        if !smt && solver.are_given() && !matches!(task, Task::Modules { .. }) {
            return Err(cli::error("the solver's options need --smt"));
        }
        if let Some(threads) = *threads {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.into());
            pool.build_global().map_err(|cause| cli::error(cause.to_string()))?;
        }
        match task {
            Task::Patterns { table, quick, no_variations } => {
                self.patterns(table, *quick, !no_variations)
            }
            Task::Pair { file, module } => self.pair(file, module),
            Task::Rules { file, table } => self.rules(file, table),
            Task::Modules { before, after, module } => self.modules(before, after, module),
            Task::Audit(flags) => self.audit(flags),
        }
    }

    fn patterns(&self, table: &TableFlags, quick: bool, varies: bool) -> Result<Exit, Diagnostic> {
        let mut options = self.options(table, if quick { Options::quick } else { Options::new })?;
        options.varies = varies;
        let report = with_progress("patterns", |progress| {
            patterns::check_with_progress(self.registry, &options, progress)
        });
        print_table(&report, &options, table)
    }

    fn rules(&self, file: &Path, table: &TableFlags) -> Result<Exit, Diagnostic> {
        let input = crate::pdll::read_rules(self.context, file)?;
        let mut rules = rules::parse(self.context, &input.name, &input.text)?;
        if rules.is_empty() {
            return Err(cli::error(format!("there is no rule in '{}'", input.name)));
        }
        rules.retain(|rule| {
            [rule.name(), rule.pattern().root()].iter().any(|it| it.contains(&table.filter))
        });
        let options = self.options(table, Options::new)?;
        let rows: Vec<_> = rules
            .par_iter()
            .map(|rule| patterns::check_rule(self.context, rule, &options))
            .collect();
        print_table(&rows.into_iter().collect(), &options, table)
    }

    fn options(
        &self,
        table: &TableFlags,
        exhaustive: fn(Environment) -> Options,
    ) -> Result<Options, Diagnostic> {
        let mut options = match self.flags.smt {
            true => Options::proving(self.environment, self.flags.solver.required()?),
            false => exhaustive(self.environment),
        };
        options.widths = table.widths.clone().map_or(options.widths, |widths| widths.0);
        Ok(options.only(&table.filter))
    }

    /// Returns the environment for comparing two separately written functions or files. Their trap
    /// positions are compared only if they are written as explicit locations.
    fn environment_for(&self, module: &ModuleFlags) -> Environment {
        let mut environment = self.environment;
        environment.index_width = module.index_bitwidth;
        environment.written_positions_only = true;
        environment
    }

    fn pair(&self, file: &Path, flags: &ModuleFlags) -> Result<Exit, Diagnostic> {
        let solver = self.flags.smt.then(|| self.flags.solver.required()).transpose()?;
        let module = Input::read(self.context, file)?.module(self.context, true)?;
        let environment = self.environment_for(flags);
        let named = |name| Routine::named(&module, name, environment);
        let (source, target) = (named("src")?, named("tgt")?);
        let pair = Pair::new(&source, &target)
            .map_err(|why| Diagnostic::error(module.location(target.op()), why))?;
        let mut verdict = match &solver {
            Some(solver) => solver.prove(&pair),
            None => with_progress("inputs", |progress| {
                pair.enumerate_with(&Budget::default(), progress)
            })
            .unwrap_or_else(|size| Verdict::Unknown(format!("{size}; try --smt"))),
        };
        if verdict.is_valid() {
            let mut undef = UndefCheck::new([&module; 2], environment, solver);
            verdict = undef.objection([source.op(), target.op()]).unwrap_or(verdict);
        }
        cli::print(&pair.report(&verdict))?;
        Ok(exit_for(verdict.is_valid(), verdict.is_invalid()))
    }

    fn modules(
        &self,
        before: &Path,
        after: &Path,
        flags: &ModuleFlags,
    ) -> Result<Exit, Diagnostic> {
        if cli::is_standard_stream(before) && cli::is_standard_stream(after) {
            return Err(cli::error("only one of the two modules can be standard input"));
        }
        let solver = match self.flags.smt {
            true => Some(self.flags.solver.required()?),
            false => self.flags.solver.optional()?,
        };
        let mut validator = Validator::new(self.environment_for(flags));
        validator.solver = solver.as_ref();
        let read = |path| Input::read(self.context, path)?.module(self.context, true);
        let (before, after) = (read(before)?, read(after)?);
        let mut validation = validator.compare(&before, &after);
        UndefCheck::new([&before, &after], validator.environment, solver).revise(&mut validation);
        cli::print(&validation.to_string())?;
        if validation.functions.is_empty() {
            cli::log("note: there is no function with a body to compare\n");
            return Ok(Exit::Unknown);
        }
        Ok(exit_for(validation.is_valid(), validation.first_invalid().is_some()))
    }
}

fn exit_for(is_valid: bool, is_invalid: bool) -> Exit {
    match (is_valid, is_invalid) {
        (true, _) => Exit::Valid,
        (_, true) => Exit::Invalid,
        _ => Exit::Unknown,
    }
}

fn print_table(report: &Report, options: &Options, table: &TableFlags) -> Result<Exit, Diagnostic> {
    if report.rows.is_empty() {
        return Err(cli::error(format!("nothing matches the filter '{}'", table.filter)));
    }
    let rows = report.rows.iter().map(|row| {
        json!({
            "name": row.name,
            "root": row.root,
            "kind": row.kind.label(),
            "instances": row.instances,
            "inputs": row.inputs,
            "variations": row.variations,
            "verdict": row.status.label(),
            "notes": row.notes,
            "explanation": row.explanation,
        })
    });
    cli::print(&match table.json {
        true => format!(
            "{:#}\n",
            json!({"version": 1, "widths": options.widths, "patterns": rows.collect::<Vec<_>>()})
        ),
        false => report.to_string(),
    })?;
    Ok(exit_for(report.status() < Status::Unknown, report.status() > Status::Unknown))
}

/// Runs `work`, and shows a progress bar on a terminal after one second.
fn with_progress<T>(unit: &'static str, work: impl FnOnce(&(dyn Fn(u64, u64) + Sync)) -> T) -> T {
    let style =
        ProgressStyle::with_template("{wide_bar} {human_pos} of {human_len} {msg}, {elapsed}");
    let bar =
        ProgressBar::hidden().with_style(style.expect("the template is valid")).with_message(unit);
    let shown = std::sync::Once::new();
    let result = work(&|done, total| {
        if bar.elapsed() > Duration::from_secs(1) {
            shown.call_once(|| bar.set_draw_target(ProgressDrawTarget::stderr()));
        }
        bar.set_length(total);
        bar.set_position(done);
    });
    bar.finish_and_clear();
    result
}
