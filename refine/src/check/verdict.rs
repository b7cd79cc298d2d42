//! The results of a check.

use std::fmt;

use crate::datum::comma_list;
use crate::scene::Scene;
use crate::{Datum, End, Outcome, Pair, Routine};

/// Whether a target refines its source. A verdict never claims more than was checked.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// The target refines the source on every input. Every input was run.
    Exhaustive {
        /// The number of inputs.
        inputs: u64,
    },
    /// The target refines the source on every input. A solver proved it, or both sides simplify to
    /// the same terms.
    Proved,
    /// No counterexample was found, but loops or runs were cut off. The text gives the limit.
    Bounded(String),
    /// No counterexample was found, but only some inputs, choices or contents of memory were tried.
    Sampled {
        /// The number of inputs tried.
        inputs: u64,
    },
    /// The check could not decide. The text gives the reason.
    Unknown(String),
    /// The target does not refine the source, as this counterexample shows.
    Invalid(Box<Counterexample>),
}

impl Verdict {
    /// Every [`label`](Self::label), from the strongest to the weakest.
    pub(crate) const LABELS: [&'static str; 6] =
        ["exhaustive", "proved", "bounded", "sampled", "unknown", "invalid"];

    /// The kind of verdict, in one word.
    pub fn label(&self) -> &'static str {
        match self {
            Verdict::Exhaustive { .. } => "exhaustive",
            Verdict::Proved => "proved",
            Verdict::Bounded(_) => "bounded",
            Verdict::Sampled { .. } => "sampled",
            Verdict::Unknown(_) => "unknown",
            Verdict::Invalid(_) => "invalid",
        }
    }

    /// Whether refinement holds on every input.
    pub fn is_valid(&self) -> bool {
        matches!(self, Verdict::Exhaustive { .. } | Verdict::Proved)
    }

    /// Whether there is a counterexample.
    pub fn is_invalid(&self) -> bool {
        matches!(self, Verdict::Invalid(_))
    }
}

/// The label and its detail on one line, such as `exhaustive (257 inputs)`.
impl fmt::Display for Verdict {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.label())?;
        match self {
            Verdict::Proved => Ok(()),
            Verdict::Exhaustive { inputs } | Verdict::Sampled { inputs } => {
                write!(out, " ({})", Inputs(*inputs))
            }
            Verdict::Bounded(why) | Verdict::Unknown(why) => write!(out, ": {why}"),
            Verdict::Invalid(counterexample) => write!(out, ": {}", counterexample.reason),
        }
    }
}

pub(super) struct Inputs(pub u64);

impl fmt::Display for Inputs {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {}", self.0, if self.0 == 1 { "input" } else { "inputs" })
    }
}

/// The way in which a target fails to refine its source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Reason {
    /// The target has undefined behavior where the source has none.
    UndefinedBehavior,
    /// A result is poison where the source's is not.
    MorePoisonous,
    /// A result has a value that the source's cannot have.
    ValueMismatch,
    /// The events, the final memory or the way of terminating differ.
    BehaviorDiffers,
}

impl Reason {
    /// Classifies how `target` differs from `source`, which does not allow it.
    pub(super) fn between(source: &Outcome, target: &Outcome) -> Reason {
        match (&source.end, &target.end) {
            (End::Undefined(_), End::Undefined(_)) => Reason::BehaviorDiffers,
            (_, End::Undefined(_)) => Reason::UndefinedBehavior,
            (End::Return(allowed), End::Return(found)) if source.allows_effects(target) => {
                let is_new_poison = |(a, b): (&Datum, &Datum)| *b == Datum::Poison && a != b;
                match allowed.iter().zip(found).any(is_new_poison) {
                    true => Reason::MorePoisonous,
                    false => Reason::ValueMismatch,
                }
            }
            _ => Reason::BehaviorDiffers,
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Reason::UndefinedBehavior => "target has undefined behavior where source does not",
            Reason::MorePoisonous => "target is more poisonous than source",
            Reason::ValueMismatch => "value mismatch",
            Reason::BehaviorDiffers => "observable behavior differs",
        })
    }
}

