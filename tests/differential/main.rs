//! Random programs must do the same in the interpreter at each stage, and as native code.
//!
//! `PROGRAMS` sets how many are compared and `SEED` the first seed:
//!
//! ```sh
//! PROGRAMS=20000 cargo test --release --test differential native_code
//! ```

mod generate;
mod native;
mod statements;
#[path = "../support/mod.rs"]
mod support;

use std::fmt::Write;

use generate::Program;
use libtest_mimic::{Failed, Trial};
use pebble_opt::ir::meaning::{Environment, Stream};
use pebble_opt::ir::{Diagnostic, Module, text};
use pebble_opt::lowering::{export, runtime};
use pebble_opt::refine::{End, Limits, Routine};
use rayon::prelude::*;

/// The programs in one module, which spreads the cost of starting LLVM.
const BATCH: u64 = 100;
const LLVM: [&str; 2] = ["lli-22", "mlir-translate-22"];

/// Each general pass alone, and then all of them. The entries are public, so they stay.
const GENERAL_PASSES: [(&str, &str); 6] = [
    ("--inline", "inline{default-pipeline=}"),
    ("--mem2reg", "mem2reg"),
    ("--sccp", "sccp"),
    ("--loop-invariant-code-motion", "loop-invariant-code-motion"),
    ("--symbol-dce --strip-debuginfo", "symbol-dce,strip-debuginfo"),
    (
        "all general passes, on branches",
        "convert-scf-to-cf,inline,mem2reg,sccp,loop-invariant-code-motion,convert-pebble-to-llvm,mem2reg,inline,sccp,loop-invariant-code-motion",
    ),
];

fn main() {
    let sound = |native| Tester { native, tamper: |text| text };
    let broken = |native| Tester { native, tamper: |text| text.replace("pebble.xor", "pebble.or") };
    support::main(vec![
        Trial::test("interpreter_agrees_at_each_stage", move || sound(false).agrees()),
        Trial::test("a_fault_is_found_and_shrunk", move || broken(false).finds_its_fault()),
        support::needing(&LLVM, "native_code_agrees", move || sound(true).agrees()),
        support::needing(&LLVM, "a_fault_is_found_natively", move || {
            broken(true).finds_its_fault()
        }),
    ]);
}

/// What a program writes to both streams, and how it ends.
#[derive(Debug, PartialEq)]
struct Behavior {
    output: String,
    end: String,
}

struct Tester {
    native: bool,
    /// Changes the text on its way to the compiler, to show that a fault is noticed.
    tamper: fn(String) -> String,
}

/// The number of programs that were compared, and of those that trapped.
type Counts = [u64; 2];

impl Tester {
    fn agrees(&self) -> Result<(), Failed> {
        let setting =
            |name, default| std::env::var(name).map_or(Ok(default), |text| text.parse::<u64>());
        let (wanted, first) = (setting("PROGRAMS", 300)?, setting("SEED", 0)?);
        let ([mut compared, mut trapped], mut next) = ([0, 0], first);
        while compared < wanted {
            let batches = (wanted - compared).div_ceil(BATCH).min(20);
            let results: Vec<_> = (0..batches)
                .into_par_iter()
                .map(|batch| self.search(next + batch * BATCH))
                .collect();
            for result in results {
                let counts = result.map_err(|(program, report)| {
                    format!("seed {}:\n{}\n{report}", program.seed, program.generate().0)
                })?;
                (compared, trapped) = (compared + counts[0], trapped + counts[1]);
            }
            next += batches * BATCH;
            assert!(compared > (next - first) / 2, "most programs have undefined behavior");
            println!(
                "seeds {first} to {}: {compared} programs agree, of which {trapped} trap",
                next - 1
            );
        }
        Ok(())
    }

    fn finds_its_fault(&self) -> Result<(), Failed> {
        let (program, report) = self.search(0).err().ok_or("the fault was missed")?;
        let text = program.generate().0;
        assert_eq!(text.matches("pebble.xor").count(), 1, "{text}");
        assert!(text.len() < Program::new(program.seed).generate().0.len() / 2, "{text}");
        assert_eq!(
            report.matches(" gives ").count(),
            GENERAL_PASSES.len() + if self.native { 4 } else { 2 },
            "{report}"
        );
        Ok(())
    }

