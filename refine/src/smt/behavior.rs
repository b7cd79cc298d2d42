//! All that one function may do, as formulas over its inputs and choices.

use std::cell::RefCell;

use indexmap::{IndexMap, IndexSet};
use pebble_ir::meaning::code::Slot;
use pebble_ir::meaning::{Promises, Sort, Stream};

use super::terms::{FALSE, Term, Terms};

/// A scalar that the solver picks: an argument, or what an unknown function returns.
#[derive(Clone, Copy)]
pub(super) struct Input {
    pub sort: Sort,
    pub slot: Slot<Term>,
    /// The variable behind the slot's value.
    pub bits: Term,
}

impl Input {
    pub fn new(terms: &Terms, sort: Sort, may_be_poison: bool) -> Input {
        let bits = terms.variable(sort.width());
        let value = terms.scalar_of(bits, sort);
        let poison = if may_be_poison { terms.variable(1) } else { FALSE };
        Input { sort, slot: Slot { value, block: None, poison }, bits }
    }
}

/// What the two functions of a pair have in common besides their arguments.
#[derive(Default)]
pub(super) struct World {
    strings: RefCell<IndexSet<Vec<u8>>>,
    answers: RefCell<IndexMap<(usize, usize, Sort), Input>>,
    /// The flags that the target has. The source need not use any other.
    pub permissions: Vec<&'static str>,
}

impl World {
    /// A number that stands for `text`: 0 if it is empty.
    pub fn number(&self, text: &[u8]) -> u64 {
        if text.is_empty() {
            0
        } else {
            self.strings.borrow_mut().insert_full(text.into()).0 as u64 + 1
        }
    }

    /// Result `index` of the unknown call at this `position` among the events.
    pub fn answer(&self, terms: &Terms, position: usize, index: usize, sort: Sort) -> Input {
        let answers = &mut *self.answers.borrow_mut();
        *answers.entry((position, index, sort)).or_insert_with(|| Input::new(terms, sort, true))
    }
}

/// One observable step. Equal events write equal bytes; unequal ones may too, which a replay finds out.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Event {
    pub kind: EventKind,
    pub operands: Vec<Slot<Term>>,
    pub promises: Promises,
}

/// An event that may stand at some position.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Occurrence {
    pub event: Event,
    /// Where it does, in a run that stays defined and modelled.
    pub happens: Term,
    /// Where it does before the run is undefined or unmodelled.
    pub happens_in_time: Term,
}

#[derive(Clone, PartialEq, Eq)]
pub(super) enum EventKind {
    Byte(Stream),
    /// An integer or float as text.
    Number(Stream),
    /// A word in the spelling with this name.
    Formatted(Stream, Box<[u8]>),
    Call(String),
}

/// How a run ends, in numbers. All are zero for a return.
#[derive(Clone, Copy)]
pub(super) struct Ending {
    /// Which of trap, abort and exit.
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
    /// For a NaN, the choice that passes an operand on as it is.
    pub unchanged: Option<Term>,
}

/// The first three conditions override the rest: where one holds, the other fields are arbitrary.
pub(super) struct Behavior {
    pub undefined: Term,
    /// Where the run does something that has no formula, by reason.
    pub unmodelled: IndexMap<String, Term>,
    /// Where a loop or recursion goes past the bound.
    pub cut_off: Term,
    pub ending: Ending,
    pub results: Vec<Slot<Term>>,
    /// For each position, the events that may stand there.
    pub events: Vec<Vec<Occurrence>>,
    /// In the order of execution.
    pub choices: Vec<Choice>,
    /// What unknown functions return, in the order of execution, with the condition of each call.
    pub answers: Vec<(Term, Input)>,
}

impl Behavior {
    /// Where the run ends in a known, defined way.
    pub fn is_definite(&self, terms: &Terms) -> Term {
        let open =
            [self.undefined, self.cut_off].into_iter().chain(self.unmodelled.values().copied());
        terms.not(terms.any(open))
    }

    pub fn returns(&self, terms: &Terms) -> Term {
        terms.eq(self.ending.way, terms.word(0))
    }

    /// Where `target` has the same events and ends in the same way, whatever it returns.
    pub fn looks_like(&self, target: &Behavior, terms: &Terms) -> Term {
        let (ours, theirs) = (self.ending, target.ending);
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
            same_event(terms, &ours, &theirs)
        });
        terms.all(same_end.into_iter().chain(same_events))
    }

    /// Where the behavior is undefined, and `target` begins with the events before that. Undefined
    /// behavior reaches back past the calls that are certain to return.
    pub fn excuses(&self, target: &Behavior, terms: &Terms) -> Term {
        let (mut excuses, mut is_binding) = (self.undefined, FALSE);
        for position in (0..self.events.len()).rev().take_while(|_| self.undefined != FALSE) {
            let [ours, theirs] =
                [self, target].map(|side| side.events_at(position, |it| it.happens_in_time));
            let binding = ours.iter().filter(|it| !it.1.promises.contains(Promises::INHERITED));
            is_binding = terms.or(is_binding, terms.any(binding.map(|it| it.0)));
            excuses =
                terms.and(excuses, terms.implies(is_binding, same_event(terms, &ours, &theirs)));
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

fn same_event(terms: &Terms, source: &[(Term, &Event)], target: &[(Term, &Event)]) -> Term {
    if source == target {
        return super::terms::TRUE;
    }
    let [in_source, in_target] = [source, target].map(|side| terms.any(side.iter().map(|it| it.0)));
    let pairs = source.iter().flat_map(|ours| target.iter().map(move |theirs| (ours, theirs)));
    let clashes = pairs.map(|((here, ours), (there, theirs))| {
        let sorts = |event: &Event| -> Vec<Sort> {
            event.operands.iter().map(|slot| terms.sort(slot.value)).collect()
        };
        let comparable = ours.kind == theirs.kind
            && ours.promises.contains(theirs.promises)
            && sorts(ours) == sorts(theirs);
        let agree = match comparable {
            true => terms.and_not(
                terms.not(more_poisonous(terms, &ours.operands, &theirs.operands)),
                mismatch(terms, &ours.operands, &theirs.operands),
            ),
            false => FALSE,
        };
        terms.and_not(terms.and(*here, *there), agree)
    });
    terms.and_not(terms.eq(in_source, in_target), terms.any(clashes))
}

/// Where a scalar of `target` is poison and that of `source` is not.
pub(super) fn more_poisonous(terms: &Terms, source: &[Slot<Term>], target: &[Slot<Term>]) -> Term {
    terms.any(
        source.iter().zip(target).map(|(ours, theirs)| terms.and_not(theirs.poison, ours.poison)),
    )
}

/// Where two scalars differ and neither is poison.
pub(super) fn mismatch(terms: &Terms, source: &[Slot<Term>], target: &[Slot<Term>]) -> Term {
    terms.any(source.iter().zip(target).map(|(ours, theirs)| {
        terms.not(terms.any([terms.same(ours.value, theirs.value), ours.poison, theirs.poison]))
    }))
}
