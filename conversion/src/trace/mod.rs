//! Views of a conversion's [`Event`]s: indented text, JSON, a page to step through, and DOT.
//!
//! ```
//! use pebble_conversion::trace::{Format, Trace};
//! use pebble_conversion::{Conversion, ConversionTarget, Mode};
//! use pebble_ir::{Context, Module};
//!
//! let mut module = Module::new(Context::new([]));
//! let roots = [module.root()];
//! let mut trace = Trace::new(Format::Text, Vec::new());
//! let conversion = Conversion::new(Mode::Full, ConversionTarget::new(), Vec::new());
//! conversion.run_on(&mut module, &roots, Some(&mut trace)).unwrap();
//! let text = String::from_utf8(trace.finish().unwrap()).unwrap();
//! assert!(text.contains("'builtin.module' is legal"));
//! ```

mod document;
mod dot;
mod html;
mod listing;
mod names;
mod recorder;
mod text;

use std::io::{self, Write};

use pebble_ir::{Module, Op, Traits};
use rustc_hash::FxHashSet;

pub(crate) use self::names::position;
use self::recorder::Recorder;
use self::text::Narrator;
use crate::{Event, Listener};

/// What a [`Trace`] writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// The tree of attempts as indented lines, written while the conversion runs.
    Text,
    /// Every step as one JSON document, which states the version of its format.
    Json,
    /// One self-contained page that steps through the first 5,000 steps.
    Html,
    /// The legalization graph of each conversion, for Graphviz.
    Dot,
}

/// A [`Listener`] that writes what it hears of any number of conversions.
pub struct Trace<W> {
    out: W,
    view: View,
    focus: Option<Focus>,
    has_heard: bool,
    /// The first failure to write.
    status: io::Result<()>,
}

enum View {
    Text(Narrator),
    Json(Recorder),
    Html(Recorder),
    /// The graph written last. The three conversions of `mode=compare` share one.
    Dot(Vec<u8>),
}

impl<W: Write> Trace<W> {
    /// A trace that goes to `out`, which is best buffered.
    pub fn new(format: Format, out: W) -> Trace<W> {
        let view = match format {
            Format::Text => View::Text(Narrator::default()),
            Format::Json => View::Json(Recorder::new(usize::MAX)),
            Format::Html => View::Html(Recorder::new(recorder::MOST_LISTED_STEPS)),
            Format::Dot => View::Dot(Vec::new()),
        };
        Trace { out, view, focus: None, has_heard: false, status: Ok(()) }
    }

    /// Cuts a JSON trace after 5,000 steps, as a page always is.
    #[must_use]
    pub fn cut(mut self) -> Trace<W> {
        if let View::Json(recorder) = &mut self.view {
            *recorder = Recorder::new(recorder::MOST_LISTED_STEPS);
        }
        self
    }

    /// Keeps only what happens to the function called `name`, with or without its `@`.
    #[must_use]
    pub fn function(mut self, name: &str) -> Trace<W> {
        let name = name.strip_prefix('@').unwrap_or(name).to_owned();
        self.focus = Some(Focus { name, ..Focus::default() });
        self
    }

    /// Writes what is left, and gives back the writer. It fails if any write did, or if no
    /// conversion met the function that was asked for.
    pub fn finish(mut self) -> io::Result<W> {
        self.status?;
        match self.view {
            View::Json(recorder) => {
                serde_json::to_writer(&mut self.out, &recorder.finish())?;
                writeln!(self.out)?;
            }
            View::Html(recorder) => html::write(&mut self.out, &recorder.finish())?,
            View::Text(_) if !self.has_heard => writeln!(self.out, "no conversion ran")?,
            View::Dot(_) if !self.has_heard => writeln!(self.out, "// no conversion ran")?,
            View::Text(_) | View::Dot(_) => {}
        }
        self.out.flush()?;
        match self.focus.filter(|focus| !focus.was_found) {
            Some(Focus { name, .. }) => {
                let message = format!("no conversion met a function called @{name}");
                Err(io::Error::new(io::ErrorKind::NotFound, message))
            }
            None => Ok(self.out),
        }
    }

    fn show(&mut self, module: &Module, event: Event<'_>) -> io::Result<()> {
        let functions = self.focus.as_ref().map(|focus| &focus.functions[..]);
        match (&mut self.view, event) {
            (View::Text(narrator), _) => narrator.tell(&mut self.out, module, event)?,
            (View::Json(recorder) | View::Html(recorder), _) => {
                recorder.record(module, event, functions)
            }
            (View::Dot(last), Event::Started { conversion, .. }) => {
                let previous = std::mem::take(last);
                dot::write(last, &conversion.graph())?;
                if *last != previous {
                    self.out.write_all(last)?;
                }
            }
            (View::Dot(_), _) => {}
        }
        // What the caller prints next, such as the conversion's errors, comes after its trace.
        if matches!(event, Event::Finished { .. }) { self.out.flush() } else { Ok(()) }
    }
}

impl<W: Write> Listener for Trace<W> {
    fn event(&mut self, module: &Module, event: Event<'_>) {
        self.has_heard = true;
        if self.status.is_err() {
            return;
        }
        self.status = match (&mut self.focus, event) {
            (Some(focus), Event::Started { conversion, worklist }) => {
                let worklist = &focus.start(module, worklist);
                if worklist.is_empty() {
                    return;
                }
                self.show(module, Event::Started { conversion, worklist })
            }
            (focus, _) => {
                if focus.as_mut().is_some_and(|focus| !focus.admits(module, event)) {
                    return;
                }
                self.show(module, event)
            }
        };
    }
}

/// Picks out the events about one function.
#[derive(Default)]
struct Focus {
    name: String,
    was_found: bool,
    /// The function, after those that patterns have made to replace it.
    functions: Vec<Op>,
    /// The function and all that it held when the conversion began.
    members: FxHashSet<Op>,
    /// How many operations are entered, and whether the outermost is a member.
    depth: usize,
    is_inside: bool,
}

impl Focus {
    fn is_function(&self, module: &Module, op: Op) -> bool {
        module.is_live(op)
            && module.has_traits(op, Traits::FUNCTION)
            && module.symbol_name(op).is_some_and(|name| module.bytes(name) == self.name.as_bytes())
    }

    /// Gives the part of `worklist` that is in the function.
    fn start(&mut self, module: &Module, worklist: &[Op]) -> Vec<Op> {
        self.functions =
            worklist.iter().copied().filter(|&op| self.is_function(module, op)).collect();
        self.members = self.functions.iter().flat_map(|&function| module.walk(function)).collect();
        self.was_found |= !self.functions.is_empty();
        worklist.iter().copied().filter(|op| self.members.contains(op)).collect()
    }

    fn admits(&mut self, module: &Module, event: Event<'_>) -> bool {
        match event {
            Event::Entered { op, .. } => {
                if self.depth == 0 {
                    self.is_inside = self.members.contains(&op);
                }
                self.depth += 1;
            }
            Event::Left { .. } => self.depth -= 1,
            Event::Rewrote { created, .. } if self.is_inside => {
                let made: Vec<Op> =
                    created.iter().copied().filter(|&op| self.is_function(module, op)).collect();
                self.functions.splice(0..0, made);
            }
            Event::CastRemains { op, .. } => {
                return module.ancestors(op).any(|outer| self.functions.contains(&outer));
            }
            Event::Finished { .. } => return !self.members.is_empty(),
            _ => {}
        }
        self.is_inside
    }
}
