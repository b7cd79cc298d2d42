//! Translation validation: each function of a module, before and after a transformation.

use std::fmt;

use indexmap::IndexMap;
use pebble_ir::meaning::Environment;
use pebble_ir::meaning::code::Translator;
use pebble_ir::{Module, Op, Traits};
use rayon::prelude::*;

use crate::smt::Solver;
use crate::{Budget, Pair, Routine, Verdict};

/// Checks that the functions of one module refine their namesakes in another.
///
/// A function with few inputs is enumerated. Any other goes to the solver, and is sampled if there is none
/// or it gives up. Calls are followed into their callees, so inlining raises no false alarm.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Validator<'a> {
    /// What the meanings of both modules depend on.
    pub environment: Environment,
    /// The budget of each function. The default allows about a second of enumeration.
    pub budget: Budget,
    /// Takes the functions with too many inputs to run.
    pub solver: Option<&'a Solver>,
}

/// The verdict on each function that has a body, in the order of the earlier module.
///
/// It is displayed as a line for each function, with any counterexample, and then the count of each verdict.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Validation {
    /// The functions, by name. That of a function in a nested module is a path, as in `inner::@f`.
    pub functions: Vec<(String, Verdict)>,
}

impl Validator<'_> {
    /// A validator without a solver.
    pub fn new(environment: Environment) -> Self {
        Validator { environment, budget: Budget::work(400_000_000), solver: None }
    }

    /// Checks each function of `before` against `after`, on all cores. Both modules must be valid.
    ///
    /// A private function may be missing afterwards; its callers' verdicts cover it.
    pub fn compare(&self, before: &Module, after: &Module) -> Validation {
        let later = functions(after);
        let mut earlier = functions(before);
        earlier.retain(|name, &mut op| later.contains_key(name) || !is_private(before, op));
        let translators =
            || [before, after].map(|module| Translator::new(module, self.environment));
        let check = |[source, target]: &mut [Translator<'_>; 2], (name, op): (String, Op)| {
            let verdict = match later.get(&name) {
                Some(&other) => self.check(
                    &Routine::translate(source, before, op),
                    &Routine::translate(target, after, other),
                ),
                None => Verdict::Unknown("it has no body afterwards".to_owned()),
            };
            (name, verdict)
        };
        let earlier: Vec<_> = earlier.into_iter().collect();
        Validation { functions: earlier.into_par_iter().map_init(translators, check).collect() }
    }

    fn check(&self, source: &Routine, target: &Routine) -> Verdict {
        let pair = match Pair::new(source, target) {
            Ok(pair) => pair,
            Err(why) => return Verdict::Unknown(why),
        };
        // With few inputs, each run can have a larger share of the work.
        let share = self.budget.work / pair.input_count().unwrap_or(u64::MAX).saturating_mul(2);
        let budget = Budget { steps: self.budget.steps.max(share), ..self.budget };
        let enumerated = match pair.enumerate(&budget) {
            Ok(verdict) if verdict.is_valid() || verdict.is_invalid() => return verdict,
            verdict => verdict.ok(),
        };
        let solved = self.solver.map(|solver| {
            if source.is_identical(target) { Verdict::Proved } else { solver.prove(&pair) }
        });
        match solved {
            Some(verdict) if verdict.is_valid() || verdict.is_invalid() => verdict,
            // Runs go further round a loop than a solver does, and may find what it could not.
            solved => match (enumerated.unwrap_or_else(|| pair.sample(&self.budget)), solved) {
                (tried, Some(bounded @ Verdict::Bounded(_))) if !tried.is_invalid() => bounded,
                (tried, _) => tried,
            },
        }
    }
}

/// The functions with a body, by their path from the root.
fn functions(module: &Module) -> IndexMap<String, Op> {
    let is_defined = |&op: &Op| {
        module.has_traits(op, Traits::FUNCTION) && module.child_blocks(op).next().is_some()
    };
    let path = |op: Op| {
        let nested = module.ancestors(op).filter(|&outer| outer != op && outer != module.root());
        let names = std::iter::once(op).chain(nested).filter_map(|op| module.symbol_name(op));
        let mut names: Vec<_> =
            names.map(|name| module.text(name).escape_debug().to_string()).collect();
        names.reverse();
        names.join("::@")
    };
    let mut functions = IndexMap::new();
    for op in module.walk(module.root()).filter(is_defined) {
        // Modules without a name can hold functions of one name, which are told apart by their order.
        let path = path(op);
        let name = if functions.contains_key(&path) {
            format!("{path} #{}", functions.len() + 1)
        } else {
            path
        };
        functions.insert(name, op);
    }
    functions
}

fn is_private(module: &Module, function: Op) -> bool {
    let visibility =
        module.attr(function, "sym_visibility").and_then(|attr| module.as_string(attr));
    visibility.is_some_and(|name| module.bytes(name) == b"private")
}

impl Validation {
    /// The first function with a counterexample.
    pub fn first_invalid(&self) -> Option<&(String, Verdict)> {
        self.functions.iter().find(|(_, verdict)| verdict.is_invalid())
    }

    /// Whether every function is refined on every input.
    pub fn is_valid(&self) -> bool {
        self.functions.iter().all(|(_, verdict)| verdict.is_valid())
    }

    /// The count of each verdict, as in `2 exhaustive, 1 proved, 0 bounded, 0 sampled, 0 unknown, 0 invalid`.
    pub fn counts(&self) -> String {
        let count =
            |label| self.functions.iter().filter(|(_, verdict)| verdict.label() == label).count();
        Verdict::LABELS.map(|label| format!("{} {label}", count(label))).join(", ")
    }
}

impl fmt::Display for Validation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (name, verdict) in &self.functions {
            writeln!(out, "@{name}: {verdict}")?;
            if let Verdict::Invalid(counterexample) = verdict {
                out.write_str(counterexample.details())?;
            }
        }
        writeln!(out, "{}", self.counts())
    }
}
