//! Patterns for an `scf.for` whose trip count can be deduced from its bounds.

use pebble_conversion::{Pattern, Rewriter, ValueList};
use pebble_ir::{Int, Type, Value};

use super::{is_outside, redirect, replace_with_block, yielded};
use crate::arith::{self, AddI, OverflowFlags};
use crate::scf::For;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Trips {
    None,
    One,
    AtLeastOne,
}

pub(super) fn patterns() -> Vec<Pattern> {
    let never = Pattern::new("for-never-runs", |op: For, rw| {
        if trips(rw, op) != Some(Trips::None) {
            return Err("it may run".into());
        }
        let inits = ValueList::from_slice(op.inits(rw));
        rw.replace_op(op, &inits);
        Ok(())
    });
    let once = Pattern::new("for-runs-once", |op: For, rw| {
        if trips(rw, op) != Some(Trips::One) {
            return Err("it may not run exactly once".into());
        }
        let arguments = [&[op.lower_bound(rw)], op.inits(rw)].concat();
        let body = op.body(rw);
        replace_with_block(rw, op.op(), body, &arguments);
        Ok(())
    });
    let last_value = Pattern::new("for-yields-invariant", |op: For, rw| {
        if trips(rw, op).is_none_or(|trips| trips == Trips::None) {
            return Err("it may not run".into());
        }
        let pairs = op.results(rw).iter().zip(yielded(rw, op.body(rw)));
        let pairs = pairs.filter(|&(_, value)| is_outside(rw, op, value)).collect();
        redirect(rw, pairs, "it yields no value from outside")
    });
    let with_examples = |pattern| BOUNDS.iter().map(example).fold(pattern, Pattern::example);
    [never, once, last_value].map(with_examples).into()
}

/// Examples of each form of bounds that [`trips`] recognizes, as (type, step, definitions of the
/// bounds). Only at `i4` do all three constants range over every value.
const BOUNDS: [(&str, &str, &str); 5] = [
    ("i4", "$step", "%from = arith.constant $from : i4 %to = arith.constant $to : i4"),
    ("$T", "${1|-1}", "%from = arith.constant 0 : $T %to = arith.constant $to : $T"),
    ("index", "${1|-1}", "%from = arith.constant $from : index %to = arith.constant 0 : index"),
    (
        "i4",
        "$step",
        "%from = arith.xori %x, %step : i4 %span = arith.constant $span : i4
         %to = arith.addi %from, %span ${|overflow<nsw>|overflow<nuw>} : i4",
    ),
    (
        "$T",
        "${1|-1}",
        "%from = arith.xori %x, %step : $T
         %to = arith.addi %from, %step ${overflow<nsw>|overflow<nuw>} : $T",
    ),
];

fn example((ty, step, bounds): &(&str, &str, &str)) -> String {
    let offset = if bounds.contains("%x") { format!("%x: {ty}, ") } else { String::new() };
    format!(
        "func.func @f({offset}%a: i1, %b: i1) -> ({ty}, i1) {{
           %step = arith.constant {step} : {ty}
           {bounds}
           %r:2 = scf.for ${{unsigned|}} %i = %from to %to step %step
               iter_args(%last = %to, %flag = %a) -> ({ty}, i1) : {ty} {{
             scf.yield %i, %b : {ty}, i1
           }}
           return %r#0, %r#1 : {ty}, i1
         }}"
    )
}

/// Returns what is known of the trip count, assuming that the loop has no undefined behavior.
fn trips(rw: &Rewriter<'_>, op: For) -> Option<Trips> {
    trips_between(rw, [op.lower_bound(rw), op.upper_bound(rw), op.step(rw)], op.is_unsigned(rw))
}

pub(super) fn trips_between(
    rw: &Rewriter<'_>,
    [from, to, step]: [Value; 3],
    is_unsigned: bool,
) -> Option<Trips> {
    let constant = |value: Value| {
        let stored = arith::int_value(rw, value)?;
        let is_index = rw.type_of(value) == Type::INDEX;
        Some(stored.resize_signed(if is_index { rw.index_width() } else { stored.width() }))
    };
    let (low, high) = match (constant(from), constant(to)) {
        _ if from == to => return Some(Trips::None),
        (Some(low), Some(high)) => (low, high),
        _ => {
            let sum = rw.defined_by::<AddI>(to).filter(|sum| sum.lhs(rw) == from)?;
            let exact = if is_unsigned { OverflowFlags::NUW } else { OverflowFlags::NSW };
            if !sum.overflow_flags(rw).contains(exact) {
                return None;
            }
            if sum.rhs(rw) == step {
                return Some(Trips::One);
            }
            let span = constant(sum.rhs(rw))?;
            (Int::zero(span.width()), span)
        }
    };
    let order = if is_unsigned { low.cmp_unsigned(&high) } else { low.cmp_signed(&high) };
    // After the first arm `high - low` is positive, so it fits its type as an unsigned number.
    Some(match constant(step) {
        _ if order.is_ge() => Trips::None,
        Some(step) if high.sub(&low).cmp_unsigned(&step).is_le() => Trips::One,
        _ => Trips::AtLeastOne,
    })
}
