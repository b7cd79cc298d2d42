//! Checks refinement on one input, using the scalar engine.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::{Budget, Counterexample, Pair, Reason, Verdict, Witness};
use crate::domain::Decisions;
use crate::outcome::{Footnotes, UNDEF_IS_OBSERVED};
use crate::scalar::{Machine, STEPS_PER_RUN};
use crate::scene::Scene;
use crate::{Datum, End, Limits, Outcome};

/// The step limit for one input, as a multiple of the step limit for one run.
const LONGEST_RUNS_PER_INPUT: u64 = 8;
/// What comparing two outcomes costs. A search through only a few is not counted.
const STEPS_PER_COMPARISON: u64 = 20;
const FEW_OUTCOMES: usize = 1024;

pub(crate) const NO_RUN_ENDS: &str = "no run ends";
pub(crate) const TOO_MANY_CHOICES: &str =
    "the source has too many nondeterministic choices to try them all";

/// The result of checking one input.
#[derive(Debug)]
pub(crate) enum Finding {
    Holds,
    /// Refinement holds for the choices and external call results that were tried, but not all
    /// were.
    Partial,
    Bounded(String),
    Unknown(String),
    Fails(Box<Counterexample>),
}

impl Finding {
    pub fn weight(&self) -> u8 {
        match self {
            Finding::Holds => 0,
            Finding::Bounded(_) => 1,
            Finding::Partial => 2,
            Finding::Unknown(_) => 3,
            Finding::Fails(_) => 4,
        }
    }

    /// Keeps the worse of two findings, or the earlier one if they are equally bad.
    pub fn add(&mut self, later: Finding) {
        if later.weight() > self.weight() {
            *self = later;
        }
    }

    pub fn fails(&self) -> bool {
        matches!(self, Finding::Fails(_))
    }

    /// Returns the verdict, given that this is the worst finding among `inputs` inputs.
    pub fn verdict(self, inputs: u64, has_ended: bool) -> Verdict {
        match self {
            Finding::Bounded(why) if !has_ended => {
                Verdict::Unknown(format!("{NO_RUN_ENDS}: {why}"))
            }
            Finding::Holds => Verdict::Exhaustive { inputs },
            Finding::Partial => Verdict::Sampled { inputs },
            Finding::Bounded(why) => Verdict::Bounded(why),
            Finding::Unknown(why) => Verdict::Unknown(why),
            Finding::Fails(counterexample) => Verdict::Invalid(counterexample),
        }
    }

    /// Returns why a check cannot rely on `outcome`, or `None` if it can.
    fn against(outcome: &Outcome) -> Option<Finding> {
        match (&outcome.end, outcome.doubt) {
            (End::Unsupported(stop), _) => Some(Finding::Unknown(stop.why.clone())),
            (_, Some(why)) => Some(Finding::Unknown(why.to_owned())),
            (End::Limit(stop), _) => Some(Finding::Bounded(stop.why.clone())),
            _ => None,
        }
    }
}

/// The source's outcomes on the current input. They are enumerated lazily, until one allows the
/// target's outcome.
#[derive(Default)]
struct Allowed {
    /// The outcomes that allow only themselves.
    exact: IndexSet<Outcome, FxBuildHasher>,
    /// The first outcome, and those that allow others too.
    loose: IndexSet<Outcome, FxBuildHasher>,
    /// Whether one has undefined behavior before any event, and so allows everything.
    undefined: bool,
    /// Why some outcome could not be recorded, if that happened.
    gap: Option<Finding>,
    has_more: bool,
    runs: u64,
}

impl Allowed {
    fn add(&mut self, outcome: Outcome) {
        self.runs += 1;
        if outcome.footnotes.is_void {
            return;
        }
        if let Some(gap) = Finding::against(&outcome) {
            self.gap.get_or_insert(Finding::Holds).add(gap);
        } else if outcome.events_before_undefined() == Some(&[]) {
            self.undefined = true;
        } else if self.loose.is_empty() || !outcome.is_exact() {
            self.loose.insert(outcome);
        } else {
            self.exact.insert(outcome);
        }
    }

    fn includes(&self, target: &Outcome) -> bool {
        self.exact.contains(target) || self.loose.iter().any(|source| source.allows(target))
    }
}

pub(crate) struct Judge<'a> {
    pair: &'a Pair<'a>,
    budget: Budget,
    /// The most runs of the target on one input.
    pub target_runs: u64,
    source: Machine<'a>,
    target: Machine<'a>,
    answers: Decisions,
    allowed: Allowed,
    /// The steps of all runs so far.
    pub spent: u64,
    /// The value of `spent` at which the current input is given up.
    deadline: u64,
    runs_left: u64,
    /// Whether a solver has shown that none of the source's untried choices matches the target.
    vouched: bool,
    /// Whether the runs on the current input cover only part of what an opaque op or a flag allows.
    is_partial: bool,
    /// Whether the runs finished, without being cut off, on at least one input.
    pub has_ended: bool,
}

