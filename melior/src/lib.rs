//! Moves modules between Pebble and MLIR, through [`melior`], and runs them in MLIR's JIT.
//!
//! Lower with Pebble's checked patterns, then continue with MLIR's passes or its execution engine:
//!
//! ```no_run
//! use pebble_melior::{from_melior, jit, melior, to_melior};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let mlir = pebble_melior::context();
//! let text = "func.func @double(%x: i32) -> i32 {
//!     %r = arith.addi %x, %x : i32
//!     return %r : i32
//! }";
//! let theirs = melior::ir::Module::parse(&mlir, text).ok_or("the text is invalid")?;
//!
//! let mut ours = from_melior(&theirs, &pebble_opt::registry().context())?;
//! pebble_opt::lowering::lower(&mut ours)?;
//!
//! let engine = jit(&to_melior(&ours, &mlir)?, 2)?;
//! // SAFETY: `@double` has this signature, and `engine` outlives the call.
//! let double: extern "C" fn(i32) -> i32 = unsafe { std::mem::transmute(engine.lookup("double")) };
//! assert_eq!(double(21), 42);
//! # Ok(())
//! # }
//! ```
//!
//! A module is transferred as text in generic form, with its locations. Operations that the other
//! side does not know, such as `pebble`'s in MLIR or `linalg`'s in Pebble, are kept unchanged.

use std::sync::{Arc, Mutex, PoisonError};

pub use melior;
use melior::diagnostic::DiagnosticSeverity;
use melior::dialect::DialectRegistry;
use melior::ir::operation::{OperationLike, OperationPrintingFlags, WalkOrder, WalkResult};
use melior::{ExecutionEngine, utility};
use pebble_ir::text::{self, ParseOptions, PrintOptions};
use pebble_ir::{Context, Module};

/// Why a module could not be transferred or compiled.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// MLIR rejected the module, with these messages.
    #[error("MLIR refuses the module: {0}")]
    Mlir(String),
    /// Pebble rejected the module, with this message.
    #[error("Pebble refuses the module: {0}")]
    Pebble(String),
    /// The module still contains an operation that the JIT cannot compile.
    #[error(
        "{location}: '{name}' is not in the llvm dialect; lower the module first, for example with `pebble_opt::lowering::lower`"
    )]
    NotLowered {
        /// The operation's name.
        name: String,
        /// Its location, as MLIR prints it.
        location: String,
    },
}

/// Creates an MLIR context for use with this crate. It has every upstream dialect, and allows
/// operations of unregistered dialects.
pub fn context() -> melior::Context {
    let dialects = DialectRegistry::new();
    utility::register_all_dialects(&dialects);
    let context = melior::Context::new_with_registry(&dialects, true);
    context.set_allow_unregistered_dialects(true);
    context
}

/// Copies `module` into MLIR, which verifies it.
pub fn to_melior<'c>(
    module: &Module,
    context: &'c melior::Context,
) -> Result<melior::ir::Module<'c>, Error> {
    let text = text::print_with(module, &PrintOptions::new().generic(true).debug_info(true));
    let parsed = catch_errors(context, || melior::ir::Module::parse(context, &text))?;
    parsed.ok_or_else(|| Error::Mlir("it gives no reason".into()))
}

/// Copies `module` into Pebble, which verifies it.
pub fn from_melior(
    module: &melior::ir::Module<'_>,
    context: &Arc<Context>,
) -> Result<Module, Error> {
    let flags =
        OperationPrintingFlags::new().print_generic_operation_form().enable_debug_info(true, false);
    let text = module.as_operation().to_string_with_flags(flags);
    let text = text.map_err(|error| Error::Mlir(error.to_string()))?;
    let options = ParseOptions::new().file_name("<melior>").allow_unregistered(true);
    text::parse_with(context, text, &options).map_err(|error| Error::Pebble(error.render(context)))
}

/// Compiles a module of the `llvm` dialect to native code, at an optimization level from 0 to 3.
///
/// [`ExecutionEngine::new`] returns normally even if compilation fails, and the first call then
/// crashes. This function returns an error instead.
pub fn jit(
    module: &melior::ir::Module<'_>,
    optimization_level: usize,
) -> Result<ExecutionEngine, Error> {
    let context = module.context();
    // SAFETY: a module's context outlives it, and the reference ends within this call.
    let context = unsafe { context.to_ref() };
    require_lowered(module, context)?;
    catch_errors(context, || {
        ExecutionEngine::new(module, optimization_level.min(3), &[], false, true)
    })
}

fn require_lowered(
    module: &melior::ir::Module<'_>,
    context: &melior::Context,
) -> Result<(), Error> {
    let (root, mut verdict) = (module.as_operation(), Ok(()));
    root.walk(WalkOrder::PreOrder, |op| {
        let name = op.name();
        let name = name.as_string_ref().as_str().unwrap_or_default();
        if name != "builtin.module" && !name.starts_with("llvm.") {
            verdict =
                Err(Error::NotLowered { name: name.into(), location: op.location().to_string() });
        } else if !context.is_registered_operation(name) {
            verdict = Err(Error::Mlir(format!(
                "its context does not know '{name}'; use `pebble_melior::context`"
            )));
        }
        if verdict.is_ok() { WalkResult::Advance } else { WalkResult::Interrupt }
    });
    verdict
}

/// Runs `work`, and fails if MLIR reports an error meanwhile.
fn catch_errors<T>(context: &melior::Context, work: impl FnOnce() -> T) -> Result<T, Error> {
    // MLIR verifies on several threads.
    let errors = Mutex::new(Vec::new());
    let handler = context.attach_diagnostic_handler(|diagnostic| {
        let is_error = matches!(diagnostic.severity(), DiagnosticSeverity::Error);
        let message = is_error.then(|| format!("{}: {diagnostic}", diagnostic.location()));
        errors.lock().unwrap_or_else(PoisonError::into_inner).extend(message);
        is_error
    });
    let result = work();
    context.detach_diagnostic_handler(handler);
    let errors = errors.into_inner().unwrap_or_else(PoisonError::into_inner);
    if errors.is_empty() { Ok(result) } else { Err(Error::Mlir(errors.join("\n"))) }
}
