//! Deduplicates constants, and moves them to the start of their function.

use std::collections::HashMap;

use pebble_ir::internal::NearbyHash;
use pebble_ir::{Attr, Block, Module, Op, OpName, Type};

use crate::effects::is_isolated;

/// The block that a constant belongs in, and the constant's operation name, type and value.
type Key = (Block, OpName, Type, Attr);

#[derive(Default)]
pub(super) struct Constants(HashMap<Key, Op, NearbyHash>);

impl Constants {
    /// If `op` is a constant, replaces it with an equal one, or else moves it to the start of its
    /// function.
    pub(super) fn pool(&mut self, module: &mut Module, op: Op) {
        let Some(key @ (home, ..)) = key(module, op) else { return };
        match self.0.get(&key).copied().filter(|&known| module.is_live(known)) {
            Some(known) if known == op => {}
            Some(known) => {
                module.replace_all_uses(module.result(op, 0), module.result(known, 0));
                module.erase_op(op);
            }
            None => {
                // Constants already at the start keep their order, so a second run changes nothing.
                let leads = module.parent_block(op) == Some(home)
                    && module.previous_op(op).is_none_or(|before| self.is_pooled(module, before));
                if !leads {
                    module.move_op(op, module.block_start(home));
                }
                self.0.insert(key, op);
            }
        }
    }

    fn is_pooled(&self, module: &Module, op: Op) -> bool {
        key(module, op).is_some_and(|key| self.0.get(&key) == Some(&op))
    }
}

fn key(module: &Module, op: Op) -> Option<Key> {
    let value = module.definition(op).constant?(module, op);
    let mut region = module.parent_region(module.parent_block(op)?)?;
    while let Some(owner) = module.region_owner(region).filter(|&it| !is_isolated(module, it)) {
        region = module.parent_region(module.parent_block(owner)?)?;
    }
    let ty = module.type_of(module.result(op, 0));
    Some((module.first_block(region)?, module.op_name(op), ty, value))
}
