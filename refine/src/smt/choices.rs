//! Handles the source's nondeterminism: a fault counts only if it holds for every choice that the
//! source can make. Most faults are ruled out by guessing the source's choices.

use pebble_ir::Int;
use pebble_ir::meaning::Sort;
use pebble_ir::meaning::code::BinaryOp;
use rustc_hash::FxHashMap;

use super::behavior::Choice;
use super::process::Answer;
use super::query::Proof;
use super::script::{self, Encoding};
use super::terms::{Node, Term};
use crate::Counterexample;

/// Source choices of at most this many bits in total are enumerated, since quantifiers are slower.
const MOST_EXPANDED_BITS: u32 = 6;

impl Proof<'_> {
    /// Looks for an input on which `fault` holds whatever the source chooses.
    pub fn refute(&self, name: &str, fault: Term) -> Result<Option<Counterexample>, String> {
        let (terms, support) = (self.world.terms, self.world.terms.support(fault));
        let variables = self.source.choices.iter().map(|choice| choice.variable);
        let bound: Vec<Term> = variables.filter(|it| support.binary_search(it).is_ok()).collect();
        if bound.is_empty() {
            return self.search(name, fault, true);
        }
        // Each set of choices may fail at a different byte of memory, so each gets a fresh probe.
        let under = |mut guess: FxHashMap<Term, Term>| {
            guess.extend(self.world.probe.map(|it| (it, terms.variable(terms.width(it)))));
            terms.substitute(fault, &mut guess)
        };
        // If a guess at the choices always avoids the fault, no quantifier is needed.
        let imitated = under(self.imitation());
        if let Answer::Unsat = self.ask(name, imitated, false) {
            return Ok(None);
        }
        let bits = bound.iter().fold(0u32, |bits, &it| bits.saturating_add(terms.width(it)));
        // Enumerates every value of `variables`, and guesses the other choices.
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
            return self.search(name, expanded(&bound), true);
        }

        let guessed =
            terms.all([imitated, under(self.plainest(|_| None)), under(self.nans_from_results())]);
        let mut found = self.search(name, guessed, false);
        let coins: Vec<Term> = bound.iter().copied().filter(|&it| terms.width(it) == 1).collect();
        if found.is_err() && (1..=MOST_EXPANDED_BITS as usize).contains(&coins.len()) {
            found = self.search(name, terms.and(guessed, expanded(&coins)), false);
        }
        let has_memory = support.iter().any(|&it| matches!(terms.node(it), Node::Given(..)));
        let is_probed = self.world.probe.iter().any(|it| support.contains(it));
        match (found, self.solver) {
            (Err(why), Some(solver)) if !is_probed => {
                let script = script::write(terms, fault, &bound, Encoding::Exact);
                match solver.ask(name, &script, Encoding::Exact, true) {
                    // The model says nothing of memory.
                    Answer::Sat(_) if has_memory || !self.pair.source().samples.is_empty() => {
                        Err(why)
                    }
                    answer => self.replay(answer, true),
                }
            }
            (found, _) => found,
        }
    }

    /// Returns a value for each choice of the source: its `guess` if there is one, and otherwise
    /// zero or a propagated NaN.
    fn plainest(&self, guess: impl Fn(&Choice) -> Option<Term>) -> FxHashMap<Term, Term> {
        let (terms, mut images) = (self.world.terms, FxHashMap::default());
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

    /// Like [`imitation`](Self::imitation), but each NaN choice of the source is taken from the
    /// target's value of the result that it flows into. Failing that, it is the NaN that the target
    /// chose.
    fn nans_from_results(&self) -> FxHashMap<Term, Term> {
        let terms = self.world.terms;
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

    /// Guesses that the source matches the target by making the same choices in the same order.
    fn imitation(&self) -> FxHashMap<Term, Term> {
        let (terms, mut images) = (self.world.terms, FxHashMap::default());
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
}
