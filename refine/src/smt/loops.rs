//! Encodes a loop as a single iteration that starts from any state that a [`Plan`] allows.
//!
//! The start of an iteration is an event. So two sides with the same events enter their loops
//! together, iterate equally often, and either both terminate or both run forever.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use pebble_ir::Int;
use pebble_ir::meaning::code::{Address, Contract, Expr, Slot, Storage, UnaryOp};
use pebble_ir::meaning::{Promises, Sort};
use rustc_hash::FxHashMap;

use super::behavior::{Event, EventKind};
use super::bytes::{Byte, assemble};
use super::calls::Blocks;
use super::effects::Way;
use super::execute::{Arrival, Executor, Frame, State, TooLarge, Ways};
use super::history::{Entry, Reach, Written};
use super::memory::{Home, Memory, Target};
use super::plan::{Class, Cut, Field, Footprint, Guess, Member, Place, Plan, extended};
use super::schedule::Step;
use super::terms::{FALSE, TRUE, Term};
use super::world::Side;

type Carried = Vec<(Place, Slot<Term>)>;

/// If a loop writes more scalars than this in one block, the block is carried as a whole.
const MOST_CELLS: usize = 64;

/// A loop that is being run.
pub(super) struct Iteration {
    number: usize,
    /// Memory at the start of the iteration.
    memory: Memory,
}

impl<'a> Executor<'a> {
    /// Returns a number that identifies the current instruction and call stack. Without a plan, an
    /// instruction may run many times, so each allocation gets a new number.
    pub fn site(&self) -> usize {
        let path = || (self.side, (self.calls.clone(), self.path.clone()));
        self.plan
            .map_or(self.behavior.blocks.len(), |it| it.sites.borrow_mut().insert_full(path()).0)
    }

    pub fn is_summarized(&self, function: u64) -> bool {
        let plan = self.plan.filter(|it| it.summarized.contains(&function));
        plan.inspect(|it| _ = it.called.borrow_mut().insert(function)).is_some()
    }

    /// Records a write to `target` in the footprints of the enclosing loops.
    pub fn note_write(&self, target: Target, (offset, what): (Term, Written)) {
        let Home::Local(index) = target.home else { return };
        let field = match (self.terms.known(offset), what) {
            (Some(offset), Written::Scalar(slot)) => Some(Field {
                offset,
                width: self.terms.width(slot.value),
                is_pointer: slot.block.is_some(),
            }),
            _ => None,
        };
        self.note_change(index, field);
    }

    /// Records in the enclosing loops that `field` of the block at `index` changes. `None` means
    /// any part.
    pub fn note_change(&self, index: usize, field: Option<Field>) {
        let (Some(plan), site) = (self.plan, self.behavior.blocks[index].site) else { return };
        let end = |it: &Field| it.offset.saturating_add(it.width.div_ceil(8).into());
        let clash = |a: &Field, b: &Field| a != b && a.offset < end(b) && b.offset < end(a);
        // A block that is suspended at the start of each iteration carries no values between
        // iterations.
        let is_carried = |it: &&Iteration| {
            it.memory.locals.get(&index).is_some_and(|it| it.is_suspended != TRUE)
        };
        for iteration in self.iterations.iter().filter(is_carried) {
            plan.widen(iteration.number, self.side, |footprint| {
                let fields = footprint.written.entry(site).or_insert(Some(BTreeSet::new()));
                *fields = fields.take().zip(field).and_then(|(mut all, new)| {
                    all.insert(new);
                    (all.len() <= MOST_CELLS && !all.iter().any(|old| clash(old, &new)))
                        .then_some(all)
                });
            });
        }
    }

    /// Runs these steps of the schedule, each loop among them once.
    pub fn run_cutting(
        &mut self,
        frame: &mut Frame<'a>,
        steps: Range<usize>,
        (arrivals, returned): Ways<'_>,
    ) -> Result<(), TooLarge> {
        let (schedule, mut position) = (frame.schedule.clone(), steps.start);
        while let Some(&Step::Block(index)) = schedule.steps[..steps.end].get(position) {
            match schedule.ends.get(&position) {
                Some(&end) => {
                    self.run_loop(frame, (index, position..end), (arrivals, returned))?;
                    position = end;
                }
                None => self.run_block(frame, index, (arrivals, returned))?,
            }
            position += 1;
        }
        Ok(())
    }

