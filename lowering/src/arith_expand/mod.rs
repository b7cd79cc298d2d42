//! Expands `arith` operations into simpler ones, producing the same operations in the same order as
//! MLIR.

mod bfloat;

use pebble_conversion::{
    ConversionTarget, Mismatch, PassDef, PassOptions, PassSetup, Pattern, Rewriter, TypeConverter,
};
use pebble_dialects::arith::{
    AddI, AndI, Bitcast, CeilDivSI, CeilDivUI, CmpF, CmpFPredicate, CmpI, CmpIPredicate, Constant,
    DivSI, DivUI, ExtF, FastMathFlags, FloorDivSI, MaxNumF, MaxSI, MaxUI, MaximumF, MinNumF, MinSI,
    MinUI, MinimumF, MulI, OrI, Select, SubI, TruncF,
};
use pebble_ir::text::limits;
use pebble_ir::{Builder, Diagnostic, Dimension, Location, Op, OpKind, OpState, Type, Value};

use crate::arith_to_llvm::expand::{ceil_div_signed, ceil_div_unsigned, floor_div_signed};
use crate::passes::{Built, partial};

const BF16: (&str, &str) = ("include-bf16", "Also expand the conversions between bf16 and f32");
const SMALL_FLOATS: [(&str, &str); 2] = [
    ("include-f4e2m1", "Refused: f4E2M1FN has no meaning to check against"),
    ("include-f8e8m0", "Refused: f8E8M0FNU has no meaning to check against"),
];

pub(crate) const PASSES: &[PassDef] = &[PassDef::new(
    "arith-expand",
    "Expand rounding divisions, minima and maxima into simpler arith ops",
    pass,
)
.options(&[BF16, SMALL_FLOATS[0], SMALL_FLOATS[1]])];

/// The patterns for the rounding divisions, the minima and maxima, and the conversions between
/// `bf16` and `f32`. They do not change types.
pub fn patterns(_types: &TypeConverter) -> Vec<Pattern> {
    crate::function_scoped(always_expanded().into_iter().chain(bfloat::patterns()))
}

fn always_expanded() -> Vec<Pattern> {
    vec![
        division::<CeilDivSI>(ceil_div_signed),
        division::<CeilDivUI>(ceil_div_unsigned),
        division::<FloorDivSI>(floor_div_signed),
        extremum::<MaxSI>(CmpIPredicate::Sgt),
        extremum::<MaxUI>(CmpIPredicate::Ugt),
        extremum::<MinSI>(CmpIPredicate::Slt),
        extremum::<MinUI>(CmpIPredicate::Ult),
        keeping_nan::<MaximumF>(CmpFPredicate::Ugt, AndI::new).without_solver(),
        keeping_nan::<MinimumF>(CmpFPredicate::Ult, OrI::new).without_solver(),
        dropping_nan::<MaxNumF>(CmpFPredicate::Ugt).without_solver(),
        dropping_nan::<MinNumF>(CmpFPredicate::Ult).without_solver(),
    ]
}

fn pass(options: &PassOptions, setup: &PassSetup<'_>) -> Built {
    for (option, _) in SMALL_FLOATS {
        if options.switch(option)? == Some(true) {
            let error =
                Diagnostic::error(Location::UNKNOWN, format!("Pebble does not support '{option}'"));
            return Err(error.note(format!("'mlir-opt --arith-expand={option}' does")));
        }
    }
    let kept = ConversionTarget::new().legal("arith").legal("vector");
    let mut target =
        always_expanded().iter().map(Pattern::root).fold(kept, ConversionTarget::illegal);
    if options.switch(BF16.0)? == Some(true) {
        for name in [ExtF::NAME, TruncF::NAME] {
            target = target.dynamic(name, |module, op| !bfloat::converts(module, op));
        }
    }
    partial(
        target.function_scoped(),
        &[setup.registry.find_patterns("arith-expand")?],
        options,
        setup,
    )
}

