//! Every possible behavior of one function, as formulas over its inputs and nondeterministic
//! choices.

use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};
use pebble_ir::meaning::code::{Contract, Opaque, Slot};
use pebble_ir::meaning::{Promises, Stream};
use rustc_hash::FxHashMap;

use super::calls::Sight;
use super::history::History;
use super::layout::Birth;
use super::locals::Allocation;
use super::plan::Cut;
use super::terms::{FALSE, TRUE, Term, Terms};
use super::world::{Input, World};

/// Each event that may occur at a position is compared with each such event of the other side. In
/// unrolled loops with many calls, that can take far more terms than the code itself.
const MOST_EVENT_TERMS: usize = 1 << 18;

/// Whether the comparison of events was given up. Every formula about events is then meaningless.
pub(super) fn has_too_many_events(world: &World<'_>) -> bool {
    world.event_terms.get() > MOST_EVENT_TERMS
}

/// One observable step. Equal events write equal bytes. Unequal events may write equal bytes too,
/// which a replay in the interpreter detects.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Event {
    pub kind: EventKind,
    pub operands: Vec<Slot<Term>>,
    pub contract: Contract,
    pub sight: Option<Rc<Sight>>,
}

impl Event {
    pub fn new(kind: EventKind, operands: Vec<Slot<Term>>) -> Event {
        Event { kind, operands, contract: Contract::default(), sight: None }
    }
}

/// An event that may occur at some position in the sequence of events.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Occurrence {
    pub event: Event,
    /// The condition for it to occur, in a run that stays defined and modelled.
    pub happens: Term,
    /// The condition for it to occur before the run does anything undefined or unmodelled.
    pub happens_in_time: Term,
}

#[derive(Clone, PartialEq, Eq)]
pub(super) enum EventKind {
    Byte(Stream),
    /// An integer or float as text.
    Number(Stream),
    /// A word printed in the format with this name.
    Formatted(Stream, Box<[u8]>),
    /// The bytes at a pointer. A second operand gives their number. Without one, they end at a
    /// zero.
    Text(Stream),
    /// A call with this convention. The last operand is the callee's block.
    Call(u32),
    /// An op that is not modelled.
    Mark(String),
    /// The start of an iteration of the loop with this number, and whether it is the first
    /// iteration.
    Iteration(usize, bool),
}

/// How a run ends, encoded as numbers. All are zero for a return.
#[derive(Clone, Copy)]
pub(super) struct Ending {
    /// Whether it is a trap, an abort, an exit or the start of another loop iteration.
    pub way: Term,
    /// The trap's kind, or the exit status.
    pub code: Term,
    /// The trap's file, line and column. Without a file it has no position.
    pub position: [Term; 3],
}

/// A nondeterministic choice.
#[derive(Clone, Copy)]
pub(super) struct Choice {
    pub variable: Term,
    /// The instruction's own condition.
    pub when: Term,
    /// Whether a run makes this choice.
    pub made: Term,
    /// What is chosen. For a NaN, that is its bits.
    pub outcome: Term,
    /// For a NaN, the choice that propagates an operand unchanged.
    pub unchanged: Option<Term>,
    /// The number of loop cuts before it.
    pub segment: usize,
}

/// The behavior of one function. The first four conditions take precedence: if one of them holds,
/// the other fields are arbitrary.
pub(super) struct Behavior {
    pub undefined: Term,
    /// The conditions under which the run does something that cannot be encoded, keyed by reason.
    pub unmodelled: IndexMap<String, Term>,
    /// The condition that a loop or recursion exceeds the unroll bound.
    pub cut_off: Term,
    /// The condition that a loop's assumed state cannot occur in any run.
    pub impossible: Term,
    pub ending: Ending,
    /// The memory that each return or exit leaves behind, with its condition.
    pub sights: Vec<(Term, Rc<Sight>)>,
    pub results: Vec<Slot<Term>>,
    /// For each position in the sequence of events, the events that may occur there.
    pub events: Vec<Vec<Occurrence>>,
    /// The nondeterministic choices, in execution order.
    pub choices: Vec<Choice>,
    /// What unknown functions return, in the order of execution, with the condition of each call.
    pub answers: Vec<(Term, Input)>,
    /// The condition of each such call, and the version of memory after it.
    pub calls: Vec<(Term, Term)>,
    /// The condition that the run does something for which the interpreter cannot confirm a
    /// counterexample.
    pub odd: Term,
    /// For each unmodelled promise, the conditions under which it is made and its operands.
    pub claims: FxHashMap<Opaque, Vec<(Term, Vec<Term>)>>,
    /// The contents and the size of each constant, by its number.
    pub constants: FxHashMap<u64, (History, u64)>,
    /// The blocks that the run allocates, keyed by number, in allocation order.
    pub blocks: IndexMap<u64, Allocation>,
    pub births: Vec<Birth>,
    /// The condition and block index for each time that a block becomes externally visible.
    pub exposed: Vec<(Term, usize)>,
    /// The indices of the blocks whose address is observed.
    pub placed: IndexSet<usize>,
    /// The pointers that are read from memory, with their conditions.
    pub pointer_loads: Vec<(Term, Slot<Term>)>,
    /// In a proof by induction, the state at each start of an iteration.
    pub cuts: Vec<Cut>,
}

