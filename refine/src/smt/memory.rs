//! Local, heap and constant memory, as one group of terms for each byte.

use std::collections::BTreeMap;
use std::rc::Rc;

use pebble_ir::meaning::code::{
    Address, BinaryOp, Contents, Inst, Lifetime, Slot, Storage, SymbolId, SymbolKind,
};

use super::execute::{Executor, Frame, State, TooLarge};
use super::terms::{FALSE, Node, TRUE, Term, Terms};
use crate::outcome::{
    ADDRESS_IS_OBSERVED, FOREIGN_LIFETIME, POINTER_FROM_INTEGER, VARIADIC_ARGUMENTS,
};

/// The bytes of a larger block have no terms.
const LARGEST_BLOCK: u64 = 1 << 16;

const VARIABLE_SIZE: &str = "an allocation's size is not a constant";
const MUTABLE_GLOBAL: &str = "a mutable global is used";
const LARGE_BLOCK: &str = "a block of memory is too large for the solver";

/// Whether the reason for an unknown verdict is memory that only the interpreter models.
pub(crate) fn is_beyond_solver(why: &str) -> bool {
    let reasons =
        [VARIABLE_SIZE, MUTABLE_GLOBAL, LARGE_BLOCK, ADDRESS_IS_OBSERVED, POINTER_FROM_INTEGER];
    reasons.iter().any(|reason| why.contains(reason))
}

// What a byte is part of. The last byte of an integer with `n` bits in it is `INTEGER + n % 8`,
// and byte `n` of a pointer is `POINTER + n`.
const UNINITIALIZED: u64 = 0;
const INTEGER: u64 = 8;
const POINTER: u64 = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
struct Byte {
    value: Term,
    poison: Term,
    role: Term,
    /// The block of the pointer that it is part of.
    block: Term,
}

impl Byte {
    fn new(terms: &Terms, value: Term, poison: Term, role: u64) -> Byte {
        Byte { value, poison, role: terms.int(8, role), block: terms.word(0) }
    }

    fn uninitialized(terms: &Terms) -> Byte {
        Byte::new(terms, terms.int(8, 0), FALSE, UNINITIALIZED)
    }

    fn replace_if(&mut self, terms: &Terms, condition: Term, new: Byte) {
        *self = Byte {
            value: terms.select(condition, new.value, self.value),
            poison: terms.select(condition, new.poison, self.poison),
            role: terms.select(condition, new.role, self.role),
            block: terms.select(condition, new.block, self.block),
        };
    }

    fn is(self, terms: &Terms, role: u64) -> Term {
        terms.eq(self.role, terms.int(8, role))
    }
}

#[derive(Clone)]
struct Block {
    size: u64,
    align: u64,
    storage: Storage,
    is_live: Term,
    is_suspended: Term,
    /// Whether another block may have its address.
    is_shared: bool,
    /// Its bytes, or why they are not modelled.
    bytes: Result<Rc<Vec<Byte>>, &'static str>,
}

impl Block {
    fn new(terms: &Terms, size: u64, align: u64, storage: Storage) -> Block {
        let bytes = (size <= LARGEST_BLOCK)
            .then(|| Rc::new(vec![Byte::uninitialized(terms); size as usize]))
            .ok_or(LARGE_BLOCK);
        let is_shared = storage == Storage::Heap;
        Block { size, align, storage, is_live: TRUE, is_suspended: FALSE, is_shared, bytes }
    }

    fn modelled_size(&self) -> usize {
        self.bytes.as_ref().map_or(0, |bytes| bytes.len())
    }
}

/// Live blocks by number. Clones share their bytes until one is written.
#[derive(Clone, Default)]
pub(super) struct Memory(BTreeMap<u64, Block>);

impl Memory {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Ends the stack blocks from the number `first` on.
    pub fn free_from(&mut self, first: u64) {
        let later = self.0.split_off(&first);
        self.0.extend(later.into_iter().filter(|(_, block)| !block.storage.is_local()));
    }

    /// Takes the contents of `other` where `condition` holds. Gives the number of bytes looked at.
    pub fn merge(&mut self, terms: &Terms, condition: Term, other: Memory) -> usize {
        let mut work = 0;
        for (number, theirs) in other.0 {
            let ours = self.0.entry(number).or_insert_with(|| theirs.clone());
            ours.is_live = terms.select(condition, theirs.is_live, ours.is_live);
            ours.is_suspended = terms.select(condition, theirs.is_suspended, ours.is_suspended);
            ours.is_shared |= theirs.is_shared;
            if let (Ok(ours), Ok(theirs)) = (&mut ours.bytes, &theirs.bytes)
                && !Rc::ptr_eq(ours, theirs)
            {
                work += theirs.len();
                let pairs = Rc::make_mut(ours).iter_mut().zip(theirs.iter());
                pairs.for_each(|(old, &new)| old.replace_if(terms, condition, new));
            }
        }
        work
    }
}

