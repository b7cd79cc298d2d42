//! Patterns for the loop-carried values of an `scf.for`.

use pebble_conversion::Pattern;
use pebble_ir::{Module, Op, OpKind, Use, Value, ValueDef};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    is_plain, kept_operands, rebuild, redirect_repeatedly, retain_operands, terminator, yielded,
};
use crate::scf::For;

pub(super) fn patterns() -> Vec<Pattern> {
    vec![forward_carried(), drop_carried()]
}

fn forward_carried() -> Pattern {
    Pattern::new("for-forward-carried", |op: For, rw| {
        let (exit, mut first_with) = (terminator(rw, op.body(rw)), FxHashMap::default());
        let equal = |module: &Module, Use { index, .. }| {
            let slot = |index| [op.carried(module)[index], module.result(op, index)];
            let (init, next) = (op.inits(module)[index], module.operand(exit, index));
            if next == op.carried(module)[index] || next == init {
                return slot(index).map(|old| (old, init)).into();
            }
            let first = first_with.entry((init, next)).or_insert(index);
            let later = index.max(*first);
            *first = index.min(*first);
            slot(later).into_iter().zip(slot(*first)).collect()
        };
        redirect_repeatedly(rw, &[exit], equal, "no carried value is invariant or repeated")
    })
    .example(
        "func.func @f(%to: i3, %a: $T, %b: $T) -> ($T, $T, $T) {
           %from = arith.constant 0 : i3
           %step = arith.constant 1 : i3
           %r:3 = scf.for %i = %from to %to step %step
               iter_args(%x = %a, %y = %b, %z = ${%a|%b}) -> ($T, $T, $T) : i3 {
             %sum = arith.addi %x, %z : $T
             scf.yield ${%x|%a}, %sum, %sum : $T, $T, $T
           }
           return %r#0, %r#1, %r#2 : $T, $T, $T
         }",
    )
    .example(
        "func.func @f(%to: i3, %a: $T, %b: $T) -> ($T, $T, $T) {
           %from = arith.constant 0 : i3
           %step = arith.constant 1 : i3
           %r:3 = scf.for %i = %from to %to step %step
               iter_args(%x = ${%a|%b}, %y = ${%a|%b}, %z = %a) -> ($T, $T, $T) : i3 {
             scf.yield ${%y|%z}, ${%z|%a}, ${%z|%b} : $T, $T, $T
           }
           return %r#0, %r#1, %r#2 : $T, $T, $T
         }",
    )
}

/// Removes the loop-carried values that affect no used result and no side effect, along with the
/// operations that compute them.
fn drop_carried() -> Pattern {
    Pattern::new("for-drop-carried", |op: For, rw| {
        const ALL_NEEDED: &str = "every carried value is needed";
        if op.results(rw).iter().all(|result| rw.is_used(result)) {
            return Err(ALL_NEEDED.into());
        }
        let (body, needed) = (op.body(rw), needed_values(rw, op));
        let slots = op.results(rw).iter().zip(op.carried(rw));
        let kept: Vec<bool> =
            slots.map(|(result, carried)| rw.is_used(result) || needed.contains(carried)).collect();
        if !kept.contains(&false) {
            return Err(ALL_NEEDED.into());
        }
        let exit = terminator(rw, body);
        retain_operands(rw, exit, &kept);
        let is_dead = |&it: &Op| {
            it != exit && is_plain(rw, it) && !rw.results(it).iter().any(|it| needed.contains(&it))
        };
        rw.ops(body).filter(is_dead).collect::<Vec<_>>().into_iter().for_each(|it| rw.erase_op(it));
        rw.retain_arguments(body, |index| index == 0 || kept[index - 1]);
        let operands = kept_operands(rw, op.op(), &kept);
        rebuild(rw, op.op(), &operands, &kept);
        Ok(())
    })
    .generates([For::NAME])
    .example(
        "func.func @f(%to: i3, %a: $T, %b: $T) -> $T {
           %from = arith.constant 0 : i3
           %step = arith.constant 1 : i3
           %r:3 = scf.for %i = %from to %to step %step
               iter_args(%x = %a, %y = %b, %z = %a) -> ($T, $T, $T) : i3 {
             %dead = arith.muli %x, %y : $T
             %twice = arith.addi %y, %y : $T
             %sum = arith.addi %y, %z : $T
             scf.yield %dead, %twice, %sum : $T, $T, $T
           }
           return %r#2 : $T
         }",
    )
}

/// Returns the values that a used result of `op`, or a side effect of its body, depends on.
fn needed_values(module: &Module, op: For) -> FxHashSet<Value> {
    let body = op.body(module);
    let next = yielded(module, body);
    let used = op.results(module).iter().zip(&next).filter(|&(result, _)| module.is_used(result));
    let others = module.ops(body).filter(|&it| !is_plain(module, it));
    let inputs = others.flat_map(|it| module.walk(it)).flat_map(|it| module.operands(it));
    let mut pending: Vec<Value> = used.map(|(_, value)| value).chain(inputs).copied().collect();
    let mut needed = FxHashSet::default();
    while let Some(value) = pending.pop() {
        if module.defining_block(value) == Some(body) && needed.insert(value) {
            match module.value_def(value) {
                ValueDef::Result(source, _) => pending.extend(module.operands(source)),
                ValueDef::Argument(_, index) => {
                    pending.extend(index.checked_sub(1).map(|it| next[it]))
                }
            }
        }
    }
    needed
}
