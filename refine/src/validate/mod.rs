//! Translation validation: compares each function of a module before and after a transformation.

mod outline;

use std::fmt;

use outline::{Definition, Outline};
use pebble_ir::Module;
use pebble_ir::meaning::Environment;
use pebble_ir::meaning::code::{Parameter, Translator};
use rayon::prelude::*;

use crate::smt::{OUT_OF_TIME, Solver};
use crate::{Budget, Pair, Routine, Verdict};

/// Checks that each function of a transformed module refines the original function of the same
/// name, and that nothing else visible to other modules has changed.
///
/// A function with few inputs is run on all of them. Any other function goes to the solver, and is
/// sampled if there is no solver or the solver gives up. Calls are followed into their callees, so
/// inlining causes no false alarm.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Validator<'a> {
    /// The environment in which the meanings of both modules are evaluated.
    pub environment: Environment,
    /// The budget of each function. The default allows about a second of enumeration.
    pub budget: Budget,
    /// The solver for functions that have too many inputs to run them all.
    pub solver: Option<&'a Solver>,
}

/// The verdict on each function that has a body, in the order of the earlier module.
///
/// It is displayed as a line for each function, with any counterexample, and then the count of each verdict.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Validation {
    /// The verdicts by function name. A function in a nested module is named by its path, as in
    /// `inner::@f`.
    ///
    /// An exported global is also listed if its verdict is not valid, as is any new exported
    /// symbol.
    pub functions: Vec<(String, Verdict)>,
    /// Changes outside of any symbol, such as to the data layout. Each counts as an unknown
    /// verdict.
    pub other_changes: Vec<String>,
}

impl Validator<'_> {
    /// Creates a validator without a solver.
    pub fn new(environment: Environment) -> Self {
        Validator { environment, budget: Budget::work(400_000_000), solver: None }
    }

    /// Checks each function of `before` against `after`, on all cores. Both modules must be valid.
    ///
    /// A private function may be missing afterwards; its callers' verdicts cover it.
    pub fn compare(&self, before: &Module, after: &Module) -> Validation {
        let translators =
            || [before, after].map(|module| Translator::new(module, self.environment));
        let [mut source, mut target] = translators();
        let (earlier, later) =
            (Outline::new(before, &mut source), Outline::new(after, &mut target));
        let check = |[source, target]: &mut [Translator<'_>; 2],
                     (name, old): (&String, &Definition)| {
            let is_exposed = earlier.exposes(before, old);
            let verdict =
                match later.symbols.get(name).filter(|new| new.is_function == old.is_function) {
                    None if !is_exposed => return None,
                    None if old.is_function => {
                        Verdict::Unknown("the function has no body in the target".to_owned())
                    }
                    None => Verdict::Unknown("the global is not defined in the target".to_owned()),
                    Some(new) if old.is_function => {
                        let verdict = self.check(
                            &Routine::translate(source, before, old.op),
                            &Routine::translate(target, after, new.op),
                        );
                        under_linking(verdict, old, new)
                    }
                    Some(new) if is_exposed || new.linking.is_exported => {
                        let (old_contents, new_contents) = (
                            Routine::reading(source, before, old.op),
                            Routine::reading(target, after, new.op),
                        );
                        let verdict = match old_contents.is_identical(&new_contents) {
                            true => Verdict::Proved,
                            false if shapes(&old_contents) != shapes(&new_contents) => {
                                Verdict::Unknown("the global's type has changed".to_owned())
                            }
                            false => self.check(&old_contents, &new_contents),
                        };
                        Some(under_linking(verdict, old, new))
                            .filter(|verdict| !verdict.is_valid())?
                    }
                    Some(_) => return None,
                };
            Some((name.clone(), verdict))
        };
        let symbols: Vec<_> = earlier.symbols.iter().collect();
        let mut functions: Vec<_> =
            symbols.into_par_iter().map_init(translators, check).flatten().collect();
        let added = later
            .symbols
            .iter()
            .filter(|(name, it)| it.linking.is_exported && !earlier.symbols.contains_key(*name));
        functions.extend(added.map(|(name, _)| {
            (name.clone(), Verdict::Unknown("the target exports this new symbol".to_owned()))
        }));
        Validation { functions, other_changes: earlier.other_change(&later).into_iter().collect() }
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
            // Sampling runs more loop iterations than the solver unrolls, so it may find more.
            solved => match (enumerated.unwrap_or_else(|| pair.sample(&self.budget)), solved) {
                (tried, Some(bounded @ Verdict::Bounded(_))) if !tried.is_invalid() => bounded,
                // A longer timeout may help, so the solver's reason comes first.
                (Verdict::Unknown(why), Some(Verdict::Unknown(late)))
                    if late.ends_with(OUT_OF_TIME) =>
                {
                    Verdict::Unknown(format!("{late}, and in the interpreter, {why}"))
                }
                (tried, _) => tried,
            },
        }
    }
}

fn shapes(routine: &Routine) -> Option<&[Parameter]> {
    Some(&routine.function()?.results)
}

/// Returns `verdict`, or unknown if the symbol's linkage changed in a way visible to other modules.
fn under_linking(verdict: Verdict, old: &Definition, new: &Definition) -> Verdict {
    match verdict.is_invalid() || old.linking.looks_like(&new.linking) {
        true => verdict,
        false => Verdict::Unknown("the symbol's linkage has changed".to_owned()),
    }
}

impl Validation {
    /// The first function with a counterexample.
    pub fn first_invalid(&self) -> Option<&(String, Verdict)> {
        self.functions.iter().find(|(_, verdict)| verdict.is_invalid())
    }

    /// Whether every function is refined on every input, and nothing else has changed.
    pub fn is_valid(&self) -> bool {
        self.other_changes.is_empty()
            && self.functions.iter().all(|(_, verdict)| verdict.is_valid())
    }

    /// The count of each verdict, as in `2 exhaustive, 1 proved, 0 bounded, 0 sampled, 0 unknown, 0 invalid`.
    pub fn counts(&self) -> String {
        let labels = self.functions.iter().map(|(_, verdict)| verdict.label());
        let labels = labels.chain(self.other_changes.iter().map(|_| "unknown"));
        let count = |label| labels.clone().filter(|&it| it == label).count();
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
        self.other_changes.iter().try_for_each(|why| writeln!(out, "module: unknown: {why}"))?;
        writeln!(out, "{}", self.counts())
    }
}
