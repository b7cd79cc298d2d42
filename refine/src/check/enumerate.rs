//! Refinement on every input, in odometer order: the last scalar moves fastest.
//!
//! Lanes settle most inputs in batches, and the scalar engine judges the rest. Threads take ranges of
//! inputs in order and the earliest finding of a kind wins, so the verdict does not depend on them.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use rayon::prelude::*;

use super::judge::{Finding, Judge};
use super::{Budget, Pair, TooLarge, Verdict};
use crate::Datum;
use crate::lanes::{BATCH, Lanes, Tape};

/// Up to this many inputs are run without building a tape.
const FEW_FOR_LANES: u64 = 40;
/// Up to this many inputs are run without estimating the work first.
const FEW_FOR_ESTIMATE: u64 = 300;
/// The inputs of each kind that an estimate rests on.
const PROBES: usize = 32;
/// The steps in a range of inputs that a thread takes at once.
const STEPS_PER_TASK: f64 = 2e6;

impl Pair<'_> {
    /// Runs every input, on all cores, and stops at the first counterexample.
    ///
    /// Each scalar goes from 0 to its greatest unsigned value and then to poison, the last one fastest.
    pub fn enumerate(&self, budget: &Budget) -> Result<Verdict, TooLarge> {
        self.enumerate_with(budget, &|_, _| {})
    }

    /// Like [`enumerate`](Self::enumerate). `progress` often hears how many inputs are done, of how many.
    pub fn enumerate_with(
        &self,
        budget: &Budget,
        progress: &(dyn Fn(u64, u64) + Sync),
    ) -> Result<Verdict, TooLarge> {
        if let Some(verdict) = self.unrunnable() {
            return Ok(verdict);
        }
        if self.is_true_by_construction() {
            return Ok(Verdict::Proved);
        }
        let input_bits = self.domains.iter().map(|domain| domain.bits()).sum();
        let too_large = |work| TooLarge { inputs: self.input_count(), input_bits, work };
        let count = self.input_count().ok_or_else(|| too_large(None))?;
        let tape =
            if budget.lanes && count > FEW_FOR_LANES { Tape::new(self, budget) } else { None };
        let has_ended = AtomicBool::new(false);
        let worker = || Worker {
            pair: self,
            has_ended: &has_ended,
            judge: Judge::new(self, budget),
            lanes: tape.as_ref().map(Lanes::new),
        };

        let mut first = worker();
        let (work, probed) = match count {
            ..=FEW_FOR_ESTIMATE => (0.0, Finding::Holds),
            _ => first.estimate(count, budget.work as f64),
        };
        if work > budget.work as f64 {
            return match probed {
                Finding::Unknown(why) => Ok(Verdict::Unknown(why)),
                _ => Err(too_large(Some((work, budget.work)))),
            };
        }
        let mut worst = if tape.as_ref().is_some_and(|tape| tape.settles_all) {
            Finding::Holds
        } else if work <= STEPS_PER_TASK {
            first.check(0..count)
        } else {
            let size = (count as f64 * STEPS_PER_TASK / work).ceil() as u64;
            in_parallel(
                count,
                size.next_multiple_of(if tape.is_some() { BATCH as u64 } else { 1 }),
                worker,
                progress,
            )
        };
        let has_ended = has_ended.load(Relaxed);
        if self.has_state() && has_ended {
            worst.add(Finding::Partial);
        }
        Ok(worst.verdict(count, has_ended))
    }

    /// Sets `arguments` to the input at `index`.
    pub(crate) fn input_at(&self, mut index: u64, arguments: &mut Vec<Datum>) {
        arguments.resize(self.domains.len(), Datum::Poison);
        for (argument, domain) in arguments.iter_mut().zip(&self.domains).rev() {
            let len = domain.len().expect("the inputs were counted");
            *argument = domain.get(index % len);
            index /= len;
        }
    }
}

