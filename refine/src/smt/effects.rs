//! What a run shows: output, calls of unknown functions, and ends other than a return.

use std::collections::BTreeMap;

use pebble_ir::meaning::code::{Mark, Obscurity, Slot, SymbolId, Text, Trap};
use pebble_ir::meaning::{Promises, Sort, Stream};

use super::behavior::{Event, EventKind, Occurrence};
use super::execute::{Executor, Frame, State, TooLarge};
use super::floats::Float;
use super::terms::{FALSE, Node, TRUE, Term};

/// The values of [`Ending::way`](super::behavior::Ending::way) besides a return's 0.
#[derive(Clone, Copy)]
enum Way {
    Trap = 1,
    Abort,
    Exit,
}

impl Executor<'_> {
    /// Adds `event` to the runs in which `condition` holds.
    fn emit(&mut self, state: &mut State, condition: Term, event: &Event) -> Result<(), TooLarge> {
        let (terms, mut counts) = (self.terms, BTreeMap::new());
        self.spend(state.event_counts.len())?;
        let is_over = terms.or(self.behavior.undefined, self.lost);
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
        self.emit(state, condition, &Event { kind, operands, promises: Promises::empty() })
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
                if self.spells_numbers
                    && let Some(known) = terms.known(frame.get(number)) =>
            {
                spelled(TRUE, (known as i64).to_string().as_bytes())
            }
            Text::Decimal(number) | Text::Float(number) => {
                let number = terms.number(frame.get(number));
                return self.emit_value(&mut frame.state, TRUE, EventKind::Number(stream), number);
            }
            Text::Formatted(ref how, word) => match terms.known(frame.get(word)) {
                Some(known) if self.spells_numbers => {
                    spelled(TRUE, &(how.render)(&how.name, known))
                }
                _ => {
                    let (kind, word) =
                        (EventKind::Formatted(stream, how.name.clone()), frame.get(word));
                    return self.emit_value(&mut frame.state, TRUE, kind, word);
                }
            },
            Text::Memory(at, len) => self.bytes(&frame.state, frame.address(at), frame.get(len))?,
            Text::CString(at) => {
                let strings = self.c_strings(&frame.state, frame.address(at))?;
                strings.iter().flat_map(|(condition, bytes)| spelled(*condition, bytes)).collect()
            }
        };
        bytes.into_iter().try_for_each(|(condition, byte)| {
            self.emit_value(&mut frame.state, condition, EventKind::Byte(stream), byte)
        })
    }

    pub fn mark(&mut self, frame: &mut Frame<'_>, mark: &Mark) -> Result<(), TooLarge> {
        let operands = mark.operands.iter().map(|&slot| frame.slot(slot)).collect();
        let event =
            Event { kind: EventKind::Call(mark.key()), operands, promises: Promises::empty() };
        self.emit(&mut frame.state, TRUE, &event)
    }

    /// What a check may assume of `value`.
    pub fn obscure(&self, state: &State, value: Term, by: Obscurity) -> Term {
        let (terms, sort) = (self.terms, self.terms.sort(value));
        match by {
            // It is an unknown function already.
            Obscurity::Library(_) => value,
            Obscurity::Permission(flag) if !self.world.permissions.contains(&flag) => value,
            Obscurity::Permission(flag) => {
                let number = terms.intern(Node::Unknown(flag, terms.number(value)), sort);
                let Sort::Float(_) = sort else { return number };
                terms.float(Float { number, is_exact: false, ..terms.parts(value) })
            }
            // The results of an unknown call at the same position are numbered from the other end.
            Obscurity::Unknown(number) => {
                state.event_counts.iter().fold(value, |other, (&position, &is_position)| {
                    let answer = self.world.answer(terms, position, !(number as usize), sort);
                    terms.select(is_position, answer.slot.value, other)
                })
            }
        }
    }

    /// Calls a function without a body. Both sides get the same results from the call at one
    /// position among their events, which is all that a function with state promises.
    pub fn call_unknown(
        &mut self,
        state: &mut State,
        callee: SymbolId,
        arguments: &[Slot<Term>],
        results: &[Sort],
    ) -> Result<Vec<Term>, TooLarge> {
        let (terms, name) = (self.terms, &self.program.symbol(callee).name);
        if arguments.iter().any(|slot| slot.block.is_some()) || results.contains(&Sort::Pointer) {
            let why =
                format!("the unknown function @{} takes or gives a pointer", name.escape_debug());
            self.unmodelled_if(state, TRUE, &why);
        }
        let declared = self.program.function(callee).into_iter().flat_map(|it| &it.results);
        let noundef = declared.flat_map(|it| (0..it.shape.scalar_count()).map(|_| it.noundef));
        let mut values = Vec::new();
        for (index, (&sort, noundef)) in results.iter().zip(noundef).enumerate() {
            let bits = if sort == Sort::Pointer { Sort::WORD } else { sort };
            let block = (sort == Sort::Pointer).then(|| terms.word(0));
            let mut result = Slot { value: self.zero(bits), block, poison: FALSE };
            for (&position, &is_position) in &state.event_counts {
                let answer = self.world.answer(terms, position, index, bits);
                self.behavior.answers.push((terms.and(state.reached, is_position), answer));
                result.value = terms.select(is_position, answer.slot.value, result.value);
                result.poison = terms.select(is_position, answer.slot.poison, result.poison);
            }
            if noundef {
                self.undefined_if(state, result.poison);
            }
            values.extend(result.parts());
        }
        let event = Event {
            kind: EventKind::Call(name.clone()),
            operands: arguments.to_vec(),
            promises: self.promises,
        };
        self.emit(state, TRUE, &event)?;
        Ok(values)
    }

    pub fn trap(&mut self, frame: &Frame<'_>, trap: &Trap) -> Result<(), TooLarge> {
        let terms = self.terms;
        let mut number = |at| {
            let strings = self.c_strings(&frame.state, frame.address(at))?;
            let numbered =
                strings.iter().map(|(is, text)| (*is, terms.word(self.world.number(text))));
            let chosen =
                numbered.reduce(|(_, rest), (is, this)| (TRUE, terms.select(is, this, rest)));
            Ok(chosen.map_or(terms.word(0), |(_, number)| number))
        };
        let (kind, file) = (number(trap.kind)?, number(trap.file)?);
        let [line, column] = [trap.line, trap.column].map(|reg| terms.widen(frame.get(reg), 64));
        self.end(&frame.state, Way::Trap, kind, [file, line, column]);
        Ok(())
    }

    pub fn abort(&mut self, state: &State) {
        let zero = self.terms.word(0);
        self.end(state, Way::Abort, zero, [zero; 3]);
    }

    pub fn exit(&mut self, state: &State, status: Term) {
        self.end(state, Way::Exit, self.terms.widen(status, 64), [self.terms.word(0); 3]);
    }

    fn end(&mut self, state: &State, way: Way, code: Term, position: [Term; 3]) {
        if self.promises.contains(Promises::RETURNS) {
            return self.undefined_if(state, TRUE);
        }
        let (terms, ending) = (self.terms, &mut self.behavior.ending);
        let set = |old: &mut Term, new| *old = terms.select(state.reached, new, *old);
        set(&mut ending.way, terms.word(way as u64));
        set(&mut ending.code, code);
        ending.position.iter_mut().zip(position).for_each(|(old, new)| set(old, new));
    }
}