impl<'a> Judge<'a> {
    pub fn new(pair: &'a Pair<'a>, budget: &Budget) -> Judge<'a> {
        let limits = Limits::steps(budget.steps);
        let mut source = Machine::checking(pair.source(), limits);
        source.may_run_out = pair.source().may_run_out();
        Judge {
            pair,
            budget: *budget,
            target_runs: budget.runs,
            source,
            target: Machine::checking(pair.target(), limits),
            answers: Decisions::default(),
            allowed: Allowed::default(),
            spent: 0,
            deadline: 0,
            runs_left: 0,
            vouched: false,
            is_partial: false,
            has_ended: false,
        }
    }

    pub fn input(&mut self, arguments: &[Datum]) -> Finding {
        let mut worst = Finding::Holds;
        for is_scarce in [false, true].into_iter().take(1 + usize::from(self.source.may_run_out)) {
            self.answers.reset();
            self.set_scarce(is_scarce);
            worst.add(self.over_all_answers(arguments, &[]));
            if worst.fails() {
                break;
            }
        }
        worst
    }

    /// An allocation in the source may always fail. One in the target may fail only if `is_scarce`.
    fn set_scarce(&mut self, is_scarce: bool) {
        (self.source.is_scarce, self.target.is_scarce) = (is_scarce, is_scarce);
        self.target.may_run_out = is_scarce;
    }

    pub fn replay(&mut self, witness: &'a Witness) -> Result<Counterexample, Option<String>> {
        (self.source.scene, self.target.scene) = (Some(&witness.scene), Some(&witness.scene));
        self.set_scarce(witness.scene.is_scarce);
        self.vouched = witness.is_vouched;
        self.answers = Decisions::starting_with(witness.answers.clone());
        let choices: Vec<_> = witness.choices.iter().cloned().map(Datum::Int).collect();
        let mut finding = self.over_all_answers(&witness.arguments, &choices);
        if !finding.fails() && !choices.is_empty() {
            finding.add(self.over_all_answers(&witness.arguments, &[]));
        }
        match finding {
            Finding::Fails(counterexample) => Ok(*counterexample),
            Finding::Bounded(why) | Finding::Unknown(why) => Err(Some(why)),
            Finding::Holds | Finding::Partial => Err(None),
        }
    }

    fn over_all_answers(&mut self, arguments: &[Datum], choices: &[Datum]) -> Finding {
        // Where single runs may be very long, a few of them must not take many times the whole budget.
        let most = self.budget.work.max(Budget::default().steps * LONGEST_RUNS_PER_INPUT);
        let steps = self.budget.steps.saturating_mul(LONGEST_RUNS_PER_INPUT);
        self.deadline = self.spent.saturating_add(steps.min(most));
        self.runs_left = self.target_runs;
        self.is_partial = false;
        let mut worst = Finding::Holds;
        loop {
            let finding = self.over_all_choices(arguments, choices);
            self.has_ended |= matches!(finding, Finding::Holds | Finding::Partial);
            worst.add(finding);
            let has_more = !worst.fails() && self.answers.advance();
            if !has_more || self.is_spent() {
                if has_more || self.answers.partial || self.is_partial {
                    worst.add(Finding::Partial);
                }
                return worst;
            }
        }
    }

    fn is_spent(&self) -> bool {
        self.runs_left == 0 || self.spent >= self.deadline
    }

    fn over_all_choices(&mut self, arguments: &[Datum], choices: &[Datum]) -> Finding {
        self.runs_left = self.runs_left.saturating_sub(1);
        self.source.choices.reset();
        let first = self.run_source(arguments);
        let has_more = self.source.choices.advance();
        match Finding::against(&first) {
            None if first.events_before_undefined() == Some(&[]) => return Finding::Holds,
            Some(gap) if !has_more => return gap,
            _ => {}
        }
        self.target.choices = Decisions::starting_with(choices.to_vec());
        let mut target = self.run_target(arguments);
        // In a run without choices, `undef` shows as poison. So matching events do not depend on
        // it, and if the source has undefined behavior after them, it allows anything.
        let is_excused =
            |&why: &&str| why == UNDEF_IS_OBSERVED && matches!(first.end, End::Undefined(_));
        // Nearly every input ends here.
        if self.target.choices.taken.is_empty()
            && first.doubt.or(target.doubt.filter(|why| !is_excused(why))).is_none()
            && first.allows(&target)
        {
            return Finding::Holds;
        }
        self.allowed = Allowed { has_more, ..Allowed::default() };
        self.allowed.add(first);
        let mut worst = Finding::Holds;
        loop {
            worst.add(self.explain(arguments, target));
            if self.allowed.undefined {
                return Finding::Holds;
            }
            let has_more = !worst.fails() && self.target.choices.advance();
            if !has_more || self.is_spent() {
                if has_more || self.target.choices.partial {
                    worst.add(Finding::Partial);
                }
                return worst;
            }
            self.runs_left -= 1;
            target = self.run_target(arguments);
        }
    }

    /// Looks for an outcome of the source that allows `target`.
    fn explain(&mut self, arguments: &[Datum], target: Outcome) -> Finding {
        let gap = Finding::against(&target);
        let answers = self.answers.taken.clone();
        let is_sought = target.doubt.is_none();
        self.charge_search(self.allowed.loose.len());
        if is_sought && (self.allowed.includes(&target) || self.guess(arguments, &target)) {
            return Finding::Holds;
        }
        while self.allowed.has_more
            && self.allowed.runs < self.budget.runs
            && self.spent < self.deadline
        {
            let source = self.run_source(arguments);
            self.allowed.has_more = self.source.choices.advance();
            let found = is_sought && source.doubt.is_none() && source.allows(&target);
            self.allowed.add(source);
            if found || self.allowed.undefined {
                return Finding::Holds;
            }
        }
        self.charge_search(self.allowed.loose.len() + self.allowed.exact.len());
        let untried = self.allowed.has_more || self.source.choices.partial;
        let all = self.allowed.loose.iter().chain(&self.allowed.exact);
        // If an outcome depends on something that is not modelled, it might have been a match.
        let caveat = all.clone().find_map(|source| source.caveat(&target));
        match (
            gap.as_ref().or(self.allowed.gap.as_ref()),
            all.min_by_key(|source| Reason::between(source, &target)),
        ) {
            (Some(Finding::Bounded(why)), _) => Finding::Bounded(why.clone()),
            (Some(Finding::Unknown(why)), _) => Finding::Unknown(why.clone()),
            _ if let Some(why) = caveat.filter(|_| self.vouched || !untried) => {
                Finding::Unknown(why)
            }
            (_, Some(source)) if self.vouched || !untried => {
                let scarce = Scene { is_scarce: self.target.is_scarce, ..Scene::default() };
                let input = (arguments, self.source.scene.unwrap_or(&scarce), answers);
                Finding::Fails(Box::new(Counterexample::new(
                    self.pair,
                    input,
                    source.clone(),
                    target,
                )))
            }
            _ => Finding::Unknown(TOO_MANY_CHOICES.to_owned()),
        }
    }

    /// Whether the source allows `target` when its choices are set to the target's choices, or to
    /// the target's results.
    fn guess(&mut self, arguments: &[Datum], target: &Outcome) -> bool {
        if !self.allowed.has_more && !self.source.choices.partial {
            return false;
        }
        let returned = match &target.end {
            End::Return(results) => results.clone(),
            _ => Vec::new(),
        };
        let guesses = [self.target.choices.taken.clone(), returned];
        guesses.into_iter().filter(|guess| !guess.is_empty()).any(|guess| {
            let enumerated =
                std::mem::replace(&mut self.source.choices, Decisions::starting_with(guess));
            let source = self.run_source(arguments);
            self.source.choices = enumerated;
            source.doubt.is_none() && source.allows(target)
        })
    }

    /// Counts a pass over this many outcomes of the source, since each run of the target may need one.
    fn charge_search(&mut self, outcomes: usize) {
        let steps = outcomes.saturating_sub(FEW_OUTCOMES) as u64 * STEPS_PER_COMPARISON;
        self.spent = self.spent.saturating_add(steps);
    }

    fn run_source(&mut self, arguments: &[Datum]) -> Outcome {
        let outcome = run(&mut self.source, arguments, &mut self.answers, &mut self.spent);
        self.is_partial |= outcome.footnotes.is_obscured;
        outcome
    }

    fn run_target(&mut self, arguments: &[Datum]) -> Outcome {
        let outcome = run(&mut self.target, arguments, &mut self.answers, &mut self.spent);
        let Footnotes { is_obscured, permissions, claims, .. } = &outcome.footnotes;
        self.is_partial |= *is_obscured || !permissions.is_empty() || !claims.is_empty();
        outcome
    }
}

fn run(
    machine: &mut Machine<'_>,
    arguments: &[Datum],
    answers: &mut Decisions,
    spent: &mut u64,
) -> Outcome {
    std::mem::swap(&mut machine.answers, answers);
    let outcome = machine.run(arguments);
    std::mem::swap(&mut machine.answers, answers);
    *spent = spent.saturating_add(STEPS_PER_RUN + machine.work_done());
    outcome
}