    fn run_loop(
        &mut self,
        frame: &mut Frame<'a>,
        (head, steps): (usize, Range<usize>),
        (arrivals, returned): Ways<'_>,
    ) -> Result<(), TooLarge> {
        let (plan, schedule) = (self.plan.ok_or(TooLarge)?, frame.schedule.clone());
        // A loop with a second entry has no single point at which its iterations start.
        schedule
            .blocks(steps.clone())
            .all(|it| it == head || arrivals[it].is_none())
            .then_some(())
            .ok_or(TooLarge)?;
        let tested = if plan.is_rotated[self.side as usize] {
            schedule.test_length(frame.body, steps.clone())
        } else {
            0
        };
        let (test, rest) = (steps.start..steps.start + tested, steps.start + tested..steps.end);
        let first = schedule.blocks(rest.clone()).next().ok_or(TooLarge)?;
        // Runs the loop's exit test. Returns the paths that stay in the loop, and the header's
        // parameters.
        let pass = |this: &mut Self, frame: &mut Frame<'a>, (arrivals, returned): Ways<'_>| {
            let parameters = arrivals[head].as_ref().map(|it| it.1.clone());
            schedule
                .blocks(test.clone())
                .try_for_each(|it| this.run_block(frame, it, (arrivals, returned)))?;
            let passed = arrivals[first].take();
            schedule
                .blocks(steps.clone())
                .all(|it| arrivals[it].is_none())
                .then_some(passed.zip(parameters))
                .ok_or(TooLarge)
        };

        let Some(((mut state, _), parameters)) = pass(self, frame, (arrivals, returned))? else {
            return Ok(());
        };
        let path = (self.calls.clone(), [&self.path[..], &[(head, 0)]].concat());
        let number = plan.loops[self.side as usize].borrow_mut().insert_full(path).0;
        let sorts: Vec<Sort> =
            frame.body.blocks[head].params.iter().map(|&reg| frame.sort(reg)).collect();
        let parameters = self.cut((plan, number, true), &mut state, (&sorts, parameters))?;
        self.iterations.push(Iteration { number, memory: state.memory.clone() });

        // An iteration starts only from a state that has passed the test.
        let (reached, mut dropped): (Term, Vec<Arrival>) =
            (state.reached, vec![None; arrivals.len()]);
        dropped[head] = Some((state, parameters));
        arrivals[first] = pass(self, frame, (&mut dropped, &mut None))?.map(|it| it.0);
        let fails =
            self.terms.and_not(reached, arrivals[first].as_ref().map_or(FALSE, |it| it.0.reached));
        self.behavior.impossible = self.terms.or(self.behavior.impossible, fails);
        if tested == 0 {
            self.run_block(frame, head, (arrivals, returned))?;
        }
        self.run_cutting(frame, rest.start.max(steps.start + 1)..rest.end, (arrivals, returned))?;

        let again = pass(self, frame, (arrivals, returned))?;
        let start = self.iterations.pop().ok_or(TooLarge)?.memory;
        if let Some(((mut state, _), parameters)) = again {
            self.cut((plan, number, false), &mut state, (&sorts, parameters))?;
            self.note_footprint((plan, number), &start, &state);
            self.end(&state, Way::Iteration, self.terms.word(0), [self.terms.word(0); 3]);
        }
        self.segment += 1;
        Ok(())
    }

    /// Compares the state after an iteration with the memory at its `start`.
    fn note_footprint(&mut self, (plan, number): (&Plan, usize), start: &Memory, state: &State) {
        let (terms, end) = (self.terms, &state.memory);
        let mut frees = end.lives != start.lives;
        for (index, before) in &start.locals {
            let (Some(after), own) = (end.locals.get(index), &self.behavior.blocks[*index]) else {
                continue;
            };
            if after.has_escaped != before.has_escaped && before.has_escaped != TRUE {
                plan.widen(number, self.side, |it| _ = it.escaping.insert(own.site));
            }
            let may_be_freed = own.storage == Storage::Heap && before.has_escaped == TRUE;
            frees |= may_be_freed && after.is_live != before.is_live;
            let stays = if may_be_freed { TRUE } else { terms.eq(after.is_live, before.is_live) };
            let is_same = terms.and(stays, terms.eq(after.is_suspended, before.is_suspended));
            self.unmodelled_if(
                state,
                terms.not(is_same),
                "a loop starts or ends the lifetime of memory allocated before it",
            );
        }
        for side in [Side::Source, Side::Target] {
            plan.widen(number, side, |it| {
                it.writes_outside |= end.outside != start.outside;
                it.frees |= frees;
            });
        }
    }

