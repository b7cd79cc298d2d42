//! Shrinks an input on which the tool shows a fault.

use pebble_ir::{Diagnostic, Module};

use super::case::{self, Case};
use super::edits;
use super::judge::{Fault, Judge, Outcome};

/// How many edits are tried in one run of the tool, if the fault is wrong code.
const EDITS_AT_ONCE: usize = 64;

/// A case that shows a fault, and the module that it was made from.
pub(super) struct Specimen {
    pub module: Module,
    pub case: Case,
    pub outcome: Outcome,
}

impl Specimen {
    /// Returns the size to minimize. Constants count for less than other ops.
    fn size(module: &Module, case: &Case) -> (usize, usize) {
        let weight = |op| if module.definition(op).constant.is_some() { 1 } else { 3 };
        (module.walk(module.root()).map(weight).sum(), case.text.len())
    }

    /// Extracts the function `name` and its dependencies, if the tool still miscompiles them.
    pub fn alone(&self, name: &str, judge: &Judge<'_>) -> Result<Option<Specimen>, Diagnostic> {
        let Some(module) = case::slice(&self.module, name) else { return Ok(None) };
        let Some(case) = self.case_of(&module, judge) else { return Ok(None) };
        let (outcome, _) = judge.one(&case)?;
        Ok(outcome.first_invalid().is_some().then_some(Specimen { module, case, outcome }))
    }

    fn case_of(&self, module: &Module, judge: &Judge<'_>) -> Option<Case> {
        Case::new(module, self.case.is_llvm_ir, judge.validator.environment)
    }

    /// Applies edits that preserve the fault, until none is left or the limit on tool runs is
    /// reached.
    pub fn shrink(mut self, judge: &Judge<'_>) -> Result<Specimen, Diagnostic> {
        let fault = self.outcome.fault();
        // A crash or hang would affect all edits in the same run, and each hang takes the whole
        // timeout.
        let (at_once, mut runs_left) = match fault {
            Some(Fault::WrongCode) => (EDITS_AT_ONCE, 200),
            Some(Fault::Crash) => (1, 300),
            _ => (1, 12),
        };
        let (mut edits, mut next, mut untried) = (edits::all(&self.module), 0, usize::MAX);
        while untried > 0 && runs_left > 0 && !edits.is_empty() {
            untried = untried.min(edits.len());
            let (size, count) = (Specimen::size(&self.module, &self.case), at_once.min(untried));
            let smaller = (next..next + count).filter_map(|position| {
                let module = edits::apply(&self.module, edits[position % edits.len()])?;
                let case = self.case_of(&module, judge)?;
                (Specimen::size(&module, &case) < size).then_some((module, case))
            });
            let (modules, cases): (Vec<_>, Vec<_>) = smaller.unzip();
            runs_left -= usize::from(!cases.is_empty());
            let outcomes = judge.all(&cases)?;
            let tried = modules.into_iter().zip(cases).zip(outcomes);
            let failing = tried.filter(|(_, outcome)| self.is_shown_by(outcome));
            match failing.min_by_key(|((module, case), _)| Specimen::size(module, case)) {
                Some(((module, case), outcome)) => {
                    self = Specimen { module, case, outcome };
                    (edits, untried) = (edits::all(&self.module), usize::MAX);
                }
                None => (next, untried) = ((next + count) % edits.len(), untried - count),
            }
        }
        Ok(self)
    }

    /// Whether `outcome` shows the same fault. Its symptom must be at least as clear, or shrinking
    /// could drift from a new bug to a known one.
    fn is_shown_by(&self, outcome: &Outcome) -> bool {
        outcome.fault() == self.outcome.fault() && outcome.symptom() >= self.outcome.symptom()
    }
}
