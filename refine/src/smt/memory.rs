//! Encodes memory reads and writes. Each block that the run allocates has its own log of writes,
//! and all external blocks share one.

use std::collections::BTreeMap;

use pebble_ir::meaning::Sort;
use pebble_ir::meaning::code::{Address, BinaryOp, Contents, Exclusion, Inst, Slot, SymbolId};

use super::bytes::{Assembled, Byte, assemble};
use super::execute::{Executor, Frame, State, TooLarge};
use super::history::{Entry, History, Written};
use super::locals::Local;
use super::terms::{FALSE, Field, TRUE, Term};
use super::world::{FIRST_LOCAL, SharedKind, Side, World, without_last_zeros};
use crate::outcome::VARIADIC_ARGUMENTS;

#[derive(Clone)]
pub(super) struct Memory {
    /// The contents of the external blocks, which the run did not allocate.
    pub outside: History,
    /// Which external blocks have been freed.
    pub lives: History,
    /// The run's own blocks, in allocation order.
    pub locals: BTreeMap<usize, Local>,
}

impl Memory {
    pub fn new(world: &World<'_>) -> Memory {
        let initial = world.histories.add(Entry::Initial);
        Memory { outside: initial, lives: initial, locals: BTreeMap::new() }
    }

    /// Takes the contents of `other` where `condition` holds.
    pub fn merge(&mut self, world: &World<'_>, condition: Term, other: Memory) {
        let merged = |new, old| world.histories.add(Entry::Merge(condition, new, old));
        (self.outside, self.lives) =
            (merged(other.outside, self.outside), merged(other.lives, self.lives));
        for (&index, theirs) in &other.locals {
            self.locals.entry(index).or_insert(theirs.absent());
        }
        for (index, ours) in &mut self.locals {
            let theirs = other.locals.get(index).copied().unwrap_or(ours.absent());
            ours.contents = merged(theirs.contents, ours.contents);
            for (old, new) in ours.flags().into_iter().zip({ theirs }.flags()) {
                *old = world.terms.select(condition, *new, *old);
            }
        }
    }
}

/// One of the blocks that a pointer may point into.
#[derive(Clone, Copy)]
pub(super) struct Target {
    pub when: Term,
    pub block: Term,
    pub home: Home,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Home {
    /// The null block, or a function.
    Nowhere,
    Symbol(SharedKind),
    /// Any block that the run did not allocate.
    Outside,
    /// The run's own block with this index. It may no longer be live.
    Local(usize),
}

impl<'a> Executor<'a> {
    /// Gives each constant its contents.
    pub fn initialize_constants(&mut self, state: &State) -> Result<(), TooLarge> {
        let (world, mut initializers) = (self.world, Vec::new());
        for (id, symbol) in (0..).map(SymbolId).zip(&self.program.symbols) {
            let Some(global) = symbol.fixed() else { continue };
            let entry = match &global.contents {
                Contents::Bytes(bytes) => Entry::Constant(without_last_zeros(bytes).into()),
                _ => Entry::All(Byte::uninitialized(self.terms)),
            };
            if let Contents::Computed(body) = &global.contents {
                initializers.push((id, body));
            }
            self.behavior
                .constants
                .insert(self.number_of(id), (world.histories.add(entry), global.size));
        }
        self.is_initializing = true;
        for (id, body) in initializers {
            self.run(id, body, state.clone(), Vec::new())?;
        }
        self.is_initializing = false;
        Ok(())
    }

    /// The blocks that `block` may be.
    pub fn targets(&self, block: Term) -> Vec<Target> {
        let target = |(when, block)| {
            let home = match self.terms.known(block) {
                Some(number @ FIRST_LOCAL..) => {
                    self.behavior.blocks.get_index_of(&number).map_or(Home::Nowhere, Home::Local)
                }
                Some(number) => match self.world.symbol(number).map(|it| it.kind) {
                    None | Some(SharedKind::Function) => Home::Nowhere,
                    Some(kind) => Home::Symbol(kind),
                },
                None => Home::Outside,
            };
            Target { when, block, home }
        };
        self.terms.leaves(block).into_iter().map(target).collect()
    }

    /// The size of a block, and whether it is live.
    pub fn bounds(&self, state: &State, target: Target) -> (Term, Term) {
        let (world, memory) = (self.world, &state.memory);
        match target.home {
            Home::Local(index) => match memory.locals.get(&index) {
                Some(local) => (self.behavior.blocks[index].size, local.is_live),
                None => (self.terms.word(0), FALSE),
            },
            Home::Outside => (
                world.size(target.block),
                world.histories.is_live(self.terms, memory.lives, target.block),
            ),
            _ => {
                let own =
                    self.terms.known(target.block).and_then(|it| self.behavior.constants.get(&it));
                (own.map_or_else(|| world.size(target.block), |it| self.terms.word(it.1)), TRUE)
            }
        }
    }

