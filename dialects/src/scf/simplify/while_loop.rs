//! Patterns for `scf.while`. None of them removes a loop that might not terminate.

use pebble_conversion::{Pattern, Rewriter, ValueList};
use pebble_ir::{InsertPoint, Module, Op, OpKind, Use, Value, ValueDef};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    inline, is_outside, is_plain, kept_operands, rebuild, redirect, redirect_repeatedly,
    retain_operands, terminator,
};
use crate::arith::{self, CmpI, Constant};
use crate::cf::truth;
use crate::scf::While;

pub(super) fn patterns() -> Vec<Pattern> {
    vec![never_repeats(), forward_values(), known_condition(), drop_unused()]
}

fn never_repeats() -> Pattern {
    Pattern::new("while-never-repeats", |op: While, rw| {
        if truth(rw, op.condition(rw).condition(rw)) != Some(false) {
            return Err("the condition is not known to be false".into());
        }
        let (before, inits) = (op.before_block(rw), ValueList::from_slice(op.inits(rw)));
        let passed = inline(rw, before, InsertPoint::Before(op.op()), &inits);
        rw.replace_op(op, &passed[1..]);
        Ok(())
    })
    .example(
        "func.func @f(%a: $T, %b: $T) -> ($T, $T) {
           %c = arith.constant $c : i1
           %r:2 = scf.while (%x = %a) : ($T) -> ($T, $T) {
             %q = arith.divui %x, %b : $T
             scf.condition(%c) %q, %x : $T, $T
           } do {
           ^bb0(%y: $T, %z: $T):
             scf.yield %y : $T
           }
           return %r#0, %r#1 : $T, $T
         }",
    )
}

/// Replaces loop-invariant arguments and results with their value. If `scf.condition` passes a
/// value twice, replaces the later copies with the first.
fn forward_values() -> Pattern {
    Pattern::new("while-forward-values", |op: While, rw| {
        let (before, after) = (op.before_block(rw), op.after_block(rw));
        let exits @ [repeat, _] = [after, before].map(|block| terminator(rw, block));
        let mut first_with = FxHashMap::default();
        let equal = |module: &Module, Use { op: exit, index }| {
            let value = module.operand(exit, index);
            if exit == repeat {
                let (argument, init) = (module.arguments(before)[index], op.inits(module)[index]);
                let next = source_of(module, op, value);
                return Vec::from_iter(
                    (next == init || next == argument).then_some((argument, init)),
                );
            }
            // The first operand of `scf.condition` is the condition itself.
            let Some(index) = index.checked_sub(1) else { return Vec::new() };
            let receivers = [module.arguments(after)[index], module.result(op, index)];
            let equal = match is_outside(module, op, value) {
                true => [value; 2],
                false => *first_with.entry(value).or_insert(receivers),
            };
            receivers.into_iter().zip(equal).collect()
        };
        redirect_repeatedly(rw, &exits, equal, "no value is invariant or repeated")
    })
    .example(
        "func.func @f(%n: i2, %a: $T, %b: $T) -> (i2, $T, $T) {
           %one = arith.constant 1 : i2
           %r:4 = scf.while (%i = %n, %x = %a) : (i2, $T) -> (i2, i2, $T, $T) {
             %more = arith.cmpi ugt, %i, %one : i2
             scf.condition(%more) %i, %i, %x, %b : i2, i2, $T, $T
           } do {
           ^bb0(%j: i2, %k: i2, %y: $T, %z: $T):
             %less = arith.subi %k, %one : i2
             scf.yield %less, ${%y|%z|%a} : i2, $T
           }
           return %r#1, %r#2, %r#3 : i2, $T, $T
         }",
    )
}

/// If `value` is an argument of the second region of `op`, returns the value that `scf.condition`
/// passes for it. Otherwise returns `value`.
fn source_of(module: &Module, op: While, value: Value) -> Value {
    match module.value_def(value) {
        ValueDef::Argument(block, index) if block == op.after_block(module) => {
            op.condition(module).values(module)[index]
        }
        _ => value,
    }
}

/// Replaces the loop's condition with true in the second region and with false after the loop. This
/// applies where `scf.condition` forwards the condition, and where the second region repeats the
/// comparison.
fn known_condition() -> Pattern {
    Pattern::new("while-propagate-condition", |op: While, rw| {
        let (after, condition) = (op.after_block(rw), op.condition(rw).condition(rw));
        let receivers = rw.arguments(after).iter().copied().zip(op.results(rw).iter());
        let copies = receivers.filter(|&(argument, _)| source_of(rw, op, argument) == condition);
        let copies = copies.flat_map(|(argument, result)| [(argument, true), (result, false)]);
        let repeats = rw.ops(after).filter_map(|test| repeated_test(rw, op, test));
        let known: Vec<_> = copies.chain(repeats).filter(|&(value, _)| rw.is_used(value)).collect();
        let pairs = known.into_iter().map(|(it, holds)| (it, arith::bool_constant(rw, holds)));
        let pairs = pairs.collect();
        redirect(rw, pairs, "nothing repeats the condition")
    })
    .generates([Constant::NAME])
    .example(
        "func.func @f(%a: $T, %b: $T) -> ($T, i1, i1) {
           %one = arith.constant 1 : $T
           %no = arith.constant false
           %r:3 = scf.while (%x = %a, %seen = %no) : ($T, i1) -> ($T, i1, i1) {
             %more = arith.cmpi ugt, %x, %b : $T
             scf.condition(%more) %x, %more, %seen : $T, i1, i1
           } do {
           ^bb0(%y: $T, %held: i1, %old: i1):
             %again = arith.cmpi ${ugt|ule|slt}, %y, %b : $T
             %both = arith.andi %held, %again : i1
             %less = arith.subi %y, %one : $T
             scf.yield %less, %both : $T, i1
           }
           return %r#0, %r#1, %r#2 : $T, i1, i1
         }",
    )
}

