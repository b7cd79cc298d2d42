//! Checks refinement on every input. Inputs are ordered like an odometer: the last scalar varies
//! fastest.
//!
//! The lane engine decides most inputs in batches, and the scalar engine checks the rest. Threads
//! take ranges of inputs in order. Among equally bad findings the earliest is reported, so the
//! verdict does not depend on the number of threads.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use rayon::prelude::*;

use super::judge::{Finding, Judge};
use super::{Budget, Pair, TooLarge, Verdict};
use crate::Datum;
use crate::lanes::{BATCH, Lanes, Tape};

/// With at most this many inputs, compiling a tape for the lane engine is not worthwhile.
const FEW_FOR_LANES: u64 = 40;
/// Up to this many inputs are run without estimating the work first.
const FEW_FOR_ESTIMATE: u64 = 300;
/// The number of sample inputs on which the work estimate is based.
const PROBES: usize = 32;
/// The approximate number of steps in one range of inputs that a thread takes.
const STEPS_PER_TASK: f64 = 2e6;
/// However small the budget, a check that has started may exceed its estimate by this many steps.
const LEAST_OVERRUN: u64 = 1 << 28;

impl Pair<'_> {
    /// Runs every input, on all cores, and stops at the first counterexample.
    ///
    /// Each scalar counts from 0 to its greatest unsigned value, followed by poison. The last
    /// scalar varies fastest.
    ///
    /// Fails if the estimated work exceeds the budget, or if the actual work far exceeds the estimate.
    pub fn enumerate(&self, budget: &Budget) -> Result<Verdict, TooLarge> {
        self.enumerate_with(budget, &|_, _| {})
    }

    /// Like [`enumerate`](Self::enumerate), but regularly calls `progress` with the number of
    /// finished inputs and the total.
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
        // The estimate may have missed the costly inputs, and a few inputs have no estimate.
        let most = budget.work.max(LEAST_OVERRUN).saturating_add(work as u64);
        let worst = if tape.as_ref().is_some_and(|tape| tape.settles_all) {
            Some(Finding::Holds)
        } else if work <= STEPS_PER_TASK {
            first.check(0..count, most)
        } else {
            let size = (count as f64 * STEPS_PER_TASK / work).ceil() as u64;
            in_parallel(
                count,
                size.next_multiple_of(if tape.is_some() { BATCH as u64 } else { 1 }),
                most,
                worker,
                progress,
            )
        };
        let mut worst = worst.ok_or_else(|| too_large(None))?;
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

/// Checks `count` inputs in parallel, in ranges of `size`. Returns the worst finding, unless that
/// takes more than `most` steps.
fn in_parallel<'a>(
    count: u64,
    size: u64,
    most: u64,
    worker: impl Fn() -> Worker<'a> + Sync,
    progress: &(dyn Fn(u64, u64) + Sync),
) -> Option<Finding> {
    let [next, done, spent] = [0; 3].map(AtomicU64::new);
    let is_over = AtomicBool::new(false);
    let thread = |_| {
        let (mut worker, mut ranges) = (worker(), Vec::new());
        while !is_over.load(Relaxed) {
            let start = next.fetch_add(size, Relaxed);
            if start >= count {
                break;
            }
            let (len, before) = (size.min(count - start), worker.judge.spent);
            let finding = worker.check(start..start + len, most);
            let steps = worker.judge.spent - before;
            let is_spent = spent.fetch_add(steps, Relaxed) + steps > most;
            is_over.fetch_or(is_spent || finding.as_ref().is_none_or(Finding::fails), Relaxed);
            ranges.push((start, steps, finding));
            progress(done.fetch_add(len, Relaxed) + len, count);
        }
        ranges
    };
    let mut ranges: Vec<_> =
        (0..rayon::current_num_threads()).into_par_iter().flat_map_iter(thread).collect();
    // The finished ranges have no gaps. Adding them up in order gives the result of one thread.
    ranges.sort_by_key(|&(start, ..)| start);
    let (mut worst, mut total) = (Finding::Holds, 0);
    for (_, steps, finding) in ranges {
        worst.add(finding?);
        if worst.fails() {
            break;
        }
        total += steps;
        (total <= most).then_some(())?;
    }
    Some(worst)
}

struct Worker<'a> {
    pair: &'a Pair<'a>,
    /// Whether the runs finished, without being cut off, on at least one input.
    has_ended: &'a AtomicBool,
    judge: Judge<'a>,
    lanes: Option<Lanes<'a>>,
}

impl Worker<'_> {
    /// Returns the worst finding on `inputs`, unless `most` steps are spent before the last one.
    fn check(&mut self, inputs: Range<u64>, most: u64) -> Option<Finding> {
        let deadline = self.judge.spent.saturating_add(most);
        let (mut worst, mut arguments) = (Finding::Holds, Vec::new());
        for start in inputs.clone().step_by(BATCH) {
            let len = (inputs.end - start).min(BATCH as u64) as usize;
            let unsettled = match &mut self.lanes {
                Some(lanes) => lanes.unsettled_in_order(start, len),
                None => (0..len).collect(),
            };
            let is_any_settled = unsettled.len() < len;
            for lane in unsettled {
                (self.judge.spent <= deadline).then_some(())?;
                self.pair.input_at(start + lane as u64, &mut arguments);
                worst.add(self.judge.input(&arguments));
                if worst.fails() {
                    return Some(worst);
                }
            }
            self.has_ended.fetch_or(is_any_settled || self.judge.has_ended, Relaxed);
        }
        Some(worst)
    }

    /// Estimates the steps needed for all inputs by running a few. Also returns the worst finding
    /// on those few.
    ///
    /// Inputs with poison are rare, but each may start a search through nondeterministic choices,
    /// so they are sampled separately.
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
