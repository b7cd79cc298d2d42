//! Operations whose lowering depends on their types, or takes several `llvm` operations.

use pebble_conversion::{Adaptor, MatchResult, Pattern, Rewriter, TypeConverter, ValueList};
use pebble_dialects::{arith, llvm};
use pebble_ir::text::limits;
use pebble_ir::{Context, Op, OpKind, OpState, Type, Value};

use super::arithmetic_type;

pub(super) fn patterns(types: &TypeConverter) -> Vec<Pattern> {
    use llvm::{LShr, Mul, SExt, Trunc, ZExt};
    vec![
        Pattern::converting("constant-to-llvm", types, constant).generates([llvm::Constant::NAME]),
        Pattern::converting("select-to-llvm", types, select).generates([llvm::Select::NAME]),
        Pattern::converting("bitcast-to-llvm", types, bitcast).generates([llvm::Bitcast::NAME]),
        Pattern::converting("index-cast-to-llvm", types, |op: arith::IndexCast, operands, rw| {
            resize(op.into(), operands[0], SExt::new, rw)
        })
        .generates([SExt::NAME, Trunc::NAME]),
        Pattern::converting(
            "index-castui-to-llvm",
            types,
            |op: arith::IndexCastUI, operands, rw| resize(op.into(), operands[0], ZExt::new, rw),
        )
        .generates([ZExt::NAME, Trunc::NAME]),
        Pattern::converting("addui-extended-to-llvm", types, add_extended)
            .generates([llvm::UAddWithOverflow::NAME, llvm::ExtractValue::NAME]),
        Pattern::converting(
            "mulsi-extended-to-llvm",
            types,
            |op: arith::MulSIExtended, operands, rw| {
                multiply_extended(op.into(), operands, SExt::new, rw)
            },
        )
        .generates([SExt::NAME, Mul::NAME, Trunc::NAME, llvm::Constant::NAME, LShr::NAME]),
        Pattern::converting(
            "mului-extended-to-llvm",
            types,
            |op: arith::MulUIExtended, operands, rw| {
                multiply_extended(op.into(), operands, ZExt::new, rw)
            },
        )
        .generates([ZExt::NAME, Mul::NAME, Trunc::NAME, llvm::Constant::NAME, LShr::NAME]),
    ]
}

/// `llvm.sext` or `llvm.zext`.
pub(crate) type Extension = fn(Value) -> OpState;

/// Lowers a constant. The attribute keeps its type: `llvm.mlir.constant(1 : index) : i32`.
fn constant(op: arith::Constant, _: &Adaptor, rw: &mut Rewriter<'_>) -> MatchResult {
    let ty = rw.converted_result_type(op)?;
    let state = llvm::Constant::new(op.value(rw)).result(ty).attributes(rw.attributes(op));
    rw.replace_op_with(op, state);
    Ok(())
}

/// Lowers a select. If the value converts to several values, each gets its own `llvm.select`.
fn select(op: arith::Select, operands: &Adaptor, rw: &mut Rewriter<'_>) -> MatchResult {
    arithmetic_type(rw, rw.type_of(op.condition(rw)))?;
    let attributes = rw.attributes(op);
    let parts = operands.get(1).iter().zip(operands.get(2));
    let chosen: ValueList = parts
        .map(|(&yes, &no)| rw.value(llvm::Select::new(operands[0], yes, no).attributes(attributes)))
        .collect();
    rw.replace_op_n(op, [chosen]);
    Ok(())
}

/// Lowers a bitcast. A float type that LLVM lacks converts to an integer, so the operand and the
/// result may end up with the same type.
fn bitcast(op: arith::Bitcast, operands: &Adaptor, rw: &mut Rewriter<'_>) -> MatchResult {
    let (input, ty) = (operands[0], rw.converted_result_type(op)?);
    if rw.type_of(input) == ty {
        rw.replace_op(op, &[input]);
    } else {
        arithmetic_type(rw, ty)?;
        let state = llvm::Bitcast::new(input).result(ty).attributes(rw.attributes(op));
        rw.replace_op_with(op, state);
    }
    Ok(())
}

pub(crate) fn resize(
    op: Op,
    input: Value,
    extend: Extension,
    rw: &mut Rewriter<'_>,
) -> MatchResult {
    let ty = arithmetic_type(rw, rw.type_of(rw.result(op, 0)))?;
    let (from, to) = (lane_width(rw, rw.type_of(input)), lane_width(rw, ty));
    let resized = match from.cmp(&to) {
        std::cmp::Ordering::Less => rw.value(extend(input).result(ty)),
        std::cmp::Ordering::Equal => input,
        std::cmp::Ordering::Greater => rw.value(llvm::Trunc::new(input).result(ty)),
    };
    rw.replace_op(op, &[resized]);
    Ok(())
}

fn add_extended(
    op: arith::AddUIExtended,
    operands: &Adaptor,
    rw: &mut Rewriter<'_>,
) -> MatchResult {
    let ty = arithmetic_type(rw, rw.type_of(op.sum(rw)))?;
    let pair_type = llvm::with_overflow_type(rw, ty);
    let pair = rw.value(llvm::UAddWithOverflow::new(operands[0], operands[1]).result(pair_type));
    let results = [0, 1].map(|field| llvm::extract_value(rw, pair, &[field]));
    rw.replace_op(op, &results);
    Ok(())
}

/// Multiplies at twice the width, and splits the product.
fn multiply_extended(
    op: Op,
    operands: &Adaptor,
    extend: Extension,
    rw: &mut Rewriter<'_>,
) -> MatchResult {
    let ty = arithmetic_type(rw, rw.type_of(rw.result(op, 0)))?;
    let width = lane_width(rw, ty);
    if 2 * width > limits::CONSTANT_WIDTH {
        return Err(format!("its product has more than {} bits", limits::CONSTANT_WIDTH).into());
    }
    let wide = rw.with_element_type(ty, rw.int_type(2 * width));
    let [lhs, rhs] = [0, 1].map(|index| rw.value(extend(operands[index]).result(wide)));
    let product = rw.value(llvm::Mul::new(lhs, rhs));
    let low = rw.value(llvm::Trunc::new(product).result(ty));
    let amount = llvm::constant(rw, wide, width.into());
    let shifted = rw.value(llvm::LShr::new(product, amount));
    let high = rw.value(llvm::Trunc::new(shifted).result(ty));
    rw.replace_op(op, &[low, high]);
    Ok(())
}

pub(crate) fn lane_width(context: &Context, ty: Type) -> u32 {
    context.scalar_width(context.element_type(ty)).unwrap_or(0)
}
