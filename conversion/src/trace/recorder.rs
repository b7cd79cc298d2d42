//! Divides events into the recordings of a [`Document`]: one for each conversion, and one for each
//! part of a pass outside its conversions.

use pebble_ir::{Module, Op};

use super::document::{Document, Recording};
use super::names::Names;
use super::recording::{Allowance, OpenRecording};
use crate::{Conversion, Event};

pub(super) struct Recorder {
    pub errors: Vec<String>,
    /// Whether steps without an IR listing are dropped.
    drops_steps: bool,
    left: Allowance,
    names: Names,
    done: Vec<Recording>,
    current: Option<OpenRecording>,
    pass: Option<OpenPass>,
}

struct OpenPass {
    name: String,
    /// The number of recordings before the pass began.
    first: usize,
    /// The module's revision when the pass began, and when its last conversion ended.
    revisions: [u64; 2],
}

impl Recorder {
    pub(super) fn new(drops_steps: bool) -> Recorder {
        let (errors, left, names, done, current, pass) = Default::default();
        Recorder { errors, drops_steps, left, names, done, current, pass }
    }

    /// Records `event`, with a listing of `roots`.
    pub(super) fn record(&mut self, module: &Module, event: Event<'_>, roots: &[Op]) {
        self.names.follow(module, event, roots);
        match event {
            Event::PassStarted { name } => {
                let (first, revisions) = (self.done.len(), [module.revision(); 2]);
                self.pass = Some(OpenPass { name: name.to_owned(), first, revisions });
                self.open(module, None, roots);
            }
            Event::Started { conversion, worklist } => {
                self.end_interlude(module, roots, true);
                self.open(module, Some((conversion, worklist)), roots);
            }
            Event::Finished { .. } => {
                self.forward(module, event, roots);
                self.close();
                if let Some(pass) = &mut self.pass {
                    pass.revisions[1] = module.revision();
                    self.open(module, None, roots);
                }
            }
            Event::PassFinished { errors } => {
                let own = &self.done[self.pass.as_ref().map_or(0, |pass| pass.first)..];
                let is_explained = errors.is_empty() || own.iter().any(|it| !it.succeeded);
                let may_be_left_out = !own.is_empty() && is_explained;
                if let Some(current) = self.current.as_mut().filter(|_| !is_explained) {
                    current.fail(module, errors);
                }
                self.end_interlude(module, roots, may_be_left_out);
                self.pass = None;
            }
            _ => self.forward(module, event, roots),
        }
    }

    fn forward(&mut self, module: &Module, event: Event<'_>, roots: &[Op]) {
        if let Some(current) = &mut self.current {
            current.record(module, event, &self.names, roots);
        }
    }

    fn open(&mut self, module: &Module, conversion: Option<(&Conversion, &[Op])>, roots: &[Op]) {
        // Allow half of the remaining budget, so that some is left for later passes.
        let mut current =
            OpenRecording::new(module, conversion, self.left.half(), self.drops_steps);
        current.start(module, &self.names, roots);
        self.current = Some(current);
    }

    /// Ends the recording of what a pass has done outside its conversions.
    fn end_interlude(&mut self, module: &Module, roots: &[Op], may_be_left_out: bool) {
        // If a pass converted a copy of the module, the module still has its initial revision.
        let is_idle = self.pass.as_ref().is_none_or(|it| it.revisions.contains(&module.revision()));
        let Some(current) = &mut self.current else { return };
        if may_be_left_out && is_idle {
            self.current = None;
        } else {
            let succeeded = !current.has_failures();
            current.record(
                module,
                Event::Finished { succeeded, restored: false },
                &self.names,
                roots,
            );
            self.close();
        }
    }

    fn close(&mut self) {
        if let Some(current) = self.current.take() {
            self.left.take(current.spent());
            let (order, pass) = (self.done.len(), self.pass.as_ref().map(|pass| pass.name.clone()));
            self.done.push(Recording { order, pass, ..current.finish() });
        }
    }

    pub(super) fn finish(mut self) -> Document {
        self.close();
        Document::new(self.done, self.errors)
    }
}
