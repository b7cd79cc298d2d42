//! Small pairs with known verdicts, after LLVM's Language Reference. The labels are model-labelled.
//!
//! A case starts with `// case NAME: VERDICT`, or `VERDICT, proving VERDICT` where the solver's differs.
//! It holds `@src` and `@tgt`, or two modules with `// after` between them. `valid` stands for
//! exhaustive and proved, and any words after a verdict must be in its text.

use libtest_mimic::Trial;
use pebble_opt::ir::Module;
use pebble_opt::ir::text::{self, ParseOptions};
use pebble_opt::refine::smt::Solver;
use pebble_opt::refine::{Budget, Pair, Routine, Validator, Verdict};

use crate::{environment, needing, test};

const FILES: [(&str, &str); 6] = [
    ("events", include_str!("verdicts/events.mlir")),
    ("attributes", include_str!("verdicts/attributes.mlir")),
    ("floats", include_str!("verdicts/floats.mlir")),
    ("mathematics", include_str!("verdicts/mathematics.mlir")),
    ("memory", include_str!("verdicts/memory.mlir")),
    ("modules", include_str!("verdicts/modules.mlir")),
];

pub fn trials() -> Vec<Trial> {
    let mut trials = Vec::new();
    for (file, cases) in FILES {
        for case in cases.split("// case ").skip(1) {
            let (head, text) = case.split_once('\n').unwrap();
            let (name, expected) = head.split_once(": ").unwrap();
            let (running, proving) =
                expected.split_once(", proving ").unwrap_or((expected, expected));
            let name = format!("verdicts::{file}::{name}");
            trials.push(test(&name, move || expect(running, &verdict(text, None))));
            trials.push(needing(&["z3", "cvc5"], format!("{name} (proving)"), move || {
                expect(proving, &verdict(text, Some(&Solver::find().unwrap())));
            }));
        }
    }
    trials
}

fn expect(expected: &str, (label, report): &(&str, String)) {
    let (kind, words) = expected.split_once(' ').unwrap_or((expected, ""));
    assert!(kind == *label && report.contains(words), "expected {expected}, found\n{report}");
}

/// The weakest verdict, and the whole report.
fn verdict(text: &str, solver: Option<&Solver>) -> (&'static str, String) {
    let label = |verdict: &Verdict| if verdict.is_valid() { "valid" } else { verdict.label() };
    let mut environment = environment();
    environment.written_positions_only = true;
    let context = pebble_opt::registry().context();
    let read = |text: &str| -> Module {
        let options = ParseOptions::new().allow_unregistered(true);
        text::parse_with(&context, text, &options)
            .unwrap_or_else(|it| panic!("{}", it.render(&context)))
    };
    if let Some((before, after)) = text.split_once("// after") {
        let mut validator = Validator::new(environment);
        validator.solver = solver;
        let validation = validator.compare(&read(before), &read(after));
        let has = |kind: &&str| validation.functions.iter().any(|it| label(&it.1) == *kind);
        let weakest = ["invalid", "unknown", "sampled", "bounded"].into_iter().find(has);
        return (
            weakest.unwrap_or(if validation.is_valid() { "valid" } else { "unknown" }),
            validation.to_string(),
        );
    }
    let module = read(text);
    let [source, target] =
        ["src", "tgt"].map(|name| Routine::named(&module, name, environment).unwrap());
    let pair = Pair::new(&source, &target).unwrap();
    let verdict = match solver {
        Some(solver) => solver.prove(&pair),
        None => {
            pair.enumerate(&Budget::default()).unwrap_or_else(|it| Verdict::Unknown(it.to_string()))
        }
    };
    (label(&verdict), pair.report(&verdict))
}
