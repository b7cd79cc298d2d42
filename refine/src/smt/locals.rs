//! The blocks that a run allocates: their lifetimes, their addresses, and how they escape.

use std::collections::BTreeSet;

use pebble_ir::meaning::code::{Address, BinaryOp, Comparison, Inst, Lifetime, Storage};

use super::bytes::Byte;
use super::execute::{Executor, Frame, State, TooLarge};
use super::history::{Entry, History, Written};
use super::layout::Birth;
use super::memory::{Home, Target};
use super::terms::{FALSE, Field, TRUE, Term};
use super::world::{Escapes, FIRST_LOCAL, FIRST_UNPAIRED, SharedKind, Side, some_block};
use crate::outcome::FOREIGN_LIFETIME;

/// The allocation size limits of the source and the target. A source that reaches its limit is out
/// of memory, and is not compared. The target's limit is higher, since a lowering may allocate
/// extra bytes to align the block itself.
const TOO_LARGE: [u64; 2] = [1 << 48, 1 << 62];

/// The state of a block that can change during a run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Local {
    pub contents: History,
    pub is_live: Term,
    pub is_suspended: Term,
    /// The condition that unknown code may have a pointer to it.
    pub has_escaped: Term,
}

impl Local {
    /// Returns the state of this block on a path that did not allocate it.
    pub fn absent(&self) -> Local {
        Local { is_live: FALSE, has_escaped: FALSE, ..*self }
    }

    pub fn flags(&mut self) -> [&mut Term; 3] {
        [&mut self.is_live, &mut self.is_suspended, &mut self.has_escaped]
    }
}

/// The fixed properties of a block, and facts about it that are accumulated over all paths.
pub(super) struct Allocation {
    /// Identifies the allocating instruction. It is the same in every attempt at a proof.
    pub site: usize,
    pub size: Term,
    pub align: u64,
    pub storage: Storage,
    /// The number of loop cuts before it.
    pub segment: usize,
    /// Whether anything may depend on its address.
    pub is_placed: bool,
    /// Whether a pointer to it may have been stored or have otherwise escaped.
    is_shown: bool,
    /// The blocks that it may hold pointers to.
    pub holds: BTreeSet<usize>,
}

impl<'a> Executor<'a> {
    /// Runs an instruction that is about a whole block.
    pub fn block_instruction(
        &mut self,
        frame: &mut Frame<'a>,
        inst: &Inst,
    ) -> Result<(), TooLarge> {
        let terms = self.terms;
        match *inst {
            Inst::Allocate { block, size, align, storage } => {
                let size = frame.get(size);
                let number = self.allocate(&mut frame.state, size, align, storage)?;
                frame.set(block, terms.word(number));
            }
            Inst::Lifetime(change, at) => self.change_lifetime(frame, change, frame.address(at))?,
            Inst::Extent(results, block) => {
                let each = self
                    .targets(frame.get(block))
                    .into_iter()
                    .map(|it| (it.when, self.extent(&frame.state, it)));
                let pick = |(_, other): (_, [Term; 5]), (when, own): (_, [Term; 5])| {
                    (TRUE, std::array::from_fn(|part| terms.select(when, own[part], other[part])))
                };
                let extent = each.reduce(pick).into_iter().flat_map(|it| it.1);
                results.parts().into_iter().zip(extent).for_each(|(reg, it)| frame.set(reg, it));
            }
            Inst::ShowsStack(result, ref blocks) => {
                let stack = frame.state.memory.locals.range(frame.first_local..).map(|it| *it.0);
                let stack: Vec<_> =
                    stack.filter(|&it| self.behavior.blocks[it].storage.is_local()).collect();
                let passed = blocks.iter().flat_map(|&reg| self.targets(frame.get(reg)));
                let passed = passed
                    .filter(|it| matches!(it.home, Home::Local(index) if stack.contains(&index)));
                let is_shown = stack.iter().any(|&it| self.behavior.blocks[it].is_shown);
                frame
                    .set(result, if is_shown { TRUE } else { terms.any(passed.map(|it| it.when)) });
            }
            Inst::AddressOf(result, at) => {
                let at = frame.address(at);
                self.let_escape(&mut frame.state, at.block, TRUE);
                frame.set(result, self.address(at));
            }
            Inst::PointerAt(result, address) => {
                let address = frame.get(address);
                self.odd_if(&frame.state, terms.not(terms.eq(address, terms.word(0))));
                let block = self.block_at(&frame.state, address);
                let start = self.address(Address { block, offset: terms.word(0) });
                frame.set(result.block, block);
                frame.set(result.offset, terms.binary(BinaryOp::Sub, address, start));
            }
            Inst::Compare(ref comparison) => {
                let words = self.comparable(frame, comparison);
                comparison.results.into_iter().zip(words).for_each(|(reg, it)| frame.set(reg, it));
            }
            _ => unreachable!("{inst:?} does not touch memory"),
        }
        Ok(())
    }

