//! Turning events into the steps of a [`Document`].

use pebble_ir::{Module, Op};

use super::document::{Document, Edge, Graph, Node, OpId, Recording, Step, StepKind};
use super::listing::Listing;
use crate::{Conversion, Event, Pattern};

/// This many steps of a trace come with the IR. Listing it is what takes time and space.
pub(super) const MOST_LISTED_STEPS: usize = 5000;

pub(super) struct Recorder {
    most_steps: usize,
    /// The steps so far, over all conversions.
    step_count: usize,
    done: Vec<Recording>,
    current: Option<Current>,
}

struct Current {
    recording: Recording,
    listing: Listing,
    /// What each attempt under way has changed in place.
    modified: Vec<Vec<Op>>,
}

impl Recorder {
    pub(super) fn new(most_steps: usize) -> Recorder {
        Recorder { most_steps, step_count: 0, done: Vec::new(), current: None }
    }

    /// The listing shows `functions`, or else the whole module.
    pub(super) fn record(&mut self, module: &Module, event: Event<'_>, functions: Option<&[Op]>) {
        if let Event::Started { conversion, worklist } = event
            && self.step_count < self.most_steps
        {
            self.close();
            let worklist = &worklist[..worklist.len().min(self.most_steps)];
            self.current = Some(Current::new(module, conversion, worklist));
        }
        let Some(current) = &mut self.current else { return };
        self.step_count += 1;
        let is_listed = self.step_count <= MOST_LISTED_STEPS;
        if !is_listed {
            current.recording.cut_at.get_or_insert(current.recording.steps.len());
        }
        if self.step_count > self.most_steps {
            return;
        }
        let may_change = !matches!(
            event,
            Event::Entered { .. }
                | Event::Trying { .. }
                | Event::Committed
                | Event::Left { .. }
                | Event::Refused { rolled_back: false, .. }
        );
        let kind = current.describe(module, event);
        let edit = (is_listed && may_change)
            .then(|| current.listing.update(module, functions.unwrap_or(&[module.root()])));
        current.recording.steps.push(Step { kind, edit: edit.flatten() });
    }

    fn close(&mut self) {
        if let Some(Current { recording, listing, .. }) = self.current.take() {
            self.done.push(Recording {
                ops: listing.ops,
                lines: listing.lines.into_iter().collect(),
                ..recording
            });
        }
    }

    pub(super) fn finish(mut self) -> Document {
        self.close();
        Document::new(self.done)
    }
}

impl Current {
    fn new(module: &Module, conversion: &Conversion, worklist: &[Op]) -> Current {
        let mut listing = Listing::new(module, &conversion.target);
        let recording = Recording {
            mode: conversion.mode.to_string(),
            worklist: worklist.iter().map(|&op| listing.id(module, op)).collect(),
            ops: Vec::new(),
            lines: Vec::new(),
            steps: Vec::new(),
            graph: graph(conversion),
            cut_at: None,
        };
        Current { recording, listing, modified: Vec::new() }
    }

    fn describe(&mut self, module: &Module, event: Event<'_>) -> StepKind {
        match event {
            Event::Started { .. } => StepKind::Started,
            Event::Entered { op, legality } => StepKind::Entered {
                op: self.listing.id(module, op),
                legality: legality.to_string(),
            },
            Event::Trying { pattern } => {
                self.modified.push(Vec::new());
                StepKind::Trying {
                    pattern: pattern.map(|pattern| pattern.name().to_owned()),
                    benefit: pattern.map(Pattern::current_benefit),
                }
            }
            Event::Rewrote { created, modified, replaced } => {
                self.modified.last_mut().into_iter().for_each(|attempt| attempt.extend(modified));
                self.ask_again(modified);
                let [created, modified, replaced] =
                    [created, modified, replaced].map(|ops| self.ids(module, ops));
                StepKind::Rewrote { created, modified, replaced }
            }
            Event::Committed => {
                if let (Some(inner), Some(outer)) = (self.modified.pop(), self.modified.last_mut())
                {
                    outer.extend(inner);
                }
                StepKind::Committed
            }
            Event::Refused { refusal, rolled_back } => {
                let undone = self.modified.pop().unwrap_or_default();
                self.ask_again(&undone);
                StepKind::Refused { reason: refusal.summary(module), rolled_back }
            }
            Event::Left { legalized } => StepKind::Left { legalized },
            Event::CastRemains { op, cast } => StepKind::CastRemains {
                op: self.listing.id(module, op),
                reason: cast.explain(module),
            },
            Event::Finished { succeeded, restored } => {
                self.listing.legalities.clear();
                StepKind::Finished { succeeded, restored }
            }
        }
    }

    fn ids(&mut self, module: &Module, ops: &[Op]) -> Vec<OpId> {
        ops.iter()
            .filter(|&&op| module.is_live(op))
            .map(|&op| self.listing.id(module, op))
            .collect()
    }

    fn ask_again(&mut self, changed: &[Op]) {
        for op in changed {
            self.listing.legalities.remove(op);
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
