//! The command line of `pebble-check`.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand};

use super::solver::{SolverFlags, seconds};

/// The largest integer width that `--widths` accepts.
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
    /// Prove with an SMT solver instead of running every input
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
        /// Try all pairs of constants only up to i4, and generate fewer variations
        #[arg(long)]
        quick: bool,
        /// Check only the op definitions and examples, without edited variations of them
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
        /// A file of rules, of PDL patterns (.mlir) or of PDLL (.pdll); - is standard input
        #[arg(default_value = "-")]
        file: PathBuf,
        #[command(flatten)]
        table: TableFlags,
    },
    /// Check that each function in AFTER refines the function of the same name in BEFORE
    Modules {
        /// The module before a transformation
        before: PathBuf,
        /// The module after it; - is standard input
        after: PathBuf,
        #[command(flatten)]
        module: ModuleFlags,
    },
    /// Look for wrong code in a tool that maps IR to IR, on your files or on generated programs
    #[command(after_help = "Exit status: 0 no fault found, 1 wrong code, 2 bad input or usage, \
        3 nothing could be judged, 4 the tool crashed or hung.")]
    Audit(AuditFlags),
}

#[derive(Args)]
pub(super) struct AuditFlags {
    /// The command to audit, which is run without a shell. It reads IR from standard input, or from
    /// a file whose path replaces the argument {}, and writes IR to standard output
    #[arg(long, value_name = "COMMAND")]
    pub tool: String,
    /// Inputs for the tool: MLIR text, or LLVM IR if they end in .ll
    #[arg(required_unless_present = "generate")]
    pub files: Vec<PathBuf>,
    /// The time limit for one run of the tool, after which it counts as hung
    #[arg(long, value_name = "SECONDS", default_value = "20", value_parser = seconds)]
    pub tool_timeout: Duration,
    /// Also write each finding to a file in this folder
    #[arg(long, short, value_name = "FOLDER")]
    pub output: Option<PathBuf>,
    /// Print the report as JSON
    #[arg(long)]
    pub json: bool,
    /// Exit with 3 unless every function is exhaustive or proved
    #[arg(long)]
    pub strict: bool,
    #[command(flatten)]
    pub module: ModuleFlags,
    #[command(flatten)]
    pub generator: GeneratorFlags,
}

#[derive(Args)]
#[command(next_help_heading = "Generator")]
pub(super) struct GeneratorFlags {
    /// Generate this many programs
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub generate: Option<u32>,
    /// The seed of the first program
    #[arg(long, value_name = "N", default_value_t = 0, requires = "generate")]
    pub seed: u32,
    /// The dialects to generate ops from, in addition to func and arith.constant
    #[arg(
        long,
        value_name = "LIST",
        value_delimiter = ',',
        default_value = "arith,scf,cf",
        requires = "generate"
    )]
    pub dialects: Vec<String>,
    /// The integer widths to generate
    #[arg(long, value_name = "LIST", value_parser = widths, default_value = "1..5,7,8,13,16,32,33,64,65", requires = "generate")]
    pub widths: Widths,
    /// Skip programs that contain this text, such as the name of an op; may be repeated
    #[arg(long, value_name = "TEXT", requires = "generate")]
    pub without: Vec<String>,
    /// Generate from this grammar instead of the built-in one
    #[arg(long, value_name = "FILE", requires = "generate", conflicts_with = "dialects")]
    pub grammar: Option<PathBuf>,
}

#[derive(Args)]
pub(super) struct TableFlags {
    /// Check only patterns whose name, root op or pattern set contains TEXT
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
    /// The bit width of index
    #[arg(long, value_name = "N", default_value_t = 64, value_parser = clap::value_parser!(u32).range(1..=64))]
    pub index_bitwidth: u32,
    /// Has no effect: ops of unknown dialects are always accepted, and executing one makes the
    /// verdict unknown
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
