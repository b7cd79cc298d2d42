//! Patterns that merge casts, or move them past other operations.

use pebble_conversion::{MatchResult, Mismatch, Pattern, Rewriter};
use pebble_ir::{Op, OpKind, OpState, Type, Value};

use super::{forward, input_of, replace, require, result_type};
use crate::arith::types::{element_width, scalar_type};
use crate::arith::{
    AndI, Bitcast, CmpI, CmpIPredicate, ExtSI, ExtUI, IndexCast, IndexCastUI, OrI, TruncI, XOrI,
};

pub(super) fn patterns() -> Vec<Pattern> {
    vec![
        bitwise_before_extension::<AndI>("andi-of-extensions"),
        bitwise_before_extension::<OrI>("ori-of-extensions"),
        bitwise_before_extension::<XOrI>("xori-of-extensions"),
        Pattern::new("cmpi-of-extensions", compare_before_extension)
            .generates([CmpI::NAME])
            .example(
                "func.func @f(%a: $T, %b: $T) -> i1 {
  %x = arith.${extsi|extui} %a : $T to $U
  %y = arith.${extsi|extui} %b : $T to $U
  %r = arith.cmpi ${eq|ne|slt|ult}, %x, %y : $U
  return %r : i1
}",
            ),
        Pattern::new("trunci-of-extension", extend_less)
            .generates([ExtSI::NAME, ExtUI::NAME])
            .example(
                "func.func @f(%a: $T) -> $V {
  %e = arith.${extsi|extui} %a : $T to $U
  %r = arith.trunci %e ${|overflow<nsw>|overflow<nuw>} : $U to $V
  return %r : $V
}",
            ),
        index_round_trip::<IndexCast>("index-cast-round-trip"),
        index_round_trip::<IndexCastUI>("index-castui-round-trip"),
        index_of_extension::<IndexCast, ExtSI>("index-cast-of-extsi"),
        index_of_extension::<IndexCastUI, ExtUI>("index-castui-of-extui"),
        Pattern::new("bitcast-of-bitcast", |op: Bitcast, rw| {
            let original = input_of::<Bitcast>(rw, op.input(rw))?;
            require(original != op.input(rw), "its operand is a cast of itself")?;
            replace(rw, op, Bitcast::new(original).result(result_type(rw, op)))
        })
        .generates([Bitcast::NAME])
        .example(
            "func.func @f(%a: f16) -> bf16 {
  %i = arith.bitcast %a : f16 to i16
  %r = arith.bitcast %i : i16 to bf16
  return %r : bf16
}",
        ),
    ]
}

fn is_extension(rw: &Rewriter<'_>, op: Op) -> bool {
    rw.is::<ExtSI>(op) || rw.is::<ExtUI>(op)
}

/// If both operands of `op` are the same kind of extension from the same type, returns the left
/// extension and the two unextended values.
fn before_extension(rw: &Rewriter<'_>, op: Op) -> Result<(Op, [Value; 2]), Mismatch> {
    let extension =
        |index| rw.defining_op(rw.operand(op, index)).filter(|&op| is_extension(rw, op));
    let (left, right) = extension(0).zip(extension(1)).ok_or("an operand is not an extension")?;
    let (a, b) = (rw.operand(left, 0), rw.operand(right, 0));
    let are_alike = rw.op_name(left) == rw.op_name(right) && rw.type_of(a) == rw.type_of(b);
    require(are_alike, "the operands are not extended alike")?;
    Ok((left, [a, b]))
}

/// Rewrites `ext(a) & ext(b)` to `ext(a & b)`, and likewise for the other bitwise operations.
fn bitwise_before_extension<K: OpKind>(name: &'static str) -> Pattern {
    let rewrite = |op: K, rw: &mut Rewriter<'_>| {
        let (extension, operands) = before_extension(rw, op.into())?;
        let narrow = rw.value(OpState::new(K::DEFINITION).operands(&operands));
        let extended = OpState::new(rw.definition(extension)).operands(&[narrow]);
        replace(rw, op, extended.result(result_type(rw, op)))
    };
    Pattern::new(name, rewrite).generates([K::NAME, ExtSI::NAME, ExtUI::NAME]).example(format!(
        "func.func @f(%a: $T, %b: $T) -> $U {{
  %x = arith.${{extsi|extui}} %a : $T to $U
  %y = arith.${{extsi|extui}} %b : $T to $U
  %r = {} %x, %y : $U
  return %r : $U
}}",
        K::NAME
    ))
}

fn compare_before_extension(op: CmpI, rw: &mut Rewriter<'_>) -> MatchResult {
    let predicate = op.predicate(rw);
    require(matches!(predicate, CmpIPredicate::Eq | CmpIPredicate::Ne), "it is not 'eq' or 'ne'")?;
    let (_, [a, b]) = before_extension(rw, op.into())?;
    replace(rw, op, CmpI::new(a, b, predicate))
}

/// Rewrites `trunci(ext(x))` to a shorter extension of `x`, if the result is wider than `x`.
fn extend_less(op: TruncI, rw: &mut Rewriter<'_>) -> MatchResult {
    let extension = rw.defining_op(op.input(rw)).filter(|&op| is_extension(rw, op));
    let extension = extension.ok_or("its operand is not an extension")?;
    let (original, ty) = (rw.operand(extension, 0), result_type(rw, op));
    let is_wider = element_width(rw, ty) > element_width(rw, rw.type_of(original));
    require(is_wider, "it drops all that the extension added")?;
    replace(rw, op, OpState::new(rw.definition(extension)).operands(&[original]).result(ty))
}

/// Removes a cast to another type and back, if the intermediate type is at least as wide.
fn index_round_trip<K: OpKind>(name: &'static str) -> Pattern {
    let rewrite = |op: K, rw: &mut Rewriter<'_>| {
        let between = rw.operand(op, 0);
        let original = input_of::<K>(rw, between)?;
        require(
            rw.type_of(original) == result_type(rw, op),
            "the result is not of the original type",
        )?;
        let width = |value| match scalar_type(rw, rw.type_of(value)) {
            Type::INDEX => rw.index_width(),
            ty => element_width(rw, ty),
        };
        require(width(between) >= width(original), "the first cast drops bits")?;
        forward(rw, op, &[original])
    };
    let example = |outer, between| {
        format!(
            "func.func @f(%a: {outer}) -> {outer} {{
  %b = {cast} %a : {outer} to {between}
  %r = {cast} %b : {between} to {outer}
  return %r : {outer}
}}",
            cast = K::NAME
        )
    };
    Pattern::new(name, rewrite).example(example("$T", "index")).example(example("index", "$T"))
}

/// Drops an `Extension` before a `Cast` to `index`, since the cast extends in the same way.
fn index_of_extension<Cast: OpKind, Extension: OpKind>(name: &'static str) -> Pattern {
    let rewrite = |op: Cast, rw: &mut Rewriter<'_>| {
        let original = input_of::<Extension>(rw, rw.operand(op, 0))?;
        replace(
            rw,
            op,
            OpState::new(Cast::DEFINITION).operands(&[original]).result(result_type(rw, op)),
        )
    };
    Pattern::new(name, rewrite).generates([Cast::NAME]).example(format!(
        "func.func @f(%a: $T) -> index {{
  %e = {} %a : $T to $U
  %r = {} %e : $U to index
  return %r : index
}}",
        Extension::NAME,
        Cast::NAME
    ))
}
