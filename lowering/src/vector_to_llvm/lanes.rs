//! Lowers the ops that move lanes, such as extract, insert, broadcast and shuffle.

use pebble_conversion::{Adaptor, MatchResult, Mismatch, Pattern, Rewriter, TypeConverter};
use pebble_dialects::llvm::{self, Constant, ExtractElement, InsertElement, Poison, ShuffleVector};
use pebble_dialects::vector::{BitCast, Broadcast, Extract, FromElements, Insert, Shuffle};
use pebble_ir::{Dimension, OpKind, Type, Value};

use super::{lane_count, least_lanes, lower};

pub(super) fn patterns(types: &TypeConverter) -> Vec<Pattern> {
    let inserting = [Poison::NAME, Constant::NAME, InsertElement::NAME];
    vec![
        lower(types, extract).generates([Constant::NAME, ExtractElement::NAME]).example(AT_POSITIONS),
        lower(types, insert).generates([Constant::NAME, InsertElement::NAME]).example(AT_POSITIONS),
        lower(types, broadcast).generates(inserting).generates([ShuffleVector::NAME]).example(
            "func.func @f(%a: i2) -> (vector<3xi2>, vector<i2>) {
               %0 = vector.broadcast %a : i2 to vector<3xi2>
               %1 = vector.broadcast %a : i2 to vector<i2>
               return %0, %1 : vector<3xi2>, vector<i2>
             }",
        ),
        lower(types, from_elements).generates(inserting).example(
            "func.func @f(%a: i2, %b: i2) -> vector<3xi2> {
               %r = vector.from_elements %a, %b, %b : vector<3xi2>
               return %r : vector<3xi2>
             }",
        ),
        lower(types, shuffle).generates(inserting).generates([ShuffleVector::NAME, ExtractElement::NAME]).example(
            "func.func @f(%a: vector<2xi1>, %b: vector<2xi1>, %c: vector<1xi1>) -> vector<3xi1> {
               %0 = vector.shuffle %a, %b [3, -1, 0] : vector<2xi1>, vector<2xi1>
               %1 = vector.shuffle %0, %c [3, ${0|2}, ${1|-1}] : vector<3xi1>, vector<1xi1>
               return %1 : vector<3xi1>
             }",
        ),
        lower(types, bitcast).generates([llvm::Bitcast::NAME]),
    ]
}

const AT_POSITIONS: &str =
    "func.func @f(%v: vector<3xi1>, %z: vector<i1>, %i: index) -> (vector<3xi1>, vector<i1>) {
  %a = vector.extract %v[${1|%i}] : i1 from vector<3xi1>
  %b = vector.extract %z[] : i1 from vector<i1>
  %0 = vector.insert %b, %v[${2|%i}] : i1 into vector<3xi1>
  %1 = vector.insert %a, %z[] : i1 into vector<i1>
  return %0, %1 : vector<3xi1>, vector<i1>
}";

fn extract(op: Extract, operands: &Adaptor, rw: &mut Rewriter<'_>) -> MatchResult {
    let (part, numbers) = (op.result(rw), op.static_position(rw).first().copied());
    let lane = position(rw, part, numbers, operands.all().get(1))?;
    rw.replace_op_with(op, ExtractElement::new(operands[0], lane));
    Ok(())
}

fn insert(op: Insert, operands: &Adaptor, rw: &mut Rewriter<'_>) -> MatchResult {
    let (part, numbers) = (op.value(rw), op.static_position(rw).first().copied());
    let lane = position(rw, part, numbers, operands.all().get(2))?;
    rw.replace_op_with(op, InsertElement::new(operands[1], operands[0], lane));
    Ok(())
}

/// Returns the lane index of the scalar `part`. A vector of rank 0 has no subscript, and is
/// converted to a vector of one lane.
fn position(
    rw: &mut Rewriter<'_>,
    part: Value,
    number: Option<i64>,
    value: Option<&Value>,
) -> Result<Value, Mismatch> {
    require_scalar(rw, part)?;
    Ok(value.copied().unwrap_or_else(|| llvm::constant(rw, Type::I64, number.unwrap_or(0))))
}

