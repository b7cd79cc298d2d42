//! The plan of an induction: how the loops of the two sides correspond, and the guessed invariants
//! of their loop-carried values.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};

use indexmap::{IndexMap, IndexSet};
use pebble_ir::meaning::Promises;
use pebble_ir::meaning::code::{BinaryOp, Slot, SymbolId, UnaryOp};
use rustc_hash::{FxHashMap, FxHashSet};

use super::behavior::spoils;
use super::terms::{FALSE, Term, Terms};
use super::world::{Input, Side};

/// A scalar that a loop carries from one iteration to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Place {
    /// The scalar starts at this position among the parameters of the loop header.
    Parameter(usize),
    /// The scalar is this field of the block allocated at this site.
    Memory(usize, Field),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Field {
    pub offset: u64,
    pub width: u32,
    pub is_pointer: bool,
}

/// A number that a loop carries: the bits of a scalar, or the block of a pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Member {
    pub side: Side,
    pub place: Place,
    pub is_block: bool,
}

/// Members that are guessed to be equal at the start of each iteration. The source's come first.
#[derive(Clone)]
pub(super) struct Class {
    pub members: Vec<Member>,
    /// The other invariants that are guessed for them.
    pub guesses: Vec<Guess>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Guess {
    Constant,
    NotPoison,
    NotNegative,
    /// The value is the extension of a narrower member of the source.
    Extends {
        narrow: Member,
        is_signed: bool,
    },
    /// The value is bounded by a loop-invariant term.
    Bounded {
        bound: Term,
        is_signed: bool,
        is_upper: bool,
        is_strict: bool,
    },
    /// The value strictly increases or strictly decreases in each iteration, so the loop
    /// terminates.
    Moves {
        is_signed: bool,
        is_up: bool,
    },
}

impl Guess {
    /// Returns the condition that the guess is false for a value that is `now` at this cut and was
    /// `before` at the previous one. Relations between different values are not checked here.
    pub fn is_broken(self, terms: &Terms, before: Option<Slot<Term>>, now: Slot<Term>) -> Term {
        let less = |is_signed, low, high| {
            terms.binary(if is_signed { BinaryOp::Slt } else { BinaryOp::Ult }, low, high)
        };
        match (self, before) {
            (Guess::NotPoison, _) => now.poison,
            (Guess::NotNegative, _) => terms.extract(now.value, terms.width(now.value) - 1, 1),
            (Guess::Bounded { bound, is_signed, is_upper, is_strict }, _) => {
                let (low, high) = if is_upper { (now.value, bound) } else { (bound, now.value) };
                let is_beyond = if is_strict {
                    terms.not(less(is_signed, low, high))
                } else {
                    less(is_signed, high, low)
                };
                terms.and_not(is_beyond, now.poison)
            }
            (_, None) | (Guess::Extends { .. }, _) => FALSE,
            (Guess::Constant, Some(before)) => {
                terms.or(spoils(terms, before, now), spoils(terms, now, before))
            }
            (Guess::Moves { is_signed, is_up }, Some(before)) => {
                let (low, high) = if is_up { (before, now) } else { (now, before) };
                terms.any([
                    terms.not(less(is_signed, low.value, high.value)),
                    before.poison,
                    now.poison,
                ])
            }
        }
    }
}

/// Extends `narrow` to the width of `wide`.
pub(super) fn extended(
    terms: &Terms,
    narrow: Slot<Term>,
    wide: Slot<Term>,
    is_signed: bool,
) -> Slot<Term> {
    let op = if is_signed { UnaryOp::SignExtend } else { UnaryOp::ZeroExtend };
    Slot { value: terms.unary(op, narrow.value, terms.sort(wide.value)), ..narrow }
}

/// A cut point: the state at the start of an iteration.
pub(super) struct Cut {
    pub number: usize,
    pub is_first: bool,
    /// The condition that a run gets here without having done anything undefined or unmodelled.
    pub in_time: Term,
    pub promises: Promises,
    pub values: FxHashMap<Member, Slot<Term>>,
    /// For each scalar in memory, the condition that it is initialized and has the expected type.
    pub is_set: BTreeMap<Place, Term>,
    /// For the first cut, the assumed values on which the iteration is run.
    pub assumed: FxHashMap<Member, Slot<Term>>,
}

/// What the iterations of one side's loop change.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Footprint {
    /// The scalars written in each block, keyed by allocation site. `None` means that any part may
    /// be written. The blocks are ordered by their first write, and are paired across sides in that
    /// order.
    pub written: IndexMap<usize, Option<BTreeSet<Field>>>,
    pub escaping: BTreeSet<usize>,
    pub writes_outside: bool,
    pub frees: bool,
}

/// The calls in progress, with the block and instruction that each is at.
pub(super) type Path = (Vec<SymbolId>, Vec<(usize, usize)>);

/// How the loops and calls of the two sides are assumed to correspond. Loops are paired in
/// execution order.
#[derive(Default)]
pub(super) struct Plan {
    /// For each side, whether an iteration starts after the loop's exit test, as in a rotated loop.
    pub is_rotated: [bool; 2],
    /// The blocks of the functions that are assumed to agree on both sides. `called` lists the ones
    /// that were called.
    pub summarized: FxHashSet<u64>,
    pub called: RefCell<IndexSet<u64>>,
    /// The classes of each loop. Nothing is assumed about a member that is in no class.
    pub classes: Vec<Vec<Class>>,
    /// The scalars in memory of which nothing is assumed, not even that they are initialized.
    pub forgotten: FxHashSet<(usize, Side, Place)>,
    /// Whether a loop changed more than its recorded footprint, so that the round must be repeated.
    pub has_grown: Cell<bool>,
    pub sites: RefCell<IndexSet<(Side, Path)>>,
    pub loops: [RefCell<IndexSet<Path>>; 2],
    footprints: RefCell<FxHashMap<(usize, Side), Footprint>>,
    pub variables: RefCell<FxHashMap<(usize, Member), Input>>,
}

impl Plan {
    pub fn new(is_rotated: [bool; 2], summarized: FxHashSet<u64>) -> Plan {
        Plan { is_rotated, summarized, ..Plan::default() }
    }

    /// The number of loops, if it is the same on both sides.
    pub fn loop_count(&self) -> Option<usize> {
        let [source, target] = self.loops.each_ref().map(|it| it.borrow().len());
        (source == target).then_some(source)
    }

    pub fn footprint(&self, number: usize, side: Side) -> Footprint {
        self.footprints.borrow().get(&(number, side)).cloned().unwrap_or_default()
    }

    pub fn widen(&self, number: usize, side: Side, change: impl FnOnce(&mut Footprint)) {
        let mut footprint = self.footprint(number, side);
        change(&mut footprint);
        let old = self.footprints.borrow_mut().insert((number, side), footprint.clone());
        self.has_grown.set(self.has_grown.get() || old.unwrap_or_default() != footprint);
    }
}
