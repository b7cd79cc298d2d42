//! Finding and declaring symbols from a pattern, in constant time.

use pebble_ir::internal::numbered_name;
use pebble_ir::{Name, Op, Traits};
use rustc_hash::FxHashMap;

use super::{Logged, Rewriter};

impl Rewriter<'_> {
    /// Returns the operation that defines `name` in the symbol table that encloses `user`. In a
    /// conversion this is the first definition, even if it has since been replaced.
    ///
    /// For a pattern of [`Scope::Function`](pebble_ir::Scope::Function), the result may be a
    /// stand-in: a copy that has the symbol's signature, is in no block, and must not be modified.
    pub fn symbol(&mut self, user: impl Into<Op>, name: Name) -> Option<Op> {
        let table = self.symbol_table_around(user.into());
        let found = self.symbols_in(table).get(&name).copied();
        found.filter(|&op| self.is_live(op)).or_else(|| self.stand_in(table, name))
    }

    fn stand_in(&mut self, table: Op, name: Name) -> Option<Op> {
        if table != self.root() {
            return None;
        }
        let revision = self.revision();
        let stand_in = self.builder.symbol_of_other_group(name)?;
        if self.revision() != revision {
            self.pending.pass_over(&self.builder, stand_in);
        }
        Some(stand_in)
    }

    /// Returns the operation that defines `name` in the symbol table that encloses `user`. If there
    /// is none, calls `declare` to create it, with the insertion point at the start of that table.
    pub fn declare_symbol(
        &mut self,
        user: impl Into<Op>,
        name: Name,
        declare: impl FnOnce(&mut Self) -> Op,
    ) -> Op {
        let user = user.into();
        if let Some(found) = self.symbol(user, name) {
            return found;
        }
        let table = self.symbol_table_around(user);
        let body = self.child_blocks(table).next().expect("a symbol table has a block");
        let point = self.point();
        self.go_to(self.block_start(body));
        let declared = declare(self);
        self.go_to(point);
        self.symbols_in(table).insert(name, declared);
        self.pending.log.push(Logged::Declared(table, name));
        if table == self.root() {
            self.builder.note_declaration(name);
        }
        declared
    }

    /// Returns a name that is free in the symbol table that encloses `user`: `stem`, or else
    /// `stem_0`, `stem_1` and so on.
    pub fn fresh_symbol(&mut self, user: impl Into<Op>, stem: &str) -> Name {
        let (user, context) = (user.into(), self.context().clone());
        numbered_name(&context, stem, |name| self.symbol(user, name).is_none())
    }

    /// Calls `declare` to create a symbol under a name such as [`Rewriter::fresh_symbol`] returns,
    /// and returns that name. Use it for a symbol that nothing looks up by name, such as a string
    /// constant.
    ///
    /// Unlike `fresh_symbol`, this does not wait for the threads that work on earlier functions.
    /// So the name may be provisional until the pass ends, and may be used only in references to
    /// the symbol.
    pub fn declare_fresh_symbol(
        &mut self,
        user: impl Into<Op>,
        stem: &str,
        declare: impl FnOnce(&mut Self, Name) -> Op,
    ) -> Name {
        let user = user.into();
        let is_top_level = self.symbol_table_around(user) == self.root();
        let provisional = is_top_level.then(|| self.builder.provisional_name(stem)).flatten();
        let name = provisional.unwrap_or_else(|| self.fresh_symbol(user, stem));
        self.declare_symbol(user, name, |rw| declare(rw, name));
        name
    }

    fn symbol_table_around(&self, user: Op) -> Op {
        self.enclosing(user, Traits::SYMBOL_TABLE).unwrap_or(self.root())
    }

    fn symbols_in(&mut self, table: Op) -> &mut FxHashMap<Name, Op> {
        if !self.pending.symbols.contains_key(&table) {
            let mut symbols = FxHashMap::default();
            for op in self.child_blocks(table).flat_map(|block| self.ops(block)) {
                // Prefer a replaced definition, since it survives if its replacement is rolled
                // back.
                match self.symbol_name(op) {
                    Some(name) if self.pending.is_dead(op) || !symbols.contains_key(&name) => {
                        symbols.insert(name, op);
                    }
                    _ => {}
                }
            }
            self.pending.symbols.insert(table, symbols);
        }
        self.pending.symbols.entry(table).or_default()
    }
}
