//! Choosing names for symbols, and renaming them.

use rustc_hash::FxHashMap;

use crate::{Attr, AttrKind, Context, Module, Name, Op};

/// Returns `stem`, or else `stem_0`, `stem_1` and so on: a name for which `is_free` holds.
pub fn numbered_name(context: &Context, stem: &str, mut is_free: impl FnMut(Name) -> bool) -> Name {
    let mut free = |count: usize| {
        let name = match count.checked_sub(1) {
            None => context.name(stem),
            Some(suffix) => context.name(format!("{stem}_{suffix}")),
        };
        is_free(name).then_some(name)
    };
    // Use exponential and then binary search, since counting up would be quadratic over many calls.
    let (mut low, mut high) = (0, 0);
    let mut found = loop {
        match free(high) {
            Some(name) => break name,
            None => (low, high) = (high + 1, 2 * high + 1),
        }
    };
    while low < high {
        let middle = low.midpoint(high);
        match free(middle) {
            Some(name) => (found, high) = (name, middle),
            None => low = middle + 1,
        }
    }
    found
}

/// Gives each top-level symbol among the keys of `names` its new name, and updates its uses. A
/// reference in a nested symbol table is updated too, so those must not define the same names.
pub fn rename_symbols(module: &mut Module, names: &FxHashMap<Name, Name>) {
    for op in module.ops(module.body()).collect::<Vec<_>>() {
        if let Some(&new) = module.symbol_name(op).and_then(|old| names.get(&old)) {
            module.set_attr(op, "sym_name", Some(module.string_attr(module.bytes(new))));
        }
    }
    let is_user = |&op: &Op| {
        let mut attrs = module.stored_properties(op).iter().flatten().copied();
        let changes = |attr| renamed(module, attr, names).is_some();
        let others = module.attributes(op);
        attrs.any(changes) || (others != Attr::EMPTY_DICTIONARY && changes(others))
    };
    for op in module.walk(module.root()).filter(is_user).collect::<Vec<_>>() {
        for (slot, old) in module.stored_properties(op).to_vec().into_iter().enumerate() {
            if let Some(new) = old.and_then(|old| renamed(module, old, names)) {
                module.set_property(op, slot, Some(new));
            }
        }
        if let Some(new) = renamed(module, module.attributes(op), names) {
            module.set_attributes(op, new);
        }
    }
}

/// Returns `attr` with the new names, or `None` if it refers to none of the old ones.
fn renamed(context: &Context, attr: Attr, names: &FxHashMap<Name, Name>) -> Option<Attr> {
    let all = |members: &mut dyn Iterator<Item = Attr>| {
        let new: Vec<_> = members.map(|member| renamed(context, member, names)).collect();
        new.iter().any(Option::is_some).then_some(new)
    };
    let kind = match context.attr_kind(attr) {
        AttrKind::SymbolRef(root, nested) => AttrKind::SymbolRef(*names.get(root)?, nested.clone()),
        AttrKind::Array(old) => {
            let new = all(&mut old.iter().copied())?;
            AttrKind::Array(old.iter().zip(new).map(|(&old, new)| new.unwrap_or(old)).collect())
        }
        AttrKind::Dictionary(old) => {
            let new = all(&mut old.iter().map(|entry| entry.1))?;
            let entries = old.iter().zip(new).map(|(&(key, old), new)| (key, new.unwrap_or(old)));
            AttrKind::Dictionary(entries.collect())
        }
        _ => return None,
    };
    Some(context.intern_attr(kind))
}
