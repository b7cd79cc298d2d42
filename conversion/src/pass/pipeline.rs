//! Passes in order, each with the operations it runs on.

use std::sync::Arc;

use pebble_ir::builtin::ModuleOp;
use pebble_ir::{Diagnostic, Module, Op, OpKind, Traits};

use super::options::{error, split_outside_brackets};
use super::registry::unknown;
use super::{Pass, PassDef, PassOptions, PassRun, PassSetup};
use crate::Event;

/// The anchor that stands for every operation that passes can run on.
const ANY: &str = "any";
const DEEPEST: usize = 256;

/// One pass of a [`Pipeline`].
pub struct Step {
    name: String,
    /// The names of the operations on the path from the module to the operations that the pass runs
    /// on.
    anchors: Vec<String>,
    pass: Arc<dyn Pass>,
    /// The definition and options of a registered pass, kept so that it can be rebuilt.
    recipe: Option<(PassDef, PassOptions)>,
}

impl Step {
    /// Returns the name of the pass.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Returns the pass.
    pub fn pass(&self) -> &dyn Pass {
        &*self.pass
    }

    /// Returns the bit width of `index`, if the pass was given the option `index-bitwidth`.
    pub fn index_width(&self) -> Option<u32> {
        self.recipe.as_ref().and_then(|(_, options)| given_width(options))
    }

    /// Returns the operations that the pass runs on.
    pub fn roots(&self, module: &Module) -> Vec<Op> {
        self.anchors.iter().fold(vec![module.root()], |outer, anchor| {
            let blocks = outer.iter().flat_map(|&op| module.child_blocks(op));
            let is_anchor = |&op: &Op| {
                module.name_of(op) == anchor
                    || (anchor == ANY && module.has_traits(op, Traits::ISOLATED))
            };
            blocks.flat_map(|block| module.ops(block)).filter(is_anchor).collect()
        })
    }

    /// Runs the pass without verifying the result.
    pub fn run(&self, module: &mut Module, run: &mut PassRun<'_>) -> Result<(), Vec<Diagnostic>> {
        run.roots = self.roots(module);
        if let Some(listener) = run.listener() {
            listener.event(module, Event::PassStarted { name: &self.name });
        }
        let result = self.pass.run(module, run);
        if let Some(listener) = run.listener() {
            let errors = result.as_ref().err().map_or(&[][..], Vec::as_slice);
            listener.event(module, Event::PassFinished { errors });
        }
        result
    }

    pub(crate) fn run_and_verify(
        &self,
        module: &mut Module,
        run: &mut PassRun<'_>,
    ) -> Result<(), Vec<Diagnostic>> {
        self.run(module, run)?;
        pebble_ir::verify(module).map_err(|fault| vec![self.blame(fault)])
    }

    /// Adds a note to `fault` that it was found after this step.
    pub(crate) fn blame(&self, fault: Diagnostic) -> Diagnostic {
        fault.note(format!("after the pass --{}", self.name))
    }

    /// Returns a copy of the step that shares the same instance of the pass.
    pub(crate) fn share(&self) -> Step {
        let (name, anchors) = (self.name.clone(), self.anchors.clone());
        Step { name, anchors, pass: self.pass.clone(), recipe: None }
    }
}

/// Passes to run in order.
///
/// A pipeline has one width of `index`. Once a pass is given the option `index-bitwidth`, every
/// registered pass before and after it is built for that width, and another width is an error.
#[derive(Default)]
pub struct Pipeline {
    steps: Vec<Step>,
    index_width: Option<u32>,
}

impl Pipeline {
    /// Parses a pipeline in the syntax of `mlir-opt --pass-pipeline`:
    /// `builtin.module(func.func(cse),convert-to-llvm{index-bitwidth=32})`.
    pub fn parse(text: &str, setup: &PassSetup<'_>) -> Result<Pipeline, Diagnostic> {
        split_outside_brackets(text, |_| false)?;
        let Some((ModuleOp::NAME | ANY, inside)) = as_nest(text.trim()) else {
            return Err(error(format!(
                "a pipeline is wrapped in the op it runs on: 'builtin.module({text})'"
            )));
        };
        let mut pipeline = Pipeline::default();
        pipeline.add_list(inside, &mut Vec::new(), setup)?;
        Ok(pipeline)
    }

