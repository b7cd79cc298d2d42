//! Runs the tool on cases, and validates its output.

use pebble_conversion::Registry;
use pebble_ir::{Diagnostic, Module, text};
use pebble_refine::{Reason, Validator, Verdict};

use super::case::Case;
use super::tool::{Run, Tool};
use crate::cli::Input;

#[derive(Clone, Copy)]
pub(super) struct Judge<'a> {
    pub tool: &'a Tool,
    pub registry: &'a Registry,
    pub validator: Validator<'a>,
}

/// The result of one case.
#[derive(Clone)]
pub(super) enum Outcome {
    /// The verdict on each exported function.
    Judged(Vec<(String, Verdict)>),
    /// The tool reported an error, or its output cannot be parsed.
    Unjudged(String),
    Crash(String),
    Hang,
}

/// The kinds of finding, most severe first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Fault {
    WrongCode,
    Crash,
    Hang,
}

/// How wrong code shows itself, from the least to the most clear-cut.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Symptom {
    LessDefined,
    OtherBehavior,
    OtherValue,
}

impl Outcome {
    pub fn symptom(&self) -> Option<Symptom> {
        let (_, Verdict::Invalid(counterexample)) = self.first_invalid()? else { return None };
        Some(match counterexample.reason {
            Reason::ValueMismatch => Symptom::OtherValue,
            Reason::BehaviorDiffers => Symptom::OtherBehavior,
            _ => Symptom::LessDefined,
        })
    }

    /// Whether both have the same kind of fault and the same symptom.
    pub fn is_like(&self, other: &Outcome) -> bool {
        (self.fault(), self.symptom()) == (other.fault(), other.symptom())
    }

    pub fn first_invalid(&self) -> Option<&(String, Verdict)> {
        let Outcome::Judged(verdicts) = self else { return None };
        verdicts.iter().find(|(_, verdict)| verdict.is_invalid())
    }

    pub fn fault(&self) -> Option<Fault> {
        match self {
            Outcome::Crash(_) => Some(Fault::Crash),
            Outcome::Hang => Some(Fault::Hang),
            _ => self.first_invalid().map(|_| Fault::WrongCode),
        }
    }
}

impl Judge<'_> {
    /// Returns the outcome of each case. The cases share one run, since starting a tool takes
    /// longer than checking a small function. If that run fails, they are retried in smaller
    /// groups.
    pub fn all(&self, cases: &[Case]) -> Result<Vec<Outcome>, Diagnostic> {
        if let [case] = cases {
            return Ok(vec![self.one(case)?.0]);
        }
        let joined = Case::join(cases).filter(|_| !cases.is_empty());
        if let Some(Outcome::Judged(all)) =
            joined.map(|text| self.run(&text, "mlir")).transpose()?.map(|it| it.0)
            && let Some(outcomes) = distribute(cases, all)
        {
            return Ok(outcomes);
        }
        let parts = cases.chunks(cases.len().div_ceil(4).max(1)).map(|part| self.all(part));
        Ok(parts.collect::<Result<Vec<_>, _>>()?.concat())
    }

    /// Runs the tool on `case` alone, and returns the outcome and the tool's output.
    pub fn one(&self, case: &Case) -> Result<(Outcome, String), Diagnostic> {
        let (mut outcome, output) = self.run(&case.text, case.extension())?;
        if let Outcome::Judged(verdicts) = &mut outcome {
            verdicts.retain(|(name, _)| !case.private.contains(name));
        }
        Ok((outcome, output))
    }

    fn run(&self, input: &str, extension: &str) -> Result<(Outcome, String), Diagnostic> {
        let unjudged = |why| Ok((Outcome::Unjudged(why), String::new()));
        // A context keeps every text that it has parsed, so use a fresh one for each run.
        let context = self.registry.context();
        let read = |name: String, text: &str| -> Result<Module, Diagnostic> {
            Input { name, text: text.to_owned() }.module(&context, true)
        };
        let before = match read(format!("input.{extension}"), input) {
            Ok(module) => module,
            Err(fault) => return unjudged(format!("the input cannot be read: {}", fault.message)),
        };
        let output = match self.tool.run(input, extension)? {
            Run::Output(bytes) => text::decode(bytes),
            Run::Refusal(why) => return unjudged(format!("the tool refuses: {why}")),
            Run::Crash(how) => return Ok((Outcome::Crash(how), String::new())),
            Run::Hang => return Ok((Outcome::Hang, String::new())),
        };
        let Ok(output) = output else { return unjudged("the output is not text".to_owned()) };
        let after = read("output".to_owned(), &output).or_else(|fault| match extension {
            "ll" => read("output.ll".to_owned(), &output),
            _ => Err(fault),
        });
        let validation = match after {
            Ok(after) => self.validator.compare(&before, &after),
            Err(fault) => return unjudged(format!("the output cannot be read: {}", fault.message)),
        };
        let changes =
            validation.other_changes.into_iter().map(|it| (String::new(), Verdict::Unknown(it)));
        Ok((Outcome::Judged(validation.functions.into_iter().chain(changes).collect()), output))
    }
}

/// Assigns the verdicts to their cases. A verdict on a symbol that the tool added goes to the first
/// case.
fn distribute(cases: &[Case], all: Vec<(String, Verdict)>) -> Option<Vec<Outcome>> {
    let mut verdicts = vec![Vec::new(); cases.len()];
    for (joined, mut verdict) in all {
        match Case::origin(&joined).filter(|it| it.0 < cases.len()) {
            Some((position, name)) if cases[position].private.contains(name) => {}
            Some((position, name)) => {
                match &mut verdict {
                    Verdict::Unknown(why) => *why = why.replace(&joined, name),
                    Verdict::Invalid(counterexample) => counterexample.rename(&joined, name),
                    _ => {}
                }
                verdicts[position].push((name.to_owned(), verdict));
            }
            None if verdict.is_invalid() => return None,
            None => verdicts[0].push((joined, verdict)),
        }
    }
    Some(verdicts.into_iter().map(Outcome::Judged).collect())
}
