//! Renames symbols.

use pebble_ir::internal::rename_symbols;
use pebble_ir::{Module, Op, SymbolTable};

/// Gives each of `definitions` an unused name, such as `exit.1`, and updates their uses.
pub(crate) fn rename(module: &mut Module, definitions: &[Op]) {
    if definitions.is_empty() {
        return;
    }
    let symbols = SymbolTable::new(module, module.root());
    let with_new_name = |&op: &Op| {
        let old = module.symbol_name(op).expect("it is a symbol");
        let mut candidates =
            (1..).map(|number| module.name(format!("{}.{number}", module.text(old))));
        (old, candidates.find(|&name| symbols.get(name).is_none()).expect("names do not run out"))
    };
    rename_symbols(module, &definitions.iter().map(with_new_name).collect());
}
