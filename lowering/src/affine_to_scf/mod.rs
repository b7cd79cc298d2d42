//! Lowers `affine` to `scf`, `memref` and `arith`, producing the same operations as MLIR.

mod control;
mod expand;

use expand::Expansion;
use pebble_conversion::{ConversionTarget, PassDef, Pattern, TypeConverter};
use pebble_dialects::affine::{self, Apply, Load, Max, Min, Store};
use pebble_dialects::arith::{MaxSI, MinSI};
use pebble_dialects::memref;
use pebble_ir::OpKind;

use crate::passes::partial;

pub(crate) const PASSES: &[PassDef] =
    &[PassDef::new("lower-affine", "Lower affine to scf, memref and arith", |options, setup| {
        let legal = ["arith", "memref", "scf", "vector"];
        let target = legal.into_iter().fold(ConversionTarget::new(), ConversionTarget::legal);
        let target = affine::DIALECT.ops.iter().fold(target, |target, op| target.illegal(op.name));
        partial(target, &[setup.registry.find_patterns("affine-to-scf")?], options, setup)
    })];

/// The patterns that lower `affine`. They do not change types.
pub fn patterns(_types: &TypeConverter) -> Vec<Pattern> {
    let patterns = [
        apply(),
        min(),
        max(),
        affine::constant_load("affine-load-to-constant").benefit(2),
        load(),
        store(),
        control::for_loop(),
        control::if_else(),
        control::parallel(),
    ];
    crate::function_scoped(patterns.map(Pattern::adds_no_symbols))
}

fn apply() -> Pattern {
    Pattern::new("affine-apply-to-arith", |op: Apply, rw| {
        let values = Expansion::new(op.map(rw), op.inputs(rw)).all(rw)?;
        rw.replace_op(op, &values);
        Ok(())
    })
    .generates(expand::GENERATED)
    .without_solver()
    .example(
        "func.func @f(%a: index, %b: index) -> index {
           %r = affine.apply affine_map<(d0)[s0] -> (d0 ${+|-|*|floordiv|ceildiv|mod} ${s0|3})>(%a)[%b]
           return %r : index
         }",
    )
}

fn extremum_example(name: &str) -> String {
    format!(
        "func.func @f(%a: index, %b: index) -> index {{
           %r = {name} affine_map<(d0)[s0] -> (d0 + 1, s0, 1)>(%a)[%b]
           return %r : index
         }}"
    )
}

fn min() -> Pattern {
    Pattern::new("affine-min-to-arith", |op: Min, rw| {
        let least = Expansion::new(op.map(rw), op.inputs(rw)).combined(rw, .., MinSI::new)?;
        rw.replace_op(op, &[least]);
        Ok(())
    })
    .generates(expand::GENERATED)
    .example(extremum_example(Min::NAME))
}

fn max() -> Pattern {
    Pattern::new("affine-max-to-arith", |op: Max, rw| {
        let greatest = Expansion::new(op.map(rw), op.inputs(rw)).combined(rw, .., MaxSI::new)?;
        rw.replace_op(op, &[greatest]);
        Ok(())
    })
    .generates(expand::GENERATED)
    .example(extremum_example(Max::NAME))
}

const ACCESS_EXAMPLE: &str =
    "memref.global \"private\" @grid : memref<2x3xi2> = dense<[[0, 1, 2], [3, 2, 1]]>
    func.func @f(%i: index, %j: index, %x: i2) -> i2 {
    %m = memref.get_global @grid : memref<2x3xi2>
    affine.store %x, %m[%i, symbol(%j) + 1] : memref<2x3xi2>
    %r = affine.load %m[1, %j + 1] : memref<2x3xi2>
    return %r : i2
}";

fn load() -> Pattern {
    Pattern::new("affine-load-to-memref", |op: Load, rw| {
        let subscripts = Expansion::new(op.map(rw), op.inputs(rw)).all(rw)?;
        rw.replace_op_with(op, memref::Load::new(op.memref(rw), &subscripts));
        Ok(())
    })
    .generates(expand::GENERATED.into_iter().chain([memref::Load::NAME]))
    .example(ACCESS_EXAMPLE)
}

fn store() -> Pattern {
    Pattern::new("affine-store-to-memref", |op: Store, rw| {
        let subscripts = Expansion::new(op.map(rw), op.inputs(rw)).all(rw)?;
        rw.replace_op_with(op, memref::Store::new(op.value(rw), op.memref(rw), &subscripts));
        Ok(())
    })
    .generates(expand::GENERATED.into_iter().chain([memref::Store::NAME]))
    .example(ACCESS_EXAMPLE)
}
