//! One run of the tool: each part of the input is parsed, passed through the pipeline and written.

use std::io::{self, Write};
use std::sync::Arc;

use pebble_conversion::{PassRun, Pipeline, Step};
use pebble_ir::groups::{Division, PrintedGroups};
use pebble_ir::text::{self, ParseOptions};
use pebble_ir::{Context, Diagnostic, Module, Severity};
use pebble_lowering::export::{self, LineTables};
use pebble_lowering::{import, runtime};

use super::expectations::Expectations;
use super::flags::{Emit, Flags};
use super::grouping::Grouper;
use super::timing::Timing;
use super::tracing::{self, OpenTrace};
use super::validation::Audit;
use crate::cli::{self, Input};

/// Rebuilds the pipeline for the given `index` width.
type ForWidth<'a> = &'a dyn Fn(u32) -> Result<Pipeline, Diagnostic>;

pub(super) struct Session<'a> {
    flags: &'a Flags,
    context: &'a Arc<Context>,
    pipeline: &'a Pipeline,
    for_width: ForWidth<'a>,
    timing: Timing,
    trace: Option<OpenTrace>,
    audit: Option<Audit>,
}

/// The result of processing one part of the input.
pub(super) enum Product {
    Module(Box<Module>),
    Printed(Box<PrintedGroups>),
    LlvmIr(String),
}

impl<'a> Session<'a> {
    pub(super) fn new(
        flags: &'a Flags,
        context: &'a Arc<Context>,
        pipeline: &'a Pipeline,
        for_width: ForWidth<'a>,
    ) -> Self {
        let audit = flags.validation.start(pipeline, flags.index_bitwidth);
        Session { flags, context, pipeline, for_width, timing: Timing::start(), trace: None, audit }
    }

    /// Processes the whole input, and returns whether every part succeeded.
    pub(super) fn run(mut self) -> Result<bool, Diagnostic> {
        let Input { name, text } = Input::read(self.context, &self.flags.input)?;
        self.trace = self.flags.trace.open()?;
        let mut succeeded = true;
        let mut products = Vec::new();
        for (first_line, text) in split(text, self.flags.split_input_file.as_deref()) {
            let (product, is_sound) = self.process(&name, first_line, text);
            products.push(product);
            succeeded &= is_sound;
        }
        self.audit.take().into_iter().for_each(Audit::finish);
        self.trace.take().map_or(Ok(()), tracing::close)?;
        // After a failure, a file is left unchanged, but standard output gets the parts that
        // succeeded, as with `mlir-opt`.
        if succeeded || cli::is_standard_stream(&self.flags.output) {
            cli::write_to(&self.flags.output, |out| self.write(out, &products))?;
        }
        self.timing.end("Output");
        if self.flags.mlir_timing {
            cli::log(&self.timing.report());
        }
        // The process is about to exit, which frees a large module faster than dropping it would.
        std::mem::forget(products);
        Ok(succeeded)
    }

    /// Processes one part. Returns its result, and whether it was free of unexpected errors.
    fn process(&mut self, name: &str, first_line: u32, text: String) -> (Option<Product>, bool) {
        let expected = self
            .flags
            .verify_diagnostics
            .map(|which| (which, Expectations::read(self.context, name, first_line, &text)));
        let options = ParseOptions::new()
            .file_name(name)
            .first_line(first_line)
            .allow_unregistered(self.flags.allow_unregistered_dialect);
        let mut diagnostics = Vec::new();
        let product = self.transform(name, text, &options, &mut diagnostics);
        if let (Some(trace), Err(errors)) = (&mut self.trace, &product) {
            trace.report(self.context, errors);
        }
        let product = product.map_err(|errors| diagnostics.extend(errors)).ok();
        if let Some((which, expectations)) = expected {
            diagnostics = expectations.mismatches(self.context, &diagnostics, which);
        }
        cli::report(self.context, &diagnostics);
        (product, diagnostics.iter().all(|diagnostic| diagnostic.severity != Severity::Error))
    }