/// The worst finding on `count` inputs, which threads take `size` at a time.
fn in_parallel<'a>(
    count: u64,
    size: u64,
    worker: impl Fn() -> Worker<'a> + Sync,
    progress: &(dyn Fn(u64, u64) + Sync),
) -> Finding {
    let (next, end, done) = (AtomicU64::new(0), AtomicU64::new(count), AtomicU64::new(0));
    let thread = |_| {
        let (mut worker, mut worst) = (worker(), (0, Finding::Holds));
        loop {
            let start = next.fetch_add(size, Relaxed);
            if start >= end.load(Relaxed) {
                return worst;
            }
            let len = size.min(count - start);
            let finding = worker.check(start..start + len);
            if finding.fails() {
                end.fetch_min(start, Relaxed);
            }
            if finding.weight() > worst.1.weight() {
                worst = (start, finding);
            }
            progress(done.fetch_add(len, Relaxed) + len, count);
        }
    };
    let findings = (0..rayon::current_num_threads()).into_par_iter().map(thread);
    let worst =
        findings.max_by_key(|(start, finding)| (finding.weight(), std::cmp::Reverse(*start)));
    worst.map_or(Finding::Holds, |(_, finding)| finding)
}

struct Worker<'a> {
    pair: &'a Pair<'a>,
    /// Whether the runs on some input were not cut off.
    has_ended: &'a AtomicBool,
    judge: Judge<'a>,
    lanes: Option<Lanes<'a>>,
}

impl Worker<'_> {
    fn check(&mut self, inputs: Range<u64>) -> Finding {
        let (mut worst, mut arguments) = (Finding::Holds, Vec::new());
        for start in inputs.clone().step_by(BATCH) {
            let len = (inputs.end - start).min(BATCH as u64) as usize;
            let unsettled = match &mut self.lanes {
                Some(lanes) => lanes.unsettled_in_order(start, len),
                None => (0..len).collect(),
            };
            let is_any_settled = unsettled.len() < len;
            for lane in unsettled {
                self.pair.input_at(start + lane as u64, &mut arguments);
                worst.add(self.judge.input(&arguments));
                if worst.fails() {
                    return worst;
                }
            }
            self.has_ended.fetch_or(is_any_settled || self.judge.has_ended, Relaxed);
        }
        worst
    }

    /// The steps that all inputs would take, going by a few, and the worst finding on those few.
    ///
    /// Inputs with poison are rare, but each may start a search through choices, so they are probed apart.
    fn estimate(&mut self, count: u64, enough: f64) -> (f64, Finding) {
        let mut random = SmallRng::seed_from_u64(0);
        let (mut work, mut worst) = (0.0, Finding::Holds);
        let poisonable =
            (0..self.pair.domains.len()).filter(|&scalar| self.pair.domains[scalar].has_poison());
        for poisoned in std::iter::once(None).chain(poisonable.map(Some)) {
            let probe = |_| {
                let mut arguments = Vec::new();
                self.pair.input_at(random.random_range(0..count), &mut arguments);
                poisoned.into_iter().for_each(|scalar| arguments[scalar] = Datum::Poison);
                arguments
            };
            let probes: Vec<_> =
                (0..if poisoned.is_some() { PROBES / 4 } else { PROBES }).map(probe).collect();
            let inputs = count as f64
                / poisoned.and_then(|scalar| self.pair.domains[scalar].len()).unwrap_or(1) as f64;
            let (unsettled, steps_per_lane) = match &mut self.lanes {
                Some(lanes) => lanes.unsettled_among(&probes),
                None => ((0..probes.len()).collect(), 0.0),
            };
            work += if poisoned.is_none() { inputs * steps_per_lane } else { 0.0 };
            for probe in unsettled {
                if work > enough {
                    break;
                }
                let before = self.judge.spent;
                let finding = self.judge.input(&probes[probe]);
                work += (self.judge.spent - before) as f64 * inputs / probes.len() as f64;
                if !finding.fails() {
                    worst.add(finding);
                }
            }
        }
        (work, worst)
    }
}
