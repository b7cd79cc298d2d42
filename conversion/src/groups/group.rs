//! One stage of the work on one group.
//!
//! Stage 0 verifies the group as it was read. Stage `n` checks the symbol uses in the output of the
//! previous stage, runs the `n`th pass, and verifies the result. A final stage only checks symbol
//! uses.

use std::sync::Arc;

use pebble_ir::groups::{OtherGroups, Outline, PostponedUses, VerifiedGroup};
use pebble_ir::{Diagnostic, Module, Name, Op};
use rustc_hash::FxHashSet;

use super::findings::{Fault, Phase, Remarks};
use super::stopwatch::{Activity, Stopwatch};
use crate::{PassRun, Step};

/// What is done to every group.
pub(super) struct Plan {
    pub(super) steps: Vec<Step>,
    pub(super) verifies_input: bool,
    pub(super) verifies_each: bool,
    pub(super) stopwatch: Stopwatch,
}

impl Plan {
    /// Returns whether the output of `stage` is verified.
    pub(super) fn verifies(&self, stage: usize) -> bool {
        match stage {
            0 => self.verifies_input,
            _ => self.verifies_each || stage == self.steps.len(),
        }
    }

    /// Returns whether a group may have symbols that are not in its text when it reaches `stage`.
    pub(super) fn may_add_symbols_before(&self, stage: usize) -> bool {
        self.steps[..stage - 1].iter().any(|step| step.pass().may_add_symbols())
    }

    /// Returns the stage number of a group that has completed all stages.
    pub(super) fn end(&self) -> usize {
        self.steps.len() + 2
    }
}

pub(super) struct Group {
    pub(super) module: Module,
    /// `None` if the module has changed since it was verified.
    verified: Option<VerifiedGroup>,
    symbols: Vec<(Name, Arc<Outline>)>,
    /// The symbol uses whose check the latest stage has postponed to the end of the run.
    pub(super) postponed: PostponedUses,
}

impl Group {
    pub(super) fn new(module: Module) -> Box<Group> {
        Box::new(Group {
            module,
            verified: None,
            symbols: Vec::new(),
            postponed: PostponedUses::default(),
        })
    }

    /// Returns the group's top-level symbols after the latest stage.
    pub(super) fn symbols(&self) -> &[(Name, Arc<Outline>)] {
        &self.symbols
    }

    /// Runs `stage`. `others` returns a view of the other groups for an activity. If the pass
    /// declares symbols, they are returned as a new group.
    pub(super) fn advance(
        &mut self,
        plan: &Plan,
        stage: usize,
        others: impl Fn(Activity) -> Box<dyn OtherGroups>,
        remarks: &mut Remarks,
    ) -> Result<Option<Box<Group>>, Fault> {
        let verifying =
            |work: &mut dyn FnMut() -> _| plan.stopwatch.time(Activity::Verifying, work);
        let Some(index) = stage.checked_sub(1) else {
            if plan.verifies(0) {
                verifying(&mut || self.verify())?;
            }
            self.list_symbols();
            return Ok(None);
        };
        self.module.enter_groups(others(Activity::Verifying));
        if plan.verifies(index) {
            verifying(&mut || self.check_symbols(index == 0))?;
        }
        let Some(step) = plan.steps.get(index) else {
            return self.leave_groups("the verifier").map(|_| None);
        };
        self.module.enter_groups(others(Activity::Running(index)));
        let revision = self.module.revision();
        let result = plan.stopwatch.time(Activity::Running(index), || self.run(step, remarks));
        let has_changed = self.module.revision() != revision;
        let last_declared = self.leave_groups(&format!("--{}", step.name()))?;
        // Report a violation of function scope first, since it may be why the pass failed.
        result?;
        if has_changed {
            self.verified = None;
            self.check_for_new_symbols(step)?;
        }
        if plan.verifies(stage) || last_declared.is_some() {
            verifying(&mut || self.verify())?;
        }
        let declared = last_declared.map(|last| self.split_off_front(last)).transpose()?;
        if has_changed {
            self.list_symbols();
        }
        Ok(declared)
    }

    fn verify(&mut self) -> Result<(), Fault> {
        if self.verified.is_none() {
            let verified = VerifiedGroup::new(&self.module);
            self.verified = Some(verified.map_err(|error| Fault::new(Phase::Structure, error))?);
        }
        Ok(())
    }

    fn check_symbols(&mut self, is_input: bool) -> Result<(), Fault> {
        let verified = self.verified.as_ref().expect("the stage before has verified the group");
        let tables = verified.tables(&self.module);
        let tables = tables.map_err(|error| Fault::new(Phase::NestedTables, error))?;
        // Checks of the input are never postponed, so that no pass runs on invalid input.
        let postponed = (!is_input).then_some(&mut self.postponed);
        let checked = verified.check_uses(&mut self.module, tables, postponed);
        checked.map_err(|error| Fault::new(Phase::SymbolUses, error))
    }

    fn run(&mut self, step: &Step, remarks: &mut Remarks) -> Result<(), Fault> {
        let mut run = PassRun::default();
        let result = step.run(&mut self.module, &mut run);
        self.module.replace_provisional_names();
        *remarks = Remarks { diagnostics: run.diagnostics, output: run.output };
        result.map_err(|errors| {
            let conversion =
                run.failed_conversion.filter(|it| it.diagnostics(&self.module) == errors);
            Fault { phase: Phase::Pass, errors, conversion }
        })
    }

    fn leave_groups(&mut self, culprit: &str) -> Result<Option<Op>, Fault> {
        self.module.leave_groups().map_err(|breach| {
            let message =
                format!("{culprit} is declared to work within functions, but it {breach}");
            let error = Diagnostic::error(self.module.location(self.module.root()), message);
            let advice = "remove `function_scoped` from the pass, pattern or dialect that does so";
            Fault::new(Phase::Pass, error.note(advice))
        })
    }

    fn check_for_new_symbols(&self, step: &Step) -> Result<(), Fault> {
        if step.pass().may_add_symbols() {
            return Ok(());
        }
        let (module, old) =
            (&self.module, FxHashSet::from_iter(self.symbols.iter().map(|it| it.0)));
        let mut names = module.ops(module.body()).filter_map(|op| module.symbol_name(op));
        let Some(new) = names.find(|name| !old.contains(name)) else { return Ok(()) };
        let (pass, new) = (step.name(), module.text(new));
        let message = format!("--{pass} is declared to add no symbols, but it added @{new}");
        Err(Fault::new(Phase::Pass, Diagnostic::error(module.location(module.root()), message)))
    }

    fn split_off_front(&mut self, last: Op) -> Result<Box<Group>, Fault> {
        let mut front = Group::new(self.module.split_off_front(last));
        if let Some(verified) = &mut self.verified {
            verified.forget_erased(&self.module);
        }
        front.verify()?;
        front.list_symbols();
        Ok(front)
    }

    fn list_symbols(&mut self) {
        let module = &self.module;
        let symbol = |op| Some((module.symbol_name(op)?, Arc::new(Outline::of(module, op))));
        self.symbols = module.ops(module.body()).filter_map(symbol).collect();
    }
}
