//! Checking one before-and-after pair as far as the budget reaches, and adding up the results.

use std::collections::BTreeMap;

use pebble_ir::meaning::Sort;

use super::{Kind, Options, Row, Status};
use crate::domain::Domain;
use crate::{Budget, Datum, Pair, Routine, Verdict};

/// An operand with no more bits than this has hardly more values than edge values.
const NARROW: u32 = 3;
/// Floats are sampled in any case, so their edge values get no more work than this.
const WORK_FOR_FLOAT_EDGES: u64 = 1 << 21;

/// A way in which a check falls short of everything.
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
    pub status: Status,
    /// Whether some instance was checked on all its inputs.
    pub has_complete: bool,
    /// Each with the narrowest integer width at which it occurs, if it depends on one.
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
        self.inputs = self.inputs.saturating_add(later.inputs);
        self.has_complete |= later.has_complete;
        if later.status > self.status {
            (self.status, self.explanation) = (later.status, later.explanation);
        }
        later.shortfalls.into_iter().for_each(|(shortfall, width)| self.note(shortfall, width));
    }

    /// Ends the instances of one example. Fixing operands is no substitute for a narrower width.
    pub fn concluded(mut self) -> Tally {
        if self.instances > 0 && !self.has_complete && self.status == Status::Exhaustive {
            self.status = Status::Sampled;
        }
        self
    }

    pub fn into_row(self, name: &str, root: &str, kind: Kind) -> Row {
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
            notes: self.shortfalls.into_iter().map(note).collect(),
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
            Verdict::Unknown(why) => self.add(Tally::failure(Status::Unknown, format!("{why}\n"))),
            Verdict::Invalid(_) => self.add(Tally::failure(Status::Invalid, pair.report(&verdict))),
        }
    }
}

/// How much of a pair's inputs to run.
#[derive(Clone, Copy)]
pub(super) struct Effort {
    pub budget: Budget,
    /// Whether a 16-bit float operand takes all its values.
    pub sweeps_floats: bool,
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
    let mut tally = Tally::default();
    let sorts = source.param_sorts();
    let has_floats = sorts.iter().any(|sort| matches!(sort, Sort::Float(_)));
    let whole = match &options.solver {
        Some(solver) => Some(match solver.prove(&pair) {
            // An instance with few inputs needs no solver.
            unknown @ Verdict::Unknown(_) => {
                let run = pair.enumerate(&effort.budget).ok();
                run.filter(|it| it.is_valid() || it.is_invalid()).unwrap_or(unknown)
            }
            verdict => verdict,
        }),
        None if has_floats => None,
        None => pair.enumerate(&effort.budget).ok(),
    };
    if let Some(verdict) = whole {
        tally.has_complete = true;
        tally.record(&pair, verdict);
        return tally;
    }
    let with_one_free = |free: Option<usize>, budget: &Budget| {
        let mut pair = pair.clone();
        for (index, &sort) in sorts.iter().enumerate().filter(|it| it.1.width() > NARROW) {
            let mut edges = Datum::edges(sort);
            edges.extend(pair.allows_poison(index).then_some(Datum::Poison));
            // Each NaN starts a search through choices, so only the edge values meet them.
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