    fn add_list(
        &mut self,
        list: &str,
        anchors: &mut Vec<String>,
        setup: &PassSetup<'_>,
    ) -> Result<(), Diagnostic> {
        if anchors.len() > DEEPEST {
            return Err(error(format!("a pipeline nests at most {DEEPEST} deep")));
        }
        for item in split_outside_brackets(list, |next| next == ',')? {
            if let Some((anchor, inside)) = as_nest(item) {
                check_anchor(anchor, setup)?;
                anchors.push(anchor.to_owned());
                self.add_list(inside, anchors, setup)?;
                anchors.pop();
            } else {
                let with_options = item.strip_suffix('}').and_then(|item| item.split_once('{'));
                let (name, options) = with_options.unwrap_or((item, ""));
                self.add_step(name.trim(), options, anchors.clone(), setup)?;
            }
        }
        Ok(())
    }

    /// Adds the registered pass `name` with `options`, to run on the whole module.
    pub fn add_named(
        &mut self,
        name: &str,
        options: &str,
        setup: &PassSetup<'_>,
    ) -> Result<(), Diagnostic> {
        self.add_step(name, options, Vec::new(), setup)
    }

    fn add_step(
        &mut self,
        name: &str,
        options: &str,
        anchors: Vec<String>,
        setup: &PassSetup<'_>,
    ) -> Result<(), Diagnostic> {
        let definition = *setup.registry.find_pass(name)?;
        let options = PassOptions::parse(&definition, options)?;
        let (earlier, given) = (self.index_width, given_width(&options));
        let index_width = given.or(earlier).unwrap_or(setup.index_width);
        let setup = PassSetup { index_width, ..*setup };
        // Build the pass first, since it checks which widths it accepts.
        let pass = (definition.build)(&options, &setup)?.into();
        match (earlier, given) {
            (Some(earlier), Some(given)) if earlier != given => {
                return Err(error(format!(
                    "a pipeline has one width of 'index', but --{name} gives {given} and an earlier pass gives {earlier}"
                )));
            }
            (None, Some(_)) => self.rebuild(&setup)?,
            _ => {}
        }
        self.index_width = given.or(earlier);
        let recipe = Some((definition, options));
        self.steps.push(Step { name: name.to_owned(), anchors, pass, recipe });
        Ok(())
    }

    fn rebuild(&mut self, setup: &PassSetup<'_>) -> Result<(), Diagnostic> {
        for step in &mut self.steps {
            if let Some((definition, options)) = &step.recipe {
                step.pass = (definition.build)(options, setup)?.into();
            }
        }
        Ok(())
    }

    /// Adds a pass of your own, to run on the whole module.
    pub fn add(&mut self, name: &str, pass: impl Pass + 'static) {
        self.steps.push(Step {
            name: name.to_owned(),
            anchors: Vec::new(),
            pass: Arc::new(pass),
            recipe: None,
        });
    }

    /// Returns the bit width of `index`, if any pass was given the option `index-bitwidth`.
    pub fn index_width(&self) -> Option<u32> {
        self.index_width
    }

    /// Returns the steps, for a caller that runs them one at a time.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// Runs each pass in turn, and verifies the module after each. To use threads, see
    /// [`Pipeline::run_in_groups`].
    pub fn run(&self, module: &mut Module, run: &mut PassRun<'_>) -> Result<(), Vec<Diagnostic>> {
        self.steps.iter().try_for_each(|step| step.run_and_verify(module, run))
    }
}

impl std::fmt::Debug for Pipeline {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_list().entries(self.steps.iter().map(Step::name)).finish()
    }
}

/// As in MLIR, zero asks for the default.
fn given_width(options: &PassOptions) -> Option<u32> {
    options.text("index-bitwidth")?.parse().ok().filter(|&bits| bits > 0)
}

/// Splits `anchor(list)` into its two parts.
fn as_nest(item: &str) -> Option<(&str, &str)> {
    let (anchor, inside) = item.strip_suffix(')')?.split_once('(')?;
    Some((anchor.trim(), inside))
}

fn check_anchor(anchor: &str, setup: &PassSetup<'_>) -> Result<(), Diagnostic> {
    let definitions = setup.context.op_definitions().iter();
    let isolated = definitions
        .filter(|op| op.traits.contains(Traits::ISOLATED))
        .map(|op| op.name)
        .chain([ANY]);
    if isolated.clone().any(|name| name == anchor) {
        Ok(())
    } else {
        Err(unknown("op to run passes on", anchor, isolated))
    }
}
