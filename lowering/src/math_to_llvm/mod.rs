//! Lowers `math` to `llvm` intrinsics, for scalars and one-dimensional vectors.
//!
//! [`patterns`] lowers the same ops as MLIR's pass, and [`expansions`] lowers the rest.

mod powers;

use pebble_conversion::convert_pass::INDEX_WIDTH;
use pebble_conversion::{
    Adaptor, Conversion, ConversionTarget, MatchResult, Mode, PassDef, PassOptions, PassSetup,
    Pattern, Rewriter, TypeConverter, convert_pass,
};
use pebble_dialects::{llvm, math};
use pebble_ir::builtin::UnrealizedCast;
use pebble_ir::{Op, OpDef, OpKind, OpState, Type, Value};

use crate::arith_to_llvm::arithmetic_type;
use crate::arith_to_llvm::counterpart::{self, Table, counterparts, fast_math};
use crate::passes::Built;
use crate::{llvm_types, math_to_libm};

const LOG1P: (&str, &str) = ("approximate-log1p", "Lower log1p(x) to log(1 + x) (default 1)");

pub(crate) const PASSES: &[PassDef] =
    &[PassDef::new("convert-math-to-llvm", "Lower math to the intrinsics of llvm", pass)
        .options(&[LOG1P, INDEX_WIDTH])];

fn pass(options: &PassOptions, setup: &PassSetup<'_>) -> Built {
    let index_width = convert_pass::index_width(options, setup)?;
    let mut patterns = patterns(&llvm_types(index_width));
    if options.switch(LOG1P.0)? == Some(false) {
        patterns.retain(|pattern| pattern.root() != math::Log1p::NAME);
    }
    let target = ConversionTarget::new().legal("llvm").legal(UnrealizedCast::NAME);
    let mut conversion = Conversion::new(Mode::Partial, target, patterns);
    conversion.index_width = index_width;
    Ok(Box::new(conversion))
}

static COUNTERPARTS: Table = counterparts! {
    math:
    AbsF => FAbs, CopySign => CopySign, Sqrt => Sqrt, Fma => Fma, PowF => Pow, CtPop => CtPop,
    Ceil => Ceil, Floor => Floor, Trunc => FTrunc, Round => Round, RoundEven => RoundEven,
    Exp => Exp, Exp2 => Exp2, Log => Log, Log2 => Log2, Log10 => Log10,
    Sin => Sin, Cos => Cos, Tan => Tan, Asin => Asin, Acos => Acos, Atan => Atan, Atan2 => Atan2,
    Sinh => Sinh, Cosh => Cosh, Tanh => Tanh,
};

/// The patterns of `--convert-math-to-llvm`, using `types` to convert types.
pub fn patterns(types: &TypeConverter) -> Vec<Pattern> {
    use llvm::{Constant, Exp, FAdd, FDiv, FSub, Log, Sqrt};
    let others = [
        total::<math::AbsI, llvm::Abs>(types, |x| llvm::Abs::new(x, false)),
        total::<math::CountLeadingZeros, llvm::CountLeadingZeros>(types, |x| {
            llvm::CountLeadingZeros::new(x, false)
        }),
        total::<math::CountTrailingZeros, llvm::CountTrailingZeros>(types, |x| {
            llvm::CountTrailingZeros::new(x, false)
        }),
        classify::<math::IsNaN>(types, math::IsNaN::CLASSES),
        classify::<math::IsFinite>(types, math::IsFinite::CLASSES),
        in_steps::<math::ExpM1>(types, |x, _| Exp::new(x), FSub::new).generates([
            Constant::NAME,
            Exp::NAME,
            FSub::NAME,
        ]),
        in_steps::<math::Log1p>(types, |x, one| FAdd::new(one, x), |sum, _| Log::new(sum))
            .generates([Constant::NAME, FAdd::NAME, Log::NAME]),
        in_steps::<math::Rsqrt>(types, |x, _| Sqrt::new(x), |root, one| FDiv::new(one, root))
            .generates([Constant::NAME, Sqrt::NAME, FDiv::NAME]),
        Pattern::converting("math-fpowi-to-llvm", types, float_power).generates([llvm::PowI::NAME]),
    ];
    crate::function_scoped(counterpart::patterns(COUNTERPARTS, types).into_iter().chain(others))
}

