//! The lane engine checks a batch of inputs at once, one per SIMD lane. It compiles both sides of a
//! pair, and their comparison, into one list of vector operations called a *tape*.
//!
//! The engine can only *settle* an input, which means confirming that the target refines the source
//! on it. The scalar engine checks all other inputs. So code that lanes do not support costs time,
//! but never changes a verdict.

mod flatten;
mod graph;
mod kernels;
mod locals;
mod schedule;
#[cfg(test)]
mod tests;

use flatten::{Choices, Ends, flatten};
use graph::{FALSE, Graph, Id, Node, TRUE};
use kernels::{Lane, Pools, by_size};
use pebble_ir::meaning::Sort;
use pebble_ir::meaning::code::BinaryOp;
use schedule::{Row, Schedule, Step, size_class};

use crate::domain::Domain;
use crate::{Budget, Datum, Pair};

/// The number of inputs in one pass over the tape. The rows of a small pair then fit in the L1
/// cache.
pub const BATCH: usize = 1024;
/// The lap limit once a loop has been cut off. The scalar engine detects infinite loops sooner.
const LAPS_WITHOUT_PATIENCE: u64 = 300;
/// What it costs to see whether a lane is settled, in steps of the scalar engine.
const COST_OF_READING: f64 = 0.02;

pub struct Tape {
    schedule: Schedule,
    columns: Vec<Column>,
    /// Set in the lanes where the target refines the source.
    settled: Row,
    /// Whether every lane is settled regardless of its input, as when both sides simplify to the
    /// same code.
    pub settles_all: bool,
}

/// One scalar of the input.
struct Column {
    scalar: usize,
    domain: Domain,
    len: u64,
    /// The number of consecutive inputs in which this scalar has the same value.
    stride: u64,
    value: Option<Row>,
    poison: Option<Row>,
}

fn word_and_poison(datum: &Datum) -> (u64, bool) {
    (datum.bits().and_then(|bits| bits.to_u64()).unwrap_or(0), *datum == Datum::Poison)
}

impl Tape {
    /// Compiles the tape for `pair`, or returns `None` if lanes cannot settle any input.
    pub fn new(pair: &Pair<'_>, budget: &Budget) -> Option<Tape> {
        let (source, target) = (pair.source(), pair.target());
        let mut sorts = source.param_sorts().iter().chain(source.result_sorts());
        if pair.has_state() || sorts.any(|&sort| sort == Sort::Pointer || sort.width() > 64) {
            return None;
        }
        let mut graph = Graph::new();
        let mut inputs = Vec::new();
        for (domain, &sort) in pair.domains.iter().zip(source.param_sorts()) {
            if domain.len() == Some(1) {
                let (word, poison) = word_and_poison(&domain.get(0));
                inputs.extend([
                    graph.add(Node::Constant(word), sort),
                    graph.add(Node::Constant(poison.into()), Sort::BOOL),
                ]);
            } else {
                inputs.extend([
                    graph.variable(sort),
                    if domain.has_poison() { graph.variable(Sort::BOOL) } else { FALSE },
                ]);
            }
        }
        let source = flatten(&mut graph, source, &inputs, FALSE, Choices::Zero, budget.steps)?;
        let has_written = source.writes.iter().fold(FALSE, |any, write| graph.or(any, write.mask));
        let unbound = graph.unless(source.undefined, has_written);
        let target = flatten(&mut graph, target, &inputs, unbound, Choices::Drop, budget.steps)?;
        let refines = refines(&mut graph, &source, &target);
        let settled = Some(graph.or(refines, unbound)).filter(|&settled| settled != FALSE)?;
        let schedule = Schedule::new(&graph, settled);

        let row = |id: Id| schedule.rows[id].filter(|_| graph.known(id).is_none());
        let (mut columns, mut stride) = (Vec::new(), 1);
        for (scalar, domain) in pair.domains.iter().enumerate().rev() {
            let (len, value, poison) =
                (domain.len()?, row(inputs[2 * scalar]), row(inputs[2 * scalar + 1]));
            columns.push(Column { scalar, domain: domain.clone(), len, stride, value, poison });
            stride *= len;
        }
        columns.retain(|column| column.value.or(column.poison).is_some());
        Some(Tape {
            settled: schedule.row(settled),
            settles_all: settled == TRUE,
            schedule,
            columns,
        })
    }
}

