//! Lowers the `affine` operations that have regions, by moving their blocks into the `scf`
//! equivalent.

use pebble_conversion::{Mismatch, Pattern, Rewriter, TypeList, ValueList};
use pebble_dialects::affine::{For, If, Parallel, Reduction};
use pebble_dialects::arith::{self, AndI, CmpI, CmpIPredicate, MaxSI, MinSI};
use pebble_dialects::scf;
use pebble_ir::{BlockPoint, Op, OpKind, OpState, Value};

use super::expand::{Expansion, GENERATED, index};
use crate::scf_to_cf::{locate_at_terminator, take_terminator};

/// Replaces `op` with the op that `state` describes, which takes over its result types and blocks.
/// `finish` builds the terminator that replaces each `affine.yield`.
fn replace(
    rw: &mut Rewriter<'_>,
    op: Op,
    state: OpState,
    finish: impl Fn(&mut Rewriter<'_>, &[Value]),
) {
    let types: TypeList = rw.result_types(op).collect();
    let new = rw.create(state.results(&types));
    for position in 0..rw.regions(op).len() {
        let Some(block) = rw.first_block(rw.region(op, position)) else { continue };
        rw.move_blocks(rw.region(op, position), BlockPoint::End(rw.region(new, position)));
        locate_at_terminator(rw, block);
        let values = take_terminator(rw, block);
        finish(rw, &values);
    }
    let results: ValueList = rw.results(new).iter().collect();
    rw.replace_op(op, &results);
}

fn scf_yield(rw: &mut Rewriter<'_>, values: &[Value]) {
    rw.create(scf::Yield::new(values));
}

pub(super) fn for_loop() -> Pattern {
    Pattern::new("affine-for-to-scf", |op: For, rw| {
        let first = Expansion::new(op.lower_map(rw), op.lower_inputs(rw)).combined(rw, .., MaxSI::new)?;
        let bound = Expansion::new(op.upper_map(rw), op.upper_inputs(rw)).combined(rw, .., MinSI::new)?;
        let step = op.step(rw);
        let step = index(rw, step);
        let state = scf::For::new(first, bound, step, op.inits(rw));
        replace(rw, op.op(), state, scf_yield);
        Ok(())
    })
    .generates(GENERATED.into_iter().chain([scf::For::NAME, scf::Yield::NAME]))
    .example(
        "func.func @f(%a: index, %b: index) -> index {
           %r = affine.for %i = max affine_map<()[s0] -> (s0, -2)>()[%a]
               to min affine_map<()[s0] -> (s0, 3)>()[%b] step ${1|2} iter_args(%sum = %a) -> index {
             %next = arith.addi %sum, %i : index
             affine.yield %next : index
           }
           return %r : index
         }",
    )
}

pub(super) fn if_else() -> Pattern {
    Pattern::new("affine-if-to-scf", |op: If, rw| {
        let set = op.condition(rw).clone();
        let (sides, zero, mut all) = (Expansion::new(set.map(), op.inputs(rw)), index(rw, 0), None);
        for (side, is_equality) in set.constraints() {
            let predicate = if is_equality { CmpIPredicate::Eq } else { CmpIPredicate::Sge };
            let side = sides.value(rw, side)?;
            let holds = rw.value(CmpI::new(side, zero, predicate));
            all = Some(all.map_or(holds, |earlier| rw.value(AndI::new(earlier, holds))));
        }
        replace(rw, op.op(), scf::If::new(all.expect("a set has a constraint")), scf_yield);
        Ok(())
    })
    .generates(GENERATED.into_iter().chain([AndI::NAME, scf::If::NAME, scf::Yield::NAME]))
    .example(
        "func.func @f(%a: index, %b: index, %x: i2, %y: i2) -> i2 {
           %r = affine.if affine_set<()[s0, s1] : (s0 - 1 >= 0, s1 == 0)>()[%a, %b] -> i2 {
             affine.yield %x : i2
           } else {
             affine.yield %y : i2
           }
           return %r : i2
         }",
    )
    .example(
        "func.func @f(%a: index, %x: i2) {
           affine.if affine_set<()[s0] : (s0 >= 0)>()[%a] {
             pebble.print %x : i2
           }
           return
         }",
    )
}

