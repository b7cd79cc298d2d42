//! The text format, through the library. `tests/filetests/syntax` compares it with `mlir-opt`.

mod definitions;
mod errors;
mod files;
mod limits;
mod mutations;
mod printing;
mod reference;
mod round_trip;

use std::sync::Arc;

use pebble_opt::ir::text::{self, ParseOptions, PrintOptions};
use pebble_opt::ir::{Context, Diagnostic, Module};

const OPEN: ParseOptions<'static> = ParseOptions::new().allow_unregistered(true);
const GENERIC: PrintOptions = PrintOptions::new().generic(true);

fn context() -> Arc<Context> {
    Context::new(pebble_opt::dialects::all())
}

/// Reads `source`, in which other dialects may appear.
#[track_caller]
fn read(source: &str) -> Module {
    let context = context();
    text::parse_with(&context, source, &OPEN)
        .unwrap_or_else(|error| panic!("{}", error.render(&context)))
}

/// `line:column: message` for the error in `source`.
#[track_caller]
fn refusal(source: &str, options: &ParseOptions<'_>) -> String {
    let context = context();
    let Err(Diagnostic { location, message, notes, .. }) =
        text::parse_with(&context, source, options)
    else {
        panic!("accepted: {source}")
    };
    let position = context.file_position(location).expect("an error has a position");
    let notes: String = notes.iter().map(|(_, note)| format!(" | {note}")).collect();
    format!("{}:{}: {message}{notes}", position.line, position.column)
}

/// An operation that holds `attr`.
fn holding(attr: &str) -> String {
    format!("\"t.op\"() {{a = {attr}}} : () -> ()")
}

/// Each part of each file test, valid or not.
fn samples() -> Vec<String> {
    let entries = walkdir::WalkDir::new("tests/filetests").sort_by_file_name().into_iter();
    let paths = entries.map(|entry| entry.expect("the folder can be read").into_path());
    let files = paths.filter(|path| path.extension().is_some_and(|extension| extension == "mlir"));
    let mut samples = Vec::new();
    for text in files.map(|path| std::fs::read_to_string(path).expect("a test is UTF-8")) {
        let is_code = |line: &&str| !line.trim_start().starts_with("//");
        let code = |part: &str| part.lines().filter(is_code).collect::<Vec<_>>().join("\n");
        samples.extend(text.split("// -----").map(code));
    }
    samples
}
