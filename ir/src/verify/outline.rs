//! Verifying a module that exists only as batches of its top-level operations.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{Verifier, symbols};
use crate::{
    Block, Context, Diagnostic, InsertPoint, Location, Module, Name, Op, OpParts, Traits, Type,
    Value,
};

/// Checks all of `batch` that does not depend on other batches. Gives the operations that refer to
/// the symbols of those, which are left for an [`Outline`].
pub fn verify_batch(batch: &Module) -> Result<Vec<Op>, Diagnostic> {
    let mut verifier = Verifier::new(batch, Vec::new());
    verifier.check_op(batch.root())?;
    let tables = symbols::tables(batch, &verifier.symbol_tables)?;
    let is_elsewhere = |name| tables.table(batch.root()).is_some_and(|it| it.get(name).is_none());
    let leaves_batch = |&user: &Op| {
        let properties = batch.stored_properties(user).iter().flatten();
        properties.filter_map(|&attr| batch.as_symbol(attr)).any(is_elsewhere)
            && batch.enclosing(user, Traits::SYMBOL_TABLE) == Some(batch.root())
    };
    let (outward, inward): (Vec<Op>, Vec<Op>) =
        verifier.symbol_users.into_iter().partition(leaves_batch);
    symbols::check_users(batch, &tables, &inward)?;
    Ok(outward)
}

/// The top-level symbols of every batch and the operations that refer to them, without bodies.
#[derive(Debug)]
pub struct Outline {
    module: Module,
    users: Vec<Op>,
    /// The symbols that several batches may have a copy of.
    shared: FxHashSet<Name>,
    /// Its arguments stand in for operands, one for each type.
    stand_ins: Block,
    by_type: FxHashMap<Type, Value>,
}

impl Outline {
    /// The outline of no batch.
    pub fn new(context: Arc<Context>) -> Outline {
        let mut module = Module::new(context);
        let stand_ins = module.create_block(&[]);
        let (shared, by_type) = Default::default();
        Outline { module, users: Vec::new(), shared, stand_ins, by_type }
    }

    /// Adds `batch`, of whose first `shared` symbols other batches may have copies. `users` is
    /// what [`verify_batch`] gave.
    pub fn add(&mut self, batch: &Module, shared: usize, users: &[Op]) {
        for (index, op) in batch.ops(batch.body()).enumerate() {
            if index >= shared || batch.symbol_name(op).is_none_or(|it| self.shared.insert(it)) {
                self.copy_without_regions(batch, op);
            }
        }
        for &user in users {
            let copy = self.copy_without_regions(batch, user);
            self.users.push(copy);
        }
    }

    /// Whether no symbol is defined twice and each reference suits its symbol.
    pub fn is_sound(&self) -> bool {
        let Outline { module, users, .. } = self;
        let tables = symbols::tables(module, &[module.root()]);
        tables.is_ok_and(|tables| symbols::check_users(module, &tables, users).is_ok())
    }

    fn copy_without_regions(&mut self, batch: &Module, op: Op) -> Op {
        let Outline { module, stand_ins, by_type, .. } = self;
        let stand_in = |ty| {
            let make = || module.add_argument(*stand_ins, ty, Location::UNKNOWN);
            *by_type.entry(ty).or_insert_with(make)
        };
        let parts = OpParts {
            operands: &batch.operand_types(op).map(stand_in).collect::<SmallVec<[_; 4]>>(),
            result_types: &batch.result_types(op).collect::<SmallVec<[_; 4]>>(),
            properties: batch.stored_properties(op),
            attributes: batch.attributes(op),
            ..OpParts::new(batch.op_name(op), batch.location(op))
        };
        module.create_op(&parts, Some(InsertPoint::End(module.body())))
    }
}
