//! Code shared by the command-line tools: reading arguments and files, and writing results and
//! errors.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::Arc;

use clap::{ArgMatches, Command};
use pebble_ir::text::{self, ParseOptions};
use pebble_ir::{Context, Diagnostic, Location, Module};
use pebble_lowering::import;

use crate::files::OutputFile;

/// The text of a file, and the name that diagnostics use for it.
pub(crate) struct Input {
    pub(crate) name: String,
    pub(crate) text: String,
}

impl Input {
    /// Reads `path`, or standard input for `-`.
    pub(crate) fn read(context: &Context, path: &Path) -> Result<Input, Diagnostic> {
        let (name, bytes) = if is_standard_stream(path) {
            let mut bytes = Vec::new();
            ("<stdin>".to_owned(), io::stdin().read_to_end(&mut bytes).map(|_| bytes))
        } else {
            (path.display().to_string(), std::fs::read(path))
        };
        let bytes = bytes.map_err(|cause| error(format!("cannot read '{name}': {cause}")))?;
        let text = text::decode(bytes).map_err(|fault| {
            let (line, column) = fault.position();
            Diagnostic::error(context.file_location(&name, line, column), fault.to_string())
        })?;
        Ok(Input { name, text })
    }

    /// Parses and verifies the input. It is read as MLIR text unless it [is LLVM IR](is_llvm_ir).
    pub(crate) fn module(
        self,
        context: &Arc<Context>,
        allow_unregistered: bool,
    ) -> Result<Module, Diagnostic> {
        if is_llvm_ir(Path::new(&self.name), &self.text) {
            return import::from_llvm_ir(context, &self.name, self.text);
        }
        let options =
            ParseOptions::new().file_name(&self.name).allow_unregistered(allow_unregistered);
        text::parse_with(context, self.text, &options)
    }
}

/// Whether the file name ends in `.ll`, or the text starts like the output of `clang`, `opt` or
/// `--emit=llvm`, which MLIR text never does.
pub(crate) fn is_llvm_ir(path: &Path, text: &str) -> bool {
    path.extension().is_some_and(|extension| extension == "ll")
        || ["; ModuleID", "target datalayout", "target triple"]
            .iter()
            .any(|it| text.starts_with(it))
}

pub(crate) fn is_standard_stream(path: &Path) -> bool {
    path == Path::new("-")
}

/// Where a result or a trace goes.
pub(crate) enum Output {
    Stream(Box<dyn Write>),
    File(OutputFile),
}

impl Output {
    /// Opens `path` for writing, or standard output for `-`.
    pub(crate) fn open(path: &Path) -> Result<Output, Diagnostic> {
        if is_standard_stream(path) {
            return Ok(Output::Stream(Box::new(io::stdout())));
        }
        OutputFile::create(path).map(Output::File).map_err(|cause| cannot_write(path, &cause))
    }

    /// Completes the output. Until this is called, a file keeps its old contents.
    pub(crate) fn finish(self) -> io::Result<()> {
        match self {
            Output::Stream(mut stream) => stream.flush(),
            Output::File(file) => file.commit(),
        }
    }

    fn writer(&mut self) -> &mut dyn Write {
        match self {
            Output::Stream(stream) => stream,
            Output::File(file) => file,
        }
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer().flush()
    }
}

/// Calls `write` to fill `path`, or standard output for `-`. A broken pipe is not an error.
pub(crate) fn write_to(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Diagnostic> {
    let mut out = Output::open(path)?;
    match write(&mut out).and_then(|()| out.finish()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => Err(cannot_write(path, &cause)),
        _ => Ok(()),
    }
}

fn cannot_write(path: &Path, cause: &io::Error) -> Diagnostic {
    error(format!("cannot write '{}': {cause}", path.display()))
}

/// Writes `text` to standard output.
pub(crate) fn print(text: &str) -> Result<(), Diagnostic> {
    write_to(Path::new("-"), |out| out.write_all(text.as_bytes()))
}

/// Writes `text` to standard error. Unlike `eprint!`, it does not panic if that is closed.
pub(crate) fn log(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}

/// Writes `diagnostics` to standard error, each with its source line.
pub(crate) fn report<'a>(context: &Context, diagnostics: impl IntoIterator<Item = &'a Diagnostic>) {
    diagnostics.into_iter().for_each(|diagnostic| log(&diagnostic.render(context)));
}

/// Creates an error without a source location.
pub(crate) fn error(message: impl Into<String>) -> Diagnostic {
    Diagnostic::error(Location::UNKNOWN, message)
}

/// Reads `arguments` as LLVM's tools do: a long flag takes one dash or two, and a switch may be
/// given as `=true`, `=1`, `=false` or `=0`.
pub(crate) fn match_arguments(
    command: Command,
    arguments: impl IntoIterator<Item = OsString>,
) -> Result<ArgMatches, clap::Error> {
    let mut respelled = Vec::new();
    let mut arguments = arguments.into_iter();
    for argument in arguments.by_ref() {
        let is_last_flag = argument == "--";
        respelled.extend(respell(&command, argument));
        if is_last_flag {
            break;
        }
    }
    command.try_get_matches_from(respelled.into_iter().chain(arguments))
}

fn respell(command: &Command, argument: OsString) -> Option<OsString> {
    let Some(flag) = argument.to_str().and_then(|text| text.strip_prefix('-')) else {
        return Some(argument);
    };
    let flag = flag.strip_prefix('-').unwrap_or(flag);
    let (name, value) = flag.split_once('=').unwrap_or((flag, ""));
    let is_switch =
        |known: &clap::Arg| known.get_long() == Some(name) && !known.get_action().takes_values();
    match (name.len(), value) {
        (0, _) => Some(argument),
        (1, _) => Some(format!("-{flag}").into()),
        // A short flag with its number, as in `-j4`.
        _ if name.get(1..).is_some_and(|rest| rest.parse::<u32>().is_ok()) => Some(argument),
        (_, "0" | "false") if command.get_arguments().any(is_switch) => None,
        (_, "1" | "true") if command.get_arguments().any(is_switch) => {
            Some(format!("--{name}").into())
        }
        _ => Some(format!("--{flag}").into()),
    }
}
