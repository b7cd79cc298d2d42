//! Decides whether one function refines another by running both.

mod enumerate;
pub(crate) mod judge;
mod sample;
mod verdict;

use std::sync::OnceLock;

use pebble_ir::Int;
use pebble_ir::meaning::Sort;
use pebble_ir::meaning::code::{Inst, Storage, Symbol, SymbolKind};
use rustc_hash::FxHashMap;
pub use verdict::{Counterexample, Reason, TooLarge, Verdict};

use crate::datum::comma_list;
use crate::domain::Domain;
use crate::scene::Scene;
use crate::{Base, Datum, Routine};

/// The limits on a check. They count steps, not time, so a verdict is the same on every machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Budget {
    /// The maximum estimated number of steps for the whole check. A larger check is refused. One
    /// core runs a few hundred million steps a second, and the default is 10¹¹.
    pub work: u64,
    /// The maximum number of steps in one run. A longer run makes the verdict
    /// [bounded](Verdict::Bounded).
    pub steps: u64,
    /// The maximum number of runs of each side on one input. Runs differ in their nondeterministic
    /// choices and in what unknown functions return.
    pub runs: u64,
    /// The number of inputs that [`Pair::sample`] tries.
    pub samples: u64,
    /// Whether to use the lane engine, which runs many inputs at once. It affects only the amount
    /// of work, never the verdict.
    pub lanes: bool,
}

impl Default for Budget {
    fn default() -> Budget {
        Budget {
            work: 100_000_000_000,
            steps: 1 << 24,
            runs: 1 << 17,
            samples: 10_000,
            lanes: true,
        }
    }
}

impl Budget {
    /// Returns the default budget with this limit on [`work`](Self::work).
    pub fn work(work: u64) -> Budget {
        Budget { work, ..Budget::default() }
    }
}

/// A suspected counterexample, such as a solver's model.
#[derive(Clone)]
pub(crate) struct Witness {
    /// The scalars of the arguments.
    pub arguments: Vec<Datum>,
    pub scene: Scene,
    /// The scalars that unknown functions return, in the order of the calls.
    pub answers: Vec<Datum>,
    /// The target's nondeterministic choices, in execution order. Missing ones are enumerated.
    pub choices: Vec<Int>,
    /// Whether a solver has shown that no choice of the source matches the target.
    pub is_vouched: bool,
}

/// The claim that a target function refines a source function on a set of inputs.
///
/// The claim holds if, on each input, either the source can have undefined behavior, or every
/// outcome of the target is also an outcome of the source. Poison in the source allows any value.
#[derive(Clone, Debug)]
pub struct Pair<'a> {
    source: &'a Routine,
    target: &'a Routine,
    /// The values of each scalar of the arguments.
    pub(crate) domains: Vec<Domain>,
    poison: Vec<bool>,
    /// Caches whether both sides simplify to the same SMT terms.
    is_trivial: OnceLock<bool>,
}

