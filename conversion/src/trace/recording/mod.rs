//! Turning the events of one conversion or pass into steps.
//!
//! IR listings dominate the time and space of a trace, so each recording has an [`Allowance`] for
//! them. When it is used up, the recording is cut: from then on, only failures and the last step
//! include the IR.

mod failures;
mod steps;

use pebble_ir::{Module, Op};
use rustc_hash::FxHashSet;

use super::document::{Edge, Edit, Graph, NO_MODE, Node, OpId, Recording, Step, StepKind};
use super::listing::Listing;
use super::names::Names;
use super::rows::RowId;
use crate::{Conversion, Event, Mode, Simplification};

/// A budget for the part of a trace that includes IR listings.
#[derive(Clone, Copy)]
pub(super) struct Allowance {
    steps: usize,
    /// In the units of [`Rows::work`](super::rows::Rows::work).
    work: usize,
}

impl Default for Allowance {
    fn default() -> Allowance {
        Allowance { steps: 100_000, work: 60_000_000 }
    }
}

impl Allowance {
    pub(super) fn half(self) -> Allowance {
        Allowance { steps: self.steps / 2, work: self.work / 2 }
    }

    pub(super) fn take(&mut self, spent: Allowance) {
        self.steps -= spent.steps;
        self.work -= spent.work;
    }
}

#[derive(Default)]
pub(super) struct OpenRecording {
    recording: Recording,
    listing: Listing,
    first_listing: Vec<RowId>,
    allowance: Allowance,
    drops_steps: bool,
    /// The stack of entered operations, or the operation that the greedy driver is visiting.
    subjects: Vec<Op>,
    /// The last operation from the worklist that was entered, and its first step.
    given: Option<(Op, usize)>,
    /// How many steps and operations must survive the cut. While it is `None`, nothing is dropped.
    kept: Option<(usize, usize)>,
    attempts: Vec<Attempt>,
    /// The operations that the conversion has created. `replaced` has those replaced by committed
    /// attempts.
    created: FxHashSet<Op>,
    replaced: FxHashSet<Op>,
    /// This field and the next two hold data for the next step that can carry it.
    untried: Vec<String>,
    connected: Vec<OpId>,
    visited: Option<OpId>,
    /// The first casts that remain.
    casts: Vec<failures::SeenCast>,
}

/// The edits of an attempt in progress.
#[derive(Default)]
struct Attempt {
    modified: Vec<Op>,
    replaced: Vec<Op>,
}

impl OpenRecording {
    pub(super) fn new(
        module: &Module,
        conversion: Option<(&Conversion, &[Op])>,
        allowance: Allowance,
        drops_steps: bool,
    ) -> OpenRecording {
        let mut listing = Listing::new(conversion.map(|it| &it.0.target));
        let mut recording = Recording { mode: NO_MODE.to_owned(), ..Recording::default() };
        if let Some((conversion, worklist)) = conversion {
            let most = if drops_steps { allowance.steps } else { usize::MAX };
            recording.mode = conversion.mode.to_string();
            recording.rollback = conversion.rollback || conversion.mode == Mode::Analysis;
            recording.worklist =
                worklist.iter().take(most).map(|&op| listing.id(module, op)).collect();
            recording.graph = graph(conversion);
        }
        OpenRecording { recording, listing, allowance, drops_steps, ..OpenRecording::default() }
    }

    pub(super) fn start(&mut self, module: &Module, names: &Names, roots: &[Op]) {
        let edit = self.list_all(module, names, roots, None);
        self.first_listing = self.listing.whole.clone();
        self.push(StepKind::Started, edit);
    }

    pub(super) fn record(
        &mut self,
        module: &Module,
        event: Event<'_>,
        names: &Names,
        roots: &[Op],
    ) {
        self.cut_if_spent(event);
        self.note_failures(module, event, names, roots);
        if matches!(event, Event::GreedyStarted) && self.recording.cut_at.is_none() {
            return self.catch_up(module, names, roots);
        }
        let Some(kind) = self.describe(module, event, names) else { return };
        let (is_cut, subject) = (self.recording.cut_at.is_some(), self.subjects.last().copied());
        let edit = match event {
            Event::Finished { .. } => {
                self.listing.rows.forget_all();
                (self.created, self.replaced) = Default::default();
                self.list_all(module, names, roots, None)
            }
            Event::CastRemains { op, .. } if self.casts.len() == 1 && self.is_new_cast() => {
                self.list_all(module, names, roots, Some(op))
            }
            Event::CastRemains { op, .. } if !is_cut || self.is_new_cast() => {
                self.listing.show(module, Some(op))
            }
            _ if is_cut => None,
            Event::Simplified {
                by: Simplification::Constants | Simplification::Regions, ..
            } => self.list_all(module, names, roots, None),
            Event::Rewrote { .. }
            | Event::Refused { rolled_back: true, .. }
            | Event::Simplified { .. } => {
                let near = subject.filter(|&op| module.is_live(op));
                self.listing.refresh(module, names, roots);
                self.listing.show(module, near)
            }
            _ if self.listing.is_partial() => self.listing.show(module, subject),
            _ => None,
        };
        let is_needed = match event {
            Event::Simplified { .. } => false,
            Event::CastRemains { .. } => self.is_new_cast(),
            _ => true,
        };
        if is_needed || !(is_cut && self.drops_steps) {
            self.push(kind, edit);
        }
        match event {
            Event::Left { .. } => _ = self.subjects.pop(),
            Event::CastRemains { .. } => self.keep_all(),
            _ => {}
        }
    }

