//! An MLIR-compatible IR and dialect conversion framework whose lowerings are checked.
//!
//! | To | Use |
//! |---|---|
//! | Read, build, verify and print IR; define operations | [`ir`] |
//! | Write patterns, conversions and passes | [`conversion`] |
//! | Run IR, and check that a pattern or pass keeps its meaning | [`refine`] |
//! | Build the operations of `pebble` and of MLIR's dialects | [`dialects`] |
//! | Lower them, link the runtime and write LLVM IR | [`lowering`] |
//! | Make an object file or an executable | [`native`] |
//! | Write a tool's output files safely | [`files`] |

mod check;
mod cli;
mod driver;
pub mod files;
pub mod native;
mod pdll;
#[doc(hidden)]
pub mod random;
mod run;

pub use check::{assert_patterns_correct, check_main};
pub use driver::opt_main;
pub use pebble_conversion as conversion;
pub use pebble_dialects as dialects;
pub use pebble_ir as ir;
pub use pebble_lowering as lowering;
pub use pebble_lowering::registry;
pub use pebble_refine as refine;
pub use run::{run_main, run_program};

/// The most commonly used items, for `use pebble_opt::prelude::*`.
pub mod prelude {
    pub use pebble_conversion::{
        Adaptor, Conversion, ConversionTarget, FunctionScoped, MatchResult, Mode, Pass, PassDef,
        Pattern, PatternSet, Registry, Rewriter, TypeConverter, function_pass_fn, pass_fn,
    };
    pub use pebble_dialects::{
        affine, arith, cf, func, index, llvm, math, memref, pebble, scf, ub, vector,
    };
    pub use pebble_ir::definition::{Effects, TypeDef, TypeRule, same_as};
    pub use pebble_ir::meaning::Sort;
    pub use pebble_ir::{
        Attr, Block, Build, Builder, Context, Diagnostic, Dialect, Location, Module, Op, OpKind,
        Region, Traits, Type, Value, define_op, text,
    };
    pub use pebble_lowering::{llvm_types, to_llvm};
}