    fn allocate(
        &mut self,
        state: &mut State,
        size: Term,
        align: u64,
        storage: Storage,
    ) -> Result<u64, TooLarge> {
        let (terms, site, index) = (self.terms, self.site(), self.behavior.blocks.len());
        let is_too_large = terms.ule(terms.word(TOO_LARGE[self.side as usize]), size);
        self.undefined_if(state, is_too_large);
        self.odd_if(state, terms.ult(terms.word(1 << 24), size));
        let number = match self.partners.get(&site) {
            _ if self.side == Side::Source => FIRST_LOCAL + site as u64,
            Some(&number) => number,
            None => FIRST_UNPAIRED + site as u64,
        };
        let (size, segment, holds) =
            (terms.select(is_too_large, terms.word(0), size), self.segment, BTreeSet::new());
        let allocation = Allocation {
            site,
            size,
            align,
            storage,
            segment,
            is_placed: false,
            is_shown: false,
            holds,
        };
        if self.behavior.blocks.insert(number, allocation).is_some() {
            return Err(TooLarge);
        }
        self.note_birth(state, index, TRUE)?;
        let contents = self.world.histories.add(Entry::All(Byte::uninitialized(terms)));
        state.memory.locals.insert(
            index,
            Local { contents, is_live: TRUE, is_suspended: FALSE, has_escaped: FALSE },
        );
        Ok(number)
    }

    /// Records that a block starts to occupy memory if `when` holds, and which other blocks do so
    /// then.
    fn note_birth(&mut self, state: &State, index: usize, when: Term) -> Result<(), TooLarge> {
        let (terms, others) = (self.terms, state.memory.locals.iter().filter(|it| *it.0 != index));
        let neighbors = others
            .map(|(&other, it)| (other, terms.and_not(it.is_live, it.is_suspended)))
            .collect();
        self.behavior.births.push(Birth { index, when: terms.and(state.reached, when), neighbors });
        self.spend(state.memory.locals.len() / 8)
    }

    fn change_lifetime(
        &mut self,
        frame: &mut Frame<'a>,
        change: Lifetime,
        at: Address<Term>,
    ) -> Result<(), TooLarge> {
        let (terms, histories, state) = (self.terms, &self.world.histories, &mut frame.state);
        let (wanted, first) = match change {
            Lifetime::Free => (Storage::Heap, 0),
            Lifetime::Unwind => (Storage::Mark, frame.first_local),
            Lifetime::Suspend | Lifetime::Resume => (Storage::Stack, frame.first_local),
        };
        let frees = change == Lifetime::Free;
        let mut valid = if frees { terms.eq(at.block, terms.word(0)) } else { FALSE };
        for target @ Target { when, block, home } in self.targets(at.block) {
            let is_live = terms.and(when, self.bounds(state, target).1);
            if frees && home == Home::Outside {
                valid = terms.or(valid, terms.and(is_live, terms.of_block(Field::IsHeap, block)));
                state.memory.lives =
                    histories.add(Entry::Free { before: state.memory.lives, when, block });
            }
            let Home::Local(index) = home else { continue };
            if index < first || self.behavior.blocks[index].storage != wanted {
                continue;
            }
            valid = terms.or(valid, is_live);
            if change == Lifetime::Resume {
                self.note_birth(state, index, when)?;
            }
            if wanted == Storage::Stack {
                self.note_change(index, None);
            }
            let later = state.memory.locals.range_mut(index..);
            let is_affected = |other: usize| match change {
                Lifetime::Unwind => other > index && self.behavior.blocks[other].storage.is_local(),
                _ => other == index,
            };
            for (_, local) in later.filter(|it| is_affected(*it.0)) {
                let (suspends, byte) = match change {
                    Lifetime::Suspend => (TRUE, Byte::integer(terms, terms.int(8, 0), TRUE)),
                    Lifetime::Resume => (FALSE, Byte::uninitialized(terms)),
                    _ => {
                        local.is_live = terms.and_not(local.is_live, when);
                        continue;
                    }
                };
                let fresh = histories.add(Entry::All(byte));
                local.is_suspended = terms.select(when, suspends, local.is_suspended);
                local.contents = match when {
                    TRUE => fresh,
                    _ => histories.add(Entry::Merge(when, fresh, local.contents)),
                };
            }
        }
        let invalid = terms.not(terms.and(valid, terms.eq(at.offset, terms.word(0))));
        match change {
            Lifetime::Free => self.undefined_if(state, invalid),
            _ => self.unmodelled_if(state, invalid, FOREIGN_LIFETIME),
        }
        Ok(())
    }