/// The lanes where `source` allows `target`.
fn refines(graph: &mut Graph, source: &Ends, target: &Ends) -> Id {
    let mut settled = graph.and(source.returned.mask, target.returned.mask);
    let scalars = |ends: &Ends| ends.returned.values.as_chunks::<2>().0.to_vec();
    for ([allowed, anything], [found, poison]) in scalars(source).into_iter().zip(scalars(target)) {
        let equal = graph.binary(BinaryOp::Eq, allowed, found);
        let same = graph.unless(equal, poison);
        let refines =
            if anything == poison { graph.or(anything, equal) } else { graph.or(anything, same) };
        settled = graph.and(settled, refines);
    }
    for (allowed, source_mask) in &source.others {
        for (_, target_mask) in target.others.iter().filter(|(found, _)| allowed.allows(found)) {
            let both = graph.and(*source_mask, *target_mask);
            settled = graph.or(settled, both);
        }
    }
    let same_output = same_output(graph, source, target);
    settled = graph.or(settled, source.undefined);
    graph.and(settled, same_output)
}

/// Returns the lanes in which both sides make the same writes. Other lanes may still write the same
/// bytes overall.
fn same_output(graph: &mut Graph, source: &Ends, target: &Ends) -> Id {
    let mut same = TRUE;
    for index in 0..source.writes.len().max(target.writes.len()) {
        let writes = [source, target].map(|ends| ends.writes.get(index));
        let [a, b] = writes.map(|write| write.map_or(FALSE, |write| write.mask));
        let alike = match writes {
            [Some(a), Some(b)] if (a.stream, &a.text) == (b.stream, &b.text) => {
                graph.binary(BinaryOp::Eq, a.value, b.value)
            }
            _ => FALSE,
        };
        let (either, both) = (graph.or(a, b), graph.and(a, b));
        let agreed = graph.and(both, alike);
        let differs = graph.unless(either, agreed);
        same = graph.unless(same, differs);
    }
    same
}

/// One thread's rows for a tape.
pub struct Lanes<'a> {
    tape: &'a Tape,
    pools: Pools,
    patience: u64,
}

