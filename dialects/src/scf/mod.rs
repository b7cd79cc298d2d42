//! The `scf` dialect: loops and conditionals whose bodies are regions.
//!
//! Each operation with regions has a `build` function that creates it with empty blocks. The caller
//! fills each block and ends it with a [`Yield`] or a [`Condition`].
//!
//! ```
//! use pebble_dialects::{all, func, scf};
//! use pebble_ir::{Builder, Context, Module, Type};
//!
//! let mut module = Module::new(Context::new(all()));
//! let body = module.body();
//! let b = &mut Builder::at_end(&mut module, body);
//! let (_, entry) = func::Func::define(b, "pick", &[Type::I1, Type::I8, Type::I8], &[Type::I8]);
//! let &[condition, x, y] = b.arguments(entry) else { unreachable!() };
//! b.go_to_end(entry);
//! let (choice, [then, otherwise]) = scf::If::build(b, condition, &[Type::I8]);
//! b.create(func::Return::new(&[b.result(choice, 0)]));
//! for (block, value) in [(then, x), (otherwise, y)] {
//!     b.go_to_end(block);
//!     b.create(scf::Yield::new(&[value]));
//! }
//! assert!(pebble_ir::verify(&module).is_ok());
//! ```

mod flow;
mod meaning;
mod ops;
mod parallel;
mod simplify;
mod syntax;
mod verify;

pub(crate) use meaning::Counting;
pub use ops::{Condition, ExecuteRegion, For, If, IndexSwitch, While, Yield};
pub(crate) use ops::{add_block, only_block, types_of};
pub use parallel::{Parallel, Reduce, ReduceReturn};
use pebble_ir::definition::Attachment;
use pebble_ir::interfaces::Inlinable;
use pebble_ir::{Dialect, OpKind};
pub use simplify::{canonicalizations, inline_iteration};
pub(crate) use syntax::{
    as_arguments, assignment, print_assignments, print_results, resolve_assigned,
};

/// The `scf` dialect.
pub static DIALECT: Dialect = Dialect::new("scf")
    .function_scoped()
    .cacheable_syntax()
    .doc("Loops and conditionals whose bodies are regions.")
    .ops(&[
        If::DEFINITION,
        For::DEFINITION,
        While::DEFINITION,
        IndexSwitch::DEFINITION,
        ExecuteRegion::DEFINITION,
        Yield::DEFINITION,
        Condition::DEFINITION,
        Parallel::DEFINITION,
        Reduce::DEFINITION,
        ReduceReturn::DEFINITION,
    ])
    .attachments(&[Attachment::own_ops(&Inlinable::ALWAYS)]);
