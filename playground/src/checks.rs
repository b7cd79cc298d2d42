//! Checks rules and passes, as `pebble-check` does without a solver.

use pebble_conversion::rules;
use pebble_ir::meaning::Environment;
use pebble_lowering::{registry, runtime};
use pebble_refine::patterns::{self, Options};
use pebble_refine::{Validator, Verdict};
use serde::Serialize;

use crate::Program;
use crate::pipeline::{self, RULES_FILE};

/// The checker's result for one rule or function.
#[derive(Serialize)]
pub(crate) struct Finding {
    verdict: &'static str,
    text: String,
}

/// Compares each function before and after the passes, if they succeed and none is an analysis.
pub(crate) fn validate(program: &Program) -> Vec<Finding> {
    let finished = pipeline::run(&registry().context(), program, None).ok();
    let Some(finished) = finished.filter(|finished| finished.table.is_empty()) else {
        return Vec::new();
    };
    let validation =
        Validator::new(finished.environment).compare(&finished.before, &finished.after);
    let findings = validation.functions.iter().map(|(name, verdict)| {
        let details = match verdict {
            Verdict::Invalid(counterexample) => counterexample.details(),
            _ => "",
        };
        Finding { verdict: verdict.label(), text: format!("@{name}: {verdict}\n{details}") }
    });
    findings.collect()
}

/// Checks each rule in `text` from `i1` to `i8`. Syntax errors are ignored here, since running the
/// passes reports them.
pub(crate) fn check_rules(text: &str) -> Vec<Finding> {
    let context = registry().context();
    let options = Options::new(Environment::new(runtime::externals));
    let rules = rules::parse(&context, RULES_FILE, text).unwrap_or_default();
    let findings = rules.iter().map(|rule| {
        let row = patterns::check_rule(&context, rule, &options);
        Finding { verdict: row.status.label(), text: row.to_string() }
    });
    findings.collect()
}