    /// Compares a batch. A failure is one shrunk program, with what is wrong.
    fn search(&self, first_seed: u64) -> Result<Counts, (Program, String)> {
        let programs: Vec<_> = (first_seed..first_seed + BATCH).map(Program::new).collect();
        self.compare(&programs).map_err(|report| {
            let alone = programs.iter().find(|program| self.failure(program).is_some());
            alone.map_or_else(
                || (programs[0].clone(), format!("only its whole batch fails: {report}")),
                |program| self.shrink(program.clone()),
            )
        })
    }

    fn failure(&self, program: &Program) -> Option<String> {
        self.compare(std::slice::from_ref(program)).err()
    }

    /// Leaves out each statement that the failure does not need.
    fn shrink(&self, mut program: Program) -> (Program, String) {
        for statement in 0..program.generate().1 {
            let mut smaller = program.clone();
            smaller.omitted.insert(statement);
            if smaller.generate() != program.generate() && self.failure(&smaller).is_some() {
                program = smaller;
            }
        }
        let report = self.failure(&program).unwrap_or_default();
        (program, report)
    }

    fn compare(&self, programs: &[Program]) -> Result<Counts, String> {
        let registry = pebble_opt::registry();
        let context = registry.context();
        let render = |error: Diagnostic| error.render(&context);
        let run_passes = |mut module: Module, passes| match registry.run(&mut module, passes) {
            Ok(_) => Ok(module),
            Err(errors) => Err(errors.into_iter().map(render).collect::<String>()),
        };
        let source: String = programs.iter().map(|program| program.generate().0).collect();
        let module = text::parse(&context, &*source).map_err(render)?;
        let behaviors =
            programs.iter().map(|program| (program.entry(), interpret(&module, &program.entry())));
        let defined =
            behaviors.filter(|(_, behavior)| !behavior.end.starts_with("undefined behavior"));
        let (entries, expected): (Vec<_>, Vec<_>) = defined.unzip();
        if let Some(odd) = expected.iter().find(|behavior| !behavior.end.starts_with("status")) {
            return Err(format!("the interpreter stops: {}", odd.end));
        }

        let module = text::parse(&context, (self.tamper)(source) + &native::driver(&entries))
            .map_err(render)?;
        let interpret_all = |module: &Module| {
            entries.iter().map(|entry| interpret(module, entry)).collect::<Vec<_>>()
        };
        let simplified = run_passes(module.clone(), "canonicalize,cse")?;
        let mut optimized = Vec::new();
        for (way, passes) in GENERAL_PASSES {
            optimized.push((way, interpret_all(&run_passes(module.clone(), passes)?)));
        }
        let mut lowered = run_passes(module, "convert-pebble-to-llvm")?;
        let mut found = vec![
            ("the interpreter after --canonicalize --cse", interpret_all(&simplified)),
            ("the interpreter after lowering", interpret_all(&lowered)),
        ];
        found.extend(optimized);
        if self.native {
            runtime::link(&mut lowered).map_err(render)?;
            let ours = export::to_llvm_ir(&lowered).map_err(render)?;
            let theirs = native::translate(&text::print(&lowered))?;
            found.push(("native code through --emit=llvm", native::behaviors(&ours)?));
            found.push(("native code through mlir-translate", native::behaviors(&theirs)?));
        }
        let mut report = String::new();
        for (way, found) in found.iter().filter(|(_, found)| *found != expected) {
            writeln!(report, "{way} gives {found:?}").expect("a string takes any text");
        }
        if !report.is_empty() {
            return Err(format!("expected {expected:?}, but\n{report}"));
        }
        let traps = expected.iter().filter(|behavior| behavior.output.contains("trap:"));
        Ok([expected.len(), traps.count()].map(|count| count as u64))
    }
}

fn interpret(module: &Module, entry: &str) -> Behavior {
    let routine = Routine::named(module, entry, Environment::new(runtime::externals));
    let outcome = routine.expect("the entry is a function").run(&[], &Limits::steps(10_000_000));
    let mut output = String::from_utf8_lossy(&outcome.written(Stream::Stdout)).into_owned();
    if let End::Trap(trap) = &outcome.end {
        output += &format!("{trap}\n");
    }
    let end = match (outcome.end.status(), &outcome.end) {
        (Some(status), _) => format!("status {status}"),
        (None, End::Return(_)) => "undefined behavior: the status is poison".to_owned(),
        (None, end) => end.to_string(),
    };
    Behavior { output, end }
}
