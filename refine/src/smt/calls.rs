//! Encodes calls, and the memory that unknown code can read and write.

use std::collections::BTreeMap;
use std::rc::Rc;

use pebble_ir::meaning::code::{
    Address, Call, Contract, Function, Slot, Storage, SymbolId, SymbolKind,
};
use pebble_ir::meaning::{Promises, Sort};

use super::behavior::{Event, EventKind};
use super::execute::{Arrival, Executor, Frame, State, TooLarge};
use super::history::{Entry, History, Reach};
use super::locals::Local;
use super::memory::{Home, Target};
use super::terms::{FALSE, Field, TRUE, Term};
use super::world::World;

/// The maximum depth of inlined calls. Each level uses some of the host's stack.
const DEEPEST_CALLS: usize = 200;

/// The memory that is externally visible at an event.
#[derive(PartialEq, Eq)]
pub(super) struct Sight {
    outside: History,
    lives: History,
    reach: Reach,
    /// The run's own blocks by number, each with its size and the condition that it is visible.
    locals: BTreeMap<u64, (Local, Term, Term)>,
}

impl Sight {
    /// Returns the condition that the target's memory `other` does not refine this memory, at the
    /// byte that `World::probe` selects.
    pub fn is_spoiled_by(&self, other: &Sight, world: &World<'_>) -> Term {
        let (terms, histories, at) = (world.terms, &world.histories, world.probed());
        let differs = |at: Address<Term>, [ours, theirs]: [History; 2], size| match ours == theirs {
            true => FALSE,
            false => {
                let [ours, theirs] = [ours, theirs].map(|it| histories.read(terms, it, at));
                terms.and_not(terms.ult(at.offset, size), ours.allows(terms, theirs))
            }
        };
        let [is_live, stays] = [self, other].map(|it| histories.is_live(terms, it.lives, at.block));
        let is_spoiled = differs(at, [self.outside, other.outside], world.size(at.block));
        let outside = terms.or(terms.and_not(is_live, stays), terms.and(is_live, is_spoiled));
        let pairs = self
            .locals
            .iter()
            .filter_map(|(number, ours)| Some((*number, ours, other.locals.get(number)?)));
        let locals =
            pairs.map(|(number, (ours, size, is_seen), (theirs, their_size, is_shown))| {
                let at = Address { block: terms.word(number), ..at };
                let is_spoiled = terms.any([
                    terms.not(theirs.is_live),
                    terms.not(terms.eq(*size, *their_size)),
                    terms.and_not(theirs.is_suspended, ours.is_suspended),
                    differs(at, [ours.contents, theirs.contents], *size),
                ]);
                terms.all([*is_seen, *is_shown, ours.is_live, is_spoiled])
            });
        terms.or(terms.and(self.reach.has(terms, at.block), outside), terms.any(locals))
    }
}

/// A set of external blocks and of the run's own blocks. The latter are keyed by index.
#[derive(Clone)]
pub(super) struct Blocks {
    pub outside: Reach,
    pub locals: BTreeMap<usize, Term>,
}

impl Blocks {
    pub fn none() -> Blocks {
        Blocks { outside: Reach::all(FALSE), locals: BTreeMap::new() }
    }
}

impl<'a> Executor<'a> {
    pub fn call(&mut self, frame: &mut Frame<'a>, call: &Call) -> Result<(), TooLarge> {
        let (terms, callee) = (self.terms, frame.address(call.callee));
        let is_null = terms.eq(callee.block, terms.word(0));
        self.undefined_if(
            &frame.state,
            terms.or(is_null, terms.not(terms.eq(callee.offset, terms.word(0)))),
        );
        let arguments: Vec<_> = call.args.iter().map(|&slot| frame.slot(slot)).collect();
        let sort = |slot: &Slot| slot.block.map_or(frame.sort(slot.value), |_| Sort::Pointer);
        let results: Vec<Sort> = call.results.iter().map(sort).collect();
        let mut returned = None;
        for Target { when, block, home } in self.targets(callee.block) {
            let mut state = self.narrowed(&frame.state, when)?;
            let id = terms.known(block).and_then(|it| self.symbol_at(it));
            let arrival = match id.map(|id| (id, &self.program.symbol(id).kind)) {
                Some((id, SymbolKind::Function(function))) if call.fits(frame.body, function) => {
                    self.enter((id, function), state, call, (&arguments, &results))?
                }
                None if home == Home::Outside => {
                    let own = call.promised(None, self.promises);
                    let kind = EventKind::Call(call.convention.unwrap_or(0));
                    let values = self.call_unknown(
                        &mut state,
                        (kind, block),
                        (own, &call.owed),
                        (&arguments, &results),
                    )?;
                    Some((state, values.into_iter().flat_map(Slot::parts).collect()))
                }
                Some((_, SymbolKind::Unsupported(why))) => {
                    self.unmodelled_if(&state, TRUE, why);
                    None
                }
                _ => {
                    self.undefined_if(&state, TRUE);
                    None
                }
            };
            arrival
                .into_iter()
                .try_for_each(|(state, values)| self.join(&mut returned, state, values))?;
        }
        let Some((state, values)) = returned else {
            frame.state.reached = FALSE;
            return Ok(());
        };
        frame.state = state;
        let registers = call.results.iter().flat_map(|slot| slot.parts());
        registers.zip(values).for_each(|(reg, value)| frame.set(reg, value));
        Ok(())
    }

