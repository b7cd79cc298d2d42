//! Patterns that merge an `scf.if` with another operation that tests a condition.

use indexmap::IndexSet;
use pebble_conversion::{Pattern, Rewriter, TypeList, ValueList};
use pebble_ir::{Block, InsertPoint, Module, Op, OpKind, Value, ValueDef, ValueMap};

use super::if_else::negated;
use super::{inline, is_empty, terminator, yielded};
use crate::arith::{self, Constant, Select};
use crate::scf::{If, While, Yield};

pub(super) fn patterns() -> Vec<Pattern> {
    vec![adjacent(), nested(), into_while()]
}

/// Merges consecutive `scf.if` operations on the same condition or its negation. The whole sequence
/// is merged at once, since merging pairs would copy the results again at every step.
fn adjacent() -> Pattern {
    Pattern::new("if-combine-adjacent", |first: If, rw| {
        let condition = first.condition(rw);
        let alike = |op| sides_by(rw, condition, op).map(|sides| (op, sides));
        let onward = std::iter::successors(Some(first.op()), |&op| rw.next_op(op));
        let starts_run = rw.previous_op(first).and_then(alike).is_none();
        let run: Vec<_> = onward.take_while(|_| starts_run).map_while(alike).collect();
        if run.len() < 2 {
            return Err("it does not start a run of 'scf.if' on one condition".into());
        }
        let types: TypeList = run.iter().flat_map(|&(op, _)| rw.result_types(op)).collect();
        let (combined, blocks) = If::build(rw, condition, &types);
        for (side, block) in blocks.into_iter().enumerate() {
            let parts = run.iter().filter_map(|&(op, sides)| Some((op, sides[side]?)));
            concatenate(rw, parts, block);
        }
        let mut results = combined.results(rw).iter();
        for (op, _) in run {
            let own: ValueList = results.by_ref().take(rw.results(op).len()).collect();
            rw.replace_op(op, &own);
        }
        Ok(())
    })
    // Runs first, because other patterns may insert an operation into the sequence.
    .benefit(2)
    .generates([If::NAME, Yield::NAME])
    .example(
        r#"func.func @f(%c: i1, %d: i1, %a: $T, %b: $T) -> ($T, $T) {
             %true = arith.constant true
             %not = arith.xori %c, %true : i1
             %p = scf.if ${%c|%not} -> $T {
               scf.yield %a : $T
             } else {
               scf.yield %b : $T
             }
             scf.if ${%c|%not} {
               cf.assert %d, "between"
             }
             %q = scf.if %c -> $T {
               %x = arith.subi %p, %b : $T
               scf.yield %x : $T
             } else {
               scf.yield %p : $T
             }
             return %p, %q : $T, $T
           }"#,
    )
}

/// Returns the blocks of `op` that run when `condition` is true and when it is false, if `op` is an
/// `scf.if` on `condition` or on its negation.
fn sides_by(module: &Module, condition: Value, op: Op) -> Option<[Option<Block>; 2]> {
    let op = module.cast::<If>(op)?;
    let (own, then, otherwise) =
        (op.condition(module), Some(op.then_block(module)), op.else_block(module));
    if own == condition {
        return Some([then, otherwise]);
    }
    let is_opposite =
        negated(module, own) == Some(condition) || negated(module, condition) == Some(own);
    is_opposite.then_some([otherwise, then])
}

/// Inlines the blocks of `parts` into `into`, and yields all the values that they yield. Each block
/// is paired with its parent operation, whose results the later blocks may use.
fn concatenate(rw: &mut Rewriter<'_>, parts: impl Iterator<Item = (Op, Block)>, into: Block) {
    let (mut all, mut known) = (ValueList::new(), ValueMap::default());
    for (op, block) in parts {
        substitute(rw, block, &known);
        let values = inline(rw, block, InsertPoint::End(into), &[]);
        known.extend(rw.results(op).iter().zip(values.iter().copied()));
        all.extend(values);
    }
    rw.go_to_end(into);
    rw.create(Yield::new(&all));
}

/// Merges an `scf.if` with the one nested in it, joining the conditions with `arith.select`. MLIR
/// uses `arith.andi`, which branches on poison if the outer condition is false and the inner one is
/// poison.
fn nested() -> Pattern {
    Pattern::new("if-combine-nested", |outer: If, rw| {
        let then = outer.then_block(rw);
        let only = rw.first_op(then).filter(|&op| rw.next_op(op) == rw.last_op(then));
        let inner =
            only.and_then(|op| rw.cast::<If>(op)).ok_or("it holds more than an 'scf.if'")?;
        let values = inner_values(rw, outer, inner).ok_or("their 'else' regions differ")?;
        let no = arith::bool_constant(rw, false);
        let both = rw.value(Select::new(outer.condition(rw), inner.condition(rw), no));
        rw.set_operand(outer, 0, both);
        let (exit, body) = (terminator(rw, then), inner.then_block(rw));
        rw.set_operands(exit, &values);
        inline(rw, body, InsertPoint::Before(exit), &[]);
        rw.erase_op(inner);
        Ok(())
    })
    .generates([Constant::NAME, Select::NAME])
    .example(
        r#"func.func @f(%c: i1, %d: i1, %e: i1) {
             scf.if %c {
               scf.if %d {
                 cf.assert %e, "both"
               }
             }
             return
           }"#,
    )
    .example(
        "func.func @f(%c: i1, %d: i1, %a: $T, %b: $T) -> $T {
           %r = scf.if %c -> $T {
             %s:2 = scf.if %d -> ($T, $T) {
               %q = arith.divui %a, %b : $T
               scf.yield %b, %q : $T, $T
             } else {
               scf.yield %b, %a : $T, $T
             }
             scf.yield %s#1 : $T
           } else {
             scf.yield ${%a|%b} : $T
           }
           return %r : $T
         }",
    )
}