fn require_scalar(rw: &Rewriter<'_>, part: Value) -> MatchResult {
    rw.shape(rw.type_of(part)).map_or(Ok(()), |_| Err("it moves a vector, not a scalar".into()))
}

fn broadcast(op: Broadcast, operands: &Adaptor, rw: &mut Rewriter<'_>) -> MatchResult {
    require_scalar(rw, op.source(rw))?;
    let ty = rw.converted_result_type(op)?;
    let (length, _) = llvm::as_vector(rw, ty).ok_or("its result does not become a vector")?;
    let lanes = lane_count(rw, rw.vector_type(least_lanes(rw, ty), Type::I1))?;
    let poison = rw.value(Poison::new().result(ty));
    let zero = llvm::constant(rw, Type::I32, 0);
    let mut result = rw.value(InsertElement::new(poison, operands[0], zero));
    if length != Dimension::Fixed(1) {
        let mask = rw.dense_array_attr(Type::I32, &vec![0; lanes]);
        result = rw.value(ShuffleVector::new(result, poison, mask).result(ty));
    }
    rw.replace_op(op, &[result]);
    Ok(())
}

fn from_elements(op: FromElements, operands: &Adaptor, rw: &mut Rewriter<'_>) -> MatchResult {
    let ty = rw.converted_result_type(op)?;
    let mut result = rw.value(Poison::new().result(ty));
    for (&element, lane) in operands.all().iter().zip(0..) {
        let lane = llvm::constant(rw, Type::I64, lane);
        result = rw.value(InsertElement::new(result, element, lane));
    }
    rw.replace_op(op, &[result]);
    Ok(())
}

/// LLVM can shuffle only two vectors of the same length. Other shuffles are built lane by lane.
fn shuffle(op: Shuffle, operands: &Adaptor, rw: &mut Rewriter<'_>) -> MatchResult {
    let (ty, mask) = (rw.converted_result_type(op)?, op.mask(rw).to_vec());
    let fits_mask = mask.iter().all(|&entry| i32::try_from(entry).is_ok());
    if rw.type_of(operands[0]) == rw.type_of(operands[1]) && fits_mask {
        let mask = rw.dense_array_attr(Type::I32, &mask);
        rw.replace_op_with(op, ShuffleVector::new(operands[0], operands[1], mask).result(ty));
        return Ok(());
    }
    let index = |rw: &mut Rewriter<'_>, lane| {
        rw.value(Constant::new(rw.int_attr(Type::INDEX, lane)).result(Type::I64))
    };
    let mut result = rw.value(Poison::new().result(ty));
    for (entry, lane) in mask.into_iter().zip(0..) {
        let (operand, from) = op.source_of(rw, entry).unwrap_or((0, entry));
        let from = index(rw, from);
        let picked = rw.value(ExtractElement::new(operands[operand], from));
        let to = index(rw, lane);
        result = rw.value(InsertElement::new(result, picked, to));
    }
    rw.replace_op(op, &[result]);
    Ok(())
}

fn bitcast(op: BitCast, operands: &Adaptor, rw: &mut Rewriter<'_>) -> MatchResult {
    let (from, to) = (rw.type_of(operands[0]), rw.converted_result_type(op)?);
    let bits = |ty| {
        let (length, lane) = llvm::as_vector(rw, ty)?;
        let count = least_lanes(rw, ty).checked_mul(rw.scalar_width(lane)?.into())?;
        Some((count, matches!(length, Dimension::Scalable(_))))
    };
    if bits(from).is_none() || bits(from) != bits(to) {
        return Err("its two types do not convert to vectors with the same number of bits".into());
    }
    rw.replace_op_with(op, llvm::Bitcast::new(operands[0]).result(to));
    Ok(())
}
