//! Why a conversion failed: each operation, each attempt on it, down to the cause.

use std::cmp::Ordering;
use std::fmt::Write;

use pebble_ir::{Context, Diagnostic, Location, Module, Op, OpName, Type};

use crate::{Legality, Mismatch, TypeList};

/// A conversion explains this many failures, and counts the rest.
pub(crate) const MOST_EXPLAINED: usize = 20;

/// An operation that could not be legalized.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Failure {
    /// Its name.
    pub name: OpName,
    /// Its location.
    pub location: Location,
    /// What the target says of it.
    pub legality: Legality,
    /// What was tried, in order.
    pub attempts: Vec<Attempt>,
    /// What the target [advises](crate::ConversionTarget::advice).
    pub advice: Option<&'static str>,
}

/// A pattern or fold that did not legalize an operation.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Attempt {
    /// The pattern's name and benefit, or nothing for the fold.
    pub pattern: Option<(String, u16)>,
    /// Why it did not.
    pub refusal: Refusal,
}

/// Why an attempt failed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Refusal {
    /// The pattern says that it does not apply.
    Mismatch(Mismatch),
    /// The operand at this index has a type without a conversion.
    UnconvertibleOperand(usize, Type),
    /// It made or changed an operation that cannot be legalized.
    Illegal(Box<Failure>),
    /// The pattern reported success, but neither replaced nor changed its root.
    Unchanged,
    /// The pattern is already being applied, further up.
    Cycle,
    /// The attempts on one operation nest too deeply, or are too many.
    OverLimit,
    /// The legalization graph says that it leads only to illegal operations.
    Pruned,
}

impl Refusal {
    /// The reason in one line. That of [`Refusal::Illegal`] leaves out what was tried in turn.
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
            Refusal::OverLimit => "the attempts on this op go past the limit without ending".into(),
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

    /// The whole tree of attempts, as indented lines.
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

    /// The error that reports this failure.
    pub fn diagnostic(&self, context: &Context) -> Diagnostic {
        let name = context.op_name_text(self.name);
        let marked =
            if self.legality.is_illegal() { " that was explicitly marked illegal" } else { "" };
        let message = format!("failed to legalize operation '{name}'{marked}");
        let error = Diagnostic::error(self.location, message).note(self.explain(context));
        self.advice.into_iter().fold(error, Diagnostic::note)
    }
}

/// A cast between converted and unconverted code that something still uses.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LiveCast {
    /// The types that it takes.
    pub from: TypeList,
    /// The types that it gives.
    pub to: TypeList,
    /// The operation that makes its input; nothing for a block's argument or a dropped value.
    pub producer: Option<OpName>,
    /// Where its input comes from.
    pub producer_location: Location,
    /// An operation that uses it.
    pub user: OpName,
    /// Where that operation is.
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

    /// Its types, its producer and its user, in one line.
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

    fn diagnostic(&self, context: &Context) -> Diagnostic {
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
    /// How many more failures or casts there are.
    pub omitted: usize,
    /// Whether the conversion stopped since it needed a rollback, which was not allowed.
    pub needed_rollback: bool,
    /// Other faults, such as a branch that no longer fits its block.
    pub faults: Vec<Diagnostic>,
}

impl ConversionError {
    /// One error for each failure and cast.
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
                    "going on needs a rollback, and allow-pattern-rollback is off".into(),
                ));
            }
            if self.omitted > 0 {
                last.notes
                    .push((None, format!("{} more errors like these are not shown", self.omitted)));
            }
        }
        all
    }

    /// Adds the error of the same conversion on later functions, as if it had run on both at once.
    pub(crate) fn append(&mut self, mut later: ConversionError) {
        // A conversion meets its failures first, then one fault, and then its casts.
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

/// Gives how many of `later` did not fit.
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
