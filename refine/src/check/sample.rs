//! Checks refinement on a sample of the inputs, for when there are too many to try them all.

use pebble_ir::Int;
use pebble_ir::meaning::Sort;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

use super::judge::{Finding, Judge};
use super::{Budget, Pair, Verdict};
use crate::domain::Domain;
use crate::scalar::{Machine, float};
use crate::{Datum, End, Limits};

/// A loop with a random bound may run for very long, so samples get a low step limit.
const STEPS_PER_SAMPLE: u64 = 1 << 16;
const RUNS_PER_SAMPLE: u64 = 32;
/// Sampling stops at this fraction of the budget's work.
const SHARE_OF_WORK: u64 = 20;

impl Pair<'_> {
    /// Tries edge values, small numbers, poison and random values. The inputs are the same on every
    /// call.
    ///
    /// The verdict is [`Verdict::Sampled`] at best. It counts the inputs whose runs were not cut off.
    pub fn sample(&self, budget: &Budget) -> Verdict {
        if let Some(verdict) = self.unrunnable() {
            return verdict;
        }
        let mut judge =
            Judge::new(self, &Budget { steps: budget.steps.min(STEPS_PER_SAMPLE), ..*budget });
        judge.target_runs = budget.runs.min(RUNS_PER_SAMPLE);
        let (mut worst, mut inputs) = (Finding::Holds, 0);
        for arguments in self.some_inputs(budget) {
            let finding = judge.input(&arguments);
            inputs += u64::from(!matches!(finding, Finding::Bounded(_)));
            worst.add(finding);
            if worst.fails() || judge.spent > budget.work / SHARE_OF_WORK {
                break;
            }
        }
        if judge.has_ended {
            worst.add(Finding::Partial);
        }
        worst.verdict(inputs, judge.has_ended)
    }

    /// Up to [`Budget::samples`] different inputs.
    pub(crate) fn some_inputs(&self, budget: &Budget) -> impl Iterator<Item = Vec<Datum>> {
        let edges: Vec<_> =
            self.source().param_sorts().iter().map(|&sort| Datum::edges(sort)).collect();
        let (mut random, mut tried) =
            (SmallRng::seed_from_u64(0), rustc_hash::FxHashSet::default());
        let next = move |_| {
            let domains = self.domains.iter().zip(&edges);
            let mut input: Vec<_> =
                domains.map(|(domain, edges)| pick(domain, edges, &mut random)).collect();
            for (start, samples) in &self.source().samples {
                for (number, at) in samples.choose(&mut random).into_iter().flatten().zip(*start..)
                {
                    if let (Some(number), Some(Domain::All { sort, .. })) =
                        (number, self.domains.get(at))
                    {
                        input[at] = Datum::Int(Int::from_i64(sort.width(), *number));
                    }
                }
            }
            input
        };
        let count = self.input_count().map_or(usize::MAX, |count| count as usize);
        (0..budget.samples)
            .map(next)
            .filter(move |it: &Vec<Datum>| tried.insert(it.clone()))
            .take(count)
    }

    /// Whether the source terminates without undefined behavior on at least one of up to `most`
    /// inputs. If it never does, any target refines it, and a check proves nothing.
    pub(crate) fn is_ever_defined(&self, most: u64) -> bool {
        let mut machine = Machine::checking(self.source(), Limits::steps(1 << 12));
        let mut is_defined = |arguments: &[Datum]| {
            !matches!(machine.run(arguments).end, End::Undefined(_) | End::Limit(_))
        };
        let Some(count) = self.input_count().filter(|&count| count <= most) else {
            return self
                .some_inputs(&Budget { samples: most, ..Budget::default() })
                .any(|it| is_defined(&it));
        };
        let mut arguments = Vec::new();
        (0..count).any(|index| {
            self.input_at(index, &mut arguments);
            is_defined(&arguments)
        })
    }
}

fn pick(domain: &Domain, edges: &[Datum], random: &mut SmallRng) -> Datum {
    let &Domain::All { sort, poison } = domain else {
        return domain.get(random.random_range(0..domain.len().unwrap_or(1)));
    };
    let width = sort.width();
    match (random.random_range(0..32), sort) {
        (0, _) if poison => Datum::Poison,
        (0..10, _) => edges.choose(random).expect("every sort has edge values").clone(),
        (10..20, Sort::Float(format)) => Datum::Float(
            format,
            float::round(format, f64::from(random.random_range(-40..40)) / 4.0),
        ),
        (20..26, Sort::Float(format)) => {
            // Few significant bits, so that it may lie halfway between two narrower floats.
            let odd = (random.random::<u32>() | 1 << 31) >> random.random_range(7..25) | 1;
            let sign = if random.random() { 1.0 } else { -1.0 };
            Datum::Float(format, float::round(format, sign * f64::from(odd) / 4096.0))
        }
        (10..20, _) => Datum::Int(Int::from_i64(width, random.random_range(-4..20))),
        (kind, _) => {
            let halves = (0..width.div_ceil(32)).map(|_| random.random()).collect();
            let bits = Int::from_unsigned(width, num_bigint::BigUint::new(halves));
            // Numbers of every magnitude, and not only the largest.
            let shift = if kind < 26 { random.random_range(0..width) } else { 0 };
            Datum::from_bits(sort, bits.ashr(shift))
        }
    }
}