impl Behavior {
    pub fn new(terms: &Terms) -> Behavior {
        let zero = terms.word(0);
        Behavior {
            undefined: FALSE,
            unmodelled: IndexMap::new(),
            cut_off: FALSE,
            impossible: FALSE,
            ending: Ending { way: zero, code: zero, position: [zero; 3] },
            sights: Vec::new(),
            results: Vec::new(),
            events: Vec::new(),
            choices: Vec::new(),
            answers: Vec::new(),
            calls: Vec::new(),
            odd: FALSE,
            claims: FxHashMap::default(),
            constants: FxHashMap::default(),
            blocks: IndexMap::new(),
            births: Vec::new(),
            exposed: Vec::new(),
            placed: IndexSet::new(),
            pointer_loads: Vec::new(),
            cuts: Vec::new(),
        }
    }

    /// The number of the block at `index`.
    pub fn number(&self, index: usize) -> u64 {
        *self.blocks.get_index(index).expect("the run has made the block").0
    }

    /// Pairs each externally visible block of `target` with a block of this behavior, in the order
    /// in which they become visible. Maps the target's allocation site to this side's block number.
    pub fn partners(&self, target: &Behavior) -> FxHashMap<usize, u64> {
        let seen = |side: &Behavior| -> IndexSet<usize> {
            side.exposed.iter().map(|it| it.1).chain(side.placed.iter().copied()).collect()
        };
        let (mut free, mut partners) = (seen(self), FxHashMap::default());
        for theirs in seen(target).into_iter().map(|index| &target.blocks[index]) {
            let fits = |&index: &usize| {
                let ours = &self.blocks[index];
                (ours.storage, ours.segment) == (theirs.storage, theirs.segment)
                    && ours.align <= theirs.align
            };
            let same_size = |index: &usize| fits(index) && self.blocks[*index].size == theirs.size;
            let found = free.iter().position(same_size).or_else(|| free.iter().position(fits));
            let found = found.and_then(|position| free.shift_remove_index(position));
            partners.extend(found.map(|index| (theirs.site, self.number(index))));
        }
        partners
    }

    /// Returns the condition that the final memory of `target` does not refine this one's.
    pub fn is_spoiled_by(&self, target: &Behavior, world: &World<'_>) -> Term {
        let pairs = self
            .sights
            .iter()
            .flat_map(|ours| target.sights.iter().map(move |theirs| (ours, theirs)));
        world.terms.any(pairs.map(|((here, ours), (there, theirs))| {
            match world.terms.and(*here, *there) {
                FALSE => FALSE,
                both => world.terms.and(both, ours.is_spoiled_by(theirs, world)),
            }
        }))
    }

    /// Returns the condition that the run ends in a known, defined way.
    pub fn is_definite(&self, terms: &Terms) -> Term {
        terms.and_not(self.is_known(terms), self.impossible)
    }

    /// Like `is_definite`, but also true for impossible loop states.
    pub fn is_known(&self, terms: &Terms) -> Term {
        let open =
            [self.undefined, self.cut_off].into_iter().chain(self.unmodelled.values().copied());
        terms.not(terms.any(open))
    }

    pub fn returns(&self, terms: &Terms) -> Term {
        terms.eq(self.ending.way, terms.word(0))
    }

    /// Returns the condition that `target` has the same events and ends in the same way. Returned
    /// values are not compared.
    pub fn looks_like(&self, target: &Behavior, world: &World<'_>) -> Term {
        let (terms, ours, theirs) = (world.terms, self.ending, target.ending);
        let unplaced = [ours, theirs].map(|ending| terms.eq(ending.position[0], terms.word(0)));
        let same_place = (0..3).map(|part| terms.eq(ours.position[part], theirs.position[part]));
        let same_end = [
            terms.eq(ours.way, theirs.way),
            terms.eq(ours.code, theirs.code),
            terms.or(terms.any(unplaced), terms.all(same_place)),
        ];
        let positions = 0..self.events.len().max(target.events.len());
        let same_events = positions.map(|position| {
            let [ours, theirs] =
                [self, target].map(|side| side.events_at(position, |it| it.happens));
            same_event(world, &ours, &theirs)
        });
        terms.all(same_end.into_iter().chain(same_events))
    }

