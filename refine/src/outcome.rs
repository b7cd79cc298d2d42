//! What one run does that can be observed.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use pebble_ir::Op;
use pebble_ir::meaning::code::Opaque;
use pebble_ir::meaning::{Promises, Stream};

use crate::datum::comma_list;
use crate::{Base, Datum};

pub(crate) const ADDRESS_IS_OBSERVED: &str = "the address of a pointer is observed";
pub(crate) const POINTER_FROM_INTEGER: &str = "a pointer is made from an integer";
pub(crate) const UNDEF_IS_OBSERVED: &str = "undef or uninitialized memory is observed";
pub(crate) const VARIADIC_ARGUMENTS: &str = "variadic arguments are read";
pub(crate) const FOREIGN_LIFETIME: &str =
    "the life of memory that the function did not make is changed";

/// The events of a run and how it ends.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Outcome {
    /// The events, in order.
    pub events: Vec<Event>,
    /// How the run ends.
    pub end: End,
    /// The bytes of globals and of the caller's buffers that differ on return; `None` is poison.
    pub(crate) stored: BTreeMap<(Base, u64), Option<u8>>,
    /// Why a check cannot rely on this outcome.
    pub(crate) doubt: Option<&'static str>,
    pub(crate) footnotes: Footnotes,
}

/// What only a check needs to know of a run.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Footnotes {
    /// What the calls among the events promise, by their positions, if anything.
    pub promises: BTreeMap<usize, Promises>,
    /// Each flag that allowed another value, with the exact one unless that was poison.
    pub permissions: BTreeSet<(&'static str, Option<u64>)>,
    /// Whether it went on with one of many values that it might have been given.
    pub is_obscured: bool,
    /// Whether it observed the address of a block, and so saw one layout of many.
    pub saw_address: bool,
    /// All that it passed through and that is not modelled. A counterexample cannot rest on that.
    pub opaque: BTreeSet<Opaque>,
}

impl Footnotes {
    fn promises(&self, position: usize) -> Promises {
        self.promises.get(&position).copied().unwrap_or_default()
    }

    /// Whether `target` takes no liberty that this source does not.
    fn permits(&self, target: &Footnotes) -> bool {
        let has = |flag, value| self.permissions.contains(&(flag, value));
        target
            .permissions
            .iter()
            .all(|&(flag, value)| value.is_none() || has(flag, value) || has(flag, None))
    }

    /// Why a difference between this source and `target` is no counterexample.
    pub fn caveat(&self, target: &Footnotes) -> Option<String> {
        // The target must be right in every layout, but the source might agree with it in another.
        if self.saw_address {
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
            (None, None) => ("the two differ, but pass through", self.opaque.first()?),
        };
        Some(format!("{what} '{}', which is not modelled", opaque.name.escape_debug()))
    }
}

/// Something that a run does on its way.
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
    /// A check fails.
    Trap(Trap),
    /// The program aborts.
    Abort,
    /// The program exits with this status.
    Exit(u8),
    /// The run comes back to a state that it was in, so it never ends.
    Forever,
    /// The behavior is undefined.
    Undefined(Stop),
    /// The run is cut off at one of its [`Limits`](crate::Limits).
    Limit(Stop),
    /// The run reaches something that has no meaning.
    Unsupported(Stop),
}

/// A failed check. It is displayed as the runtime writes it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Trap {
    /// What failed, such as `overflow`.
    pub kind: String,
    /// The file; empty where the position is not to be compared.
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
    /// The op, in the module that the [`Routine`](crate::Routine) was made from.
    pub op: Op,
}

impl End {
    /// The exit status of a process whose main function ends so, as a shell reports it.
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

    /// Whether a target may end in `other` where its source ends so. Undefined behavior is left to the caller.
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
    /// All the bytes written to `stream`.
    pub fn written(&self, stream: Stream) -> Vec<u8> {
        let writes = self.events.iter().filter_map(|event| match event {
            Event::Write(to, bytes) if *to == stream => Some(&bytes[..]),
            _ => None,
        });
        writes.collect::<Vec<_>>().concat()
    }

    /// The events that a target must begin with, if the behavior is undefined after them. That reaches
    /// back past the calls that are certain to return.
    pub(crate) fn events_before_undefined(&self) -> Option<&[Event]> {
        matches!(self.end, End::Undefined(_)).then_some(())?;
        let is_binding =
            |&position: &usize| !self.footnotes.promises(position).contains(Promises::INHERITED);
        Some(&self.events[..(0..self.events.len()).rfind(is_binding).map_or(0, |last| last + 1)])
    }

    /// Whether a target may have the outcome `other` where its source has this one.
    pub(crate) fn allows(&self, other: &Outcome) -> bool {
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
        let promises_no_more =
            self.footnotes.promises(position).contains(other.footnotes.promises(position));
        match (self.events.get(position), other.events.get(position)) {
            (Some(Event::Call(a, source)), Some(Event::Call(b, target))) => {
                a == b && all_allow(source, target) && promises_no_more
            }
            (source, target) => source == target,
        }
    }

    /// The same for events and memory alone.
    pub(crate) fn allows_effects(&self, other: &Outcome) -> bool {
        (0..self.events.len().max(other.events.len()))
            .all(|position| self.allows_event(other, position))
            && other.stored.keys().all(|at| self.stored.contains_key(at))
            && self
                .stored
                .iter()
                .all(|(at, byte)| byte.is_none() || other.stored.get(at) == Some(byte))
    }

    pub(crate) fn has_poison(&self) -> bool {
        self.shows(|scalar| *scalar == Datum::Poison) || self.stored.values().any(Option::is_none)
    }

    /// Whether it allows no outcome but itself.
    pub(crate) fn is_exact(&self) -> bool {
        !self.has_poison()
            && !self.shows(|scalar| matches!(scalar, Datum::Pointer(..)))
            && !matches!(self.end, End::Trap(_) | End::Undefined(_))
            && self.footnotes == Footnotes::default()
    }

    /// Whether such a scalar is returned, or passed to an unknown function.
    fn shows(&self, is_sought: impl Fn(&Datum) -> bool) -> bool {
        let passes =
            |event: &Event| matches!(event, Event::Call(_, args) if args.iter().any(&is_sought));
        matches!(&self.end, End::Return(results) if results.iter().any(&is_sought))
            || self.events.iter().any(passes)
    }

    /// The outcome in words, with `results` for the text of what is returned.
    pub(crate) fn describe(&self, results: impl FnOnce(&[Datum]) -> String) -> String {
        let event = |(position, event): (usize, &Event)| {
            let promises = self.footnotes.promises(position);
            let words =
                [(Promises::RETURNS, " as willreturn"), (Promises::NO_UNWIND, " as nounwind")];
            words
                .into_iter()
                .filter(|it| promises.contains(it.0))
                .fold(event.to_string(), |text, it| text + it.1)
        };
        let mut parts: Vec<_> = self.events.iter().enumerate().map(event).collect();
        if !self.stored.is_empty() {
            let bytes = self.stored.iter().map(|((base, offset), byte)| match byte {
                Some(byte) => format!("{base}[{offset}] = {byte:#04x}"),
                None => format!("{base}[{offset}] = poison"),
            });
            parts.push(format!("stores {}", comma_list(bytes)));
        }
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
