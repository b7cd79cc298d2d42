//! The meanings of the `scf` operations that have regions.

use pebble_ir::Int;
use pebble_ir::meaning::{Core, Label, Sort, Term, Val};

use super::{For, IndexSwitch, Parallel};

pub(super) fn if_else(m: &Core<'_>) {
    let done = m.label(m.result_shapes());
    let (then, otherwise) = (m.region(0, done), m.region(1, done));
    m.branch(m.operand(0).defined(), then.with(&[]), otherwise.with(&[]));
    m.set_results(m.resume(done));
}

pub(super) fn for_loop(m: &Core<'_>) {
    let range = [0, 1, 2].map(|index| m.operand(index));
    let counting = Counting::start(m, range, m.op_as::<For>().is_unsigned(m), &m.operands()[3..]);
    let advance = m.label(m.result_shapes());
    m.jump(m.region(0, advance).with(&counting.state));
    m.set_results(counting.finish(m, &m.resume(advance)));
}

pub(super) fn parallel(m: &Core<'_>) {
    let op = m.op_as::<Parallel>();
    m.permit(Parallel::ANY_ORDER);
    let (mut nest, mut carried) = (Vec::new(), m.values(op.inits(m)));
    for range in op.ranges(m) {
        let counting = Counting::in_any_order(m, range.map(|it| m.value(it)), &carried);
        carried = counting.state[1..].to_vec();
        nest.push(counting);
    }
    let counters: Vec<_> = nest.iter().map(|counting| counting.state[0].clone()).collect();
    let reduce = m.label_like(&carried);
    m.jump(m.region(0, reduce).with(&counters));
    let reductions = op.reduce(m).reductions(m).iter().zip(m.resume(reduce));
    for (so_far, (&region, value)) in carried.iter_mut().zip(reductions) {
        let combined = m.label([value.shape().clone()]);
        m.jump(m.nested_region(region, combined).with(&[so_far.clone(), value]));
        *so_far = m.resume(combined).remove(0);
    }
    m.set_results(nest.iter().rfold(carried, |carried, counting| counting.finish(m, &carried)));
}

/// A counted loop whose body is being translated.
pub(crate) struct Counting<'m> {
    /// The values of the counter and of the loop-carried variables inside the body.
    pub(crate) state: Vec<Val<'m>>,
    step: Term<'m>,
    is_unsigned: bool,
    test: Label,
    done: Label,
}

impl<'m> Counting<'m> {
    /// Like [`start`](Self::start), for a parallel loop. The model runs the iterations in order and
    /// detects no races. The upper bound is therefore hidden from the checker, which would
    /// otherwise prove that any loop may be made parallel.
    pub(crate) fn in_any_order(
        m: &Core<'m>,
        [first, bound, step]: [Val<'m>; 3],
        inits: &[Val<'m>],
    ) -> Self {
        let bound = m.permitted(Parallel::ANY_ORDER, bound.scalar());
        Counting::start(m, [first, bound.into(), step], false, inits)
    }

    /// Emits the header of a loop whose `range` is the lower bound, the upper bound and the step.
    /// Translation continues in the body.
    pub(crate) fn start(
        m: &Core<'m>,
        range: [Val<'m>; 3],
        is_unsigned: bool,
        inits: &[Val<'m>],
    ) -> Self {
        let [first, bound, step] = range.map(|part| part.defined());
        let stalls = if is_unsigned { step.eq(0) } else { step.sle(0) };
        m.undefined_if(stalls, "the step of a loop is not positive");

        let start = [&[first.into()], inits].concat();
        let (test, body, done) = (m.label_like(&start), m.label([]), m.label_like(inits));
        m.jump(test.with(&start));

        let state = m.resume(test);
        let counter = state[0].scalar().value;
        let goes_on = if is_unsigned { counter.ult(bound) } else { counter.slt(bound) };
        m.branch(goes_on, body.with(&[]), done.with(&state[1..]));
        m.resume(body);
        Counting { state, step, is_unsigned, test, done }
    }

    /// Ends the body, passing `carried` to the next iteration. Translation continues after the
    /// loop. Returns the final loop-carried values.
    pub(crate) fn finish(&self, m: &Core<'m>, carried: &[Val<'m>]) -> Vec<Val<'m>> {
        let (counter, step) = (self.state[0].scalar().value, self.step);
        let wraps = if self.is_unsigned {
            counter.uadd_overflows(step)
        } else {
            counter.sadd_overflows(step)
        };
        m.undefined_if(wraps, "the counter of a loop wraps");
        m.jump(self.test.with(&[&[(counter + step).into()], carried].concat()));
        m.resume(self.done)
    }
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
