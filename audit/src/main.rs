//! Measures the pattern checker, on a copy of the checkout with hooks in its patterns and folds.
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

/// Measures how much of the patterns and folds `pebble-check patterns --quick` sees
#[derive(Parser)]
enum Command {
    /// List the lines that it never runs. Fails on one that does more than refuse, unless
    /// audit/unreached.txt gives a reason
    Reach,
    /// Plant random faults, one at a time, and list those that it lets pass
    Faults {
        /// How many
        #[arg(long, default_value_t = 300)]
        count: usize,
        /// Picks the faults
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
