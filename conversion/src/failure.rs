//! The errors of a conversion: which operations failed, what was tried on each, and why it failed.

use std::cmp::Ordering;
use std::fmt::Write;

use pebble_ir::{Context, Diagnostic, Location, Module, Op, OpName, Type};

use crate::{Legality, Mismatch, TypeList};

/// The most failures that a conversion explains. Further failures are only counted.
pub(crate) const MOST_EXPLAINED: usize = 20;

/// An operation that could not be legalized.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Failure {
    /// The operation's name.
    pub name: OpName,
    /// The operation's location.
    pub location: Location,
    /// The operation's legality under the target.
    pub legality: Legality,
    /// The fold and patterns that were tried, in order.
    pub attempts: Vec<Attempt>,
    /// The target's [advice](crate::ConversionTarget::advice) for this operation.
    pub advice: Option<&'static str>,
}

/// A pattern or fold that did not legalize an operation.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Attempt {
    /// The pattern's name and benefit, or `None` for the fold.
    pub pattern: Option<(String, u16)>,
    /// Why the attempt failed.
    pub refusal: Refusal,
}

/// Why an attempt failed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Refusal {
    /// The pattern reported that it does not apply.
    Mismatch(Mismatch),
    /// The operand at this index has a type without a conversion.
    UnconvertibleOperand(usize, Type),
    /// The attempt created or modified an operation that cannot be legalized.
    Illegal(Box<Failure>),
    /// The pattern reported success, but neither replaced nor changed its root.
    Unchanged,
    /// An enclosing attempt is already applying the same pattern.
    Cycle,
    /// The attempts on one operation nest too deeply, or are too many.
    OverLimit,
    /// The legalization graph shows that the pattern may generate an operation that cannot be
    /// legalized.
    Pruned,
}

impl Refusal {
    /// Returns the reason as one line. For [`Refusal::Illegal`], the nested attempts are omitted.
    pub fn summary(&self, context: &Context) -> String {
        match self {
            Refusal::Mismatch(reason) => reason.to_string(),
            Refusal::UnconvertibleOperand(index, ty) => {
                format!(
                    "operand {index} has the type {}, which has no conversion",
                    context.show_type(*ty)
                )
            }
            Refusal::Illegal(failure) => {
                format!(
                    "it gives '{}', which {}",
                    context.op_name_text(failure.name),
                    failure.standing()
                )
            }
            Refusal::Unchanged => {
                "it reported success, but did not replace, erase or change the op".into()
            }
            Refusal::Cycle => "it is already being applied here: the patterns form a cycle".into(),
            Refusal::OverLimit => {
                "attempts on this op nest too deep, or too many have failed".into()
            }
            Refusal::Pruned => "pruned: it may generate an op that no pattern can legalize".into(),
        }
    }
}

impl Failure {
    fn standing(&self) -> String {
        let marking = match self.legality {
            Legality::Illegal => "is illegal",
            Legality::DynamicallyIllegal => "fails the target's condition for being legal",
            _ => "is not marked legal",
        };
        let has_pattern = self.attempts.iter().any(|attempt| attempt.pattern.is_some());
        format!("{marking}{}", if has_pattern { "" } else { ", and no pattern converts it" })
    }

    /// Returns the whole tree of attempts as indented lines.
    pub fn explain(&self, context: &Context) -> String {
        let mut text = format!("'{}' {}", context.op_name_text(self.name), self.standing());
        self.explain_attempts(context, 1, &mut text);
        text
    }

    fn explain_attempts(&self, context: &Context, depth: usize, text: &mut String) {
        const LONGEST: usize = 8 << 10;
        let indent = "  ".repeat(depth);
        for Attempt { pattern, refusal } in &self.attempts {
            if text.len() > LONGEST {
                return text.push_str(if text.ends_with("...") { "" } else { "\n  ..." });
            }
            let _ = match pattern {
                Some((name, benefit)) => {
                    write!(text, "\n{indent}pattern '{name}' (benefit {benefit}): ")
                }
                None => write!(text, "\n{indent}fold: "),
            };
            text.push_str(&refusal.summary(context));
            if let Refusal::Illegal(failure) = refusal {
                failure.explain_attempts(context, depth + 1, text);
            }
        }
    }

    /// Returns the error that reports this failure.
    pub fn diagnostic(&self, context: &Context) -> Diagnostic {
        let name = context.op_name_text(self.name);
        let marked =
            if self.legality.is_illegal() { " that was explicitly marked illegal" } else { "" };
        let message = format!("failed to legalize operation '{name}'{marked}");
        let error = Diagnostic::error(self.location, message).note(self.explain(context));
        self.advice.into_iter().fold(error, Diagnostic::note)
    }
}