type Join = fn(Value, Value) -> OpState;

/// The reduction kinds that `arith` has an operation for, with the name and builder of that
/// operation.
const JOINS: [(Reduction, &str, Join); 8] = [
    (Reduction::AddF, arith::AddF::NAME, arith::AddF::new),
    (Reduction::MulF, arith::MulF::NAME, arith::MulF::new),
    (Reduction::MaximumF, arith::MaximumF::NAME, arith::MaximumF::new),
    (Reduction::MinimumF, arith::MinimumF::NAME, arith::MinimumF::new),
    (Reduction::AddI, arith::AddI::NAME, arith::AddI::new),
    (Reduction::MulI, arith::MulI::NAME, arith::MulI::new),
    (Reduction::AndI, arith::AndI::NAME, arith::AndI::new),
    (Reduction::OrI, arith::OrI::NAME, arith::OrI::new),
];

pub(super) fn parallel() -> Pattern {
    Pattern::new("affine-parallel-to-scf", |op: Parallel, rw| {
        let [lower, upper] = op.bounds(rw).map(|bound| Expansion::new(&bound.map, &bound.operands));
        let (mut firsts, mut bounds, steps) = (ValueList::new(), ValueList::new(), op.steps(rw));
        if steps.is_empty() || steps.iter().any(|&step| step <= 0) {
            return Err("'scf.parallel' needs at least one induction variable, and positive steps".into());
        }
        for [from, to] in op.groups(rw) {
            firsts.push(lower.combined(rw, from, MaxSI::new)?);
            bounds.push(upper.combined(rw, to, MinSI::new)?);
        }
        let steps: ValueList = steps.into_iter().map(|step| index(rw, step)).collect();
        let (inits, joins) = reductions(rw, op)?;
        replace(rw, op.op(), scf::Parallel::new(&firsts, &bounds, &steps, &inits), |rw, values| {
            for (block, join) in scf::Reduce::build(rw, values).1.into_iter().zip(&joins) {
                rw.go_to_end(block);
                let joined = rw.value(join(rw.arguments(block)[0], rw.arguments(block)[1]));
                rw.create(scf::ReduceReturn::new(joined));
            }
        });
        Ok(())
    })
    .generates(GENERATED.into_iter().chain(JOINS.map(|row| row.1)))
    .generates([scf::Parallel::NAME, scf::Reduce::NAME, scf::ReduceReturn::NAME])
    .without_solver()
    .example(
        "func.func @f(%a: index, %x: i3) -> i3 {
           %r = affine.parallel (%i, %j) = (max(symbol(%a), -1), 0) to (1, min(symbol(%a) + 3, 3)) step (1, 2)
               reduce (\"${addi|muli|andi|ori}\") -> i3 {
             %y = arith.index_cast %j : index to i3
             %z = arith.addi %x, %y : i3
             affine.yield %z : i3
           }
           return %r : i3
         }",
    )
    .example(
        "func.func @f(%x: f16) -> f16 {
           %r = affine.parallel (%i) = (0) to (1) reduce (\"${addf|mulf|maximumf|minimumf}\") -> f16 {
             affine.yield %x : f16
           }
           return %r : f16
         }",
    )
}

/// Returns the initial value and the combining operation for each result of `op`.
fn reductions(rw: &mut Rewriter<'_>, op: Parallel) -> Result<(ValueList, Vec<Join>), Mismatch> {
    let (mut inits, mut joins) = (ValueList::new(), Vec::new());
    let types: TypeList = rw.result_types(op).collect();
    for (kind, ty) in op.reductions(rw).into_iter().zip(types) {
        let init = kind.identity(rw, ty).and_then(|identity| arith::materialize(rw, identity, ty));
        let (Some(init), Some(row)) = (init, JOINS.iter().find(|row| row.0 == kind)) else {
            return Err(
                format!("'arith' has no \"{}\" of '{}'", kind.keyword(), rw.show_type(ty)).into()
            );
        };
        inits.push(init);
        joins.push(row.2);
    }
    Ok((inits, joins))
}