    /// The log of a block's contents, if it has any.
    pub fn contents(&self, state: &State, target: Target) -> Option<History> {
        match target.home {
            Home::Nowhere => None,
            Home::Local(index) => Some(state.memory.locals.get(&index)?.contents),
            Home::Symbol(SharedKind::Fixed) => {
                Some(self.behavior.constants.get(&self.terms.known(target.block)?)?.0)
            }
            Home::Symbol(SharedKind::Constant) => Some(self.world.histories.add(Entry::Initial)),
            _ => Some(state.memory.outside),
        }
    }

    /// Returns the blocks that an access of `len` bytes at `at` may touch. Records undefined
    /// behavior for the cases in which the access is invalid.
    pub fn locate(
        &mut self,
        state: &State,
        at: Address<Term>,
        len: Term,
    ) -> Vec<(Target, History)> {
        let (terms, targets) = (self.terms, self.targets(at.block));
        let fits = |&target: &Target| {
            let (size, is_live) = self.bounds(state, target);
            let room = terms.binary(BinaryOp::Sub, size, at.offset);
            terms.all([target.when, is_live, terms.ule(at.offset, size), terms.ule(len, room)])
        };
        let is_valid = terms.or(terms.eq(len, terms.word(0)), terms.any(targets.iter().map(fits)));
        self.undefined_if(state, terms.not(is_valid));
        targets.into_iter().filter_map(|it| Some((it, self.contents(state, it)?))).collect()
    }

    /// Reads the byte at `offset` from whichever of `places` the pointer points into.
    pub fn byte(&self, places: &[(Target, History)], offset: Term) -> Byte {
        let read = |&(target, history): &(Target, History)| {
            (
                target.when,
                self.world.histories.read(
                    self.terms,
                    history,
                    Address { block: target.block, offset },
                ),
            )
        };
        let pick = |(_, other), (when, byte)| (TRUE, Byte::select(self.terms, when, byte, other));
        places.iter().map(read).reduce(pick).map_or(Byte::uninitialized(self.terms), |it| it.1)
    }

    /// The `count` bytes from `offset` on.
    pub fn bytes(&self, places: &[(Target, History)], offset: Term, count: u64) -> Vec<Byte> {
        let at = |index| self.terms.binary(BinaryOp::Add, offset, self.terms.word(index));
        (0..count).map(|index| self.byte(places, at(index))).collect()
    }

    /// Runs an instruction that is about memory.
    pub fn access(&mut self, frame: &mut Frame<'a>, inst: &Inst) -> Result<(), TooLarge> {
        let terms = self.terms;
        match *inst {
            Inst::HoldsValue(_) => {}
            Inst::Variadics(block) => {
                self.unmodelled_if(&frame.state, TRUE, VARIADIC_ARGUMENTS);
                frame.set(block, terms.word(0));
            }
            Inst::Load(result, at) => {
                let (sort, at) = (frame.sort(result.value), frame.address(at));
                let loaded = self.load(&mut frame.state, at, sort, result.block.is_some())?;
                result.parts().zip(loaded.parts()).for_each(|(reg, value)| frame.set(reg, value));
            }
            Inst::Store(slot, at) => {
                let (len, slot, at) =
                    (frame.sort(slot.value).bytes(), frame.slot(slot), frame.address(at));
                self.store(&mut frame.state, at, terms.word(len), &[(TRUE, Written::Scalar(slot))]);
            }
            Inst::Forget(to, len) => {
                let (to, len, byte) =
                    (frame.address(to), frame.get(len), Byte::uninitialized(terms));
                self.store(&mut frame.state, to, len, &[(TRUE, Written::Fill(byte))]);
            }
            Inst::Fill { to, byte, len } => {
                let (to, byte, len) = (frame.address(to), frame.slot(byte), frame.get(len));
                let byte = Byte::integer(terms, byte.value, byte.poison);
                self.store(&mut frame.state, to, len, &[(TRUE, Written::Fill(byte))]);
            }
            Inst::Copy { to, from, len } => {
                let (to, from, len) = (frame.address(to), frame.address(from), frame.get(len));
                let copy = |(it, history): (Target, History)| {
                    (it.when, Written::Copy(history, Address { block: it.block, ..from }))
                };
                let copies: Vec<_> =
                    self.locate(&frame.state, from, len).into_iter().map(copy).collect();
                self.store(&mut frame.state, to, len, &copies);
            }
            Inst::Exclusion(Exclusion { at, len, is_write, inside, outside }) => {
                let (at, len) = (frame.address(at), frame.get(len));
                self.exclude(frame, Exclusion { at, len, is_write, inside, outside })?
            }
            _ => self.block_instruction(frame, inst)?,
        }
        Ok(())
    }

