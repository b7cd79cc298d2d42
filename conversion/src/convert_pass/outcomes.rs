//! The tables of `mode=analysis` and `mode=compare`, which show the outcome for each operation.

use pebble_ir::{Module, Op};
use rustc_hash::FxHashMap;

use super::table;
use crate::trace::position;
use crate::{Conversion, Event, Mode, PassRun, Verdict};

/// The outcome of a conversion for one operation of its input.
enum Outcome {
    Legal,
    Folded,
    Converted {
        pattern: String,
    },
    /// A pattern for another operation replaced it before it was visited.
    Absorbed,
    Failed,
}

/// A summary of one conversion, collected from its events.
#[derive(Default)]
struct Observed {
    /// Has no entry for operations nested in a recursively legal operation.
    outcomes: FxHashMap<Op, Outcome>,
    verdicts: FxHashMap<Op, Verdict>,
    casts: usize,
    succeeded: bool,
    restored: bool,
}

fn observe(conversion: &Conversion, module: &mut Module, run: &mut PassRun<'_>) -> Observed {
    let mut seen = Observed::default();
    let mut entered = Vec::new();
    let mut latest = Outcome::Legal;
    let roots = run.roots.clone();
    let mut listener = |module: &Module, event: Event<'_>| {
        match event {
            Event::Started { worklist, .. } => {
                seen.outcomes.extend(worklist.iter().map(|&op| (op, Outcome::Absorbed)));
            }
            Event::Entered { op, .. } => entered.push(op),
            Event::Trying { pattern } if entered.len() == 1 => {
                let name = pattern.map(|pattern| pattern.name().to_owned());
                latest = name.map_or(Outcome::Folded, |pattern| Outcome::Converted { pattern });
            }
            Event::Left { legalized } => {
                if let (Some(op), true) = (entered.pop(), entered.is_empty()) {
                    let outcome = std::mem::replace(&mut latest, Outcome::Legal);
                    seen.outcomes.insert(op, if legalized { outcome } else { Outcome::Failed });
                }
            }
            Event::CastRemains { .. } => seen.casts += 1,
            Event::Finished { succeeded, restored } => {
                (seen.succeeded, seen.restored) = (succeeded, restored);
            }
            _ => {}
        }
        if let Some(outer) = run.listener() {
            outer.event(module, event);
        }
    };
    let report = conversion.run_on(module, &roots, Some(&mut listener));
    seen.verdicts.extend(report.into_iter().flat_map(|report| report.verdicts));
    seen
}

/// Runs the analysis `conversion`, and returns a table of which operations can be legalized.
pub(super) fn analyze(
    conversion: &Conversion,
    module: &mut Module,
    run: &mut PassRun<'_>,
) -> String {
    let seen = observe(conversion, module, run);
    let mut rows = vec![["at", "op", "target", "would legalize"].map(String::from)];
    for op in run.roots.iter().flat_map(|&root| module.walk(root)) {
        let answer = match (seen.outcomes.get(&op), seen.verdicts.get(&op)) {
            (_, Some(Verdict::Failed(failure))) => format!("no: {}", failure.explain(module)),
            (None, _) => "yes: it is inside a recursively legal op".to_owned(),
            (Some(Outcome::Folded), _) => "yes: it folds".to_owned(),
            (Some(Outcome::Converted { pattern }), _) => format!("yes: by the pattern '{pattern}'"),
            (Some(Outcome::Absorbed), _) => "yes: another op's pattern replaces it".to_owned(),
            _ => "yes: it is legal".to_owned(),
        };
        let [at, name, target] = describe(conversion, module, op);
        rows.push([at, name, target, answer]);
    }
    table::render(&rows)
}

/// Runs `conversion` on a copy of `module` in each mode, and puts the outcomes side by side.
pub(super) fn compare(conversion: &Conversion, module: &Module, run: &mut PassRun<'_>) -> String {
    let runs = [Mode::Partial, Mode::Full, Mode::Analysis].map(|mode| {
        let conversion = Conversion { mode, ..conversion.clone() };
        (mode, observe(&conversion, &mut module.clone(), run))
    });
    let mut rows = vec![["at", "op", "target", "partial", "full", "analysis"].map(String::from)];
    for op in run.roots.iter().flat_map(|&root| module.walk(root)) {
        let must_go = conversion.target.legality(module, op).is_illegal();
        let [at, name, target] = describe(conversion, module, op);
        let [partial, full, analysis] =
            runs.each_ref().map(|(mode, seen)| fate(*mode, seen, op, must_go).to_owned());
        rows.push([at, name, target, partial, full, analysis]);
    }
    let [partial, full, analysis] = runs.each_ref().map(|(mode, seen)| result(*mode, seen));
    rows.push([String::new(), "result".to_owned(), String::new(), partial, full, analysis]);
    table::render(&rows)
}

fn fate(mode: Mode, seen: &Observed, op: Op, must_go: bool) -> &'static str {
    match (seen.outcomes.get(&op), mode) {
        (None, _) => "skipped",
        (Some(Outcome::Legal), Mode::Analysis) => "legal",
        (Some(Outcome::Legal), _) => "stays",
        (Some(Outcome::Failed), Mode::Analysis) => "not legalizable",
        (Some(Outcome::Failed), Mode::Partial) if !must_go => "stays",
        (Some(Outcome::Failed), _) => "FAILS",
        (_, Mode::Analysis) => "legalizable",
        _ if seen.restored => "rolled back",
        (Some(Outcome::Absorbed), _) if !seen.succeeded => "converted or not reached",
        (Some(Outcome::Folded), _) => "folded",
        _ => "converted",
    }
}

fn result(mode: Mode, seen: &Observed) -> String {
    let verb = match mode {
        Mode::Analysis => "no change",
        _ if seen.succeeded => "succeeds",
        _ => "fails",
    };
    match seen.casts {
        0 => verb.to_owned(),
        1 => format!("{verb} (1 cast)"),
        casts => format!("{verb} ({casts} casts)"),
    }
}

/// Returns the position, name and legality of `op`.
fn describe(conversion: &Conversion, module: &Module, op: Op) -> [String; 3] {
    [
        position(module, op).unwrap_or_else(|| "-".to_owned()),
        module.name_of(op).escape_debug().to_string(),
        conversion.target.legality(module, op).to_string(),
    ]
}