/// Where an access may start.
struct Place {
    condition: Term,
    block: u64,
    offset: usize,
}

impl<'a> Executor<'a> {
    /// Makes the globals, and gives the state in which the program starts.
    pub fn initialize_globals(&mut self, mut state: State) -> Result<State, TooLarge> {
        let (terms, mut initializers) = (self.terms, Vec::new());
        for (id, symbol) in (0..).map(SymbolId).zip(&self.program.symbols) {
            let SymbolKind::Global(global) = &symbol.kind else { continue };
            let mut block = Block::new(terms, global.size, global.align, Storage::Stack);
            self.spend(block.modelled_size())?;
            match (&global.contents, &mut block.bytes) {
                (_, bytes) if !global.constant => *bytes = Err(MUTABLE_GLOBAL),
                (Contents::Bytes(text), Ok(bytes)) => {
                    let values = text.iter().copied().chain(std::iter::repeat(0));
                    for (byte, value) in Rc::make_mut(bytes).iter_mut().zip(values) {
                        *byte = Byte::new(terms, terms.int(8, value.into()), FALSE, INTEGER);
                    }
                }
                (Contents::Computed(body), Ok(_)) => initializers.push((id, body)),
                _ => {}
            }
            state.memory.0.insert(id.block(), block);
        }
        for (id, body) in initializers {
            if let Some((next, _)) = self.run(id, body, state.clone(), Vec::new())? {
                state = next;
            }
        }
        self.globals = std::mem::take(&mut state.memory);
        Ok(state)
    }

    fn block<'s>(&'s self, state: &'s State, number: u64) -> Option<&'s Block> {
        state.memory.0.get(&number).or_else(|| self.globals.0.get(&number))
    }

    /// The numbers that `block` may have, with their conditions.
    pub fn blocks_of(&mut self, state: &State, block: Term) -> Vec<(Term, u64)> {
        self.terms.cases(block).unwrap_or_else(|| {
            self.unmodelled_if(state, TRUE, POINTER_FROM_INTEGER);
            Vec::new()
        })
    }

