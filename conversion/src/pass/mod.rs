//! Passes, the registry that names them, and pipelines of them.

mod options;
mod pipeline;
mod registry;

pub use options::PassOptions;
use pebble_ir::{Diagnostic, Module, Op};
pub use pipeline::{Pipeline, Step};
pub(crate) use registry::unknown;
pub use registry::{PassDef, PassSetup, PatternKind, PatternSet, Registry};

use crate::{Conversion, Listener};

/// A transformation of a module. A [`Conversion`] is one, and so is a closure.
pub trait Pass: Send + Sync {
    /// Transforms the operations in [`PassRun::roots`].
    fn run(&self, module: &mut Module, run: &mut PassRun<'_>) -> Result<(), Vec<Diagnostic>>;

    /// The conversion that it carries out, if it is one.
    fn conversion(&self) -> Option<&Conversion> {
        None
    }
}

/// What passes are given, and what they leave besides the module.
#[derive(Default)]
#[non_exhaustive]
pub struct PassRun<'a> {
    /// The operations to work in. A [`Step`] sets them.
    pub roots: Vec<Op>,
    /// Hears every conversion.
    pub listener: Option<&'a mut dyn Listener>,
    /// Warnings and remarks so far.
    pub diagnostics: Vec<Diagnostic>,
    /// Text for the user so far, such as the table of an analysis.
    pub output: String,
}

impl PassRun<'_> {
    /// The listener, borrowed for one conversion.
    pub fn listener(&mut self) -> Option<&mut dyn Listener> {
        self.listener.as_mut().map(|listener| &mut **listener as &mut dyn Listener)
    }
}

impl<F> Pass for F
where
    F: Fn(&mut Module, &mut PassRun<'_>) -> Result<(), Vec<Diagnostic>> + Send + Sync,
{
    fn run(&self, module: &mut Module, run: &mut PassRun<'_>) -> Result<(), Vec<Diagnostic>> {
        self(module, run)
    }
}

/// A pass from a closure, whose arguments need no types written.
pub fn pass_fn(
    run: impl Fn(&mut Module, &mut PassRun<'_>) -> Result<(), Vec<Diagnostic>> + Send + Sync + 'static,
) -> Box<dyn Pass> {
    Box::new(run)
}

impl Pass for Conversion {
    fn run(&self, module: &mut Module, run: &mut PassRun<'_>) -> Result<(), Vec<Diagnostic>> {
        let roots = run.roots.clone();
        match self.run_on(module, &roots, run.listener()) {
            Ok(_) => Ok(()),
            Err(error) => Err(error.diagnostics(module)),
        }
    }

    fn conversion(&self) -> Option<&Conversion> {
        Some(self)
    }
}