    /// Calls a function whose signature matches the call.
    fn enter(
        &mut self,
        (id, function): (SymbolId, &'a Function),
        mut state: State,
        call: &Call,
        (arguments, results): (&[Slot<Term>], &[Sort]),
    ) -> Result<Arrival, TooLarge> {
        let (symbol, number) = (self.program.symbol(id), self.number_of(id));
        let (kind, block) = (EventKind::Call(function.convention), self.terms.word(number));
        let Some(body) = function.body.as_ref().filter(|_| !symbol.linking.is_replaceable) else {
            if function.has_conditions && !call.is_direct {
                self.unmodelled_if(&state, TRUE, crate::routine::INDIRECT_CALL);
            }
            let own = call.promised(Some(function), self.promises);
            let values = self.call_unknown(
                &mut state,
                (kind, block),
                (own, &call.owed),
                (arguments, results),
            )?;
            let noundef = function
                .results
                .iter()
                .flat_map(|it| (0..it.shape.scalar_count()).map(|_| it.noundef));
            for (value, _) in values.iter().zip(noundef).filter(|it| it.1) {
                self.undefined_if(&state, value.poison);
            }
            return Ok(Some((state, values.into_iter().flat_map(Slot::parts).collect())));
        };
        call.unkept(symbol)
            .into_iter()
            .for_each(|what| self.claim(&state, TRUE, &what, Vec::new()));
        let recursion = self.calls.iter().filter(|&&caller| caller == id).count();
        if recursion > 0 && function.contract.whole.contains(Promises::NO_RECURSE) {
            self.undefined_if(&state, TRUE);
        } else if self.is_summarized(number) {
            // The two callees are proved to agree separately, so nothing else is assumed about
            // them.
            let whole =
                (self.promises | call.contract.whole) & (Promises::INHERITED | Promises::PROGRESS);
            let owed = Contract { whole, arguments: Vec::new() };
            let values = self.call_unknown(
                &mut state,
                (kind, block),
                (Contract::default(), &owed),
                (arguments, results),
            )?;
            return Ok(Some((state, values.into_iter().flat_map(Slot::parts).collect())));
        } else if recursion > self.unroll as usize {
            self.cut_off(&state);
        } else if self.calls.len() == DEEPEST_CALLS {
            self.unmodelled_if(&state, TRUE, "calls nest too deeply for the solver");
        } else {
            let outer = self.promises;
            self.promises =
                (outer & Promises::INHERITED) | function.contract.whole | call.contract.whole;
            let returned =
                self.run(id, body, state, arguments.iter().flat_map(|slot| slot.parts()).collect());
            self.promises = outer;
            return returned;
        }
        Ok(None)
    }

    /// Calls an unknown function. Both sides get the same results and the same memory from calls at
    /// the same position among their events. Nothing more can be assumed of a function with state.
    fn call_unknown(
        &mut self,
        state: &mut State,
        (kind, callee): (EventKind, Term),
        (own, owed): (Contract, &Contract),
        (arguments, results): (&[Slot<Term>], &[Sort]),
    ) -> Result<Vec<Slot<Term>>, TooLarge> {
        let (terms, counts) = (self.terms, state.event_counts.clone());
        self.behavior.calls.push((state.reached, self.version(state)));
        let callee = Slot { value: callee, block: None, poison: FALSE };
        let operands = arguments.iter().copied().chain([callee]).collect();
        self.hand_over(
            state,
            Event { contract: own.and(owed), ..Event::new(kind, operands) },
            &own,
        )?;
        let escapes = self.escapes(state);
        let result = |(index, &sort): (usize, &Sort)| {
            let each = counts.iter().map(|(&position, &is_position)| {
                let answer = self.world.answer(position, index, sort).among(terms, &escapes);
                self.behavior.answers.push((terms.and(state.reached, is_position), answer));
                (is_position, answer.slot)
            });
            each.reduce(|(_, other), (is_it, own)| (TRUE, terms.select_slot(is_it, own, other)))
                .map(|it| it.1)
        };
        Ok(results.iter().enumerate().filter_map(result).collect())
    }

    /// Emits `event`, at which unknown code may access memory in any way that the contract `own`
    /// allows.
    pub fn hand_over(
        &mut self,
        state: &mut State,
        mut event: Event,
        own: &Contract,
    ) -> Result<(), TooLarge> {
        let pointers: Vec<_> = (0..)
            .zip(&event.operands)
            .filter_map(|(at, it)| Some((own.argument(at), it.block?)))
            .collect();
        for &(promises, block) in &pointers {
            match promises.contains(Promises::NO_CAPTURE | Promises::NO_RETURN_ARGUMENT) {
                true => self.lend(state, block),
                false => self.let_escape(state, block, TRUE),
            }
        }
        let whole = own.implied();
        let reach = |this: &Self, of_argument: &dyn Fn(Promises) -> bool, takes_all: bool| {
            let mut blocks = this.loose(state, takes_all);
            let passed =
                pointers.iter().filter(|it| of_argument(it.0)).flat_map(|it| this.targets(it.1));
            passed.for_each(|target| this.include(&mut blocks, target));
            blocks
        };
        let no_write = Promises::NO_WRITE_OTHER | Promises::NO_WRITE_ERRNO;
        // If the callee unwinds, the code that catches the exception can see all of memory.
        let no_sight =
            no_write | Promises::NO_READ_OTHER | Promises::NO_READ_ERRNO | Promises::NO_UNWIND;
        let seen = reach(self, &|it| !it.contains(Promises::NO_ACCESS), !whole.contains(no_sight));
        let written =
            reach(self, &|it| !it.contains(Promises::NO_WRITE_ARGUMENT), !whole.contains(no_write));
        let keeps = Promises::NO_FREE | Promises::NO_WRITE_ARGUMENT;
        let freed = reach(
            self,
            &|it| !it.intersects(keeps),
            !whole.intersects(Promises::NO_FREE | Promises::NO_WRITE_OTHER),
        );
        event.sight = Some(self.sight(state, &seen));
        self.havoc(state, &written, &freed);
        self.emit(state, TRUE, &event)
    }

    /// Lets unknown code use a pointer into `block` during one call. It may keep any pointers that
    /// it finds in the block.
    fn lend(&mut self, state: &mut State, block: Term) {
        for target in self.targets(block) {
            match target.home {
                Home::Local(index) => self.lend_local(state, index, target.when),
                _ => self.show_constant(state, target, target.when),
            }
        }
    }

    pub fn lend_local(&mut self, state: &mut State, index: usize, when: Term) {
        self.expose(state, index, when);
        self.escape_all(state, self.behavior.blocks[index].holds.iter().copied().collect(), when);
    }

    /// Returns all blocks that unknown code may have pointers to if `takes_all`, and otherwise
    /// none.
    pub fn loose(&self, state: &State, takes_all: bool) -> Blocks {
        let locals = state.memory.locals.iter().filter(|it| takes_all && it.1.has_escaped != FALSE);
        let locals = locals.map(|(&index, it)| (index, it.has_escaped)).collect();
        Blocks { outside: Reach::all(if takes_all { TRUE } else { FALSE }), locals }
    }

    fn include(&self, blocks: &mut Blocks, target: Target) {
        match target.home {
            Home::Local(index) => {
                let known = blocks.locals.entry(index).or_insert(FALSE);
                *known = self.terms.or(*known, target.when);
            }
            Home::Outside | Home::Symbol(super::world::SharedKind::Variable)
                if blocks.outside.all != TRUE =>
            {
                blocks.outside.blocks.push(self.terms.select(
                    target.when,
                    target.block,
                    self.terms.word(0),
                ))
            }
            _ => {}
        }
    }

    pub fn sight(&self, state: &State, blocks: &Blocks) -> Rc<Sight> {
        let (memory, own) = (&state.memory, &self.behavior);
        let local = |(&index, &is_seen): (&usize, &Term)| {
            Some((
                own.number(index),
                (*memory.locals.get(&index)?, own.blocks[index].size, is_seen),
            ))
        };
        let locals = blocks.locals.iter().filter_map(local).collect();
        Rc::new(Sight {
            outside: memory.outside,
            lives: memory.lives,
            reach: blocks.outside.clone(),
            locals,
        })
    }

    /// Returns the memory version for the next event. It is nonzero and the same on both sides.
    fn version(&self, state: &State) -> Term {
        let each = state
            .event_counts
            .iter()
            .map(|(&count, &is_it)| (is_it, self.terms.word(count as u64 + 1)));
        let pick = |(_, other), (is_it, own)| (TRUE, self.terms.select(is_it, own, other));
        each.reduce(pick).map_or(self.terms.word(1), |it| it.1)
    }

    /// Lets the next event write anything to the `written` blocks, and free any of the `freed`
    /// blocks.
    pub fn havoc(&mut self, state: &mut State, written: &Blocks, freed: &Blocks) {
        let (terms, version, escapes) = (self.terms, self.version(state), self.escapes(state));
        let havoc = |before, reach, escapes| {
            self.world.histories.add(Entry::Havoc { before, version, reach, escapes })
        };
        let memory = &mut state.memory;
        memory.outside = havoc(memory.outside, written.outside.clone(), escapes.clone());
        memory.lives = havoc(memory.lives, freed.outside.clone(), Vec::new());
        for (&index, local) in &mut memory.locals {
            if let Some(&when) = written.locals.get(&index) {
                let when = terms.and_not(when, local.is_suspended);
                self.note_change(index, None);
                local.contents = havoc(local.contents, Reach::all(when), escapes.clone());
            }
            if let (Some(&when), Storage::Heap) =
                (freed.locals.get(&index), self.behavior.blocks[index].storage)
            {
                let place = [version, terms.word(self.behavior.number(index)), terms.word(0)];
                local.is_live = terms
                    .and_not(local.is_live, terms.and(when, terms.given(Field::IsFreed, place)));
            }
        }
    }
}
