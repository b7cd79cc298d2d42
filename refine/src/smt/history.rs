//! Represents the contents of memory as a log of writes. A read walks the log backward.
//!
//! Equal logs are interned, so two sides that make the same stores have identical memory without
//! any solving. The cost does not depend on the size of a block or the length of a write.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use indexmap::IndexSet;
use pebble_ir::meaning::code::{Address, BinaryOp, Slot};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::bytes::Byte;
use super::terms::{FALSE, Field, TRUE, Term, Terms};
use super::world::{Escapes, some_block};

/// A log, identified by its last entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct History(u32);

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Entry {
    /// Every byte is this one.
    All(Byte),
    /// These bytes, then zeros.
    Constant(Rc<[u8]>),
    /// The memory that the caller provides.
    Initial,
    Write {
        before: History,
        when: Term,
        at: Address<Term>,
        len: Term,
        what: Written,
    },
    /// Unknown code may have written anything to some blocks.
    Havoc {
        before: History,
        version: Term,
        reach: Reach,
        escapes: Escapes,
    },
    /// A block is freed. This occurs only in the log that tracks which blocks are live.
    Free {
        before: History,
        when: Term,
        block: Term,
    },
    Merge(Term, History, History),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Written {
    Scalar(Slot<Term>),
    Fill(Byte),
    Copy(History, Address<Term>),
}

/// A set of blocks.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Reach {
    pub all: Term,
    pub blocks: Vec<Term>,
}

impl Reach {
    pub fn all(when: Term) -> Reach {
        Reach { all: when, blocks: Vec::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.all == FALSE && self.blocks.is_empty()
    }

    pub fn has(&self, terms: &Terms, block: Term) -> Term {
        terms.or(self.all, terms.any(self.blocks.iter().map(|&it| terms.eq(it, block))))
    }
}

type Place = (History, Address<Term>);

#[derive(Default)]
pub(super) struct Histories {
    entries: RefCell<IndexSet<Rc<Entry>, FxBuildHasher>>,
    bytes: RefCell<FxHashMap<Place, Byte>>,
    lives: RefCell<FxHashMap<(History, Term), Term>>,
    /// The number of entries that reads have visited.
    pub steps: Cell<usize>,
}

/// The maximum number of entries that all reads together may visit.
pub(super) const MOST_STEPS: usize = 1 << 23;

impl Histories {
    pub fn add(&self, entry: Entry) -> History {
        match entry {
            Entry::Merge(_, then, otherwise) if then == otherwise => then,
            Entry::Write { before, when: FALSE, .. } => before,
            Entry::Havoc { before, ref reach, .. } if reach.is_empty() => before,
            _ => History(self.entries.borrow_mut().insert_full(Rc::new(entry)).0 as u32),
        }
    }

    fn entry(&self, history: History) -> Rc<Entry> {
        self.steps.set(self.steps.get() + 1);
        self.entries.borrow()[history.0 as usize].clone()
    }

    /// Reads the byte at `at`. After [`MOST_STEPS`], the result is an unknown byte.
    pub fn read(&self, terms: &Terms, history: History, at: Address<Term>) -> Byte {
        let mut pending = vec![(history, at)];
        while let Some(&place) = pending.last() {
            if self.steps.get() > MOST_STEPS {
                return Byte::forgotten(terms);
            }
            let known = self.bytes.borrow().get(&place).copied();
            match known.map_or_else(|| self.try_read(terms, place), Ok) {
                Ok(byte) => {
                    _ = self.bytes.borrow_mut().insert(pending.pop().unwrap_or(place), byte)
                }
                Err(needed) => pending.push(needed),
            }
        }
        self.bytes.borrow()[&(history, at)]
    }

    /// The byte at a place, or another place that must be read first.
    fn try_read(&self, terms: &Terms, (mut history, at): Place) -> Result<Byte, Place> {
        let known = |place: Place| self.bytes.borrow().get(&place).copied().ok_or(place);
        let over = |condition, before, byte| match condition {
            TRUE => Ok(byte),
            _ => Ok(Byte::select(terms, condition, byte, known((before, at))?)),
        };
        let foreign = |version, escapes: &Escapes| {
            Byte::foreign(terms, [version, at.block, at.offset], |raw| {
                some_block(terms, raw, escapes)
            })
        };
        loop {
            return match *self.entry(history) {
                Entry::All(byte) => Ok(byte),
                Entry::Constant(ref bytes) => Ok(constant(terms, bytes, at.offset, &self.steps)),
                Entry::Initial => Ok(foreign(terms.word(0), &Escapes::new())),
                Entry::Merge(condition, then, otherwise) => {
                    over(condition, otherwise, known((then, at))?)
                }
                Entry::Free { .. } => unreachable!("what is freed has a log of its own"),
                Entry::Havoc { before, version, ref reach, ref escapes } => {
                    over(reach.has(terms, at.block), before, foreign(version, escapes))
                }
                Entry::Write { before, when, at: start, len, what } => {
                    let index = difference(terms, at.offset, start.offset);
                    let is_hit = match terms.known(index).zip(terms.known(len)) {
                        Some((index, len)) if index >= len => FALSE,
                        _ => terms.all([
                            when,
                            terms.eq(at.block, start.block),
                            terms.ult(index, len),
                        ]),
                    };
                    if is_hit == FALSE {
                        history = before;
                        continue;
                    }
                    let byte = match what {
                        Written::Fill(byte) => byte,
                        Written::Scalar(slot) => part_of(terms, slot, index),
                        Written::Copy(from, Address { block, offset }) => known((
                            from,
                            Address { block, offset: terms.binary(BinaryOp::Add, offset, index) },
                        ))?,
                    };
                    over(is_hit, before, byte)
                }
            };
        }
    }

