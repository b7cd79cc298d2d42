//! Lowers `vector.fma` and `vector.reduction`.

use pebble_conversion::{Adaptor, MatchResult, Pattern, Rewriter, TypeConverter};
use pebble_dialects::llvm::{self, FastMathFlags, ICmpPredicate};
use pebble_dialects::vector::{CombiningKind, Fma, Reduction};
use pebble_ir::definition::Property;
use pebble_ir::{FloatFormat, OpDef, OpKind, OpState, Type, Value};

use super::{Promises, lower};
use crate::arith_to_llvm::arithmetic_type;
use crate::arith_to_llvm::counterpart::fast_math;

pub(super) fn patterns(types: &TypeConverter, promises: Promises) -> Vec<Pattern> {
    let fma = lower(types, |op: Fma, operands, rw| {
        let ty = rw.type_of(op.result(rw));
        arithmetic_type(rw, ty)?;
        rw.replace_op_with(op, llvm::FMulAdd::new(operands[0], operands[1], operands[2]));
        Ok(())
    });
    let plans = CombiningKind::ALL.iter().flat_map(|&kind| [false, true].map(|it| plan(kind, it)));
    let generated = plans.flat_map(|(intrinsic, acc)| match acc {
        Accumulator::Combined(op) => [intrinsic.name, op.name],
        Accumulator::KeptIf(_) => [intrinsic.name, llvm::ICmp::NAME],
        Accumulator::Start => [intrinsic.name, llvm::Constant::NAME],
    });
    let reduction = lower(types, move |op, operands, rw| reduction(op, operands, rw, promises))
        .generates(generated.chain([llvm::Select::NAME]))
        .example(
            "func.func @f(%v: vector<3xi2>, %a: i2) -> i2 {
               %r = vector.reduction <${add|mul|minui|minsi|maxui|maxsi|and|or|xor}>, %v${, %a|}
                   : vector<3xi2> into i2
               return %r : i2
             }",
        )
        .example(
            "func.func @f(%v: vector<2xf32>, %a: f32) -> f32 {
               %r = vector.reduction <${add|mul|minnumf|maxnumf|minimumf|maximumf}>, %v${, %a|}
                   : vector<2xf32> into f32
               return %r : f32
             }",
        );
    vec![fma.generates([llvm::FMulAdd::NAME]), reduction]
}

/// How the accumulator of a reduction is combined with the lanes.
enum Accumulator {
    /// This operation combines the accumulator with the result of the intrinsic.
    Combined(&'static OpDef),
    /// The accumulator is selected if this predicate holds between it and the result of the
    /// intrinsic.
    KeptIf(ICmpPredicate),
    /// The accumulator is the first operand of the intrinsic.
    Start,
}

/// Returns the intrinsic for a kind of reduction, and how to handle its accumulator.
fn plan(kind: CombiningKind, is_float: bool) -> (&'static OpDef, Accumulator) {
    use {Accumulator::*, CombiningKind::*};
    match kind {
        Add if is_float => (llvm::ReduceFAdd::DEFINITION, Start),
        Mul if is_float => (llvm::ReduceFMul::DEFINITION, Start),
        Add => (llvm::ReduceAdd::DEFINITION, Combined(llvm::Add::DEFINITION)),
        Mul => (llvm::ReduceMul::DEFINITION, Combined(llvm::Mul::DEFINITION)),
        And => (llvm::ReduceAnd::DEFINITION, Combined(llvm::And::DEFINITION)),
        Or => (llvm::ReduceOr::DEFINITION, Combined(llvm::Or::DEFINITION)),
        Xor => (llvm::ReduceXor::DEFINITION, Combined(llvm::XOr::DEFINITION)),
        MinUI => (llvm::ReduceUMin::DEFINITION, KeptIf(ICmpPredicate::Ule)),
        MinSI => (llvm::ReduceSMin::DEFINITION, KeptIf(ICmpPredicate::Sle)),
        MaxUI => (llvm::ReduceUMax::DEFINITION, KeptIf(ICmpPredicate::Uge)),
        MaxSI => (llvm::ReduceSMax::DEFINITION, KeptIf(ICmpPredicate::Sge)),
        MinNumF => (llvm::ReduceFMin::DEFINITION, Combined(llvm::MinNum::DEFINITION)),
        MaxNumF => (llvm::ReduceFMax::DEFINITION, Combined(llvm::MaxNum::DEFINITION)),
        MinimumF => (llvm::ReduceFMinimum::DEFINITION, Combined(llvm::Minimum::DEFINITION)),
        MaximumF => (llvm::ReduceFMaximum::DEFINITION, Combined(llvm::Maximum::DEFINITION)),
    }
}

fn reduction(
    op: Reduction,
    operands: &Adaptor,
    rw: &mut Rewriter<'_>,
    promises: Promises,
) -> MatchResult {
    let (kind, ty) = (op.kind(rw), rw.type_of(op.result(rw)));
    let ty = arithmetic_type(rw, ty)?;
    let is_float = rw.float_format(ty).is_some();
    let (intrinsic, accumulator) = plan(kind, is_float);
    let (vector, mut acc) = (operands[0], operands.all().get(1).copied());
    let mut flags = FastMathFlags::read(rw, Some(fast_math(rw, op.op()))).unwrap_or_default();
    let mut inputs = vec![vector];
    if let Accumulator::Start = accumulator {
        let start = acc.take().unwrap_or_else(|| neutral(rw, ty, kind));
        inputs.insert(0, start);
        if promises.reassociate {
            flags = flags | FastMathFlags::REASSOC;
        }
    }
    let state = OpState::new(intrinsic).operands(&inputs);
    let lanes = rw.value(if is_float { state.with("fastmathFlags", flags) } else { state });
    let result = match (acc, accumulator) {
        (Some(acc), Accumulator::Combined(combine)) => {
            let pair = if is_float { [lanes, acc] } else { [acc, lanes] };
            rw.value(OpState::new(combine).operands(&pair))
        }
        (Some(acc), Accumulator::KeptIf(predicate)) => {
            let is_kept = rw.value(llvm::ICmp::new(acc, lanes, predicate));
            rw.value(llvm::Select::new(is_kept, acc, lanes))
        }
        _ => lanes,
    };
    rw.replace_op(op, &[result]);
    Ok(())
}

/// The bit pattern of 1.0 in each float format that LLVM has arithmetic for.
const ONES: [(FloatFormat, u128); 6] = [
    (FloatFormat::F16, 0x3C00),
    (FloatFormat::BF16, 0x3F80),
    (FloatFormat::F32, 0x3F80 << 16),
    (FloatFormat::F64, 0x3FF0 << 48),
    (FloatFormat::F80, 0x3FFF_8000 << 48),
    (FloatFormat::F128, 0x3FFF << 112),
];

/// Builds the float 0 for a sum, and 1 for a product.
fn neutral(rw: &mut Rewriter<'_>, ty: Type, kind: CombiningKind) -> Value {
    let one = ONES.iter().find(|it| rw.float_format(ty) == Some(it.0)).map_or(0, |it| it.1);
    let value = rw.float_attr(ty, if kind == CombiningKind::Mul { one } else { 0 });
    rw.value(llvm::Constant::new(value).result(ty))
}