    /// Cuts the loop `number` at the start of an iteration. For the first iteration, returns the
    /// assumed parameters on which to run it.
    fn cut(
        &mut self,
        (plan, number, is_first): (&Plan, usize, bool),
        state: &mut State,
        (sorts, mut parameters): (&[Sort], Vec<Term>),
    ) -> Result<Vec<Term>, TooLarge> {
        let (terms, side, footprint) = (self.terms, self.side, plan.footprint(number, self.side));
        let index_of =
            |this: &Self, site| this.behavior.blocks.values().position(|it| it.site == site);
        let (carried, is_set) = self.carried(state, &footprint, (sorts, &parameters));
        let classes = plan.classes.get(number).map_or(&[][..], |it| it);
        let class_of = |member: Member| classes.iter().find(|it| it.members.contains(&member));
        let is_forgotten = |place| plan.forgotten.contains(&(number, side, place));
        let mut values = FxHashMap::default();
        for &(place, slot) in carried.iter().filter(|it| !is_forgotten(it.0)) {
            values.insert(Member { side, place, is_block: false }, Slot { block: None, ..slot });
            let (Some(block), member) = (slot.block, Member { side, place, is_block: true }) else {
                continue;
            };
            values.insert(member, Slot { value: block, block: None, poison: FALSE });
            // Before there are guesses, assume that a pointer keeps its block, to avoid needless
            // escapes.
            if class_of(member).is_some_and(|it| !it.guesses.contains(&Guess::Constant)) {
                self.let_escape(state, block, TRUE);
            }
        }

        let escaping = footprint.escaping.iter().filter_map(|&site| index_of(self, site)).collect();
        self.escape_all(state, escaping, TRUE);
        let whole = footprint
            .written
            .iter()
            .filter(|it| it.1.is_none())
            .filter_map(|it| index_of(self, *it.0));
        let whole: Vec<usize> = whole.collect();
        whole.iter().for_each(|&index| self.lend_local(state, index, TRUE));
        let mut written =
            Blocks { locals: whole.iter().map(|&index| (index, TRUE)).collect(), ..Blocks::none() };

        written.outside = Reach::all(terms.int(1, footprint.writes_outside.into()));
        let (freed, mut seen) = (self.loose(state, footprint.frees), written.clone());
        seen.outside.all = terms.or(seen.outside.all, freed.outside.all);
        // A block that one iteration allocates and lets escape is external memory to the next.
        let loose = self.loose(state, footprint.frees || !is_first).locals;
        loose.into_iter().for_each(|(index, when)| _ = seen.locals.entry(index).or_insert(when));

        let promises = self.promises & (Promises::RETURNS | Promises::PROGRESS);
        let ends =
            classes.iter().flat_map(|it| &it.guesses).any(|it| matches!(it, Guess::Moves { .. }));
        let contract = Contract {
            whole: if ends { Promises::empty() } else { promises },
            arguments: Vec::new(),
        };
        let event = Event::new(EventKind::Iteration(number, is_first), Vec::new());
        let event = Event { contract, sight: Some(self.sight(state, &seen)), ..event };
        let in_time = terms.and_not(state.reached, self.is_over());
        let mut cut = Cut {
            number,
            is_first,
            in_time,
            promises,
            values,
            is_set,
            assumed: FxHashMap::default(),
        };
        let mut is_outside = FALSE;
        if is_first {
            self.havoc(state, &written, &freed);
            for (&member, own) in &cut.values {
                let assumed = self.assumed((plan, &cut), state, (member, *own), class_of(member));
                cut.assumed.insert(member, assumed);
                let guesses = class_of(member)
                    .filter(|it| it.members[0] == member)
                    .into_iter()
                    .flat_map(|it| &it.guesses);
                let bounds = guesses.filter(|it| matches!(it, Guess::Bounded { .. }));
                is_outside = terms
                    .or(is_outside, terms.any(bounds.map(|it| it.is_broken(terms, None, assumed))));
            }
            for (place, own) in carried {
                let part = |is_block| cut.assumed.get(&Member { side, place, is_block });
                let slot =
                    part(false).map(|it| Slot { block: part(true).map(|it| it.value), ..*it });
                self.carry(
                    state,
                    (sorts, &mut parameters),
                    place,
                    slot.filter(|&it| it != own).ok_or(slot.is_none()),
                );
            }
            self.segment += 1;
        }
        self.behavior.cuts.push(cut);
        self.emit(state, TRUE, &event)?;
        self.behavior.impossible =
            terms.or(self.behavior.impossible, terms.and(state.reached, is_outside));
        Ok(parameters)
    }