/// An input on which the target does something that the source cannot. It has been confirmed by
/// running both in the interpreter.
///
/// It is displayed as lines that start with `invalid:`, `input:`, `source:` and `target:`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Counterexample {
    /// What is wrong.
    pub reason: Reason,
    /// The scalars of the arguments.
    pub arguments: Vec<Datum>,
    /// The scalars that unknown functions return, in the order of the calls.
    pub answers: Vec<Datum>,
    /// The outcome of the source that is closest to the target's.
    pub source: Outcome,
    /// The target's outcome.
    pub target: Outcome,
    call: String,
    /// The lines after the first.
    details: String,
}

impl Counterexample {
    pub(super) fn new(
        pair: &Pair<'_>,
        (arguments, scene, answers): (&[Datum], &Scene, Vec<Datum>),
        source: Outcome,
        target: Outcome,
    ) -> Counterexample {
        let shown = pair.source().show_arguments(arguments);
        let (input, mut details) = (input_line(&shown), String::new());
        if !answers.is_empty() {
            details += &format!("unknown calls return: {}\n", comma_list(&answers));
        }
        for (side, routine, outcome) in
            [("source", pair.source(), &source), ("target", pair.target(), &target)]
        {
            details += &format!(
                "{side}: {}\n",
                outcome.describe(|results| comma_list(routine.show_results(results)))
            );
        }
        let details = format!("{input}{}{details}", scene.relevant_to(&(input.clone() + &details)));
        let call = format!(
            "{}({})",
            pair.source().name(),
            comma_list(shown.iter().map(|(_, value)| value))
        );
        let reason = Reason::between(&source, &target);
        Counterexample {
            reason,
            arguments: arguments.to_vec(),
            answers,
            source,
            target,
            call,
            details,
        }
    }

    /// Returns the call of the source on this input, in the syntax of `pebble-run --call`.
    pub fn call(&self) -> &str {
        &self.call
    }

    /// The lines that show the input and both outcomes.
    pub fn details(&self) -> &str {
        &self.details
    }

    /// Calls the function `new` instead of `old`.
    #[doc(hidden)]
    pub fn rename(&mut self, old: &str, new: &str) {
        self.call = self.call.replacen(old, new, 1);
    }

    /// Shows `undef` as the value of argument `index` of `source`.
    #[doc(hidden)]
    pub fn show_as_undef(&mut self, source: &Routine, index: usize) {
        let mut shown = source.show_arguments(&self.arguments);
        let old_line = ..input_line(&shown).len();
        shown[index].1 = "undef".to_owned();
        self.details.replace_range(old_line, &input_line(&shown));
    }
}

fn input_line(arguments: &[(String, String)]) -> String {
    let input = comma_list(arguments.iter().map(|(name, value)| format!("{name} = {value}")));
    format!("input: {}\n", if arguments.is_empty() { "none" } else { &input })
}

impl fmt::Display for Counterexample {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "invalid: {}\n{}", self.reason, self.details)
    }
}

/// The error for an enumeration that would exceed the [`Budget`](crate::Budget).
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("too large to enumerate: {}", self.size())]
pub struct TooLarge {
    pub(super) inputs: Option<u64>,
    pub(super) input_bits: f64,
    /// The estimated number of steps and the limit, if an estimate was made.
    pub(super) work: Option<(f64, u64)>,
}

impl TooLarge {
    fn size(&self) -> String {
        let inputs = self.inputs.map(|count| Inputs(count).to_string());
        let inputs = inputs.unwrap_or_else(|| format!("about 2^{:.0} inputs", self.input_bits));
        match self.work {
            Some((work, most)) => format!(
                "{inputs}, which would take about {work:.0e} steps (the limit is {most:.0e})"
            ),
            None => inputs,
        }
    }
}
