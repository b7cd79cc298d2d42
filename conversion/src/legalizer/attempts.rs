//! Legalizes one operation: tries its fold, then each pattern, and recursively legalizes their
//! output.

use pebble_ir::definition::Folded;
use pebble_ir::{Change, Module, Op, Snapshot, Traits};

use super::Candidates;
use crate::rewriter::{Logged, Pending, Role};
use crate::target::TargetTable;
use crate::{
    Attempt, Conversion, Event, Failure, Legality, LegalizationGraph, Listener, Mode, Pattern,
    Refusal, ValueList, Verdict,
};

/// How deep attempts may nest.
const DEEPEST: usize = 128;
/// How many attempts may be refused while legalizing one operation from the worklist. Without a
/// limit, patterns that form cycles would be tried in every order.
const MOST_REFUSALS: usize = 10_000;

pub(super) struct Legalizer<'a> {
    pub(super) target: TargetTable<'a>,
    pub(super) pending: Pending,
    pub(super) may_roll_back: bool,
    /// Set when an attempt had to be undone although rollback is disabled.
    pub(super) needed_rollback: bool,
    is_full: bool,
    patterns: Candidates<'a>,
    pruning: Option<LegalizationGraph<'a>>,
    /// The width of `index` for folds, or `None` if folding is disabled.
    folding: Option<u32>,
    listener: Option<&'a mut dyn Listener>,
    /// The attempts in progress, the innermost last. `None` stands for a fold.
    active: Vec<Option<&'a Pattern>>,
    /// The operations that the attempts in progress have created or modified.
    touched: Vec<Op>,
    refusals: usize,
    advice: fn(&Module, Op) -> Option<&'static str>,
}

/// The start of an attempt, in the module's journal and in the log of `Pending`.
struct Mark {
    snapshot: Snapshot,
    log_len: usize,
}

