//! The canonicalization patterns of `vector`.

use pebble_conversion::{MatchResult, Pattern, Rewriter};
use pebble_ir::{Module, Op, OpDef, OpKind, OpState, Value};

use super::arrange::check_broadcast;
use super::fold::lane_range;
use super::types::{dimensions_of, is_vector, lane_count};
use super::{
    Broadcast, CombiningKind, Extract, FromElements, Insert, Reduction, Shuffle, extract_lane,
};
use crate::arith;

/// The patterns that `--canonicalize` applies to this dialect.
pub fn canonicalizations() -> Vec<Pattern> {
    let to_broadcast = [
        Pattern::new("broadcast-of-broadcast", |op: Broadcast, rw| {
            let input = broadcast_input(rw, op.source(rw))?;
            replace_with_broadcast(rw, op.op(), input)
        }),
        Pattern::new("extract-of-broadcast", |op: Extract, rw| {
            let input = broadcast_input(rw, op.source(rw))?;
            let is_boxed_lane =
                op.static_position(rw).len() == dimensions_of(rw, op.source(rw)).len();
            if is_boxed_lane {
                return Err("it gives one lane".into());
            }
            replace_with_broadcast(rw, op.op(), input)
        }),
        Pattern::new("insert-into-splat", |op: Insert, rw| repeats_one_scalar(rw, op.op(), 2)),
        Pattern::new("shuffle-of-splats", |op: Shuffle, rw| repeats_one_scalar(rw, op.op(), 2)),
        Pattern::new("from-equal-elements", |op: FromElements, rw| {
            let count = op.elements(rw).len();
            repeats_one_scalar(rw, op.op(), count)
        }),
        Pattern::new("insert-of-all-lanes", |op: Insert, rw| {
            let [part, whole] = [op.value(rw), op.dest(rw)].map(|it| rw.type_of(it));
            let count = lane_count(rw, whole).filter(|_| is_vector(rw, part) && op.fits(rw));
            if count.is_none() || count != lane_count(rw, part) {
                return Err("it is not a vector that replaces every lane".into());
            }
            let value = op.value(rw);
            replace_with_broadcast(rw, op.op(), value)
        }),
    ];
    let to_broadcast = to_broadcast.map(|it| it.generates([Broadcast::NAME]).example(BROADCASTS));
    to_broadcast.into_iter().chain([insert_chain(), reduce_one_lane()]).collect()
}

const BROADCASTS: &str =
    "func.func @f(%a: i1, %b: i1) -> (vector<2xi1>, vector<2xi1>, vector<1x2xi1>) {
       %one = vector.broadcast %a : i1 to vector<1xi1>
       %square = vector.broadcast %one : vector<1xi1> to vector<2x2xi1>
       %row = vector.extract %square[1] : vector<2xi1> from vector<2x2xi1>
       %splat = vector.broadcast %a : i1 to vector<2xi1>
       %same = vector.insert ${%a|%b}, %splat[1] : i1 into vector<2xi1>
       %mixed = vector.shuffle %one, %splat [2, 0] : vector<1xi1>, vector<2xi1>
       %pair = vector.from_elements %b, ${%a|%b} : vector<2xi1>
       %flat = vector.broadcast %mixed : vector<2xi1> to vector<1x2xi1>
       %all = vector.insert %pair, %flat[0] : vector<2xi1> into vector<1x2xi1>
       %sum = arith.xori %row, %same : vector<2xi1>
       return %sum, %mixed, %all : vector<2xi1>, vector<2xi1>, vector<1x2xi1>
     }";

fn broadcast_input(module: &Module, value: Value) -> Result<Value, &'static str> {
    Ok(module.defined_by::<Broadcast>(value).ok_or("its source is not a broadcast")?.source(module))
}

fn replace_with_broadcast(rw: &mut Rewriter<'_>, op: Op, input: Value) -> MatchResult {
    let ty = rw.type_of(rw.result(op, 0));
    check_broadcast(rw, rw.type_of(input), ty)?;
    rw.replace_op_with(op, Broadcast::new(input).result(ty));
    Ok(())
}

/// Replaces `op` with a broadcast, if its first `count` operands are all the same scalar or
/// broadcasts of it.
fn repeats_one_scalar(rw: &mut Rewriter<'_>, op: Op, count: usize) -> MatchResult {
    let mut scalars =
        rw.operands(op)[..count].iter().map(|&it| broadcast_input(rw, it).unwrap_or(it));
    let first = scalars.next().filter(|&first| !is_vector(rw, rw.type_of(first)));
    let scalar = first.filter(|&first| scalars.all(|it| it == first));
    replace_with_broadcast(rw, op, scalar.ok_or("its lanes may differ")?)
}

