//! Checks one pair of functions as thoroughly as the budget allows, and accumulates the results.

use std::collections::BTreeMap;

use pebble_ir::meaning::Sort;

use super::{Kind, Options, Row, Status};
use crate::check::judge::{NO_RUN_ENDS, TOO_MANY_CHOICES};
use crate::domain::Domain;
use crate::outcome::{ADDRESS_IS_OBSERVED, POINTER_FROM_INTEGER};
use crate::scalar::OUT_OF_MEMORY;
use crate::smt::BEYOND_REPLAY;
use crate::{Budget, Datum, Pair, Routine, Verdict};

/// An operand of at most this many bits always takes every value, since most are edge values
/// anyway.
const NARROW: u32 = 3;
/// The work limit for the edge values of floats. It is low because floats are only sampled anyway.
const WORK_FOR_FLOAT_EDGES: u64 = 1 << 21;

/// A way in which a check was incomplete.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Shortfall {
    /// Each operand took every value against the edge values of the others.
    OneOperand,
    EdgeOperands,
    OneConstant,
    EdgeConstants,
    Other(String),
}

/// The results of some instances.
#[derive(Clone, Debug, Default)]
pub(super) struct Tally {
    pub instances: u64,
    pub inputs: u64,
    pub variations: u64,
    pub status: Status,
    /// Whether some instance was checked on all its inputs.
    pub has_complete: bool,
    /// Whether the source of some instance is free of undefined behavior on some input.
    pub is_defined: bool,
    /// Each shortfall, with the narrowest integer width at which it occurs if it depends on the
    /// width.
    pub shortfalls: BTreeMap<Shortfall, Option<u32>>,
    pub explanation: Option<String>,
}

impl Tally {
    pub fn failure(status: Status, explanation: String) -> Tally {
        Tally { status, explanation: Some(explanation), ..Tally::default() }
    }

    pub fn weaken(&mut self, status: Status) {
        self.status = self.status.max(status);
    }

    pub fn note(&mut self, shortfall: Shortfall, width: Option<u32>) {
        let from = self.shortfalls.entry(shortfall).or_insert(width);
        *from = width.min(*from);
    }

    pub fn remark(&mut self, status: Status, text: impl Into<String>) {
        self.weaken(status);
        self.note(Shortfall::Other(text.into()), None);
    }

    pub fn add(&mut self, later: Tally) {
        self.instances += later.instances;
        self.variations += later.variations;
        self.is_defined |= later.is_defined;
        self.inputs = self.inputs.saturating_add(later.inputs);
        self.has_complete |= later.has_complete;
        if later.status > self.status {
            (self.status, self.explanation) = (later.status, later.explanation);
        }
        later.shortfalls.into_iter().for_each(|(shortfall, width)| self.note(shortfall, width));
    }

    /// Keeps only what is reported for variations: their number, and any failure. Variations make
    /// no claim about coverage.
    pub fn into_variations(self) -> Tally {
        let variations = self.instances + self.variations;
        match self.status {
            Status::Unknown | Status::Invalid => Tally {
                variations,
                status: self.status,
                explanation: self.explanation,
                ..Tally::default()
            },
            _ => Tally { variations, ..Tally::default() },
        }
    }

    /// Finishes the tally of one example. It counts as sampled if no instance was checked on all
    /// inputs.
    pub fn concluded(mut self) -> Tally {
        if self.instances > 0 && !self.has_complete {
            self.weaken(Status::Sampled);
        }
        self
    }

