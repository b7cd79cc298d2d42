//! Variations with large types, long strings and values with many users.

use indexmap::IndexSet;
use pebble_ir::text::{self, ParseOptions};
use pebble_ir::{Module, Op, Param, Traits, Type, TypeKind, ValueMap};

use super::kit::Kit;

/// Sizes that do not fit in one byte and in two bytes.
const SIZES: [i64; 2] = [300, 70_000];
const MANY_USERS: usize = 40;

/// Copies of `module` in which a number in a type, or a string, is large.
pub(super) fn enlarged(kit: &Kit<'_>, module: &Module) -> Vec<Module> {
    let mut copies = Vec::new();
    for (ty, index, old) in numbers_in_types(module) {
        for size in SIZES {
            let Some(large) = with_size(module, ty, index, (old, size)) else { continue };
            // Set each index operand in turn to the last element.
            for (op, operand) in indices(&large) {
                let (mut copy, ty) = (large.clone(), large.type_of(large.operand(op, operand)));
                let last = kit.constant(&mut copy, op, large.int_attr(ty, size - 1));
                last.into_iter().for_each(|last| copy.set_operand(op, operand, last));
                copies.push(copy);
            }
            copies.push(large);
        }
    }
    copies.extend(with_long_strings(module));
    copies
}

/// Returns copies of `module` in which one user of `site` is cloned many times.
pub(super) fn crowded(module: &Module, site: Op) -> Vec<Module> {
    let users = module.results(site).iter().flat_map(|result| module.users(result));
    // A copy of any other user would be dead code.
    let users = users
        .filter(|&it| module.results(it).is_empty() && !module.has_traits(it, Traits::TERMINATOR));
    let repeat = |user| {
        let mut copy = module.clone();
        for _ in 0..MANY_USERS {
            copy.clone_op(user, copy.after_op(user), &mut ValueMap::default());
        }
        // Printing and reparsing puts the use lists in textual order.
        [reread(module, copy.to_string()), Some(copy)]
    };
    users.take(2).flat_map(repeat).flatten().collect()
}

/// Returns `module` with a float type that targets rarely support, so a lowering must not convert
/// it.
pub(super) fn on_tiny_floats(module: &Module) -> Option<Module> {
    let text = module.to_string();
    let format = ["bf16", "f16", "f32", "f64"].into_iter().find(|&it| text.contains(it))?;
    reread(module, text.replace(format, "f8E5M2"))
}

fn reread(module: &Module, text: String) -> Option<Module> {
    text::parse_with(module.context(), text, &ParseOptions::new().file_name("variation")).ok()
}

/// Returns each positive integer parameter of a dialect type, as (type, position, value).
fn numbers_in_types(module: &Module) -> Vec<(Type, usize, i64)> {
    let mut types: IndexSet<Type> =
        module.walk(module.root()).flat_map(|op| module.result_types(op)).collect();
    let (mut found, mut next) = (Vec::new(), 0);
    while let Some(&ty) = types.get_index(next) {
        next += 1;
        let TypeKind::Dialect(_, params) = module.type_kind(ty) else { continue };
        for (index, &param) in params.iter().enumerate() {
            match param {
                Param::Int(number @ 1..) => found.push((ty, index, number)),
                Param::Type(inner) => drop(types.insert(inner)),
                _ => {}
            }
        }
    }
    found
}

/// Returns `module` with another size in `ty`. Constants near the old size move to the new size.
fn with_size(module: &Module, ty: Type, index: usize, (old, new): (i64, i64)) -> Option<Module> {
    let TypeKind::Dialect(definition, params) = module.type_kind(ty) else { return None };
    let mut params = params.to_vec();
    params[index] = Param::Int(new);
    // The parser checks the new type, and finds it wherever it is nested.
    let (from, to) =
        (module.show_type(ty), module.show_type(module.dialect_type(definition, &params)));
    let mut large = reread(module, module.to_string().replace(&from, &to))?;
    for op in large.walk(large.root()).collect::<Vec<_>>() {
        let Some(value) = large.definition(op).constant.map(|constant| constant(&large, op)) else {
            continue;
        };
        let number = large.as_int(value).filter(|it| it.width() >= 32).and_then(|it| it.to_i64());
        let slot = large.stored_properties(op).iter().position(|&it| it == Some(value));
        if let (Some(number), Some(slot), Some(ty)) =
            (number.filter(|it| (old - 1..=old).contains(it)), slot, large.attr_type(value))
        {
            large.set_property(op, slot, Some(large.int_attr(ty, number + new - old)));
        }
    }
    Some(large)
}

/// Returns the operands that look like indices: non-constant wide integers, on ops that also take a
/// value of a dialect type.
fn indices(module: &Module) -> Vec<(Op, usize)> {
    let is_container = |ty| matches!(module.type_kind(ty), TypeKind::Dialect(..));
    let is_index = |&value: &_| {
        let ty = module.type_of(value);
        (ty == Type::INDEX || module.int_width(ty) >= Some(32))
            && module.constant_value(value).is_none()
    };
    let ops = module.walk(module.root()).filter(|&op| module.operand_types(op).any(is_container));
    ops.flat_map(|op| {
        module.operands(op).iter().enumerate().filter(|it| is_index(it.1)).map(move |it| (op, it.0))
    })
    .collect()
}

fn with_long_strings(module: &Module) -> Option<Module> {
    let mut copy = None;
    for op in module.walk(module.root()).filter(|&op| module.symbol_name(op).is_none()) {
        for (slot, &attr) in module.stored_properties(op).iter().enumerate() {
            let Some(text) = attr.and_then(|attr| module.as_string(attr)) else { continue };
            let filler = (b'a'..=b'z').cycle().take(SIZES[0] as usize);
            let long: Vec<u8> = filler.chain(module.bytes(text).iter().copied()).collect();
            copy.get_or_insert_with(|| module.clone()).set_property(
                op,
                slot,
                Some(module.string_attr(long)),
            );
        }
    }
    copy
}
