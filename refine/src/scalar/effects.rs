//! The general path: instructions that are rare, or that do more than assign a word.

use std::borrow::Cow;
use std::ops::Range;

use pebble_ir::Int;
use pebble_ir::meaning::code::{
    Address, Call, Expr, Function, Inst, Mark, NanChoice, Obscurity, Opaque, Reg, Slot, SymbolId,
    Terminator, Text,
};
use pebble_ir::meaning::{Promises, Sort, Stream};

use super::bytecode::{int_of, word_count, words_of};
use super::memory::{self, Loaded, read_word};
use super::{Machine, Sink, primitives};
use crate::{Base, Datum, End, Event, Trap};

/// Touching this many bytes at once counts as a step.
const BYTES_PER_STEP: u64 = 32;

impl Machine<'_> {
    fn sort(&self, reg: Reg) -> Sort {
        self.frame().body.sort(reg)
    }

    fn int(&self, reg: Reg) -> Int {
        int_of(self.sort(reg).width(), self.words(reg))
    }

    pub(super) fn charge(&mut self, bytes: u64) {
        self.fuel = self.fuel.saturating_sub(bytes / BYTES_PER_STEP);
    }

    fn range(&mut self, at: Address, len: u64, write: bool) -> Result<Range<usize>, End> {
        let range =
            self.memory.range(self.address(at), len, write).map_err(|why| self.undefined(why))?;
        self.charge(len);
        Ok(range)
    }

    pub(super) fn instruction(&mut self, inst: &Inst, sink: &mut Sink<'_, '_>) -> Result<(), End> {
        match *inst {
            Inst::Compute(result, expr) => self.compute_wide(result, expr),
            Inst::Choose { result, when } => {
                let sort = self.sort(result);
                let chosen = (self.word(when) != 0).then(|| self.choices.next(sort, false));

                let bits =
                    chosen.and_then(|datum| datum.bits()).inspect(|_| self.note_choice(sink));
                self.set(result, words_of(&bits.unwrap_or(Int::zero(sort.width()))));
            }
            Inst::ChooseNan(NanChoice { result, ref sources, .. }) => {
                let Sort::Float(format) = self.sort(result) else {
                    unreachable!("a NaN is a float")
                };
                let nans = format.nans(sources.iter().map(|&source| self.word(source)));
                let chosen = self.choices.among(format, &nans);
                self.note_choice(sink);
                self.set(result, [chosen]);
            }
            Inst::Mark(ref mark) if mark.is_event && self.is_checking => self.mark(mark),
            Inst::Mark(_) => {}
            Inst::Obscure { result, value, unless, by } => {
                self.set(result, words_of(&self.int(value)));
                if self.is_checking {
                    self.obscure(value, self.word(unless) != 0, by);
                }
            }
            Inst::HasAllocated(result) => {
                self.set(result, [(self.memory.block_count() > self.frame().blocks).into()]);
            }
            Inst::Undef(flag) => {
                self.saw_undef = true;
                self.set(flag, [1]);
            }
            Inst::UndefinedIf(_, why) => return Err(self.undefined(why)),
            Inst::InexactIf(_, why) => self.doubt = self.doubt.or(Some(why)),
            Inst::Allocate { block, size, align } => {
                let size = self.word(size);
                // With its tags.
                self.make_room(size.saturating_mul(2))?;
                self.charge(size);
                let number = self.allocate(size, align)?;
                self.set(block, [number]);
            }
            Inst::Extent { block, size, align, unique } => {
                let number = self.word(block);
                let dead = (0, u64::from(number != 0));
                let extent =
                    self.memory.block(number).map_or(dead, |block| (block.size, block.align));
                self.set(size, [extent.0]);
                self.set(align, [extent.1]);
                self.set(unique, [self.routine.program().has_own_address(number, extent.0).into()]);
            }
            Inst::Load(slot, at) => self.load(slot, at)?,
            Inst::Store(slot, at) => self.store(slot, at)?,
            Inst::Fill { to, byte, len } => {
                let range = self.range(to, self.word(len), true)?;
                let tag =
                    if self.word(byte.poison) != 0 { memory::POISON } else { memory::DEFINED };
                self.memory.fill(range, self.word(byte.value) as u8, tag);
            }
            Inst::Forget(to, len) => {
                let range = self.range(to, self.word(len), true)?;
                self.memory.fill(range, 0, memory::UNINITIALIZED);
            }
            Inst::Copy { to, from, len } => {
                let from = self.range(from, self.word(len), false)?;
                let to = self.range(to, self.word(len), true)?;
                self.memory.copy(from, to.start);
            }
            Inst::Write(stream, ref text) => self.write(stream, text, sink)?,
            Inst::Call(_) => unreachable!("a call has a step of its own"),
        }
        Ok(())
    }

    fn note_choice(&mut self, sink: &Sink<'_, '_>) {
        self.progress += 1;
        // A process never goes back on a choice, so it need not remember any.
        if sink.is_some() {
            self.choices.forget();
        }
    }

    fn mark(&mut self, mark: &Mark) {
        let operands = mark.operands.iter().map(|slot| self.datum(slot)).collect();
        self.footnotes.opaque.extend(mark.opaque.iter().cloned());
        self.add_call(mark.key(), operands, Promises::empty());
    }

    fn obscure(&mut self, value: Reg, is_poison: bool, by: Obscurity) {
        let Obscurity::Permission(flag) = by else { return self.footnotes.is_obscured = true };
        let bits = match self.sort(value) {
            Sort::Float(format) => format.canonical(self.word(value)),
            _ => self.word(value),
        };
        self.charge(BYTES_PER_STEP * 20);
        self.footnotes.permissions.insert((flag, (!is_poison).then_some(bits)));
        self.footnotes.opaque.insert(Opaque { name: flag.to_owned(), value: String::new() });
    }

    /// The scalar in `slot`, as it is shown to the world outside.
    fn datum(&mut self, slot: &Slot) -> Datum {
        let words =
            slot.parts().flat_map(|reg| &self.words(reg)[..word_count(self.sort(reg)) as usize]);
        let words: smallvec::SmallVec<[u64; 4]> = words.copied().collect();
        self.decode(self.sort_of(slot), &mut words.into_iter())
    }

    fn sort_of(&self, slot: &Slot) -> Sort {
        slot.block.map_or(self.sort(slot.value), |_| Sort::Pointer)
    }

    fn add_call(&mut self, name: String, args: Vec<Datum>, promises: Promises) {
        if !promises.is_empty() {
            self.footnotes.promises.insert(self.events.len(), promises);
        }
        self.events.push(Event::Call(name, args));
        self.progress += 1;
        self.charge(BYTES_PER_STEP * 100);
    }

    fn compute_wide(&mut self, result: Reg, expr: Expr<Reg>) {
        let value = match expr {
            Expr::Unary(op, a) => {
                primitives::wide_unary(op, self.sort(a), self.sort(result), &self.int(a))
            }
            Expr::Binary(op, a, b) => primitives::wide_binary(op, &self.int(a), &self.int(b)),
            Expr::Select(condition, a, b) => {
                self.int(if self.word(condition) != 0 { a } else { b })
            }
        };
        self.charge(BYTES_PER_STEP * 20 * u64::from(word_count(self.sort(result))));
        self.set(result, words_of(&value));
    }

    fn load(&mut self, slot: Slot, at: Address) -> Result<(), End> {
        let sort = self.sort(slot.value);
        let range = self.range(at, sort.bytes(), false)?;
        let mut words = smallvec::SmallVec::<[u64; 2]>::from_elem(0, word_count(sort) as usize);
        let mut block = 0;
        let loaded = match slot.block {
            Some(_) => self.memory.load_pointer(range).map(|pointer| {
                (block, words[0]) = (pointer.block, pointer.offset);
            }),
            None => self.memory.load_integer(range, sort.width()).map(|bytes| {
                words = words_of(&int_of(
                    sort.width(),
                    &bytes.chunks(8).map(read_word).collect::<Vec<_>>(),
                ))
                .collect();
            }),
        };
        match loaded {
            Loaded::Undef => self.saw_undef = true,
            Loaded::Punned(()) => {
                self.doubt = Some("memory is read as both a pointer and a number")
            }
            Loaded::Value(()) | Loaded::Poison => {}
        }
        self.set(slot.value, words);
        slot.block.into_iter().for_each(|reg| self.set(reg, [block]));
        self.set(slot.poison, [matches!(loaded, Loaded::Poison | Loaded::Undef).into()]);
        Ok(())
    }

    fn store(&mut self, slot: Slot, at: Address) -> Result<(), End> {
        let (sort, frame) = (self.sort(slot.value), self.frame());
        let range = self.range(at, sort.bytes(), true)?;
        match slot.block {
            _ if self.word(slot.poison) != 0 => self.memory.fill(range, 0, memory::POISON),
            Some(block) => self
                .memory
                .store_pointer(range, self.address(Address { block, offset: slot.value })),
            None => {
                let words = &self.stack[frame.base + frame.code.word(slot.value)..];
                self.memory.store_integer(range, sort.width(), words);
            }
        }
        Ok(())
    }

    fn text<'t>(&'t self, text: &'t Text) -> Result<Cow<'t, [u8]>, &'static str> {
        Ok(match *text {
            Text::Literal(ref bytes) => Cow::Borrowed(&bytes[..]),
            Text::Byte(byte) => vec![self.word(byte) as u8].into(),
            Text::Decimal(word) => (self.word(word) as i64).to_string().into_bytes().into(),
            Text::Float(bits) => match f64::from_bits(self.word(bits)) {
                value if value.is_nan() => Cow::Borrowed(&b"nan"[..]),
                value => format!("{value:.6}").into_bytes().into(),
            },
            Text::Memory(at, len) => {
                let range = self.memory.range(self.address(at), self.word(len), false)?;
                self.memory.text(range)?.into()
            }
            Text::CString(at) => self.memory.c_string(self.address(at))?.into(),
        })
    }

    fn write(&mut self, stream: Stream, text: &Text, sink: &mut Sink<'_, '_>) -> Result<(), End> {
        let bytes = self.text(text).map_err(|why| self.undefined(why))?;
        if let Some(write) = sink {
            let closed = || End::Limit(self.stop("the output is closed"));
            return write(stream, &bytes).then_some(()).ok_or_else(closed);
        }
        let bytes = bytes.into_owned();
        self.progress += bytes.len() as u64;
        // Collected output takes memory, which the step limit must then bound.
        self.charge(bytes.len() as u64 * BYTES_PER_STEP);
        match self.events.last_mut() {
            Some(Event::Write(to, earlier)) if *to == stream => earlier.extend(bytes),
            _ if bytes.is_empty() => {}
            _ => self.events.push(Event::Write(stream, bytes)),
        }
        Ok(())
    }

    pub(super) fn call_unknown(
        &mut self,
        call: &Call,
        symbol: SymbolId,
        callee: &Function,
        sink: &Sink<'_, '_>,
    ) -> Result<(), End> {
        let name = &self.routine.program().symbol(symbol).name;
        if sink.is_some() {
            let why = format!("@{} is called, but has no body", name.escape_debug());
            return Err(End::Unsupported(self.stop(why)));
        }
        if callee.has_conditions && !call.is_direct {
            self.doubt = Some(crate::routine::INDIRECT_CALL);
        }
        let args: Vec<_> = call.args.iter().map(|slot| self.datum(slot)).collect();
        let shares_memory = |datum: &Datum| matches!(datum, Datum::Pointer(base, _) if !matches!(base, Base::Null | Base::Constant(_) | Base::Private(..)));
        if args.iter().any(shares_memory) || call.results.iter().any(|slot| slot.block.is_some()) {
            self.doubt = Some("a function without a body takes or returns a pointer");
        }
        self.add_call(
            name.clone(),
            args,
            self.promises(symbol, call.promises) & Promises::INHERITED,
        );
        let noundef = callee.results.iter().flat_map(|result| {
            std::iter::repeat_n(result.noundef, result.shape.scalar_count() as usize)
        });
        for (slot, noundef) in call.results.iter().zip(noundef) {
            let sort = self.sort_of(slot);
            let answer = self.answers.next(sort, !noundef);
            self.set(slot.value, words_of(&answer.bits().unwrap_or(Int::zero(sort.width()))));
            slot.block.into_iter().for_each(|block| self.set(block, [0]));
            self.set(slot.poison, [(answer == Datum::Poison).into()]);
        }
        Ok(())
    }

    /// The end that a terminator other than a jump or return stands for.
    pub(super) fn last_step(&self, terminator: &Terminator) -> End {
        match terminator {
            Terminator::Trap(_) | Terminator::Abort | Terminator::Exit(_)
                if self.frame().promises.contains(Promises::RETURNS) =>
            {
                self.undefined("a function that promises to return ends the program")
            }
            Terminator::Trap(trap) => {
                let text = |at| {
                    self.memory
                        .c_string(self.address(at))
                        .map(|bytes| String::from_utf8_lossy(bytes).into_owned())
                };
                let (line, column) = (self.word(trap.line) as u32, self.word(trap.column) as u32);
                let whole =
                    || Ok(Trap { kind: text(trap.kind)?, file: text(trap.file)?, line, column });
                whole().map_or_else(|why: &str| self.undefined(why), End::Trap)
            }
            Terminator::Abort => End::Abort,
            Terminator::Exit(status) => End::Exit(self.word(*status) as u8),
            Terminator::Undefined(why) => self.undefined(why),
            Terminator::Unsupported(why) => End::Unsupported(self.stop(why)),
            _ => unreachable!("jumps and returns have steps of their own"),
        }
    }
}

impl<T> Loaded<T> {
    fn map<U>(self, f: impl FnOnce(T) -> U) -> Loaded<U> {
        match self {
            Loaded::Value(value) => Loaded::Value(f(value)),
            Loaded::Punned(value) => Loaded::Punned(f(value)),
            Loaded::Poison => Loaded::Poison,
            Loaded::Undef => Loaded::Undef,
        }
    }
}
