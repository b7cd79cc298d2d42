//! The first half of an iteration: visiting operations until the worklist is empty.

use pebble_ir::{Block, Change, Module, Op, Snapshot, Traits, Value};

use super::Greedy;
use super::constants::Constants;
use super::worklist::Worklist;
use crate::Pattern;
use crate::effects::is_dead;
use crate::pattern::PatternIndex;
use crate::rewriter::Pending;

pub(super) struct Rewriting<'a> {
    options: &'a Greedy,
    patterns: &'a PatternIndex<'a>,
    pending: Pending,
    worklist: Worklist,
    constants: Constants,
    /// The name of the last pattern that applied, or of the last operation that folded.
    last_rewrite: &'a str,
    /// What the rewrite under way has made, and the blocks that it has left with fewer branches.
    created: Vec<Op>,
    deserted: Vec<Block>,
}

impl<'a> Rewriting<'a> {
    pub(super) fn new(options: &'a Greedy, patterns: &'a PatternIndex<'a>) -> Rewriting<'a> {
        Rewriting {
            options,
            patterns,
            pending: Pending::immediate(options.index_width),
            worklist: Worklist::default(),
            constants: Constants::default(),
            last_rewrite: "",
            created: Vec::new(),
            deserted: Vec::new(),
        }
    }

    pub(super) fn last_rewrite(&self) -> &'a str {
        self.last_rewrite
    }

    /// Pools the constants in `roots`, in the order of the text. Later ones are pooled as they
    /// are made.
    pub(super) fn pool_constants(&mut self, module: &mut Module, roots: &[Op]) {
        let all = roots.iter().flat_map(|&root| module.walk(root));
        let constants: Vec<Op> =
            all.filter(|&op| module.definition(op).constant.is_some()).collect();
        constants.into_iter().for_each(|op| self.constants.pool(module, op));
    }

    /// Visits `ops`. Gives the number of rewrites, which stop at `most`.
    pub(super) fn iterate(&mut self, module: &mut Module, mut ops: Vec<Op>, most: usize) -> usize {
        if self.options.top_down {
            ops.reverse();
        }
        self.worklist.reset(ops);
        let mut rewrites = 0;
        while rewrites < most
            && let Some(op) = self.worklist.pop(module)
        {
            if module.parent_block(op).is_some_and(|block| !is_orphan(module, block)) {
                rewrites += usize::from(self.visit(module, op));
            }
        }
        rewrites
    }

    /// Gives whether it changed anything.
    fn visit(&mut self, module: &mut Module, op: Op) -> bool {
        let (parent, block) = (module.parent_op(op), module.parent_block(op));
        let snapshot = module.snapshot();
        if is_dead(module, op) {
            module.erase_op(op);
        } else if self.options.pools_at_once && module.definition(op).constant.is_some() {
            self.constants.pool(module, op);
        }
        if !module.changed_since(&snapshot) {
            self.rewrite(module, op);
        }
        let changed = module.changed_since(&snapshot);
        if changed {
            self.revisit_container(module, parent);
            self.revisit_branches_through(module, block);
            self.worklist.push(module, op);
            self.revisit_touched(module, &snapshot);
        }
        module.commit(snapshot);
        self.follow_lost_branches(module);
        changed
    }

    /// Applies the fold of `op`, or else the first of its patterns that matches.
    fn rewrite(&mut self, module: &mut Module, op: Op) {
        let name = module.definition(op).name;
        if fold(&mut self.pending, module, op) {
            return self.last_rewrite = name;
        }
        let mut patterns = self.patterns.of(module.op_name(op)).iter();
        if let Some(pattern) = patterns.find(|it| apply(&mut self.pending, module, it, op)) {
            self.last_rewrite = pattern.name();
        }
    }

    fn revisit_touched(&mut self, module: &Module, snapshot: &Snapshot) {
        for change in module.changes_since(snapshot) {
            match change {
                Change::Created(op) => self.created.push(op),
                Change::Modified(op) => self.revisit(module, op),
                Change::OperandReplaced(op, old) => {
                    self.revisit(module, op);
                    self.revisit_if_unused(module, old);
                }
                Change::Erased(op) => {
                    module.operands(op).iter().for_each(|&old| self.revisit_if_unused(module, old));
                    self.deserted.extend(module.successors(op));
                }
                _ => {}
            }
        }
        // These come out first and in order, so that a new constant is pooled before it is used.
        while let Some(op) = self.created.pop() {
            self.revisit(module, op);
        }
    }