    /// Runs an instruction that is about memory.
    pub fn access(&mut self, frame: &mut Frame<'a>, inst: &Inst) -> Result<(), TooLarge> {
        let terms = self.terms;
        match *inst {
            Inst::Allocate { block, size, align, storage } => {
                let size = terms.known(frame.get(size));
                if size.is_none() {
                    self.unmodelled_if(&frame.state, TRUE, VARIABLE_SIZE);
                }
                let new = Block::new(terms, size.unwrap_or(0), align, storage);
                self.spend(new.modelled_size())?;
                frame.state.memory.0.insert(self.next_block, new);
                frame.set(block, terms.word(self.next_block));
                self.next_block += 1;
            }
            Inst::HasAllocated(result) => {
                let has_any = frame
                    .state
                    .memory
                    .0
                    .range(frame.first_local..)
                    .any(|it| it.1.storage.is_local());
                frame.set(result, if has_any { TRUE } else { FALSE });
            }
            Inst::Extent(results, block) => {
                let mut extent = [terms.word(0), terms.word(0), terms.word(0), FALSE, FALSE];
                for (condition, number) in self.blocks_of(&frame.state, frame.get(block)) {
                    let found = self.block(&frame.state, number);
                    let [size, align] = found.map_or([0, number.min(1)], |it| [it.size, it.align]);
                    let unique = self.program.has_own_address(number, size)
                        && found.is_none_or(|it| !it.is_shared);
                    let is_heap = found.is_some_and(|it| it.storage == Storage::Heap);
                    let [unique, is_heap] = [unique, is_heap].map(|it| terms.int(1, it.into()));
                    let known =
                        [terms.word(size), terms.word(align), terms.word(0), unique, is_heap];
                    extent = std::array::from_fn(|i| terms.select(condition, known[i], extent[i]));
                }
                results.parts().into_iter().zip(extent).for_each(|(reg, it)| frame.set(reg, it));
            }
            Inst::HoldsValue(_) => {}
            Inst::Variadics(block) => {
                self.unmodelled_if(&frame.state, TRUE, VARIADIC_ARGUMENTS);
                frame.set(block, terms.word(0));
            }
            Inst::Lifetime(change, at) => self.change_lifetime(frame, change, frame.address(at))?,
            Inst::AddressOf(result, at) => {
                let at = frame.address(at);
                let is_in_block = terms.not(terms.eq(at.block, terms.word(0)));
                self.unmodelled_if(&frame.state, is_in_block, ADDRESS_IS_OBSERVED);
                frame.set(result, at.offset);
            }
            Inst::PointerAt(result, address) => {
                let is_null = terms.eq(frame.get(address), terms.word(0));
                self.unmodelled_if(&frame.state, terms.not(is_null), POINTER_FROM_INTEGER);
                [result.block, result.offset]
                    .into_iter()
                    .for_each(|reg| frame.set(reg, terms.word(0)));
            }
            Inst::Forget(to, len) => {
                let (to, len) = (frame.address(to), frame.get(len));
                self.store(&mut frame.state, to, len, |_| Byte::uninitialized(terms))?;
            }
            Inst::Load(result, at) => {
                let sort = frame.sort(result.value);
                let bytes = self.read(&frame.state, frame.address(at), terms.word(sort.bytes()))?;
                let loaded =
                    self.assemble(&frame.state, &bytes, sort.width(), result.block.is_some());
                result.parts().zip(loaded.parts()).for_each(|(reg, value)| frame.set(reg, value));
            }
            Inst::Store(slot, at) => {
                let (bytes, at) = (split(terms, frame.slot(slot)), frame.address(at));
                self.store(&mut frame.state, at, terms.word(bytes.len() as u64), |i| bytes[i])?;
            }
            Inst::Fill { to, byte, len } => {
                let (to, byte, len) = (frame.address(to), frame.slot(byte), frame.get(len));
                let byte = Byte::new(terms, byte.value, byte.poison, INTEGER);
                self.store(&mut frame.state, to, len, |_| byte)?;
            }
            Inst::Copy { to, from, len } => {
                let (to, len) = (frame.address(to), frame.get(len));
                let bytes = self.read(&frame.state, frame.address(from), len)?;
                let byte = |i: usize| bytes.get(i).copied().unwrap_or(Byte::uninitialized(terms));
                self.store(&mut frame.state, to, len, byte)?;
            }
            _ => unreachable!("{inst:?} does not touch memory"),
        }
        Ok(())
    }

    fn change_lifetime(
        &mut self,
        frame: &mut Frame<'a>,
        change: Lifetime,
        at: Address<Term>,
    ) -> Result<(), TooLarge> {
        let (terms, at_start) = (self.terms, self.terms.eq(at.offset, self.terms.word(0)));
        let (wanted, first) = match change {
            Lifetime::Free => (Storage::Heap, 0),
            Lifetime::Unwind => (Storage::Mark, frame.first_local),
            Lifetime::Suspend | Lifetime::Resume => (Storage::Stack, frame.first_local),
        };
        let mut valid =
            if change == Lifetime::Free { terms.eq(at.block, terms.word(0)) } else { FALSE };
        for (condition, number) in self.blocks_of(&frame.state, at.block) {
            let mut blocks = frame.state.memory.0.range_mut(number..);
            let found = blocks
                .next()
                .filter(|it| *it.0 == number && number >= first && it.1.storage == wanted);
            let Some((_, block)) = found else { continue };
            valid = terms.or(valid, terms.and(condition, block.is_live));
            let end = |block: &mut Block| {
                (block.is_live, block.is_shared) = (terms.and_not(block.is_live, condition), true)
            };
            match change {
                Lifetime::Free => end(block),
                Lifetime::Unwind => {
                    blocks.map(|it| it.1).filter(|it| it.storage.is_local()).for_each(end)
                }
                Lifetime::Suspend | Lifetime::Resume => {
                    let suspends = if change == Lifetime::Suspend { TRUE } else { FALSE };
                    block.is_suspended = terms.select(condition, suspends, block.is_suspended);
                    block.is_shared = true;
                    let fresh = match change {
                        Lifetime::Suspend => Byte::new(terms, terms.int(8, 0), TRUE, INTEGER),
                        _ => Byte::uninitialized(terms),
                    };
                    let bytes = block.bytes.iter_mut().flat_map(Rc::make_mut);
                    bytes.for_each(|byte| byte.replace_if(terms, condition, fresh));
                    self.spend(block.modelled_size())?;
                }
            }
        }
        let invalid = terms.not(terms.and(valid, at_start));
        match change {
            Lifetime::Free => self.undefined_if(&frame.state, invalid),
            _ => self.unmodelled_if(&frame.state, invalid, FOREIGN_LIFETIME),
        }
        Ok(())
    }

