//! Patterns for `scf.while`. None removes a loop that may not end.

use pebble_conversion::{Pattern, ValueList};
use pebble_ir::{InsertPoint, Module, Op, OpKind, Value, ValueDef};
use rustc_hash::FxHashMap;

use super::{
    inline, is_outside, kept_operands, rebuild, redirect, retain_operands, terminator, yielded,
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

/// Uses the value itself for what never changes, and the first for what is passed twice.
fn forward_values() -> Pattern {
    Pattern::new("while-forward-values", |op: While, rw| {
        let (after, passed) = (op.after_block(rw), op.condition(rw).values(rw));
        let mut pairs = Vec::new();
        let arguments = rw.arguments(op.before_block(rw)).iter().zip(op.inits(rw));
        for ((&argument, &init), next) in arguments.zip(yielded(rw, after)) {
            let next = source_of(rw, op, next);
            pairs.extend((next == init || next == argument).then_some((argument, init)));
        }
        let mut first_with = FxHashMap::default();
        let receivers = rw.arguments(after).iter().copied().zip(op.results(rw).iter());
        for (&value, (argument, result)) in passed.iter().zip(receivers) {
            let equal = match is_outside(rw, op, value) {
                true => (value, value),
                false => *first_with.entry(value).or_insert((argument, result)),
            };
            pairs.extend([(argument, equal.0), (result, equal.1)]);
        }
        redirect(rw, pairs, "each value changes in its own way")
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

/// What the first region of `op` passed for `value`, if that is an argument of the second.
fn source_of(module: &Module, op: While, value: Value) -> Value {
    match module.value_def(value) {
        ValueDef::Argument(block, index) if block == op.after_block(module) => {
            op.condition(module).values(module)[index]
        }
        _ => value,
    }
}

/// The condition holds in the second region and not after the loop, whether it is passed there or
/// its comparison is made again.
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

/// The result of `test` and its value, if it makes the loop's own comparison or the opposite.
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
}
