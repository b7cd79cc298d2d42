//! Measures the pattern checker's coverage, on a copy of the checkout with instrumented patterns
//! and folds.
//!
//! `docs/checking.md` gives the method and the figures.

mod copy;
mod faults;
#[expect(dead_code, reason = "it runs in the copy")]
mod hook;
mod mutations;
mod reach;
mod source;

use std::process::ExitCode;

use clap::Parser;

/// Measures how well `pebble-check patterns --quick` covers the patterns and folds
#[derive(Parser)]
enum Command {
    /// List the lines that the checker never runs. Fails if such a line does more than decline a
    /// match, unless audit/unreached.txt gives a reason
    Reach,
    /// Plant random faults, one at a time, and list those that the checker misses
    Faults {
        /// The number of faults
        #[arg(long, default_value_t = 300)]
        count: usize,
        /// The seed for choosing the faults
        #[arg(long, default_value_t = 0)]
        seed: u64,
    },
}

fn main() -> anyhow::Result<ExitCode> {
    match Command::parse() {
        Command::Reach => reach::run(),
        Command::Faults { count, seed } => faults::run(count, seed).map(|()| ExitCode::SUCCESS),
    }
}
