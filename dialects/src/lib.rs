//! The `pebble`, `arith`, `func`, `cf`, `scf`, `ub` and `llvm` dialects.
//!
//! They use the same public interface as a dialect of your own.

pub mod arith;
pub mod cf;
pub mod func;
pub mod llvm;
pub mod pebble;
pub mod scf;
pub mod ub;

use pebble_conversion::Pattern;
use pebble_ir::Dialect;

/// Every dialect of this crate, for [`Context::new`](pebble_ir::Context::new).
pub static ALL: [&Dialect; 7] = [
    &arith::DIALECT,
    &cf::DIALECT,
    &func::DIALECT,
    &llvm::DIALECT,
    &pebble::DIALECT,
    &scf::DIALECT,
    &ub::DIALECT,
];

/// The canonicalization patterns of every dialect of this crate.
pub fn canonicalizations() -> Vec<Pattern> {
    let sets = [
        arith::canonicalizations(),
        cf::canonicalizations(),
        func::canonicalizations(),
        llvm::canonicalizations(),
        pebble::canonicalizations(),
        scf::canonicalizations(),
        ub::canonicalizations(),
    ];
    sets.into_iter().flatten().map(Pattern::function_scoped).collect()
}
