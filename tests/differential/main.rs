//! Random programs must do the same in the interpreter at each stage, and as native code.
//! Those over memrefs must also do the same once MLIR has lowered them.
//!
//! `PROGRAMS` sets how many are compared and `SEED` the first seed:
//!
//! ```sh
//! PROGRAMS=20000 cargo test --release --test differential native_code
//! ```

mod native;
#[path = "../support/mod.rs"]
mod support;

use std::fmt::Write;

use libtest_mimic::{Failed, Trial};
use pebble_opt::ir::meaning::{Environment, Stream};
use pebble_opt::ir::{Diagnostic, Module, text};
use pebble_opt::lowering::{export, runtime};
use pebble_opt::random::{self, Family, Program};
use pebble_opt::refine::{End, Limits, Routine};
use rayon::prelude::*;

/// The programs in one module, which spreads the cost of starting LLVM.
const BATCH: u64 = 100;
/// The same for programs over memrefs, which are far longer once they are lowered.
const BUFFER_BATCH: u64 = 20;
const LLVM: [&str; 3] = ["lli-22", "mlir-opt-22", "mlir-translate-22"];
/// MLIR's way from `affine` to `llvm`, which Pebble has too.
const STAGES: &str = "expand-strided-metadata,lower-affine,convert-scf-to-cf,convert-to-llvm,reconcile-unrealized-casts";
/// The body of [`random::SHOW`].
const SHOW: &str = "func.func @show(%number: i64) {\n  pebble.print %number : i64\n  return\n}\n";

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
    use Family::{Buffers, Scalars};
    let sound = |family, native| Tester { family, native, fault: None };
    let broken = |family, native| {
        let fault = match family {
            Scalars => ["pebble.xor", "pebble.or"],
            Buffers => ["affine.max", "affine.min"],
        };
        Tester { family, native, fault: Some(fault) }
    };
    support::main(vec![
        Trial::test("interpreter_agrees_at_each_stage", move || sound(Scalars, false).agrees()),
        Trial::test("a_fault_is_found_and_shrunk", move || {
            broken(Scalars, false).finds_its_fault()
        }),
        support::needing(&LLVM, "native_code_agrees", move || sound(Scalars, true).agrees()),
        Trial::test("buffers_agree_at_each_stage", move || sound(Buffers, false).agrees()),
        support::needing(&LLVM, "buffers_agree_with_mlir", move || sound(Buffers, true).agrees()),
        support::needing(&LLVM, "a_fault_in_buffers_is_found", move || {
            broken(Buffers, true).finds_its_fault()
        }),
        support::needing(&LLVM, "a_fault_is_found_natively", move || {
            broken(Scalars, true).finds_its_fault()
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
    family: Family,
    native: bool,
    /// An op's name, and what replaces it on the way to the compiler, to show that a fault is noticed.
    fault: Option<[&'static str; 2]>,
}

/// The number of programs that were compared, and of those that trapped.
type Counts = [u64; 2];

impl Tester {
    fn batch(&self) -> u64 {
        if self.family == Family::Scalars { BATCH } else { BUFFER_BATCH }
    }

    fn agrees(&self) -> Result<(), Failed> {
        let setting =
            |name, default| std::env::var(name).map_or(Ok(default), |text| text.parse::<u64>());
        let usual = if self.family == Family::Scalars { 300 } else { 40 };
        let (wanted, first) = (setting("PROGRAMS", usual)?, setting("SEED", 0)?);
        let ([mut compared, mut trapped], mut next) = ([0, 0], first);
        while compared < wanted {
            let batches = (wanted - compared).div_ceil(self.batch()).min(20);
            let results: Vec<_> = (0..batches)
                .into_par_iter()
                .map(|batch| self.search(next + batch * self.batch()))
                .collect();
            for result in results {
                let counts = result.map_err(|(program, report)| {
                    format!("seed {}:\n{}\n{report}", program.seed, program.generate().0)
                })?;
                (compared, trapped) = (compared + counts[0], trapped + counts[1]);
            }
            next += batches * self.batch();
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
        let whole = Program::new(self.family, program.seed).generate().0;
        let mut ways = GENERAL_PASSES.len() + if self.native { 4 } else { 2 };
        if self.family == Family::Scalars {
            assert_eq!(text.matches("pebble.xor").count(), 1, "{text}");
            assert!(text.len() < whole.len() / 2, "{text}");
        } else {
            assert!(text.contains("affine.max") && text.len() < whole.len(), "{text}");
            ways += 1 + usize::from(self.native);
        }
        assert_eq!(report.matches(" gives ").count(), ways, "{report}");
        Ok(())
    }

    /// Compares a batch. A failure is one shrunk program, with what is wrong.
    fn search(&self, first_seed: u64) -> Result<Counts, (Program, String)> {
        let programs: Vec<_> = (first_seed..first_seed + self.batch())
            .map(|seed| Program::new(self.family, seed))
            .collect();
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

    fn shrink(&self, program: Program) -> (Program, String) {
        let program = program.shrink(|smaller| self.failure(smaller).is_some());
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
        let module = text::parse(&context, source.clone() + SHOW).map_err(render)?;
        let behaviors =
            programs.iter().map(|program| (program.entry(), interpret(&module, &program.entry())));
        let defined =
            behaviors.filter(|(_, behavior)| !behavior.end.starts_with("undefined behavior"));
        let (entries, expected): (Vec<_>, Vec<_>) = defined.unzip();
        if let Some(odd) = expected.iter().find(|behavior| !behavior.end.starts_with("status")) {
            return Err(format!("the interpreter stops: {}", odd.end));
        }

        let source = self.fault.map_or(source.clone(), |[old, new]| source.replace(old, new));
        let harness = native::driver(&entries) + SHOW;
        let module = text::parse(&context, source.clone() + &harness).map_err(render)?;
        let link = |module: &mut Module| {
            runtime::link(module).map_err(render)?;
            export::to_llvm_ir(module).map_err(render)
        };
        let interpret_all = |module: &Module| {
            entries.iter().map(|entry| interpret(module, entry)).collect::<Vec<_>>()
        };
        let simplified = run_passes(module.clone(), "canonicalize,cse")?;
        let mut optimized = Vec::new();
        for (way, passes) in GENERAL_PASSES {
            optimized.push((way, interpret_all(&run_passes(module.clone(), passes)?)));
        }
        if self.family == Family::Buffers {
            let staged = run_passes(module.clone(), STAGES)?;
            optimized.push(("the interpreter after lowering in stages", interpret_all(&staged)));
        }
        let mut lowered = run_passes(module, "convert-pebble-to-llvm")?;
        let mut found = vec![
            ("the interpreter after --canonicalize --cse", interpret_all(&simplified)),
            ("the interpreter after lowering", interpret_all(&lowered)),
        ];
        found.extend(optimized);
        if self.native {
            let ours = link(&mut lowered)?;
            let theirs = native::translate(&text::print(&lowered))?;
            found.push(("native code through --emit=llvm", native::behaviors(&ours, None)?));
            found.push(("native code through mlir-translate", native::behaviors(&theirs, None)?));
        }
        if self.native && self.family == Family::Buffers {
            let declared =
                entries.iter().map(|entry| format!("func.func private @{entry}() -> i64\n"));
            let harness =
                text::parse(&context, declared.collect::<String>() + &harness).map_err(render)?;
            let harness = link(&mut run_passes(harness, "convert-pebble-to-llvm")?)?;
            let programs = native::lower_with_mlir(&(source + random::SHOW), STAGES)?;
            found.push(("MLIR's own lowering", native::behaviors(&harness, Some(&programs))?));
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
