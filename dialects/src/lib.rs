//! The `pebble` dialect, and the MLIR dialects that Pebble supports.
//!
//! They are built on the same public API that is available to your own dialects.

pub mod affine;
pub mod arith;
pub mod cf;
pub mod dlti;
pub mod func;
pub mod index;
pub mod llvm;
pub mod math;
pub mod memref;
pub mod pebble;
pub mod scf;
pub mod ub;
pub mod vector;

use pebble_conversion::Pattern;
use pebble_ir::Dialect;

/// Every dialect of this crate, for [`Context::new`](pebble_ir::Context::new).
pub fn all() -> Vec<&'static Dialect> {
    vec![
        &affine::DIALECT,
        &arith::DIALECT,
        &cf::DIALECT,
        &dlti::DIALECT,
        &func::DIALECT,
        &index::DIALECT,
        &llvm::DIALECT,
        &math::DIALECT,
        &memref::DIALECT,
        &pebble::DIALECT,
        &scf::DIALECT,
        &ub::DIALECT,
        &vector::DIALECT,
    ]
}

/// The dialects that lowering `pebble` needs.
#[deprecated(note = "`all()` has every dialect")]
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
        affine::canonicalizations(),
        arith::canonicalizations(),
        cf::canonicalizations(),
        func::canonicalizations(),
        index::canonicalizations(),
        llvm::canonicalizations(),
        math::canonicalizations(),
        memref::canonicalizations(),
        pebble::canonicalizations(),
        scf::canonicalizations(),
        ub::canonicalizations(),
        vector::canonicalizations(),
    ];
    let dialects = all();
    sets.into_iter().flatten().map(|it| it.within(&dialects).function_scoped()).collect()
}
