//! The observable behavior of one run.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use pebble_ir::Op;
use pebble_ir::meaning::code::{Contract, Opaque};
use pebble_ir::meaning::{Promises, Stream};

use crate::Datum;
use crate::datum::comma_list;
use crate::scene::View;

pub(crate) const ADDRESS_IS_OBSERVED: &str = "the address of a pointer is observed";
pub(crate) const POINTER_FROM_INTEGER: &str = "a pointer is made from an integer";
pub(crate) const UNDEF_IS_OBSERVED: &str = "undef or uninitialized memory is observed";
pub(crate) const PUNNED: &str = "memory is read as both a pointer and a number";
pub(crate) const VARIADIC_ARGUMENTS: &str = "variadic arguments are read";
pub(crate) const FOREIGN_LIFETIME: &str =
    "the function changes the lifetime of memory that it did not allocate";

/// The events of a run and how it ends.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Outcome {
    /// The events, in order.
    pub events: Vec<Event>,
    /// How the run ends.
    pub end: End,
    /// The externally visible memory at the end of the run.
    pub(crate) stored: View,
    /// Why a check cannot rely on this outcome.
    pub(crate) doubt: Option<&'static str>,
    pub(crate) footnotes: Footnotes,
}

/// Details of a run that only a refinement check needs.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Footnotes {
    /// The promises of each call that makes any, by the call's position among the events.
    pub contracts: BTreeMap<usize, Contract>,
    /// The memory that each call can see, by the call's position among the events.
    views: BTreeMap<usize, View>,
    /// The changes of the [`Scene`](crate::scene::Scene) that a call was not allowed to make.
    pub refused: BTreeSet<(usize, usize)>,
    /// The stateless unknown functions that the run called.
    stateless: BTreeSet<String>,
    /// Whether a stateless function was called twice, and so may have had to return the same
    /// result.
    has_repeated: bool,
    /// Whether an unknown function promised not to access some memory.
    has_limited_call: bool,
    /// Whether memory that the run allocated has escaped.
    pub has_escapes: bool,
    /// Whether the run is to be ignored. It had undefined behavior after an allocation failed, so
    /// that allocation is assumed not to fail.
    pub is_void: bool,
    /// The promises made during the run that are not modelled.
    pub claims: BTreeSet<Opaque>,
    /// Each flag that allowed an inexact result, with the exact result unless that was poison.
    pub permissions: BTreeSet<(&'static str, Option<u64>)>,
    /// Whether the run continued with just one of many possible values.
    pub is_obscured: bool,
    /// Whether the run observed a block's address, and so depends on one of many memory layouts.
    pub saw_address: bool,
    /// Everything that the run used and that is not modelled. A counterexample must not depend on
    /// it.
    pub opaque: BTreeSet<Opaque>,
}

impl Footnotes {
    fn contract(&self, position: usize) -> &Contract {
        const NONE: &Contract = &Contract { whole: Promises::empty(), arguments: Vec::new() };
        self.contracts.get(&position).unwrap_or(NONE)
    }

    fn view(&self, position: usize) -> &View {
        static EMPTY: View = View(BTreeMap::new());
        self.views.get(&position).unwrap_or(&EMPTY)
    }

    /// Records that the event at `position` is a call of `name`, which promises `own` and can see
    /// the memory `seen`.
    pub fn note_call(&mut self, position: usize, name: &str, own: &Contract, seen: View) {
        self.views.extend((!seen.0.is_empty()).then_some((position, seen)));
        self.has_limited_call |= own.limits_access();
        self.has_repeated |= own.is_stateless() && !self.stateless.insert(name.to_owned());
    }

    /// Records a use of a private symbol. A pass may rename, merge or remove one, so a difference
    /// in it is not a counterexample.
    pub fn note_private(&mut self, name: &str) {
        self.opaque
            .insert(Opaque { name: format!("the identity of @{name}"), value: String::new() });
    }

    /// Whether `target` uses only the inexact flags and unmodelled promises that this source uses.
    fn permits(&self, target: &Footnotes) -> bool {
        let has = |flag, value| self.permissions.contains(&(flag, value));
        let mut used = target.permissions.iter();
        used.all(|&(flag, value)| value.is_none() || has(flag, value) || has(flag, None))
            && target.claims.is_subset(&self.claims)
    }

    /// Returns why a difference between this source and `target` may not be a real counterexample.
    fn caveat(&self, target: &Footnotes) -> Option<String> {
        // The target must be correct in every memory layout, but the source might match it in
        // another.
        if self.saw_address || (target.saw_address && target.has_escapes) {
            return Some(ADDRESS_IS_OBSERVED.to_owned());
        }
        let [added, dropped] =
            [(target, self), (self, target)].map(|(a, b)| a.opaque.difference(&b.opaque).next());
        let (what, opaque) = match (added, dropped) {
            (Some(new), _) if self.opaque.iter().any(|old| old.name == new.name) => {
                ("the target changes", new)
            }
            (Some(new), _) => ("the target adds", new),
            (_, Some(old)) => ("the target drops", old),
            (None, None) => {
                ("the source and target differ, but their runs pass through", self.opaque.first()?)
            }
        };
        Some(format!("{what} '{}', which is not modelled", opaque.name.escape_debug()))
    }
}

