//! Whether one function refines another, decided by running both.

mod enumerate;
pub(crate) mod judge;
mod sample;
mod verdict;

use std::sync::OnceLock;

use pebble_ir::Int;
use pebble_ir::meaning::Sort;
use pebble_ir::meaning::code::{Inst, Symbol, SymbolKind};
use rustc_hash::FxHashMap;
pub use verdict::{Counterexample, Reason, TooLarge, Verdict};

use crate::datum::comma_list;
use crate::domain::Domain;
use crate::{Base, Datum, Routine};

/// How much a check may do. It counts steps, not time, so that a verdict is the same on every machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Budget {
    /// The estimated steps of the whole check, beyond which it is refused. One core does a few hundred
    /// million a second, and the default is 10¹¹.
    pub work: u64,
    /// The steps of one run, beyond which the verdict is [bounded](Verdict::Bounded).
    pub steps: u64,
    /// The runs of each side on one input, over its choices and what unknown functions return.
    pub runs: u64,
    /// The inputs that [`Pair::sample`] tries.
    pub samples: u64,
    /// Whether the lane engine may be used. It changes no verdict, only the work that one takes.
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
    /// The default budget with this much [`work`](Self::work).
    pub fn work(work: u64) -> Budget {
        Budget { work, ..Budget::default() }
    }
}

/// A suspected counterexample, such as a solver's model.
pub(crate) struct Witness {
    /// The scalars of the arguments.
    pub arguments: Vec<Datum>,
    /// The scalars that unknown functions return, in the order of the calls.
    pub answers: Vec<Datum>,
    /// The target's choices, in the order that it makes them. Those left out are searched for.
    pub choices: Vec<Int>,
    /// Whether a solver has shown that no choice of the source helps.
    pub is_vouched: bool,
}

/// The claim that a target refines a source, and the inputs that it is about.
///
/// On each input, either the source can have undefined behavior, or every outcome of the target is one of
/// the source's, where poison allows any value.
#[derive(Clone, Debug)]
pub struct Pair<'a> {
    source: &'a Routine,
    target: &'a Routine,
    /// The values of each scalar of the arguments.
    pub(crate) domains: Vec<Domain>,
    poison: Vec<bool>,
    /// Whether the two come down to the same terms, once that is known.
    is_trivial: OnceLock<bool>,
}

impl<'a> Pair<'a> {
    /// The claim for all inputs. The signatures must have the same scalars, in any grouping.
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
            // A pointer has a buffer of its own, or shares the first one.
            let own = buffers.next().unwrap_or(0);
            let bases = [Some(own), (own > 0).then_some(0)].into_iter().flatten();
            let pointers = bases.map(|buffer| Datum::Pointer(Base::Buffer(buffer), 0));
            Domain::Only(pointers.chain(poison.then_some(Datum::Poison)).collect())
        };
        let domains = source.param_sorts().iter().zip(&poison).map(domain).collect();
        Ok(Pair { source, target, domains, poison, is_trivial: OnceLock::new() })
    }

    /// The function before.
    pub fn source(&self) -> &'a Routine {
        self.source
    }

    /// The function after.
    pub fn target(&self) -> &'a Routine {
        self.target
    }

    /// Whether poison is among the inputs for this one of [`Routine::param_sorts`]. It is not for `noundef`.
    pub(crate) fn allows_poison(&self, scalar: usize) -> bool {
        self.poison[scalar]
    }

    /// Narrows the claim to these values of one of [`Routine::param_sorts`]. Verdicts are then about the
    /// narrower claim, and it is for the caller to say so.
    ///
    /// # Panics
    ///
    /// If there are no values, or one is not of that sort.
    pub fn restrict(&mut self, scalar: usize, values: Vec<Datum>) {
        let sort = self.source.param_sorts()[scalar];
        assert!(
            !values.is_empty() && values.iter().all(|value| value.fits(sort)),
            "expected values of type {sort}"
        );
        self.domains[scalar] = Domain::Only(values);
    }

    /// The number of inputs, if that fits a word.
    pub fn input_count(&self) -> Option<u64> {
        self.domains.iter().try_fold(1u64, |count, domain| count.checked_mul(domain.len()?))
    }

    /// Runs `witness` in the scalar engine. The error tells why it is no counterexample there, unless
    /// the target simply refines the source on it.
    ///
    /// Where the source has too many choices to try them all, the witness is trusted for the rest.
    pub(crate) fn replay(&self, witness: &Witness) -> Result<Counterexample, Option<String>> {
        judge::Judge::new(self, &Budget::default()).replay(witness)
    }

    /// The verdict in whole lines, the first of which starts with `valid:` or the verdict's label.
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

    /// Whether the two have choices or opaque parts that no run can cover, but come down to the same terms.
    pub(crate) fn is_true_by_construction(&self) -> bool {
        let is_open = |inst: &Inst| matches!(inst, Inst::ChooseNan(_) | Inst::Obscure { .. });
        *self.is_trivial.get_or_init(|| {
            self.target.instructions().any(is_open) && crate::smt::holds_without_solver(self)
        })
    }

    /// What has changed in how the two are called or call others, which no run shows.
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
        Some(format!("@{} is called in another way afterwards", changed.name.escape_debug()))
    }

    /// The verdict, if a side cannot be run at all, or the two cannot be compared.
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
        unrunnable.or_else(|| self.changed_interface().map(Verdict::Unknown))
    }

    /// Whether a run depends on memory of which only one content is tried.
    pub(crate) fn has_state(&self) -> bool {
        self.source.has_state() || self.target.has_state()
    }
}