/// Returns the values that `outer` yields when both conditions are true, provided that it behaves
/// the same whichever condition is false.
fn inner_values(module: &Module, outer: If, inner: If) -> Option<ValueList> {
    let fallback = |op: If| match op.else_block(module) {
        Some(block) => is_empty(module, block).then(|| yielded(module, block)),
        None => Some(ValueList::new()),
    };
    let (outer_fallback, inner_fallback) = (fallback(outer)?, fallback(inner)?);
    let computed = yielded(module, inner.then_block(module));
    let through_inner = |(value, otherwise)| match module.value_def(value) {
        ValueDef::Result(op, index) if op == inner.op() => {
            (inner_fallback[index] == otherwise).then(|| computed[index])
        }
        _ => None,
    };
    let passed = yielded(module, outer.then_block(module));
    passed.into_iter().zip(outer_fallback).map(through_inner).collect()
}

/// Moves the body of an `scf.if` into the loop's second region, if the `scf.if` directly precedes
/// the `scf.condition` and tests the same condition.
fn into_while() -> Pattern {
    Pattern::new("while-absorb-if", |op: While, rw| {
        let (test, before, after) = (op.condition(rw), op.before_block(rw), op.after_block(rw));
        let guard = rw.previous_op(test).and_then(|last| rw.cast::<If>(last)).filter(|guard| {
            guard.condition(rw) == test.condition(rw)
                && guard.else_block(rw).is_none_or(|otherwise| is_empty(rw, otherwise))
        });
        let guard = guard.ok_or("no matching 'scf.if' precedes its 'scf.condition'")?;
        let then = guard.then_block(rw);
        let nested = rw.ops(then).flat_map(|it| rw.walk(it));
        let inputs = nested.flat_map(|it| rw.operands(it)).copied();
        let captured: IndexSet<Value> =
            inputs.filter(|&it| rw.defining_block(it) == Some(before)).collect();

        // `scf.condition` passes on the values of the `else` block, for the loop's results. The
        // second region must use the values of the `then` block instead.
        let origin = |&value: &Value| match rw.value_def(value) {
            ValueDef::Result(source, index) if source == guard.op() => Some(index),
            _ => None,
        };
        let origins: Vec<Option<usize>> = test.values(rw).iter().map(origin).collect();
        let fallbacks = guard.else_block(rw).map(|it| yielded(rw, it)).unwrap_or_default();
        let given = test.values(rw).iter().zip(&origins);
        let given = given.map(|(&value, origin)| origin.map_or(value, |index| fallbacks[index]));
        let passed: ValueList = given.chain(captured.iter().copied()).collect();
        let types: TypeList = passed.iter().map(|&value| rw.type_of(value)).collect();

        let inits = ValueList::from_slice(op.inits(rw));
        let (new, [new_before, new_after]) = While::build(rw, &inits, &types);
        let attributes = rw.attributes(op);
        rw.set_attributes(new, attributes);
        let received = ValueList::from_slice(rw.arguments(new_after));
        let copies = captured.into_iter().zip(received[origins.len()..].iter().copied());
        substitute(rw, then, &copies.collect());
        let computed = inline(rw, then, InsertPoint::End(new_after), &[]);
        let arguments = origins.iter().zip(received);
        let arguments = arguments.map(|(origin, own)| origin.map_or(own, |index| computed[index]));
        rw.inline_block(after, InsertPoint::End(new_after), &arguments.collect::<ValueList>());

        let operands = [&[test.condition(rw)], &passed[..]].concat();
        rw.set_operands(test, &operands);
        rw.erase_op(guard);
        let arguments = ValueList::from_slice(rw.arguments(new_before));
        rw.inline_block(before, InsertPoint::End(new_before), &arguments);
        let results = new.results(rw).to_vec();
        rw.replace_op(op, &results[..origins.len()]);
        Ok(())
    })
    .generates([While::NAME])
    .example(
        "func.func @f(%a: $T, %b: $T) -> ($T, $T) {
           %r:3 = scf.while (%x = %a, %sum = %b) : ($T, $T) -> ($T, $T, $T) {
             %more = arith.cmpi ugt, %x, %b : $T
             %next = scf.if %more -> $T {
               %one = arith.constant 1 : $T
               %half = arith.shrui %x, %one : $T
               scf.yield %half : $T
             } else {
               scf.yield %a : $T
             }
             scf.condition(%more) %next, %sum, %next : $T, $T, $T
           } do {
           ^bb0(%y: $T, %sum: $T, %twin: $T):
             %total = arith.xori %sum, %twin : $T
             scf.yield %y, %total : $T, $T
           }
           return %r#1, %r#2 : $T, $T
         }",
    )
}

/// Replaces the operands of all operations in `block`, at any depth, according to the map `new`.
fn substitute(rw: &mut Rewriter<'_>, block: Block, new: &ValueMap) {
    for user in rw.ops(block).flat_map(|op| rw.walk(op)).collect::<Vec<_>>() {
        let operands = rw.operands(user).iter();
        let operands: ValueList = operands.map(|old| *new.get(old).unwrap_or(old)).collect();
        rw.set_operands(user, &operands);
    }
}
