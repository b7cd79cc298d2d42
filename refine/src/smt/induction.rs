//! Unbounded proofs by induction, for pairs whose loops and calls correspond.
//!
//! The proof first guesses that all values carried by two corresponding loops are equal and
//! constant. It then drops each guess that an iteration breaks. The remaining guesses hold in every
//! iteration, by induction. Mutually recursive functions are proved together, each under the
//! assumption that its calls agree on both sides.

use indexmap::IndexSet;
use pebble_ir::meaning::code::{Body, Parameter, Program, Slot, SymbolId};
use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;
use rustc_hash::FxHashSet;

use super::Solver;
use super::execute::Setting;
use super::guesses::{Cuts, Duty, weaken};
use super::plan::Plan;
use super::process::Answer;
use super::query::Proof;
use super::schedule::Schedule;
use super::terms::{FALSE, TRUE, Term};
use super::world::World;
use crate::Pair;

/// An attempt is abandoned if its guesses have not converged after this many rounds.
const MOST_ROUNDS: usize = 64;

/// How hard an attempt tries.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Effort {
    /// A guess is kept only if it follows from the structure of the terms.
    Plain,
    /// The solver decides which guesses hold.
    Solver,
    /// Also guesses that counters stay within bounds, and that they were widened.
    Counters,
}

/// Why an attempt at a proof failed.
enum Failure {
    /// This plan does not work, but another may.
    Refuted,
    /// The solver gave up, and would do so for other plans too.
    TooHard,
}

#[derive(Clone, Copy)]
pub(super) struct Induction<'a> {
    pub solver: &'a Solver,
    pub pair: &'a Pair<'a>,
    pub world: &'a World<'a>,
}

