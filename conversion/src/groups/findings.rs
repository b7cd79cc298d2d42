//! Merges the diagnostics and output of all groups into those of a run on the whole module.

use std::collections::BTreeMap;
use std::time::Duration;

use pebble_ir::groups::{Groups, Position};
use pebble_ir::{Diagnostic, Location};

use super::Activity;
use super::schedule::Task;
use crate::ConversionError;

/// The result of a run on groups, apart from the finished groups themselves.
pub struct Outcome {
    /// The error, if there is one.
    pub result: Result<(), RunError>,
    /// The warnings and remarks of the passes.
    pub remarks: Vec<Diagnostic>,
    /// The text that the passes wrote for the user.
    pub output: String,
    /// The source of the groups.
    pub groups: Groups,
    /// The time of each activity, summed over all threads, if timing was requested.
    pub times: Vec<(Activity, Duration)>,
}

/// Why a run on groups has failed.
pub enum RunError {
    /// The input is invalid, or a pass has failed.
    Failed(Vec<Diagnostic>),
    /// The module is invalid after the pass at this index.
    InvalidAfter(usize, Diagnostic),
}

/// The parts of a stage that can fail, in the order in which they run on a whole module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Phase {
    Parsing,
    /// This phase and the next finish verifying the output of the previous stage.
    NestedTables,
    SymbolUses,
    Pass,
    Structure,
    Redefinitions,
}

pub(super) struct Fault {
    pub(super) phase: Phase,
    pub(super) errors: Vec<Diagnostic>,
    /// The error from which `errors` were made, if a conversion failed.
    pub(super) conversion: Option<Box<ConversionError>>,
}

impl Fault {
    pub(super) fn new(phase: Phase, error: Diagnostic) -> Fault {
        Fault { phase, errors: vec![error], conversion: None }
    }
}

/// The diagnostics and output of one pass on one group.
#[derive(Default)]
pub(super) struct Remarks {
    pub(super) diagnostics: Vec<Diagnostic>,
    pub(super) output: String,
}

#[derive(Default)]
pub(super) struct Findings {
    faults: BTreeMap<(usize, Phase, Position), Fault>,
    remarks: BTreeMap<Task, Remarks>,
}

impl Findings {
    pub(super) fn add_fault(&mut self, task: Task, fault: Fault) {
        self.faults.insert((task.stage, fault.phase, task.position), fault);
    }

    pub(super) fn add_remarks(&mut self, task: Task, remarks: Remarks) {
        if !remarks.diagnostics.is_empty() || !remarks.output.is_empty() {
            self.remarks.insert(task, remarks);
        }
    }

    /// Keeps the fault that a run on the whole module would find first, and the remarks before it.
    pub(super) fn conclude(self, groups: Groups, times: Vec<(Activity, Duration)>) -> Outcome {
        let frame = groups.frame();
        let first = self.faults.keys().next().copied();
        let is_reached =
            |task: &Task| first.is_none_or(|it| (task.stage, Phase::Pass, task.position) <= it);
        let reached = self.remarks.into_iter().filter(|(task, _)| is_reached(task));
        let Remarks { diagnostics, output } = concatenate(reached, frame.location(frame.root()));
        let mut faults = self.faults.into_iter();
        let result = faults.next().map_or(Ok(()), |((stage, phase, _), mut fault)| {
            if let Some(mut error) = fault.conversion {
                let rivals = faults.take_while(|(key, _)| (key.0, key.1) == (stage, phase));
                rivals.filter_map(|(_, it)| it.conversion).for_each(|later| error.append(*later));
                return Err(RunError::Failed(error.diagnostics(&frame)));
            }
            let blamed = match phase {
                Phase::Parsing | Phase::Pass => None,
                Phase::NestedTables | Phase::SymbolUses => stage.checked_sub(2),
                Phase::Structure | Phase::Redefinitions => stage.checked_sub(1),
            };
            Err(match blamed {
                Some(step) => RunError::InvalidAfter(step, fault.errors.remove(0)),
                None => RunError::Failed(fault.errors),
            })
        });
        Outcome { result, remarks: diagnostics, output, groups, times }
    }
}

/// Joins the remarks of all tasks. Every group has a copy of the `root` operation, so a pass's
/// diagnostics about it are kept only from the first group that reports any.
fn concatenate(parts: impl Iterator<Item = (Task, Remarks)>, root: Location) -> Remarks {
    let (mut all, mut stage_heard_on_root) = (Remarks::default(), None);
    for (task, Remarks { mut diagnostics, output }) in parts {
        if diagnostics.iter().any(|it| it.location == root)
            && stage_heard_on_root.replace(task.stage) == Some(task.stage)
        {
            diagnostics.retain(|it| it.location != root);
        }
        all.diagnostics.append(&mut diagnostics);
        all.output.push_str(&output);
    }
    all
}
