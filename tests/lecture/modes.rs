//! Runs the same legality choices through `--convert` and through MLIR's
//! `transform.apply_conversion_patterns`, on each program of `modes.mlir`.

use std::io::Write;
use std::process::Command;

use libtest_mimic::{Failed, Trial};

use crate::support;

const MLIR: &str = "mlir-opt-22";
const PROGRAMS: &str = include_str!("modes.mlir");

/// Legal and illegal names, where an op's mark goes against its dialect's.
const OVERRIDES: &[(&[&str], &[&str])] = &[
    (&["llvm", "func", "scf", "arith.addi"], &["arith"]),
    (&["llvm", "func", "scf", "arith"], &["arith.muli"]),
    (&["llvm", "scf"], &["arith", "llvm.add"]),
    (&["llvm", "scf"], &["llvm.mul"]),
    (&["llvm.add", "llvm.mul", "func", "scf"], &["llvm", "arith"]),
    (&["llvm", "func.func"], &["func", "scf.yield"]),
    (&["llvm", "scf", "func.call"], &["func"]),
    (&["llvm", "scf"], &["llvm.return"]),
];

#[derive(Debug)]
struct Choice {
    /// The dialects whose patterns to `llvm` take part.
    patterns: &'static [&'static str],
    legal: Vec<&'static str>,
    illegal: Vec<&'static str>,
}

/// What a tool made of [`PROGRAMS`].
struct Converted {
    /// Empty where the conversion failed.
    modules: Vec<String>,
    messages: String,
}

pub fn trials() -> Vec<Trial> {
    let trial = |patterns: &'static [&str]| {
        support::needing(&[MLIR], format!("modes::{}", patterns.join("_and_")), move || {
            choices(patterns).iter().try_for_each(compare)
        })
    };
    vec![trial(&["arith"]), trial(&["arith", "func"])]
}

/// Each of three dialects legal, illegal or unmarked, and then the [`OVERRIDES`].
fn choices(patterns: &'static [&'static str]) -> Vec<Choice> {
    let by_dialect = (0..27).map(|number| {
        let marks = [("arith", number % 3), ("func", number / 3 % 3), ("llvm", number / 9)];
        let marked = |mark| marks.iter().filter(|it| it.1 == mark).map(|it| it.0).collect();
        Choice { patterns, legal: marked(1), illegal: marked(2) }
    });
    let by_op = OVERRIDES.iter().map(|(legal, illegal)| Choice {
        patterns,
        legal: legal.to_vec(),
        illegal: illegal.to_vec(),
    });
    by_dialect.chain(by_op).collect()
}

fn compare(choice: &Choice) -> Result<(), Failed> {
    let [_, full] = ["partial", "full"].map(|mode| {
        let (ours, theirs) = (pebble(choice, mode), mlir(choice, mode));
        for (our_module, their_module) in ours.modules.iter().zip(&theirs.modules) {
            // The one intended difference: here a full conversion leaves no cast.
            let is_refused = mode == "full" && their_module.contains("unrealized_conversion_cast");
            let expected = if is_refused { "" } else { their_module };
            assert_eq!(our_module, expected, "{mode}, {choice:?}\n{}", theirs.messages);
        }
        // MLIR stops at the first op that fails, and we name them all.
        for line in theirs.messages.lines() {
            if let Some(start) = line.find("failed to legalize operation") {
                assert!(ours.messages.contains(&line[start..]), "{mode}, {choice:?}: {line}");
            }
        }
        theirs
    });
    // The transform op has no analysis, but that must foretell which full conversions fail. A
    // module may also be missing because the verifier refused it afterwards.
    let analysis = pebble(choice, "analysis").messages;
    let tables = analysis.split("would legalize\n").skip(1);
    let doomed: Vec<_> = tables.zip(&full.modules).filter(|it| it.0.contains(" no: ")).collect();
    let failures = full.messages.matches("error: dialect conversion failed").count();
    assert_eq!(doomed.len(), failures, "{choice:?}\n{analysis}");
    assert!(doomed.iter().all(|(_, module)| module.is_empty()), "{choice:?}\n{analysis}");
    Ok(())
}

fn pebble(choice: &Choice, mode: &str) -> Converted {
    let sets: Vec<String> = choice.patterns.iter().map(|name| format!("{name}-to-llvm")).collect();
    let [sets, legal, illegal] = [sets.join(","), choice.legal.join(","), choice.illegal.join(",")];
    let pass = format!("--convert=mode={mode} patterns={sets} legal={legal} illegal={illegal}");
    convert(support::command("pebble-opt").arg(pass))
}

fn mlir(choice: &Choice, mode: &str) -> Converted {
    let is_op = |name: &&str| name.contains('.');
    let (mut legal_ops, legal): (Vec<_>, Vec<_>) = choice.legal.iter().copied().partition(is_op);
    let (illegal_ops, illegal): (Vec<_>, Vec<_>) = choice.illegal.iter().copied().partition(is_op);
    legal_ops.push("builtin.module");
    let line = |name| format!("transform.apply_conversion_patterns.dialect_to_llvm {name:?}\n");
    let patterns: String = choice.patterns.iter().map(line).collect();
    let partial = if mode == "partial" { ", partial_conversion" } else { "" };
    let mut script = tempfile::Builder::new().suffix(".mlir").tempfile().expect("a file is made");
    write!(
        script,
        "module attributes {{transform.with_named_sequence}} {{
           transform.named_sequence @__transform_main(%root: !transform.any_op) {{
             transform.apply_conversion_patterns to %root {{ {patterns} }} with type_converter {{
               transform.apply_conversion_patterns.memref.memref_to_llvm_type_converter
             }} {{
               legal_dialects = {legal:?}, illegal_dialects = {illegal:?},
               legal_ops = {legal_ops:?}, illegal_ops = {illegal_ops:?}{partial}
             }} : !transform.any_op
             transform.yield
           }}
         }}"
    )
    .expect("the script is written");
    let preload =
        format!("--transform-preload-library=transform-library-paths={}", script.path().display());
    convert(support::command(MLIR).args([&preload, "--transform-interpreter"]))
}

fn convert(command: &mut Command) -> Converted {
    let output = support::run(command.arg("--split-input-file"), PROGRAMS);
    let [text, messages] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    let modules: Vec<String> = text.split("// -----").map(|part| part.trim().to_owned()).collect();
    assert_eq!(modules.len(), PROGRAMS.split("// -----").count(), "{command:?}\n{messages}");
    Converted { modules, messages }
}
