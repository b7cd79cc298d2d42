//! `pebble-opt` beside `mlir-opt-22` as whole processes, with equal output.

mod common;

use std::process::Command;

use common::kernels::kernels;
use common::process::{launch_if_asked, measure};
use common::programs::{Style, program};

type Generator = fn() -> String;

fn main() -> std::io::Result<()> {
    launch_if_asked();
    let workloads: [(&str, Generator); 5] = [
        ("many functions", || program(Style::Branches, 500_000, 100)),
        ("one function", || program(Style::Branches, 500_000, 500_000)),
        ("loops", || program(Style::Structured, 500_000, 100)),
        ("kernels", || kernels(100_000)),
        ("ten lines", || program(Style::Branches, 10, 10)),
    ];
    let folder = tempfile::tempdir()?;
    let [input, ours, theirs] = ["input", "ours", "theirs"].map(|name| folder.path().join(name));
    for (name, generate) in workloads.into_iter().filter(|workload| common::is_selected(workload.0))
    {
        let text = generate();
        let (rounds, is_affine) =
            (if text.len() < 10_000 { 100 } else { 5 }, text.contains("affine."));
        std::fs::write(&input, text)?;
        let lower = |program, output, to_llvm| {
            let passes = ["--convert-scf-to-cf", to_llvm, "--reconcile-unrealized-casts"];
            let mut command = Command::new(program);
            command
                .arg(&input)
                .args(is_affine.then_some("--lower-affine"))
                .args(passes)
                .arg("-o")
                .arg(output);
            command
        };
        // MLIR gets its faster setting, while ours keeps rollback on. It folds more without
        // rollback, so the output to compare with comes last.
        let commands = [
            lower(env!("CARGO_BIN_EXE_pebble-opt"), &ours, "--convert-to-llvm"),
            lower("mlir-opt-22", &theirs, "--convert-to-llvm=allow-pattern-rollback=0"),
            lower("mlir-opt-22", &theirs, "--convert-to-llvm"),
        ];
        let [pebble, without, with] = measure(commands, 0, rounds);
        let mlir = if with.seconds < without.seconds { with } else { without };
        assert!(std::fs::read(&ours)? == std::fs::read(&theirs)?, "{name}: the outputs differ");
        println!(
            "{name:16}{:5.1} times as fast in {:.2} of the memory   ({:.4} s, {:.0} MiB against {:.4} s, {:.0} MiB)",
            mlir.seconds / pebble.seconds,
            pebble.mebibytes / mlir.mebibytes,
            pebble.seconds,
            pebble.mebibytes,
            mlir.seconds,
            mlir.mebibytes,
        );
    }
    Ok(())
}
