//! The `mat` dialect and its lowering to `llvm`. `docs/tutorial-matrices.md` walks through this
//! crate.

pub mod dialect;
pub mod lowering;
mod meaning;
pub mod shapes;

use pebble_opt::prelude::*;

pub fn registry() -> Registry {
    let to_affine =
        PassDef::new("convert-mat-to-affine", "Lower mat's arithmetic to loops", |_, _| {
            Ok(Box::new(lowering::to_affine()))
        });
    let to_llvm = PassDef::new("convert-mat-to-llvm", "Lower mat.print and all else", |_, _| {
        Ok(Box::new(lowering::to_llvm()))
    });
    pebble_opt::registry()
        .dialect(&dialect::MAT)
        .patterns(PatternSet::canonicalization("mat-shapes", |_| shapes::patterns()))
        .patterns(PatternSet::conversion("mat-to-affine", |_| lowering::loop_patterns()))
        .patterns(PatternSet::conversion("mat-to-vector", |_| vec![lowering::print_pattern()]))
        .pass(to_affine)
        .pass(to_llvm)
}