    pub fn into_row(mut self, name: &str, root: &str, kind: Kind) -> Row {
        // Only the widths at which every input and constant was run are exhaustive.
        let is_of_width = |it: &(&Shortfall, &Option<u32>)| !matches!(it.0, Shortfall::Other(_));
        let first_short =
            self.shortfalls.iter().filter(is_of_width).map(|it| it.1.unwrap_or(0)).min();
        let exhaustive_below =
            first_short.filter(|&width| self.status == Status::Exhaustive && width > 1);
        first_short.into_iter().for_each(|_| self.weaken(Status::Sampled));
        let reach = exhaustive_below.map(|width| format!("exhaustive below i{width}"));
        let note = |(shortfall, width): (Shortfall, Option<u32>)| {
            let text = match &shortfall {
                Shortfall::OneOperand => "each operand against edge values of the others",
                Shortfall::EdgeOperands => "operands at edge values",
                Shortfall::OneConstant => "each constant against edge values of the others",
                Shortfall::EdgeConstants => "constants at edge values",
                Shortfall::Other(text) => text,
            };
            width.map_or_else(|| text.to_owned(), |width| format!("from i{width}, {text}"))
        };
        Row {
            name: name.to_owned(),
            root: root.to_owned(),
            kind,
            instances: self.instances,
            inputs: self.inputs,
            status: self.status,
            notes: reach.into_iter().chain(self.shortfalls.into_iter().map(note)).collect(),
            variations: self.variations,
            explanation: self.explanation,
        }
    }

    fn record(&mut self, pair: &Pair<'_>, verdict: Verdict) {
        match verdict {
            Verdict::Exhaustive { inputs } => self.inputs = self.inputs.saturating_add(inputs),
            Verdict::Proved => self.weaken(Status::Proved),
            Verdict::Bounded(why) => self.remark(Status::Bounded, why),
            Verdict::Sampled { inputs } => {
                self.inputs = self.inputs.saturating_add(inputs);
                self.weaken(Status::Sampled);
            }
            // This is tolerated here, but the row fails unless some other instance terminates.
            Verdict::Unknown(why)
                if why.starts_with(NO_RUN_ENDS) && !pair.is_ever_defined(Effort::BRIEFLY) =>
            {
                self.remark(Status::Bounded, "some instances run too long")
            }
            Verdict::Unknown(why) => self.add(Tally::failure(Status::Unknown, format!("{why}\n"))),
            Verdict::Invalid(_) => self.add(Tally::failure(Status::Invalid, pair.report(&verdict))),
        }
    }
}

/// How many of a pair's inputs to run.
#[derive(Clone, Copy)]
pub(super) struct Effort {
    pub budget: Budget,
    /// Whether a 16-bit float operand takes all its values.
    pub sweeps_floats: bool,
    /// Whether only some inputs are run, as for a variation.
    pub is_probe: bool,
    /// How many inputs to try when looking for one on which the source has no undefined behavior.
    pub seeks_defined: u64,
}

impl Effort {
    /// Values for [`seeks_defined`](Self::seeks_defined): for the first attempt, and for the retry.
    pub const BRIEFLY: u64 = 32;
    pub const THOROUGHLY: u64 = 1 << 17;

    pub const PROBE: Effort = Effort {
        budget: Budget { work: 4_000_000, steps: 1 << 15, runs: 1024, samples: 200, lanes: false },
        sweeps_floats: false,
        is_probe: true,
        seeks_defined: 0,
    };
}

