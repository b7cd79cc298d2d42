//! The questions that decide a refinement, and the verdict that their answers add up to.

use pebble_ir::Int;
use pebble_ir::meaning::Sort;
use pebble_ir::meaning::code::{BinaryOp, Inst, Obscurity, Text};
use rustc_hash::FxHashMap;

use super::behavior::{Behavior, Choice, Input, World, mismatch, more_poisonous};
use super::execute::{TooLarge, behavior};
use super::process::{Answer, Model};
use super::script::{self, Encoding, is_costly};
use super::terms::{FALSE, TRUE, Term, Terms};
use super::{Solver, lemmas};
use crate::check::Witness;
use crate::check::judge::NO_RUN_ENDS;
use crate::{Counterexample, Datum, Pair, Routine, Verdict};

/// Source choices of at most this many bits in all are spelled out, since quantifiers are slower.
const MOST_EXPANDED_BITS: u32 = 6;

const NO_REPLAY: &str = "the solver's input does not replay";

/// The formulas of one pair.
struct Proof<'a> {
    /// Without one, only what simplifies is answered.
    solver: Option<&'a Solver>,
    pair: &'a Pair<'a>,
    terms: &'a Terms,
    inputs: Vec<Input>,
    source: Behavior,
    target: Behavior,
}

pub(super) fn prove(solver: Option<&Solver>, pair: &Pair<'_>) -> Verdict {
    // A constant that is printed must equal a number on the other side, or else its digits.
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
    let (params, results) = (pair.source().param_sorts(), pair.source().result_sorts());
    if params.iter().chain(results).any(|&sort| sort == Sort::Pointer) {
        return Verdict::Unknown("the solver does not model pointer arguments or results".into());
    }
    let (terms, mut world) = (&Terms::new(), World::default());
    world.permissions.extend(pair.target().permissions());
    let how = (solver.map_or(0, |solver| solver.unroll), spells_numbers);
    let input = |(index, &sort)| Input::new(terms, sort, pair.allows_poison(index));
    let inputs: Vec<Input> = params.iter().enumerate().map(input).collect();
    let arguments: Vec<_> = inputs.iter().map(|input| input.slot).collect();
    let encode = |side: &Routine| {
        behavior((terms, &world), (side.program(), side.entry()), &arguments, results, how)
    };
    match encode(pair.source()).and_then(|source| Ok((source, encode(pair.target())?))) {
        Ok((source, target)) => Proof { solver, pair, terms, inputs, source, target }.verdict(),
        Err(TooLarge) => Verdict::Unknown("the unrolled code is too large for the solver".into()),
    }
}

