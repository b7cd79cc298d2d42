//! Infers the types that a format omits.

use super::Group;
use crate::definition::{Arity, OpLayout, TypeOrigin, TypeSource, ValueGroup};
use crate::{Context, OpDef, Type};

/// How to find the type of one group of operands or results.
pub(in crate::text) struct Inference {
    pub(in crate::text) group: Group,
    pub(in crate::text) rule: Rule,
}

#[derive(Clone, Copy)]
pub(in crate::text) enum Rule {
    Fixed(fn(&Context) -> Type),
    Same(TypeOrigin),
    Derived(TypeOrigin, fn(&Context, Type) -> Option<Type>),
}

type Entry = (Group, &'static ValueGroup, Option<TypeOrigin>);

/// Chooses and orders an inference rule for each group that is not in `written`.
pub(super) fn plan(
    definition: &OpDef,
    layout: &OpLayout,
    written: &[Group],
) -> Result<Box<[Inference]>, String> {
    let operands = (definition.operands.iter().zip(&layout.operand_origins).enumerate())
        .map(|(index, (group, &origin))| (Group::Operand(index), group, origin));
    let results = (definition.results.iter().zip(&layout.result_origins).enumerate())
        .map(|(index, (group, &origin))| (Group::Result(index), group, origin));
    let (mut known, mut unknown): (Vec<Entry>, Vec<Entry>) =
        operands.chain(results).partition(|&(group, ..)| {
            let is_operand = matches!(group, Group::Operand(_));
            let whole = if is_operand { Group::AllOperands } else { Group::AllResults };
            written.contains(&group) || written.contains(&whole)
        });
    let mut inferences = Vec::new();
    while let Some(&(_, first, _)) = unknown.first() {
        let mut rules = unknown.iter().map(|entry| rule_for(entry, &known)).enumerate();
        let Some((index, rule)) = rules.find_map(|(index, rule)| Some((index, rule?))) else {
            return Err(format!("needs `type(${})`: no rule gives that type", first.name));
        };
        let entry = unknown.remove(index);
        inferences.push(Inference { group: entry.0, rule });
        known.push(entry);
    }
    Ok(inferences.into())
}

fn rule_for(&(group, values, origin): &Entry, known: &[Entry]) -> Option<Rule> {
    if matches!(group, Group::Result(_)) && values.arity != Arity::One {
        return None;
    }
    let is_known = |&origin: &TypeOrigin| {
        matches!(origin, TypeOrigin::Property(_)) || known.iter().any(|it| is(origin, it.0))
    };
    match (values.rule.source, origin.filter(is_known)) {
        (TypeSource::Fixed(make), _) => Some(Rule::Fixed(make)),
        (TypeSource::SameAs(_), Some(origin)) => Some(Rule::Same(origin)),
        (TypeSource::Derived(_, derive), Some(origin)) => Some(Rule::Derived(origin, derive)),
        // `SameAs` is symmetric, so it can also be applied in reverse.
        _ => known.iter().find_map(|&(other, values, origin)| {
            let follows = matches!(values.rule.source, TypeSource::SameAs(_)) && is(origin?, group);
            match other {
                Group::Operand(index) if follows => Some(Rule::Same(TypeOrigin::Operand(index))),
                Group::Result(index) if follows => Some(Rule::Same(TypeOrigin::Result(index))),
                _ => None,
            }
        }),
    }
}

fn is(origin: TypeOrigin, group: Group) -> bool {
    match origin {
        TypeOrigin::Operand(index) => group == Group::Operand(index),
        TypeOrigin::Result(index) => group == Group::Result(index),
        TypeOrigin::Property(_) => false,
    }
}
