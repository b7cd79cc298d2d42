//! Expands the operations that LLVM lacks into simpler `arith` operations.
//!
//! The divisions create their operations in the same order as MLIR, so that the output is
//! identical.

use pebble_conversion::{Pattern, Rewriter, TypeConverter};
use pebble_dialects::arith::CmpIPredicate::{Eq, Ne, Slt};
use pebble_dialects::arith::{
    AddI, AndI, Bitcast, CeilDivSI, CeilDivUI, CmpF, CmpFPredicate, CmpI, Constant, DivSI, DivUI,
    ExtF, ExtUI, FloorDivSI, MulI, RoundingMode, Select, SubF, SubI, TruncF, int_constant,
};
use pebble_ir::text::limits;
use pebble_ir::{Builder, Module, Op, OpKind, Type, Value};

pub(super) fn patterns(types: &TypeConverter) -> Vec<Pattern> {
    let signed =
        [Constant::NAME, DivSI::NAME, MulI::NAME, CmpI::NAME, AndI::NAME, AddI::NAME, Select::NAME];
    vec![
        division::<CeilDivSI>("expand-ceildivsi", types, ceil_div_signed).generates(signed),
        division::<FloorDivSI>("expand-floordivsi", types, floor_div_signed).generates(signed),
        division::<CeilDivUI>("expand-ceildivui", types, ceil_div_unsigned).generates([
            Constant::NAME,
            CmpI::NAME,
            SubI::NAME,
            DivUI::NAME,
            AddI::NAME,
            Select::NAME,
        ]),
        Pattern::new("expand-directed-truncf", |op: TruncF, rw| {
            let mode =
                directed_rounding(rw, op.into()).ok_or("it rounds to nearest, ties to even")?;
            let (input, ty) = (op.input(rw), rw.type_of(op.result(rw)));
            if rw.element_type(ty) != ty && rw.shape(ty).is_none_or(|shape| shape.len() > 1) {
                return Err("it is not on a scalar or a vector of one dimension".into());
            }
            let rounded = round(rw, input, ty, mode);
            rw.replace_op(op, &[rounded]);
            Ok(())
        })
        .generates([TruncF::NAME, ExtF::NAME, Bitcast::NAME, CmpF::NAME, CmpI::NAME, Select::NAME])
        .generates([Constant::NAME, AddI::NAME, SubI::NAME, SubF::NAME, ExtUI::NAME])
        .example(
            "func.func @f(%a: f32) -> vector<2xi16> {
              %bits = arith.bitcast %a : f32 to i32
              %wide = arith.extui %bits : i32 to i64
              %v = llvm.bitcast %wide : i64 to vector<2xf32>
              %r = arith.truncf %v ${upward|toward_zero} : vector<2xf32> to vector<2xf16>
              %i = arith.bitcast %r : vector<2xf16> to vector<2xi16>
              return %i : vector<2xi16>
            }",
        ),
    ]
}

fn division<K: OpKind>(
    name: &'static str,
    types: &TypeConverter,
    expand: fn(&mut Builder<'_>, Value, Value, Type) -> Value,
) -> Pattern {
    let types = types.clone();
    Pattern::new(name, move |op: K, rw: &mut Rewriter<'_>| {
        let (a, b) = (rw.operand(op, 0), rw.operand(op, 1));
        let ty = rw.type_of(a);
        // Failing before the first edit avoids a rollback, which may be disabled.
        if rw.element_type(ty) != ty
            && types.convert_one(rw, ty).is_none_or(|ty| rw.shape(ty).is_none())
        {
            return Err(super::no_arithmetic(rw, ty));
        }
        if rw.scalar_width(rw.element_type(ty)) > Some(limits::CONSTANT_WIDTH) {
            return Err(
                format!("it needs constants of more than {} bits", limits::CONSTANT_WIDTH).into()
            );
        }
        let quotient = expand(rw, a, b, ty);
        rw.replace_op(op, &[quotient]);
        Ok(())
    })
}

/// `a / b`, plus one if that is inexact and the signs agree.
pub(crate) fn ceil_div_signed(rw: &mut Builder<'_>, a: Value, b: Value, ty: Type) -> Value {
    let zero = int_constant(rw, ty, 0);
    let one = int_constant(rw, ty, 1);
    let (quotient, is_inexact) = divide_signed(rw, a, b);
    let [a_sign, b_sign] = [a, b].map(|operand| rw.value(CmpI::new(operand, zero, Slt)));
    let is_positive = rw.value(CmpI::new(a_sign, b_sign, Eq));
    let went_down = rw.value(AndI::new(is_inexact, is_positive));
    let above = rw.value(AddI::new(quotient, one));
    rw.value(Select::new(went_down, above, quotient))
}

