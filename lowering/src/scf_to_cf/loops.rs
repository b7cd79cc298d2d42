//! Lowers `scf.for`, `scf.parallel` and `scf.while`.

use pebble_conversion::{MatchResult, Pattern, Rewriter, ValueList};
use pebble_dialects::arith::{AddI, CmpI, CmpIPredicate};
use pebble_dialects::cf::{Br, CondBr};
use pebble_dialects::scf::{self, For, Parallel, While, Yield};
use pebble_ir::{Attr, AttrKind, BlockPoint, InsertPoint, Module, Op, OpKind};

use super::{locate_at_terminator, split_at, take_terminator};

pub(super) fn for_loop() -> Pattern {
    Pattern::new("for-to-branches", |op: For, rw| {
        let (head, tail) = split_at(rw, op.op())?;
        let (test, counter) = (op.body(rw), op.counter(rw));
        let results = ValueList::from_slice(op.carried(rw));
        rw.move_block(test, BlockPoint::Before(tail));
        let start = rw.block_start(test);
        let body = rw.split_block(start);

        rw.go_to_end(head);
        let mut first = ValueList::from_slice(op.inits(rw));
        first.insert(0, op.lower_bound(rw));
        rw.create(Br::new(&first, test));

        rw.go_to_end(test);
        let less = if op.is_unsigned(rw) { CmpIPredicate::Ult } else { CmpIPredicate::Slt };
        let goes_on = rw.value(CmpI::new(counter, op.upper_bound(rw), less));
        rw.create(CondBr::between(goes_on, (body, &[]), (tail, &[])));

        let mut next = take_terminator(rw, body);
        next.insert(0, rw.value(AddI::new(counter, op.step(rw))));
        rw.create(Br::new(&next, test).attributes(loop_annotations(rw, op.op())));
        rw.replace_op(op, &results);
        Ok(())
    })
    .generates([Br::NAME, CondBr::NAME, CmpI::NAME, AddI::NAME])
    .example(
        "func.func @f(%from: $T, %to: $T, %step: $T) -> ($T, $T) {
           %r:2 = scf.for ${unsigned|} %i = %from to %to step %step
               iter_args(%a = %to, %b = %step) -> ($T, $T) : $T {
             %sum = arith.addi %a, %i : $T
             scf.yield %b, %sum : $T, $T
           }
           return %r#0, %r#1 : $T, $T
         }",
    )
    .example(
        "func.func @f(%from: i2, %to: i2, %step: i2) -> i2 {
           %r = scf.for %i = %from to %to step %step iter_args(%a = %to) -> i2 : i2 {
             scf.yield %i : i2
           } {hint = #llvm.loop_annotation<disableNonforced = true>, file = #llvm.di_file<\"a\" in \"b\">}
           return %r : i2
         }",
    )
}

/// Lowers `scf.parallel` to one nested `scf.for` per dimension. The loops carry the partial results
/// of the reductions.
pub(super) fn parallel() -> Pattern {
    Pattern::new("parallel-to-for", |op: Parallel, rw| {
        rw.require_branches(op)?;
        let (mut nest, mut so_far) = (Vec::new(), ValueList::from_slice(op.inits(rw)));
        for [from, to, step] in op.ranges(rw) {
            let (level, body) = For::build(rw, from, to, step, &so_far);
            so_far = level.carried(rw).into();
            rw.go_to_end(body);
            nest.push(level);
        }
        let counters: ValueList = nest.iter().map(|level| level.counter(rw)).collect();
        let innermost = rw.point();
        let mut results = scf::inline_iteration(rw, op, innermost, &counters, &so_far);
        for level in nest.into_iter().rev() {
            rw.go_to(InsertPoint::End(level.body(rw)));
            rw.create(Yield::new(&results));
            results = level.results(rw).iter().collect();
        }
        rw.replace_op(op, &results);
        Ok(())
    })
    .generates([For::NAME, Yield::NAME])
    .example(
        "func.func @f(%from: index, %to: index) -> (index, index) {
           %one = arith.constant 1 : index
           %zero = arith.constant 0 : index
           %r:2 = scf.parallel (%i, %j) = (%from, %zero) to (%to, %one) step (%one, %to)
               init (%from, %to) -> (index, index) {
             scf.reduce(%i, %j : index, index) {
             ^bb0(%x: index, %y: index):
               %difference = arith.subi %x, %y : index
               scf.reduce.return %difference : index
             }, {
             ^bb0(%x: index, %y: index):
               scf.reduce.return %y : index
             }
           }
           return %r#0, %r#1 : index, index
         }",
    )
}

