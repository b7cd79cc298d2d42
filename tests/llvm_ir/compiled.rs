//! Programs that `clang` has compiled do the same after they have been read and exported.

use libtest_mimic::{Failed, Trial};

use crate::support::{self, output_of};

/// Csmith's programs for these seeds end at once.
const SEEDS: [&str; 2] = ["3", "4"];
const LEVELS: [&[&str]; 3] = [&["-O0"], &["-O2"], &["-O2", "-g"]];

pub fn trials() -> Vec<Trial> {
    let programs = ["csmith", "clang-22", "lli-22"];
    let generated = SEEDS
        .map(|seed| support::needing(&programs, format!("csmith {seed}"), move || csmith(seed)));
    let written = support::needing(&programs[1..], "features of C", || {
        compare(include_str!("inputs/features.c"))
    });
    generated.into_iter().chain([written]).collect()
}

fn csmith(seed: &str) -> Result<(), Failed> {
    // It leaves a file where it runs.
    let folder = tempfile::tempdir()?;
    let output =
        support::run(support::command("csmith").args(["--seed", seed]).current_dir(&folder), "");
    compare(&String::from_utf8(output.stdout)?)
}

fn compare(program: &str) -> Result<(), Failed> {
    let folder = tempfile::tempdir()?;
    let native = folder.path().join("native").display().to_string();
    let compile = |flags: &[&str]| {
        output_of(
            "clang-22",
            &[&["-w", "-I/usr/include/csmith", "-xc", "-"], flags].concat(),
            program,
        )
    };
    compile(&["-o", &native, "-lm"]);
    let expected = output_of(&native, &[], "");
    assert!(!expected.is_empty());
    for level in LEVELS {
        let llvm_ir = compile(&[level, &["-S", "-emit-llvm", "-o", "-"]].concat());
        let exported = output_of("pebble-opt", &["--emit=llvm"], llvm_ir);
        assert_eq!(output_of("lli-22", &[], exported), expected, "at {level:?}");
    }
    Ok(())
}