/// Checks that `target` refines `source`.
pub(super) fn judge(
    source: &Routine,
    target: &Routine,
    options: &Options,
    effort: Effort,
) -> Tally {
    let pair = match Pair::new(source, target) {
        Ok(pair) => pair,
        Err(why) => return Tally::failure(Status::Unknown, format!("{why}\n")),
    };
    let mut tally = Tally {
        is_defined: effort.seeks_defined > 0 && pair.is_ever_defined(effort.seeks_defined),
        ..Tally::default()
    };
    let sorts = source.param_sorts();
    let has_pointers = sorts.contains(&Sort::Pointer);
    if effort.is_probe || has_pointers {
        match pair.sample(&if effort.is_probe { effort.budget } else { Effort::PROBE.budget }) {
            Verdict::Unknown(why) if why == TOO_MANY_CHOICES => tally.weaken(Status::Sampled),
            // An edit may request an alignment of gigabytes, which only the target has to allocate.
            Verdict::Unknown(why) if effort.is_probe && why.contains(OUT_OF_MEMORY) => {
                tally.weaken(Status::Sampled)
            }
            // An edit may make the source return an address, which moves if any allocation goes.
            Verdict::Unknown(why)
                if effort.is_probe && why == ADDRESS_IS_OBSERVED && source.reads_address() =>
            {
                tally.weaken(Status::Sampled)
            }
            verdict => tally.record(&pair, verdict),
        }
        if has_pointers {
            tally.remark(Status::Sampled, "a function takes a pointer");
        }
        return tally;
    }
    let has_floats = sorts.iter().any(|sort| matches!(sort, Sort::Float(_)));
    // A fold of a function like sine depends on one math library's values, which cannot be proved.
    let rests_on_library =
        (source.uses_library() || target.uses_library()) && !pair.is_true_by_construction();
    if rests_on_library {
        tally.remark(Status::Sampled, "by the values of one mathematics library");
    }
    let whole = match options.solver.as_ref().filter(|_| !rests_on_library) {
        Some(solver) => match solver.prove(&pair) {
            // An instance with few inputs needs no solver.
            Verdict::Unknown(why) => match pair.enumerate(&effort.budget) {
                Ok(run) if run.is_valid() || run.is_invalid() => Some(run),
                _ if [ADDRESS_IS_OBSERVED, POINTER_FROM_INTEGER, BEYOND_REPLAY]
                    .contains(&&*why) =>
                {
                    tally.remark(Status::Sampled, format!("without the solver where {why}"));
                    None
                }
                _ => Some(Verdict::Unknown(why)),
            },
            verdict => Some(verdict),
        },
        None if has_floats && pair.is_true_by_construction() => Some(Verdict::Proved),
        None if has_floats => None,
        None => pair.enumerate(&effort.budget).ok(),
    };
    if let Some(verdict) = whole {
        tally.has_complete = true;
        tally.record(&pair, verdict);
        if has_floats && options.solver.is_none() {
            // Other float types and float constants are not covered.
            tally.remark(Status::Sampled, "floats");
        }
        return tally;
    }
    let with_one_free = |free: Option<usize>, budget: &Budget| {
        let mut pair = pair.clone();
        for (index, &sort) in sorts.iter().enumerate().filter(|it| it.1.width() > NARROW) {
            let mut edges = Datum::edges(sort);
            edges.extend(pair.allows_poison(index).then_some(Datum::Poison));
            // Each NaN starts a search through nondeterministic choices, so NaNs are combined only
            // with edge values.
            edges.retain(|edge| {
                free.is_none()
                    || !matches!(*edge, Datum::Float(format, bits) if format.is_nan(bits))
            });
            match sort {
                _ if Some(index) != free => pair.restrict(index, edges),
                Sort::Float(format) => pair.domains[index] = Domain::Numbers(format),
                _ => {}
            }
        }
        pair.enumerate(budget).ok()
    };
    let wide: Vec<usize> =
        (0..sorts.len()).filter(|&index| sorts[index].width() > NARROW).collect();
    let sweeps = (effort.sweeps_floats || !has_floats) && !wide.is_empty();
    let free = wide.iter().copied().map(Some).chain(has_floats.then_some(None));
    let swept = sweeps.then(|| free.map(|index| with_one_free(index, &effort.budget)).collect());
    let (shortfall, verdicts): (_, Vec<Verdict>) = match swept.flatten() {
        Some(verdicts) => (Shortfall::OneOperand, verdicts),
        None => {
            let most = if has_floats { WORK_FOR_FLOAT_EDGES } else { u64::MAX };
            let budget = Budget { work: effort.budget.work.min(most), ..effort.budget };
            let verdict = with_one_free(None, &budget).unwrap_or_else(|| pair.sample(&budget));
            (Shortfall::EdgeOperands, vec![verdict])
        }
    };
    verdicts.into_iter().for_each(|verdict| tally.record(&pair, verdict));
    if has_floats {
        tally.remark(Status::Sampled, "floats");
    } else {
        tally.note(shortfall, sorts.iter().map(|sort| sort.width()).max());
    }
    tally
}