impl Induction<'_> {
    /// Tries to prove the pair with all non-recursive calls inlined.
    pub fn with_calls_followed(&self) -> bool {
        let recursive: FxHashSet<u64> = (0..2).flat_map(|side| self.recursive(side)).collect();
        let mut bodies =
            [self.pair.source(), self.pair.target()].into_iter().flat_map(|it| it.bodies());
        (!recursive.is_empty() || bodies.any(has_loop)) && self.prove_all(recursive)
    }

    /// Tries to prove the pair by proving each function that both sides share separately.
    pub fn function_by_function(&self) -> bool {
        let shared: FxHashSet<u64> = self.world.numbers[0]
            .iter()
            .copied()
            .filter(|&it| self.entries(it).is_some())
            .collect();
        shared.len() > 1 && self.prove_all(shared)
    }

    /// The blocks of the functions of one side that may call themselves.
    fn recursive(&self, side: usize) -> Vec<u64> {
        let (program, numbers) = (self.world.programs[side], &self.world.numbers[side]);
        let mut graph = DiGraphMap::<u32, (), rustc_hash::FxBuildHasher>::default();
        for (caller, body) in (0..program.symbols.len() as u32)
            .filter_map(|it| Some((it, body(program, SymbolId(it))?)))
        {
            let named = body.constants.iter().filter(|it| body.symbols.contains(&it.0));
            for callee in named.filter_map(|it| program.symbol_at(it.1.to_u64()?)) {
                graph.add_edge(caller, callee.0, ());
            }
        }
        let cycles = kosaraju_scc(&graph)
            .into_iter()
            .filter(|it| it.len() > 1 || graph.contains_edge(it[0], it[0]));
        cycles.flatten().map(|id| numbers[id as usize]).collect()
    }

    /// Returns each side's function for this block, if both have a body and the same scalar
    /// signature.
    fn entries(&self, block: u64) -> Option<[SymbolId; 2]> {
        let [source, target] = [0, 1].map(|side| {
            let program = self.world.programs[side];
            let id = SymbolId(self.world.numbers[side].iter().position(|&it| it == block)? as u32);
            let function = program.function(id).filter(|it| it.body.is_some() && !it.variadic)?;
            Some((id, [&function.params, &function.results].map(|it| Parameter::sorts(it))))
        });
        let (source, target) = source.zip(target).filter(|it| it.0.1 == it.1.1)?;
        Some([source.0, target.0])
    }

    fn prove_all(&self, mut summarized: FxHashSet<u64>) -> bool {
        summarized.retain(|&it| self.entries(it).is_some());
        let mut claims = IndexSet::from([[self.pair.source().entry(), self.pair.target().entry()]]);
        let mut position = 0;
        while let Some(&entries) = claims.get_index(position) {
            let Some(called) = self.prove(entries, &summarized) else { return false };
            claims.extend(called.into_iter().filter_map(|it| self.entries(it)));
            position += 1;
        }
        true
    }

    /// Proves that one function refines another. Returns the callees whose refinement it assumed.
    fn prove(&self, entries: [SymbolId; 2], summarized: &FxHashSet<u64>) -> Option<Vec<u64>> {
        let params = &self.world.programs[0].function(entries[0])?.params;
        let arguments: Vec<_> = Parameter::sorts(params)
            .into_iter()
            .map(|it| self.world.input(it, true).slot)
            .collect();
        let can_rotate = [self.pair.source(), self.pair.target()].map(|side| {
            side.bodies().any(|body| Schedule::new(body).is_some_and(|it| it.has_test_first(body)))
        });
        let rotations = [[false, false], [true, true], [true, false], [false, true]];
        let rotations =
            rotations.into_iter().filter(|it| (0..2).all(|side| can_rotate[side] || !it[side]));
        let attempts = rotations.flat_map(|it| [(it, Effort::Plain), (it, Effort::Solver)]);
        for (is_rotated, effort) in attempts.chain([([false, false], Effort::Counters)]) {
            let mut plan = Plan::new(is_rotated, summarized.clone());
            match self.attempt(entries, &arguments, &mut plan, effort) {
                Ok(()) => return Some(plan.called.into_inner().into_iter().collect()),
                Err(Failure::Refuted) if plan.loop_count() != Some(0) => {}
                Err(_) => return None,
            }
        }
        None
    }

    fn attempt(
        &self,
        entries: [SymbolId; 2],
        arguments: &[Slot<Term>],
        plan: &mut Plan,
        effort: Effort,
    ) -> Result<(), Failure> {
        let (Induction { solver, pair, world }, terms) = (*self, self.world.terms);
        let (mut has_guessed, asks_solver) = (false, effort > Effort::Plain);
        for _ in 0..MOST_ROUNDS {
            let setting = Setting { world, entries, arguments, unroll: 0, plan: Some(plan) };
            let [source, target] = setting.behaviors().map_err(|_| Failure::TooHard)?;
            if plan.has_grown.take() {
                (has_guessed, plan.classes, plan.forgotten) = Default::default();
                continue;
            }
            let loops = (0..plan.loop_count().ok_or(Failure::Refuted)?)
                .map(|it| Cuts::of([&source, &target], it));
            let loops: Vec<Cuts<'_>> = loops.collect();
            if !std::mem::replace(&mut has_guessed, true) && !loops.is_empty() {
                plan.classes = loops.iter().map(|it| it.first_guesses(terms)).collect();
                for (cuts, classes) in
                    loops.iter().zip(&mut plan.classes).filter(|_| effort == Effort::Counters)
                {
                    classes
                        .iter_mut()
                        .for_each(|class| cuts.guess_of_counters(terms, arguments, class));
                }
                continue;
            }
            if !loops.iter().all(|it| it.is_foreseen(plan)) {
                return Err(Failure::Refuted);
            }
            let duties: Vec<Duty> =
                loops.iter().flat_map(|it| it.duties(terms, arguments, plan)).collect();
            let proof = Proof {
                solver: Some(solver),
                pair,
                world,
                inputs: &[],
                source: &source,
                target: &target,
            };
            let broken = match asks_solver {
                true => ask_which(&proof, &duties)?,
                false => duties.iter().map(|it| it.key.filter(|_| !it.is_plain)).collect(),
            };
            if broken.iter().any(Option::is_some) {
                weaken(plan, &duties, &broken);
                continue;
            }
            let unchecked = duties.iter().filter(|_| !asks_solver).map(|it| it.broken);
            let is_broken = terms
                .any(unchecked.chain(loops.iter().map(|it| it.is_out_of_step(terms, &source))));
            return match proof.holds_unless(is_broken) {
                Answer::Unsat => Ok(()),
                Answer::Sat(_) => Err(Failure::Refuted),
                Answer::Unknown(_) => Err(Failure::TooHard),
            };
        }
        Err(Failure::Refuted)
    }
}

fn body(program: &Program, id: SymbolId) -> Option<&Body> {
    program.function(id)?.body.as_ref()
}

fn has_loop(body: &Body) -> bool {
    body.blocks
        .iter()
        .zip(0..)
        .any(|(block, index)| block.end.0.edges().any(|it| it.target.0 <= index))
}

/// Asks the solver for a run that violates some obligations. Returns a key for each violated one.
fn ask_which(proof: &Proof<'_>, duties: &[Duty]) -> Result<Vec<Option<Term>>, Failure> {
    let terms = proof.world.terms;
    let flags: Vec<Term> = duties
        .iter()
        .map(|it| if it.broken == FALSE { FALSE } else { terms.variable(1) })
        .collect();
    let meanings =
        terms.all(flags.iter().zip(duties).map(|(&flag, duty)| terms.eq(flag, duty.broken)));
    match proof.ask_roughly("invariant", terms.and(meanings, terms.any(flags.iter().copied()))) {
        Answer::Unsat => Ok(vec![None; duties.len()]),
        Answer::Sat(model) => {
            let broken: Vec<_> = flags
                .iter()
                .map(|it| model.get(it).filter(|it| !it.is_zero()).map(|_| TRUE))
                .collect();
            if broken.iter().any(Option::is_some) { Ok(broken) } else { Err(Failure::TooHard) }
        }
        Answer::Unknown(_) => Err(Failure::TooHard),
    }
}
