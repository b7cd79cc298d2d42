//! Converting and checking, as `pebble-opt` and `pebble-check` do without a solver.

use std::sync::Arc;

use pebble_conversion::trace::{Format, Trace};
use pebble_conversion::{Listener, PassOptions, PassRun, PassSetup, Pipeline, rules};
use pebble_ir::meaning::Environment;
use pebble_ir::text::{self, ParseOptions};
use pebble_ir::{Context, Diagnostic, Module};
use pebble_lowering::{registry, runtime};
use pebble_refine::patterns::{self, Options};
use pebble_refine::{Validator, Verdict};
use serde::Serialize;

use crate::Setup;

/// What diagnostics call the two editors.
const IR_FILE: &str = "ir";
const RULES_FILE: &str = "rules";

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum OutputKind {
    Module,
    Table,
    Errors,
}

#[derive(Serialize)]
pub(crate) struct Converted {
    kind: OutputKind,
    output: String,
    /// The JSON trace, as text.
    trace: String,
}

/// What the checker says of one rule or function.
#[derive(Serialize)]
pub(crate) struct Finding {
    verdict: &'static str,
    text: String,
}

struct Finished {
    before: Module,
    after: Module,
    table: String,
    index_width: Option<u32>,
}

pub(crate) fn convert(setup: &Setup) -> Converted {
    let context = registry().context();
    let mut trace = Trace::new(Format::Json, Vec::new()).cut();
    let result = run(&context, setup, Some(&mut trace));
    let trace = trace.finish().expect("writing to memory succeeds");
    let (kind, output) = match result {
        Ok(Finished { after, table, .. }) if table.is_empty() => {
            (OutputKind::Module, text::print(&after))
        }
        Ok(Finished { table, .. }) => (OutputKind::Table, table),
        Err(errors) => (OutputKind::Errors, errors.iter().map(|it| it.render(&context)).collect()),
    };
    Converted { kind, output, trace: String::from_utf8(trace).expect("JSON is UTF-8") }
}

/// Compares each function before and after the conversion, if that succeeds and is no analysis.
pub(crate) fn validate(setup: &Setup) -> Vec<Finding> {
    let finished = run(&registry().context(), setup, None).ok();
    let Some(finished) = finished.filter(|finished| finished.table.is_empty()) else {
        return Vec::new();
    };
    let mut environment = Environment::new(runtime::externals);
    environment.index_width = finished.index_width.unwrap_or(environment.index_width);
    let validation = Validator::new(environment).compare(&finished.before, &finished.after);
    let findings = validation.functions.iter().map(|(name, verdict)| {
        let details = match verdict {
            Verdict::Invalid(counterexample) => counterexample.details(),
            _ => "",
        };
        Finding { verdict: verdict.label(), text: format!("@{name}: {verdict}\n{details}") }
    });
    findings.collect()
}

/// Checks each rule in `text` from `i1` to `i8`. It is for [`convert`] to report a mistake in it.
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

fn run(
    context: &Arc<Context>,
    setup: &Setup,
    listener: Option<&mut dyn Listener>,
) -> Result<Finished, Vec<Diagnostic>> {
    let pipeline = pipeline(context, setup).map_err(|error| vec![error])?;
    let reading = ParseOptions::new().file_name(IR_FILE).allow_unregistered(true);
    let before = text::parse_with(context, &*setup.ir, &reading).map_err(|error| vec![error])?;
    let mut after = before.clone();
    let mut run = PassRun::default();
    run.listener = listener.map(|listener| listener as _);
    pipeline.run(&mut after, &mut run)?;
    Ok(Finished {
        before,
        after,
        table: run.output,
        index_width: pipeline.steps()[0].index_width(),
    })
}

/// The rules in the editor always take part, and any file that the options name stands for them.
fn pipeline(context: &Arc<Context>, setup: &Setup) -> Result<Pipeline, Diagnostic> {
    let registry = registry();
    let given = PassOptions::parse(registry.find_pass(&setup.pass)?, &setup.options)?;
    let mut options = setup.options.clone();
    if !setup.rules.trim().is_empty() && given.text("rules").is_none() {
        options += &format!(" rules={RULES_FILE}");
    }
    let read_file = |_: &str| Ok(setup.rules.clone());
    let mut pass_setup = PassSetup::new(&registry, context);
    pass_setup.read_file = &read_file;
    let mut pipeline = Pipeline::default();
    pipeline.add_named(&setup.pass, &options, &pass_setup)?;
    Ok(pipeline)
}
