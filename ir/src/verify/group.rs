//! Verifying a group in two steps: first on its own, and then against the other groups' symbols.

use smallvec::SmallVec;

pub use super::symbols::redefinition;
use super::{Verdict, Verifier, symbols};
use crate::groups::OtherGroups;
use crate::{Block, Diagnostic, InsertPoint, Module, Name, Op, OpParts, SymbolTables, Traits};

/// A group that is valid, except that its symbol definitions and uses have not been checked.
#[derive(Debug)]
pub struct VerifiedGroup {
    symbol_tables: Vec<Op>,
    symbol_users: Vec<Op>,
}

impl VerifiedGroup {
    /// Runs all checks on `group` that do not depend on symbols.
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

    /// Builds the symbol tables of `group`. Fails if a table defines a symbol twice.
    pub fn tables(&self, group: &Module) -> Result<SymbolTables, Diagnostic> {
        symbols::tables(group, &self.symbol_tables)
    }

    /// Checks each use of a symbol, using stand-ins for the symbols of other groups. If `postponed`
    /// is given, a use that would have to wait for another group may be added to it instead.
    pub fn check_uses(
        &self,
        group: &mut Module,
        mut tables: SymbolTables,
        mut postponed: Option<&mut PostponedUses>,
    ) -> Verdict {
        let Some(surroundings) = group.surroundings.as_deref() else {
            return symbols::check_users(group, &tables, &self.symbol_users);
        };
        let (misses, others) = (surroundings.misses.clone(), surroundings.others.clone());
        for &user in &self.symbol_users {
            let likely = likely_symbols(group, user);
            let would_wait =
                |&name: &Name| !tables.is_at_top_level(group, name) && !others.is_ready(name);
            if let Some(postponed) = &mut postponed
                && likely.iter().any(would_wait)
                && can_be_checked_apart(group, user)
            {
                postponed.add(group, user);
                continue;
            }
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

/// The top-level symbols in the properties of `user`. Most checks look up no others.
fn likely_symbols(group: &Module, user: Op) -> SmallVec<[Name; 2]> {
    let is_top_level = group.enclosing(user, Traits::SYMBOL_TABLE) == Some(group.root());
    let properties = group.stored_properties(user).iter().flatten().filter(|_| is_top_level);
    properties.filter_map(|&attr| group.as_symbol(attr)).collect()
}

fn can_be_checked_apart(group: &Module, user: Op) -> bool {
    let dialect = group.dialect(group.op_dialect_text(group.op_name(user)));
    dialect.is_some_and(|dialect| dialect.has_local_symbol_checks)
        && group.regions(user).is_empty()
        && group.successors(user).is_empty()
        && group.symbol_name(user).is_none()
}

/// Copies of operations whose symbol uses have yet to be checked. The copies allow their group to
/// be freed in the meantime.
#[derive(Debug, Default)]
pub struct PostponedUses {
    /// A module that holds the copies, and a block whose arguments serve as their operands.
    copies: Option<Box<(Module, Block)>>,
}

impl PostponedUses {
    /// Whether no use has been postponed.
    pub fn is_empty(&self) -> bool {
        self.copies.is_none()
    }

    fn add(&mut self, group: &Module, user: Op) {
        let (module, block) = &mut **self.copies.get_or_insert_with(|| {
            let mut module = group.frame(None);
            let block = module.create_block(&[]);
            Box::new((module, block))
        });
        let copy = |&it| module.add_argument(*block, group.type_of(it), group.value_location(it));
        let parts = OpParts {
            operands: &group.operands(user).iter().map(copy).collect::<SmallVec<[_; 4]>>(),
            result_types: &group.result_types(user).collect::<SmallVec<[_; 4]>>(),
            properties: group.stored_properties(user),
            attributes: group.attributes(user),
            ..OpParts::new(group.op_name(user), group.location(user))
        };
        module.create_op(&parts, Some(InsertPoint::End(module.body())));
    }

    /// Checks the postponed uses against `all_groups`, which must include the group they came from.
    pub fn check(self, all_groups: Box<dyn OtherGroups>) -> Verdict {
        let Some((mut module, _)) = self.copies.map(|copies| *copies) else { return Ok(()) };
        module.enter_groups(all_groups);
        let symbol_users = module.ops(module.body()).collect();
        let copies = VerifiedGroup { symbol_tables: vec![module.root()], symbol_users };
        let tables = copies.tables(&module)?;
        copies.check_uses(&mut module, tables, None)
    }
}
