//! What the operations with regions do.

use pebble_ir::Int;
use pebble_ir::meaning::{Core, Sort};

use super::{For, IndexSwitch};

pub(super) fn if_else(m: &Core<'_>) {
    let done = m.label(m.result_shapes());
    let (then, otherwise) = (m.region(0, done), m.region(1, done));
    m.branch(m.operand(0).defined(), then.with(&[]), otherwise.with(&[]));
    m.set_results(m.resume(done));
}

pub(super) fn for_loop(m: &Core<'_>) {
    let is_unsigned = m.op_as::<For>().is_unsigned(m);
    let [first, bound, step] = [0, 1, 2].map(|index| m.operand(index).defined());
    let stalls = if is_unsigned { step.eq(0) } else { step.sle(0) };
    m.undefined_if(stalls, "the step of a loop is not positive");

    let start = [&[first.into()], &m.operands()[3..]].concat();
    let test = m.label_like(&start);
    let (advance, done) = (m.label(m.result_shapes()), m.label(m.result_shapes()));
    m.jump(test.with(&start));

    let state = m.resume(test);
    let counter = state[0].scalar().value;
    let goes_on = if is_unsigned { counter.ult(bound) } else { counter.slt(bound) };
    m.branch(goes_on, m.region(0, advance).with(&state), done.with(&state[1..]));

    let carried = m.resume(advance);
    let wraps =
        if is_unsigned { counter.uadd_overflows(step) } else { counter.sadd_overflows(step) };
    m.undefined_if(wraps, "the counter of a loop wraps");
    m.jump(test.with(&[&[(counter + step).into()], &carried[..]].concat()));
    m.set_results(m.resume(done));
}

pub(super) fn while_loop(m: &Core<'_>) {
    let test = m.label([Sort::BOOL.into()].into_iter().chain(m.result_shapes()));
    let done = m.label(m.result_shapes());
    let before = m.region(0, test);
    let after = m.region(1, before);
    m.jump(before.with(&m.operands()));
    let passed = m.resume(test);
    m.branch(passed[0].defined(), after.with(&passed[1..]), done.with(&passed[1..]));
    m.set_results(m.resume(done));
}

pub(super) fn index_switch(m: &Core<'_>) {
    let done = m.label(m.result_shapes());
    let enter = |region| m.region(region, done).with(&[]);
    let cases = m.op_as::<IndexSwitch>().cases(m).iter().zip(1..);
    let jumps = cases.map(|(&value, region)| (Int::from_i64(64, value), enter(region)));
    m.switch(m.operand(0).defined().sext(64), jumps, enter(0));
    m.set_results(m.resume(done));
}

pub(super) fn execute_region(m: &Core<'_>) {
    let done = m.label(m.result_shapes());
    m.jump(m.region(0, done).with(&[]));
    m.set_results(m.resume(done));
}
