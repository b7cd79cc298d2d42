//! What the operations with regions have in common with those of `scf`.

use pebble_ir::meaning::{Core, Label, Term, Val};
use pebble_ir::text::{Argument, OpParser, OpPrinter, Operand, Parsed};
use pebble_ir::{Block, Builder, Module, Op, Region, Type, Value};

pub(super) fn types_of<'a>(
    module: &Module,
    values: impl IntoIterator<Item = &'a Value>,
) -> Vec<Type> {
    values.into_iter().map(|&value| module.type_of(value)).collect()
}

/// Adds a block whose arguments have the builder's location.
pub(super) fn add_block(builder: &mut Builder<'_>, region: Region, arguments: &[Type]) -> Block {
    let (block, location) = (builder.append_block(region, &[]), builder.current_location());
    for &ty in arguments {
        builder.add_argument(block, ty, location);
    }
    block
}

pub(super) fn only_block(module: &Module, region: Region) -> Block {
    module.first_block(region).expect("this region of a valid operation has a block")
}

/// `%argument = %value`.
pub(super) fn assignment(p: &mut OpParser<'_>) -> Parsed<(Operand, Operand)> {
    let argument = p.operand()?;
    p.expect("=")?;
    Ok((argument, p.operand()?))
}

pub(super) fn as_arguments(assigned: &[(Operand, Operand)], types: &[Type]) -> Vec<Argument> {
    assigned.iter().zip(types).map(|(&(name, _), &ty)| Argument::new(name, ty)).collect()
}

pub(super) fn resolve_assigned(
    p: &mut OpParser<'_>,
    assigned: &[(Operand, Operand)],
    types: &[Type],
) -> Parsed<Vec<Value>> {
    assigned.iter().zip(types).map(|(&(_, value), &ty)| p.resolve(value, ty)).collect()
}

pub(super) fn print_assignments(
    p: &mut OpPrinter<'_>,
    opening: &str,
    arguments: &[Value],
    values: &[Value],
) {
    if !values.is_empty() {
        p.text(opening);
        p.list(arguments.iter().zip(values), |p, (&argument, &value)| {
            p.value(argument);
            p.text(" = ");
            p.value(value);
        });
        p.text(")");
    }
}

/// ` -> (T, U)`, with parentheses even around one type.
pub(super) fn print_results(p: &mut OpPrinter<'_>, module: &Module, op: Op) {
    if !module.results(op).is_empty() {
        p.text(" -> (");
        p.types(module.result_types(op));
        p.text(")");
    }
}

/// A loop with a counter, whose body is being translated.
pub(super) struct Counting<'m> {
    /// The counter and the carried values, as the body sees them.
    pub(super) state: Vec<Val<'m>>,
    step: Term<'m>,
    is_unsigned: bool,
    test: Label,
    done: Label,
}

impl<'m> Counting<'m> {
    /// Enters a loop with this lower bound, upper bound and step, and goes on in its body.
    pub(super) fn start(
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

    /// Ends the body with the next carried values, and goes on after the loop with the last ones.
    pub(super) fn finish(&self, m: &Core<'m>, carried: &[Val<'m>]) -> Vec<Val<'m>> {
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
