//! Reads the input and runs the passes, as `pebble-opt` does.

use std::sync::Arc;

use pebble_conversion::{Listener, PassRun, PassSetup, Pipeline};
use pebble_ir::meaning::Environment;
use pebble_ir::text::{self, ParseOptions};
use pebble_ir::{Context, Diagnostic, Module};
use pebble_lowering::{registry, runtime};

use crate::Program;

/// The file names that diagnostics and the page's command line use for the two editors.
pub(crate) const IR_FILE: &str = "input.mlir";
pub(crate) const RULES_FILE: &str = "input.rules";

pub(crate) struct Finished {
    pub before: Module,
    pub after: Module,
    /// The output of an analysis pass.
    pub table: String,
    pub warnings: Vec<Diagnostic>,
    pub environment: Environment,
}

pub(crate) fn run(
    context: &Arc<Context>,
    program: &Program,
    listener: Option<&mut dyn Listener>,
) -> Result<Finished, Vec<Diagnostic>> {
    let mut environment = Environment::new(runtime::externals);
    let (before, pipeline) = prepare(context, program, &mut environment).map_err(|it| vec![it])?;
    let mut after = before.clone();
    let mut run = PassRun::default();
    run.listener = listener.map(|listener| listener as _);
    pipeline.run(&mut after, &mut run)?;
    Ok(Finished { before, after, table: run.output, warnings: run.diagnostics, environment })
}

/// Parses the input and builds the pipeline. The `index` width comes from a pass option, or else
/// from the module's data layout.
fn prepare(
    context: &Arc<Context>,
    program: &Program,
    environment: &mut Environment,
) -> Result<(Module, Pipeline), Diagnostic> {
    let usual = pipeline(context, program, environment.index_width)?;
    let module = parse(context, &program.ir, true)?;
    if usual.index_width().is_none()
        && let Some(stated) = module.stated_index_width()?
    {
        environment.index_width = stated;
        return Ok((module, pipeline(context, program, stated)?));
    }
    environment.index_width = usual.index_width().unwrap_or(environment.index_width);
    Ok((module, usual))
}

pub(crate) fn parse(
    context: &Arc<Context>,
    ir: &str,
    allow_unregistered: bool,
) -> Result<Module, Diagnostic> {
    let options = ParseOptions::new().file_name(IR_FILE).allow_unregistered(allow_unregistered);
    text::parse_with(context, ir.strip_prefix('\u{feff}').unwrap_or(ir), &options)
}

/// Builds the pipeline. Any file that an option names is read from the rules editor.
fn pipeline(
    context: &Arc<Context>,
    program: &Program,
    index_width: u32,
) -> Result<Pipeline, Diagnostic> {
    let registry = registry();
    let read_file = |_: &str| Ok(program.rules.clone());
    let mut setup = PassSetup::new(&registry, context);
    (setup.read_file, setup.index_width) = (&read_file, index_width);
    let mut pipeline = Pipeline::default();
    for pass in &program.passes {
        pipeline.add_named(&pass.name, &pass.options, &setup)?;
    }
    Ok(pipeline)
}
