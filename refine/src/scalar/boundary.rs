//! The start and end of a run: sets up globals and arguments, and reads the results and final
//! memory.

use pebble_ir::Int;
use pebble_ir::meaning::code::{Contents, Global, Storage, SymbolId, SymbolKind};
use pebble_ir::meaning::{Promises, Sort, Stream};
use smallvec::SmallVec;

use super::bytecode::{int_of, word_count, words_of};
use super::lifetimes::WILD_ACCESS;
use super::memory::{DEFINED, POISON, UNINITIALIZED};
use super::{Machine, Sink};
use crate::outcome::{Footnotes, POINTER_FROM_INTEGER, UNDEF_IS_OBSERVED};
use crate::scene::View;
use crate::{Base, Datum, End, Outcome};

/// The cost, in steps, of setting up a run and reading its outcome.
pub(crate) const STEPS_PER_RUN: u64 = 50;

impl Machine<'_> {
    pub fn run(&mut self, arguments: &[Datum]) -> Outcome {
        let end = self.call_entry(arguments, &mut None).map_or_else(|end| end, End::Return);
        // Exit handlers can observe memory too.
        let stored = match end {
            End::Return(_) => self.view(&[], true),
            End::Exit(_) => self.view(&[], false),
            _ => View::default(),
        };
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
        outcome.footnotes.is_void = is_undefined && self.has_run_out && !self.is_scarce;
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
            // A process runs only once, so there is no need to save a copy of its globals.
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
            _ => Some(format!("the arguments do not match the parameters of @{}", name())),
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
        Ok(routine.result_sorts().iter().map(|&sort| self.decode(sort, &mut words, true)).collect())
    }

    fn reset(&mut self) -> Result<(), End> {
        (self.fuel, self.bulk_work, self.cells_viewed) = (self.limits.steps, 0, 0);
        self.frames.clear();
        self.stack.clear();
        self.escaped.clear();
        (self.unknown_calls, self.has_run_out) = (0, false);
        match &self.image {
            Some(image)
                if self.routine.has_state()
                    || self.scene.is_some()
                    || !self.memory.can_rewind() =>
            {
                self.buffers.truncate(image.block_count() - self.routine.program().symbols.len());
                self.memory.clone_from(image);
                self.charge_memory(self.memory.used());
            }
            Some(image) => self.memory.rewind(image.block_count()),
            None => {
                let (choices, limits) = (std::mem::take(&mut self.choices), self.limits);
                let placed = self.place_globals();
                let has_chosen = !self.choices.taken.is_empty();
                (self.choices, self.fuel) = (choices, limits.steps);
                placed?;
                // If an initializer is nondeterministic or not modelled, that affects every run.
                self.initial_doubt =
                    self.doubt.or((has_chosen || self.footnotes != Footnotes::default())
                        .then_some("the initializer of a global is not modelled"));
                self.scene.into_iter().for_each(|scene| self.set_up(scene));
                self.image = Some(self.memory.clone());
                return self.reset();
            }
        }
        self.choices.taken.clear();
        self.answers.taken.clear();
        self.footnotes = Footnotes::default();
        // A pass may rely on the contents of a private global.
        for change in self.scene.into_iter().flat_map(|it| &it.contents) {
            self.note_if_private(&change.base);
        }
        (self.saw_undef, self.doubt, self.laps, self.earlier) =
            (false, self.initial_doubt, 0, None);
        Ok(())
    }

    /// Allocates one block per symbol, numbered like the symbols, and runs the initializers.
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
            let (mut size, align) = global.map_or((0, 1), |global| (global.size, global.align));
            let symbol = self.routine.program().symbol(id);
            let is_open = self.is_checking
                && global.is_some_and(|it| it.is_declared_only || symbol.linking.is_replaceable);
            if let Some(scene) = self.scene.filter(|_| is_open) {
                let placement = scene.blocks.get(&Base::Symbol(symbol.name.as_str().into()));
                size = placement.map_or(size, |it| it.size.max(size));
            }
            self.allocate(size, align, Storage::Stack)?;
            if is_open {
                self.memory.fill(self.memory.whole(id.block()), 0, DEFINED);
            }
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
                self.settle_undef(id.block());
            }
            if global.constant {
                self.memory.make_constant(id.block());
            }
        }
        self.saw_undef = false;
        Ok(())
    }

    /// Fixes the bytes of a global that its initializer left `undef`, or skipped as padding.
    ///
    /// A check must notice a read of them. A plain run has zeros there, as an object file does, since
    /// C loads a bit-field together with its padding.
    fn settle_undef(&mut self, block: u64) {
        let settled = if self.is_checking { UNINITIALIZED } else { DEFINED };
        for at in self.memory.whole(block) {
            let tag = self.memory.tags[at];
            if tag == UNINITIALIZED || (tag == POISON && self.saw_undef) {
                self.memory.fill(at..at + 1, 0, settled);
            }
        }
    }

    /// Decodes the next scalar from `words`, for passing it out of the program. `is_kept` says
    /// whether the receiver may keep a pointer.
    pub(super) fn decode(
        &mut self,
        sort: Sort,
        words: &mut impl Iterator<Item = u64>,
        is_kept: bool,
    ) -> Datum {
        let value: SmallVec<[u64; 2]> = words.take(word_count(sort) as usize).collect();
        let block = if sort == Sort::Pointer { words.next() } else { None };
        match (words.next(), block) {
            (Some(0), Some(block)) => Datum::Pointer(self.expose(block, is_kept), value[0]),
            (Some(0), None) => Datum::from_bits(sort, int_of(sort.width(), &value)),
            _ => Datum::Poison,
        }
    }
}
