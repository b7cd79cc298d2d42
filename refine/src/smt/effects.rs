//! Encodes observable effects: output, ops that are not modelled, and traps, aborts and exits.

use std::collections::BTreeMap;

use pebble_ir::meaning::code::{Address, Contract, Mark, Obscurity, Opaque, Slot, Text, Trap};
use pebble_ir::meaning::{Promises, Sort, Stream};

use super::behavior::{Event, EventKind, Occurrence};
use super::execute::{Executor, Frame, State, TooLarge};
use super::floats::Float;
use super::terms::{FALSE, Node, TRUE, Term};

/// Text longer than this is one event, instead of one event per byte.
const LONGEST_TEXT: u64 = 1 << 16;

/// The values of [`Ending::way`](super::behavior::Ending::way) besides a return's 0.
#[derive(Clone, Copy)]
pub(super) enum Way {
    Trap = 1,
    Abort,
    Exit,
    Iteration,
}

impl Executor<'_> {
    /// Adds `event` to the runs in which `condition` holds.
    pub fn emit(
        &mut self,
        state: &mut State,
        condition: Term,
        event: &Event,
    ) -> Result<(), TooLarge> {
        let (terms, mut counts) = (self.terms, BTreeMap::new());
        self.spend(state.event_counts.len())?;
        let is_over = self.is_over();
        for (&count, &is_count) in &state.event_counts {
            let happens = terms.and(is_count, condition);
            for (count, holds) in
                [(count, terms.and_not(is_count, condition)), (count + 1, happens)]
            {
                if holds != FALSE {
                    let known = counts.entry(count).or_insert(FALSE);
                    *known = terms.or(*known, holds);
                }
            }
            let events = &mut self.behavior.events;
            events.resize(events.len().max(count + 1), Vec::new());
            let happens = terms.and(state.reached, happens);
            let happens_in_time = terms.and_not(happens, is_over);
            match events[count].iter_mut().find(|known| known.event == *event) {
                Some(known) => {
                    known.happens = terms.or(known.happens, happens);
                    known.happens_in_time = terms.or(known.happens_in_time, happens_in_time);
                }
                None => events[count].push(Occurrence {
                    event: event.clone(),
                    happens,
                    happens_in_time,
                }),
            }
            let rivals = events[count].len();
            self.spend(rivals)?;
        }
        state.event_counts = counts;
        Ok(())
    }

    fn emit_value(
        &mut self,
        state: &mut State,
        condition: Term,
        kind: EventKind,
        value: Term,
    ) -> Result<(), TooLarge> {
        let operands = vec![Slot { value, block: None, poison: FALSE }];
        self.emit(state, condition, &Event::new(kind, operands))
    }

    pub fn write(
        &mut self,
        frame: &mut Frame<'_>,
        stream: Stream,
        text: &Text,
    ) -> Result<(), TooLarge> {
        let terms = self.terms;
        let spelled = |condition, bytes: &[u8]| -> Vec<(Term, Term)> {
            bytes.iter().map(|&byte| (condition, terms.int(8, byte.into()))).collect()
        };
        let bytes = match *text {
            Text::Literal(ref bytes) => spelled(TRUE, bytes),
            Text::Byte(byte) => vec![(TRUE, frame.get(byte))],
            Text::Decimal(number)
                if self.world.spells_numbers
                    && let Some(known) = terms.known(frame.get(number)) =>
            {
                spelled(TRUE, (known as i64).to_string().as_bytes())
            }
            Text::Decimal(number) | Text::Float(number) => {
                let number = terms.number(frame.get(number));
                return self.emit_value(&mut frame.state, TRUE, EventKind::Number(stream), number);
            }
            Text::Formatted(ref how, word) => match terms.known(frame.get(word)) {
                Some(known) if self.world.spells_numbers => {
                    spelled(TRUE, &(how.render)(&how.name, known))
                }
                _ => {
                    let (kind, word) =
                        (EventKind::Formatted(stream, how.name.clone()), frame.get(word));
                    return self.emit_value(&mut frame.state, TRUE, kind, word);
                }
            },
            Text::Memory(at, len) => {
                let (at, len) = (frame.address(at), frame.get(len));
                match self.printed(&frame.state, at, len) {
                    Some(bytes) => bytes,
                    None => return self.write_whole(&mut frame.state, stream, at, Some(len)),
                }
            }
            Text::CString(at) => {
                let at = frame.address(at);
                match self.c_strings(&frame.state, at) {
                    Some(all) => {
                        all.iter().flat_map(|(when, bytes)| spelled(*when, bytes)).collect()
                    }
                    None => return self.write_whole(&mut frame.state, stream, at, None),
                }
            }
        };
        bytes.into_iter().try_for_each(|(condition, byte)| {
            self.emit_value(&mut frame.state, condition, EventKind::Byte(stream), byte)
        })
    }

    pub fn mark(&mut self, frame: &mut Frame<'_>, mark: &Mark) -> Result<(), TooLarge> {
        let operands = mark.operands.iter().map(|&slot| frame.slot(slot)).collect();
        let event = Event {
            contract: mark.contract(self.promises),
            ..Event::new(EventKind::Mark(mark.key()), operands)
        };
        self.odd_if(&frame.state, TRUE);
        match mark.is_access {
            true => self.hand_over(&mut frame.state, event, &Contract::default()),
            false => self.emit(&mut frame.state, TRUE, &event),
        }
    }

    /// Returns a term for the obscured `value` that keeps only what a check may assume about it.
    pub fn obscure(&self, state: &State, value: Term, by: Obscurity) -> Term {
        let (terms, sort) = (self.terms, self.terms.sort(value));
        match by {
            // The value is already an application of an uninterpreted function.
            Obscurity::Library(_) => value,
            Obscurity::Permission(flag) if !self.world.permissions.contains(&flag) => value,
            Obscurity::Permission(flag) => {
                let number = terms.intern(Node::Unknown(flag, terms.number(value)), sort);
                let Sort::Float(_) = sort else { return number };
                terms.float(Float { number, is_exact: false, ..terms.parts(value) })
            }
            // Invert the index, to avoid the results of an unknown call at the same position.
            Obscurity::Unknown(number) => {
                state.event_counts.iter().fold(value, |other, (&position, &is_position)| {
                    let answer = self.world.answer(position, !(number as usize), sort);
                    terms.select(is_position, answer.slot.value, other)
                })
            }
        }
    }

    /// Records a promise that is not modelled. The target may make only the promises that the
    /// source makes.
    pub fn claim(&mut self, state: &State, when: Term, what: &Opaque, operands: Vec<Term>) {
        let terms = self.terms;
        self.odd_if(state, when);
        let Some(source) = self.source else {
            let made = (terms.and(state.reached, when), operands);
            return self.behavior.claims.entry(what.clone()).or_default().push(made);
        };
        let sorts = |all: &[Term]| Vec::from_iter(all.iter().map(|&it| terms.sort(it)));
        let alike = source
            .claims
            .get(what)
            .into_iter()
            .flatten()
            .filter(|it| sorts(&it.1) == sorts(&operands));
        let same = alike.map(|(made, theirs)| {
            terms.and(*made, terms.all(operands.iter().zip(theirs).map(|(&a, &b)| terms.eq(a, b))))
        });
        let same: Vec<Term> = same.collect();
        if !same.contains(&terms.and(state.reached, when)) {
            let why =
                format!("the target adds '{}', which is not modelled", what.name.escape_debug());
            self.unmodelled_if(state, terms.and_not(when, terms.any(same)), &why);
        }
    }

    /// Returns the bytes that printing `len` bytes at `at` may write, each with the condition that
    /// it is written. Returns `None` if there may be too many.
    fn printed(
        &mut self,
        state: &State,
        at: Address<Term>,
        len: Term,
    ) -> Option<Vec<(Term, Term)>> {
        let (terms, places) = (self.terms, self.locate(state, at, len));
        let sizes = places.iter().map(|it| terms.known(self.bounds(state, it.0).0));
        let largest =
            sizes.collect::<Option<Vec<_>>>().map(|all| all.into_iter().max().unwrap_or(0));
        let longest = terms.cases(len).and_then(|all| all.into_iter().map(|it| it.1).max());
        let count = largest.into_iter().chain(longest).min().filter(|&it| it <= LONGEST_TEXT)?;
        let printed = (0..).zip(self.bytes(&places, at.offset, count)).map(|(index, byte)| {
            let within = terms.ult(terms.word(index), len);
            let is_odd = terms.and_not(within, terms.or(byte.is_plain(terms), byte.poison));
            self.unmodelled_if(state, is_odd, "printed memory does not hold plain bytes");
            self.undefined_if(state, terms.and(within, byte.poison));
            (within, byte.value)
        });
        Some(printed.collect())
    }

    /// The C strings that may be at `at`, with their conditions, if all are known.
    fn c_strings(&mut self, state: &State, at: Address<Term>) -> Option<Vec<(Term, Vec<u8>)>> {
        let (terms, mut strings) = (self.terms, Vec::new());
        let (places, offsets) = (self.locate(state, at, terms.word(1)), terms.cases(at.offset)?);
        for (place, (is_offset, offset)) in
            places.iter().flat_map(|it| offsets.iter().map(move |&at| (it, at)))
        {
            let size = terms.known(self.bounds(state, place.0).0)?;
            let mut text = Vec::new();
            for offset in (offset..).take_while(|_| offset < size) {
                let byte = self.byte(&[*place], terms.word(offset));
                let is_plain = offset < size.min(LONGEST_TEXT)
                    && byte.poison == FALSE
                    && byte.is_plain(terms) == TRUE;
                match terms.known(byte.value).filter(|_| is_plain)? {
                    0 => break,
                    value => text.push(value as u8),
                }
            }
            strings.push((terms.and(place.0.when, is_offset), text));
        }
        Some(strings)
    }

    /// Prints text of any length as one event, at which the memory that holds it is compared.
    fn write_whole(
        &mut self,
        state: &mut State,
        stream: Stream,
        at: Address<Term>,
        len: Option<Term>,
    ) -> Result<(), TooLarge> {
        let plain = |value, block| Slot { value, block, poison: FALSE };
        let operands =
            [plain(at.offset, Some(at.block))].into_iter().chain(len.map(|it| plain(it, None)));
        let no_read = Promises::NO_READ - Promises::NO_READ_ARGUMENT;
        let whole = Promises::NO_WRITE | no_read | Promises::NO_ESCAPE | Promises::NO_UNWIND;
        let event = Event::new(EventKind::Text(stream), operands.collect());
        self.hand_over(state, event, &Contract { whole, arguments: Vec::new() })
    }

    pub fn trap(&mut self, frame: &Frame<'_>, trap: &Trap) {
        let terms = self.terms;
        let mut number = |at| {
            let strings = self.c_strings(&frame.state, frame.address(at)).unwrap_or_else(|| {
                self.unmodelled_if(&frame.state, TRUE, "the text of a trap is not a constant");
                Vec::new()
            });
            let numbered =
                strings.iter().map(|(is, text)| (*is, terms.word(self.world.number(text))));
            let chosen =
                numbered.reduce(|(_, rest), (is, this)| (TRUE, terms.select(is, this, rest)));
            chosen.map_or(terms.word(0), |(_, number)| number)
        };
        let (kind, file) = (number(trap.kind), number(trap.file));
        let [line, column] = [trap.line, trap.column].map(|reg| terms.widen(frame.get(reg), 64));
        self.end(&frame.state, Way::Trap, kind, [file, line, column]);
    }

    pub fn abort(&mut self, state: &State) {
        let zero = self.terms.word(0);
        self.end(state, Way::Abort, zero, [zero; 3]);
    }

    pub fn exit(&mut self, state: &State, status: Term) {
        // Exit handlers can observe memory too.
        self.behavior.sights.push((state.reached, self.sight(state, &self.loose(state, true))));
        self.end(state, Way::Exit, self.terms.widen(status, 64), [self.terms.word(0); 3]);
    }

    pub fn end(&mut self, state: &State, way: Way, code: Term, position: [Term; 3]) {
        if self.promises.contains(Promises::RETURNS) && !matches!(way, Way::Iteration) {
            return self.undefined_if(state, TRUE);
        }
        let (terms, ending) = (self.terms, &mut self.behavior.ending);
        let set = |old: &mut Term, new| *old = terms.select(state.reached, new, *old);
        set(&mut ending.way, terms.word(way as u64));
        set(&mut ending.code, code);
        ending.position.iter_mut().zip(position).for_each(|(old, new)| set(old, new));
    }
}
