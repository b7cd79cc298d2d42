//! The first phase of an iteration, which visits operations until the worklist is empty.

use pebble_ir::{Block, Change, Module, Op, Snapshot, Traits, Use, Value};

use super::Greedy;
use super::constants::Constants;
use super::fuel::size;
use super::worklist::Worklist;
use crate::effects::is_dead;
use crate::pattern::PatternIndex;
use crate::rewriter::Pending;
use crate::{Event, Listener, Pattern, Simplification, ValueList};

/// How many changes a bottom-up visit may make for each operation and operand, before it continues
/// top-down. Bottom-up, each link of a chain may move or redo the work of all later links, which
/// takes quadratic time.
const BOTTOM_UP_CHANGES_PER_ITEM: usize = 8;
const LEAST_BOTTOM_UP_CHANGES: usize = 8192;

pub(super) struct Rewriting<'a> {
    options: &'a Greedy,
    patterns: &'a PatternIndex<'a>,
    pending: Pending,
    worklist: Worklist,
    constants: Constants,
    /// The name of the last pattern that applied, or of the last operation that folded.
    last_rewrite: &'a str,
    /// The number of changes to the IR in the current iteration.
    changes: usize,
    /// The operations that the current rewrite has created. `lost_predecessor` holds the blocks that have
    /// lost a predecessor.
    created: Vec<Op>,
    lost_predecessor: Vec<Block>,
    listener: Option<&'a mut dyn Listener>,
    /// One use of each result of the visited operation, from which a listener learns its
    /// replacement.
    first_uses: Vec<(Value, Use)>,
}