    fn transform(
        &mut self,
        name: &str,
        text: String,
        options: &ParseOptions,
        remarks: &mut Vec<Diagnostic>,
    ) -> Result<Product, Vec<Diagnostic>> {
        let wants_lines = self.flags.line_tables && self.flags.emit == Emit::Llvm;
        let is_watched =
            self.trace.is_some() || self.audit.is_some() || self.flags.dumps_ir() || wants_lines;
        let mut steps = self.pipeline.steps();
        let grouper = Grouper::new(self.flags, self.context, steps, is_watched);
        let (mut verified, mut lines) = (None, None);
        let division = match cli::is_llvm_ir(&self.flags.input, &text) {
            true => import::from_llvm_ir(self.context, name, text).map(Division::Whole),
            false => grouper.read(self.context, text, options, steps),
        };
        let mut division = match division.map_err(alone)? {
            Division::Whole(module) => {
                self.timing.end("Parser");
                self.verify(&module, &mut verified).map_err(alone)?;
                lines = wants_lines.then(|| line_tables(&module));
                grouper.divide(module, steps, true)
            }
            groups => groups,
        };
        let fitted = self.fit_to_layout(&division).map_err(alone)?;
        steps = fitted.as_ref().map_or(steps, Pipeline::steps);
        let mut module = loop {
            let mut module = match division {
                Division::Whole(module) => module,
                Division::Groups(groups) => {
                    match grouper.run(groups, &mut steps, remarks, &mut self.timing)? {
                        Product::Module(module) => {
                            verified = Some(module.revision());
                            *module
                        }
                        printed => return Ok(printed),
                    }
                }
            };
            let Some(step) = steps.split_off_first() else { break module };
            self.run_and_check(step, &mut module, &mut verified, remarks)?;
            division = grouper.divide(module, steps, self.flags.verify_each);
        };
        if self.flags.link_pebble_runtime {
            self.link_runtime(&mut module)?;
        }
        self.verify(&module, &mut verified).map_err(alone)?;
        let llvm_ir = match (self.flags.emit, lines) {
            (Emit::Mlir, _) => return Ok(Product::Module(Box::new(module))),
            (Emit::Llvm, Some(lines)) => export::to_llvm_ir_with_lines(&module, &lines),
            (Emit::Llvm, None) => export::to_llvm_ir(&module),
        };
        llvm_ir.map(Product::LlvmIr).map_err(alone)
    }

