//! The command line of `pebblec`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use clap::{Parser, Subcommand, ValueEnum};
use pebble_opt::files::{self, OutputFile};
use pebble_opt::ir::text::{self, PrintOptions};
use pebble_opt::ir::{Context, Diagnostic, Location, Module};
use pebble_opt::lowering::export::{self, LineTables};
use pebble_opt::lowering::{lower, runtime};
use pebble_opt::native::Compiler;

/// Compiles a .pbl file to an executable, prints one of its stages, or runs it.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
struct Arguments {
    #[command(subcommand)]
    action: Option<Action>,
    /// The program
    #[arg(required = true)]
    file: Option<PathBuf>,
    /// Print this stage instead of building an executable
    #[arg(long, value_name = "STAGE")]
    emit: Option<Stage>,
    /// Where to write the executable, or the stage
    #[arg(short, value_name = "FILE", required_unless_present = "emit")]
    output: Option<PathBuf>,
    /// Inline, promote variables to values, propagate constants and hoist code out of loops
    #[arg(short = 'O')]
    optimize: bool,
    /// Write line tables for a debugger; LLVM then optimizes only under -O
    #[arg(short = 'g')]
    debug: bool,
    /// Make an object file, and do not link
    #[arg(short = 'c', conflicts_with = "emit")]
    object: bool,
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

#[derive(Clone, Copy, PartialEq, PartialOrd, ValueEnum)]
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
    let Arguments { action, file, emit, output, optimize, debug, object } = arguments;
    if let Some(Action::Run { file, optimize }) = action {
        let mut module = load(context, &file)?;
        if optimize {
            pebblec::optimize(&mut module)?;
        }
        return pebble_opt::run_program(&module).map(ExitCode::from);
    }
    let file = file.expect("without a subcommand, clap requires a file");
    if output.as_deref().is_some_and(|output| files::are_same(output, &file)) {
        return Err(error("the output would overwrite the program"));
    }
    let mut module = load(context, &file)?;
    // Record the functions for the debugger before any are inlined and removed.
    let directory = std::env::current_dir().unwrap_or_default();
    let lines = debug.then(|| LineTables::new(&module).in_directory(directory.to_string_lossy()));
    if optimize {
        pebblec::optimize(&mut module)?;
    }
    if let (None, Some(path)) = (emit, &output) {
        let mut compiler = Compiler::new();
        if let Some(lines) = lines {
            compiler = compiler.line_tables(lines).optimize(optimize);
        }
        lower_to(&mut module, Stage::Llvm)?;
        let made = if object {
            compiler.object(&module, path)
        } else {
            compiler.executable(&module, path)
        };
        return made
            .map(|()| ExitCode::SUCCESS)
            .map_err(|it| it.note("`pebblec run` needs no other program"));
    }
    let stage = emit.expect("without an output, clap requires a stage");
    lower_to(&mut module, stage)?;
    let text = match (stage, lines) {
        (Stage::Pir, _) => text::print_with(&module, &PrintOptions::new().debug_info(true)),
        (Stage::LlvmDialect, _) => {
            text::print_with(&module, &PrintOptions::new().debug_info(debug))
        }
        (Stage::Llvm, Some(lines)) => export::to_llvm_ir_with_lines(&module, &lines)?,
        (Stage::Llvm, None) => export::to_llvm_ir(&module)?,
    };
    let written = match &output {
        Some(path) => write_file(path, text.as_bytes()),
        None => io::stdout().write_all(text.as_bytes()),
    };
    match written {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => Err(error(format!(
            "cannot write '{}': {cause}",
            output.unwrap_or("-".into()).display()
        ))),
        _ => Ok(ExitCode::SUCCESS),
    }
}

fn load(context: &Arc<Context>, path: &Path) -> Result<Module, Diagnostic> {
    let name = path.display().to_string();
    let text = std::fs::read_to_string(path)
        .map_err(|cause| error(format!("cannot read '{name}': {cause}")))?;
    pebblec::compile(context, &name, &text)
}

fn lower_to(module: &mut Module, stage: Stage) -> Result<(), Diagnostic> {
    if stage >= Stage::LlvmDialect {
        lower(module).map_err(|failure| failure.diagnostics(module).remove(0))?;
    }
    if stage == Stage::Llvm { runtime::link(module) } else { Ok(()) }
}

fn write_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = OutputFile::create(path)?;
    file.write_all(bytes)?;
    file.commit()
}

fn error(message: impl Into<String>) -> Diagnostic {
    Diagnostic::error(Location::UNKNOWN, message)
}
