//! The questions that decide a refinement, and the verdict that their answers add up to.

use pebble_ir::Int;
use pebble_ir::meaning::Sort;
use rustc_hash::FxHashMap;

use super::behavior::{Behavior, Input, World, mismatch, more_poisonous};
use super::execute::{TooLarge, behavior};
use super::process::{Answer, Model};
use super::script::{self, Encoding, is_costly};
use super::terms::{FALSE, TRUE, Term, Terms};
use super::{Solver, lemmas};
use crate::check::Witness;
use crate::{Datum, Pair, Routine, Verdict};

/// Source choices of at most this many bits in all are spelled out, since quantifiers are slower.
const MOST_EXPANDED_BITS: u32 = 6;

/// The formulas of one pair.
struct Proof<'a> {
    solver: &'a Solver,
    pair: &'a Pair<'a>,
    terms: &'a Terms,
    inputs: Vec<Input>,
    source: Behavior,
    target: Behavior,
}

pub(super) fn prove(solver: &Solver, pair: &Pair<'_>) -> Verdict {
    for side in [pair.source(), pair.target()] {
        if side.function().is_none() {
            return Verdict::Unknown(format!("the signature of @{} has no meaning", side.name()));
        }
    }
    let (params, results) = (pair.source().param_sorts(), pair.source().result_sorts());
    if params.iter().chain(results).any(|&sort| sort == Sort::Pointer) {
        return Verdict::Unknown("the solver does not model pointer arguments or results".into());
    }
    let (terms, world) = (&Terms::new(), &World::default());
    let input = |(index, &sort)| Input::new(terms, sort, pair.allows_poison(index));
    let inputs: Vec<Input> = params.iter().enumerate().map(input).collect();
    let arguments: Vec<_> = inputs.iter().map(|input| input.slot).collect();
    let encode = |side: &Routine| {
        behavior((terms, world), (side.program(), side.entry()), &arguments, results, solver.unroll)
    };
    match encode(pair.source()).and_then(|source| Ok((source, encode(pair.target())?))) {
        Ok((source, target)) => Proof { solver, pair, terms, inputs, source, target }.verdict(),
        Err(TooLarge) => Verdict::Unknown("the unrolled code is too large for the solver".into()),
    }
}

impl Proof<'_> {
    fn verdict(&self) -> Verdict {
        let mut doubt = None;
        for (name, fault) in self.faults() {
            match self.for_all_source_choices(name, fault) {
                Answer::Unsat => {}
                Answer::Unknown(why) => _ = doubt.get_or_insert(why),
                Answer::Sat(model) => match self.pair.replay(&self.witness(&model)) {
                    Ok(counterexample) => return Verdict::Invalid(Box::new(counterexample)),
                    Err(why) => {
                        _ = doubt
                            .get_or_insert(format!("the solver's input does not replay: {why}"))
                    }
                },
            }
        }
        doubt.map_or_else(|| self.coverage(), Verdict::Unknown)
    }

    /// The ways in which the target can fail to refine the source.
    fn faults(&self) -> [(&'static str, Term); 4] {
        let Proof { terms, source, target, .. } = self;
        let binding = source.is_definite(terms);
        let both = terms.and(binding, target.is_definite(terms));
        let differs = terms.not(source.looks_like(target, terms));
        let returns = terms.and(source.returns(terms), target.returns(terms));
        let poison = terms.and(returns, more_poisonous(terms, &source.results, &target.results));
        let mut value = terms.and(returns, mismatch(terms, &source.results, &target.results));
        if !source.choices.is_empty() {
            // Each choice may fail for another reason.
            value = terms.any([differs, poison, value]);
        }
        [
            ("undefined", terms.and(binding, target.undefined)),
            ("events", terms.and(both, differs)),
            ("poison", terms.and(both, poison)),
            ("value", terms.and(both, value)),
        ]
    }

    /// With no fault found: whether the formulas cover every run that matters.
    fn coverage(&self) -> Verdict {
        let Proof { terms, source, target, .. } = self;
        let reachable =
            |name, condition| self.ask(name, terms.and_not(condition, source.undefined), false);
        for (why, &condition) in source.unmodelled.iter().chain(&target.unmodelled) {
            if !matches!(reachable("unmodelled", condition), Answer::Unsat) {
                return Verdict::Unknown(why.clone());
            }
        }
        match reachable("bound", terms.or(source.cut_off, target.cut_off)) {
            Answer::Unsat => Verdict::Proved,
            _ => Verdict::Bounded(format!(
                "loops and recursion are unrolled {} times",
                self.solver.unroll
            )),
        }
    }

    /// Looks for an input on which `fault` holds whatever the source chooses.
    fn for_all_source_choices(&self, name: &str, fault: Term) -> Answer {
        let (terms, support) = (self.terms, self.terms.support(fault));
        let variables = self.source.choices.iter().map(|choice| choice.variable);
        let bound: Vec<Term> = variables.filter(|it| support.binary_search(it).is_ok()).collect();
        if bound.is_empty() {
            return self.ask(name, fault, true);
        }
        // One way to choose that always works spares the quantifier.
        let zeros = bound.iter().map(|&it| (it, terms.int(terms.width(it), 0))).collect();
        let mut guesses =
            [self.imitation(), zeros].map(|mut guess| terms.substitute(fault, &mut guess)).to_vec();
        guesses.dedup();
        if guesses.into_iter().any(|guess| matches!(self.ask(name, guess, false), Answer::Unsat)) {
            return Answer::Unsat;
        }
        let bits = bound.iter().fold(0u32, |bits, &it| bits.saturating_add(terms.width(it)));
        if bits > MOST_EXPANDED_BITS {
            return self.solver.ask(
                name,
                &script::write(terms, fault, &bound, Encoding::Exact),
                Encoding::Exact,
                true,
            );
        }
        let instances = (0..1u64 << bits).map(|mut rest| {
            let mut values = FxHashMap::default();
            for &variable in &bound {
                values.insert(variable, terms.int(terms.width(variable), rest));
                rest >>= terms.width(variable);
            }
            terms.substitute(fault, &mut values)
        });
        self.ask(name, terms.all(instances), true)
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
        let ask = |formula, encoding, is_shown| {
            self.solver.ask(name, &script::write(terms, formula, &[], encoding), encoding, is_shown)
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

    fn witness(&self, model: &Model) -> Witness {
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
            terms.value(image).expect("every variable has a value")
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
            choices: made.map(|choice| value(choice.variable)).collect(),
        }
    }
}
