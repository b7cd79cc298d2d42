//! The time, peak memory and instruction count of a whole process.
//!
//! On Linux a child's peak memory starts at what its parent holds, and a benchmark holds large
//! inputs. So a fresh copy of the benchmark, the launcher, starts each program.

use std::process::{Command, Stdio};
use std::time::Instant;

use wait4::Wait4;

const LAUNCH: &str = "--launch";

/// What one run of a process took.
#[derive(Clone, Copy)]
pub struct Cost {
    pub seconds: f64,
    pub mebibytes: f64,
}

/// The cost of the fastest run of each of `commands`, which must exit with `status`. They take
/// turns for `rounds` rounds, so that a slow minute of the machine falls on all of them.
pub fn measure<const N: usize>(commands: [Command; N], status: i32, rounds: usize) -> [Cost; N] {
    let round = |_| commands.each_ref().map(|command| run(command, status));
    let rounds: Vec<_> = (0..rounds).map(round).collect();
    std::array::from_fn(|index| {
        let costs = rounds.iter().map(|round| round[index]);
        costs.min_by(|a, b| a.seconds.total_cmp(&b.seconds)).expect("there is a round")
    })
}

fn run(command: &Command, status: i32) -> Cost {
    let mut launcher = Command::new(std::env::current_exe().expect("the benchmark has a path"));
    launcher.arg(LAUNCH).arg(command.get_program()).args(command.get_args());
    let output = launcher.stderr(Stdio::inherit()).output().expect("the launcher starts");
    assert_eq!(output.status.code(), Some(status), "{command:?}");
    let report = String::from_utf8_lossy(&output.stdout);
    let (seconds, mebibytes) = report.trim().split_once(' ').expect("the launcher reports");
    let number = |text: &str| text.parse().expect("the launcher reports numbers");
    Cost { seconds: number(seconds), mebibytes: number(mebibytes) }
}

/// Counts the instructions of `command` with Valgrind. The command must exit with `status`.
pub fn count_instructions(command: &Command, status: i32) -> u64 {
    let counts = tempfile::NamedTempFile::new().expect("a temporary file can be made");
    let mut valgrind = Command::new("valgrind");
    valgrind.args(["--tool=cachegrind", "--cache-sim=no"]);
    valgrind.arg(format!("--cachegrind-out-file={}", counts.path().display()));
    valgrind.arg(command.get_program()).args(command.get_args());
    let exit = valgrind.stdout(Stdio::null()).stderr(Stdio::null()).status();
    assert_eq!(exit.expect("valgrind is installed").code(), Some(status), "{command:?}");
    let report = std::fs::read_to_string(counts.path()).expect("valgrind writes its counts");
    let total = report.lines().find_map(|line| line.strip_prefix("summary:")?.trim().parse().ok());
    total.expect("the counts have a summary")
}

/// If this process is a launcher, runs its program, prints the cost and exits as the program did.
/// A benchmark that uses [`measure`] calls this first.
pub fn launch_if_asked() {
    let mut words = std::env::args_os().skip(1);
    if words.next().is_none_or(|word| word != LAUNCH) {
        return;
    }
    let mut command = Command::new(words.next().expect("a program follows"));
    command.args(words).stdout(Stdio::null()).stderr(Stdio::null());
    let start = Instant::now();
    let usage = command.spawn().and_then(|mut child| child.wait4());
    let seconds = start.elapsed().as_secs_f64();
    let usage = usage.unwrap_or_else(|cause| panic!("{command:?}: {cause}"));
    println!("{seconds} {}", usage.rusage.maxrss as f64 / f64::from(1 << 20));
    std::process::exit(usage.status.code().expect("no signal ends the program"));
}
