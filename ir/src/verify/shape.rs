//! Checking one operation against its definition.

use super::{Verdict, functions};
use crate::definition::{
    Absence, Arity, OpLayout, RegionShape, TypeOrigin, TypeSource, ValueGroup,
};
use crate::{Diagnostic, Module, Op, OpDef, Traits, Type};

/// Checks `op` against `definition`. The definition's `verify` hook runs after the checks of its
/// declared constraints, and may rely on them.
#[inline]
pub(super) fn check(module: &Module, op: Op, definition: &OpDef, has_sound_form: bool) -> Verdict {
    let successors = module.successors(op);
    let ends_block = !successors.is_empty() || definition.traits.contains(Traits::TERMINATOR);
    if ends_block && module.next_op(op).is_some() {
        return Err(module.op_error(op, "must be the last operation in its block"));
    }
    if !successors.is_empty() {
        check_successor_regions(module, op)?;
    }
    let Some(layout) = module.op_layout(module.op_name(op)) else { return Ok(()) };
    if !has_sound_form {
        check_properties(module, op, definition, layout)?;
        check_values(module, op, definition, layout)?;
    }
    let is_plain = module.regions(op).is_empty()
        && definition.regions.is_empty()
        && definition.successors.len() == successors.len()
        && definition.successors.iter().all(|group| group.arity == Arity::One);
    if !is_plain {
        check_structure(module, op, definition)?;
    }
    if !definition.parents.is_empty() {
        check_parent(module, op, definition.parents)?;
    }
    if definition.traits.contains(Traits::SYMBOL) {
        super::symbols::check_definition(module, op)?;
    }
    match definition.verify {
        Some(check) => check(module, op)?,
        None if definition.traits.contains(Traits::RETURN_LIKE) => {
            functions::check_return(module, op)?
        }
        None => {}
    }
    if definition.traits.contains(Traits::FUNCTION) {
        functions::check_signature(module, op)?;
    }
    (0..successors.len()).try_for_each(|index| check_successor_operands(module, op, index))
}

/// Whether checking types and properties is enough for an operation without successors or regions.
pub(super) fn asks_only_for_form(definition: &OpDef) -> bool {
    let OpDef {
        verify, verify_regions, verify_symbols, parents, successors, regions, traits, ..
    } = definition;
    let has_checks = verify.is_some() || verify_regions.is_some() || verify_symbols.is_some();
    let has_structure = !parents.is_empty() || !successors.is_empty() || !regions.is_empty();
    !has_checks && !has_structure && Traits::COMMUTATIVE.contains(*traits)
}

/// Whether `op` is registered and meets the assumptions of its custom syntax, regardless of where
/// it is placed.
pub(crate) fn fits_definition(module: &Module, op: Op) -> bool {
    let definition = module.definition(op);
    let Some(layout) = module.op_layout(module.op_name(op)) else { return false };
    let is_misplaced =
        || !definition.parents.is_empty() && check_parent(module, op, definition.parents).is_err();
    // The verifier works from the outside in, so a `verify` hook may assume a valid parent.
    let passes = |check: fn(&Module, Op) -> Verdict| {
        module.parent_op(op).is_none_or(|parent| has_sound_properties(module, parent))
            && check(module, op).is_ok()
    };
    check_properties(module, op, definition, layout).is_ok()
        && check_values(module, op, definition, layout).is_ok()
        && check_structure(module, op, definition).is_ok()
        && (is_misplaced() || definition.verify.is_none_or(passes))
}

fn has_sound_properties(module: &Module, op: Op) -> bool {
    let layout = module.op_layout(module.op_name(op));
    layout.is_none_or(|layout| check_properties(module, op, module.definition(op), layout).is_ok())
}

