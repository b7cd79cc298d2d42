//! Tests the meanings of the `llvm` dialect's integer operations against LLVM itself.
//!
//! The checker compares one meaning with another, so it would miss a mistake that `arith` and `llvm` share.

mod cases;
mod folding;
mod instance;
mod library_names;
mod running;
#[path = "../support/mod.rs"]
mod support;

use std::collections::BTreeSet;

use instance::Instance;
use libtest_mimic::Trial;
use pebble_dialects::llvm;

fn main() {
    let ops = BTreeSet::from_iter(cases::all().iter().map(|case| case.op));
    let mut trials = Vec::new();
    for &op in &ops {
        trials.push(trial("lli-22", "values", op, &[1, 8, 16, 32, 64], running::compare));
        if !cases::UNFOLDED.contains(&op) {
            trials.push(trial("opt-22", "poison", op, &[4, 8, 64], folding::compare));
        }
    }
    trials.push(Trial::test("every_integer_operation_has_a_case", move || {
        let integer_ops = llvm::DIALECT.ops.iter().filter(|definition| {
            let mut groups = definition.operands.iter().chain(definition.results);
            definition
                .operands
                .first()
                .is_some_and(|first| first.rule.summary.starts_with("a signless integer or"))
                && !groups.any(|group| {
                    group.rule.summary.starts_with("an LLVM float")
                        || group.rule.summary.starts_with("an LLVM pointer")
                })
        });
        let names: Vec<_> =
            integer_ops.map(|definition| &definition.name["llvm.".len()..]).collect();
        assert!(names.contains(&"add"));
        let missing: Vec<_> = names.iter().filter(|name| !ops.contains(*name)).collect();
        assert!(missing.is_empty(), "{missing:?}");
        Ok(())
    }));
    trials.push(support::needing(&["llvm-tli-checker-22"], "library_names", || {
        library_names::all_are_renamed();
        Ok(())
    }));
    support::main(trials);
}

fn trial(
    program: &str,
    kind: &str,
    op: &'static str,
    widths: &'static [u32],
    compare: fn(&Instance),
) -> Trial {
    support::needing(&[program], format!("{kind}::{op}"), move || {
        for case in cases::all().iter().filter(|case| case.op == op) {
            widths
                .iter()
                .filter_map(|&width| Instance::new(case, width))
                .for_each(|instance| compare(&instance));
        }
        Ok(())
    })
}
