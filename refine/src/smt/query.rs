//! The solver queries that decide refinement, and the verdict that follows from their answers.

use pebble_ir::meaning::code::{Inst, Obscurity, Text};

use super::behavior::{Behavior, has_too_many_events, mismatch, more_poisonous};
use super::execute::{Setting, TooLarge};
use super::induction::Induction;
use super::layout::Layout;
use super::process::{Answer, Model, OUT_OF_TIME};
use super::script::{self, Encoding, is_costly};
use super::terms::{FALSE, Field, TRUE, Term, Terms};
use super::witness::Wish;
use super::world::{Input, World};
use super::{Solver, lemmas};
use crate::check::judge::NO_RUN_ENDS;
use crate::outcome::ADDRESS_IS_OBSERVED;
use crate::{Counterexample, Pair, Routine, Verdict};

const TOO_LARGE: &str = "the unrolled code is too large for the solver";
const NO_REPLAY: &str = "the solver's input does not replay";

/// The reason given when no model can be replayed. The interpreter may still check some inputs.
pub(crate) const BEYOND_REPLAY: &str =
    "the source and target may differ, but only on memory that the interpreter cannot reproduce";

/// The formulas of one pair.
pub(super) struct Proof<'a> {
    /// Without a solver, only queries that simplify to a constant are answered.
    pub solver: Option<&'a Solver>,
    pub pair: &'a Pair<'a>,
    pub world: &'a World<'a>,
    pub inputs: &'a [Input],
    pub source: &'a Behavior,
    pub target: &'a Behavior,
}

pub(super) fn prove(solver: Option<&Solver>, pair: &Pair<'_>) -> Verdict {
    // A printed constant may match a printed number on the other side, or its digits, so try both.
    let prints = |side: &Routine| {
        side.instructions().any(|it| matches!(it, Inst::Write(_, Text::Decimal(_))))
    };
    match prove_with(solver, pair, true) {
        Verdict::Unknown(why)
            if why.starts_with(NO_REPLAY) && prints(pair.source()) && prints(pair.target()) =>
        {
            prove_with(solver, pair, false)
        }
        verdict => verdict,
    }
}

fn prove_with(solver: Option<&Solver>, pair: &Pair<'_>, spells_numbers: bool) -> Verdict {
    if let Some(verdict) = pair.unrunnable() {
        return verdict;
    }
    let terms = Terms::new();
    let world = match World::new(&terms, pair, spells_numbers) {
        Ok(world) => world,
        Err(why) => return Verdict::Unknown(why),
    };
    // Each attempt has its own terms, so that one that grows too large does not affect the next.
    let by_induction = |prove: fn(&Induction<'_>) -> bool| {
        let terms = Terms::new();
        let world = World::new(&terms, pair, spells_numbers);
        solver
            .zip(world.ok())
            .is_some_and(|(solver, world)| prove(&Induction { solver, pair, world: &world }))
    };
    if solver.is_some() && by_induction(|it| it.with_calls_followed()) {
        return Verdict::Proved;
    }
    let sorts = pair.source().param_sorts().iter().enumerate();
    let inputs: Vec<Input> =
        sorts.map(|(at, &sort)| world.input(sort, pair.allows_poison(at))).collect();
    let setting = Setting {
        world: &world,
        entries: [pair.source().entry(), pair.target().entry()],
        arguments: &Vec::from_iter(inputs.iter().map(|input| input.slot)),
        unroll: solver.map_or(0, |solver| solver.unroll),
        plan: None,
    };
    let verdict = match &setting.behaviors() {
        Ok([source, target]) => {
            Proof { solver, pair, world: &world, inputs: &inputs, source, target }.verdict()
        }
        Err(TooLarge) => Verdict::Unknown(TOO_LARGE.into()),
    };
    let is_open = solver.is_some() && !verdict.is_valid() && !verdict.is_invalid();
    if is_open && by_induction(|it| it.function_by_function()) { Verdict::Proved } else { verdict }
}