impl<'a> Pair<'a> {
    /// Creates the claim for all inputs. Both signatures must flatten to the same scalars, but may
    /// group them differently.
    pub fn new(source: &'a Routine, target: &'a Routine) -> Result<Pair<'a>, String> {
        let scalars = |routine: &'a Routine| (routine.param_sorts(), routine.result_sorts());
        if source.function().and(target.function()).is_some() && scalars(source) != scalars(target)
        {
            let [source, target] = [source, target].map(|routine| {
                let (params, results) = scalars(routine);
                format!(
                    "@{} is ({}) -> ({})",
                    routine.name().escape_debug(),
                    comma_list(params),
                    comma_list(results)
                )
            });
            return Err(format!("the signatures differ: {source}, but {target}"));
        }
        let params = source.function().into_iter().flat_map(|function| &function.params);
        let poison: Vec<_> = params
            .flat_map(|param| {
                std::iter::repeat_n(!param.noundef, param.shape.scalar_count() as usize)
            })
            .collect();
        let mut buffers = 0..;
        let domain = |(&sort, &poison): (&Sort, &bool)| {
            if sort != Sort::Pointer {
                return Domain::All { sort, poison };
            }
            // Each pointer argument points to its own buffer, or aliases the first one.
            let own = buffers.next().unwrap_or(0);
            let bases = [Some(own), (own > 0).then_some(0)].into_iter().flatten();
            let pointers = bases.map(|buffer| Datum::Pointer(Base::Buffer(buffer), 0));
            Domain::Only(pointers.chain(poison.then_some(Datum::Poison)).collect())
        };
        let domains = source.param_sorts().iter().zip(&poison).map(domain).collect();
        Ok(Pair { source, target, domains, poison, is_trivial: OnceLock::new() })
    }

    /// The function before the transformation.
    pub fn source(&self) -> &'a Routine {
        self.source
    }

    /// The function after the transformation.
    pub fn target(&self) -> &'a Routine {
        self.target
    }

    /// Whether the scalar at this index of [`Routine::param_sorts`] may be poison. A `noundef`
    /// parameter may not.
    pub(crate) fn allows_poison(&self, scalar: usize) -> bool {
        self.poison[scalar]
    }

    /// Restricts the scalar at this index of [`Routine::param_sorts`] to `values`. Verdicts then
    /// cover only the restricted inputs, and the caller must say so when it reports them.
    ///
    /// # Panics
    ///
    /// Panics if `values` is empty, or if a value does not have the scalar's sort.
    pub fn restrict(&mut self, scalar: usize, values: Vec<Datum>) {
        let sort = self.source.param_sorts()[scalar];
        assert!(
            !values.is_empty() && values.iter().all(|value| value.fits(sort)),
            "expected values of type {sort}"
        );
        self.domains[scalar] = Domain::Only(values);
    }

    /// The number of inputs, if it fits in a `u64`.
    pub fn input_count(&self) -> Option<u64> {
        self.domains.iter().try_fold(1u64, |count, domain| count.checked_mul(domain.len()?))
    }

    /// Runs `witness` in the scalar engine to confirm it. The error is `None` if the target refines
    /// the source on this input, and otherwise says why the run was inconclusive.
    ///
    /// If the source has too many choices to try them all, the solver is trusted for the untried
    /// ones.
    pub(crate) fn replay(&self, witness: &Witness) -> Result<Counterexample, Option<String>> {
        /// The maximum number of details that we try to remove from a scene to simplify it.
        const MOST_TRIES: usize = 24;
        let replay = |it: &Witness| judge::Judge::new(self, &Budget::default()).replay(it);
        let mut best = (replay(witness)?, witness.clone());
        for detail in witness.scene.details().iter().take(MOST_TRIES) {
            // The solver's guarantee applies only to the original scene.
            let mut simpler = Witness { is_vouched: false, ..best.1.clone() };
            simpler.scene.remove(detail);
            best = replay(&simpler).map_or(best, |found| (found, simpler));
        }
        Ok(best.0)
    }

    /// Formats the verdict as complete lines. The first starts with `valid:` or the verdict's
    /// label.
    pub fn report(&self, verdict: &Verdict) -> String {
        let (source, target) =
            (self.source.name().escape_debug(), self.target.name().escape_debug());
        match verdict {
            Verdict::Exhaustive { inputs } => {
                format!("valid: @{target} refines @{source} ({})\n", verdict::Inputs(*inputs))
            }
            Verdict::Proved => {
                format!("valid: @{target} refines @{source} (proved for all inputs)\n")
            }
            Verdict::Bounded(why) => format!("bounded: no counterexample, but {why}\n"),
            Verdict::Sampled { inputs } => {
                format!(
                    "sampled: no counterexample on {}, but not every case was tried\n",
                    verdict::Inputs(*inputs)
                )
            }
            Verdict::Unknown(why) => format!("unknown: {why}\n"),
            Verdict::Invalid(counterexample) => counterexample.to_string(),
        }
    }

    /// Whether the target has choices or opaque parts that running cannot cover, but both sides
    /// simplify to the same SMT terms.
    pub(crate) fn is_true_by_construction(&self) -> bool {
        let is_open = |inst: &Inst| matches!(inst, Inst::ChooseNan(_) | Inst::Obscure { .. });
        *self.is_trivial.get_or_init(|| {
            self.target.instructions().any(is_open) && crate::smt::holds_without_solver(self)
        })
    }

    /// Describes a change in the calling convention or interface of the function or of an external
    /// callee. Running the functions would not reveal it.
    fn changed_interface(&self) -> Option<String> {
        let interface = |symbol: &'a Symbol| match &symbol.kind {
            SymbolKind::Function(it) => Some((it.convention, &it.interface, it.variadic)),
            _ => None,
        };
        let (source, target) = (self.source.symbol(), self.target.symbol());
        if source.surroundings != target.surroundings {
            return Some("an attribute of the module has changed, and is not modelled".to_owned());
        }
        let outside = |routine: &'a Routine| {
            let is_outside = |it: &&Symbol| matches!(&it.kind, SymbolKind::Function(f) if f.body.is_none() || it.linking.is_replaceable);
            routine.program().symbols.iter().filter(is_outside)
        };
        let later: FxHashMap<&str, &Symbol> =
            outside(self.target).map(|it| (&*it.name, it)).collect();
        let callees = outside(self.source).filter_map(|it| Some((it, *later.get(&*it.name)?)));
        let mut pairs = [(source, target)].into_iter().chain(callees);
        let (changed, _) = pairs.find(|(before, after)| interface(before) != interface(after))?;
        Some(format!(
            "@{} is called in another way in the target (calling convention, ABI or varargs)",
            changed.name.escape_debug()
        ))
    }

    /// Whether the target may test for a failed allocation, although no run will make one fail.
    fn may_notice_failure(&self) -> bool {
        let is_heap = |it: &Inst| matches!(it, Inst::Allocate { storage: Storage::Heap, .. });
        // If the source allocates without failing, the target may read the address just to align
        // it.
        let may_align = self.source.instructions().any(is_heap);
        let looks = |inst: &Inst| match inst {
            Inst::Compare(it) => it.is_shown,
            _ => !may_align && matches!(inst, Inst::AddressOf(..)),
        };
        self.target.instructions().any(|it| matches!(it, Inst::RunsOut(_)))
            && !self.source.may_run_out()
            && self.target.instructions().any(looks)
    }

    /// Returns an unknown verdict if one side cannot be run, or the two cannot be compared.
    pub(crate) fn unrunnable(&self) -> Option<Verdict> {
        let unrunnable = [self.source, self.target].into_iter().find_map(|routine| match &routine
            .program()
            .symbol(routine.entry())
            .kind
        {
            SymbolKind::Unsupported(why) => Some(Verdict::Unknown(why.clone())),
            _ if routine.body(routine.entry()).is_some() => None,
            _ => Some(Verdict::Unknown(format!("@{} has no body", routine.name().escape_debug()))),
        });
        let failure =
            "the target may test for a failed allocation, but source allocations cannot fail";
        let noticed = || self.may_notice_failure().then(|| failure.to_owned());
        unrunnable.or_else(|| self.changed_interface().or_else(noticed).map(Verdict::Unknown))
    }

    /// Whether a run depends on initial memory contents, of which only one possibility is tried.
    pub(crate) fn has_state(&self) -> bool {
        self.source.has_state() || self.target.has_state()
    }
}
