//! Verifying a group in two steps: first on its own, and then against the other groups' symbols.

pub use super::symbols::redefinition;
use super::{Verdict, Verifier, symbols};
use crate::{Diagnostic, Module, Name, Op, SymbolTables, Traits};

/// A group that is valid, apart from the definitions and uses of symbols.
#[derive(Debug)]
pub struct VerifiedGroup {
    symbol_tables: Vec<Op>,
    symbol_users: Vec<Op>,
}

impl VerifiedGroup {
    /// Checks all of `group` that does not depend on symbols.
    pub fn new(group: &Module) -> Result<VerifiedGroup, Diagnostic> {
        let mut verifier = Verifier::new(group, Vec::new());
        verifier.check_op(group.root())?;
        let Verifier { symbol_tables, symbol_users, .. } = verifier;
        Ok(VerifiedGroup { symbol_tables, symbol_users })
    }

    /// Forgets the operations that have been erased from `group`.
    pub fn forget_erased(&mut self, group: &Module) {
        self.symbol_tables.retain(|&op| group.is_live(op));
        self.symbol_users.retain(|&op| group.is_live(op));
    }

    /// The symbol tables of `group`, if none has a symbol twice.
    pub fn tables(&self, group: &Module) -> Result<SymbolTables, Diagnostic> {
        symbols::tables(group, &self.symbol_tables)
    }

    /// Checks each use of a symbol, with stand-ins for those that other groups define.
    pub fn check_uses(&self, group: &mut Module, mut tables: SymbolTables) -> Verdict {
        let misses = group.surroundings.as_ref().map(|it| it.misses.clone()).unwrap_or_default();
        for &user in &self.symbol_users {
            // Most checks look up the symbols in the properties, and so succeed at once.
            let properties = group.stored_properties(user).iter().flatten();
            let likely = properties.filter_map(|&attr| group.as_symbol(attr));
            let is_top_level = || group.enclosing(user, Traits::SYMBOL_TABLE) == Some(group.root());
            let likely: Vec<Name> = likely.filter(|_| is_top_level()).collect();
            tables.find_in_other_groups(group, &likely);
            loop {
                let verdict = symbols::check_users(group, &tables, &[user]);
                if !tables.find_in_other_groups(group, &misses.take()) {
                    break verdict?;
                }
            }
        }
        Ok(())
    }
}
