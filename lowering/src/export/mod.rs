//! Exports a module in the `llvm` dialect as textual LLVM IR.
//!
//! Block arguments become phis, constants are written inline at their uses, and unreachable blocks
//! are omitted. Debug information in `#llvm.di_*` attributes is omitted too; [`LineTables`] are
//! built from locations instead.
//!
//! MLIR's verifier accepts much that LLVM's does not. The exporter therefore checks LLVM's rules as
//! it writes, so that it either produces text that LLVM accepts or returns an error.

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
mod threads;
mod types;
mod writer;

use std::borrow::Cow;

pub use lines::LineTables;
use pebble_ir::{Diagnostic, Module};

use crate::runtime::rename::rename;

/// Returns the textual LLVM IR for `module`, which must pass the verifier.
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
/// Reports the first operation that is not in the `llvm` dialect, or that LLVM IR cannot express.
pub fn to_llvm_ir(module: &Module) -> Result<String, Diagnostic> {
    export(module, None)
}

/// Like [`to_llvm_ir`], but adds debug information: the source line of each instruction, and the
/// calls through which it was inlined.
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