    /// Where `len` bytes at `at` may start, and the most that `len` can be. Other cases are undefined.
    fn locate(
        &mut self,
        state: &State,
        at: Address<Term>,
        len: Term,
    ) -> Result<(Vec<Place>, usize), TooLarge> {
        let terms = self.terms;
        let (mut places, mut longest, mut valid) = (Vec::new(), 0, terms.eq(len, terms.word(0)));
        for (is_block, number) in self.blocks_of(state, at.block) {
            let Some(block) = self.block(state, number).cloned() else { continue };
            let size = terms.word(block.size);
            let room = terms.binary(BinaryOp::Sub, size, at.offset);
            let fits = terms.all([
                is_block,
                block.is_live,
                terms.ule(at.offset, size),
                terms.ule(len, room),
            ]);
            valid = terms.or(valid, fits);
            if let Err(why) = block.bytes {
                self.unmodelled_if(state, fits, why);
                continue;
            }
            let offsets = terms.cases(at.offset).unwrap_or_else(|| {
                let all = (0..block.size).step_by(1 << zero_bits(terms, at.offset, 4).min(16));
                all.map(|offset| (terms.eq(at.offset, terms.word(offset)), offset)).collect()
            });
            for (is_offset, offset) in offsets.into_iter().filter(|it| it.1 < block.size) {
                let condition = terms.and(is_block, is_offset);
                places.push(Place { condition, block: number, offset: offset as usize });
            }
            longest = longest.max(block.size);
        }
        self.undefined_if(state, terms.not(valid));
        let longest = terms.known(len).map_or(longest, |len| len.min(longest)) as usize;
        self.spend(places.len().saturating_mul(longest))?;
        Ok((places, longest))
    }

    fn contents<'s>(&'s self, state: &'s State, place: &Place) -> &'s [Byte] {
        let bytes = self.block(state, place.block).and_then(|block| block.bytes.as_ref().ok());
        bytes.map_or(&[], |bytes| &bytes[place.offset..])
    }

    /// The bytes at `at`, as many as a defined access of `len` may touch.
    fn read(&mut self, state: &State, at: Address<Term>, len: Term) -> Result<Vec<Byte>, TooLarge> {
        let (places, longest) = self.locate(state, at, len)?;
        let mut bytes = vec![Byte::uninitialized(self.terms); longest];
        for (index, place) in places.iter().enumerate() {
            let condition = if index == 0 { TRUE } else { place.condition };
            let pairs = bytes.iter_mut().zip(self.contents(state, place));
            pairs.for_each(|(old, &new)| old.replace_if(self.terms, condition, new));
        }
        Ok(bytes)
    }

    fn store(
        &mut self,
        state: &mut State,
        at: Address<Term>,
        len: Term,
        byte: impl Fn(usize) -> Byte,
    ) -> Result<(), TooLarge> {
        let (terms, (places, longest)) = (self.terms, self.locate(state, at, len)?);
        for place in places {
            let is_read_only = state.memory.0.get(&place.block).map_or(TRUE, |it| it.is_suspended);
            let writes = terms.and_not(place.condition, terms.eq(len, terms.word(0)));
            self.undefined_if(state, terms.and(writes, is_read_only));
            let Some(Block { bytes: Ok(bytes), .. }) = state.memory.0.get_mut(&place.block) else {
                continue;
            };
            self.spend(if Rc::strong_count(bytes) > 1 { bytes.len() / 8 } else { 0 })?;
            for (i, old) in Rc::make_mut(bytes)[place.offset..].iter_mut().take(longest).enumerate()
            {
                let within = terms.ult(terms.word(i as u64), len);
                old.replace_if(terms, terms.and(place.condition, within), byte(i));
            }
        }
        Ok(())
    }

