//! Traces of the [`Event`]s of conversions and other passes: as indented text, JSON, an interactive
//! HTML page or DOT.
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
mod focus;
mod html;
mod listing;
mod names;
mod recorder;
mod recording;
mod replay;
mod rows;
mod text;

use std::io::{self, Write};

use pebble_ir::{Context, Diagnostic, Module, Op};

use self::focus::Focus;
use self::recorder::Recorder;
use self::replay::ReplayWriter;
use self::text::Narrator;
use crate::{Event, Listener};

/// The output format of a [`Trace`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// The tree of attempts as indented lines, written while the conversion runs.
    Text,
    /// Every step as one JSON document, which states the version of its format.
    Json,
    /// A self-contained HTML page for stepping through the trace. After about 50,000 steps it keeps
    /// only the failures and the end of each pass.
    Html,
    /// The legalization graph of each conversion, for Graphviz.
    Dot,
    /// Each step with the edits of its pattern, as JSON, for the Lean model in `proof/` to replay.
    Replay,
}

/// A [`Listener`] that writes the events of any number of conversions and other passes.
pub struct Trace<W> {
    out: W,
    view: View,
    focus: Option<Focus>,
    has_heard: bool,
    /// Whether the last pass failed, in which case its errors are already in the trace.
    has_failed_pass: bool,
    /// The first write error.
    status: io::Result<()>,
}

enum View {
    Text(Box<Narrator>),
    Json(Recorder),
    Html(Recorder),
    /// The graph written last. The three conversions of `mode=compare` share one.
    Dot(Vec<u8>),
    Replay(ReplayWriter),
}

impl<W: Write> Trace<W> {
    /// Creates a trace that writes to `out`, which should be buffered.
    pub fn new(format: Format, out: W) -> Trace<W> {
        let view = match format {
            Format::Text => View::Text(Box::default()),
            Format::Json => View::Json(Recorder::new(false)),
            Format::Html => View::Html(Recorder::new(true)),
            Format::Dot => View::Dot(Vec::new()),
            Format::Replay => View::Replay(ReplayWriter::default()),
        };
        Trace { out, view, focus: None, has_heard: false, has_failed_pass: false, status: Ok(()) }
    }

    /// Limits the length of a JSON trace in the same way as [`Format::Html`].
    #[must_use]
    pub fn cut(mut self) -> Trace<W> {
        if let View::Json(recorder) = &mut self.view {
            *recorder = Recorder::new(true);
        }
        self
    }

    /// Restricts the trace to the function called `name`. The leading `@` is optional.
    #[must_use]
    pub fn function(mut self, name: &str) -> Trace<W> {
        self.focus = Some(Focus::new(name.strip_prefix('@').unwrap_or(name)));
        self
    }

    /// Records the `errors` that ended a run. The HTML and JSON formats then also include errors
    /// that did not come from a pass, such as the parser's or the verifier's.
    pub fn report(&mut self, context: &Context, errors: &[Diagnostic]) {
        if let (View::Json(recorder) | View::Html(recorder), false) =
            (&mut self.view, std::mem::take(&mut self.has_failed_pass))
        {
            recorder.errors.extend(errors.iter().map(|error| error.render(context)));
        }
    }

    /// Writes the rest of the trace, and returns the writer. Fails if any write failed, or if no
    /// pass saw the requested function.
    pub fn finish(mut self) -> io::Result<W> {
        self.status?;
        match self.view {
            View::Json(recorder) => {
                serde_json::to_writer(&mut self.out, &recorder.finish())?;
                writeln!(self.out)?;
            }
            View::Replay(writer) => writer.write(&mut self.out)?,
            View::Html(recorder) => html::write(&mut self.out, &recorder.finish())?,
            View::Text(_) if !self.has_heard => writeln!(self.out, "no conversion ran")?,
            View::Dot(last) if last.is_empty() => writeln!(self.out, "// no conversion ran")?,
            View::Text(_) | View::Dot(_) => {}
        }
        self.out.flush()?;
        match self.focus.and_then(|focus| focus.complaint()) {
            Some(message) => Err(io::Error::new(io::ErrorKind::NotFound, message)),
            None => Ok(self.out),
        }
    }

    fn show(&mut self, module: &Module, event: Event<'_>) -> io::Result<()> {
        let whole = [module.root()];
        let roots = self.focus.as_ref().map_or(&whole[..], Focus::functions);
        match (&mut self.view, event) {
            (View::Replay(writer), _) => writer.record(module, event),
            (View::Text(narrator), _) => narrator.tell(&mut self.out, module, event, roots)?,
            (View::Json(recorder) | View::Html(recorder), _) => {
                recorder.record(module, event, roots)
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
        // Flush, so that the caller's next output, such as the conversion's errors, follows the
        // trace.
        if matches!(event, Event::Finished { .. } | Event::PassFinished { .. }) {
            self.out.flush()
        } else {
            Ok(())
        }
    }
}

impl<W: Write> Listener for Trace<W> {
    fn event(&mut self, module: &Module, event: Event<'_>) {
        self.has_heard = true;
        if let Event::PassFinished { errors } = event {
            self.has_failed_pass = !errors.is_empty();
        }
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

/// Returns the position of `op` as `LINE:COLUMN`.
pub(crate) fn position(module: &Module, op: Op) -> Option<String> {
    let position = module.file_position(module.location(op)).filter(|at| at.line > 0)?;
    Some(format!("{}:{}", position.line, position.column))
}