fn check_properties(module: &Module, op: Op, definition: &OpDef, layout: &OpLayout) -> Verdict {
    let stored = module.stored_properties(op);
    for (slot, property) in
        definition.properties.iter().enumerate().take(stored.len().max(layout.required_len))
    {
        let (name, rule) = (property.name, &property.rule);
        match stored.get(slot).copied().flatten() {
            Some(attr) if !(rule.accepts)(module, attr) => {
                let found = module.show_attr(attr);
                return Err(module.op_error(
                    op,
                    format!("attribute '{name}' must be {}, but is {found}", rule.summary),
                ));
            }
            None if matches!(rule.absence, Absence::Invalid) => {
                return Err(module.op_error(op, format!("requires attribute '{name}'")));
            }
            _ => {}
        }
    }
    Ok(())
}

#[inline]
fn check_count(
    module: &Module,
    op: Op,
    what: &str,
    found: usize,
    arities: impl Iterator<Item = Arity>,
) -> Verdict {
    let (least, most) = arities.fold((0, 0_usize), |(least, most), arity| match arity {
        Arity::One => (least + 1, most.saturating_add(1)),
        Arity::Optional => (least, most.saturating_add(1)),
        Arity::Many => (least, usize::MAX),
    });
    if (least..=most).contains(&found) {
        return Ok(());
    }
    let (bound, count) = match () {
        () if least == most => ("", least),
        () if found < least => ("at least ", least),
        () => ("at most ", most),
    };
    let plural = if count == 1 { "" } else { "s" };
    Err(module.op_error(op, format!("expected {bound}{count} {what}{plural}, but found {found}")))
}

fn check_segments(module: &Module, op: Op, groups: &[ValueGroup]) -> Verdict {
    let fits = |(group, &size): (&ValueGroup, &i64)| match group.arity {
        Arity::One => size == 1,
        Arity::Optional => (0..=1).contains(&size),
        Arity::Many => size >= 0,
    };
    let count = module.operands(op).len();
    let is_right = module.operand_segments(op).is_some_and(|sizes| {
        sizes.len() == groups.len()
            && groups.iter().zip(sizes).all(fits)
            && sizes.iter().sum::<i64>() == count as i64
    });
    if is_right {
        return Ok(());
    }
    let names: Vec<_> = groups.iter().map(|group| group.name).collect();
    let message = format!(
        "needs an 'operandSegmentSizes' that divides its {count} operands among {}",
        names.join(", ")
    );
    Err(module.op_error(op, message))
}

#[inline]
fn check_values(module: &Module, op: Op, definition: &OpDef, layout: &OpLayout) -> Verdict {
    let (operands, results) = (module.operands(op), module.results(op));
    let arities = |groups: &'static [ValueGroup]| groups.iter().map(|group| group.arity);
    match layout.segments {
        Some(_) => check_segments(module, op, definition.operands)?,
        None => check_count(module, op, "operand", operands.len(), arities(definition.operands))?,
    }
    check_count(module, op, "result", results.len(), arities(definition.results))?;
    let operand_group = |group| {
        if layout.has_single_operands {
            &operands[group..=group]
        } else {
            module.operand_group(op, group)
        }
    };
    let origin_type = |origin: Option<TypeOrigin>| match origin? {
        TypeOrigin::Operand(group) => Some(module.type_of(*operand_group(group).first()?)),
        TypeOrigin::Result(group) => {
            Some(module.type_of(module.result_group(op, group).iter().next()?))
        }
        TypeOrigin::Property(slot) => module.attr_type(module.property(op, slot)?),
    };
    for (index, (group, &origin)) in
        definition.operands.iter().zip(&layout.operand_origins).enumerate()
    {
        for &value in operand_group(index) {
            check_type(module, op, ("operand", group), module.type_of(value), origin_type(origin))?;
        }
    }
    for (index, (group, &origin)) in
        definition.results.iter().zip(&layout.result_origins).enumerate()
    {
        let members =
            if definition.results.len() == 1 { results } else { module.result_group(op, index) };
        for value in members.iter() {
            check_type(module, op, ("result", group), module.type_of(value), origin_type(origin))?;
        }
    }
    Ok(())
}

