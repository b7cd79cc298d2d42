//! Renames symbols.

use pebble_ir::{Attr, AttrKind, Module, Name, Op, SymbolTable};
use rustc_hash::FxHashMap;

/// Gives each of `definitions` an unused name, such as `exit.1`, and updates their uses.
pub(crate) fn rename(module: &mut Module, definitions: &[Op]) {
    if definitions.is_empty() {
        return;
    }
    let symbols = SymbolTable::new(module, module.root());
    let mut renamed = FxHashMap::<Name, Name>::default();
    for &op in definitions {
        let old = module.symbol_name(op).expect("it is a symbol");
        let mut candidates =
            (1..).map(|number| module.name(format!("{}.{number}", module.text(old))));
        let new =
            candidates.find(|&name| symbols.get(name).is_none()).expect("names do not run out");
        module.set_attr(op, "sym_name", Some(module.string_attr(module.bytes(new))));
        renamed.insert(old, new);
    }
    for op in module.walk(module.root()).collect::<Vec<_>>() {
        for (slot, property) in module.definition(op).properties.iter().enumerate() {
            let old = module.property(op, slot);
            let new = old.map(|old| with_new_names(module, old, &renamed));
            if new != old {
                module.set_attr(op, property.name, new);
            }
        }
    }
}

fn with_new_names(module: &Module, attr: Attr, renamed: &FxHashMap<Name, Name>) -> Attr {
    if let Some(members) = module.as_array(attr) {
        let members = members.iter().map(|&member| with_new_names(module, member, renamed));
        return module.intern_attr(AttrKind::Array(members.collect()));
    }
    let new = module.as_symbol(attr).and_then(|old| renamed.get(&old));
    new.map_or(attr, |&new| module.symbol_attr(new))
}
