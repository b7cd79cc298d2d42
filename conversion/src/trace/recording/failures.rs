//! The failures of a recording, each with the step that shows it.

use pebble_ir::builtin::UnrealizedCast;
use pebble_ir::{Diagnostic, Module, Op, OpKind, Traits};

use super::OpenRecording;
use crate::failure::MOST_EXPLAINED;
use crate::trace::document::Failure;
use crate::trace::names::Names;
use crate::{Event, LiveCast};

/// A cast that remains, which may turn out to fail the conversion.
pub(super) struct SeenCast {
    cast: LiveCast,
    function: Option<String>,
    step: usize,
}

impl OpenRecording {
    /// Must be called on each event before the event becomes a step.
    pub(super) fn note_failures(
        &mut self,
        module: &Module,
        event: Event<'_>,
        names: &Names,
        roots: &[Op],
    ) {
        let steps = self.recording.steps.len();
        match event {
            Event::Failed { op, failure: cause } => {
                let first = self.given.filter(|given| given.0 == op).map(|given| given.1);
                if let (Some(first), Some(cut)) = (first, self.recording.cut_at) {
                    // The attempts on `op` were undone, so the current IR is the IR from before
                    // them.
                    self.recording.steps[first.max(cut).min(steps - 1)].jump =
                        self.list_all(module, names, roots, Some(op));
                    self.keep_all();
                }
                self.recording.failures.push(Failure {
                    op: Some(module.op_name_text(cause.name).to_owned()),
                    function: function_of(module, op),
                    step: first.map(|_| steps - 1),
                    ..failure(module, &cause.diagnostic(module))
                });
            }
            Event::CastRemains { op, cast } if self.casts.len() < MOST_EXPLAINED => {
                let function = function_of(module, op);
                self.casts.push(SeenCast { cast: cast.clone(), function, step: steps });
            }
            Event::Reported { error } => {
                for cast in &error.live_casts {
                    let seen = self.casts.iter().position(|seen| seen.cast == *cast);
                    let seen = seen.map(|place| self.casts.remove(place));
                    self.recording.failures.push(Failure {
                        op: Some(UnrealizedCast::NAME.to_owned()),
                        step: seen.as_ref().map(|seen| seen.step),
                        function: seen.and_then(|seen| seen.function),
                        ..failure(module, &cast.diagnostic(module))
                    });
                }
                self.fail(module, &error.faults);
                self.recording.omitted = error.omitted;
            }
            _ => {}
        }
    }

    /// Returns whether the next step shows a remaining cast that a failure may refer to.
    pub(super) fn is_new_cast(&self) -> bool {
        self.casts.last().is_some_and(|seen| seen.step == self.recording.steps.len())
    }

    pub(in crate::trace) fn fail(&mut self, module: &Module, errors: &[Diagnostic]) {
        for error in errors {
            let cause =
                module.walk(module.root()).find(|&op| module.location(op) == error.location);
            let function = cause.and_then(|op| function_of(module, op));
            self.recording.failures.push(Failure { function, ..failure(module, error) });
        }
    }

    pub(in crate::trace) fn has_failures(&self) -> bool {
        !self.recording.failures.is_empty()
    }
}

fn failure(module: &Module, error: &Diagnostic) -> Failure {
    let at = module.file_position(error.location).filter(|at| at.line > 0);
    let explanations = error.notes.iter().filter(|(location, _)| location.is_none());
    Failure {
        op: None,
        function: None,
        at: at.map(|at| format!("{}:{}:{}", module.text(at.file), at.line, at.column)),
        message: error.message.clone(),
        notes: explanations.map(|(_, note)| note.clone()).collect(),
        step: None,
    }
}

/// Returns the name of `op` if it is a function, or else of the function that contains it.
fn function_of(module: &Module, op: Op) -> Option<String> {
    let mut outward =
        module.is_live(op).then(|| std::iter::once(op).chain(module.ancestors(op)))?;
    let function = outward.find(|&op| module.has_traits(op, Traits::FUNCTION))?;
    Some(module.text(module.symbol_name(function)?).into())
}
