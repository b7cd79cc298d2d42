//! Patterns for the dimensions of an `scf.parallel`.

use pebble_conversion::{Pattern, Rewriter, ValueList};
use pebble_ir::{InsertPoint, OpKind, Value};

use super::is_outside;
use super::trips::{Trips, trips_between};
use crate::scf::Parallel;

pub(super) fn patterns() -> Vec<Pattern> {
    vec![drop_dimensions(), merge_nested()]
}

/// Drops each dimension that has one iteration, or the whole loop if a dimension has none.
fn drop_dimensions() -> Pattern {
    Pattern::new("parallel-drop-dimensions", |op: Parallel, rw| {
        let (ranges, inits) = (op.ranges(rw), ValueList::from_slice(op.inits(rw)));
        let trips: Vec<_> = ranges.iter().map(|&range| trips_between(rw, range, false)).collect();
        if trips.contains(&Some(Trips::None)) {
            rw.replace_op(op, &inits);
            return Ok(());
        }
        let is_kept = |index: &usize| trips[*index] != Some(Trips::One);
        let kept: Vec<_> = (0..ranges.len()).filter(is_kept).map(|index| ranges[index]).collect();
        if kept.len() == ranges.len() {
            return Err("each dimension may have several iterations".into());
        }
        let mut counters: ValueList = ranges.iter().map(|range| range[0]).collect();
        if kept.is_empty() {
            let results = inline_iteration(rw, op, InsertPoint::Before(op.op()), &counters, &inits);
            rw.replace_op(op, &results);
            return Ok(());
        }
        let new = build(rw, &kept, &inits);
        for (index, &counter) in (0..ranges.len()).filter(is_kept).zip(new.counters(rw)) {
            counters[index] = counter;
        }
        let (from, to) = (op.body(rw), InsertPoint::End(new.body(rw)));
        rw.inline_block(from, to, &counters);
        let results: ValueList = new.results(rw).iter().collect();
        rw.replace_op(op, &results);
        Ok(())
    })
    .generates([Parallel::NAME])
    .without_solver()
    .example(
        "func.func @f(%a: index) -> index {
           %one = arith.constant 1 : index
           %two = arith.constant 2 : index
           %low = arith.constant ${-1|0|1} : index
           %r = scf.parallel (%i, %j) = (%one, %low) to (%two, %one) step (%two, %one)
               init (%a) -> index {
             %d = arith.subi %i, %j : index
             scf.reduce(%d : index) {
             ^bb0(%x: index, %y: index):
               %s = arith.subi %x, %y : index
               scf.reduce.return %s : index
             }
           }
           return %r : index
         }",
    )
}

fn merge_nested() -> Pattern {
    Pattern::new("parallel-merge-nested", |outer: Parallel, rw| {
        let first = rw.first_op(outer.body(rw));
        let only = first.filter(|&it| rw.next_op(it) == Some(outer.reduce(rw).op()));
        let inner: Parallel =
            only.and_then(|it| rw.cast(it)).ok_or("its body is not one 'scf.parallel'")?;
        if !outer.inits(rw).is_empty() || !inner.inits(rw).is_empty() {
            return Err("it has a reduction".into());
        }
        if !rw.operands(inner).iter().all(|&bound| is_outside(rw, outer, bound)) {
            return Err("the inner bounds depend on the outer counters".into());
        }
        let ranges = [outer.ranges(rw), inner.ranges(rw)].concat();
        let merged = build(rw, &ranges, &[]);
        let (old, new) = (outer.counters(rw).to_vec(), merged.counters(rw).to_vec());
        let (from, to) = (inner.body(rw), InsertPoint::End(merged.body(rw)));
        rw.inline_block(from, to, &new[old.len()..]);
        old.into_iter().zip(new).for_each(|(old, new)| rw.replace_value(old, new));
        rw.erase_op(outer);
        Ok(())
    })
    .generates([Parallel::NAME])
    .example(
        r#"func.func @f(%n: index, %m: index) {
             %one = arith.constant 1 : index
             %zero = arith.constant 0 : index
             scf.parallel (%i) = (%zero) to (%n) step (%one) {
               scf.parallel (%j) = (%one) to (${%m|%i}) step (%one) {
                 %holds = arith.cmpi sle, %i, %j : index
                 cf.assert %holds, "below the diagonal"
               }
             }
             return
           }"#,
    )
}

fn build(rw: &mut Rewriter<'_>, ranges: &[[Value; 3]], inits: &[Value]) -> Parallel {
    let [from, to, steps] =
        [0, 1, 2].map(|part| ranges.iter().map(|range| range[part]).collect::<ValueList>());
    Parallel::build(rw, &from, &to, &steps, inits).0
}

/// Moves the body of `op` and its reductions to `point`, as one iteration with the given
/// `counters`. Takes the partial results in `so_far`, and returns them updated by this iteration.
/// The caller must then replace `op`.
pub fn inline_iteration(
    rw: &mut Rewriter<'_>,
    op: Parallel,
    point: InsertPoint,
    counters: &[Value],
    so_far: &[Value],
) -> ValueList {
    let (body, reduce) = (op.body(rw), op.reduce(rw));
    rw.inline_block(body, point, counters);
    let blocks: Vec<_> = rw.child_blocks(reduce).collect();
    let combine = |(index, block)| {
        let arguments = [so_far[index], reduce.values(rw)[index]];
        super::inline(rw, block, InsertPoint::Before(reduce.op()), &arguments)[0]
    };
    let results = blocks.into_iter().enumerate().map(combine).collect();
    rw.erase_op(reduce);
    results
}
