//! `--trace` and the flags that go with it.

use std::io::{self, BufWriter};
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use pebble_conversion::trace::{Format, Trace};
use pebble_ir::Diagnostic;

use crate::cli::{self, Output};

pub(super) type OpenTrace = Trace<BufWriter<Output>>;

#[derive(Args)]
pub(super) struct TraceFlags {
    /// Show each step of each pass: text, json, html, dot or replay
    #[arg(long, value_name = "FORM", num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "text", hide_possible_values = true)]
    trace: Option<Form>,
    /// Write the trace to this file (default standard error)
    #[arg(long, value_name = "FILE", requires = "trace")]
    pub(super) trace_file: Option<PathBuf>,
    /// Trace only this function
    #[arg(long, value_name = "NAME", requires = "trace")]
    trace_function: Option<String>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Form {
    Text,
    Json,
    Html,
    Dot,
    Replay,
}

impl TraceFlags {
    pub(super) fn open(&self) -> Result<Option<OpenTrace>, Diagnostic> {
        let format = match self.trace {
            None => return Ok(None),
            Some(Form::Text) => Format::Text,
            Some(Form::Json) => Format::Json,
            Some(Form::Html) => Format::Html,
            Some(Form::Dot) => Format::Dot,
            Some(Form::Replay) => Format::Replay,
        };
        let out = match &self.trace_file {
            None => Output::Stream(Box::new(io::stderr())),
            Some(path) => Output::open(path)?,
        };
        let trace = Trace::new(format, BufWriter::new(out));
        Ok(Some(self.trace_function.iter().fold(trace, |trace, name| trace.function(name))))
    }
}

/// Writes the rest of `trace`. A broken pipe is not an error.
pub(super) fn close(trace: OpenTrace) -> Result<(), Diagnostic> {
    match trace.finish().and_then(|out| out.into_inner()?.finish()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(cli::error(format!("cannot write the trace: {cause}")))
        }
        _ => Ok(()),
    }
}