    /// Returns each loop-carried scalar as bits. For those in memory, also returns the condition
    /// that they are initialized.
    fn carried(
        &self,
        state: &State,
        footprint: &Footprint,
        (sorts, parameters): (&[Sort], &[Term]),
    ) -> (Carried, BTreeMap<Place, Term>) {
        let (terms, mut carried, mut is_set, mut position) =
            (self.terms, Vec::new(), BTreeMap::new(), 0);
        while let Some(&value) = parameters.get(position) {
            // A value is followed by its poison flag, unless a block comes between them.
            let block = (sorts[position + 1] != Sort::BOOL).then(|| parameters[position + 1]);
            let next = position + 2 + usize::from(block.is_some());
            let value = match sorts[position] {
                Sort::Float(format) => terms
                    .compute(Expr::Unary(UnaryOp::FloatToBits, value), Sort::Bits(format.width())),
                _ => value,
            };
            carried.push((
                Place::Parameter(position),
                Slot { value, block, poison: parameters[next - 1] },
            ));
            position = next;
        }
        for (&index, local) in &state.memory.locals {
            let (site, block) =
                (self.behavior.blocks[index].site, terms.word(self.behavior.number(index)));
            for &field in footprint.written.get(&site).into_iter().flatten().flatten() {
                let place =
                    [(Target { when: TRUE, block, home: Home::Local(index) }, local.contents)];
                let bytes =
                    self.bytes(&place, terms.word(field.offset), field.width.div_ceil(8).into());
                let read = assemble(terms, &bytes, field.width, field.is_pointer);
                carried.push((Place::Memory(site, field), read.slot));
                let is_odd = terms.any([read.is_undef, read.is_punned, read.is_forgotten]);
                is_set.insert(Place::Memory(site, field), terms.not(is_odd));
            }
        }
        (carried, is_set)
    }

    /// Returns the value of `member` in an arbitrary iteration, according to the guesses of its
    /// class. `own` is its value in the first iteration.
    fn assumed(
        &self,
        (plan, cut): (&Plan, &Cut),
        state: &State,
        (member, own): (Member, Slot<Term>),
        class: Option<&Class>,
    ) -> Slot<Term> {
        let (terms, leader) = (self.terms, class.map_or(member, |it| it.members[0]));
        let has = |guess| class.is_some_and(|it| it.guesses.contains(&guess));
        let earlier = self
            .source
            .and_then(|it| it.cuts.iter().find(|it| it.is_first && it.number == cut.number));
        if has(Guess::Constant) || (member.is_block && class.is_none()) {
            return earlier
                .into_iter()
                .chain([cut])
                .find_map(|it| it.values.get(&leader).copied())
                .unwrap_or(own);
        }
        for guess in
            class.filter(|_| leader.side == Side::Target).into_iter().flat_map(|it| &it.guesses)
        {
            if let Guess::Extends { narrow, is_signed } = guess
                && let Some(&narrow) = earlier.and_then(|it| it.assumed.get(narrow))
            {
                return extended(terms, narrow, own, *is_signed);
            }
        }
        let width = terms.width(own.value);
        let sort = if member.is_block { Sort::Pointer } else { Sort::Bits(width) };
        let mut variables = plan.variables.borrow_mut();
        let input =
            *variables.entry((cut.number, leader)).or_insert_with(|| self.world.input(sort, true));
        let Slot { value, block, poison } = input.among(terms, &self.escapes(state)).slot;
        let mask =
            if has(Guess::NotNegative) { Int::signed_max(width) } else { Int::all_ones(width) };
        let poison = if member.is_block || has(Guess::NotPoison) { FALSE } else { poison };
        Slot { value: block.unwrap_or(terms.and(value, terms.constant(mask))), block: None, poison }
    }

    /// Puts the `new` scalar at `place`. `Err(true)` makes the old value unknown, and `Err(false)`
    /// keeps it.
    fn carry(
        &mut self,
        state: &mut State,
        (sorts, parameters): (&[Sort], &mut [Term]),
        place: Place,
        new: Result<Slot<Term>, bool>,
    ) {
        let terms = self.terms;
        match (place, new) {
            (_, Err(false)) | (Place::Parameter(_), Err(_)) => {}
            (Place::Parameter(position), Ok(slot)) => {
                let slot = Slot { value: terms.scalar_of(slot.value, sorts[position]), ..slot };
                parameters[position..]
                    .iter_mut()
                    .zip(slot.parts())
                    .for_each(|(old, new)| *old = new);
            }
            (Place::Memory(site, field), new) => {
                let Some(index) = self.behavior.blocks.values().position(|it| it.site == site)
                else {
                    return;
                };
                let what = new.map_or(Written::Fill(Byte::forgotten(terms)), Written::Scalar);
                let at = Address {
                    block: terms.word(self.behavior.number(index)),
                    offset: terms.word(field.offset),
                };
                let len = terms.word(field.width.div_ceil(8).into());
                self.note_pointers(
                    state,
                    Target { when: TRUE, block: at.block, home: Home::Local(index) },
                    TRUE,
                    what,
                );
                if let Some(local) = state.memory.locals.get_mut(&index) {
                    let write = Entry::Write { before: local.contents, when: TRUE, at, len, what };
                    local.contents = self.world.histories.add(write);
                }
            }
        }
    }
}