    /// Links the runtime. This runs as a pass, so that a trace ends with the final output.
    fn link_runtime(&mut self, module: &mut Module) -> Result<(), Vec<Diagnostic>> {
        let mut linking = Pipeline::default();
        linking.add("link-pebble-runtime", |module: &mut Module, _: &mut PassRun<'_>| {
            runtime::link(module).map_err(alone)
        });
        let mut run = PassRun::default();
        run.listener = self.trace.as_mut().map(|trace| trace as _);
        linking.steps()[0].run(module, &mut run)
    }

    /// Rebuilds the pipeline for the `index` width in the module's data layout, unless the command
    /// line sets a width.
    fn fit_to_layout(&self, division: &Division) -> Result<Option<Pipeline>, Diagnostic> {
        let is_given = self.flags.index_bitwidth.or(self.pipeline.index_width()).is_some();
        let stated = match division {
            _ if is_given || self.pipeline.steps().is_empty() => None,
            Division::Whole(module) => module.stated_index_width()?,
            Division::Groups(groups) => groups.frame().stated_index_width()?,
        };
        stated.map(self.for_width).transpose()
    }

    fn run_and_check(
        &mut self,
        step: &Step,
        module: &mut Module,
        verified: &mut Option<u64>,
        remarks: &mut Vec<Diagnostic>,
    ) -> Result<(), Vec<Diagnostic>> {
        let before = self.audit.as_ref().map(|_| module.clone());
        self.run_step(step, module, remarks)?;
        if self.flags.verify_each || before.is_some() {
            self.verify(module, verified).map_err(|fault| alone(blame(step, fault)))?;
        }
        if let Some((audit, before)) = self.audit.as_mut().zip(before) {
            audit.check(step, &before, module).map_err(alone)?;
            self.timing.end("Validation");
        }
        Ok(())
    }

    /// Verifies `module` unless it is still at the revision `verified`.
    fn verify(&mut self, module: &Module, verified: &mut Option<u64>) -> Result<(), Diagnostic> {
        if verified.replace(module.revision()) != Some(module.revision()) {
            pebble_ir::verify(module)?;
            self.timing.end("Verifier");
        }
        Ok(())
    }

    fn run_step(
        &mut self,
        step: &Step,
        module: &mut Module,
        remarks: &mut Vec<Diagnostic>,
    ) -> Result<(), Vec<Diagnostic>> {
        let flags = self.flags;
        let is_named = |names: &[String]| names.iter().any(|name| name == step.name());
        if flags.mlir_print_ir_before_all || is_named(&flags.mlir_print_ir_before) {
            self.dump("Before", step, module);
        }
        let mut run = PassRun::default();
        run.listener = self.trace.as_mut().map(|trace| trace as _);
        let revision = module.revision();
        let result = step.run(module, &mut run);
        self.timing.end(step.name());
        cli::log(&run.output);
        remarks.append(&mut run.diagnostics);
        let is_quiet = flags.mlir_print_ir_after_change && module.revision() == revision;
        if (flags.mlir_print_ir_after_all || is_named(&flags.mlir_print_ir_after)) && !is_quiet {
            self.dump("After", step, module);
        }
        result
    }

    fn dump(&mut self, when: &str, step: &Step, module: &Module) {
        let is_whole = self.flags.mlir_print_ir_module_scope;
        for root in if is_whole { vec![module.root()] } else { step.roots(module) } {
            let text = text::print_op(module, root, &self.flags.print_options());
            cli::log(&format!(
                "// -----// IR Dump {when} ({}) //----- //\n{text}\n\n",
                step.name()
            ));
        }
        self.timing.end("IR dumps");
    }

    fn write(&self, out: &mut dyn Write, products: &[Option<Product>]) -> io::Result<()> {
        let after_module: &[u8] = if self.flags.mlir_print_local_scope { b"" } else { b"\n" };
        for (index, product) in products.iter().enumerate() {
            if index > 0 {
                writeln!(out, "{}", self.flags.output_split_marker)?;
            }
            match product {
                Some(Product::Module(module)) => {
                    text::write(out, module, &self.flags.print_options().verified(true))?;
                    out.write_all(after_module)?;
                }
                Some(Product::Printed(printed)) => {
                    printed.write(out)?;
                    out.write_all(after_module)?;
                }
                Some(Product::LlvmIr(text)) => out.write_all(text.as_bytes())?,
                None => {}
            }
        }
        Ok(())
    }
}

fn line_tables(module: &Module) -> LineTables {
    let directory = std::env::current_dir().unwrap_or_default();
    LineTables::new(module).in_directory(directory.to_string_lossy())
}

/// Adds a note that `fault` was found after `step`.
pub(super) fn blame(step: &Step, fault: Diagnostic) -> Diagnostic {
    fault.note(format!("after --{}", step.name()))
}

fn alone(error: Diagnostic) -> Vec<Diagnostic> {
    vec![error]
}

/// Splits `text` at lines that start with `mark`. Returns each part with its first line number.
fn split(text: String, mark: Option<&str>) -> Vec<(u32, String)> {
    let Some(mark) = mark else { return vec![(1, text)] };
    let mut parts = vec![(1, String::new())];
    for (number, line) in (1..).zip(text.split_inclusive('\n')) {
        let bare = line.trim_start_matches('\u{feff}').trim();
        match parts.last_mut() {
            Some((_, part)) if !bare.starts_with(mark) || bare[mark.len()..].starts_with('-') => {
                part.push_str(line)
            }
            _ => parts.push((number + 1, String::new())),
        }
    }
    parts
}