/// The patterns for the ops that [`patterns`] does not lower. They produce `llvm`, `arith`, `scf`
/// and `vector` operations, and calls to the C library.
pub fn expansions(types: &TypeConverter) -> Vec<Pattern> {
    let tests = [
        classify::<math::IsInf>(types, math::IsInf::CLASSES),
        classify::<math::IsNormal>(types, math::IsNormal::CLASSES),
    ];
    let calls = math_to_libm::without_intrinsics();
    crate::function_scoped(tests.into_iter().chain(powers::patterns(types)).chain(calls))
}

fn name_for(definition: &OpDef) -> String {
    format!("{}-to-llvm", definition.name.replace('.', "-"))
}

/// Creates a pattern that replaces a `K` with the op that `build` returns, given the converted
/// operand and its type.
fn unary<K: OpKind>(
    types: &TypeConverter,
    build: impl Fn(&mut Rewriter<'_>, Op, Value, Type) -> OpState + Send + Sync + 'static,
) -> Pattern {
    Pattern::converting(
        name_for(K::DEFINITION),
        types,
        move |op: K, operands, rw: &mut Rewriter<'_>| {
            let ty = arithmetic_type(rw, rw.type_of(rw.operand(op, 0)))?;
            let state = build(rw, op.into(), operands[0], ty);
            rw.replace_op_with(op, state);
            Ok(())
        },
    )
}

/// Creates a pattern for an intrinsic whose poison flag is off, so that it is defined on all
/// inputs.
fn total<K: OpKind, Intrinsic: OpKind>(
    types: &TypeConverter,
    new: fn(Value) -> OpState,
) -> Pattern {
    unary::<K>(types, move |_, _, x, _| new(x)).generates([Intrinsic::NAME])
}

fn classify<K: OpKind>(types: &TypeConverter, classes: u32) -> Pattern {
    let build = move |rw: &mut Rewriter<'_>, _, x, ty| {
        llvm::IsFPClass::new(x, i64::from(classes)).result(rw.with_element_type(ty, Type::I1))
    };
    unary::<K>(types, build).generates([llvm::IsFPClass::NAME])
}

/// Creates a pattern that lowers a `K` to two ops with its flags. `first` and `second` each receive
/// the value so far and the constant 1.
fn in_steps<K: OpKind>(
    types: &TypeConverter,
    first: fn(Value, Value) -> OpState,
    second: fn(Value, Value) -> OpState,
) -> Pattern {
    unary::<K>(types, move |rw, op, x, ty| {
        let (flags, attributes) = (fast_math(rw, op), rw.attributes(op));
        let like_original =
            |step: OpState| step.with("fastmathFlags", flags).attributes(attributes);
        let format = rw.float_format(rw.element_type(ty)).expect("it computes with floats");
        let one = llvm::Constant::new(rw.float_attr(ty, format.nearest(1.0))).result(ty);
        let one = rw.value(one);
        let halfway = rw.value(like_original(first(x, one)));
        like_original(second(halfway, one))
    })
}

fn float_power(op: math::FPowI, operands: &Adaptor, rw: &mut Rewriter<'_>) -> MatchResult {
    let ty = arithmetic_type(rw, rw.type_of(op.lhs(rw)))?;
    if rw.int_width(rw.type_of(operands[1])).is_none() {
        return Err("the exponent of llvm.intr.powi cannot be a vector".into());
    }
    let state =
        llvm::PowI::new(operands[0], operands[1]).with("fastmathFlags", fast_math(rw, op.into()));
    let state = state.result(ty).attributes(rw.attributes(op));
    rw.replace_op_with(op, state);
    Ok(())
}
