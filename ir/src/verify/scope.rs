//! Checking that an operand's definition is visible, and dominates its use.

use std::ops::Range;
use std::sync::Arc;

use super::{Verdict, Verifier};
use crate::{Block, Diagnostic, Dominators, Module, Op, Region, Traits, Value, ValueDef};

/// A region that the walk is in.
#[derive(Clone)]
pub(super) struct Scope {
    region: Region,
    /// The block that the walk is in.
    block: Block,
    /// `None` for a region with one block.
    dominators: Option<Arc<Dominators>>,
    /// The visited blocks that dominate `block`. Each has its range in the dominator tree, and the
    /// state of `Defined` before it was entered.
    chain: Vec<(Range<u32>, Earlier)>,
    pub(super) is_graph: bool,
    pub(super) is_isolated: bool,
}

impl Scope {
    pub(super) fn new(module: &Module, owner: Op, region: Region, entry: Block) -> Scope {
        let definition = module.definition(owner);
        let has_one_block = module.next_block(entry).is_none();
        Scope {
            region,
            block: entry,
            dominators: (!has_one_block).then(|| Arc::new(Dominators::new(module, region))),
            chain: Vec::new(),
            is_graph: definition.traits.contains(Traits::GRAPH_REGIONS)
                || (has_one_block && !definition.is_registered()),
            is_isolated: definition.traits.contains(Traits::ISOLATED),
        }
    }

    /// Moves on to `block`, forgetting the values defined in blocks that do not dominate it.
    #[inline]
    pub(super) fn enter(&mut self, block: Block, defined: &mut Defined) {
        self.block = block;
        let Some(tree) = &self.dominators else { return };
        let subtree = tree.subtree(block).unwrap_or(u32::MAX..u32::MAX);
        while let Some((_, before)) =
            self.chain.pop_if(|(outer, _)| !outer.contains(&subtree.start))
        {
            defined.leave(before);
        }
        self.chain.push((subtree, defined.enter(false)));
    }

    fn is_in_unreachable_block(&self) -> bool {
        self.dominators.as_ref().is_some_and(|tree| !tree.is_reachable(self.block))
    }
}

/// A saved state of [`Defined`], which can be restored.
#[derive(Clone, Copy)]
pub(super) struct Earlier {
    len: usize,
    are_some_hidden: bool,
}

/// The values defined so far in the blocks being walked, and in visited blocks that dominate them.
/// Most operands are in this set, and need no further check.
pub(super) struct Defined {
    is_defined: Vec<bool>,
    in_order: Vec<Value>,
    /// Whether some of the values are hidden, because the walk has since entered an isolated
    /// region.
    are_some_hidden: bool,
}

impl Defined {
    pub(super) fn new(module: &Module) -> Defined {
        Defined {
            is_defined: vec![false; module.value_bound()],
            in_order: Vec::new(),
            are_some_hidden: false,
        }
    }

    #[inline]
    pub(super) fn add(&mut self, value: Value) {
        self.is_defined[value.index()] = true;
        self.in_order.push(value);
    }

    #[inline]
    fn contains(&self, value: Value) -> bool {
        self.is_defined[value.index()]
    }

    #[inline]
    pub(super) fn are_plainly_visible(&self, values: &[Value]) -> bool {
        !self.are_some_hidden && values.iter().all(|&value| self.contains(value))
    }

    #[inline]
    pub(super) fn enter(&mut self, is_isolated: bool) -> Earlier {
        let outside = Earlier { len: self.in_order.len(), are_some_hidden: self.are_some_hidden };
        self.are_some_hidden |= is_isolated && !self.in_order.is_empty();
        outside
    }

    #[inline]
    pub(super) fn leave(&mut self, Earlier { len, are_some_hidden }: Earlier) {
        self.in_order[len..].iter().for_each(|value| self.is_defined[value.index()] = false);
        self.in_order.truncate(len);
        self.are_some_hidden = are_some_hidden;
    }
}

impl Verifier<'_> {
    #[inline(never)]
    pub(super) fn check_uses(&self, user: Op, operands: &[Value]) -> Verdict {
        for (index, &operand) in operands.iter().enumerate() {
            if !self.defined.are_plainly_visible(&[operand]) {
                self.check_use(user, index, operand)?;
            }
        }
        Ok(())
    }

    fn check_use(&self, user: Op, index: usize, value: Value) -> Verdict {
        let module = self.module;
        let producer = module.defining_op(value);
        let Some(block) = self.block_that_defines(value, producer) else {
            let message = format!("uses a value that was erased, as operand {index}");
            return Err(module
                .op_error(user, message)
                .note("replace a value's uses before you erase it"));
        };
        let innermost = self.scopes.last();
        let scope = match innermost.filter(|scope| scope.block == block) {
            Some(scope) => scope,
            None => self.scope_of(block, user, value)?,
        };
        let dominates = if scope.block == block {
            scope.is_graph || self.defined.contains(value)
        } else {
            scope.dominators.as_ref().is_some_and(|tree| tree.dominates(block, scope.block))
        };
        if dominates || innermost.is_some_and(Scope::is_in_unreachable_block) {
            return Ok(());
        }
        let error = Diagnostic::error(
            module.location(user),
            format!("operand #{index} does not dominate this use"),
        );
        Err(error.note_at(module.value_location(value), "the operand is defined here"))
    }

    #[inline]
    fn block_that_defines(&self, value: Value, producer: Option<Op>) -> Option<Block> {
        let module = self.module;
        if let Some(op) = producer {
            return module.is_live(op).then(|| module.parent_block(op))?;
        }
        let ValueDef::Argument(block, index) = module.value_def(value) else { return None };
        (module.is_block_attached(block) && module.arguments(block).get(index) == Some(&value))
            .then_some(block)
    }

    #[inline]
    fn scope_of(&self, block: Block, user: Op, value: Value) -> Result<&Scope, Diagnostic> {
        let module = self.module;
        let region = module.parent_region(block);
        let mut outward = self.scopes.iter().rev();
        match outward.find(|scope| Some(scope.region) == region || scope.is_isolated) {
            Some(scope) if Some(scope.region) == region => Ok(scope),
            _ => Err(module
                .op_error(user, "uses a value defined outside the regions visible to it")
                .note_at(module.value_location(value), "the value is defined here")),
        }
    }
}