impl<'a> Rewriting<'a> {
    pub(super) fn new(
        options: &'a Greedy,
        patterns: &'a PatternIndex<'a>,
        listener: Option<&'a mut dyn Listener>,
    ) -> Rewriting<'a> {
        Rewriting {
            options,
            patterns,
            pending: Pending::immediate(options.index_width),
            worklist: Worklist::default(),
            constants: Constants::default(),
            last_rewrite: "",
            changes: 0,
            created: Vec::new(),
            lost_predecessor: Vec::new(),
            listener,
            first_uses: Vec::new(),
        }
    }

    /// Reports a change that does not concern one particular operation.
    pub(super) fn announce(&mut self, module: &Module, by: Simplification<'_>) {
        self.emit(module, Event::Simplified { by, values: &[] });
    }

    fn emit(&mut self, module: &Module, event: Event<'_>) {
        if let Some(listener) = &mut self.listener {
            listener.event(module, event);
        }
    }

    pub(super) fn last_rewrite(&self) -> &'a str {
        self.last_rewrite
    }

    /// Moves and deduplicates the constants in `roots`, in textual order. Constants that are
    /// created later are handled when they are visited.
    pub(super) fn pool_constants(&mut self, module: &mut Module, roots: &[Op]) {
        let all = roots.iter().flat_map(|&root| module.walk(root));
        let constants: Vec<Op> =
            all.filter(|&op| module.definition(op).constant.is_some()).collect();
        let revision = module.revision();
        constants.into_iter().for_each(|op| self.constants.pool(module, op));
        if module.revision() != revision {
            self.announce(module, Simplification::Constants);
        }
    }

    /// Visits `ops`, and stops after `most` rewrites. Returns the number of rewrites.
    pub(super) fn iterate(&mut self, module: &mut Module, mut ops: Vec<Op>, most: usize) -> usize {
        if self.options.top_down {
            ops.reverse();
        }
        let mut turn_after = (!self.options.top_down).then(|| {
            (size(module, &ops) * BOTTOM_UP_CHANGES_PER_ITEM).max(LEAST_BOTTOM_UP_CHANGES)
        });
        self.worklist.reset(ops);
        self.changes = 0;
        let mut rewrites = 0;
        while rewrites < most
            && let Some(op) = self.worklist.pop(module)
        {
            if module.parent_block(op).is_some_and(|block| !is_orphan(module, block)) {
                if self.listener.is_some() {
                    self.announce_visit(module, op);
                }
                if let Some(by) = self.visit(module, op) {
                    rewrites += 1;
                    if turn_after.take_if(|&mut limit| self.changes > limit).is_some() {
                        self.worklist.reverse();
                    }
                    if self.listener.is_some() {
                        self.announce_rewrite(module, by);
                    }
                }
            }
        }
        rewrites
    }

    #[cold]
    fn announce_visit(&mut self, module: &Module, op: Op) {
        self.emit(module, Event::Visited { op });

        let with_use = |result| Some((result, module.uses(result).next()?));
        self.first_uses = module.results(op).iter().filter_map(with_use).collect();
    }

    #[cold]
    fn announce_rewrite(&mut self, module: &Module, by: Simplification<'_>) {
        let values = std::mem::take(&mut self.first_uses)
            .into_iter()
            .filter(|(_, used)| module.is_live(used.op));
        let values = values.filter_map(|(old, used)| {
            let new = *module.operands(used.op).get(used.index)?;
            (new != old).then(|| (old, ValueList::from_slice(&[new])))
        });
        self.emit(module, Event::Simplified { by, values: &values.collect::<Vec<_>>() });
    }

    /// Simplifies `op`. Returns the kind of change, if there was one.
    fn visit(&mut self, module: &mut Module, op: Op) -> Option<Simplification<'a>> {
        let (parent, block) = (module.parent_op(op), module.parent_block(op));
        let snapshot = module.snapshot();
        let mut by = Some(Simplification::Constant);
        if is_dead(module, op) {
            module.erase_op(op);
            by = Some(Simplification::Unused);
        } else if self.options.pools_at_once && module.definition(op).constant.is_some() {
            self.constants.pool(module, op);
        }
        if !module.changed_since(&snapshot) {
            by = self.rewrite(module, op);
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
        by.filter(|_| changed)
    }

    /// Applies the fold of `op`, or else the first of its patterns that matches.
    fn rewrite(&mut self, module: &mut Module, op: Op) -> Option<Simplification<'a>> {
        let name = module.definition(op).name;
        if fold(&mut self.pending, module, op) {
            self.last_rewrite = name;
            return Some(Simplification::Fold);
        }
        let mut patterns = self.patterns.of(module.op_name(op)).iter();
        let pattern = patterns
            .find(|it| it.may_match(module, op) && apply(&mut self.pending, module, it, op))?;
        self.last_rewrite = pattern.name();
        Some(Simplification::Pattern(pattern))
    }

    fn revisit_touched(&mut self, module: &Module, snapshot: &Snapshot) {
        for change in module.changes_since(snapshot) {
            self.changes += 1;
            match change {
                Change::Created(op) => self.created.push(op),
                Change::Modified(op) => self.revisit(module, op),
                Change::OperandReplaced(op, old) => {
                    self.revisit(module, op);
                    self.revisit_if_unused(module, old);
                }
                Change::Erased(op) => {
                    module.operands(op).iter().for_each(|&old| self.revisit_if_unused(module, old));
                    self.lost_predecessor.extend(module.successors(op));
                }
                _ => {}
            }
        }
        // These are popped first and in order, so that a new constant is pooled before its users
        // are visited.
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

    /// Revisits the parent `op`, since its rewrites may depend on its regions. Functions are
    /// skipped.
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

    /// If `block` only jumps to another block, revisits the branches to it, which can now bypass
    /// it. In a chain of such blocks only the last does this, as there may be many blocks and many
    /// branches.
    fn revisit_branches_through(&mut self, module: &Module, block: Option<Block>) {
        if let Some(block) = block.filter(|&block| module.is_block_attached(block))
            && jumps_to(module, block).is_some_and(|next| jumps_to(module, next).is_none())
        {
            module.block_uses(block).for_each(|branch| self.worklist.push(module, branch.op));
        }
    }

    /// Handles the blocks that have lost a predecessor.
    ///
    /// If one branch to the block is left, it is revisited, since the two blocks may now merge. If
    /// none is left, the block's own branch is erased immediately, so that a chain of constant
    /// conditions takes one iteration. The rest of the block is erased in the second phase, since
    /// other unreachable blocks may use its values.
    fn follow_lost_branches(&mut self, module: &mut Module) {
        while let Some(block) = self.lost_predecessor.pop() {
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
                        self.lost_predecessor.extend(module.successors(branch));
                        module.erase_op(branch);
                    }
                }
                _ => {}
            }
        }
    }
}

/// Applies `pattern` to `op` once, as the greedy driver would, or folds `op` if `pattern` is
/// `None`. Returns whether the IR changed.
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
        let is_applied = pending.apply(module, pattern, op).is_ok();
        if !is_applied && pending.log.len() > log_len {
            pending.undo_to(module, log_len);
        }
        is_applied
    })
}

/// Runs `edit`, and rolls it back unless it returns true, changes something and erases no value
/// that is still used. Even a correct pattern can erase a used value in unreachable code, where an
/// operation may use its own result.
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

/// Returns the successor of `block`, if the block contains only a jump.
fn jumps_to(module: &Module, block: Block) -> Option<Block> {
    match *module.successors(module.first_op(block)?) {
        [next] => Some(next),
        _ => None,
    }
}
