//! Passes, the registry that names them, and pipelines of them.

mod options;
mod pipeline;
mod registry;

pub use options::PassOptions;
use pebble_ir::{Diagnostic, Module, Op, Scope};
pub use pipeline::{Pipeline, Step};
pub(crate) use registry::unknown;
pub use registry::{PassDef, PassSetup, PatternKind, PatternSet, Registry};

use crate::{Conversion, ConversionError, Listener, Mode, Pattern};

/// A transformation of a module. [`Conversion`] and closures implement this trait.
pub trait Pass: Send + Sync {
    /// Transforms the operations in [`PassRun::roots`].
    fn run(&self, module: &mut Module, run: &mut PassRun<'_>) -> Result<(), Vec<Diagnostic>>;

    /// Returns the conversion that the pass runs, if it is a conversion.
    fn conversion(&self) -> Option<&Conversion> {
        None
    }

    /// Returns how much of the module the pass needs to access. A pass of [`Scope::Function`] may
    /// be run separately on each group of a module's functions.
    ///
    /// Such a pass must process functions in textual order, and stop at the first that fails. Its
    /// diagnostics and output are then the same however the module is divided.
    fn scope(&self) -> Scope {
        Scope::Module
    }

    /// Returns whether the pass may give the module a top-level symbol with a new name. If not, a
    /// later pass on groups of functions can tell that a name is free before the whole file has been
    /// read, which saves memory.
    fn may_add_symbols(&self) -> bool {
        true
    }
}

/// Declares that a pass, such as a closure, has [`Scope::Function`]. See [`Pass::scope`].
#[derive(Clone, Copy, Debug)]
pub struct FunctionScoped<P>(pub P);

impl<P: Pass> Pass for FunctionScoped<P> {
    fn run(&self, module: &mut Module, run: &mut PassRun<'_>) -> Result<(), Vec<Diagnostic>> {
        self.0.run(module, run)
    }

    fn conversion(&self) -> Option<&Conversion> {
        self.0.conversion()
    }

    fn scope(&self) -> Scope {
        Scope::Function
    }

    fn may_add_symbols(&self) -> bool {
        self.0.may_add_symbols()
    }
}

/// The inputs and outputs of a run of passes, apart from the module.
#[derive(Default)]
#[non_exhaustive]
pub struct PassRun<'a> {
    /// The operations that the pass runs on. A [`Step`] sets them.
    pub roots: Vec<Op>,
    /// Receives the events of every pass.
    pub listener: Option<&'a mut dyn Listener>,
    /// Warnings and remarks so far.
    pub diagnostics: Vec<Diagnostic>,
    /// Text for the user so far, such as the table of an analysis.
    pub output: String,
    /// Why the last conversion failed, so that the errors of several groups can be merged.
    pub(crate) failed_conversion: Option<Box<ConversionError>>,
}

impl PassRun<'_> {
    /// Reborrows the listener, for example to pass it to one conversion.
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

/// Creates a pass from a closure. The closure's arguments need no type annotations.
pub fn pass_fn(
    run: impl Fn(&mut Module, &mut PassRun<'_>) -> Result<(), Vec<Diagnostic>> + Send + Sync + 'static,
) -> Box<dyn Pass> {
    Box::new(run)
}

/// Like [`pass_fn`], but the pass is [`FunctionScoped`].
pub fn function_pass_fn(
    run: impl Fn(&mut Module, &mut PassRun<'_>) -> Result<(), Vec<Diagnostic>> + Send + Sync + 'static,
) -> Box<dyn Pass> {
    Box::new(FunctionScoped(run))
}

impl Pass for Conversion {
    fn run(&self, module: &mut Module, run: &mut PassRun<'_>) -> Result<(), Vec<Diagnostic>> {
        let roots = run.roots.clone();
        match self.run_on(module, &roots, run.listener()) {
            Ok(_) => Ok(()),
            Err(error) => Err(run.failed_conversion.insert(Box::new(error)).diagnostics(module)),
        }
    }

    fn conversion(&self) -> Option<&Conversion> {
        Some(self)
    }

    /// Returns [`Scope::Function`] if the target and all patterns have that scope, except in
    /// analysis mode.
    fn scope(&self) -> Scope {
        let own = if self.mode == Mode::Analysis { Scope::Module } else { self.target.scope() };
        self.patterns.iter().map(Pattern::scope).fold(own, Scope::max)
    }

    fn may_add_symbols(&self) -> bool {
        self.patterns.iter().any(|pattern| pattern.may_add_symbols)
    }
}