    fn load(
        &mut self,
        state: &mut State,
        at: Address<Term>,
        sort: Sort,
        is_pointer: bool,
    ) -> Result<Slot<Term>, TooLarge> {
        let terms = self.terms;
        let places = self.locate(state, at, terms.word(sort.bytes()));
        let bytes = self.bytes(&places, at.offset, sort.bytes());
        self.spend(bytes.len())?;
        let Assembled { mut slot, is_undef, is_punned, is_forgotten, number } =
            assemble(terms, &bytes, sort.width(), is_pointer);
        self.unmodelled_if(
            state,
            is_forgotten,
            "a load reads memory whose contents after a loop are not known",
        );
        self.odd_if(state, terms.and_not(terms.or(is_undef, is_punned), slot.poison));
        if let Some(block) = slot.block {
            self.behavior.pointer_loads.push((state.reached, slot));
            if is_punned != FALSE {
                let offset = terms.given(Field::AsOffset, [terms.word(0), terms.word(0), number]);
                slot.block = Some(terms.select(is_punned, self.block_at(state, number), block));
                slot.value = terms.select(is_punned, offset, slot.value);
            }
        } else if is_punned != FALSE {
            bytes
                .iter()
                .for_each(|byte| self.let_escape(state, byte.block, byte.is_pointer(terms)));
        }
        slot.poison = terms.or(slot.poison, self.undef_as_poison(is_undef));
        Ok(slot)
    }

    /// Returns the poison flag for a value that may be `undef`. The source may pick any value for
    /// `undef`, so it keeps the current one. The target gets the worst case, which is poison.
    pub fn undef_as_poison(&self, is_undef: Term) -> Term {
        if self.side == Side::Target { is_undef } else { FALSE }
    }

    /// Writes each of `writes` where its condition holds.
    fn store(
        &mut self,
        state: &mut State,
        at: Address<Term>,
        len: Term,
        writes: &[(Term, Written)],
    ) {
        let (terms, histories) = (self.terms, &self.world.histories);
        let (places, is_any) =
            (self.locate(state, at, len), terms.not(terms.eq(len, terms.word(0))));
        for &(target, _) in &places {
            let is_read_only = match target.home {
                Home::Local(index) => state.memory.locals[&index].is_suspended,
                Home::Outside => terms.of_block(Field::IsConstant, target.block),
                Home::Symbol(SharedKind::Variable) => FALSE,
                _ if self.is_initializing => FALSE,
                _ => {
                    self.undefined_if(state, terms.and(target.when, is_any));
                    continue;
                }
            };
            self.undefined_if(state, terms.all([target.when, is_any, is_read_only]));
            for &(when, what) in writes {
                let (when, at) =
                    (terms.and(target.when, when), Address { block: target.block, ..at });
                self.note_pointers(state, target, when, what);
                self.note_write(target, (at.offset, what));
                let is_reached = if self.is_initializing { state.reached } else { TRUE };
                let is_whole = (at.offset, len) == (terms.word(0), self.bounds(state, target).0);
                let log = match (target.home, terms.known(target.block)) {
                    (Home::Local(index), _) => {
                        state.memory.locals.get_mut(&index).map(|it| &mut it.contents)
                    }
                    (Home::Symbol(SharedKind::Fixed), Some(number)) => {
                        self.behavior.constants.get_mut(&number).map(|it| &mut it.0)
                    }
                    _ => Some(&mut state.memory.outside),
                };
                if let Some(log) = log {
                    let when = terms.and(when, is_reached);
                    // Drop the log of a block that is entirely overwritten, so that equal contents
                    // have equal logs.
                    let before = match target.home {
                        Home::Local(_) if is_whole && when == TRUE => {
                            histories.add(Entry::All(Byte::uninitialized(terms)))
                        }
                        _ => *log,
                    };
                    *log = histories.add(Entry::Write { before, when, at, len, what });
                }
            }
        }
    }

    fn exclude(&mut self, frame: &mut Frame<'a>, access: Exclusion<Term>) -> Result<(), TooLarge> {
        let terms = self.terms;
        let starts_in = |a: &Exclusion<Term>, b: &Exclusion<Term>| {
            let is_any = terms.not(terms.eq(a.len, terms.word(0)));
            terms.and(
                is_any,
                terms.ult(terms.binary(BinaryOp::Sub, a.at.offset, b.at.offset), b.len),
            )
        };
        let rivals = frame.accesses.iter().filter(|(_, it)| {
            (it.is_write || access.is_write)
                && (it.inside & access.outside) | (it.outside & access.inside) != 0
        });
        let conflicts = rivals.map(|(happened, it)| {
            let overlaps = terms.or(starts_in(it, &access), starts_in(&access, it));
            terms.all([*happened, terms.eq(it.at.block, access.at.block), overlaps])
        });
        self.undefined_if(&frame.state, terms.any(conflicts));
        frame.accesses.push((frame.state.reached, access));
        self.spend(frame.accesses.len())
    }
}