/// Creates a pattern, named after `K`, that replaces a `K` with the value that `expand` builds.
fn expansion<K: OpKind>(
    expand: impl Fn(&mut Rewriter<'_>, Op) -> Result<Value, Mismatch> + Send + Sync + 'static,
) -> Pattern {
    Pattern::new(format!("{}-expand", K::NAME.replace('.', "-")), move |op: K, rw| {
        let result = expand(rw, op.into())?;
        rw.replace_op(op, &[result]);
        Ok(())
    })
}

/// Fails if a constant of type `ty` cannot be created.
fn require_constants(rw: &Rewriter<'_>, ty: Type) -> Result<(), Mismatch> {
    let lane = rw.element_type(ty);
    let is_sized = lane == ty || rw.shape(ty).is_some_and(|it| !it.contains(&Dimension::Dynamic));
    match is_sized && rw.scalar_width(lane) <= Some(limits::CONSTANT_WIDTH) {
        true => Ok(()),
        false => Err(format!("it needs a constant, and {} has none", rw.show_type(ty)).into()),
    }
}

fn operands(rw: &Rewriter<'_>, op: Op) -> (Value, Value) {
    (rw.operand(op, 0), rw.operand(op, 1))
}

fn division<K: OpKind>(divide: fn(&mut Builder<'_>, Value, Value, Type) -> Value) -> Pattern {
    expansion::<K>(move |rw, op| {
        let ((a, b), ty) = (operands(rw, op), rw.type_of(rw.result(op, 0)));
        require_constants(rw, ty)?;
        Ok(divide(rw, a, b, ty))
    })
    .generates([Constant::NAME, DivSI::NAME, DivUI::NAME, MulI::NAME, AddI::NAME, SubI::NAME])
    .generates([CmpI::NAME, AndI::NAME, Select::NAME])
}

fn extremum<K: OpKind>(first_wins: CmpIPredicate) -> Pattern {
    expansion::<K>(move |rw, op| {
        let (a, b) = operands(rw, op);
        let is_first = rw.value(CmpI::new(a, b, first_wins));
        Ok(rw.value(Select::new(is_first, a, b)))
    })
    .generates([CmpI::NAME, Select::NAME])
}

/// Selects `b` if `tested` is NaN. Otherwise selects `a` if the unordered predicate `first_wins`
/// holds, and `b` if it does not.
fn choose_float(
    rw: &mut Rewriter<'_>,
    (a, b): (Value, Value),
    first_wins: CmpFPredicate,
    tested: Value,
) -> Value {
    let is_first = rw.value(CmpF::new(a, b, first_wins));
    let winner = rw.value(Select::new(is_first, a, b));
    let is_nan = rw.value(CmpF::new(tested, tested, CmpFPredicate::Uno));
    rw.value(Select::new(is_nan, b, winner))
}

fn dropping_nan<K: OpKind>(first_wins: CmpFPredicate) -> Pattern {
    expansion::<K>(move |rw, op| {
        let (a, b) = operands(rw, op);
        Ok(choose_float(rw, (a, b), first_wins, a))
    })
    .generates([CmpF::NAME, Select::NAME])
}

/// Expands a minimum or maximum that propagates NaN. MLIR's expansion returns the second of two
/// zeros, whatever their signs. So unless the operation has `nsz`, this combines the bits of equal
/// operands with `merge`, which gives the correct sign.
fn keeping_nan<K: OpKind>(
    first_wins: CmpFPredicate,
    merge: fn(Value, Value) -> OpState,
) -> Pattern {
    expansion::<K>(move |rw, op| {
        let (a, b) = operands(rw, op);
        let winner = choose_float(rw, (a, b), first_wins, b);
        if FastMathFlags::of(rw, op).contains(FastMathFlags::NSZ) {
            return Ok(winner);
        }
        let ty = rw.type_of(a);
        let width = rw.scalar_width(rw.element_type(ty)).unwrap_or_default();
        let bits = rw.with_element_type(ty, rw.int_type(width));
        let [a_bits, b_bits] = [a, b].map(|float| rw.value(Bitcast::new(float).result(bits)));
        let merged = rw.value(merge(a_bits, b_bits));
        let merged = rw.value(Bitcast::new(merged).result(ty));
        let is_tie = rw.value(CmpF::new(a, b, CmpFPredicate::Oeq));
        Ok(rw.value(Select::new(is_tie, merged, winner)))
    })
    .generates([CmpF::NAME, Select::NAME, Bitcast::NAME, AndI::NAME, OrI::NAME])
}
