//! Patterns for the values that an `scf.for` carries.

use pebble_conversion::Pattern;
use pebble_ir::definition::Effects;
use pebble_ir::{Module, Op, OpKind, Value, ValueDef};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{kept_operands, rebuild, redirect, retain_operands, terminator, yielded};
use crate::scf::For;

pub(super) fn patterns() -> Vec<Pattern> {
    vec![forward_carried(), drop_carried()]
}

fn forward_carried() -> Pattern {
    Pattern::new("for-forward-carried", |op: For, rw| {
        let (next, mut first_with, mut pairs) =
            (yielded(rw, op.body(rw)), FxHashMap::default(), vec![]);
        for (index, result) in op.results(rw).iter().enumerate() {
            let (init, carried) = (op.inits(rw)[index], op.carried(rw)[index]);
            let equal = match next[index] {
                next if next == carried || next == init => (init, init),
                next => *first_with.entry((init, next)).or_insert((carried, result)),
            };
            pairs.extend([(carried, equal.0), (result, equal.1)]);
        }
        redirect(rw, pairs, "each carried value changes in its own way")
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
}

/// Drops the carried values that lead to no result and no effect, with what computes them.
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

/// The values that a used result of `op`, or an effect of its body, depends on.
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

/// Whether `op` does nothing but compute its results from its operands.
fn is_plain(module: &Module, op: Op) -> bool {
    module.definition(op).effects == Effects::None && module.regions(op).is_empty()
}