    /// Returns the condition that this behavior is undefined, and that `target` begins with the
    /// events before that point. Trailing calls that are certain to return need not match.
    pub fn excuses(&self, target: &Behavior, world: &World<'_>) -> Term {
        let (terms, mut excuses, mut is_binding) = (world.terms, self.undefined, FALSE);
        for position in (0..self.events.len()).rev().take_while(|_| self.undefined != FALSE) {
            let [ours, theirs] =
                [self, target].map(|side| side.events_at(position, |it| it.happens_in_time));
            let binding =
                ours.iter().filter(|it| !it.1.contract.whole.contains(Promises::COMES_BACK));
            is_binding = terms.or(is_binding, terms.any(binding.map(|it| it.0)));
            excuses =
                terms.and(excuses, terms.implies(is_binding, same_event(world, &ours, &theirs)));
        }
        excuses
    }

    fn events_at(
        &self,
        position: usize,
        condition: fn(&Occurrence) -> Term,
    ) -> Vec<(Term, &Event)> {
        self.events
            .get(position)
            .into_iter()
            .flatten()
            .map(|it| (condition(it), &it.event))
            .collect()
    }
}

fn same_event(world: &World<'_>, source: &[(Term, &Event)], target: &[(Term, &Event)]) -> Term {
    let terms = world.terms;
    if source == target {
        return TRUE;
    }
    let [in_source, in_target] = [source, target].map(|side| terms.any(side.iter().map(|it| it.0)));
    let pairs = source.iter().flat_map(|ours| target.iter().map(move |theirs| (ours, theirs)));
    let clash = |(here, ours): &(Term, &Event), (there, theirs): &(Term, &Event)| {
        let sorts = |event: &Event| -> Vec<_> {
            event
                .operands
                .iter()
                .map(|slot| (terms.sort(slot.value), slot.block.is_some()))
                .collect()
        };
        let both = terms.and(*here, *there);
        let comparable = ours.kind == theirs.kind
            && ours.contract.covers(&theirs.contract)
            && sorts(ours) == sorts(theirs);
        if both == FALSE || !comparable {
            return both;
        }
        let sights = ours.sight.as_ref().zip(theirs.sight.as_ref());
        let faults = [
            more_poisonous(terms, &ours.operands, &theirs.operands),
            mismatch(terms, &ours.operands, &theirs.operands),
            sights.map_or(FALSE, |(ours, theirs)| ours.is_spoiled_by(theirs, world)),
        ];
        terms.and(both, terms.any(faults))
    };
    let clashes = pairs.take_while(|_| !has_too_many_events(world)).map(|(ours, theirs)| {
        let (before, clash) = (terms.len(), clash(ours, theirs));
        world.event_terms.update(|count| count + (terms.len() - before));
        clash
    });
    terms.and_not(terms.eq(in_source, in_target), terms.any(clashes))
}

/// Returns the condition that the scalar `target` does not refine `source`.
pub(super) fn spoils(terms: &Terms, source: Slot<Term>, target: Slot<Term>) -> Term {
    terms.or(more_poisonous(terms, &[source], &[target]), mismatch(terms, &[source], &[target]))
}

/// Returns the condition that a scalar of `target` is poison while that of `source` is not.
pub(super) fn more_poisonous(terms: &Terms, source: &[Slot<Term>], target: &[Slot<Term>]) -> Term {
    terms.any(
        source.iter().zip(target).map(|(ours, theirs)| terms.and_not(theirs.poison, ours.poison)),
    )
}

/// Returns the condition that two corresponding scalars differ and neither is poison.
pub(super) fn mismatch(terms: &Terms, source: &[Slot<Term>], target: &[Slot<Term>]) -> Term {
    terms.any(source.iter().zip(target).map(|(ours, theirs)| {
        let same_block = ours.block.zip(theirs.block).map_or(TRUE, |(a, b)| terms.eq(a, b));
        let same = terms.and(terms.same(ours.value, theirs.value), same_block);
        terms.not(terms.any([same, ours.poison, theirs.poison]))
    }))
}
