//! What the benchmarks share: programs to work on, and measuring a process.

// Each benchmark uses its own part.
#![allow(dead_code)]

pub mod programs;

use std::process::{Command, Stdio};
use std::time::Instant;

use wait4::Wait4;

/// What one run of a process took.
#[derive(Clone, Copy)]
pub struct Cost {
    pub seconds: f64,
    pub mebibytes: f64,
}

/// The cost of the fastest of `runs` runs of `command`, which must exit with `status`.
pub fn measure(command: &mut Command, status: i32, runs: usize) -> Cost {
    command.stdout(Stdio::null()).stderr(Stdio::null());
    // On Linux a child's peak memory starts at its parent's, and this resets that.
    let _ = std::fs::write("/proc/self/clear_refs", "5");
    let run = |_| {
        let start = Instant::now();
        let usage = command.spawn().and_then(|mut child| child.wait4());
        let usage = usage.unwrap_or_else(|cause| panic!("{command:?}: {cause}"));
        assert_eq!(usage.status.code(), Some(status), "{command:?}");
        let mebibytes = usage.rusage.maxrss as f64 / f64::from(1 << 20);
        Cost { seconds: start.elapsed().as_secs_f64(), mebibytes }
    };
    (0..runs).map(run).min_by(|a, b| a.seconds.total_cmp(&b.seconds)).expect("there is a run")
}

/// Whether the command line asks for `name`: it does if it names nothing.
pub fn is_selected(name: &str) -> bool {
    let mut filters = std::env::args().skip(1).filter(|word| !word.starts_with('-')).peekable();
    filters.peek().is_none() || filters.any(|filter| name.contains(&filter))
}