    fn revisit(&mut self, module: &Module, op: Op) {
        if module.is_live(op) && module.has_traits(op, Traits::TERMINATOR) {
            self.revisit_container(module, module.parent_op(op));
        }
        self.worklist.push(module, op);
    }

    /// What an operation can become depends on what its regions hold, unless it is a function.
    fn revisit_container(&mut self, module: &Module, op: Option<Op>) {
        if let Some(op) = op.filter(|&op| module.is_live(op))
            && !module.has_traits(op, Traits::ISOLATED)
        {
            self.worklist.push(module, op);
        }
    }

    fn revisit_if_unused(&mut self, module: &Module, value: Value) {
        if let Some(op) = module.defining_op(value).filter(|_| !module.is_used(value)) {
            self.worklist.push(module, op);
        }
    }

    /// Branches to a block that does nothing but jump on can skip it. They wait until it is the
    /// last of a chain of such blocks, as there may be many of both.
    fn revisit_branches_through(&mut self, module: &Module, block: Option<Block>) {
        if let Some(block) = block.filter(|&block| module.is_block_attached(block))
            && jumps_to(module, block).is_some_and(|next| jumps_to(module, next).is_none())
        {
            module.block_uses(block).for_each(|branch| self.worklist.push(module, branch.op));
        }
    }

    /// A block that one branch leads to may now merge with it. A block that none leads to loses
    /// its own branch at once, so that a chain of constant conditions takes one iteration. The
    /// rest of it waits for the second half, as other unreachable blocks may use its values.
    fn follow_lost_branches(&mut self, module: &mut Module) {
        while let Some(block) = self.deserted.pop() {
            if !module.is_block_attached(block) {
                continue;
            }
            let mut branches = module.block_uses(block);
            let first_two = (branches.next(), branches.next());
            drop(branches);
            match first_two {
                (Some(only), None) => self.worklist.push(module, only.op),
                (None, _) => {
                    let is_branch = |&op: &Op| {
                        !module.successors(op).is_empty() && module.results(op).is_empty()
                    };
                    if let Some(branch) = module.last_op(block).filter(is_branch) {
                        self.deserted.extend(module.successors(branch));
                        module.erase_op(branch);
                    }
                }
                _ => {}
            }
        }
    }
}

/// Applies `pattern`, or else the fold of `op`, once, as the greedy driver would. Tells whether it did anything.
pub fn apply_greedily(
    module: &mut Module,
    pattern: Option<&Pattern>,
    op: Op,
    index_width: u32,
) -> bool {
    let pending = &mut Pending::immediate(index_width);
    match pattern {
        Some(pattern) => {
            module.name_of(op) == pattern.root() && apply(pending, module, pattern, op)
        }
        None => fold(pending, module, op),
    }
}

#[inline]
fn fold(pending: &mut Pending, module: &mut Module, op: Op) -> bool {
    module.definition(op).constant.is_none()
        && attempt(module, |module| {
            let folded = module.fold(op, pending.index_width);
            folded.is_some_and(|it| pending.apply_fold(module, op, &it).is_ok())
        })
}

#[inline]
fn apply(pending: &mut Pending, module: &mut Module, pattern: &Pattern, op: Op) -> bool {
    let log_len = pending.log.len();
    attempt(module, |module| {
        pending.apply(module, pattern, op).inspect_err(|_| pending.undo_to(module, log_len)).is_ok()
    })
}

/// Keeps what `edit` does if it says so, changes something and erases nothing that is still used.
/// Even a sound pattern does that in unreachable code, where an operation may use its own result.
fn attempt(module: &mut Module, edit: impl FnOnce(&mut Module) -> bool) -> bool {
    let snapshot = module.snapshot();
    let dangles = |module: &Module, change| match change {
        Change::Erased(op) => module.results(op).iter().any(|result| module.is_used(result)),
        _ => false,
    };
    let is_kept = edit(module)
        && module.changed_since(&snapshot)
        && !module.changes_since(&snapshot).any(|change| dangles(module, change));
    if is_kept {
        module.commit(snapshot);
    } else {
        module.rollback(snapshot);
    }
    is_kept
}

fn is_orphan(module: &Module, block: Block) -> bool {
    module.previous_block(block).is_some() && module.block_uses(block).next().is_none()
}

/// Where `block` leads, if it holds nothing but a jump.
fn jumps_to(module: &Module, block: Block) -> Option<Block> {
    match *module.successors(module.first_op(block)?) {
        [next] => Some(next),
        _ => None,
    }
}
