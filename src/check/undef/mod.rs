//! Checks a pair of `llvm.func`s again, with one argument `undef`.
//!
//! `undef` may be a different value at each use, and a branch on it is undefined behavior. So a target
//! can be right on every value and on poison, and still be wrong. The engines have no `undef` input.
//! Instead, [`dependence`] finds the arguments at risk, and [`separate`] rewrites both functions so that
//! the engines can decide the case.

mod dependence;
mod separate;

use std::collections::HashSet;
use std::time::Duration;

use dependence::Analysis;
use pebble_dialects::llvm;
use pebble_ir::meaning::Environment;
use pebble_ir::{Block, Module, Op};
use pebble_refine::smt::Solver;
use pebble_refine::{Budget, Pair, Routine, Validation, Verdict};

/// The queries are quantified, and one that is not answered soon is seldom answered at all.
const LONGEST_QUERY: Duration = Duration::from_secs(3);
/// The steps that one argument may take without a solver.
const WORK: u64 = 20_000_000;

/// Rechecks functions of a source module against functions of a target module.
pub(super) struct UndefCheck<'a> {
    analyses: [Analysis<'a>; 2],
    /// Copies of both modules, made when first needed. Each edit to them is rolled back.
    scratch: Option<[Module; 2]>,
    environment: Environment,
    solver: Option<Solver>,
}

impl<'a> UndefCheck<'a> {
    pub fn new(
        modules: [&'a Module; 2],
        environment: Environment,
        mut solver: Option<Solver>,
    ) -> UndefCheck<'a> {
        solver.iter_mut().for_each(|it| it.timeout = it.timeout.min(LONGEST_QUERY));
        UndefCheck { analyses: modules.map(Analysis::new), scratch: None, environment, solver }
    }

    /// Replaces each valid verdict of `validation` that an `undef` argument changes.
    pub fn revise(&mut self, validation: &mut Validation) {
        for (name, verdict) in validation.functions.iter_mut().filter(|it| it.1.is_valid()) {
            if let [Some(source), Some(target)] = self.analyses.each_ref().map(|it| it.find(name))
                && let Some(objection) = self.objection([source, target])
            {
                *verdict = objection;
            }
        }
    }

    /// Returns the verdict that replaces a valid one on `functions`, if an `undef` argument changes it.
    pub fn objection(&mut self, functions: [Op; 2]) -> Option<Verdict> {
        let modules = self.analyses.each_ref().map(Analysis::module);
        let entry = |side: usize| {
            modules[side].child_blocks(modules[side].cast::<llvm::Func>(functions[side])?).next()
        };
        let (source_entry, target_entry) = (entry(0)?, entry(1)?);
        if !modules[0].argument_types(source_entry).eq(modules[1].argument_types(target_entry)) {
            return None;
        }
        let mut unknown = None;
        for index in 0..modules[0].arguments(source_entry).len() {
            if is_noundef(modules[0], functions[0], "arg_attrs", index) {
                continue;
            }
            let [source, target] =
                [0, 1].map(|side| self.analyses[side].dependence(functions[side], index));
            let risk = target.risk_beyond(&source);
            if risk.is_none() && target.reads <= 1 {
                continue;
            }
            let verdict = self.decide(functions, index);
            match verdict {
                Some(invalid @ Verdict::Invalid(_)) => return Some(invalid),
                // The rewritten functions return one value of an `undef`, just as a `freeze` would.
                Some(verdict) if verdict.is_valid() && !target.drops_freeze_of(&source) => {}
                _ => unknown = unknown.or(risk.map(|risk| (index, risk))),
            }
        }
        let (index, risk) = unknown?;
        let source = Routine::new(modules[0], functions[0], self.environment).ok()?;
        let name = source.param_name(index);
        Some(Verdict::Unknown(format!("{name} may be undef, and the target {risk}")))
    }

    /// Returns the verdict with argument `index` `undef`, if the rewritten functions justify one.
    fn decide(&mut self, functions: [Op; 2], index: usize) -> Option<Verdict> {
        let copies = || self.analyses.each_ref().map(|it| it.module().clone());
        let modules = self.scratch.get_or_insert_with(copies);
        let [source, target] = [0, 1].map(|side| {
            let module = &mut modules[side];
            let snapshot = module.snapshot();
            let model = separate::uses(module, functions[side], index).and_then(|is_exact| {
                Some((Routine::new(module, functions[side], self.environment).ok()?, is_exact))
            });
            module.rollback(snapshot);
            model
        });
        let ((source, source_is_exact), (target, target_is_exact)) = (source?, target?);
        (source_is_exact || target_is_exact).then_some(())?;
        let pair = Pair::new(&source, &target).ok()?;
        let verdict = match &self.solver {
            Some(solver) => solver.prove(&pair),
            None => pair.enumerate(&Budget::work(WORK)).ok()?,
        };
        // An inexact function lacks some outcomes. A proof needs all of the target's, and a
        // counterexample all of the source's.
        match verdict {
            Verdict::Invalid(mut found) if source_is_exact => {
                found.show_as_undef(&source, index);
                Some(Verdict::Invalid(found))
            }
            verdict => (verdict.is_valid() && target_is_exact).then_some(verdict),
        }
    }
}

/// Whether entry `index` of the attribute list called `list` makes `undef` undefined behavior.
fn is_noundef(module: &Module, op: Op, list: &str, index: usize) -> bool {
    ["llvm.noundef", "llvm.dereferenceable", "llvm.dereferenceable_or_null"]
        .iter()
        .any(|name| has_attribute(module, op, list, index, name))
}

/// Whether entry `index` of the attribute list called `list` has the attribute `name`.
fn has_attribute(module: &Module, op: Op, list: &str, index: usize, name: &str) -> bool {
    let entry = module.attr(op, list).and_then(|all| module.as_array(all)?.get(index));
    entry.is_some_and(|&entry| module.dictionary_entry(entry, name).is_some())
}

/// The reachable blocks of a function.
struct Flow {
    postorder: Vec<Block>,
    has_loop: bool,
}

impl Flow {
    fn of(module: &Module, entry: Block) -> Flow {
        let mut flow = Flow { postorder: Vec::new(), has_loop: false };
        let (mut seen, mut finished) = (HashSet::from([entry]), HashSet::new());
        let mut path = vec![(entry, module.block_successors(entry).iter())];
        while let Some((block, successors)) = path.last_mut() {
            match successors.next() {
                Some(&next) if seen.insert(next) => {
                    path.push((next, module.block_successors(next).iter()))
                }
                Some(next) => flow.has_loop |= !finished.contains(next),
                None => {
                    finished.insert(*block);
                    flow.postorder.push(*block);
                    path.pop();
                }
            }
        }
        flow
    }
}
