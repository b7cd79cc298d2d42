//! `pebble-run` as a library, for building a tool that also has your own dialects.

mod constructors;

use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use clap::{CommandFactory, FromArgMatches, Parser};
use pebble_conversion::Registry;
use pebble_ir::meaning::{Environment, Stream};

use pebble_ir::{Context, Diagnostic, Module};
use pebble_lowering::runtime;
use pebble_refine::{Datum, End, Limits, Routine};

use crate::cli::{self, Input};

/// Interprets @pebble_main, at any stage of lowering, with the runtime built in.
#[derive(Parser)]
#[command(version, after_help = EXIT_STATUS)]
struct Flags {
    /// MLIR text, or LLVM IR if it ends in .ll; - is standard input
    #[arg(value_name = "FILE", default_value = "-", hide_default_value = true)]
    input: PathBuf,
    /// Call one function instead and print its results, as in 'f(3, poison, [1.5, nan])'
    #[arg(long, value_name = "CALL")]
    call: Option<String>,
    /// Stop after this many steps (one op takes a few)
    #[arg(long, value_name = "N")]
    max_steps: Option<u64>,
    /// Stop when calls nest deeper than this
    #[arg(long, value_name = "N", default_value_t = Limits::default().depth)]
    max_depth: usize,
    /// The bit width of index
    #[arg(long, value_name = "N", default_value_t = 64, value_parser = clap::value_parser!(u32).range(1..=64))]
    index_bitwidth: u32,
    /// Accept ops of unknown dialects in generic form; executing one is an error
    #[arg(long)]
    allow_unregistered_dialect: bool,
}

const EXIT_STATUS: &str =
    "Exit status: the low 8 bits of @pebble_main's result, or 0 with --call; 101 after a trap;
134 after an abort; 1 for bad input, undefined behavior or a limit.";

/// Runs a tool like `pebble-run` on this process's arguments. The tool is called `name`, and uses
/// `registry` instead of the default [`registry`](crate::registry).
pub fn run_main(name: &'static str, registry: &Registry) -> ExitCode {
    let matches = cli::match_arguments(Flags::command().name(name), std::env::args_os());
    let flags = match matches.and_then(|matches| Flags::from_arg_matches(&matches)) {
        Ok(flags) => flags,
        Err(message) => {
            let _ = message.print();
            return ExitCode::from(u8::from(message.use_stderr()));
        }
    };
    let context = registry.context();
    ExitCode::from(run(&flags, &context).unwrap_or_else(|error| {
        cli::report(&context, [&error]);
        1
    }))
}

/// Runs the input, and returns the exit status.
fn run(flags: &Flags, context: &Arc<Context>) -> Result<u8, Diagnostic> {
    let module =
        Input::read(context, &flags.input)?.module(context, flags.allow_unregistered_dialect)?;
    let mut environment = Environment::new(runtime::externals);
    environment.index_width = flags.index_bitwidth;
    let (routine, arguments) = entry(flags, &module, environment)?;
    let mut limits = Limits::steps(flags.max_steps.unwrap_or(u64::MAX));
    limits.depth = flags.max_depth;
    execute(&module, (&routine, environment), &arguments, &limits, flags.call.is_some())
}

/// Interprets `@pebble_main` as `pebble-run` does, writing to this process's standard output and
/// error, and returns its exit status. To run another function or to collect the output, use
/// [`Routine`].
pub fn run_program(module: &Module) -> Result<u8, Diagnostic> {
    let environment = Environment::new(runtime::externals);
    let main = Routine::named(module, "pebble_main", environment)?;
    execute(module, (&main, environment), &[], &Limits::default(), false)
}

fn execute(
    module: &Module,
    (routine, environment): (&Routine, Environment),
    arguments: &[Datum],
    limits: &Limits,
    prints_results: bool,
) -> Result<u8, Diagnostic> {
    let (copy, whole);
    let (module, program) = match constructors::surround(module, routine.op()) {
        Some((surrounded, name)) => {
            copy = surrounded;
            whole = Routine::named(&copy, &name, environment)?;
            (&copy, &whole)
        }
        None => (module, routine),
    };
    let mut output = Output::new();
    let end = program.run_to(arguments, limits, &mut |stream, bytes| output.write(stream, bytes));
    if !output.finish()? {
        return Ok(0);
    }
    match &end {
        End::Return(results) if prints_results => {
            let lines = routine.show_results(results).into_iter().map(|result| result + "\n");
            return cli::print(&lines.collect::<String>()).map(|()| 0);
        }
        End::Undefined(stop) | End::Limit(stop) | End::Unsupported(stop) => {
            return Err(Diagnostic::error(module.location(stop.op), end.to_string()));
        }
        End::Trap(trap) => cli::log(&format!("{trap}\n")),
        _ => {}
    }
    let no_status = || format!("@{} {end}, which does not give an exit status", routine.name());
    end.status().ok_or_else(|| Diagnostic::error(module.location(routine.op()), no_status()))
}

/// The function to run, and its arguments.
fn entry(
    flags: &Flags,
    module: &Module,
    environment: Environment,
) -> Result<(Routine, Vec<Datum>), Diagnostic> {
    let call = flags.call.as_deref().unwrap_or("pebble_main").trim();
    let (name, arguments) = match call.rsplit_once('(') {
        Some((name, rest)) => (name.trim_end(), rest.strip_suffix(')')),
        None => (call, Some("")),
    };
    let arguments = arguments
        .filter(|_| !name.is_empty())
        .ok_or_else(|| cli::error("--call takes the form 'f(3, 4)'"))?;
    let name = name.strip_prefix('@').unwrap_or(name);
    let routine = Routine::named(module, name, environment).map_err(|error| match flags.call {
        Some(_) => error,
        None => error.note("--call 'f(3, 4)' runs another function"),
    })?;
    // If the signature has no meaning, skip the arguments and let the run report the error.
    let arguments =
        routine.function().map_or(Ok(Vec::new()), |_| routine.parse_arguments(arguments));
    let arguments =
        arguments.map_err(|why| Diagnostic::error(module.location(routine.op()), why))?;
    Ok((routine, arguments))
}

/// The program's standard output and error, buffered as in C.
struct Output {
    stdout: Box<dyn Write>,
    failure: Option<io::Error>,
}

impl Output {
    fn new() -> Output {
        let stdout = io::stdout().lock();
        let stdout: Box<dyn Write> =
            if stdout.is_terminal() { Box::new(stdout) } else { Box::new(BufWriter::new(stdout)) };
        Output { stdout, failure: None }
    }

    /// Writes `bytes`, and returns whether the run should continue.
    fn write(&mut self, stream: Stream, bytes: &[u8]) -> bool {
        let written = match stream {
            Stream::Stdout => self.stdout.write_all(bytes),
            Stream::Stderr => self.stdout.flush().and_then(|()| io::stderr().write_all(bytes)),
        };
        self.failure = written.err();
        self.failure.is_none()
    }

    /// Flushes the output. Returns `false` if the reader closed the pipe early.
    fn finish(mut self) -> Result<bool, Diagnostic> {
        match self.failure.take().map_or_else(|| self.stdout.flush(), Err) {
            Ok(()) => Ok(true),
            Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => Ok(false),
            Err(cause) => Err(cli::error(format!("cannot write the program's output: {cause}"))),
        }
    }
}
