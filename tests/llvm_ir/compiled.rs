//! Programs that `clang` has compiled do the same in `pebble-run`, and after they have been read and exported.
//!
//! `CSMITH=1..501` takes those seeds of Csmith in place of the usual few.

use libtest_mimic::{Failed, Trial};

use crate::support::{self, output_of};

const SEEDS: &str = "2..6";
const LEVELS: [&[&str]; 3] = [&["-O0"], &["-O2"], &["-O2", "-g"]];
/// Some of Csmith's programs never end. One that takes more seconds than this as native code is left out.
const PATIENCE: &str = "1";

pub fn trials() -> Vec<Trial> {
    let programs = ["csmith", "timeout", "clang-22", "lli-22"];
    let seeds = std::env::var("CSMITH").unwrap_or(SEEDS.to_owned());
    let (first, end) = seeds.split_once("..").expect("CSMITH is a range");
    let [first, end] = [first, end].map(|it| it.parse::<u32>().expect("a seed is a number"));
    let generated = (first..end)
        .map(|seed| support::needing(&programs, format!("csmith {seed}"), move || csmith(seed)));
    let written = support::needing(&programs[1..], "features of C", || {
        let ends = compare(include_str!("inputs/features.c"), &LEVELS, false)?;
        ends.then_some(()).ok_or("it does not end".into())
    });
    generated.chain([written]).collect()
}

fn csmith(seed: u32) -> Result<(), Failed> {
    // It leaves a file where it runs.
    let folder = tempfile::tempdir()?;
    let mut csmith = support::command("csmith");
    csmith.args(["--no-argc", "--seed", &seed.to_string()]).current_dir(&folder);
    let program = String::from_utf8(support::run(&mut csmith, "").stdout)?;
    if !compare(&program, &[LEVELS[0], LEVELS[1 + seed as usize % 2]], true)? {
        assert!(std::env::var_os("CSMITH").is_some(), "the usual seeds end at once");
        println!("csmith {seed} is left out, since it runs too long");
    }
    Ok(())
}

/// Gives whether the program ends in time, so that there is something to compare.
fn compare(program: &str, levels: &[&[&str]], is_interpreted: bool) -> Result<bool, Failed> {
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
    let run = support::run(support::command("timeout").args([PATIENCE, &native]), "");
    if run.status.code() == Some(124) {
        return Ok(false);
    }
    let expected = String::from_utf8(run.stdout)?;
    assert!(run.status.success() && !expected.is_empty());
    for &level in levels {
        let llvm_ir = compile(&[level, &["-S", "-emit-llvm", "-o", "-"]].concat());
        if is_interpreted {
            let run = support::run(support::command("pebble-run").arg("--call=main()"), &llvm_ir);
            let (printed, errors) =
                (String::from_utf8(run.stdout)?, String::from_utf8(run.stderr)?);
            // Csmith points at members of packed structs, which is undefined but works on x86-64.
            if program.contains("#pragma pack") && errors.contains("an access is misaligned") {
                println!("at {level:?}, a member of a packed struct is misaligned");
            } else {
                assert_eq!(
                    printed,
                    format!("{expected}0\n"),
                    "in pebble-run at {level:?}: {errors}"
                );
            }
        }
        let exported = output_of("pebble-opt", &["--emit=llvm"], llvm_ir);
        assert_eq!(output_of("lli-22", &[], exported), expected, "at {level:?}");
    }
    Ok(true)
}
