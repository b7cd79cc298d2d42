//! Checking the definitions and uses of symbols.

use super::Verdict;
use crate::{Diagnostic, Location, Module, Op, SymbolTables, Traits};

pub(super) fn check_definition(module: &Module, op: Op) -> Verdict {
    if module.symbol_name(op).is_none() {
        return Ok(());
    }
    let visibility = module
        .attr(op, "sym_visibility")
        .map(|attr| module.as_string(attr).map(|name| module.bytes(name)));
    if !matches!(visibility, None | Some(Some(b"public" | b"private" | b"nested"))) {
        return Err(
            module.op_error(op, "must have the visibility \"public\", \"private\" or \"nested\"")
        );
    }
    let holds_symbols = |parent| {
        module.has_traits(parent, Traits::SYMBOL_TABLE)
            || !module.definition(parent).is_registered()
    };
    if module.parent_op(op).is_none_or(holds_symbols) {
        return Ok(());
    }
    Err(module.op_error(op, "defines a symbol, so its parent must be a symbol table"))
}

/// Builds the symbol tables of `table_ops`. Fails if a table defines a symbol twice.
pub(super) fn tables(module: &Module, table_ops: &[Op]) -> Result<SymbolTables, Diagnostic> {
    let tables = SymbolTables::of(module, table_ops.iter().copied());
    for &table in table_ops {
        if let Some((first, second)) = tables.table(table).and_then(|table| table.first_clash()) {
            let name = module.symbol_name(second).map(|name| module.text(name)).unwrap_or_default();
            return Err(redefinition(&name, module.location(first), module.location(second)));
        }
    }
    Ok(tables)
}

/// The error for two symbols called `name` in one table.
pub fn redefinition(name: &str, first: Location, second: Location) -> Diagnostic {
    Diagnostic::error(second, format!("redefinition of symbol named '{name}'"))
        .note_at(first, "it is first defined here")
}

pub(super) fn check_users(module: &Module, tables: &SymbolTables, users: &[Op]) -> Verdict {
    users.iter().try_for_each(|&op| {
        module.definition(op).verify_symbols.map_or(Ok(()), |check| check(module, op, tables))
    })
}