#[inline]
fn check_type(
    module: &Module,
    op: Op,
    place: (&str, &ValueGroup),
    ty: Type,
    origin: Option<Type>,
) -> Verdict {
    let rule = &place.1.rule;
    let follows = match rule.source {
        TypeSource::Given => true,
        TypeSource::Fixed(make) => make(module) == ty,
        TypeSource::SameAs(_) => origin.is_none_or(|origin| origin == ty),
        TypeSource::Derived(_, derive) => {
            origin.is_none_or(|origin| derive(module, origin) == Some(ty))
        }
    };
    if follows && (rule.accepts)(module, ty) {
        Ok(())
    } else {
        Err(wrong_type(module, op, place, ty, origin))
    }
}

#[cold]
fn wrong_type(
    module: &Module,
    op: Op,
    (side, group): (&str, &ValueGroup),
    ty: Type,
    origin: Option<Type>,
) -> Diagnostic {
    let expected = match (group.rule.source, origin) {
        (TypeSource::SameAs(other), Some(origin)) if origin != ty => {
            format!("{}, like '{other}'", module.show_type(origin))
        }
        (TypeSource::Derived(other, _), Some(origin)) => {
            format!("{}, where '{other}' is {}", group.rule.summary, module.show_type(origin))
        }
        _ => group.rule.summary.to_owned(),
    };
    module.op_error(
        op,
        format!("{side} '{}' must be {expected}, but got {}", group.name, module.show_type(ty)),
    )
}

fn check_structure(module: &Module, op: Op, definition: &OpDef) -> Verdict {
    let successors = definition.successors.iter().map(|group| group.arity);
    check_count(module, op, "successor", module.successors(op).len(), successors)?;
    check_count(
        module,
        op,
        "region",
        module.regions(op).len(),
        definition.regions.iter().map(|group| group.arity),
    )?;
    for (index, &region) in module.regions(op).iter().enumerate() {
        let group = definition.regions[index.min(definition.regions.len() - 1)];
        let needed = match (group.shape, module.blocks(region).take(2).count()) {
            (RegionShape::OneBlock, 0 | 2) => "exactly",
            (RegionShape::AtMostOneBlock, 2) => "at most",
            _ => continue,
        };
        return Err(
            module.op_error(op, format!("region '{}' must have {needed} one block", group.name))
        );
    }
    Ok(())
}

fn check_parent(module: &Module, op: Op, parents: &[&str]) -> Verdict {
    if module.parent_op(op).is_some_and(|parent| parents.contains(&module.name_of(parent))) {
        return Ok(());
    }
    Err(module.op_error(op, format!("expects parent op '{}'", parents.join("' or '"))))
}

fn check_successor_regions(module: &Module, op: Op) -> Verdict {
    let region = module.parent_block(op).and_then(|block| module.parent_region(block));
    let is_near = |&block| module.is_block_attached(block) && module.parent_region(block) == region;
    if module.successors(op).iter().all(is_near) {
        return Ok(());
    }
    Err(module.op_error(op, "branches to a block that was erased or is in another region"))
}

fn check_successor_operands(module: &Module, op: Op, index: usize) -> Verdict {
    let Some(passed) = module.successor_operands(op, index) else { return Ok(()) };
    let arguments = module.arguments(module.successors(op)[index]);
    if passed.len() != arguments.len() {
        let (passed, taken) = (passed.len(), arguments.len());
        return Err(module.op_error(
            op,
            format!("passes {passed} values to successor #{index}, which takes {taken}"),
        ));
    }
    for (position, (&value, &argument)) in passed.iter().zip(arguments).enumerate() {
        if module.type_of(value) != module.type_of(argument) {
            let [passed, taken] =
                [value, argument].map(|value| module.show_type(module.type_of(value)));
            let message = format!(
                "passes {passed} as argument #{position} of successor #{index}, which takes {taken}"
            );
            return Err(module.op_error(op, message));
        }
    }
    Ok(())
}
