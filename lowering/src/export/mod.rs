//! Writes a module of the `llvm` dialect as the text of LLVM IR.
//!
//! Block arguments become phis, constants are written where they are used, and blocks that cannot be
//! reached are left out. So is the debug information in `#llvm.di_*` attributes; [`LineTables`] come
//! from locations.
//!
//! MLIR's verifier accepts much that LLVM's does not. Each part checks LLVM's rules for what it
//! writes, so that the text is one that LLVM accepts, or there is an error.

pub(crate) mod annotations;
mod assembly;
mod atomics;
pub(crate) mod attributes;
mod blocks;
mod calls;
mod constants;
mod flags;
mod instructions;
mod intrinsics;
mod lines;
mod linking;
pub(crate) mod loops;
mod metadata;
mod namesakes;
mod parameters;
pub(crate) mod signatures;
mod symbols;
mod target;
mod types;
mod writer;

use std::borrow::Cow;

pub use lines::LineTables;
use pebble_ir::{Diagnostic, Module};

use crate::runtime::rename::rename;

/// The LLVM IR for `module`, which must be valid.
///
/// ```
/// use pebble_ir::{Context, text};
///
/// let module = text::parse(
///     &Context::new([&pebble_dialects::llvm::DIALECT]),
///     "llvm.func @twice(%x: i32) -> i32 {
///        %sum = llvm.add %x, %x overflow<nsw> : i32
///        llvm.return %sum : i32
///      }",
/// )
/// .unwrap();
/// let llvm_ir = pebble_lowering::export::to_llvm_ir(&module).unwrap();
/// assert!(llvm_ir.contains("%v1 = add nsw i32 %v0, %v0"));
/// ```
///
/// # Errors
/// At the first operation that is not of the `llvm` dialect, or that LLVM IR cannot express.
pub fn to_llvm_ir(module: &Module) -> Result<String, Diagnostic> {
    export(module, None)
}

/// As [`to_llvm_ir`], with the source line of each instruction, and the calls that it was inlined through.
///
/// ```
/// use pebble_ir::{Context, text};
/// use pebble_lowering::export::{LineTables, to_llvm_ir_with_lines};
///
/// let source = r#"llvm.func @f() { llvm.return loc("f.src":3:5) } loc("f.src":2:1)"#;
/// let module = text::parse(&Context::new([&pebble_dialects::llvm::DIALECT]), source).unwrap();
/// let llvm_ir = to_llvm_ir_with_lines(&module, &LineTables::new(&module)).unwrap();
/// assert!(llvm_ir.contains("!DILocation(line: 3, column: 5"));
/// ```
///
/// # Errors
/// As for [`to_llvm_ir`].
pub fn to_llvm_ir_with_lines(module: &Module, lines: &LineTables) -> Result<String, Diagnostic> {
    export(module, Some(lines))
}

fn export(module: &Module, lines: Option<&LineTables>) -> Result<String, Diagnostic> {
    let (mut module, renamed) = (Cow::Borrowed(module), namesakes::to_rename(module)?);
    if !renamed.is_empty() {
        rename(module.to_mut(), &renamed);
    }
    let mut writer = writer::Writer::new(&module);
    writer.lines = lines.map(lines::Lines::new);
    writer.module();
    writer.finish()
}
