//! Looking up operations by symbol.

use std::collections::HashMap;

use rustc_hash::FxHashMap;

use crate::groups::surroundings::Misses;
use crate::nearby::NearbyHash;
use crate::{Builder, Module, Name, Op, Traits};

/// The symbols defined directly in one operation, as they were when this was made.
#[derive(Clone, Debug, Default)]
pub struct SymbolTable {
    symbols: HashMap<Name, Op, NearbyHash>,
    first_clash: Option<(Op, Op)>,
    table: Option<Op>,
    /// Present if the table is the root of a group, and so lacks the symbols of other groups.
    misses: Option<Misses>,
}

impl SymbolTable {
    /// The symbols in `table`. Of two with one name, the first counts.
    pub fn new(module: &Module, table: Op) -> SymbolTable {
        let surroundings = module.surroundings.as_ref().filter(|_| table == module.root());
        let misses = surroundings.map(|it| it.misses.clone());
        let mut this = SymbolTable { table: Some(table), misses, ..SymbolTable::default() };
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

    /// The operation that defines `symbol`. A pass of [`Scope::Function`](crate::Scope::Function)
    /// must call [`SymbolTable::find`] instead.
    pub fn get(&self, symbol: Name) -> Option<Op> {
        let found = self.symbols.get(&symbol).copied();
        if let (None, Some(misses)) = (found, &self.misses) {
            misses.add(symbol);
        }
        found
    }

    /// The operation that defines `symbol`, for a pass of any scope. If it is in another group of
    /// functions, this gives a stand-in that has its signature, and that must not be changed.
    pub fn find(&self, module: &mut Module, symbol: Name) -> Option<Op> {
        let found = self.symbols.get(&symbol).copied().filter(|&op| module.is_live(op));
        found.or_else(|| self.misses.as_ref().and_then(|_| module.symbol_of_other_group(symbol)))
    }

    /// As [`SymbolTable::find`]. If there is no such symbol, `declare` makes it, with a builder at
    /// the start of the table.
    ///
    /// # Panics
    /// If this is the table of no operation.
    pub fn declare(
        &mut self,
        module: &mut Module,
        symbol: Name,
        declare: impl FnOnce(&mut Builder<'_>) -> Op,
    ) -> Op {
        if let Some(found) = self.find(module, symbol) {
            return found;
        }
        let table = self.table.expect("a table from `SymbolTable::new`");
        let body = module.child_blocks(table).next().expect("a symbol table has a block");
        let (start, location) = (module.block_start(body), module.location(table));
        let declared = declare(&mut Builder::new(module, start, location));
        self.insert(symbol, declared);
        if self.misses.is_some() {
            module.note_declaration(symbol);
        }
        declared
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

    pub(crate) fn is_at_top_level(&self, module: &Module, symbol: Name) -> bool {
        self.table(module.root()).is_some_and(|table| table.symbols.contains_key(&symbol))
    }

    /// Adds the stand-ins for those of `symbols` that `group` lacks. Gives whether there were any.
    pub(crate) fn find_in_other_groups(&mut self, group: &mut Module, symbols: &[Name]) -> bool {
        let Some(table) = self.0.get_mut(&group.root()) else { return false };
        let known = table.symbols.len();
        for &symbol in symbols {
            if let Some(found) = table.find(group, symbol) {
                table.insert(symbol, found);
            }
        }
        table.symbols.len() > known
    }

    /// The operation that `symbol` refers to in `user`: it is looked up in the nearest table.
    pub fn lookup(&self, module: &Module, user: impl Into<Op>, symbol: Name) -> Option<Op> {
        self.table(module.enclosing(user, Traits::SYMBOL_TABLE)?)?.get(symbol)
    }
}