impl<'a> Legalizer<'a> {
    pub(super) fn new(
        conversion: &'a Conversion,
        patterns: Candidates<'a>,
        listener: Option<&'a mut dyn Listener>,
    ) -> Legalizer<'a> {
        let mut widths =
            conversion.patterns.iter().filter_map(|pattern| Some(pattern.types()?.index_width()));
        let index_width = widths.find(|&width| width != 64).unwrap_or(conversion.index_width);
        let mut pending = Pending::deferred(index_width);
        pending.adaptor = listener.is_some().then(ValueList::new);
        Legalizer {
            target: TargetTable::new(&conversion.target),
            pending,
            may_roll_back: conversion.rollback || conversion.mode == Mode::Analysis,
            needed_rollback: false,
            is_full: conversion.mode == Mode::Full,
            patterns,
            pruning: conversion.pruning.then(|| conversion.graph()),
            folding: conversion.folding.then_some(index_width),
            listener,
            active: Vec::new(),
            touched: Vec::new(),
            refusals: 0,
            advice: conversion.target.advice,
        }
    }

    #[inline]
    pub(super) fn emit(&mut self, module: &Module, event: Event<'_>) {
        if let Some(listener) = &mut self.listener {
            listener.event(module, event);
        }
    }

    pub(super) fn is_watched(&self) -> bool {
        self.listener.is_some()
    }

    /// Legalizes an operation from the worklist.
    #[inline]
    pub(super) fn legalize_given(&mut self, module: &mut Module, op: Op) -> Verdict {
        self.refusals = 0;
        self.legalize(module, op)
    }

    #[inline]
    fn legalize(&mut self, module: &mut Module, op: Op) -> Verdict {
        if !module.is_live(op) || self.pending.role(op) != Role::Ordinary {
            return Verdict::Absorbed;
        }
        let legality = self.target.legality(module, op);
        self.emit(module, Event::Entered { op, legality });
        let verdict =
            if legality.is_legal() { Verdict::Legal } else { self.convert(module, op, legality) };
        self.emit(module, Event::Left { legalized: !matches!(verdict, Verdict::Failed(_)) });
        verdict
    }

    fn convert(&mut self, module: &mut Module, op: Op, legality: Legality) -> Verdict {
        let mut attempts = Vec::new();
        match self.try_fold(module, op) {
            Some(Ok(())) => return Verdict::Converted,
            Some(Err(refusal)) => attempts.push(Attempt { pattern: None, refusal }),
            None => {}
        }
        for place in 0.. {
            let Some(&pattern) = self.patterns.of(module.op_name(op)).get(place) else { break };
            if self.needed_rollback {
                let patterns = self.patterns.of(module.op_name(op))[place..].to_vec();
                self.emit(module, Event::Untried { patterns: &patterns });
                break;
            }
            let Err(refusal) = self.try_pattern(module, op, pattern) else {
                return Verdict::Converted;
            };
            attempts.push(Attempt {
                pattern: Some((pattern.name().to_owned(), pattern.current_benefit())),
                refusal,
            });
        }
        let (name, location) = (module.op_name(op), module.location(op));
        let advice = (self.advice)(module, op);
        Verdict::Failed(Box::new(Failure { name, location, legality, attempts, advice }))
    }

    /// Returns `None` if `op` does not fold. A constant is skipped, since it would fold to itself.
    #[inline]
    fn try_fold(&mut self, module: &mut Module, op: Op) -> Option<Result<(), Refusal>> {
        let definition = module.definition(op);
        let may_fold = definition.fold.is_some() || definition.traits.contains(Traits::COMMUTATIVE);
        let index_width = self.folding.filter(|_| may_fold && definition.constant.is_none())?;
        let mark = self.mark(module);
        let Some(folded) = module.fold(op, index_width) else {
            module.rollback(mark.snapshot);
            return None;
        };
        self.emit(module, Event::Trying { pattern: None });
        let result = self.check_limits().and_then(|()| {
            let applied = self.pending.apply_fold(module, op, &folded);
            self.returned(module, &mark, applied)
        });
        let root = (folded == Folded::InPlace).then_some(op);
        let may_stand = root.is_some()
            && module.changes_since(&mark.snapshot).all(|change| match change {
                Change::Created(made) => self.may_wait(module, made),
                Change::Modified(changed) => changed == op,
                _ => true,
            });
        let result = result.and_then(|()| self.legalize_changes(module, root, None, &mark));
        if may_stand && !self.pending.is_dead(op) && matches!(result, Err(Refusal::Illegal(_))) {
            // As in MLIR, an in-place fold is kept if `op` is the only operation that failed to
            // legalize.
            return Some(self.settle(module, mark, Ok(())).and(result));
        }
        Some(self.settle(module, mark, result))
    }

    #[inline]
    fn try_pattern(
        &mut self,
        module: &mut Module,
        op: Op,
        pattern: &'a Pattern,
    ) -> Result<(), Refusal> {
        let mark = self.mark(module);
        self.emit(module, Event::Trying { pattern: Some(pattern) });
        let result = self
            .admit(pattern)
            .and_then(|()| {
                let applied = self.pending.apply(module, pattern, op);
                self.returned(module, &mark, applied)
            })
            .and_then(|()| {
                let stays = module.is_live(op) && !self.pending.is_dead(op);
                if stays && !self.has_edits(module, &mark) {
                    return Err(Refusal::Unchanged);
                }
                if !stays && self.made_only_legal_ops(module, &mark) {
                    return Ok(());
                }
                self.legalize_changes(module, stays.then_some(op), Some(pattern), &mark)
            });
        self.settle(module, mark, result)
    }

    #[inline]
    fn admit(&self, pattern: &Pattern) -> Result<(), Refusal> {
        let is_same =
            |active: &Option<&Pattern>| active.is_some_and(|active| std::ptr::eq(active, pattern));
        if self.active.iter().any(is_same) && !pattern.is_recursive() {
            return Err(Refusal::Cycle);
        }
        if self.pruning.as_ref().is_some_and(|graph| graph.pattern_depth(pattern).is_none()) {
            return Err(Refusal::Pruned);
        }
        self.check_limits()
    }

    #[inline]
    fn check_limits(&self) -> Result<(), Refusal> {
        let is_within = self.active.len() < DEEPEST && self.refusals < MOST_REFUSALS;
        if is_within { Ok(()) } else { Err(Refusal::OverLimit) }
    }

    #[inline]
    fn made_only_legal_ops(&mut self, module: &Module, mark: &Mark) -> bool {
        let is_settled = |change| match change {
            Change::Created(op) => self.target.is_always_legal(module, module.op_name(op)),
            _ => false,
        };
        self.listener.is_none() && module.changes_since(&mark.snapshot).all(is_settled)
    }

    /// Legalizes the operations that an attempt modified, including `root` if it was not replaced,
    /// and then the operations that the attempt created.
    fn legalize_changes(
        &mut self,
        module: &mut Module,
        root: Option<Op>,
        pattern: Option<&'a Pattern>,
        mark: &Mark,
    ) -> Result<(), Refusal> {
        let start = self.touched.len();
        let mut modified: Vec<Op> = root.into_iter().collect();
        // An in-place fold may pass a new constant to other operations. As in MLIR, those users are
        // not legalized here, and the constant is left alone if the mode allows it to remain.
        let is_in_place = pattern.is_none() && root.is_some();
        for change in module.changes_since(&mark.snapshot) {
            match change {
                Change::Created(op) if is_in_place && self.may_wait(module, op) => {}
                Change::Created(op) if self.needs_visit(module, op) => self.touched.push(op),
                Change::OperandReplaced(..) if is_in_place => {}
                Change::Modified(op) | Change::OperandReplaced(op, _) if Some(op) != root => {
                    modified.push(op)
                }
                _ => {}
            }
        }
        if self.listener.is_some() {
            self.announce_rewrite(module, mark, start, &modified);
        }
        if !modified.is_empty() {
            modified.dedup();
            self.touched.splice(start..start, modified);
        }
        if self.touched.len() == start {
            return Ok(());
        }
        self.active.push(pattern);
        let result = (start..self.touched.len()).try_for_each(|index| {
            match self.legalize(module, self.touched[index]) {
                Verdict::Failed(failure) => Err(Refusal::Illegal(failure)),
                _ => Ok(()),
            }
        });
        self.active.pop();
        self.touched.truncate(start);
        result
    }

    /// Returns whether `op`, which an in-place fold created, may remain unconverted in this mode.
    fn may_wait(&mut self, module: &Module, op: Op) -> bool {
        let legality = self.target.legality(module, op);
        if self.is_full { legality.is_legal() } else { !legality.is_illegal() }
    }

    #[inline]
    fn needs_visit(&mut self, module: &Module, op: Op) -> bool {
        self.listener.is_some() || !self.target.is_always_legal(module, module.op_name(op))
    }

    /// Reports the result of a pattern or fold to the listener, and returns it unchanged.
    #[inline]
    fn returned(
        &mut self,
        module: &Module,
        mark: &Mark,
        result: Result<(), Refusal>,
    ) -> Result<(), Refusal> {
        if self.listener.is_some() {
            self.announce_return(module, mark, result.is_err());
        }
        result
    }

    #[cold]
    fn announce_return(&mut self, module: &Module, mark: &Mark, gave_up: bool) {
        let (mut replaced, mut old, mut casts) = (Vec::new(), Vec::new(), Vec::new());
        for entry in &self.pending.log[mark.log_len..] {
            match *entry {
                Logged::ReplacedOp(op, _) if module.is_live(op) => {
                    replaced.push(op);
                    old.extend(module.results(op).iter());
                }
                Logged::ReplacedValue(value, _) => old.push(value),
                Logged::Cast(cast, ..) => casts.push(cast),
                _ => {}
            }
        }
        let values: Vec<_> = old.into_iter().map(|it| (it, self.pending.resolve(it))).collect();
        let changes: Vec<Change> = module.changes_since(&mark.snapshot).collect();
        let adaptor = self.pending.adaptor.replace(ValueList::new()).unwrap_or_default();
        let (adaptor, changes, replaced) = (&adaptor[..], &changes[..], &replaced[..]);
        let (values, casts) = (&values[..], &casts[..]);
        self.emit(module, Event::Returned { adaptor, changes, replaced, values, casts, gave_up });
    }

    #[cold]
    fn announce_rewrite(&mut self, module: &Module, mark: &Mark, start: usize, modified: &[Op]) {
        let created = self.touched[start..].to_vec();
        let modified: indexmap::IndexSet<Op> =
            modified.iter().copied().filter(|op| !created.contains(op)).collect();
        let replaced = self.pending.log[mark.log_len..].iter().filter_map(|entry| match *entry {
            Logged::ReplacedOp(op, _) | Logged::Buried(op) => Some(op),
            _ => None,
        });
        let (modified, replaced): (Vec<Op>, Vec<Op>) =
            (modified.into_iter().collect(), replaced.collect());
        self.emit(
            module,
            Event::Rewrote { created: &created, modified: &modified, replaced: &replaced },
        );
    }

    #[inline]
    fn mark(&self, module: &mut Module) -> Mark {
        Mark { snapshot: module.snapshot(), log_len: self.pending.log.len() }
    }

    /// Returns whether the attempt made any edit besides the driver's own casts and symbol
    /// stand-ins.
    fn has_edits(&self, module: &Module, mark: &Mark) -> bool {
        let is_the_drivers = |change| matches!(change, Change::Created(op) if matches!(self.pending.role(op), Role::Cast | Role::StandIn));
        let logged = &self.pending.log[mark.log_len..];
        logged.iter().any(|entry| !matches!(entry, Logged::Cast(..) | Logged::StandIn(_)))
            || !module.changes_since(&mark.snapshot).all(is_the_drivers)
            || (logged.is_empty() && module.changed_since(&mark.snapshot))
    }

    #[inline]
    fn settle(
        &mut self,
        module: &mut Module,
        mark: Mark,
        result: Result<(), Refusal>,
    ) -> Result<(), Refusal> {
        match &result {
            Ok(()) => {
                module.commit(mark.snapshot);
                self.emit(module, Event::Committed);
            }
            Err(refusal) => self.refuse(module, mark, refusal),
        }
        result
    }

    fn refuse(&mut self, module: &mut Module, mark: Mark, refusal: &Refusal) {
        let rolled_back = self.has_edits(module, &mark);
        self.needed_rollback |= rolled_back && !self.may_roll_back;
        self.refusals += 1;
        self.pending.undo_to(module, mark.log_len);
        module.rollback(mark.snapshot);
        self.emit(module, Event::Refused { refusal, rolled_back });
    }
}
