//! The command line, with a flag for each registered pass.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::builder::BoolishValueParser;
use clap::{Arg, ArgAction, CommandFactory, FromArgMatches, Parser, ValueEnum};
use pebble_conversion::{Grouping, Registry};
use pebble_ir::text::PrintOptions;

use super::tracing::TraceFlags;
use super::validation::ValidationFlags;
use crate::cli;

/// Reads MLIR, runs passes in the order given, and writes the result.
#[derive(Parser)]
#[command(version, args_override_self = true)]
pub(super) struct Flags {
    /// MLIR text, or LLVM IR if it ends in .ll; - is standard input
    #[arg(value_name = "FILE", default_value = "-", hide_default_value = true)]
    pub input: PathBuf,
    /// The output file, written only on success
    #[arg(short, value_name = "FILE", default_value = "-", hide_default_value = true)]
    pub output: PathBuf,
    /// Write MLIR (mlir) or LLVM IR (llvm)
    #[arg(
        long,
        value_name = "FORM",
        default_value = "mlir",
        hide_default_value = true,
        hide_possible_values = true
    )]
    pub emit: Emit,
    /// With --emit=llvm, write line tables for a debugger
    #[arg(short = 'g')]
    pub line_tables: bool,
    /// Add the runtime and main, to make a standalone program
    #[arg(long)]
    pub link_pebble_runtime: bool,
    /// Passes as text: 'builtin.module(func.func(cse))'
    #[arg(short, long, value_name = "TEXT")]
    pub pass_pipeline: Option<String>,
    /// The bit width of index, for every pass (default 64)
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=64))]
    pub index_bitwidth: Option<u32>,
    /// Accept ops of unknown dialects in generic form
    #[arg(long)]
    pub allow_unregistered_dialect: bool,
    /// Split the input at // ----- lines and process each part
    #[arg(long, value_name = "MARK", num_args = 0..=1, require_equals = true, default_missing_value = SPLIT_MARK)]
    pub split_input_file: Option<String>,
    /// The separator to write between the outputs of the parts
    #[arg(long, hide = true, default_value = SPLIT_MARK)]
    pub output_split_marker: String,
    /// Check errors against expected-error comments
    #[arg(long, value_name = "WHICH", num_args = 0..=1, require_equals = true, default_missing_value = "all", hide_possible_values = true)]
    pub verify_diagnostics: Option<Expected>,
    /// Verify after each pass, not just the last (default 1)
    #[arg(long, value_name = "0|1", num_args = 0..=1, require_equals = true, default_value = "1", default_missing_value = "1")]
    #[arg(action = ArgAction::Set, value_parser = BoolishValueParser::new(), hide_default_value = true, hide_possible_values = true)]
    pub verify_each: bool,
    /// Write every op in generic form
    #[arg(long)]
    mlir_print_op_generic: bool,
    /// Write source locations
    #[arg(long)]
    mlir_print_debuginfo: bool,
    /// Do not use aliases in the output
    #[arg(long, hide = true)]
    pub mlir_print_local_scope: bool,
    /// Show the IR before each pass
    #[arg(long)]
    pub mlir_print_ir_before_all: bool,
    /// Show the IR after each pass
    #[arg(long)]
    pub mlir_print_ir_after_all: bool,
    /// Show the IR before these passes
    #[arg(long, hide = true, value_delimiter = ',')]
    pub mlir_print_ir_before: Vec<String>,
    /// Show the IR after these passes
    #[arg(long, hide = true, value_delimiter = ',')]
    pub mlir_print_ir_after: Vec<String>,
    /// Show the IR after a pass only if the pass changed it
    #[arg(long, hide = true)]
    pub mlir_print_ir_after_change: bool,
    /// Show the whole module, not just the ops that a pass runs on
    #[arg(long, hide = true)]
    pub mlir_print_ir_module_scope: bool,
    /// Show how long each step took
    #[arg(long)]
    pub mlir_timing: bool,
    #[command(flatten)]
    pub trace: TraceFlags,
    #[command(flatten)]
    pub validation: ValidationFlags,
    /// Use one thread
    #[arg(long)]
    pub mlir_disable_threading: bool,
    /// Divide a module into groups of this many ops; 0 keeps it whole
    #[arg(long, alias = "ops-per-batch", value_name = "N", hide = true)]
    #[arg(default_value_t = Grouping::default().ops_per_group)]
    pub ops_per_group: usize,
    /// List the dialects
    #[arg(long)]
    pub show_dialects: bool,
    /// List the passes with their options
    #[arg(long)]
    pub list_passes: bool,
    /// List the patterns: root, benefit and generated ops
    #[arg(long)]
    pub list_patterns: bool,
    /// Each pass given as a flag, with its options, in order.
    #[arg(skip)]
    pub passes: Vec<(&'static str, String)>,
}

const SPLIT_MARK: &str = "// -----";

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(super) enum Emit {
    Mlir,
    Llvm,
}

/// Which diagnostics must have an `expected-` comment.
#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(super) enum Expected {
    All,
    OnlyExpected,
}

impl Flags {
    pub(super) fn read(
        program: &'static str,
        registry: &Registry,
        arguments: impl IntoIterator<Item = OsString>,
    ) -> Result<Flags, clap::Error> {
        let pass_flags = registry.passes.iter().map(|pass| {
            Arg::new(pass.name)
                .long(pass.name)
                .hide(true)
                .action(ArgAction::Append)
                .value_name("…")
                .num_args(0..=1)
                .require_equals(true)
                .default_missing_value("")
                .conflicts_with("pass_pipeline")
        });
        let command = Flags::command()
            .name(program)
            .override_usage(format!("{program} [FILE] [-o FILE] [OPTIONS] [PASSES]"))
            .after_help(pass_names(registry))
            .args(pass_flags);
        let matches = cli::match_arguments(command, arguments)?;
        let mut passes = Vec::new();
        for name in registry.passes.iter().map(|pass| pass.name) {
            let places = matches.indices_of(name).into_iter().flatten();
            let options = matches.get_many::<String>(name).into_iter().flatten();
            passes.extend(
                places.zip(options).map(|(place, options)| (place, (name, options.clone()))),
            );
        }
        passes.sort();
        let passes = passes.into_iter().map(|(_, pass)| pass).collect();
        Ok(Flags { passes, ..Flags::from_arg_matches(&matches)? })
    }

    pub(super) fn dumps_ir(&self) -> bool {
        self.mlir_print_ir_before_all
            || self.mlir_print_ir_after_all
            || !self.mlir_print_ir_before.is_empty()
            || !self.mlir_print_ir_after.is_empty()
    }

    pub(super) fn print_options(&self) -> PrintOptions {
        PrintOptions::new()
            .generic(self.mlir_print_op_generic)
            .debug_info(self.mlir_print_debuginfo)
            .aliases(!self.mlir_print_local_scope)
            .threads(!self.mlir_disable_threading)
    }
}

/// Returns the end of `--help`, which lists every pass, with as many per line as fit.
fn pass_names(registry: &Registry) -> String {
    const WIDTH: usize = 100;
    let mut lines =
        vec!["Passes (--list-passes describes them and their options):".to_owned(), String::new()];
    for flag in registry.passes.iter().map(|pass| format!("  --{}", pass.name)) {
        match lines.last_mut() {
            Some(line) if line.len() + flag.len() <= WIDTH => line.push_str(&flag),
            _ => lines.push(flag),
        }
    }
    lines.join("\n")
}
