//! Lowers `vector` to `llvm`, for vectors of rank 0 or 1.
//!
//! The [`expansions`] rewrite some operations into simpler ones, and the [`patterns`] lower the
//! rest. Printing a whole vector needs a loop, which [`vector_to_scf`](crate::vector_to_scf)
//! builds.

mod arithmetic;
mod lanes;
mod memory;
mod print;

use pebble_conversion::{
    Adaptor, Conversion, ConversionTarget, Greedy, MatchResult, Mismatch, Mode, Pass, PassDef,
    PassOptions, PassSetup, Pattern, RegionSimplification, Rewriter, TypeConverter,
    function_pass_fn,
};
use pebble_dialects::arith;
use pebble_dialects::vector::{self, Broadcast, Extract, Print, Step};
use pebble_ir::builtin::UnrealizedCast;
use pebble_ir::{Context, Diagnostic, Dimension, Module, Op, OpKind, Type, TypeKind};

use crate::passes::Built;

const REASSOCIATE: (&str, &str) =
    ("reassociate-fp-reductions", "Let LLVM add or multiply the lanes of a reduction in any order");
const VECTOR_ALIGNMENT: (&str, &str) =
    ("use-vector-alignment", "Promise that each load and store is aligned as its vector is");
pub(crate) const NO_EFFECT: &str = "Accepted as in MLIR; it has no effect here";

pub(crate) const PASSES: &[PassDef] =
    &[PassDef::new("convert-vector-to-llvm", "Lower vectors of one dimension to llvm", pass)
        .options(&[
            REASSOCIATE,
            VECTOR_ALIGNMENT,
            ("force-32bit-vector-indices", NO_EFFECT),
            ("vector-contract-lowering", NO_EFFECT),
            ("vector-transpose-lowering", NO_EFFECT),
            ("enable-amx", NO_EFFECT),
            ("enable-arm-bf16", NO_EFFECT),
            ("enable-arm-i8mm", NO_EFFECT),
            ("enable-arm-neon", NO_EFFECT),
            ("enable-arm-sve", NO_EFFECT),
            ("enable-x86vector", NO_EFFECT),
        ])];

/// Assumptions that the pass options allow, beyond what the operations guarantee.
#[derive(Clone, Copy, Default)]
struct Promises {
    reassociate: bool,
    vector_alignment: bool,
}

/// The patterns that lower `vector`, using `types` to convert types. They also produce `arith`
/// operations.
pub fn patterns(types: &TypeConverter) -> Vec<Pattern> {
    patterns_with(types, Promises::default())
}

fn patterns_with(types: &TypeConverter, promises: Promises) -> Vec<Pattern> {
    let sets = [
        lanes::patterns(types),
        arithmetic::patterns(types, promises),
        memory::patterns(types, promises),
        vec![print::pattern(types)],
    ];
    crate::function_scoped(sets.concat())
}

/// The patterns for the ops that [`patterns`], like MLIR's `--convert-to-llvm`, does not lower:
/// `vector.step` and the broadcast of a vector.
pub fn expansions(_types: &TypeConverter) -> Vec<Pattern> {
    let step = Pattern::new("step-to-constant", |op: Step, rw| {
        let ty = rw.type_of(op.result(rw));
        let lanes = 0..lane_count(rw, ty)? as i64;
        let lanes: Vec<_> = lanes.map(|lane| rw.int_attr(Type::INDEX, lane)).collect();
        rw.replace_op_with(op, arith::Constant::new(rw.dense_attr(ty, &lanes)));
        Ok(())
    })
    .example(
        "func.func @f() -> vector<5xindex> {
           %r = vector.step : vector<5xindex>
           return %r : vector<5xindex>
         }",
    );
    let broadcast = Pattern::new("broadcast-vector-as-scalar", |op: Broadcast, rw| {
        require_one_dimension(rw, op.op())?;
        let (from, to) = (rw.type_of(op.source(rw)), rw.type_of(op.result(rw)));
        if rw.element_type(from) == from || vector::lane_count(rw, from) != Some(1) {
            return Err("its source is not a vector of one lane".into());
        }
        let source = op.source(rw);
        let lane = vector::extract_lane(rw, source, 0);
        rw.replace_op_with(op, Broadcast::new(lane).result(to));
        Ok(())
    })
    .generates([Extract::NAME, Broadcast::NAME])
    .example(
        "func.func @f(%v: vector<1xi2>) -> vector<3xi2> {
           %r = vector.broadcast %v : vector<1xi2> to vector<3xi2>
           return %r : vector<3xi2>
         }",
    );
    crate::function_scoped([step.generates([arith::Constant::NAME]), broadcast])
}

