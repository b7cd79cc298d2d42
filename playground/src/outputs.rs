//! The outputs that the page shows: the transformed IR, the trace, the LLVM IR and what the program
//! prints.

use pebble_conversion::trace::{Format, Trace};
use pebble_ir::{Context, Diagnostic, Location, Severity, text};
use pebble_lowering::{export, registry};
use pebble_refine::{End, Limits, Routine};
use serde::Serialize;

use crate::Program;
use crate::pipeline::{self, Finished};

const MOST_STEPS: u64 = 200_000_000;
const MOST_MEMORY: u64 = 256 << 20;
const MOST_PRINTED: usize = 100_000;

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Text,
    Table,
    Errors,
}

#[derive(Serialize)]
pub(crate) struct Output {
    kind: Kind,
    text: String,
    /// How the program ended, if it was run.
    ending: Option<String>,
    diagnostics: Vec<Mark>,
    /// The flags that `pebble-opt` needs, besides the passes, to produce this output.
    flags: Vec<&'static str>,
}

/// A diagnostic that an editor shows at its location. The column counts bytes.
#[derive(Serialize)]
struct Mark {
    file: String,
    line: u32,
    column: u32,
    is_error: bool,
    message: String,
}

pub(crate) fn convert(program: &Program) -> Output {
    after_passes(program, |Finished { before, after, table, .. }, output| {
        let result = text::print(&after);
        (output.kind, output.text) = match !table.is_empty() && result == text::print(&before) {
            true => (Kind::Table, table),
            false => (Kind::Text, table + &result),
        };
        Ok(())
    })
}

/// The JSON trace.
pub(crate) fn trace(program: &Program) -> Vec<u8> {
    let context = registry().context();
    let mut trace = Trace::new(Format::Json, Vec::new()).cut();
    if let Err(errors) = pipeline::run(&context, program, Some(&mut trace)) {
        trace.report(&context, &errors);
    }
    trace.finish().expect("writing to memory succeeds")
}

/// Exports the result as LLVM IR. Ops that the passes did not lower are lowered first.
pub(crate) fn export(program: &Program) -> Output {
    after_passes(program, |Finished { after: mut module, environment, .. }, output| {
        let is_lowered = |op| op == module.root() || module.name_of(op).starts_with("llvm.");
        if !module.walk(module.root()).all(is_lowered) {
            output.flags.push("--convert-pebble-to-llvm");
            let types = pebble_lowering::llvm_types(environment.index_width);
            let lowered = pebble_lowering::to_llvm(&types).run(&mut module);
            lowered.map_err(|error| error.diagnostics(&module))?;
        }
        output.flags.push("--emit=llvm");
        output.text = export::to_llvm_ir(&module).map_err(|error| vec![error])?;
        Ok(())
    })
}

/// Interprets the result, as `pebble-run` does.
pub(crate) fn interpret(program: &Program) -> Output {
    after_passes(program, |finished, output| {
        call(&finished, program.call.trim(), output).map_err(|error| vec![error])
    })
}

fn call(finished: &Finished, call: &str, output: &mut Output) -> Result<(), Diagnostic> {
    let module = &finished.after;
    let error = |message: &str| Diagnostic::error(Location::UNKNOWN, message);
    let is_loaders =
        |op| matches!(module.name_of(op), "llvm.mlir.global_ctors" | "llvm.mlir.global_dtors");
    if module.ops(module.body()).any(is_loaders) {
        return Err(error("this page runs no constructors or destructors; pebble-run does"));
    }
    let (name, arguments) = match call.rsplit_once('(') {
        Some((name, rest)) => (name.trim_end(), rest.strip_suffix(')')),
        None => (if call.is_empty() { "pebble_main" } else { call }, Some("")),
    };
    let arguments = arguments.ok_or_else(|| error("a call takes the form f(3, 4)"))?;
    let routine = Routine::named(module, name.trim_start_matches('@'), finished.environment)
        .map_err(|error| {
            error.note("to run another function, write a call such as f(3, 4) above")
        })?;
    let arguments =
        routine.function().map_or(Ok(Vec::new()), |_| routine.parse_arguments(arguments));
    let arguments = arguments.map_err(|why| error(&why))?;
    let mut limits = Limits::steps(MOST_STEPS);
    limits.memory = MOST_MEMORY;
    let mut printed = Vec::new();
    let end = routine.run_to(&arguments, &limits, &mut |_, bytes| {
        printed.extend_from_slice(bytes);
        printed.len() <= MOST_PRINTED
    });
    output.text = String::from_utf8_lossy(&printed).into_owned();
    match &end {
        _ if printed.len() > MOST_PRINTED => {
            return Err(error(&format!(
                "the page stops a program that prints more than {MOST_PRINTED} bytes"
            )));
        }
        End::Return(results) if !call.is_empty() => {
            output.text.extend(routine.show_results(results).into_iter().map(|it| it + "\n"));
            output.ending = Some("returns".to_owned());
            return Ok(());
        }
        End::Undefined(stop) | End::Limit(stop) | End::Unsupported(stop) => {
            return Err(Diagnostic::error(module.location(stop.op), end.to_string()));
        }
        End::Trap(trap) => output.text += &format!("{trap}\n"),
        _ => {}
    }
    output.ending = Some(end.status().map_or(end.to_string(), |it| format!("exit status {it}")));
    Ok(())
}

/// Runs the passes, and then `finish` on their result. Errors are appended to the output text.
fn after_passes(
    program: &Program,
    finish: impl FnOnce(Finished, &mut Output) -> Result<(), Vec<Diagnostic>>,
) -> Output {
    let context = registry().context();
    let (text, ending, diagnostics, flags) = Default::default();
    let mut output = Output { kind: Kind::Text, text, ending, diagnostics, flags };
    let parses =
        |allow_unregistered| pipeline::parse(&context, &program.ir, allow_unregistered).is_ok();
    if !parses(false) && parses(true) {
        output.flags.push("--allow-unregistered-dialect");
    }
    let result = pipeline::run(&context, program, None).and_then(|finished| {
        output.diagnostics.extend(finished.warnings.iter().map(|it| mark(&context, it)));
        finish(finished, &mut output)
    });
    for error in result.err().unwrap_or_default() {
        output.kind = Kind::Errors;
        output.text += &error.render(&context);
        output.diagnostics.push(mark(&context, &error));
    }
    output
}

fn mark(context: &Context, diagnostic: &Diagnostic) -> Mark {
    let at = context.file_position(diagnostic.location);
    let notes = diagnostic.notes.iter().filter(|note| note.0.is_none()).map(|note| &*note.1);
    Mark {
        file: at.map_or(String::new(), |at| context.text(at.file).into()),
        line: at.map_or(0, |at| at.line),
        column: at.map_or(0, |at| at.column),
        is_error: diagnostic.severity == Severity::Error,
        message: [&*diagnostic.message].into_iter().chain(notes).collect::<Vec<_>>().join("\n"),
    }
}