/// A cast between converted and unconverted code that is still in use.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LiveCast {
    /// The types of its inputs.
    pub from: TypeList,
    /// The types of its results.
    pub to: TypeList,
    /// The operation that defines its input, or `None` for a block argument or a dropped value.
    pub producer: Option<OpName>,
    /// The location of its input.
    pub producer_location: Location,
    /// An operation that uses the cast.
    pub user: OpName,
    /// The location of `user`.
    pub user_location: Location,
}

impl LiveCast {
    pub(crate) fn new(module: &Module, cast: Op, user: Op) -> LiveCast {
        let input = module.operands(cast).first().copied();
        LiveCast {
            from: module.operand_types(cast).collect(),
            to: module.result_types(cast).collect(),
            producer: input
                .and_then(|input| module.defining_op(input))
                .map(|op| module.op_name(op)),
            producer_location: input
                .map_or(module.location(cast), |input| module.value_location(input)),
            user: module.op_name(user),
            user_location: module.location(user),
        }
    }

    /// Describes the cast's types, producer and user in one line.
    pub fn explain(&self, context: &Context) -> String {
        let list = |types: &[Type]| match types {
            [ty] => context.show_type(*ty),
            _ => format!(
                "({})",
                types.iter().map(|&ty| context.show_type(ty)).collect::<Vec<_>>().join(", ")
            ),
        };
        let (from, to, user) = (list(&self.from), list(&self.to), context.op_name_text(self.user));
        let source = match self.producer {
            Some(producer) => format!("'{}' gives {from}", context.op_name_text(producer)),
            None if self.from.is_empty() => "the value was dropped".to_owned(),
            None => format!("a block argument gives {from}"),
        };
        format!("a cast from {from} to {to} remains: {source}, but '{user}' needs {to}")
    }

    pub(crate) fn diagnostic(&self, context: &Context) -> Diagnostic {
        Diagnostic::error(self.user_location, self.explain(context))
            .note_at(self.producer_location, "the value comes from here")
            .note("convert both ops, or give the type converter a materialization")
    }
}

/// Why a conversion failed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ConversionError {
    /// The first operations that could not be legalized, in the order they were visited.
    pub failures: Vec<Failure>,
    /// The first casts that remain, if every operation was legalized.
    pub live_casts: Vec<LiveCast>,
    /// The number of further failures or casts that are not listed.
    pub omitted: usize,
    /// Whether the conversion stopped because it needed a rollback, which was disabled.
    pub needed_rollback: bool,
    /// Other errors, such as a branch whose operands do not match its converted successor.
    pub faults: Vec<Diagnostic>,
}

impl ConversionError {
    /// Returns one error for each failure, remaining cast and fault.
    pub fn diagnostics(&self, context: &Context) -> Vec<Diagnostic> {
        let failures = self.failures.iter().map(|failure| failure.diagnostic(context));
        let casts = self.live_casts.iter().map(|cast| cast.diagnostic(context));
        let mut all: Vec<_> = failures.chain(casts).chain(self.faults.iter().cloned()).collect();
        if let Some(last) = all.last_mut() {
            if self.failures.iter().any(|it| it.attempts.is_empty() && it.advice.is_none()) {
                let advice = "add a pattern for each such op, or mark it legal in the target";
                last.notes.push((None, advice.into()));
            }
            if self.needed_rollback {
                last.notes.push((
                    None,
                    "the conversion needs a rollback to continue, but allow-pattern-rollback is off".into(),
                ));
            }
            if self.omitted > 0 {
                last.notes
                    .push((None, format!("{} more errors like these are not shown", self.omitted)));
            }
        }
        all
    }

    /// Merges in the error of the same conversion on later functions, as if one run had covered
    /// both.
    pub(crate) fn append(&mut self, mut later: ConversionError) {
        // A single run finds failures first, then at most one fault, and then remaining casts.
        let rank = |it: &ConversionError| {
            (it.failures.is_empty(), it.faults.is_empty() && it.failures.is_empty())
        };
        match rank(&later).cmp(&rank(self)) {
            Ordering::Less => *self = later,
            Ordering::Equal if !self.needed_rollback => {
                let last = later.failures.pop_if(|_| later.needed_rollback);
                self.omitted += later.omitted
                    + append_some(&mut self.failures, later.failures)
                    + append_some(&mut self.live_casts, later.live_casts);
                self.failures.extend(last);
                self.needed_rollback = later.needed_rollback;
            }
            _ => {}
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.failures.is_empty() && self.live_casts.is_empty() && self.faults.is_empty()
    }
}

/// Appends `later` up to the limit, and returns how many items did not fit.
fn append_some<T>(explained: &mut Vec<T>, later: Vec<T>) -> usize {
    let total = explained.len() + later.len();
    explained.extend(later);
    explained.truncate(MOST_EXPLAINED);
    total - explained.len()
}

impl std::fmt::Display for ConversionError {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let count = self.failures.len() + self.live_casts.len() + self.faults.len() + self.omitted;
        write!(
            out,
            "the conversion failed in {count} places; `ConversionError::diagnostics` explains them"
        )
    }
}

impl std::error::Error for ConversionError {}
