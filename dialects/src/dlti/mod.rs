//! The `dlti` dialect: the data layout of a module, and facts about its target.
//!
//! ```mlir
//! module attributes {dlti.dl_spec = #dlti.dl_spec<index = 32, "dlti.endianness" = "big">} {}
//! ```
//!
//! The passes, the interpreter and the checker all take the width of `index` from the data layout.
//! The other entries are exported to LLVM IR, but are not modelled.

mod attributes;
mod layout;

pub use layout::DataLayout;
use pebble_ir::Dialect;

/// The `dlti` dialect.
pub static DIALECT: Dialect = Dialect::new("dlti")
    .function_scoped()
    .doc("The data layout of a module, and facts about its target.")
    .attributes(&attributes::ALL)
    .module_attribute(layout::module_attribute);