/// `a / b`, minus one if that is inexact and the signs differ.
pub(crate) fn floor_div_signed(rw: &mut Builder<'_>, a: Value, b: Value, ty: Type) -> Value {
    let (quotient, is_inexact) = divide_signed(rw, a, b);
    let zero = int_constant(rw, ty, 0);
    let [a_sign, b_sign] = [a, b].map(|operand| rw.value(CmpI::new(operand, zero, Slt)));
    let is_negative = rw.value(CmpI::new(a_sign, b_sign, Ne));
    let went_up = rw.value(AndI::new(is_inexact, is_negative));
    let minus_one = int_constant(rw, ty, -1);
    let below = rw.value(AddI::new(quotient, minus_one));
    rw.value(Select::new(went_up, below, quotient))
}

/// The quotient toward zero, and whether it is inexact.
fn divide_signed(rw: &mut Builder<'_>, a: Value, b: Value) -> (Value, Value) {
    let quotient = rw.value(DivSI::new(a, b));
    let product = rw.value(MulI::new(quotient, b));
    (quotient, rw.value(CmpI::new(a, product, Ne)))
}

/// `(a - 1) / b + 1`, unless `a` is zero.
pub(crate) fn ceil_div_unsigned(rw: &mut Builder<'_>, a: Value, b: Value, ty: Type) -> Value {
    let zero = int_constant(rw, ty, 0);
    let is_zero = rw.value(CmpI::new(a, zero, Eq));
    let one = int_constant(rw, ty, 1);
    let previous = rw.value(SubI::new(a, one));
    let quotient = rw.value(DivUI::new(previous, b));
    let above = rw.value(AddI::new(quotient, one));
    rw.value(Select::new(is_zero, zero, above))
}

/// The rounding mode of `op`, if it is an `arith.truncf` that rounds differently from
/// `llvm.fptrunc`.
pub(super) fn directed_rounding(module: &Module, op: Op) -> Option<RoundingMode> {
    let mode = module.cast::<TruncF>(op)?.rounding_mode(module)?;
    (mode != RoundingMode::ToNearestEven).then_some(mode)
}

/// Rounds to nearest, then moves to the adjacent float if that rounded in the wrong direction. The
/// bit patterns of adjacent floats differ by 1. Every comparison with a NaN is false, so a NaN is
/// left unchanged.
fn round(rw: &mut Builder<'_>, exact: Value, narrow: Type, mode: RoundingMode) -> Value {
    use CmpFPredicate::{Oeq, Ogt, Olt};
    let wide = rw.type_of(exact);
    let width = rw.scalar_width(rw.element_type(narrow)).unwrap_or(0);
    let integer = rw.with_element_type(narrow, rw.int_type(width));
    let nearest = rw.value(TruncF::new(exact).result(narrow));
    let widened = rw.value(ExtF::new(nearest).result(wide));
    let bits = rw.value(Bitcast::new(nearest).result(integer));
    let zero = int_constant(rw, integer, 0);
    let is_negative = rw.value(CmpI::new(bits, zero, Slt));
    let went_up = rw.value(CmpF::new(widened, exact, Ogt));
    let went_down = rw.value(CmpF::new(widened, exact, Olt));
    let went_out = rw.value(Select::new(is_negative, went_down, went_up));
    let went_in = rw.value(Select::new(is_negative, went_up, went_down));
    let mut step = |must_step, direction: fn(Value, Value) -> pebble_ir::OpState| {
        let distance = rw.value(ExtUI::new(must_step).result(integer));
        let stepped = rw.value(direction(bits, distance));
        rw.value(Bitcast::new(stepped).result(narrow))
    };
    let inner = step(went_out, SubI::new);
    if mode == RoundingMode::TowardZero {
        return inner;
    }
    let outer = step(went_in, AddI::new);
    match mode {
        RoundingMode::Downward => rw.value(Select::new(is_negative, outer, inner)),
        RoundingMode::Upward => rw.value(Select::new(is_negative, inner, outer)),
        _ => {
            let [inner_wide, outer_wide] =
                [inner, outer].map(|near| rw.value(ExtF::new(near).result(wide)));
            let inward = rw.value(SubF::new(exact, inner_wide));
            let outward = rw.value(SubF::new(outer_wide, exact));
            let is_tie = rw.value(CmpF::new(inward, outward, Oeq));
            rw.value(Select::new(is_tie, outer, nearest))
        }
    }
}