impl Proof<'_> {
    fn verdict(&self) -> Verdict {
        let (mut doubt, excused) = (None, self.source.excuses(self.target, self.world));
        let Ok(faults) = self.faults(excused) else { return Verdict::Unknown(TOO_LARGE.into()) };
        for (name, fault) in faults {
            match self.refute(name, fault) {
                Ok(None) => {}
                Ok(Some(counterexample)) => return Verdict::Invalid(Box::new(counterexample)),
                // The other queries are about the same code, and would take as long.
                Err(why) if why.ends_with(OUT_OF_TIME) => return Verdict::Unknown(why),
                Err(why) => _ = doubt.get_or_insert(why),
            }
        }
        let misplaced = || self.ask("layout", self.misplaced(&faults, excused), false);
        match doubt {
            Some(why) => Verdict::Unknown(why),
            None if !matches!(misplaced(), Answer::Unsat) => {
                Verdict::Unknown(ADDRESS_IS_OBSERVED.to_owned())
            }
            None => self.coverage(excused),
        }
    }

    /// For an induction, asks whether a fault, an unmodelled or cut-off run, or `is_broken` is
    /// satisfiable. The source's choices are free variables, like the inputs.
    pub fn holds_unless(&self, is_broken: Term) -> Answer {
        let (terms, excused) = (self.world.terms, self.source.excuses(self.target, self.world));
        let open = [self.source, self.target]
            .map(|it| terms.or(it.cut_off, terms.any(it.unmodelled.values().copied())));
        let is_moot = terms.any([excused, self.source.impossible, self.target.impossible]);
        let mut faults =
            vec![("invariant", is_broken), ("unmodelled", terms.and_not(terms.any(open), is_moot))];
        let Ok(own) = self.faults(excused) else { return Answer::Unknown(TOO_LARGE.into()) };
        faults.extend(own);
        faults.push(("layout", self.misplaced(&faults, excused)));
        let mut answers = faults.into_iter().map(|(name, fault)| self.ask(name, fault, false));
        answers.find(|it| !matches!(it, Answer::Unsat)).unwrap_or(Answer::Unsat)
    }

    /// Returns the condition that the addresses shared with the target in `faults` are not valid
    /// for the source.
    fn misplaced(&self, faults: &[(&str, Term)], excused: Term) -> Term {
        let terms = self.world.terms;
        let unmodelled = self.source.unmodelled.values().chain(self.target.unmodelled.values());
        let others = unmodelled.copied().chain([self.source.cut_off, self.target.cut_off, excused]);
        // An address that both sides use identically appears in no fault, but must still be valid.
        let placed = self.source.placed.iter().map(|&it| terms.word(self.source.number(it)));
        let addresses = placed.map(|block| terms.of_block(Field::High, block));
        let asked: Vec<Term> =
            faults.iter().map(|it| it.1).chain(others).chain(addresses).collect();
        terms.not(Layout::of(self.world, [self.source, self.target], &asked).duties())
    }

    /// Looks for a model of `formula` that the interpreter can replay, and returns its
    /// counterexample.
    pub fn search(
        &self,
        name: &str,
        formula: Term,
        is_vouched: bool,
    ) -> Result<Option<Counterexample>, String> {
        let terms = self.world.terms;
        if self.replayable(formula, Wish::Any) == TRUE {
            return self.replay(self.ask(name, formula, true), is_vouched);
        }
        let model = match self.ask(name, formula, false) {
            Answer::Sat(model) => model,
            answer => return self.replay(answer, false),
        };
        let mut doubt = None;
        for wish in [Wish::Plain, Wish::Small, Wish::Any] {
            let wished = terms.and(formula, self.replayable(formula, wish));
            match self.replay(self.ask(name, wished, true), is_vouched) {
                Ok(None) => {}
                Err(why) if why.ends_with(OUT_OF_TIME) => return Err(why),
                Err(why) => doubt = Some(why),
                found => return found,
            }
        }
        // This model may describe impossible memory, so it is only used to explain the unknown
        // verdict.
        let obstacle = || self.pair.replay(&self.witness(&model, false)).err().flatten();
        Err(doubt.or_else(obstacle).unwrap_or_else(|| BEYOND_REPLAY.to_owned()))
    }

    /// If `answer` is a model, replays it in the interpreter and returns the counterexample.
    pub fn replay(
        &self,
        answer: Answer,
        is_vouched: bool,
    ) -> Result<Option<Counterexample>, String> {
        let model = match answer {
            Answer::Unsat => return Ok(None),
            Answer::Unknown(why) => return Err(why),
            Answer::Sat(model) => model,
        };
        match self.pair.replay(&self.witness(&model, is_vouched)) {
            Ok(counterexample) => Ok(Some(counterexample)),
            Err(Some(why)) => Err(why),
            Err(None) => Err(self
                .opaque_part()
                .unwrap_or(format!("{NO_REPLAY}: the target refines the source on it"))),
        }
    }

    /// Describes an unmodelled value that a model may depend on, and that a replay cannot
    /// reproduce.
    fn opaque_part(&self) -> Option<String> {
        let mut instructions =
            self.pair.target().instructions().chain(self.pair.source().instructions());
        instructions.find_map(|inst| match inst {
            Inst::Obscure { by: Obscurity::Permission(flag), .. } => Some(format!(
                "the source and target differ in their use of '{flag}', which is not modelled"
            )),
            Inst::Obscure { by: Obscurity::Library(name), .. } => Some(format!(
                "the answer depends on the values of '{name}', which are not modelled"
            )),
            Inst::Obscure { .. } => Some(
                "the source and target differ in their use of a result that is not modelled"
                    .to_owned(),
            ),
            _ => None,
        })
    }

    /// The ways in which the target can fail to refine the source.
    fn faults(&self, excused: Term) -> Result<[(&'static str, Term); 5], TooLarge> {
        let (Proof { world, source, target, .. }, terms) = (self, self.world.terms);
        let binding = source.is_definite(terms);
        let both = terms.and(binding, target.is_definite(terms));
        let unexcused = terms.and_not(source.undefined, excused);
        let events = terms.or(
            terms.and_not(both, source.looks_like(target, world)),
            terms.and(unexcused, target.is_known(terms)),
        );
        if has_too_many_events(world) {
            return Err(TooLarge);
        }
        let memory = terms.and(both, source.is_spoiled_by(target, world));
        let returns = terms.all([both, source.returns(terms), target.returns(terms)]);
        let poison = terms.and(returns, more_poisonous(terms, &source.results, &target.results));
        let mut value = terms.and(returns, mismatch(terms, &source.results, &target.results));
        let undefined = terms.and(terms.or(binding, unexcused), target.undefined);
        if !source.choices.is_empty() {
            // Each choice of the source may fail for a different reason, so combine the faults.
            value = terms.any([undefined, events, memory, poison, value]);
        }
        Ok([
            ("undefined", undefined),
            ("events", events),
            ("poison", poison),
            ("value", value),
            ("memory", memory),
        ])
    }

    /// Returns the verdict when no fault was found, based on whether the formulas cover every run.
    fn coverage(&self, excused: Term) -> Verdict {
        let (Proof { source, target, .. }, terms) = (self, self.world.terms);
        let reachable = |name, condition| self.ask(name, terms.and_not(condition, excused), false);
        for (why, &condition) in source.unmodelled.iter().chain(&target.unmodelled) {
            if !matches!(reachable("unmodelled", condition), Answer::Unsat) {
                return Verdict::Unknown(why.clone());
            }
        }
        let cut_off = terms.or(source.cut_off, target.cut_off);
        if let Answer::Unsat = reachable("bound", cut_off) {
            return Verdict::Proved;
        }
        let bound = format!(
            "loops and recursion are unrolled {} times",
            self.solver.map_or(0, |it| it.unroll)
        );
        match reachable("within-bound", terms.not(cut_off)) {
            Answer::Unsat => Verdict::Unknown(format!("{NO_RUN_ENDS}: {bound}")),
            _ => Verdict::Bounded(bound),
        }
    }

    /// Asks whether `formula` is satisfiable. Set `is_shown` if the model will be reported.
    pub fn ask(&self, name: &str, formula: Term, is_shown: bool) -> Answer {
        match self.ask_in(name, formula, Encoding::Abstract, false) {
            Some(Answer::Unsat) => Answer::Unsat,
            _ => self
                .ask_in(name, formula, Encoding::Exact, is_shown)
                .expect("every formula has an exact encoding"),
        }
    }

    /// Like `ask`, but a model may rely on wrong results for costly operations.
    pub fn ask_roughly(&self, name: &str, formula: Term) -> Answer {
        self.ask_in(name, formula, Encoding::Abstract, true)
            .unwrap_or_else(|| self.ask(name, formula, true))
    }

    /// Asks in one encoding. Returns `None` for the abstract encoding if there is no costly
    /// operation.
    fn ask_in(
        &self,
        name: &str,
        formula: Term,
        encoding: Encoding,
        is_shown: bool,
    ) -> Option<Answer> {
        let terms = self.world.terms;
        let solver = match (formula, self.solver) {
            (FALSE, _) => return Some(Answer::Unsat),
            (TRUE, _) => return Some(Answer::Sat(Model::default())),
            (_, None) => return Some(Answer::Unknown("there is no solver".into())),
            (_, Some(solver)) => solver,
        };
        let mut formula = terms.and(self.facts(formula), formula);
        if encoding == Encoding::Abstract {
            let costly = terms.support(formula).into_iter().filter(|&term| is_costly(terms, term));
            let known =
                costly.map(|term| lemmas::about(terms, term)).reduce(|a, b| terms.and(a, b))?;
            formula = terms.and(known, formula);
        }
        Some(solver.ask(name, &script::write(terms, formula, &[], encoding), encoding, is_shown))
    }

    fn facts(&self, formula: Term) -> Term {
        Layout::of(self.world, [self.source, self.target], &[formula]).facts()
    }
}