/// Builds the pass. As in MLIR, it first folds and expands with the greedy driver, and then
/// converts.
fn pass(options: &PassOptions, setup: &PassSetup<'_>) -> Built {
    let is_on = |option: (&str, &str)| options.switch(option.0).map(|it| it.unwrap_or(false));
    let promises =
        Promises { reassociate: is_on(REASSOCIATE)?, vector_alignment: is_on(VECTOR_ALIGNMENT)? };
    let types = crate::llvm_types(setup.index_width);
    let expand = greedy(expansions(&types), setup);
    let kept = ["llvm", "arith", "memref", UnrealizedCast::NAME];
    let target = kept.into_iter().fold(ConversionTarget::new(), ConversionTarget::legal);
    let mut conversion = Conversion::new(Mode::Partial, target, patterns_with(&types, promises));
    conversion.index_width = setup.index_width;
    Ok(function_pass_fn(move |module, run| {
        expand.run_on(module, &run.roots);
        refuse_several_dimensions(
            module,
            &run.roots,
            |op| !module.is::<Print>(op),
            "convert-vector-to-llvm",
        )?;
        Pass::run(&conversion, module, run)
    }))
}

/// Returns the greedy driver configured as in MLIR's passes, which differs slightly from
/// `--canonicalize`.
pub(crate) fn greedy(patterns: Vec<Pattern>, setup: &PassSetup<'_>) -> Greedy {
    let mut driver = Greedy::new(patterns);
    driver.index_width = setup.index_width;
    driver.top_down = false;
    driver.pools_at_once = false;
    driver.regions = RegionSimplification::Aggressive;
    driver
}

/// Fails at the first operation on a multi-dimensional vector that MLIR's `pass` would have
/// lowered.
pub(crate) fn refuse_several_dimensions(
    module: &Module,
    roots: &[Op],
    is_for_pass: impl Fn(Op) -> bool,
    pass: &str,
) -> Result<(), Vec<Diagnostic>> {
    let mut ops = roots.iter().flat_map(|&root| module.walk(root));
    let is_stuck = |&op: &Op| {
        module.name_of(op).starts_with("vector.")
            && is_for_pass(op)
            && require_one_dimension(module, op).is_err()
    };
    ops.find(is_stuck).map_or(Ok(()), |op| {
        let error = module
            .op_error(op, "is on a vector of several dimensions, which Pebble does not lower");
        Err(vec![error.note(format!("'mlir-opt --{pass}' lowers it"))])
    })
}

pub(crate) fn require_one_dimension(module: &Module, op: Op) -> MatchResult {
    let has_several =
        |ty| matches!(module.type_kind(ty), TypeKind::Vector(sizes, _) if sizes.len() > 1);
    match module.operand_types(op).chain(module.result_types(op)).any(has_several) {
        true => Err("it is on a vector of several dimensions".into()),
        false => Ok(()),
    }
}

/// The number of lanes of `ty`, for a pattern that generates something for each lane.
fn lane_count(module: &Module, ty: Type) -> Result<usize, Mismatch> {
    let most = vector::MOST_LANES;
    vector::lane_count(module, ty)
        .ok_or_else(|| format!("its vector is scalable, or has over {most} lanes").into())
}

/// The number of lanes of a converted type: the minimum for a scalable vector, and 1 for a scalar.
fn least_lanes(cx: &Context, ty: Type) -> u64 {
    match cx.shape(ty) {
        Some(&[Dimension::Fixed(lanes) | Dimension::Scalable(lanes)]) => lanes,
        _ => 1,
    }
}

/// Creates a pattern that rejects multi-dimensional vectors. It is named after its root op, such as
/// `vector-fma-to-llvm` for `vector.fma`.
fn lower<K: OpKind>(
    types: &TypeConverter,
    rewrite: impl Fn(K, &Adaptor, &mut Rewriter<'_>) -> MatchResult + Send + Sync + 'static,
) -> Pattern {
    let name = format!("{}-to-llvm", K::NAME.replace(['.', '_'], "-"));
    Pattern::converting(name, types, move |op: K, operands, rw| {
        require_one_dimension(rw, op.into())?;
        rewrite(op, operands, rw)
    })
}