/// An observable side effect of a run.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Event {
    /// Bytes written. Adjacent writes to one stream are one event.
    Write(Stream, Vec<u8>),
    /// A call of a function that has neither a body nor a known meaning.
    Call(String, Vec<Datum>),
}

/// How a run ends.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum End {
    /// The function returns these scalars.
    Return(Vec<Datum>),
    /// A runtime check fails.
    Trap(Trap),
    /// The program aborts.
    Abort,
    /// The program exits with this status.
    Exit(u8),
    /// The run returns to an earlier state, so it never terminates.
    Forever,
    /// The behavior is undefined.
    Undefined(Stop),
    /// The run is cut off at one of its [`Limits`](crate::Limits).
    Limit(Stop),
    /// The run reaches something that has no meaning.
    Unsupported(Stop),
}

/// A failed runtime check. It is displayed as the message that the runtime prints.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Trap {
    /// What failed, such as `overflow`.
    pub kind: String,
    /// The file. It is empty if the position should not be compared.
    pub file: String,
    /// The line.
    pub line: u32,
    /// The column.
    pub column: u32,
}

/// Where and why a run could not go on.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Stop {
    /// The reason, as a whole message.
    pub why: String,
    /// The op at which the run stopped, in the module that the [`Routine`](crate::Routine) was made
    /// from.
    pub op: Op,
}

impl End {
    /// Returns the exit status that a shell would report if `main` ended this way.
    pub fn status(&self) -> Option<u8> {
        match self {
            End::Return(results) => match results.first() {
                Some(result) => Some(result.bits()?.resize_unsigned(8).to_u64()? as u8),
                None => Some(0),
            },
            End::Trap(_) => Some(101),
            End::Abort => Some(134),
            End::Exit(status) => Some(*status),
            _ => None,
        }
    }

    /// Whether ending in `other` refines this end. The caller must handle undefined behavior.
    pub(crate) fn allows(&self, other: &End) -> bool {
        match (self, other) {
            (End::Return(source), End::Return(target)) => all_allow(source, target),
            (End::Trap(source), End::Trap(target)) => {
                let unplaced = source.file.is_empty() || target.file.is_empty();
                source == target || (unplaced && source.kind == target.kind)
            }
            (End::Abort | End::Exit(_) | End::Forever, _) => self == other,
            _ => false,
        }
    }
}

fn all_allow(source: &[Datum], target: &[Datum]) -> bool {
    source.len() == target.len() && source.iter().zip(target).all(|(a, b)| a.allows(b))
}

impl Outcome {
    /// Returns why a difference between this source and `target` may not be a real counterexample.
    pub(crate) fn caveat(&self, target: &Outcome) -> Option<String> {
        let (ours, theirs) = (&self.footnotes, &target.footnotes);
        let common = self.events.len().min(target.events.len());
        let has_moved = match target.end {
            End::Undefined(_) if ours.stateless.is_empty() => !self.allows_events(target, common),
            _ => !self.allows_events(target, self.events.len().max(target.events.len())),
        };
        let calls =
            |it: &Outcome| it.events.iter().filter(|it| matches!(it, Event::Call(..))).count();
        let both = calls(self).min(calls(target));
        let refused = |it: &'_ Footnotes| Vec::from_iter(it.refused.range(..(both, 0)).copied());
        // A callee that only reads a local may be given another with the same contents.
        let may_move = (ours.has_limited_call && ours.has_escapes)
            || !(ours.stateless.is_empty() && theirs.stateless.is_empty());
        let rests_on_callee =
            (has_moved && may_move) || ours.has_repeated || refused(ours) != refused(theirs);
        let why =
            "the source and target differ in their calls of a function with memory attributes";
        ours.caveat(theirs).or_else(|| rests_on_callee.then(|| why.to_owned()))
    }

    /// All the bytes written to `stream`.
    pub fn written(&self, stream: Stream) -> Vec<u8> {
        let writes = self.events.iter().filter_map(|event| match event {
            Event::Write(to, bytes) if *to == stream => Some(&bytes[..]),
            _ => None,
        });
        writes.collect::<Vec<_>>().concat()
    }

    /// If the run ends in undefined behavior, returns the events that a target must still begin
    /// with. Trailing calls that are certain to return are left out.
    pub(crate) fn events_before_undefined(&self) -> Option<&[Event]> {
        (matches!(self.end, End::Undefined(_)) && !self.footnotes.is_void).then_some(())?;
        let is_binding =
            |&at: &usize| !self.footnotes.contract(at).whole.contains(Promises::COMES_BACK);
        Some(&self.events[..(0..self.events.len()).rfind(is_binding).map_or(0, |last| last + 1)])
    }

