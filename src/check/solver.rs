//! Chooses and configures an SMT solver from the command line.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ValueEnum};
use pebble_ir::Diagnostic;
use pebble_refine::smt::{Solver, SolverKind};

use crate::cli;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Choice {
    Z3,
    Cvc5,
    /// Send each query to both solvers, which must agree
    Both,
    /// Use no solver, and sample functions that are too large to enumerate
    None,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Solver", about = None, long_about = None)]
pub(super) struct SolverFlags {
    /// The solver [default: whichever is installed; if both are, z3, with cvc5 for float arithmetic
    /// and quantifiers]
    #[arg(long, global = true, value_name = "NAME")]
    solver: Option<Choice>,
    /// The z3 program, if it is not on PATH
    #[arg(long, global = true, value_name = "PROGRAM")]
    z3: Option<PathBuf>,
    /// The cvc5 program, if it is not on PATH
    #[arg(long, global = true, value_name = "PROGRAM")]
    cvc5: Option<PathBuf>,
    /// The time limit for one query, after which the verdict is unknown [default: 30]
    #[arg(long, global = true, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    /// How many times to unroll loops and recursive calls [default: 8]
    #[arg(long, global = true, value_name = "N")]
    unroll: Option<u32>,
    /// Save each query as a file in this folder
    #[arg(long, global = true, value_name = "FOLDER")]
    dump_smt: Option<PathBuf>,
}

impl SolverFlags {
    /// Whether any flag asks for a solver.
    pub(super) fn are_given(&self) -> bool {
        let paths = [&self.z3, &self.cvc5, &self.dump_smt];
        self.solver.is_some_and(|it| it != Choice::None)
            || paths.iter().any(|it| it.is_some())
            || self.timeout.is_some()
            || self.unroll.is_some()
    }

    /// Returns the solver that the flags ask for. Without flags, returns an installed solver, if
    /// any.
    pub(super) fn optional(&self) -> Result<Option<Solver>, Diagnostic> {
        match self.solver {
            Some(Choice::None) => Ok(None),
            _ if self.are_given() => self.required().map(Some),
            _ => Ok(Solver::find().ok()),
        }
    }

    pub(super) fn required(&self) -> Result<Solver, Diagnostic> {
        let start = |kind: SolverKind, path: &Option<PathBuf>| {
            Solver::new(kind, path.as_deref().unwrap_or(kind.name().as_ref()))
        };
        let (z3, cvc5) =
            (|| start(SolverKind::Z3, &self.z3), || start(SolverKind::Cvc5, &self.cvc5));
        let found = match self.solver {
            Some(Choice::None) => return Err(cli::error("--smt needs a solver other than 'none'")),
            Some(Choice::Both) => z3().and_then(|z3| Ok(z3.cross_checked_by(cvc5()?))),
            Some(Choice::Z3) => z3(),
            Some(Choice::Cvc5) => cvc5(),
            None if self.z3.is_some() => z3(),
            None if self.cvc5.is_some() => cvc5(),
            None => Solver::find(),
        };
        let mut solver = found.map_err(|missing| cli::error(missing.to_string()))?;
        solver.timeout = self.timeout.unwrap_or(solver.timeout);
        solver.unroll = self.unroll.unwrap_or(solver.unroll);
        let Some(folder) = self.dump_smt.clone() else { return Ok(solver) };
        std::fs::create_dir_all(&folder).map_err(|cause| {
            cli::error(format!("cannot create '{}': {cause}", folder.display()))
        })?;
        Ok(solver.observed_by(move |topic, script| {
            // Queries come in no fixed order, so each file is named by a hash of its contents. An
            // existing file is either the same query or someone else's file, so leave it alone.
            let mut hasher = DefaultHasher::new();
            script.hash(&mut hasher);
            let path = folder.join(format!("{topic}-{:016x}.smt2", hasher.finish()));
            if !path.exists()
                && let Err(fault) = cli::write_to(&path, |file| file.write_all(script.as_bytes()))
            {
                cli::log(&format!("warning: {}\n", fault.message));
            }
        }))
    }
}

pub(super) fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.001..=1e6).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("expected seconds, from 0.001 to 1000000")
}