impl<'a> Lanes<'a> {
    pub fn new(tape: &'a Tape) -> Lanes<'a> {
        let pools = Pools::new(tape.schedule.row_counts);
        let mut lanes = Lanes { tape, pools, patience: u64::MAX };
        for &(row, word) in &tape.schedule.constants {
            by_size!(row, pool in (&mut) lanes.pools => pool.row(row).fill(Lane::low(word)));
        }
        lanes
    }

    /// Runs the `len` inputs starting at `first`. Returns the positions of those left for the
    /// scalar engine.
    pub fn unsettled_in_order(&mut self, first: u64, len: usize) -> Vec<usize> {
        for column in &self.tape.columns {
            if let Some(row) = column.value {
                by_size!(row, pool in (&mut) self.pools => column.fill_values(&mut pool.row(row)[..len], first));
            }
            if let Some(row) = column.poison {
                column.fill_poison(&mut self.pools.0.row(row)[..len], first);
            }
        }
        self.run(len, &mut |_, _| {})
    }

    /// Like `unsettled_in_order`, for up to a batch of arbitrary inputs. Also returns the cost of
    /// one lane, in steps of the scalar engine.
    pub fn unsettled_among(&mut self, inputs: &[Vec<Datum>]) -> (Vec<usize>, f64) {
        for column in &self.tape.columns {
            // Fill the spare lanes with copies of the inputs, so that stale values cannot keep a
            // loop going.
            for (lane, input) in
                inputs.iter().cycle().take(inputs.len().next_multiple_of(64)).enumerate()
            {
                let (word, poison) = word_and_poison(&input[column.scalar]);
                for (row, word) in [(column.value, word), (column.poison, poison.into())] {
                    let Some(row) = row else { continue };
                    by_size!(row, pool in (&mut) self.pools => pool.row(row)[lane] = Lane::low(word));
                }
            }
        }
        let steps = &self.tape.schedule.steps;
        let cost = |steps: &[Step]| steps.iter().map(Step::cost).sum::<f64>();
        let mut total =
            COST_OF_READING + cost(steps) + self.tape.columns.iter().map(Column::cost).sum::<f64>();
        let unsettled =
            self.run(inputs.len(), &mut |lap, laps| total += cost(&steps[lap]) * laps as f64);
        (unsettled, total)
    }

    fn run(
        &mut self,
        len: usize,
        looped: &mut dyn FnMut(std::ops::Range<usize>, u64),
    ) -> Vec<usize> {
        let (steps, patience) = (&self.tape.schedule.steps, self.patience);
        kernels::execute(steps, &mut self.pools, len, patience, &mut |lap, laps, cut_off| {
            if cut_off {
                self.patience = LAPS_WITHOUT_PATIENCE;
            }
            looped(lap, laps);
        });
        let settled = &self.pools.0.row(self.tape.settled)[..len];
        if *settled == [1; BATCH][..len] {
            return Vec::new();
        }
        (0..len).filter(|&lane| settled[lane] == 0).collect()
    }
}

impl Column {
    fn counts(&self) -> bool {
        self.stride == 1 && matches!(self.domain, Domain::All { .. })
    }

    /// What filling one lane costs, in steps of the scalar engine.
    fn cost(&self) -> f64 {
        0.02 + 4.0 / if self.counts() { self.len } else { self.stride } as f64
    }

    /// Calls `fill` with each run of `lanes` that has one value, and that value's position in the domain.
    fn for_each_run<T>(
        &self,
        mut lanes: &mut [T],
        first: u64,
        mut fill: impl FnMut(&mut [T], u64),
    ) {
        let (mut index, mut left) =
            (first / self.stride % self.len, self.stride - first % self.stride);
        while let Some(run) = lanes
            .split_off_mut(..left.min(lanes.len() as u64) as usize)
            .filter(|run| !run.is_empty())
        {
            fill(run, index);
            (index, left) = (if index + 1 == self.len { 0 } else { index + 1 }, self.stride);
        }
    }

    fn fill_values<T: Lane>(&self, mut lanes: &mut [T], first: u64) {
        if !self.counts() {
            let word = |index| T::low(word_and_poison(&self.domain.get(index)).0);
            return self.for_each_run(lanes, first, |run, index| run.fill(word(index)));
        }
        // Poison is the last element of the domain, and the mask gives it the value zero.
        let mask = T::low(self.len - 1 - u64::from(self.domain.has_poison()));
        let mut index = first % self.len;
        while let Some(run) = lanes
            .split_off_mut(..(self.len - index).min(lanes.len() as u64) as usize)
            .filter(|run| !run.is_empty())
        {
            let (mut value, step) = (T::low(index), T::low(u64::MAX));
            for lane in run {
                (*lane, value) = (value & mask, value.minus(step));
            }
            index = 0;
        }
    }

    fn fill_poison(&self, lanes: &mut [u8], first: u64) {
        if !self.counts() {
            return self.for_each_run(lanes, first, |run, index| {
                run.fill((self.domain.get(index) == Datum::Poison).into())
            });
        }
        lanes.fill(0);
        let skip = |count: u64| count.min(BATCH as u64) as usize;
        lanes
            .iter_mut()
            .skip(skip(self.len - 1 - first % self.len))
            .step_by(skip(self.len))
            .for_each(|lane| *lane = 1);
    }
}
