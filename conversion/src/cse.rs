//! Common subexpression elimination.

use indexmap::IndexMap;
use indexmap::map::Entry;
use pebble_ir::internal::NearbyHash;
use pebble_ir::{Block, Module, Op, Region, Traits};

use crate::effects::{Impact, impact, is_dead, is_isolated};
use crate::fingerprint::Fingerprint;
use crate::order::DominatorWalk;
use crate::{PassDef, function_pass_fn};

/// `--cse`, which runs [`eliminate_common_subexpressions`].
pub const CSE: PassDef =
    PassDef::new("cse", "Reuse the results of equal operations that came earlier", |_, _| {
        Ok(function_pass_fn(|module, run| {
            run.roots.iter().for_each(|&root| eliminate_common_subexpressions(module, root));
            Ok(())
        }))
    });

/// Replaces each operation in `root` with an equal one that dominates it, and erases unused
/// operations.
///
/// An operation that may write memory, print, trap or fail to terminate is kept. Two operations
/// that read memory are merged only if they are in the same block, with no such side effect between
/// them.
///
/// ```
/// use pebble_ir::builtin::UnrealizedCast;
/// use pebble_ir::{Builder, Context, Module, Type};
///
/// let mut module = Module::new(Context::new([]));
/// let (root, body) = (module.root(), module.body());
/// Builder::at_end(&mut module, body).create(UnrealizedCast::new(&[]).result(Type::I8));
/// pebble_conversion::eliminate_common_subexpressions(&mut module, root);
/// assert_eq!(module.ops(body).count(), 0);
/// ```
pub fn eliminate_common_subexpressions(module: &mut Module, root: Op) {
    Available::default().visit_regions(module, root);
}

/// The operations that dominate the one being visited.
#[derive(Default)]
struct Available {
    ops: IndexMap<Fingerprint, Op, NearbyHash>,
    /// Incremented wherever memory may have changed.
    memory_state: usize,
}

impl Available {
    fn visit_regions(&mut self, module: &mut Module, op: Op) {
        for index in 0..module.regions(op).len() {
            let (region, len) = (module.region(op, index), self.ops.len());
            match module.first_block(region) {
                Some(only) if module.next_block(only).is_none() => self.visit_block(module, only),
                _ => self.visit_dominator_tree(module, region),
            }
            self.forget_after(len);
        }
    }

    fn visit_dominator_tree(&mut self, module: &mut Module, region: Region) {
        let mut walk = DominatorWalk::new(module, region);
        while let Some((block, len)) = walk.next(self.ops.len()) {
            self.forget_after(len);
            self.visit_block(module, block);
        }
    }

    /// Keeps the first `len` entries. `IndexMap::truncate` may scan the whole table, which would be
    /// quadratic here.
    fn forget_after(&mut self, len: usize) {
        while self.ops.len() > len {
            self.ops.pop();
        }
    }

    fn visit_block(&mut self, module: &mut Module, block: Block) {
        self.memory_state += 1;
        let mut next = module.first_op(block);
        while let Some(op) = next {
            next = module.next_op(op);
            if is_dead(module, op) {
                module.erase_op(op);
                continue;
            }
            if is_isolated(module, op) {
                Available::default().visit_regions(module, op);
            } else {
                self.visit_regions(module, op);
            }
            self.reuse_or_remember(module, op);
        }
    }

    fn reuse_or_remember(&mut self, module: &mut Module, op: Op) {
        let state = match impact(module, op) {
            Impact::None => 0,
            Impact::Reads => self.memory_state,
            Impact::Allocates => return,
            Impact::Observable => return self.memory_state += 1,
        };
        if module.results(op).is_empty() || module.has_traits(op, Traits::TERMINATOR) {
            return;
        }
        match self.ops.entry(Fingerprint::of_op(module, op, state)) {
            Entry::Vacant(entry) => drop(entry.insert(op)),
            Entry::Occupied(entry) => {
                for (old, new) in module.results(op).iter().zip(module.results(*entry.get()).iter())
                {
                    module.replace_all_uses(old, new);
                }
                module.erase_op(op);
            }
        }
    }
}