impl Proof<'_> {
    fn verdict(&self) -> Verdict {
        let (mut doubt, excused) = (None, self.source.excuses(&self.target, self.terms));
        for (name, fault) in self.faults(excused) {
            match self.refute(name, fault) {
                Ok(None) => {}
                Ok(Some(counterexample)) => return Verdict::Invalid(Box::new(counterexample)),
                Err(why) => _ = doubt.get_or_insert(why),
            }
        }
        doubt.map_or_else(|| self.coverage(excused), Verdict::Unknown)
    }

    /// The counterexample that the interpreter makes of `answer`, if that is a model.
    fn replay(&self, answer: Answer, is_vouched: bool) -> Result<Option<Counterexample>, String> {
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

    /// What a model may rest on, though no run can.
    fn opaque_part(&self) -> Option<String> {
        let mut instructions =
            self.pair.target().instructions().chain(self.pair.source().instructions());
        instructions.find_map(|inst| match inst {
            Inst::Obscure { by: Obscurity::Permission(flag), .. } => {
                Some(format!("the two differ in their use of '{flag}', which is not modelled"))
            }
            Inst::Obscure { by: Obscurity::Library(name), .. } => Some(format!(
                "the answer depends on the values of '{name}', which are not modelled"
            )),
            Inst::Obscure { .. } => {
                Some("the two differ in their use of a result that is not modelled".to_owned())
            }
            _ => None,
        })
    }

    /// The ways in which the target can fail to refine the source.
    fn faults(&self, excused: Term) -> [(&'static str, Term); 4] {
        let Proof { terms, source, target, .. } = self;
        let binding = source.is_definite(terms);
        let both = terms.and(binding, target.is_definite(terms));
        let unexcused = terms.and_not(source.undefined, excused);
        let events = terms.or(
            terms.and_not(both, source.looks_like(target, terms)),
            terms.and(unexcused, target.is_definite(terms)),
        );
        let returns = terms.all([both, source.returns(terms), target.returns(terms)]);
        let poison = terms.and(returns, more_poisonous(terms, &source.results, &target.results));
        let mut value = terms.and(returns, mismatch(terms, &source.results, &target.results));
        if !source.choices.is_empty() {
            // Each choice may fail for another reason.
            value = terms.any([events, poison, value]);
        }
        let undefined = terms.and(terms.or(binding, unexcused), target.undefined);
        [("undefined", undefined), ("events", events), ("poison", poison), ("value", value)]
    }

    /// With no fault found: whether the formulas cover every run that matters.
    fn coverage(&self, excused: Term) -> Verdict {
        let Proof { terms, source, target, .. } = self;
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

    /// Looks for an input on which `fault` holds whatever the source chooses.
    fn refute(&self, name: &str, fault: Term) -> Result<Option<Counterexample>, String> {
        let (terms, support) = (self.terms, self.terms.support(fault));
        let variables = self.source.choices.iter().map(|choice| choice.variable);
        let bound: Vec<Term> = variables.filter(|it| support.binary_search(it).is_ok()).collect();
        if bound.is_empty() {
            return self.replay(self.ask(name, fault, true), true);
        }
        let under = |mut guess| terms.substitute(fault, &mut guess);
        // Some ways to choose, of which one always works, spare the quantifier.
        let imitated = under(self.imitation());
        if let Answer::Unsat = self.ask(name, imitated, false) {
            return Ok(None);
        }
        let bits = bound.iter().fold(0u32, |bits, &it| bits.saturating_add(terms.width(it)));
        // Every value of `variables`, while the other choices are guessed.
        let expanded = |variables: &[Term]| {
            let bits: u32 = variables.iter().map(|&it| terms.width(it)).sum();
            let others = self.nans_from_results();
            terms.all((0..1u64 << bits).map(|mut rest| {
                let mut values = others.clone();
                for &variable in variables {
                    values.insert(variable, terms.int(terms.width(variable), rest));
                    rest >>= terms.width(variable);
                }
                under(values)
            }))
        };
        if bits <= MOST_EXPANDED_BITS {
            return self.replay(self.ask(name, expanded(&bound), true), true);
        }

        let guessed =
            terms.all([imitated, under(self.plainest(|_| None)), under(self.nans_from_results())]);
        let mut found = self.replay(self.ask(name, guessed, true), false);
        let coins: Vec<Term> = bound.iter().copied().filter(|&it| terms.width(it) == 1).collect();
        if found.is_err() && (1..=MOST_EXPANDED_BITS as usize).contains(&coins.len()) {
            found = self.replay(self.ask(name, terms.and(guessed, expanded(&coins)), true), false);
        }
        match (found, self.solver) {
            (Err(_), Some(solver)) => {
                let script = script::write(terms, fault, &bound, Encoding::Exact);
                self.replay(solver.ask(name, &script, Encoding::Exact, true), true)
            }
            (found, _) => found,
        }
    }

    /// A value for each choice of the source: its `guess`, or else zero or a NaN that is passed on.
    fn plainest(&self, guess: impl Fn(&Choice) -> Option<Term>) -> FxHashMap<Term, Term> {
        let (terms, mut images) = (self.terms, FxHashMap::default());
        for choice in &self.source.choices {
            let image =
                guess(choice).or(choice.unchanged).map(|it| terms.substitute(it, &mut images));
            images.insert(
                choice.variable,
                image.unwrap_or(terms.int(terms.width(choice.variable), 0)),
            );
        }
        images
    }

    /// Like [`imitation`](Self::imitation), but each NaN of the source is the one that the target has in
    /// the result that it goes to, or else the one that the target chose.
    fn nans_from_results(&self) -> FxHashMap<Term, Term> {
        let terms = self.terms;
        let outcomes: FxHashMap<Term, Term> =
            self.target.choices.iter().map(|it| (it.variable, it.outcome)).collect();
        let imitation = self.imitation();
        let results = self.source.results.iter().zip(&self.target.results);
        let floats: Vec<(Term, Term)> = results
            .filter(|(ours, _)| matches!(terms.sort(ours.value), Sort::Float(_)))
            .map(|(ours, theirs)| (terms.parts(ours.value).bits, terms.parts(theirs.value).bits))
            .collect();
        let supports: Vec<_> = floats.iter().map(|it| terms.support(it.0)).collect();
        self.plainest(|choice| {
            let (variable, partner) = (choice.variable, imitation[&choice.variable]);
            let is_fed = |&index: &usize| {
                terms.sort(floats[index].0) == terms.sort(variable)
                    && supports[index].binary_search(&variable).is_ok()
            };
            match (0..floats.len()).find(is_fed).map(|index| floats[index]) {
                Some((ours, wanted)) if choice.unchanged.is_some() => {
                    // The sign may be flipped on the way.
                    let got =
                        terms.substitute(ours, &mut FxHashMap::from_iter([(variable, wanted)]));
                    let sign = terms.constant(Int::signed_min(terms.width(wanted)));
                    let flip =
                        terms.binary(BinaryOp::And, terms.binary(BinaryOp::Xor, got, wanted), sign);
                    Some(terms.substitute(
                        terms.binary(BinaryOp::Xor, wanted, flip),
                        &mut imitation.clone(),
                    ))
                }
                _ => outcomes.get(&partner).copied(),
            }
        })
    }

    /// A guess at how the source matches the target: by making the same choices in the same order.
    fn imitation(&self) -> FxHashMap<Term, Term> {
        let (terms, mut images) = (self.terms, FxHashMap::default());
        let mut unused: std::collections::VecDeque<_> = self.target.choices.iter().collect();
        for choice in &self.source.choices {
            let (when, width) =
                (terms.substitute(choice.when, &mut images), terms.width(choice.variable));
            let nearby = unused.iter().take(64).enumerate();
            let fitting = nearby.filter(|(_, theirs)| terms.width(theirs.variable) == width);
            let best =
                fitting.min_by_key(|(_, theirs)| theirs.when != when).map(|(index, _)| index);
            let partner = best.and_then(|index| unused.remove(index));
            images.insert(choice.variable, partner.map_or(terms.int(width, 0), |it| it.variable));
        }
        images
    }

    /// Whether `formula` can hold. The model is of use only if it `is_shown`.
    fn ask(&self, name: &str, formula: Term, is_shown: bool) -> Answer {
        let terms = self.terms;
        match formula {
            FALSE => return Answer::Unsat,
            TRUE => return Answer::Sat(Model::default()),
            _ => {}
        }
        let Some(solver) = self.solver else { return Answer::Unknown("there is no solver".into()) };
        let ask = |formula, encoding, is_shown| {
            solver.ask(name, &script::write(terms, formula, &[], encoding), encoding, is_shown)
        };
        let mut costly = terms.support(formula);
        costly.retain(|&term| is_costly(terms, term));
        if !costly.is_empty() {
            let facts = terms.all(costly.iter().map(|&term| lemmas::about(terms, term)));
            if let Answer::Unsat = ask(terms.and(facts, formula), Encoding::Abstract, false) {
                return Answer::Unsat;
            }
        }
        ask(formula, Encoding::Exact, is_shown)
    }

    fn witness(&self, model: &Model, is_vouched: bool) -> Witness {
        let terms = self.terms;
        let answers = || self.source.answers.iter().chain(&self.target.answers).map(|it| &it.1);
        let inputs = self.inputs.iter().chain(answers()).flat_map(|it| [it.bits, it.slot.poison]);
        let choices = self.source.choices.iter().chain(&self.target.choices).map(|it| it.variable);
        let mut values = FxHashMap::default();
        for variable in inputs.chain(choices) {
            let width = terms.width(variable);
            let value =
                model.get(&variable).map_or(Int::zero(width), |it| it.resize_unsigned(width));
            values.insert(variable, terms.constant(value));
        }
        let values = std::cell::RefCell::new(values);
        let value = |term| {
            let image = terms.substitute(term, &mut values.borrow_mut());
            // What is not modelled has no value here, and the replay will not rely on it.
            terms.value(image).unwrap_or(Int::zero(terms.width(term)))
        };
        let holds = |condition| !value(condition).is_zero();
        let datum = |input: &Input| match holds(input.slot.poison) {
            true => Datum::Poison,
            false => Datum::from_bits(input.sort, value(input.bits)),
        };
        let answered = [&self.source, &self.target].map(|side| -> Vec<Datum> {
            side.answers.iter().filter(|it| holds(it.0)).map(|it| datum(&it.1)).collect()
        });
        let made = self.target.choices.iter().filter(|choice| holds(choice.made));
        Witness {
            arguments: self.inputs.iter().map(datum).collect(),
            answers: answered.into_iter().max_by_key(Vec::len).unwrap_or_default(),
            choices: made.map(|choice| value(choice.outcome)).collect(),
            is_vouched,
        }
    }
}
