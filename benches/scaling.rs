//! How the cost grows when the input grows tenfold, on shapes that invite quadratic work.
//!
//! `cargo bench --bench scaling -- [--size=N] [--instructions] [NAME]..` runs the shapes whose names
//! contain a `NAME`, at `N` and at `10 * N` items. `--instructions` counts instructions with
//! Valgrind in place of time and memory, which gives steady figures on a busy machine.

mod common;

use std::path::{Path, PathBuf};
use std::process::Command;

use common::process::{count_instructions, launch_if_asked, measure};
use common::shapes::{Job, SHAPES};

const DEFAULT_SIZE: usize = 100_000;
const LEAST_SIZE: usize = 10;
const ROUNDS: usize = 3;

fn main() -> std::io::Result<()> {
    launch_if_asked();
    let size = chosen_size()?;
    let counts = std::env::args().any(|word| word == "--instructions");
    let folder = tempfile::tempdir()?;
    let inputs = ["small", "large"].map(|name| folder.path().join(name));
    let empty = folder.path().join("empty");
    std::fs::write(&empty, "")?;
    let cost = if counts { "Instructions" } else { "Time and memory" };
    println!("{cost} at {} items, over those at {size}:", 10 * size);
    for shape in SHAPES.iter().filter(|shape| common::is_selected(shape.name)) {
        std::fs::write(&inputs[0], (shape.write)(size))?;
        std::fs::write(&inputs[1], (shape.write)(10 * size))?;
        print!("{:18}", shape.name);
        for job in shape.jobs {
            let growth = match counts {
                true => growth_of_instructions(job, &inputs, &empty),
                false => growth_of_time_and_memory(job, &inputs),
            };
            print!("   {:9} {growth}", job.name);
        }
        println!();
    }
    Ok(())
}

fn chosen_size() -> std::io::Result<usize> {
    let given = std::env::args().find_map(|word| Some(word.strip_prefix("--size=")?.parse().ok()));
    let size = given.unwrap_or(Some(DEFAULT_SIZE)).filter(|&size| size >= LEAST_SIZE);
    size.ok_or_else(|| std::io::Error::other(format!("--size takes a number from {LEAST_SIZE} up")))
}

fn command(job: &Job, input: &Path) -> Command {
    let mut tool = Command::new(env!("CARGO_BIN_EXE_pebble-opt"));
    tool.arg(input).arg("--allow-unregistered-dialect").args(job.flags);
    tool
}

fn growth_of_time_and_memory(job: &Job, inputs: &[PathBuf; 2]) -> String {
    let [small, large] = measure(inputs.each_ref().map(|it| command(job, it)), job.status, ROUNDS);
    let (time, memory) = (large.seconds / small.seconds, large.mebibytes / small.mebibytes);
    format!("{time:4.1} {memory:4.1} ({:5.2} s)", large.seconds)
}

/// Leaves out the instructions that an `empty` input takes, which would hide growth at small sizes.
fn growth_of_instructions(job: &Job, inputs: &[PathBuf; 2], empty: &Path) -> String {
    let count = |input: &Path, status| {
        count_instructions(command(job, input).arg("--mlir-disable-threading"), status) as f64
    };
    let start_up = count(empty, 0);
    let [small, large] = inputs.each_ref().map(|input| count(input, job.status) - start_up);
    format!("{:4.1} ({:6.0} million)", large / small, large / 1e6)
}
