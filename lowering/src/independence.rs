//! Where what becomes of one function depends on another. Every pattern of this crate that looks
//! up a symbol is accounted for here.

use pebble_dialects::{cf, func};
use pebble_ir::{Block, Module, Op, OpKind};

use crate::func_to_llvm::function::is_variadic;

/// Whether the passes of [`registry`](crate::registry) make the same of other symbols without
/// those in `block` as with them, but for declaring again what these have had declared. It is no
/// part of the API.
pub fn are_independent(module: &Module, block: Block) -> bool {
    // A call states the type of a variadic callee.
    let is_variadic = |op| module.cast::<func::Func>(op).is_some_and(|it| is_variadic(module, it));
    // The runtime's functions and texts are used if they are there.
    let is_of_runtime = |op: Op| {
        let name = module.symbol_name(op).map_or(&[][..], |name| module.bytes(name));
        name.starts_with(b"pebble_") && name != b"pebble_main" || name.starts_with(b"pebble.")
    };
    // The messages of assertions are numbered through the module.
    !module.op_names().any(|name| module.op_definition(name) == cf::Assert::DEFINITION)
        && !module.ops(block).any(|op| is_variadic(op) || is_of_runtime(op))
}