    /// Records the pass's own edits as a step, so that they are not attributed to the next rewrite.
    fn catch_up(&mut self, module: &Module, names: &Names, roots: &[Op]) {
        if let Some(edit) = self.list_all(module, names, roots, None) {
            let kind =
                StepKind::Simplified { op: None, by: "pass", pattern: None, values: Vec::new() };
            self.push(kind, Some(edit));
        }
    }

    /// Cuts the recording if its allowance is used up. The cut falls between two operations of the
    /// worklist, unless twice the allowance is reached within one.
    fn cut_if_spent(&mut self, event: Event<'_>) {
        let is_between = match event {
            Event::Entered { .. } => self.subjects.is_empty(),
            Event::Visited { .. }
            | Event::Connected { .. }
            | Event::CastRemains { .. }
            | Event::Finished { .. } => true,
            _ => false,
        };
        let (steps, Allowance { steps: most_steps, work }) =
            (self.recording.steps.len(), self.allowance);
        let slack = if is_between { 1 } else { 2 };
        let is_spent = steps >= most_steps * slack || self.listing.rows.work >= work * slack;
        if self.recording.cut_at.is_none() && is_spent && !matches!(event, Event::Finished { .. }) {
            self.recording.cut_at = Some(steps);
            // The operation in progress keeps its steps, so that they still nest properly.
            self.kept = None;
        }
        if is_between && self.recording.cut_at.is_some() && self.drops_steps {
            if let Some((steps, ops)) = self.kept {
                self.recording.steps.truncate(steps);
                self.listing.ops.truncate(ops);
            }
            self.keep_all();
        }
    }

    fn keep_all(&mut self) {
        self.kept = Some((self.recording.steps.len(), self.listing.ops.len()));
    }

    fn list_all(
        &mut self,
        module: &Module,
        names: &Names,
        roots: &[Op],
        subject: Option<Op>,
    ) -> Option<Edit> {
        self.listing.rows.forget_text();
        self.listing.refresh(module, names, roots);
        let mut edit = self.listing.show(module, subject)?;
        if self.recording.cut_at.is_some() {
            edit.created = self.listing.shown_of(&self.created);
            edit.replaced = self.listing.shown_of(&self.replaced);
        }
        Some(edit)
    }

    fn push(&mut self, kind: StepKind, edit: Option<Edit>) {
        let (edit, jump) =
            if self.recording.cut_at.is_some() { (None, edit) } else { (edit, None) };
        let connected = std::mem::take(&mut self.connected);
        self.recording.steps.push(Step { kind, edit, jump, connected });
    }

    pub(super) fn spent(&self) -> Allowance {
        Allowance {
            steps: self.recording.steps.len().min(self.allowance.steps),
            work: self.listing.rows.work.min(self.allowance.work),
        }
    }

    pub(super) fn finish(self) -> Recording {
        Recording {
            changed: self.listing.whole != self.first_listing,
            ops: self.listing.ops.into_values().collect(),
            lines: self.listing.lines,
            ..self.recording
        }
    }
}

fn graph(conversion: &Conversion) -> Graph {
    let graph = conversion.graph();
    let nodes = graph.nodes().map(|node| Node {
        name: node.name.to_owned(),
        marking: node.marking.to_string(),
        dead_end: node.depth.is_none(),
        on_cycle: node.is_on_cycle,
    });
    let edges = graph.edges().map(|(root, pattern, generated)| Edge {
        from: root.name.to_owned(),
        to: generated.name.to_owned(),
        pattern: pattern.name().to_owned(),
        benefit: pattern.current_benefit(),
    });
    Graph { nodes: nodes.collect(), edges: edges.collect() }
}
