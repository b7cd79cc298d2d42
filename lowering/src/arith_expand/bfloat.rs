//! Expands the conversions between `f32` and `bf16` into integer operations. A `bf16` is the upper
//! half of an `f32`.

use pebble_conversion::{Mismatch, Pattern, Rewriter};
use pebble_dialects::arith::{
    AddI, AndI, Bitcast, CmpF, CmpFPredicate, Constant, ExtF, ExtUI, RoundingMode, Select, ShLI,
    ShRUI, TruncF, TruncI, int_constant,
};
use pebble_ir::{Module, Op, OpKind, Type, Value};

use super::{expansion, require_constants};

const QUIET_NAN: i64 = 0x7FC0;

pub(super) fn patterns() -> [Pattern; 2] {
    [
        expansion::<ExtF>(extend).generates([
            Bitcast::NAME,
            ExtUI::NAME,
            Constant::NAME,
            ShLI::NAME,
        ]),
        expansion::<TruncF>(round)
            .generates([CmpF::NAME, Constant::NAME, Bitcast::NAME, ShRUI::NAME, AndI::NAME])
            .generates([AddI::NAME, TruncI::NAME, Select::NAME]),
    ]
}

/// Whether the cast `op` is between `bf16` and `f32`.
pub(super) fn converts(module: &Module, op: Op) -> bool {
    let ends = [module.operand(op, 0), module.result(op, 0)];
    let lanes = ends.map(|value| module.element_type(module.type_of(value)));
    matches!(lanes, [Type::BF16, Type::F32] | [Type::F32, Type::BF16])
}

/// Returns the operand and the result type of `op`, and the `i16` and `i32` types of the same
/// shape.
fn parts(rw: &Rewriter<'_>, op: Op) -> Result<(Value, Type, [Type; 2]), Mismatch> {
    if !converts(rw, op) {
        return Err("it is not between bf16 and f32".into());
    }
    let ty = rw.type_of(rw.result(op, 0));
    require_constants(rw, ty)?;
    Ok((rw.operand(op, 0), ty, [Type::I16, Type::I32].map(|it| rw.with_element_type(ty, it))))
}

fn extend(rw: &mut Rewriter<'_>, op: Op) -> Result<Value, Mismatch> {
    let (input, ty, [narrow, wide]) = parts(rw, op)?;
    let bits = rw.value(Bitcast::new(input).result(narrow));
    let low = rw.value(ExtUI::new(bits).result(wide));
    let sixteen = int_constant(rw, wide, 16);
    let high = rw.value(ShLI::new(low, sixteen));
    Ok(rw.value(Bitcast::new(high).result(ty)))
}

/// Rounds to nearest, ties to even: adds just under half a unit in the last place (exactly half if
/// the last bit is odd) and truncates. A carry into the exponent is correct too, including one that
/// produces infinity.
fn round(rw: &mut Rewriter<'_>, op: Op) -> Result<Value, Mismatch> {
    let (input, ty, [narrow, wide]) = parts(rw, op)?;
    if TruncF::assume(op).rounding_mode(rw).is_some_and(|it| it != RoundingMode::ToNearestEven) {
        return Err("it does not round to nearest, ties to even".into());
    }
    let is_nan = rw.value(CmpF::new(input, input, CmpFPredicate::Une));
    let under_half = int_constant(rw, wide, 0x7FFF);
    let nan = int_constant(rw, narrow, QUIET_NAN);
    let [sixteen, one] = [16, 1].map(|number| int_constant(rw, wide, number));
    let bits = rw.value(Bitcast::new(input).result(wide));
    let top = rw.value(ShRUI::new(bits, sixteen));
    let is_odd = rw.value(AndI::new(top, one));
    let bias = rw.value(AddI::new(is_odd, under_half));
    let biased = rw.value(AddI::new(bits, bias));
    let rounded = rw.value(ShRUI::new(biased, sixteen));
    let rounded = rw.value(TruncI::new(rounded).result(narrow));
    let result = rw.value(Select::new(is_nan, nan, rounded));
    Ok(rw.value(Bitcast::new(result).result(ty)))
}