    /// The integer or pointer that `bytes` hold. They are too few only if reading them was undefined.
    fn assemble(
        &mut self,
        state: &State,
        bytes: &[Byte],
        width: u32,
        is_pointer: bool,
    ) -> Slot<Term> {
        let terms = self.terms;
        let padded = bytes.iter().copied().chain(std::iter::repeat(Byte::uninitialized(terms)));
        let bytes: Vec<Byte> = padded.take(width.div_ceil(8) as usize).collect();
        let whole =
            bytes[1..].iter().fold(bytes[0].value, |low, high| terms.concat(high.value, low));
        let (value, block) = (terms.extract(whole, 0, width), bytes[0].block);
        let as_stored = terms.all(
            bytes
                .iter()
                .zip(roles(width, is_pointer))
                .map(|(byte, role)| terms.and(byte.is(terms, role), terms.eq(byte.block, block))),
        );
        let any = |test: &dyn Fn(Byte) -> Term| terms.any(bytes.iter().map(|&byte| test(byte)));
        let (undef, confused) = if is_pointer {
            let undef = any(&|byte| byte.is(terms, UNINITIALIZED));
            let is_integer = terms.all(bytes.iter().map(|byte| byte.is(terms, INTEGER)));
            let is_null = terms.and(is_integer, terms.eq(value, terms.word(0)));
            (undef, terms.not(terms.any([as_stored, is_null, undef])))
        } else {
            (terms.not(as_stored), any(&|byte| terms.ule(terms.int(8, POINTER), byte.role)))
        };
        self.unmodelled_if(state, confused, "memory is read as a pointer and as a number");
        self.undef_if(state, undef);
        let poison = terms.or(undef, any(&|byte| byte.poison));
        Slot { value, block: is_pointer.then_some(block), poison }
    }

    /// The bytes to print for `len` bytes at `at`, each with whether it is among them.
    pub fn bytes(
        &mut self,
        state: &State,
        at: Address<Term>,
        len: Term,
    ) -> Result<Vec<(Term, Term)>, TooLarge> {
        let (terms, mut printed) = (self.terms, Vec::new());
        for (index, byte) in (0..).zip(self.read(state, at, len)?) {
            let within = terms.ult(terms.word(index), len);
            let is_odd = terms.and_not(within, byte.is(terms, INTEGER));
            self.unmodelled_if(state, is_odd, "printed memory does not hold plain bytes");
            self.undefined_if(state, terms.and(within, byte.poison));
            printed.push((within, byte.value));
        }
        Ok(printed)
    }

    /// The C strings that may be at `at`, with their conditions.
    pub fn c_strings(
        &mut self,
        state: &State,
        at: Address<Term>,
    ) -> Result<Vec<(Term, Vec<u8>)>, TooLarge> {
        let (terms, mut strings) = (self.terms, Vec::new());
        let plain = |byte: &Byte| {
            let is_plain = byte.poison == FALSE && byte.is(terms, INTEGER) == TRUE;
            terms.known(byte.value).filter(|_| is_plain).map(|value| value as u8)
        };
        for place in self.locate(state, at, terms.word(1))?.0 {
            let contents = self.contents(state, &place);
            let text: Vec<u8> =
                contents.iter().map_while(|it| plain(it).filter(|&it| it != 0)).collect();
            let is_ended = contents.get(text.len()).and_then(plain).is_some();
            self.spend(text.len())?;
            if is_ended {
                strings.push((place.condition, text));
            } else {
                self.unmodelled_if(state, place.condition, "a C string is not a constant");
            }
        }
        Ok(strings)
    }
}

/// The role of each byte of a stored scalar.
fn roles(width: u32, is_pointer: bool) -> impl Iterator<Item = u64> {
    (0..width.div_ceil(8)).map(move |index| match is_pointer {
        true => POINTER + u64::from(index),
        false => INTEGER + u64::from((width - 8 * index).min(8) % 8),
    })
}

fn split(terms: &Terms, slot: Slot<Term>) -> Vec<Byte> {
    let width = terms.width(slot.value);
    let whole = terms.widen(slot.value, width.next_multiple_of(8));
    let byte = |(index, role): (u32, u64)| Byte {
        block: slot.block.unwrap_or(terms.word(0)),
        ..Byte::new(terms, terms.extract(whole, 8 * index, 8), slot.poison, role)
    };
    (0..).zip(roles(width, slot.block.is_some())).map(byte).collect()
}

/// How many low bits of `offset` are plainly zero. An element's offset has those of its size.
fn zero_bits(terms: &Terms, offset: Term, depth: u32) -> u32 {
    use pebble_ir::meaning::code::Expr::{Binary, Select};
    let of = |operand| zero_bits(terms, operand, depth - 1);
    match terms.node(offset) {
        Node::Constant(value) => value.trailing_zeros(),
        _ if depth == 0 => 0,
        Node::Apply(Binary(BinaryOp::Mul, a, b)) => of(a) + of(b),
        Node::Apply(Binary(BinaryOp::Add, a, b) | Select(_, a, b)) => of(a).min(of(b)),
        _ => 0,
    }
}
