//! The general (slow) path: instructions that are rare, or that do more than assign one word.

use std::borrow::Cow;
use std::ops::Range;

use pebble_ir::Int;
use pebble_ir::meaning::code::{
    Address, Call, Contract, Expr, Function, Inst, Mark, NanChoice, Obscurity, Opaque, Reg, Slot,
    Storage, Terminator, Text,
};
use pebble_ir::meaning::{Promises, Sort, Stream};

use super::bytecode::{Origin, int_of, word_count, words_of};
use super::memory::{self, Loaded, read_word};
use super::{Frame, Machine, Sink, primitives};
use crate::outcome::{PUNNED, VARIADIC_ARGUMENTS};
use crate::{Datum, End, Event, Trap};

/// Touching this many bytes at once counts as a step.
const BYTES_PER_STEP: u64 = 32;
/// A range of at least this many bytes and its tags do not stay in the fastest cache.
const LEAST_BULK_BYTES: u64 = 1 << 15;
/// How many more steps such a range takes than it is charged.
const BULK_SURCHARGE: u64 = 3;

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

    /// Charges for filling or copying `bytes` of memory.
    pub(super) fn charge_memory(&mut self, bytes: u64) {
        self.charge(bytes);
        self.note_bulk(bytes);
    }

    /// Counts the extra time for a large range towards a check's budget, but not the run's limit.
    pub(super) fn note_bulk(&mut self, bytes: u64) {
        if bytes >= LEAST_BULK_BYTES {
            self.bulk_work += bytes / BYTES_PER_STEP * BULK_SURCHARGE;
        }
    }

    fn range(&mut self, at: Address, len: u64, write: bool) -> Result<Range<usize>, End> {
        let range =
            self.memory.range(self.address(at), len, write).map_err(|why| self.undefined(why))?;
        self.charge_memory(len);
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
            Inst::ShowsStack(result, ref blocks) => {
                let own = &self.memory.stack()[self.frame().blocks..];
                let is_passed = |number| blocks.iter().any(|&reg| self.word(reg) == number);
                self.set(result, [own.iter().any(|it| it.is_shown || is_passed(it.number)).into()]);
            }
            Inst::RunsOut(result) => {
                let choice = self.may_run_out.then(|| self.choices.next(Sort::BOOL, false));
                let fails = choice.and_then(|it| it.bits()).is_some_and(|it| !it.is_zero());
                self.has_run_out |= fails;
                self.progress += u64::from(self.may_run_out);
                self.set(result, [fails.into()]);
            }
            Inst::Claim(ref claim) if self.word(claim.when) != 0 => self.claim(&claim.what),
            Inst::Claim(_) | Inst::Exclusion(_) => {}
            Inst::Compare(ref it) => {
                let words = self.comparable(it.operands.map(|at| self.address(at)), it.is_equality);
                it.results.into_iter().zip(words).for_each(|(reg, word)| self.set(reg, [word]));
            }
            Inst::Undef(flag) => {
                self.saw_undef = true;
                self.set(flag, [1]);
            }
            Inst::UndefinedIf(_, why) => return Err(self.undefined(why)),
            Inst::InexactIf(_, why) => self.doubt = self.doubt.or(Some(why)),
            Inst::Allocate { block, size, align, storage } => {
                let number = self.make_block(self.word(size), align, storage)?;
                self.set(block, [number]);
            }
            Inst::HoldsValue(_) => {}
            Inst::Variadics(block) => {
                let number = self.variadic_arguments()?;
                self.set(block, [number]);
            }
            Inst::Lifetime(change, at) => self.change_lifetime(change, self.address(at))?,
            Inst::AddressOf(result, at) => {
                let address = self.address_of(self.address(at));
                self.memory
                    .block_mut(self.word(at.block))
                    .into_iter()
                    .for_each(|it| it.is_shown = true);
                self.set(result, [address]);
            }
            Inst::PointerAt(result, address) => {
                let at = self.pointer_at(self.word(address));
                self.set(result.block, [at.block]);
                self.set(result.offset, [at.offset]);
            }
            Inst::Extent(results, block) => {
                let extent = self.extent(self.word(block)).parts();
                results.parts().into_iter().zip(extent).for_each(|(reg, it)| self.set(reg, [it]));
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
        // A process never backtracks, so it need not remember its choices.
        if sink.is_some() {
            self.choices.forget();
        }
    }

    fn mark(&mut self, mark: &Mark) {
        let operands = mark.operands.iter().map(|slot| self.datum(slot, true)).collect();
        self.footnotes.is_obscured |= mark.is_access;
        self.footnotes.opaque.extend(mark.opaque.iter().cloned());
        self.add_call(mark.key(), operands, mark.contract(self.frame().promises));
    }

    fn obscure(&mut self, value: Reg, is_poison: bool, by: Obscurity) {
        if let Obscurity::Library(name) = by {
            self.footnotes.opaque.insert(Opaque { name: name.to_owned(), value: String::new() });
        }
        let Obscurity::Permission(flag) = by else { return self.footnotes.is_obscured = true };
        let bits = match self.sort(value) {
            Sort::Float(format) => format.canonical(self.word(value)),
            _ => self.word(value),
        };
        self.charge(BYTES_PER_STEP * 20);
        self.footnotes.permissions.insert((flag, (!is_poison).then_some(bits)));
        self.footnotes.opaque.insert(Opaque { name: flag.to_owned(), value: String::new() });
    }

    /// Returns the scalar in `slot` as external code sees it.
    fn datum(&mut self, slot: &Slot, is_kept: bool) -> Datum {
        let words =
            slot.parts().flat_map(|reg| &self.words(reg)[..word_count(self.sort(reg)) as usize]);
        let words: smallvec::SmallVec<[u64; 4]> = words.copied().collect();
        self.decode(self.sort_of(slot), &mut words.into_iter(), is_kept)
    }

    fn sort_of(&self, slot: &Slot) -> Sort {
        slot.block.map_or(self.sort(slot.value), |_| Sort::Pointer)
    }

    fn add_call(&mut self, name: String, args: Vec<Datum>, contract: Contract) {
        if !contract.is_empty() {
            self.footnotes.contracts.insert(self.events.len(), contract);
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
            Expr::Fma(..) => unreachable!("a float fits a word"),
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
            Loaded::Punned(()) => self.doubt = Some(PUNNED),
            Loaded::Value(()) | Loaded::Poison => {}
        }
        self.set(slot.value, words);
        slot.block.into_iter().for_each(|reg| self.set(reg, [block]));
        self.set(slot.poison, [matches!(loaded, Loaded::Poison | Loaded::Undef).into()]);
        Ok(())
    }

    fn store(&mut self, slot: Slot, at: Address) -> Result<(), End> {
        let range = self.range(at, self.sort(slot.value).bytes(), true)?;
        self.store_from(self.frame(), slot, range);
        Ok(())
    }

    fn store_from(&mut self, frame: Frame<'_>, slot: Slot, range: Range<usize>) {
        let words = |reg| &self.stack[frame.base + frame.code.word(reg)..];
        match slot.block {
            _ if words(slot.poison)[0] != 0 => self.memory.fill(range, 0, memory::POISON),
            Some(block) => {
                let pointer = Address { block: words(block)[0], offset: words(slot.value)[0] };
                self.memory.store_pointer(range, pointer)
            }
            None => self.memory.store_integer(
                range,
                frame.body.sort(slot.value).width(),
                words(slot.value),
            ),
        }
    }

    /// Copies the variadic arguments from the caller's registers into a new block, and returns the
    /// block's number.
    fn variadic_arguments(&mut self) -> Result<u64, End> {
        self.doubt = Some(VARIADIC_ARGUMENTS);
        let (callee, caller) = (self.frame(), self.frames[self.frames.len().saturating_sub(2)]);
        let args = match caller.code.origin(caller.body, caller.next - 1).0 {
            Origin::Inst(Inst::Call(call)) => &call.args[..],
            _ => &[],
        };
        let mut named = callee.body.blocks[0].params.iter();
        let extra: Vec<_> =
            args.iter().skip_while(|slot| slot.parts().all(|_| named.next().is_some())).collect();
        let bytes = |slot: &Slot| caller.body.sort(slot.value).bytes();
        let size = extra.iter().map(|slot| bytes(slot).next_multiple_of(8)).sum();
        let block = self.make_block(size, 8, Storage::Stack)?;
        let mut start = self.memory.whole(block).start;
        for slot in extra {
            self.store_from(caller, *slot, start..start + bytes(slot) as usize);
            start += bytes(slot).next_multiple_of(8) as usize;
        }
        Ok(block)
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
            Text::Formatted(ref how, word) => (how.render)(&how.name, self.word(word)).into(),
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
        // Collected output uses memory, so charge for it to let the step limit bound it.
        self.charge(bytes.len() as u64 * BYTES_PER_STEP);
        match self.events.last_mut() {
            Some(Event::Write(to, earlier)) if *to == stream => earlier.extend(bytes),
            _ if bytes.is_empty() => {}
            _ => self.events.push(Event::Write(stream, bytes)),
        }
        Ok(())
    }

    /// Calls the unknown function `callee`. If that is `None`, the function pointer points into one
    /// of the caller's buffers.
    pub(super) fn call_unknown(
        &mut self,
        call: &Call,
        callee: Option<&Function>,
        sink: &Sink<'_, '_>,
    ) -> Result<(), End> {
        let (program, block) = (self.routine.program(), self.word(call.callee.block));
        let name = match (program.symbol_at(block), self.buffer(block)) {
            (Some(id), _) => program.symbol(id).name.clone(),
            (_, Some(crate::Base::Symbol(name))) => name.to_string(),
            (_, base) => base.map(|it| it.to_string()).unwrap_or_default(),
        };
        if sink.is_some() {
            let why = format!("@{} is called, but has no body", name.escape_debug());
            return Err(End::Unsupported(self.stop(why)));
        }
        if callee.is_some_and(|it| it.has_conditions) && !call.is_direct {
            self.doubt = Some(crate::routine::INDIRECT_CALL);
        }
        let own = call.promised(callee, self.frame().promises);
        let is_kept = |index| {
            !own.argument(index).contains(Promises::NO_CAPTURE | Promises::NO_RETURN_ARGUMENT)
        };
        let args =
            call.args.iter().enumerate().map(|(at, slot)| self.datum(slot, is_kept(at))).collect();
        let slots = call.args.iter().enumerate().filter(|it| self.word(it.1.poison) == 0);
        let pointers: Vec<_> =
            slots.filter_map(|(at, it)| Some((at, self.word(it.block?)))).collect();
        if self.is_checking {
            let seen = self.view(&Vec::from_iter(pointers.iter().map(|it| it.1)), false);
            self.footnotes.note_call(self.events.len(), &name, &own, seen);
            // A returned pointer is only tried as null, so the run does not cover all cases.
            self.footnotes.is_obscured |= call.results.iter().any(|it| it.block.is_some());
            self.let_callee_act(&own, &pointers);
        }
        self.add_call(name, args, own.and(&call.owed));
        let declared = callee.into_iter().flat_map(|it| &it.results);
        let noundef = declared
            .flat_map(|it| std::iter::repeat_n(it.noundef, it.shape.scalar_count() as usize));
        for (slot, noundef) in call.results.iter().zip(noundef.chain(std::iter::repeat(false))) {
            let sort = self.sort_of(slot);
            let answer = self.answers.next(sort, !noundef);
            self.set(slot.value, words_of(&answer.bits().unwrap_or(Int::zero(sort.width()))));
            slot.block.into_iter().for_each(|block| self.set(block, [0]));
            if let (Datum::Pointer(base, offset), Some(block)) = (&answer, slot.block) {
                if !self.is_loose(base) {
                    self.doubt = Some(
                        "an unknown function returns a pointer to memory that has not escaped",
                    );
                }
                self.note_if_private(base);
                self.set(slot.value, [*offset]);
                self.set(block, [self.block_of(base)]);
            }
            self.set(slot.poison, [(answer == Datum::Poison).into()]);
        }
        Ok(())
    }

    /// Returns how the run ends at a terminator that is not a jump or a return.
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
