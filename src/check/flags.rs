//! The command line of `pebble-check`.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};

use super::solver::SolverFlags;

/// Instances are built at no width beyond this.
const WIDEST: u32 = 1024;

/// Checks that rewrites keep the meaning of a program.
#[derive(Parser)]
#[command(
    version,
    after_help = "Exit status: 0 valid, 1 invalid, 2 bad input or usage, 3 unknown."
)]
pub(super) struct Flags {
    #[command(subcommand)]
    pub task: Task,
    /// Use at most this many threads [default: one for each core]
    #[arg(long, short = 'j', global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
    /// Prove with an SMT solver, in place of running every input
    #[arg(long, global = true, help_heading = "Solver")]
    pub smt: bool,
    #[command(flatten)]
    pub solver: SolverFlags,
}

#[derive(Subcommand)]
pub(super) enum Task {
    /// Check every registered conversion pattern, canonicalization and fold
    Patterns {
        #[command(flatten)]
        table: TableFlags,
        /// Take pairs of constants in full only up to i4, and make fewer variations
        #[arg(long)]
        quick: bool,
        /// Check only the definitions and examples as they are written
        #[arg(long)]
        no_variations: bool,
    },
    /// Check that @tgt refines @src
    Pair {
        /// MLIR text, or LLVM IR if it ends in .ll; - is standard input
        #[arg(default_value = "-")]
        file: PathBuf,
        #[command(flatten)]
        module: ModuleFlags,
    },
    /// Check rules written as text, at each width and for all constants
    Rules {
        /// A file of rules; - is standard input
        #[arg(default_value = "-")]
        file: PathBuf,
        #[command(flatten)]
        table: TableFlags,
    },
    /// Check that each function of AFTER refines its namesake in BEFORE
    Modules {
        /// The module before a transformation
        before: PathBuf,
        /// The module after it; - is standard input
        after: PathBuf,
        #[command(flatten)]
        module: ModuleFlags,
    },
}

#[derive(Args)]
pub(super) struct TableFlags {
    /// Check only those with TEXT in their name, their root op's or their set's
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    pub filter: String,
    /// The integer widths, such as 1..64 or 8,16 [default: 1..8; with --smt 16,32,64]
    #[arg(long, value_name = "LIST", value_parser = widths)]
    pub widths: Option<Widths>,
    /// Print the table as JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub(super) struct ModuleFlags {
    /// The bits in an index
    #[arg(long, value_name = "N", default_value_t = 64, value_parser = clap::value_parser!(u32).range(1..=64))]
    pub index_bitwidth: u32,
    /// Ops of unknown dialects are always read; the verdict of what runs one is unknown
    #[arg(long, hide = true)]
    allow_unregistered_dialect: bool,
}

#[derive(Clone)]
pub(super) struct Widths(pub Vec<u32>);

/// Reads widths and inclusive ranges of them, separated by commas.
fn widths(text: &str) -> Result<Widths, String> {
    let width = |text: &str| {
        let number = text.trim().trim_start_matches(['=', 'i']).parse().ok();
        number
            .filter(|it| (1..=WIDEST).contains(it))
            .ok_or(format!("a width is from 1 to {WIDEST}"))
    };
    let mut all = std::collections::BTreeSet::new();
    for item in text.split(',') {
        let (first, last) = item.split_once("..").unwrap_or((item, item));
        let range = width(first)?..=width(last)?;
        if range.is_empty() {
            return Err(format!("the range {item} is empty"));
        }
        all.extend(range);
    }
    Ok(Widths(all.into_iter().collect()))
}

#[cfg(test)]
mod tests {
    #[test]
    fn widths_are_inclusive_sorted_and_bounded() {
        assert_eq!(super::widths("64,i8,1..3,2").unwrap().0, [1, 2, 3, 8, 64]);
        for bad in ["", "0", "3..1", "1..", "x", "1..99999999999"] {
            assert!(super::widths(bad).is_err(), "{bad}");
        }
    }
}
