//! Patterns for the operations that run at most one of their regions, once.

use pebble_conversion::{MatchResult, Pattern, Rewriter, ValueList};
use pebble_ir::{BlockPoint, InsertPoint, Module, Op, OpKind, Traits};
use rustc_hash::FxHashMap;

use super::{is_outside, rebuild, replace_with_block, retain_operands};
use crate::arith;
use crate::cf::Br;
use crate::scf::ops::only_block;
use crate::scf::{ExecuteRegion, If, IndexSwitch, Yield};

pub(super) fn patterns() -> Vec<Pattern> {
    vec![
        constant_flag(),
        inline_region(),
        drop_results::<If>("if-drop-results", "scf.if %c -> ($T, $T, $T, $T) {", "} else {"),
        drop_results::<IndexSwitch>(
            "index-switch-drop-results",
            "scf.index_switch %i -> $T, $T, $T, $T case 0 {",
            "} default {",
        ),
        drop_results::<ExecuteRegion>(
            "execute-region-drop-results",
            "scf.execute_region -> ($T, $T, $T, $T) { cf.cond_br %c, ^yes, ^no ^yes:",
            "^no:",
        ),
    ]
}

fn constant_flag() -> Pattern {
    Pattern::new("index-switch-constant", |op: IndexSwitch, rw| {
        let flag =
            arith::int_value(rw, op.flag(rw)).map(|it| it.resize_signed(rw.index_width()).to_i64());
        let case = op.cases(rw).iter().position(|&case| Some(Some(case)) == flag);
        if flag.is_none() && !op.cases(rw).is_empty() {
            return Err("the operand is not a constant".into());
        }
        let block = only_block(rw, rw.region(op, case.map_or(0, |case| case + 1)));
        replace_with_block(rw, op.op(), block, &[]);
        Ok(())
    })
    .example(
        "func.func @f(%a: i2, %b: i2, %c: i2) -> i2 {
           %i = arith.constant $i : index
           %r = scf.index_switch %i -> i2
           case 1 { scf.yield %a : i2 }
           case -1 { scf.yield %b : i2 }
           default { scf.yield %c : i2 }
           return %r : i2
         }",
    )
}

fn inline_region() -> Pattern {
    Pattern::new("execute-region-inline", |op: ExecuteRegion, rw| {
        if op.no_inline(rw) {
            return Err("it is marked 'no_inline'".into());
        }
        let entry = only_block(rw, op.region(rw));
        if rw.next_block(entry).is_none() && exits(rw, op.op()).len() == 1 {
            replace_with_block(rw, op.op(), entry, &[]);
            return Ok(());
        }
        let allows_branches =
            |it| rw.has_traits(it, Traits::FUNCTION) || rw.is::<ExecuteRegion>(it);
        if !rw.parent_op(op).is_some_and(allows_branches) {
            return Err("the region around it holds only one block".into());
        }
        inline_blocks(rw, op);
        Ok(())
    })
    .generates([Br::NAME])
    .example(
        "func.func @f(%c: i1, %a: $T, %b: $T) -> $T {
           %r = scf.execute_region -> $T {
             %x = arith.subi %a, %b : $T
             ${|cf.cond_br %c, ^yes, ^no ^yes: scf.yield %b : $T ^no:}
             ${scf.yield %x : $T|llvm.unreachable}
           }
           return %r : $T
         }",
    )
    .example(
        "func.func @f(%c: i1) {
           scf.if %c {
             scf.execute_region { cf.br ^next ^next: scf.yield }
           }
           return
         }",
    )
}

fn inline_blocks(rw: &mut Rewriter<'_>, op: ExecuteRegion) {
    let (region, location) = (op.region(rw), rw.location(op));
    let (head, entry) = (rw.block_at(rw.point()), only_block(rw, region));
    let tail = rw.split_block(InsertPoint::Before(op.op()));
    let types: Vec<_> = rw.result_types(op).collect();
    let results: ValueList = types.iter().map(|&ty| rw.add_argument(tail, ty, location)).collect();
    for exit in exits(rw, op.op()) {
        rw.go_to(InsertPoint::Before(exit));
        let jump = Br::new(rw.operands(exit), tail);
        rw.replace_op_with(exit, jump);
    }
    rw.move_blocks(region, BlockPoint::Before(tail));
    rw.go_to_end(head);
    rw.create(Br::new(&[], entry));
    rw.replace_op(op, &results);
}

/// Returns the pattern that drops needless results of a `K`. Its example has two paths through the
/// operation, and `first` and `second` are the text that opens each path.
fn drop_results<K: OpKind>(name: &'static str, first: &str, second: &str) -> Pattern {
    let example = format!(
        "func.func @f(%c: i1, %a: $T, %b: $T) -> ($T, $T, $T) {{
           %i = arith.index_castui %c : i1 to index
           %r:4 = {first}
             %x = arith.subi %a, %b : $T
             scf.yield %a, %x, %b, %x : $T, $T, $T, $T
           {second}
             scf.yield %b, %a, %b, %a : $T, $T, $T, $T
           }}
           return %r#1, %r#2, %r#3 : $T, $T, $T
         }}"
    );
    Pattern::new(name, |op: K, rw| drop_needless_results(rw, op.into()))
        .generates([K::NAME])
        .example(example)
}

/// Drops each result that is unused, duplicates another result, or is always the same value defined
/// outside `op`.
fn drop_needless_results(rw: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let exits = exits(rw, op);
    let mut first_with = FxHashMap::default();
    let mut kept = Vec::new();
    for (index, result) in rw.results(op).iter().enumerate() {
        let values: ValueList = exits.iter().map(|&exit| rw.operand(exit, index)).collect();
        let equal = match values[..] {
            _ if values.is_empty() || !rw.is_used(result) => result,
            [value, ..] if values.iter().all(|&it| it == value) && is_outside(rw, op, value) => {
                value
            }
            _ => *first_with.entry(values).or_insert(result),
        };
        rw.replace_all_uses(result, equal);
        kept.push(rw.is_used(result));
    }
    if !kept.contains(&false) {
        return Err("every result is needed".into());
    }
    exits.into_iter().for_each(|exit| retain_operands(rw, exit, &kept));
    let operands = ValueList::from_slice(rw.operands(op));
    rebuild(rw, op, &operands, &kept);
    Ok(())
}

fn exits(module: &Module, op: Op) -> Vec<Op> {
    let terminators = module.child_blocks(op).filter_map(|block| module.last_op(block));
    terminators.filter(|&last| module.is::<Yield>(last)).collect()
}
