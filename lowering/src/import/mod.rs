//! Imports textual LLVM IR as a module in the `llvm` dialect: the reverse of
//! [`export`](crate::export).
//!
//! Phis become block arguments, constants become operations at their uses, and debug locations
//! become locations. Anything that affects semantics but has no counterpart in the dialect is
//! either preserved in [annotations](pebble_dialects::llvm::annotations) or rejected with an error
//! that names it.

mod attachments;
mod attributes;
mod body;
mod calls;
mod constants;
mod draft;
mod instructions;
mod layout;
mod lexer;
mod linking;
mod locations;
mod loops;
mod memory;
mod metadata;
mod numbers;
mod reader;
mod symbols;
mod types;

pub(crate) use attributes::is_one_attribute;
pub(crate) use lexer::is_in_name;
use std::sync::Arc;

use pebble_ir::{Context, Diagnostic, Location, Module, verify};

/// Parses the LLVM IR in `text` and returns the verified module. Locations use `file_name` as the
/// name of the file.
///
/// ```
/// use pebble_ir::Context;
///
/// let text = "define i32 @twice(i32 %x) {
///   %sum = add nsw i32 %x, %x
///   ret i32 %sum
/// }";
/// let context = Context::new([&pebble_dialects::llvm::DIALECT]);
/// let module = pebble_lowering::import::from_llvm_ir(&context, "twice.ll", text).unwrap();
/// assert!(module.to_string().contains("llvm.add %arg0, %arg0 overflow<nsw> : i32"));
/// ```
///
/// # Errors
/// Reports the first place in `text` that is not LLVM IR, or that the dialect cannot express.
pub fn from_llvm_ir(
    context: &Arc<Context>,
    file_name: &str,
    text: impl Into<String>,
) -> Result<Module, Diagnostic> {
    let refuse = |why| Diagnostic::error(Location::UNKNOWN, why);
    context.dialect("llvm").ok_or_else(|| refuse("reading LLVM IR needs the 'llvm' dialect"))?;
    let source = context.add_source(file_name, text);
    let source = source.ok_or_else(|| refuse("the input is larger than 2 GiB"))?;
    let mut reader = reader::Reader::new(context, source)?;
    reader.module()?;
    let mut module = reader.m;
    // Debug locations are applied after verification, so that errors point into the input text.
    verify(&module)?;
    for (op, location) in reader.debug_locations {
        module.set_location(op, location);
    }
    Ok(module)
}
