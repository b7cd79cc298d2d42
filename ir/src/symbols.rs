//! Looking up operations by symbol.

use std::collections::HashMap;

use rustc_hash::FxHashMap;

use crate::nearby::NearbyHash;
use crate::{Module, Name, Op, Traits};

/// The symbols defined directly in one operation, as they were when this was made.
#[derive(Clone, Debug, Default)]
pub struct SymbolTable {
    symbols: HashMap<Name, Op, NearbyHash>,
    first_clash: Option<(Op, Op)>,
}

impl SymbolTable {
    /// The symbols in `table`. Of two with one name, the first counts.
    pub fn new(module: &Module, table: Op) -> SymbolTable {
        let mut this = SymbolTable::default();
        for op in module.child_blocks(table).flat_map(|block| module.ops(block)) {
            if let Some(name) = module.symbol_name(op) {
                let first = *this.symbols.entry(name).or_insert(op);
                this.first_clash = this.first_clash.or((first != op).then_some((first, op)));
            }
        }
        this
    }

    /// The first two operations that define one symbol.
    pub(crate) fn first_clash(&self) -> Option<(Op, Op)> {
        self.first_clash
    }

    /// The operation that defines `symbol`.
    pub fn get(&self, symbol: Name) -> Option<Op> {
        self.symbols.get(&symbol).copied()
    }

    /// Notes that `op` now defines `symbol`.
    pub fn insert(&mut self, symbol: Name, op: Op) {
        self.symbols.insert(symbol, op);
    }
}

/// Every symbol table of a module, as they were when this was made.
#[derive(Clone, Debug, Default)]
pub struct SymbolTables(FxHashMap<Op, SymbolTable>);

impl SymbolTables {
    /// The tables of all operations in `module` that have one.
    pub fn new(module: &Module) -> SymbolTables {
        let tables =
            module.walk(module.root()).filter(|&op| module.has_traits(op, Traits::SYMBOL_TABLE));
        SymbolTables::of(module, tables)
    }

    pub(crate) fn of(module: &Module, tables: impl Iterator<Item = Op>) -> SymbolTables {
        SymbolTables(tables.map(|op| (op, SymbolTable::new(module, op))).collect())
    }

    pub(crate) fn table(&self, table: Op) -> Option<&SymbolTable> {
        self.0.get(&table)
    }

    /// The operation that `symbol` refers to in `user`: it is looked up in the nearest table.
    pub fn lookup(&self, module: &Module, user: impl Into<Op>, symbol: Name) -> Option<Op> {
        self.table(module.enclosing(user, Traits::SYMBOL_TABLE)?)?.get(symbol)
    }
}
