//! The command line of `pebblec`.

mod native;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use clap::{Parser, Subcommand, ValueEnum};
use pebble_opt::files::{self, OutputFile};
use pebble_opt::ir::text::{self, PrintOptions};
use pebble_opt::ir::{Context, Diagnostic, Location, Module};
use pebble_opt::lowering::{export, lower, runtime};

/// Compiles a .pbl file to an executable, prints one of its stages, or runs it.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
struct Arguments {
    #[command(subcommand)]
    action: Option<Action>,
    /// The program
    #[arg(required = true)]
    file: Option<PathBuf>,
    /// Print this stage, and build nothing
    #[arg(long, value_name = "STAGE")]
    emit: Option<Stage>,
    /// Where to write the executable, or the stage
    #[arg(short, value_name = "FILE", required_unless_present = "emit")]
    output: Option<PathBuf>,
    /// Inline, promote variables to values, propagate constants and hoist code out of loops
    #[arg(short = 'O')]
    optimize: bool,
}

#[derive(Subcommand)]
enum Action {
    /// Interpret a program
    Run {
        /// The program
        file: PathBuf,
        /// Optimize it first
        #[arg(short = 'O')]
        optimize: bool,
    },
}

#[derive(Clone, Copy, ValueEnum)]
enum Stage {
    /// PIR, with source positions
    Pir,
    /// The llvm dialect
    LlvmDialect,
    /// LLVM IR, with the runtime and `main`
    Llvm,
}

fn main() -> ExitCode {
    let context = pebble_opt::registry().context();
    dispatch(&context, Arguments::parse()).unwrap_or_else(|error| {
        let _ = io::stderr().write_all(error.render(&context).as_bytes());
        ExitCode::FAILURE
    })
}

fn dispatch(context: &Arc<Context>, arguments: Arguments) -> Result<ExitCode, Diagnostic> {
    let Arguments { action, file, emit, output, optimize } = arguments;
    if let Some(Action::Run { file, optimize }) = action {
        return pebble_opt::run_program(&load(context, &file, optimize)?).map(ExitCode::from);
    }
    let file = file.expect("without a subcommand, clap requires a file");
    if output.as_deref().is_some_and(|output| files::are_same(output, &file)) {
        return Err(error("the output would overwrite the program"));
    }
    let text = stage(load(context, &file, optimize)?, emit.unwrap_or(Stage::Llvm))?;
    let written = match (emit, &output) {
        (None, Some(executable)) => native::build(&text)
            .and_then(|bytes| write_file(executable, &bytes))
            .and_then(|()| native::make_executable(executable)),
        (Some(_), Some(path)) => write_file(path, text.as_bytes()),
        (_, None) => io::stdout().write_all(text.as_bytes()),
    };
    match written {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(error(format!("cannot make '{}': {cause}", output.unwrap_or("-".into()).display())))
        }
        _ => Ok(ExitCode::SUCCESS),
    }
}

fn load(context: &Arc<Context>, path: &Path, optimize: bool) -> Result<Module, Diagnostic> {
    let name = path.display().to_string();
    let text = std::fs::read_to_string(path)
        .map_err(|cause| error(format!("cannot read '{name}': {cause}")))?;
    let mut module = pebblec::compile(context, &name, &text)?;
    if optimize {
        pebblec::optimize(&mut module)?;
    }
    Ok(module)
}

fn stage(mut module: Module, stage: Stage) -> Result<String, Diagnostic> {
    if let Stage::Pir = stage {
        return Ok(text::print_with(&module, &PrintOptions::new().debug_info(true)));
    }
    lower(&mut module).map_err(|failure| failure.diagnostics(&module).remove(0))?;
    if let Stage::LlvmDialect = stage {
        return Ok(module.to_string());
    }
    runtime::link(&mut module)?;
    export::to_llvm_ir(&module)
}

fn write_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = OutputFile::create(path)?;
    file.write_all(bytes)?;
    file.commit()
}

fn error(message: impl Into<String>) -> Diagnostic {
    Diagnostic::error(Location::UNKNOWN, message)
}