/// Replaces a chain of insertions that sets every lane with a `vector.from_elements`.
fn insert_chain() -> Pattern {
    Pattern::new("insert-chain-to-elements", |op: Insert, rw| {
        let (result, sizes) = (op.result(rw), dimensions_of(rw, op.result(rw)));
        if rw
            .users(result)
            .any(|user| rw.cast::<Insert>(user).is_some_and(|it| it.dest(rw) == result))
        {
            return Err("it is not the end of a chain".into());
        }
        let ty = rw.type_of(result);
        let count = lane_count(rw, ty).ok_or("its lanes cannot be listed")?;
        let earlier = |it: &Insert| {
            rw.defined_by::<Insert>(it.dest(rw)).filter(|_| rw.has_one_use(it.dest(rw)))
        };
        let scalar_at = |it: Insert| {
            let is_scalar = !is_vector(rw, rw.type_of(it.value(rw)));
            Some((lane_range(sizes, &it.position(rw)).filter(|_| is_scalar)?.start, it.value(rw)))
        };
        let mut lanes: Vec<_> =
            std::iter::successors(Some(op), earlier).map_while(scalar_at).collect();
        // The sort is stable, so the last insertion into each lane is the one that is kept.
        lanes.sort_by_key(|it| it.0);
        lanes.dedup_by_key(|it| it.0);
        if lanes.len() != count {
            return Err("the chain leaves a lane as it was".into());
        }
        let elements: Vec<Value> = lanes.into_iter().map(|it| it.1).collect();
        rw.replace_op_with(op, FromElements::new(&elements).result(ty));
        Ok(())
    })
    .generates([FromElements::NAME])
    .example(
        "func.func @f(%a: i1, %b: i1, %c: i1, %v: vector<2xi1>) -> vector<2xi1> {
           %0 = vector.insert %a, %v[1] : i1 into vector<2xi1>
           %1 = vector.insert %b, %0[${0|1}] : i1 into vector<2xi1>
           %2 = vector.insert %c, %1[1] : i1 into vector<2xi1>
           return %2 : vector<2xi1>
         }",
    )
}

fn reduce_one_lane() -> Pattern {
    Pattern::new("reduction-of-one-lane", |op: Reduction, rw| {
        let (vector, ty) = (op.vector(rw), rw.type_of(op.result(rw)));
        let is_float = rw.float_format(ty).is_some();
        if lane_count(rw, rw.type_of(vector)) != Some(1) {
            return Err("it has several lanes".into());
        }
        if !is_float && ty != pebble_ir::Type::INDEX && rw.int_width(ty).is_none() {
            return Err("'arith' takes only signless integers".into());
        }
        let mut result = extract_lane(rw, vector, 0);
        if let Some(acc) = op.acc(rw) {
            let state = OpState::new(combiner(op.kind(rw), is_float)).operands(&[result, acc]);
            let flags = op.fastmath(rw);
            result = rw.value(if is_float { state.with("fastmath", flags) } else { state });
        }
        rw.replace_op(op, &[result]);
        Ok(())
    })
    .example(
        "func.func @f(%v: vector<1xi2>, %a: i2) -> i2 {
           %r = vector.reduction <${add|mul|minui|minsi|maxui|maxsi|and|or|xor}>, %v${, %a|}
               : vector<1xi2> into i2
           return %r : i2
         }",
    )
    .example(
        "func.func @f(%v: vector<1xf16>, %a: f16) -> f16 {
           %r = vector.reduction <${add|mul|minnumf|maxnumf|minimumf|maximumf}>, %v${, %a|}
               : vector<1xf16> into f16
           return %r : f16
         }",
    )
}

fn combiner(kind: CombiningKind, is_float: bool) -> &'static OpDef {
    match kind {
        CombiningKind::Add if is_float => arith::AddF::DEFINITION,
        CombiningKind::Mul if is_float => arith::MulF::DEFINITION,
        CombiningKind::Add => arith::AddI::DEFINITION,
        CombiningKind::Mul => arith::MulI::DEFINITION,
        CombiningKind::MinUI => arith::MinUI::DEFINITION,
        CombiningKind::MinSI => arith::MinSI::DEFINITION,
        CombiningKind::MaxUI => arith::MaxUI::DEFINITION,
        CombiningKind::MaxSI => arith::MaxSI::DEFINITION,
        CombiningKind::And => arith::AndI::DEFINITION,
        CombiningKind::Or => arith::OrI::DEFINITION,
        CombiningKind::Xor => arith::XOrI::DEFINITION,
        CombiningKind::MinNumF => arith::MinNumF::DEFINITION,
        CombiningKind::MaxNumF => arith::MaxNumF::DEFINITION,
        CombiningKind::MinimumF => arith::MinimumF::DEFINITION,
        CombiningKind::MaximumF => arith::MaximumF::DEFINITION,
    }
}