    /// Whether the outcome `other` refines this one.
    pub(crate) fn allows(&self, other: &Outcome) -> bool {
        if self.footnotes.is_void {
            return false;
        }
        let Some(events) = self.events_before_undefined() else {
            return self.end.allows(&other.end)
                && self.allows_effects(other)
                && self.footnotes.permits(&other.footnotes);
        };
        (0..events.len()).all(|position| match (&events[position], other.events.get(position)) {
            (Event::Write(a, start), Some(Event::Write(b, all)))
                if position + 1 == events.len() =>
            {
                a == b && all.starts_with(start)
            }
            _ => self.allows_event(other, position),
        })
    }

    fn allows_event(&self, other: &Outcome, position: usize) -> bool {
        let (ours, theirs) = (&self.footnotes, &other.footnotes);
        match (self.events.get(position), other.events.get(position)) {
            (Some(Event::Call(a, source)), Some(Event::Call(b, target))) => {
                a == b
                    && all_allow(source, target)
                    && ours.contract(position).covers(theirs.contract(position))
                    && ours.view(position).allows(theirs.view(position))
            }
            (source, target) => source == target,
        }
    }

    fn allows_events(&self, other: &Outcome, count: usize) -> bool {
        (0..count).all(|position| self.allows_event(other, position))
    }

    /// Like `allows`, but compares only the events and the final memory.
    pub(crate) fn allows_effects(&self, other: &Outcome) -> bool {
        self.allows_events(other, self.events.len().max(other.events.len()))
            && self.stored.allows(&other.stored)
    }

    pub(crate) fn has_poison(&self) -> bool {
        self.shows(|scalar| *scalar == Datum::Poison)
            || self.footnotes.views.values().chain([&self.stored]).any(View::has_poison)
    }

    /// Whether it allows no outcome but itself.
    pub(crate) fn is_exact(&self) -> bool {
        !self.has_poison()
            && self.stored.0.is_empty()
            && !self.shows(|scalar| matches!(scalar, Datum::Pointer(..)))
            && !matches!(self.end, End::Trap(_) | End::Undefined(_))
            && self.footnotes == Footnotes::default()
    }

    /// Whether a scalar that satisfies `is_sought` is returned or passed to an unknown function.
    fn shows(&self, is_sought: impl Fn(&Datum) -> bool) -> bool {
        let passes =
            |event: &Event| matches!(event, Event::Call(_, args) if args.iter().any(&is_sought));
        matches!(&self.end, End::Return(results) if results.iter().any(&is_sought))
            || self.events.iter().any(passes)
    }

    /// Describes the outcome in words. `results` formats the returned values.
    pub(crate) fn describe(&self, results: impl FnOnce(&[Datum]) -> String) -> String {
        let event = |(position, event): (usize, &Event)| {
            let (contract, mut text) = (self.footnotes.contract(position), event.to_string());
            let promises = contract.arguments.iter().fold(contract.whole, |all, &one| all | one);
            text.extend((!promises.is_empty()).then(|| format!(" as {promises}")));
            text.extend(self.footnotes.view(position).describe().map(|it| format!(" with {it}")));
            text
        };
        let mut parts: Vec<_> = self.events.iter().enumerate().map(event).collect();
        parts.extend(self.stored.describe().map(|bytes| format!("stores {bytes}")));
        parts.push(match &self.end {
            End::Return(scalars) if !scalars.is_empty() && parts.is_empty() => results(scalars),
            End::Return(scalars) if !scalars.is_empty() => format!("returns {}", results(scalars)),
            end => end.to_string(),
        });
        parts.join(", then ")
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.describe(|results| comma_list(results)))
    }
}

impl fmt::Display for Event {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Event::Write(Stream::Stdout, bytes) => {
                write!(out, "prints \"{}\"", bytes.escape_ascii())
            }
            Event::Write(Stream::Stderr, bytes) => {
                write!(out, "prints \"{}\" to standard error", bytes.escape_ascii())
            }
            Event::Call(name, args) => {
                write!(out, "calls @{}({})", name.escape_debug(), comma_list(args))
            }
        }
    }
}

impl fmt::Display for End {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            End::Return(results) if results.is_empty() => out.write_str("returns"),
            End::Return(results) => write!(out, "returns {}", comma_list(results)),
            End::Trap(trap) => write!(out, "{trap}"),
            End::Abort => out.write_str("aborts"),
            End::Exit(status) => write!(out, "exits with status {status}"),
            End::Forever => out.write_str("runs for ever"),
            End::Undefined(stop) => write!(out, "undefined behavior: {}", stop.why),
            End::Limit(stop) | End::Unsupported(stop) => out.write_str(&stop.why),
        }
    }
}

impl fmt::Display for Trap {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.file.is_empty() {
            write!(out, "{}:{}:{}: ", self.file, self.line, self.column)?;
        }
        write!(out, "trap: {}", self.kind)
    }
}
