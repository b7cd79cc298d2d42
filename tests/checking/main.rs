//! The checkers: every pattern that ships holds, wrong ones are caught, and the engines agree.

mod agreement;
mod determinism;
#[path = "../support/mod.rs"]
mod support;
mod verdicts;
mod wrong_patterns;

use libtest_mimic::Trial;
use pebble_opt::ir::meaning::Environment;
use pebble_opt::refine::patterns::{self, Options, Row, Status};

fn main() {
    let mut trials = vec![test("every_pattern_and_fold_holds", || {
        let mut report = patterns::check(&pebble_opt::registry(), &Options::quick(environment()));
        let is_on_floats = |row: &Row| row.notes.iter().any(|note| note == "floats");
        report.rows.retain(|row| {
            row.status != Status::Exhaustive
                && (row.status != Status::Sampled || !is_on_floats(row))
        });
        assert!(
            report.rows.is_empty(),
            "only float patterns may fall short of exhaustive\n\n{report}"
        );
    })];
    trials.extend(wrong_patterns::trials());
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
