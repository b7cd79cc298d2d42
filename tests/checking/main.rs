//! The checkers: every pattern that ships holds, wrong ones are caught, and the engines agree.

mod agreement;
mod determinism;
mod reach;
#[path = "../support/mod.rs"]
mod support;
mod verdicts;
mod wrong_patterns;

use libtest_mimic::Trial;
use pebble_opt::ir::meaning::Environment;
use pebble_opt::refine::patterns::{self, Options, Row, Status};

fn main() {
    let mut trials = vec![test("every_pattern_and_fold_holds", || {
        // `pebble-check patterns` runs the variations, which take minutes in an unoptimized build.
        let mut options = Options::quick(environment());
        options.varies = false;
        let mut report = patterns::check(&pebble_opt::registry(), &options);
        assert!(report.declarations > 100, "{report}");
        let has_note = |row: &Row, start: &str| row.notes.iter().any(|it| it.starts_with(start));
        report.rows.retain(|row| match row.status {
            Status::Exhaustive | Status::Proved => false,
            Status::Sampled => {
                let is_scalar = ["arith.", "cf.", "index.", "pebble."]
                    .iter()
                    .any(|it| row.root.starts_with(it));
                is_scalar && !has_note(row, "floats") && !has_note(row, "exhaustive below")
            }
            _ => true,
        });
        assert!(
            report.rows.is_empty(),
            "a row on integers must be exhaustive at some width\n\n{report}"
        );
    })];
    trials.extend(wrong_patterns::trials());
    trials.extend(reach::trials());
    trials.extend(verdicts::trials());
    trials.extend(agreement::trials());
    trials.extend(determinism::trials());
    support::main(trials);
}

fn environment() -> Environment {
    Environment::new(pebble_opt::lowering::runtime::externals)
}

fn test(name: impl Into<String>, body: impl FnOnce() + Send + 'static) -> Trial {
    needing(&[], name, body)
}

fn needing(
    programs: &[&str],
    name: impl Into<String>,
    body: impl FnOnce() + Send + 'static,
) -> Trial {
    support::needing(programs, name, move || {
        body();
        Ok(())
    })
}
