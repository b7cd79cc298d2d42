//! The start and the end of a run: globals, arguments, results and what is left in memory.

use std::collections::BTreeMap;
use std::ops::Range;

use pebble_ir::Int;
use pebble_ir::meaning::code::{Contents, Global, Opaque, Storage, SymbolId, SymbolKind};
use pebble_ir::meaning::{Promises, Sort, Stream};
use smallvec::SmallVec;

use super::bytecode::{int_of, word_count, words_of};
use super::lifetimes::{WILD, WILD_ACCESS};
use super::memory::{Access, DEFINED, POINTER, POISON, UNINITIALIZED};
use super::{Machine, Sink};
use crate::outcome::{Footnotes, POINTER_FROM_INTEGER, UNDEF_IS_OBSERVED};
use crate::{Base, Datum, End, Outcome};

const BUFFER_SIZE: u64 = 4096;
const BUFFER_ALIGNMENT: u64 = 64;
/// What setting a run up and reading its outcome cost, in steps.
pub(crate) const STEPS_PER_RUN: u64 = 50;

/// A byte of a caller's buffer. Half of the words are small numbers, so that they can serve as indices.
fn buffer_byte(buffer: usize, offset: usize) -> u8 {
    let word =
        (buffer as u64 * BUFFER_SIZE + offset as u64 / 8 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let word = if word >> 63 == 0 { word >> 60 } else { word };
    word.to_le_bytes()[offset % 8]
}

impl Machine<'_> {
    pub fn run(&mut self, arguments: &[Datum]) -> Outcome {
        let end = self.call_entry(arguments, &mut None).map_or_else(|end| end, End::Return);
        let is_visible = self.routine.has_state() && matches!(end, End::Return(_));
        let stored = if is_visible { self.stored() } else { BTreeMap::new() };
        let events = std::mem::take(&mut self.events);
        let mut outcome = Outcome {
            events,
            end,
            stored,
            doubt: self.doubt,
            footnotes: std::mem::take(&mut self.footnotes),
        };
        let is_undefined = matches!(outcome.end, End::Undefined(_));
        if matches!(&outcome.end, End::Undefined(stop) if stop.why == WILD_ACCESS) {
            outcome.doubt = Some(POINTER_FROM_INTEGER);
        }
        if self.saw_undef
            && (is_undefined || !self.choices.taken.is_empty() || outcome.has_poison())
        {
            outcome.doubt = outcome.doubt.or(Some(UNDEF_IS_OBSERVED));
        }
        outcome
    }

    pub fn run_to(
        &mut self,
        arguments: &[Datum],
        write: &mut dyn FnMut(Stream, &[u8]) -> bool,
    ) -> End {
        let mut end =
            self.call_entry(arguments, &mut Some(write)).map_or_else(|end| end, End::Return);
        if let (End::Undefined(stop), true) = (&mut end, self.saw_undef) {
            stop.why.push_str(" (undef and uninitialized memory count as poison)");
        }
        end
    }

    fn call_entry(
        &mut self,
        arguments: &[Datum],
        sink: &mut Sink<'_, '_>,
    ) -> Result<Vec<Datum>, End> {
        let routine = self.routine;
        if sink.is_some() {
            // A process runs once, so it keeps no copy of its globals.
            self.place_globals()?;
        } else {
            self.reset()?;
        }
        let name = || routine.name().escape_debug();
        let sorts = routine.param_sorts();
        let refusal = match &routine.program().symbol(routine.entry()).kind {
            SymbolKind::Unsupported(why) => Some(why.clone()),
            _ if routine.body(routine.entry()).is_none() => {
                Some(format!("@{} has no body", name()))
            }
            _ if arguments.len() == sorts.len()
                && arguments.iter().zip(sorts).all(|(a, &sort)| a.fits(sort)) =>
            {
                None
            }
            _ => Some(format!("the arguments do not fit the parameters of @{}", name())),
        };
        if let Some(why) = refusal {
            return Err(End::Unsupported(self.stop(why)));
        }
        let mut words = SmallVec::<[u64; 16]>::new();
        for (argument, &sort) in arguments.iter().zip(sorts) {
            match argument {
                Datum::Pointer(base, offset) => words.extend([*offset, self.block_for(base)]),
                Datum::Poison if sort == Sort::Pointer => words.extend([0, 0]),
                _ => words
                    .extend(words_of(&argument.bits().unwrap_or_else(|| Int::zero(sort.width())))),
            }
            words.push((*argument == Datum::Poison).into());
        }
        let params = &self.enter(routine.entry(), Promises::empty())?.code.params;
        params.iter().zip(words).for_each(|(&param, word)| self.stack[param as usize] = word);
        let words: SmallVec<[u64; 16]> =
            self.execute(sink)?.iter().map(|&word| self.stack[word as usize]).collect();
        let mut words = words.into_iter();
        Ok(routine.result_sorts().iter().map(|&sort| self.decode(sort, &mut words)).collect())
    }

    fn reset(&mut self) -> Result<(), End> {
        self.fuel = self.limits.steps;
        self.frames.clear();
        self.stack.clear();
        self.buffers.clear();
        match &self.image {
            Some(image) if self.routine.has_state() || !self.memory.can_rewind() => {
                self.memory.clone_from(image);
                self.charge(self.memory.used());
            }
            Some(image) => self.memory.rewind(image.block_count()),
            None => {
                let (choices, limits) = (std::mem::take(&mut self.choices), self.limits);
                let placed = self.place_globals();
                let has_chosen = !self.choices.taken.is_empty();
                (self.choices, self.fuel) = (choices, limits.steps);
                placed?;
                // What an initializer leaves open, every run depends on.
                self.initial_doubt =
                    self.doubt.or((has_chosen || self.footnotes != Footnotes::default())
                        .then_some("the initializer of a global is not modelled"));
                self.image = Some(self.memory.clone());
                return self.reset();
            }
        }
        self.choices.taken.clear();
        self.answers.taken.clear();
        self.footnotes = Footnotes::default();
        (self.saw_undef, self.doubt, self.laps, self.earlier) =
            (false, self.initial_doubt, 0, None);
        Ok(())
    }

    /// Gives each symbol the block of its number, and runs the initializers.
    fn place_globals(&mut self) -> Result<(), End> {
        let symbols = || (0..).map(SymbolId).zip(&self.routine.program().symbols);
        let symbols: Vec<_> = symbols()
            .map(|(id, symbol)| match &symbol.kind {
                SymbolKind::Global(global) => (id, Some(global)),
                _ => (id, None),
            })
            .collect();
        self.memory.rewind(0);
        for &(id, global) in &symbols {
            let (size, align) = global.map_or((0, 1), |global| (global.size, global.align));
            self.allocate(size, align, Storage::Stack)?;
            self.globals = self.memory.bytes.len() as u64;
            if let Some(Global { contents: Contents::Bytes(bytes), .. }) = global {
                let range = self.memory.whole(id.block());
                self.memory.fill(range.clone(), 0, DEFINED);
                self.memory.bytes[range].iter_mut().zip(bytes).for_each(|(to, &byte)| *to = byte);
            }
        }
        for (id, global) in symbols.iter().filter_map(|&(id, global)| Some((id, global?))) {
            if let Contents::Computed(_) = global.contents {
                self.saw_undef = false;
                self.enter(id, Promises::empty())?;
                self.execute(&mut None)?;
                self.frames.clear();
                self.stack.clear();
                self.memory.rewind(symbols.len());
                // A run must notice when it reads what the initializer left `undef`.
                let range = if self.saw_undef { self.memory.whole(id.block()) } else { 0..0 };
                let undef = self.memory.tags[range].iter_mut().filter(|tag| **tag == POISON);
                undef.for_each(|tag| *tag = UNINITIALIZED);
            }
            if global.constant {
                self.memory.make_constant(id.block());
            }
        }
        self.saw_undef = false;
        Ok(())
    }

    pub(super) fn first_buffer_block(&self) -> u64 {
        self.routine.program().symbols.len() as u64 + 1
    }

    /// The block that an argument points into: null's, unless it is one of the caller's buffers.
    fn block_for(&mut self, base: &Base) -> u64 {
        let Base::Buffer(buffer) = *base else { return 0 };
        if let Some(position) = self.buffers.iter().position(|&known| known == buffer) {
            return self.first_buffer_block() + position as u64;
        }
        self.buffers.push(buffer);
        self.charge(BUFFER_SIZE * 32);
        let block = self.memory.allocate(BUFFER_SIZE, BUFFER_ALIGNMENT, Storage::Stack);
        let range = self.memory.whole(block);
        self.memory.tags[range.clone()].fill(DEFINED);
        let bytes = self.memory.bytes[range].iter_mut().enumerate();
        bytes.for_each(|(offset, byte)| *byte = buffer_byte(buffer % (1 << 16), offset));
        block
    }

    fn base_of(&self, block: u64) -> Base {
        let program = self.routine.program();
        let buffer = block.checked_sub(self.first_buffer_block());
        match program.symbol_at(block).map(|id| program.symbol(id)) {
            _ if block == 0 => Base::Null,
            Some(symbol) => {
                let (name, linking) = (symbol.name.as_str().into(), &symbol.linking);
                let bytes = self.memory.text(self.memory.whole(block));
                match (&symbol.kind, bytes) {
                    (SymbolKind::Global(global), Ok(bytes))
                        if global.constant && !linking.is_exported =>
                    {
                        match (linking.has_identity, global.align) {
                            (false, 1) => Base::Constant(bytes.into()),
                            (_, align) => Base::Private(name, align, bytes.into()),
                        }
                    }
                    _ => Base::Symbol(name),
                }
            }
            None => buffer
                .and_then(|position| self.buffers.get(position as usize))
                .map_or(Base::Local, |&buffer| Base::Buffer(buffer)),
        }
    }

    /// What a pointer that leaves the program points into.
    fn expose(&mut self, block: u64) -> Base {
        let (base, program) = (self.base_of(block), self.routine.program());
        let symbol = program.symbol_at(block).map(|id| program.symbol(id));
        match (&base, symbol) {
            _ if block == WILD => self.doubt = Some(POINTER_FROM_INTEGER),
            (Base::Local, _) if self.memory.is_heap(block) => {
                self.doubt = Some("a pointer to the heap leaves its function")
            }
            (Base::Local, _) => self.doubt = Some("a pointer to a local leaves its function"),
            (Base::Symbol(_), Some(symbol))
                if !symbol.linking.is_exported && matches!(symbol.kind, SymbolKind::Global(_)) =>
            {
                self.doubt = Some("a pointer to a private global leaves the module");
            }
            (Base::Symbol(name) | Base::Private(name, ..), Some(symbol))
                if !symbol.linking.is_exported || !symbol.linking.has_identity =>
            {
                self.note_private(name)
            }
            _ => {}
        }
        base
    }

    /// A pass may rename, merge or remove a private symbol, so a difference there proves nothing.
    fn note_private(&mut self, name: &str) {
        self.footnotes
            .opaque
            .insert(Opaque { name: format!("the identity of @{name}"), value: String::new() });
    }

    /// The next scalar in a flat list of words.
    pub(super) fn decode(&mut self, sort: Sort, words: &mut impl Iterator<Item = u64>) -> Datum {
        let value: SmallVec<[u64; 2]> = words.take(word_count(sort) as usize).collect();
        let block = if sort == Sort::Pointer { words.next() } else { None };
        match (words.next(), block) {
            (Some(0), Some(block)) => Datum::Pointer(self.expose(block), value[0]),
            (Some(0), None) => Datum::from_bits(sort, int_of(sort.width(), &value)),
            _ => Datum::Poison,
        }
    }

    /// The bytes of globals and buffers that differ from what the run found.
    fn stored(&mut self) -> BTreeMap<(Base, u64), Option<u8>> {
        let (memory, image) = (&self.memory, self.image.as_ref().expect("the run has started"));
        let (mut stored, mut holds_pointer) = (BTreeMap::new(), false);
        for block in 1..self.first_buffer_block() + self.buffers.len() as u64 {
            if memory.block(block).is_none_or(|block| block.access == Access::Constant) {
                continue;
            }
            let (base, Range { start, end }) = (self.base_of(block), memory.whole(block));
            for (offset, at) in (start..end).enumerate() {
                let before = match base {
                    Base::Buffer(buffer) => (buffer_byte(buffer % (1 << 16), offset), DEFINED),
                    _ => (image.bytes[at], image.tags[at]),
                };
                let (byte, tag) = (memory.bytes[at], memory.tags[at]);
                if (byte, tag) != before {
                    holds_pointer |= tag >= POINTER;
                    self.saw_undef |= tag == UNINITIALIZED;
                    stored.insert((base.clone(), offset as u64), (tag < POISON).then_some(byte));
                }
            }
        }
        let program = self.routine.program();
        for symbol in program.symbols.iter().filter(|it| !it.linking.is_exported) {
            let base = Base::Symbol(symbol.name.as_str().into());
            if stored.range((base.clone(), 0)..=(base, u64::MAX)).next().is_some() {
                self.note_private(&symbol.name);
            }
        }
        if holds_pointer {
            self.doubt = Some("a pointer is left in memory that the caller can see");
        }
        stored
    }
}