    /// The parts of an [`Extent`](pebble_ir::meaning::code::Extent).
    fn extent(&self, state: &State, target: Target) -> [Term; 5] {
        let (terms, (size, is_live)) = (self.terms, self.bounds(state, target));
        let own = match target.home {
            Home::Local(index) => Some(&self.behavior.blocks[index]),
            _ => None,
        };
        // Until its address matters, assume that a block has only its required alignment.
        let (align, skew) = match own.filter(|it| !it.is_placed) {
            Some(own) => (own.align, terms.word(0)),
            None => (0, terms.widen(self.low_address(target), 64)),
        };
        let is_fresh = own.is_some_and(|it| it.storage == Storage::Heap && !it.is_shown);
        [size, terms.word(align), skew, is_live, terms.int(1, is_fresh.into())]
    }

    /// Returns the low half of a block's address, with the bits below its alignment cleared.
    fn low_address(&self, target: Target) -> Term {
        let (terms, number) = (self.terms, self.terms.known(target.block));
        let align = match (target.home, number.map(|it| self.world.symbol(it))) {
            (Home::Local(index), _) => self.behavior.blocks[index].align,
            (_, Some(Some(symbol))) => symbol.align,
            (_, Some(None)) => return terms.int(32, 0),
            (_, None) => 1,
        };
        terms.and(terms.of_block(Field::Low, target.block), terms.int(32, align.wrapping_neg()))
    }

    fn start(&mut self, target: Target) -> Term {
        if let Home::Local(index) = target.home {
            self.behavior.blocks[index].is_placed = true;
            self.behavior.placed.insert(index);
        }
        match self.terms.known(target.block) {
            Some(0) => self.terms.word(0),
            _ => self
                .terms
                .concat(self.terms.of_block(Field::High, target.block), self.low_address(target)),
        }
    }

    fn address(&mut self, at: Address<Term>) -> Term {
        let start = self.by_target(at.block, Self::start);
        self.terms.binary(BinaryOp::Add, start, at.offset)
    }

    fn by_target(&mut self, block: Term, mut word: impl FnMut(&mut Self, Target) -> Term) -> Term {
        let (terms, targets) = (self.terms, self.targets(block));
        let each = targets.into_iter().map(|it| (it.when, word(self, it)));
        each.reduce(|(_, other), (when, own)| (TRUE, terms.select(when, own, other)))
            .map_or(block, |it| it.1)
    }

    /// Returns the block of a pointer made from `address`. It is an uninterpreted function of the
    /// address, and the null block for 0.
    pub fn block_at(&self, state: &State, address: Term) -> Term {
        let (terms, zero) = (self.terms, self.terms.word(0));
        let raw = terms.given(Field::AsBlock, [zero, zero, address]);
        terms.select(terms.eq(address, zero), zero, some_block(terms, raw, &self.escapes(state)))
    }

