//! Translates each event into a step.

use pebble_ir::{Module, Op};

use super::{Attempt, OpenRecording};
use crate::trace::document::{OpId, StepKind};
use crate::trace::names::Names;
use crate::{Event, Pattern, Simplification};

impl OpenRecording {
    /// Returns the step for `event`, or `None` if the event has no step of its own.
    pub(super) fn describe(
        &mut self,
        module: &Module,
        event: Event<'_>,
        names: &Names,
    ) -> Option<StepKind> {
        Some(match event {
            Event::Entered { op, legality } => {
                if self.subjects.is_empty() {
                    self.given = Some((op, self.recording.steps.len()));
                    self.listing.rows.untouch();
                }
                self.subjects.push(op);
                if !legality.is_legal() {
                    self.listing.rows.touch(module, op);
                    self.listing.rows.keep_heading(module, names, op);
                }
                StepKind::Entered {
                    op: self.listing.id(module, op),
                    legality: legality.to_string(),
                }
            }
            Event::Trying { pattern } => {
                self.attempts.push(Attempt::default());
                StepKind::Trying {
                    pattern: pattern.map(|pattern| pattern.name().to_owned()),
                    benefit: pattern.map(Pattern::current_benefit),
                }
            }
            Event::Rewrote { created, modified, replaced } => {
                if let Some(attempt) = self.attempts.last_mut() {
                    attempt.modified.extend(modified);
                    attempt.replaced.extend(replaced);
                }
                self.created.extend(created);
                self.listing.rows.ask_again(modified);
                let [created, modified, replaced] =
                    [created, modified, replaced].map(|ops| self.ids(module, ops));
                StepKind::Rewrote {
                    created,
                    modified,
                    replaced,
                    values: names.substitutions(module),
                }
            }
            Event::Committed => {
                let inner = self.attempts.pop().unwrap_or_default();
                match self.attempts.last_mut() {
                    Some(outer) => {
                        outer.modified.extend(inner.modified);
                        outer.replaced.extend(inner.replaced);
                    }
                    None => self.replaced.extend(inner.replaced),
                }
                StepKind::Committed
            }
            Event::Refused { refusal, rolled_back } => {
                self.listing.rows.ask_again(&self.attempts.pop().unwrap_or_default().modified);
                StepKind::Refused { reason: refusal.summary(module), rolled_back }
            }
            Event::Left { legalized } => {
                StepKind::Left { legalized, untried: std::mem::take(&mut self.untried) }
            }
            Event::CastRemains { op, cast } => StepKind::CastRemains {
                op: self.listing.id(module, op),
                reason: cast.explain(module),
            },
            Event::Simplified { by, .. } => self.describe_simplification(module, by, names),
            Event::Finished { succeeded, restored } => {
                self.recording.succeeded = succeeded;
                StepKind::Finished { succeeded, restored }
            }
            _ => {
                self.remember(module, event);
                return None;
            }
        })
    }

    fn describe_simplification(
        &mut self,
        module: &Module,
        by: Simplification<'_>,
        names: &Names,
    ) -> StepKind {
        let (by, pattern, op) = match by {
            Simplification::Fold => ("fold", None, self.visited),
            Simplification::Pattern(it) => ("pattern", Some(it.name().to_owned()), self.visited),
            Simplification::Unused => ("unused", None, self.visited),
            Simplification::Constant => ("constant", None, self.visited),
            Simplification::Constants => ("constants", None, None),
            Simplification::Regions => ("regions", None, None),
        };
        let values = op.map_or(Vec::new(), |_| names.substitutions(module));
        StepKind::Simplified { op, by, pattern, values }
    }

    fn remember(&mut self, module: &Module, event: Event<'_>) {
        match event {
            Event::Untried { patterns } => {
                self.untried = patterns.iter().map(|it| it.name().to_owned()).collect()
            }
            Event::Connected { created } => {
                self.connected = self.ids(module, created);
                self.keep_all();
            }
            Event::Visited { op } if self.recording.cut_at.is_none() || !self.drops_steps => {
                self.listing.rows.untouch();
                self.listing.rows.touch(module, op);
                self.subjects = vec![op];
                self.visited = Some(self.listing.id(module, op));
                if self.listing.is_partial() {
                    self.listing.aim_at(Some(op));
                }
            }
            _ => {}
        }
    }

    /// Returns the ids of the live operations in `ops`, and marks them as touched by the step.
    fn ids(&mut self, module: &Module, ops: &[Op]) -> Vec<OpId> {
        let id = |&op: &Op| {
            self.listing.rows.touch(module, op);
            self.listing.id(module, op)
        };
        ops.iter().filter(|&&op| module.is_live(op)).map(id).collect()
    }
}
