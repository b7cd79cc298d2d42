//! Looking up operations by symbol.

use std::collections::HashMap;

use rustc_hash::FxHashMap;

use crate::groups::surroundings::Misses;
use crate::nearby::NearbyHash;
use crate::{Builder, Module, Name, Op, Traits};

/// The symbols defined directly in one operation. It is not updated when the module changes.
#[derive(Clone, Debug, Default)]
pub struct SymbolTable {
    symbols: HashMap<Name, Op, NearbyHash>,
    first_clash: Option<(Op, Op)>,
    table: Option<Op>,
    /// Records failed look-ups, if this is a group's root table and so lacks other groups' symbols.
    misses: Option<Misses>,
}

impl SymbolTable {
    /// Collects the symbols in the operation `table`. If two have the same name, the first is used.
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

    /// The first pair of operations that define the same symbol.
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
    /// functions, returns a stand-in that has its signature and must not be modified.
    pub fn find(&self, module: &mut Module, symbol: Name) -> Option<Op> {
        let found = self.symbols.get(&symbol).copied().filter(|&op| module.is_live(op));
        found.or_else(|| self.misses.as_ref().and_then(|_| module.symbol_of_other_group(symbol)))
    }

    /// Like [`SymbolTable::find`], but if there is no such symbol, calls `declare` to create it,
    /// with a builder at the start of the table.
    ///
    /// # Panics
    /// If the table was created by `default`, and so belongs to no operation.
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

    /// Records that `op` defines `symbol`.
    pub fn insert(&mut self, symbol: Name, op: Op) {
        self.symbols.insert(symbol, op);
    }
}

/// All symbol tables of a module. They are not updated when the module changes.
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

    /// Adds stand-ins for the `symbols` that other groups define. Returns whether any was added.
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

    /// Resolves `symbol` in the nearest symbol table that encloses `user`.
    pub fn lookup(&self, module: &Module, user: impl Into<Op>, symbol: Name) -> Option<Op> {
        self.table(module.enclosing(user, Traits::SYMBOL_TABLE)?)?.get(symbol)
    }
}
