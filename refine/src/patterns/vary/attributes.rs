//! Edits of properties, and of the attributes that a pattern or a meaning looks up.

use pebble_ir::definition::{Absence, AttrForm, EnumStorage};
use pebble_ir::{Attr, AttrKind, Module, Op, Traits, Type};
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;

use super::Edit;
use super::kit::symbols_in;
use crate::patterns::constants::Domain;
use crate::patterns::trial::AskedFor;

/// A flag set with more combinations than this is tried only with its named cases.
const FEW_FLAGS: usize = 16;
/// An attribute that no dialect knows, like those that a user's tool may leave on any op.
const FOREIGN: &str = "variation.note";

/// Returns edits that try each value of each property of `site` and of the ops that define its
/// operands, and of each attribute in `asked`.
pub(super) fn settings<'a>(module: &Module, site: Op, asked: &AskedFor) -> Vec<Edit<'a>> {
    let mut edits = Vec::<Edit<'a>>::new();
    let mut set = |op: Op, name: String, values: Vec<Option<Attr>>| {
        edits.extend(values.into_iter().map(|value| {
            let name = name.clone();
            Box::new(move |m: &mut Module| {
                m.set_attr(op, &name, value);
                Some(())
            }) as Edit<'a>
        }));
    };
    let keys: Vec<&str> = asked.keys.iter().map(String::as_str).collect();
    let producers = module.operands(site).iter().filter_map(|&value| module.defining_op(value));
    for op in producers.chain([site]) {
        for (slot, property) in module.definition(op).properties.iter().enumerate() {
            set(op, property.name.to_owned(), values(module, op, slot, &keys));
            set(op, property.name.to_owned(), other_elements(module, module.property(op, slot)));
        }
    }
    // If the op of a lookup is unknown, it may be the site or a symbol that the site references.
    let is_named = |&op: &Op| {
        module.has_traits(op, Traits::SYMBOL)
            && symbols_in(module, site).any(|it| module.symbol_name(op) == Some(it))
    };
    let holders: Vec<Op> = module.ops(module.body()).filter(is_named).chain([site]).collect();
    for (op, name) in &asked.attributes {
        for &op in op.as_ref().map_or(&holders[..], std::slice::from_ref) {
            set(op, name.clone(), pool(module, &[]).into_iter().map(Some).collect());
        }
    }
    set(site, FOREIGN.to_owned(), vec![Some(Attr::UNIT)]);
    edits
}

/// Returns copies of an integer array, such as a position or a mask, in which one of the first
/// elements is replaced by a small number.
fn other_elements(module: &Module, array: Option<Attr>) -> Vec<Option<Attr>> {
    let Some(AttrKind::DenseArray(ty, elements)) = array.map(|it| module.attr_kind(it)) else {
        return Vec::new();
    };
    let with = |index: usize, number| {
        let mut elements = elements.to_vec();
        elements[index] = number;
        Some(module.dense_array_attr(*ty, &elements))
    };
    (0..elements.len().min(4))
        .flat_map(|index| (-1..4).map(move |number| with(index, number)))
        .collect()
}

/// Gives one property of `op` another value.
pub(super) fn change(
    module: &mut Module,
    op: Op,
    index_width: u32,
    random: &mut SmallRng,
) -> Option<()> {
    let slots: Vec<usize> = (0..module.definition(op).properties.len()).collect();
    let slot = *slots.choose(random)?;
    let is_enum = matches!(module.definition(op).properties[slot].rule.form, AttrForm::Enum(_));
    let old = module.property(op, slot).filter(|_| !is_enum);
    let new = match old.map(|old| (old, module.attr_kind(old))) {
        Some((old, AttrKind::DenseArray(_, elements))) if !elements.is_empty() => {
            *other_elements(module, Some(old)).choose(random)?
        }
        Some((old, _))
            if let Some(domain) =
                module.attr_type(old).and_then(|ty| Domain::new(module, ty, index_width)) =>
        {
            domain.edges.choose(random).copied()
        }
        _ => *values(module, op, slot, &[]).choose(random)?,
    };
    module.set_property(op, slot, new);
    Some(())
}

/// Returns values to try for the property of `op` in `slot`, if it is optional or an enumeration.
fn values(module: &Module, op: Op, slot: usize, keys: &[&str]) -> Vec<Option<Attr>> {
    let rule = module.definition(op).properties[slot].rule;
    let present = match (rule.form, rule.absence) {
        (AttrForm::Enum(cases), _) => {
            let mut values = cases.values();
            if cases.separator.is_some() && values.len() > FEW_FLAGS {
                values = cases.cases.iter().map(|case| case.1).collect();
            }
            values.into_iter().map(|value| module.enum_attr(cases, value)).collect()
        }
        (_, Absence::Invalid) => return Vec::new(),
        _ => pool(module, keys),
    };
    present
        .into_iter()
        .filter(|&attr| (rule.accepts)(module, attr))
        .map(Some)
        .chain([None])
        .collect()
}

/// Returns attributes of every common kind. Each nonempty dictionary has one of `keys`.
fn pool(module: &Module, keys: &[&str]) -> Vec<Attr> {
    let mut pool = vec![
        Attr::UNIT,
        Attr::TRUE,
        Attr::FALSE,
        module.string_attr("text"),
        module.type_attr(Type::I8),
    ];
    for ty in [Type::I64, Type::I32, Type::I8, Type::INDEX] {
        pool.extend([1, 2].map(|value| module.int_attr(ty, value)));
    }
    pool.push(module.float_attr(Type::F32, 1.5f32.to_bits().into()));
    let dictionaries =
        keys.iter().map(|key| module.dictionary_attr(vec![(module.name(key), Attr::UNIT)]));
    for dictionary in dictionaries.chain([Attr::EMPTY_DICTIONARY]) {
        pool.extend((1..4).map(|len| module.array_attr(&vec![dictionary; len])));
    }
    pool.extend(
        [Type::I32, Type::I64]
            .into_iter()
            .flat_map(|ty| (1..4).map(move |len| module.dense_array_attr(ty, &[3, 1, 2][..len]))),
    );
    let enums = module.dialects().iter().flat_map(|dialect| dialect.enums);
    for cases in enums.filter(|it| matches!(it.storage, EnumStorage::Attribute(_))) {
        pool.extend(cases.cases.get(1).map(|case| module.enum_attr(cases, case.1)));
    }
    pool
}