    fn comparable(&mut self, frame: &Frame<'a>, comparison: &Comparison) -> [Term; 2] {
        let (terms, [a, b]) = (self.terms, comparison.operands.map(|at| frame.address(at)));
        let null = Address { block: terms.word(0), offset: terms.word(0) };
        // If a pointer is obviously not null, keep its address out of the formula.
        let nonzero = |this: &mut Self, at: Address<Term>| {
            this.by_target(at.block, |this, it| {
                let at = Address { block: it.block, ..at };
                if this.world.pointers.borrow().contains(&at) {
                    return terms.or(at.block, at.offset);
                }
                let is_within = terms.ule(at.offset, this.bounds(&frame.state, it).0);
                match terms.and_not(is_within, terms.eq(at.block, null.block)) {
                    TRUE => terms.word(1),
                    _ => this.address(at),
                }
            })
        };
        match comparison.is_equality {
            true if a.block == b.block => [a.offset, b.offset],
            true if a == null || b == null => {
                [a, b].map(|it| if it == null { it.offset } else { nonzero(self, it) })
            }
            _ => [a, b].map(|it| self.address(it)),
        }
    }

    pub fn escapes(&self, state: &State) -> Escapes {
        let all = state.memory.locals.iter().filter(|it| it.1.has_escaped != FALSE);
        all.map(|(&index, local)| (self.behavior.number(index), local.has_escaped)).collect()
    }

    /// Records that a pointer into `block` escapes permanently if `when` holds.
    pub fn let_escape(&mut self, state: &mut State, block: Term, when: Term) {
        for target in self.targets(block) {
            let when = self.terms.and(when, target.when);
            match target.home {
                Home::Local(index) => self.escape_all(state, vec![index], when),
                _ => self.show_constant(state, target, when),
            }
        }
    }

    /// Records that a pointer to a constant escapes. The bytes of constants are not compared at
    /// that point, so this is modelled only if all constants are the same on both sides.
    pub fn show_constant(&mut self, state: &State, target: Target, when: Term) {
        let differs = |(number, own): (_, &(History, u64))| {
            self.source.is_some_and(|it| it.constants.get(number).is_some_and(|it| it.0 != own.0))
        };
        if target.home == Home::Symbol(SharedKind::Fixed)
            && self.behavior.constants.iter().any(differs)
        {
            self.unmodelled_if(
                state,
                when,
                "a pointer to a constant escapes, and some constant's initializer has changed",
            );
        }
    }

    /// Lets these blocks escape, and all that they may point to.
    pub fn escape_all(&mut self, state: &mut State, mut pending: Vec<usize>, when: Term) {
        let mut seen = BTreeSet::new();
        while let Some(index) = pending.pop().filter(|_| when != FALSE) {
            let Some(local) = state.memory.locals.get_mut(&index).filter(|_| seen.insert(index))
            else {
                continue;
            };
            local.has_escaped = self.terms.or(local.has_escaped, when);
            self.behavior.blocks[index].is_shown = true;
            pending.extend(&self.behavior.blocks[index].holds);
            self.expose(state, index, when);
        }
    }

    /// Records that a block is externally visible, so that it needs a counterpart on the other
    /// side.
    pub fn expose(&mut self, state: &State, index: usize, when: Term) {
        self.behavior.blocks[index].is_placed = true;
        self.behavior.exposed.push((self.terms.and(state.reached, when), index));
    }

    /// Updates the escape information for the pointers that are written to `target`.
    pub fn note_pointers(&mut self, state: &mut State, target: Target, when: Term, what: Written) {
        let mut held = Vec::new();
        match what {
            Written::Scalar(slot) => {
                for pointee in
                    slot.block.into_iter().flat_map(|it| self.targets(it)).collect::<Vec<_>>()
                {
                    match pointee.home {
                        Home::Local(index) => held.push(index),
                        _ if self.is_initializing => {}
                        _ => self.show_constant(state, pointee, when),
                    }
                }
            }
            Written::Copy(_, from) => {
                for source in self.targets(from.block) {
                    match source.home {
                        Home::Local(index) => held.extend(&self.behavior.blocks[index].holds),
                        _ => self.show_constant(state, source, when),
                    }
                }
            }
            Written::Fill(_) => {}
        }
        held.iter().for_each(|&index| self.behavior.blocks[index].is_shown = true);
        let is_visible = match target.home {
            Home::Local(index) => {
                self.behavior.blocks[index].holds.extend(&held);
                state.memory.locals[&index].has_escaped
            }
            _ => TRUE,
        };
        self.escape_all(state, held, self.terms.and(when, is_visible));
    }
}