/// Lowers an `scf.while` whose second region only forwards its arguments, and so needs no block.
pub(super) fn do_while() -> Pattern {
    Pattern::new("do-while-to-branches", |op: While, rw| {
        let after = op.after_block(rw);
        let only = rw.first_op(after).filter(|&first| rw.next_op(first).is_none());
        if only.is_none_or(|only| rw.operands(only) != rw.arguments(after)) {
            return Err("its second region does more than pass its arguments on".into());
        }
        lower_while(rw, op, false)
    })
    .benefit(2)
    .generates([Br::NAME, CondBr::NAME])
    .example(
        "func.func @f(%a: $T, %b: $T) -> ($T, $T) {
           %one = arith.constant 1 : $T
           %r:2 = scf.while (%x = %a, %y = %b) : ($T, $T) -> ($T, $T) {
             %less = arith.subi %x, %one : $T
             %more = arith.cmpi ugt, %x, %y : $T
             scf.condition(%more) %less, %y : $T, $T
           } do {
           ^bb0(%x: $T, %y: $T):
             scf.yield %x, %y : $T, $T
           }
           return %r#0, %r#1 : $T, $T
         }",
    )
}

pub(super) fn while_loop() -> Pattern {
    Pattern::new("while-to-branches", |op: While, rw| lower_while(rw, op, true))
        .generates([Br::NAME, CondBr::NAME])
        .example(
            "func.func @f(%a: $T, %b: $T) -> ($T, $T) {
               %r:2 = scf.while (%x = %a) : ($T) -> ($T, $T) {
                 %more = arith.cmpi ugt, %x, %b : $T
                 %one = arith.constant 1 : $T
                 scf.condition(%more) %one, %x : $T, $T
               } do {
               ^bb0(%step: $T, %y: $T):
                 %less = arith.subi %y, %step : $T
                 scf.yield %less : $T
               }
               return %r#0, %r#1 : $T, $T
             }",
        )
}

fn lower_while(rw: &mut Rewriter<'_>, op: While, keeps_after: bool) -> MatchResult {
    let (head, tail) = split_at(rw, op.op())?;
    let (before, after) = (op.before_block(rw), op.after_block(rw));
    let annotations = loop_annotations(rw, op.op());
    rw.go_to_end(head);
    rw.create(Br::new(op.inits(rw), before));

    rw.move_block(before, BlockPoint::Before(tail));
    locate_at_terminator(rw, before);
    let passed = take_terminator(rw, before);
    let (goes_on, values) = (passed[0], &passed[1..]);
    if keeps_after {
        rw.create(CondBr::between(goes_on, (after, values), (tail, &[])));
        rw.move_block(after, BlockPoint::Before(tail));
        locate_at_terminator(rw, after);
        let next = take_terminator(rw, after);
        rw.create(Br::new(&next, before).attributes(annotations));
    } else {
        rw.create(CondBr::between(goes_on, (before, values), (tail, &[])).attributes(annotations));
    }
    rw.replace_op(op, values);
    Ok(())
}

/// Returns the `llvm` dialect attributes of a loop. LLVM expects them on the back edge.
fn loop_annotations(module: &Module, op: Op) -> Attr {
    let all = module.attributes(op);
    if all == Attr::EMPTY_DICTIONARY {
        return all;
    }
    let mut entries = module.as_dictionary(all).unwrap_or_default().to_vec();
    entries.retain(|&(_, value)| match *module.attr_kind(value) {
        AttrKind::Opaque(dialect, ..) => module.bytes(dialect) == b"llvm",
        AttrKind::Dialect(definition, _) => definition.name.starts_with("llvm."),
        _ => false,
    });
    module.dictionary_attr(entries)
}