    /// Returns the condition that an external block is still live, according to a log of frees.
    pub fn is_live(&self, terms: &Terms, history: History, block: Term) -> Term {
        let stays = |version| {
            let is_freed = terms.given(Field::IsFreed, [version, block, terms.word(0)]);
            terms.not(terms.and(terms.of_block(Field::IsHeap, block), is_freed))
        };
        let known = |history| self.lives.borrow().get(&(history, block)).copied().ok_or(history);
        let try_one = |history| -> Result<Term, History> {
            Ok(match *self.entry(history) {
                Entry::Free { before, when, block: freed } => {
                    terms.and_not(known(before)?, terms.and(when, terms.eq(block, freed)))
                }
                Entry::Havoc { before, version, ref reach, .. } => terms
                    .and(known(before)?, terms.implies(reach.has(terms, block), stays(version))),
                Entry::Merge(condition, then, otherwise) => {
                    terms.select(condition, known(then)?, known(otherwise)?)
                }
                _ => stays(terms.word(0)),
            })
        };
        let mut pending = vec![history];
        while let Some(&next) = pending.last() {
            match known(next).or_else(try_one) {
                Ok(is_live) => {
                    _ = self
                        .lives
                        .borrow_mut()
                        .insert((pending.pop().unwrap_or(next), block), is_live)
                }
                Err(needed) => pending.push(needed),
            }
        }
        self.lives.borrow()[&(history, block)]
    }
}

fn constant(terms: &Terms, bytes: &[u8], offset: Term, steps: &Cell<usize>) -> Byte {
    let at = |index: u64| terms.int(8, bytes.get(index as usize).copied().unwrap_or(0).into());
    let value = terms.known(offset).map(at).unwrap_or_else(|| {
        steps.set(steps.get().saturating_add(bytes.len() * 16));
        let all = (0..bytes.len() as u64).filter(|&it| bytes[it as usize] != 0);
        let pick =
            |other, index| terms.select(terms.eq(offset, terms.word(index)), at(index), other);
        all.take_while(|_| steps.get() <= MOST_STEPS).fold(terms.int(8, 0), pick)
    });
    if steps.get() > MOST_STEPS {
        Byte::forgotten(terms)
    } else {
        Byte::integer(terms, value, FALSE)
    }
}

/// The byte of `slot` at `index`, if that is within it.
fn part_of(terms: &Terms, slot: Slot<Term>, index: Term) -> Byte {
    if let Some(index) = terms.known(index) {
        return Byte::of(terms, slot, index as u32);
    }
    (1..terms.width(slot.value).div_ceil(8)).fold(Byte::of(terms, slot, 0), |other, at| {
        Byte::select(
            terms,
            terms.eq(index, terms.word(at.into())),
            Byte::of(terms, slot, at),
            other,
        )
    })
}

/// Computes `a - b` and cancels common summands, so that offsets from one base differ by a
/// constant.
fn difference(terms: &Terms, a: Term, b: Term) -> Term {
    /// Sums nested deeper than this are not split.
    const DEEPEST: u32 = 8;
    fn split(terms: &Terms, sum: Term, depth: u32, parts: &mut Vec<Term>) -> u64 {
        match (terms.known(sum), terms.operands_of(BinaryOp::Add, sum)) {
            (Some(constant), _) => return constant,
            (_, Some([x, y])) if depth > 0 => {
                return split(terms, x, depth - 1, parts).wrapping_add(split(
                    terms,
                    y,
                    depth - 1,
                    parts,
                ));
            }
            _ => parts.push(sum),
        }
        0
    }
    let (mut added, mut taken) = (Vec::new(), Vec::new());
    let constant =
        split(terms, a, DEEPEST, &mut added).wrapping_sub(split(terms, b, DEEPEST, &mut taken));
    added
        .retain(|part| taken.iter().position(|it| it == part).map(|at| taken.remove(at)).is_none());
    let sum = |parts: Vec<Term>| {
        parts.into_iter().fold(terms.word(0), |all, it| terms.binary(BinaryOp::Add, all, it))
    };
    terms.binary(
        BinaryOp::Add,
        terms.binary(BinaryOp::Sub, sum(added), sum(taken)),
        terms.word(constant),
    )
}
