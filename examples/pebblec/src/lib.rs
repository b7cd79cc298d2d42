//! The front end of `pebblec`. It compiles `.pbl` text to PIR, using only Pebble's public API.
//!
//! ```
//! let context = pebble_opt::registry().context();
//! let mut module = pebblec::compile(&context, "one.pbl", "fn main() { print(1); }").unwrap();
//! assert!(module.to_string().contains("pebble.print"));
//! pebble_opt::lowering::lower(&mut module).unwrap();
//! assert!(module.to_string().contains("llvm.call @pebble_print_int"));
//! ```

mod ast;
mod check;
mod codegen;
mod lexer;
mod parser;
mod scopes;
mod source;

use std::sync::Arc;

use pebble_opt::ir::{self, Context, Diagnostic, Location, Module};

/// Parses and checks `text`, and builds its PIR. Errors and traps point into the file `name`.
pub fn compile(context: &Arc<Context>, name: &str, text: &str) -> Result<Module, Diagnostic> {
    let source = context.add_source(name, text.strip_prefix('\u{feff}').unwrap_or(text));
    let source =
        source.ok_or_else(|| Diagnostic::error(Location::UNKNOWN, "the file is over 2 GiB"))?;
    let located =
        |error: source::Error| Diagnostic::error(source.location(error.at), error.message);
    let mut program = parser::parse(source.text()).map_err(located)?;
    check::check(&mut program).map_err(located)?;
    let mut module = Module::new(context.clone());
    codegen::generate(&program, source, &mut module);
    ir::verify(&module)?;
    Ok(module)
}

/// Runs the passes of `-O`. They preserve every print and trap, with its order and position.
pub fn optimize(module: &mut Module) -> Result<(), Diagnostic> {
    let passes =
        "mem2reg,inline,mem2reg,sccp,canonicalize,loop-invariant-code-motion,cse,symbol-dce";
    pebble_opt::registry().run(module, passes).map_err(|mut errors| errors.remove(0))
}