/// If `test` repeats the loop's comparison or its inverse, returns its result and the known value
/// of that result.
fn repeated_test(module: &Module, op: While, test: Op) -> Option<(Value, bool)> {
    let again = module.cast::<CmpI>(test)?;
    let first = module.defined_by::<CmpI>(op.condition(module).condition(module))?;
    let sources = module.operands(again).iter().map(|&operand| source_of(module, op, operand));
    let (asked, known) = (again.predicate(module), first.predicate(module));
    let is_repeat = sources.eq(module.operands(first).iter().copied())
        && (asked == known || asked == known.inverse());
    is_repeat.then(|| (again.result(module), asked == known))
}

fn drop_unused() -> Pattern {
    Pattern::new("while-drop-unused", |op: While, rw| {
        let (before, after) = (op.before_block(rw), op.after_block(rw));
        release_unused(rw, op);
        let taken: Vec<bool> = rw.arguments(before).iter().map(|&it| rw.is_used(it)).collect();
        let receivers = rw.arguments(after).iter().zip(op.results(rw).iter());
        let given: Vec<bool> = receivers.map(|(&a, b)| rw.is_used(a) || rw.is_used(b)).collect();
        if !taken.contains(&false) && !given.contains(&false) {
            return Err("every value is used".into());
        }
        for (block, received, passed) in [(before, &taken, &given), (after, &given, &taken)] {
            let exit = terminator(rw, block);
            retain_operands(rw, exit, passed);
            rw.retain_arguments(block, |index| received[index]);
        }
        let inits = kept_operands(rw, op.op(), &taken);
        rebuild(rw, op.op(), &inits, &given);
        Ok(())
    })
    .generates([While::NAME])
    .example(
        "func.func @f(%a: $T, %b: $T) -> $T {
           %one = arith.constant 1 : $T
           %r:3 = scf.while (%unused = %b, %x = %a) : ($T, $T) -> ($T, $T, $T) {
             %more = arith.cmpi ugt, %x, %b : $T
             %less = arith.subi %x, %one : $T
             scf.condition(%more) %b, %less, %x : $T, $T, $T
           } do {
           ^bb0(%p: $T, %q: $T, %s: $T):
             scf.yield %a, %q : $T, $T
           }
           return %r#2 : $T
         }",
    )
    .example(
        "func.func @f(%n: i2, %a: $T, %b: $T) -> $T {
           %one = arith.constant 1 : i2
           %r:3 = scf.while (%i = %n, %x = %a, %y = %b) : (i2, $T, $T) -> (i2, $T, $T) {
             %more = arith.cmpi ugt, %i, %one : i2
             %low, %high = arith.mului_extended %x, %x : $T
             scf.condition(%more) %i, ${%x|%low}, %high : i2, $T, $T
           } do {
           ^bb0(%j: i2, %p: $T, %q: $T):
             %less = arith.subi %j, %one : i2
             %sum = arith.addi %p, %q : $T
             scf.yield %less, %b, %sum : i2, $T, $T
           }
           return %r#1 : $T
         }",
    )
}

/// Disconnects each terminator operand whose receivers are unused, and erases the operations that
/// computed it. That can leave more arguments unused, so it repeats until none is left.
///
/// A disconnected operand holds the loop's condition as a placeholder. The caller must remove it.
fn release_unused(rw: &mut Rewriter<'_>, op: While) {
    let blocks @ [before, after] = [op.before_block(rw), op.after_block(rw)];
    let placeholder = op.condition(rw).condition(rw);
    let mut pending = [rw.arguments(before), rw.arguments(after)].concat();
    let mut erased = FxHashSet::default();
    while let Some(value) = pending.pop() {
        if erased.contains(&value) || rw.is_used(value) {
            continue;
        }
        let (exit, index) = match rw.value_def(value) {
            ValueDef::Argument(block, index) if block == before => (terminator(rw, after), index),
            ValueDef::Argument(block, index)
                if block == after && !rw.is_used(rw.result(op, index)) =>
            {
                (terminator(rw, before), index + 1)
            }
            ValueDef::Result(source, _)
                if rw.parent_block(source).is_some_and(|it| blocks.contains(&it))
                    && is_plain(rw, source)
                    && !rw.results(source).iter().any(|it| rw.is_used(it)) =>
            {
                pending.extend(rw.operands(source));
                erased.extend(rw.results(source).iter());
                rw.erase_op(source);
                continue;
            }
            _ => continue,
        };
        pending.push(rw.operand(exit, index));
        rw.set_operand(exit, index, placeholder);
    }
}
