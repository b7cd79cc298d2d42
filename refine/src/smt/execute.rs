//! Symbolic execution: runs all paths of a function at once, merging them where they meet.

use std::collections::BTreeMap;
use std::rc::Rc;

use indexmap::IndexMap;
use pebble_ir::Int;
use pebble_ir::meaning::code::{
    Address, Body, Call, Edge, Inst, NanChoice, Program, Reg, Slot, SymbolId, SymbolKind,
    Terminator,
};
use pebble_ir::meaning::{Precision, Promises, Sort};
use rustc_hash::FxHashMap;

use super::behavior::{Behavior, Choice, Ending, World};
use super::floats::Float;
use super::memory::Memory;
use super::schedule::{Schedule, Step};
use super::terms::{FALSE, TRUE, Term, Terms};

/// No solver would finish on a formula of more steps and terms than this.
const MOST_WORK: usize = 1 << 21;
/// Each call in progress takes some of the host's stack.
const DEEPEST_CALLS: usize = 200;
/// Iterations that are certain to happen do not count against the bound, up to this many in all.
const MOST_CERTAIN_ITERATIONS: u32 = 1 << 12;

/// The function does not fit in a formula.
pub(super) struct TooLarge;

/// What is known at one point, on all the paths that reach it.
#[derive(Clone)]
pub(super) struct State {
    /// Whether a run gets here, or has already become undefined or unmodelled on the way here.
    pub reached: Term,
    pub memory: Memory,
    /// For each number of events that may have happened, whether that many did.
    pub event_counts: BTreeMap<usize, Term>,
    /// The registers that [escape](Schedule::escapes) a loop.
    escaping: BTreeMap<u32, Term>,
}

/// Control on its way to a block or out of a function, with the values that it passes.
type Arrival = Option<(State, Vec<Term>)>;

/// One call's registers.
pub(super) struct Frame<'a> {
    body: &'a Body,
    schedule: Rc<Schedule>,
    registers: Vec<Term>,
    pub state: State,
    /// The number of the first block that it may make.
    pub first_local: u64,
}

impl Frame<'_> {
    pub fn get(&self, reg: Reg) -> Term {
        self.state.escaping.get(&reg.0).copied().unwrap_or(self.registers[reg.0 as usize])
    }

    pub fn set(&mut self, reg: Reg, value: Term) {
        self.registers[reg.0 as usize] = value;
        if self.schedule.escapes[reg.0 as usize] {
            self.state.escaping.insert(reg.0, value);
        }
    }

    pub fn address(&self, address: Address) -> Address<Term> {
        Address { block: self.get(address.block), offset: self.get(address.offset) }
    }

    pub fn slot(&self, slot: Slot) -> Slot<Term> {
        slot.map(|reg| self.get(reg))
    }

    pub fn sort(&self, reg: Reg) -> Sort {
        self.body.sort(reg)
    }
}

pub(super) struct Executor<'a> {
    pub terms: &'a Terms,
    pub world: &'a World,
    pub program: &'a Program,
    pub behavior: Behavior,
    /// Where the run has seen `undef`.
    saw_undef: Term,
    /// The globals, which no path changes.
    pub globals: Memory,
    pub next_block: u64,
    /// Where the run has done something unmodelled so far.
    pub lost: Term,
    /// What the calls in progress promise.
    pub promises: Promises,
    /// Whether a number that is known is printed as its digits.
    pub spells_numbers: bool,
    unroll: u32,
    calls: Vec<SymbolId>,
    schedules: FxHashMap<SymbolId, Rc<Schedule>>,
    certain_iterations: u32,
    work: usize,
}

/// The behavior of the function `entry` on `arguments`, with loops and recursion cut at `unroll`.
pub(super) fn behavior(
    (terms, world): (&Terms, &World),
    (program, entry): (&Program, SymbolId),
    arguments: &[Slot<Term>],
    result_sorts: &[Sort],
    (unroll, spells_numbers): (u32, bool),
) -> Result<Behavior, TooLarge> {
    let zero = terms.word(0);
    let behavior = Behavior {
        undefined: FALSE,
        unmodelled: IndexMap::new(),
        cut_off: FALSE,
        ending: Ending { way: zero, code: zero, position: [zero; 3] },
        results: Vec::new(),
        events: Vec::new(),
        choices: Vec::new(),
        answers: Vec::new(),
    };
    let mut executor = Executor {
        terms,
        world,
        program,
        behavior,
        saw_undef: FALSE,
        globals: Memory::default(),
        next_block: program.symbols.len() as u64 + 1,
        lost: FALSE,
        promises: Promises::empty(),
        spells_numbers,
        unroll,
        calls: Vec::new(),
        schedules: FxHashMap::default(),
        certain_iterations: 0,
        work: 0,
    };
    let start = executor.initialize_globals(State {
        reached: TRUE,
        memory: Memory::default(),
        event_counts: BTreeMap::from([(0, TRUE)]),
        escaping: BTreeMap::new(),
    })?;
    let returned = executor.enter(entry, start, arguments, result_sorts, Promises::empty())?;
    let mut parts = returned.into_iter().flat_map(|(_, values)| values);
    for &sort in result_sorts {
        let unused = Slot { value: executor.zero(sort), block: None, poison: FALSE };
        executor.behavior.results.push(Slot::take(sort, &mut parts).unwrap_or(unused));
    }
    Ok(executor.finish())
}

impl<'a> Executor<'a> {
    /// A run that saw `undef` stands only if nothing that `undef` may have caused came of it.
    fn finish(mut self) -> Behavior {
        let (terms, run) = (self.terms, &self.behavior);
        let passed =
            run.events.iter().flatten().flat_map(|it| {
                it.event.operands.iter().map(|slot| terms.and(it.happens, slot.poison))
            });
        let returned =
            terms.and(run.returns(terms), terms.any(run.results.iter().map(|it| it.poison)));
        let chose = run.choices.iter().map(|choice| choice.made);
        let suspect = terms.any([run.undefined, returned].into_iter().chain(chose).chain(passed));
        self.note_unmodelled(terms.and(self.saw_undef, suspect), crate::outcome::UNDEF_IS_OBSERVED);
        self.behavior.undefined = terms.and_not(self.behavior.undefined, self.saw_undef);
        self.behavior.cut_off = terms.and_not(self.behavior.cut_off, self.behavior.undefined);
        self.behavior
    }

    pub fn spend(&mut self, work: usize) -> Result<(), TooLarge> {
        self.work = self.work.saturating_add(work);
        if self.work.saturating_add(self.terms.len()) > MOST_WORK { Err(TooLarge) } else { Ok(()) }
    }

    pub fn zero(&self, sort: Sort) -> Term {
        self.terms.scalar(Int::zero(sort.width()), sort)
    }

    /// Notes where the run sees `undef`. A run that already has undefined behavior sees nothing.
    pub fn undef_if(&mut self, state: &State, condition: Term) {
        let here = self.terms.and(state.reached, condition);
        let here = self.terms.and_not(here, self.behavior.undefined);
        self.saw_undef = self.terms.or(self.saw_undef, here);
    }

    pub fn undefined_if(&mut self, state: &State, condition: Term) {
        let here = self.terms.and_not(self.terms.and(state.reached, condition), self.lost);
        self.behavior.undefined = self.terms.or(self.behavior.undefined, here);
    }

    pub fn unmodelled_if(&mut self, state: &State, condition: Term, why: &str) {
        let here = self.terms.and(state.reached, condition);
        self.note_unmodelled(self.terms.and_not(here, self.behavior.undefined), why);
    }

    fn note_unmodelled(&mut self, condition: Term, why: &str) {
        if condition != FALSE {
            let known = self.behavior.unmodelled.entry(why.to_owned()).or_insert(FALSE);
            *known = self.terms.or(*known, condition);
            self.lost = self.terms.or(self.lost, condition);
        }
    }

    fn cut_off(&mut self, state: &State) {
        self.behavior.cut_off = self.terms.or(self.behavior.cut_off, state.reached);
    }

    /// Calls the symbol `id`, whose signature fits.
    fn enter(
        &mut self,
        id: SymbolId,
        mut state: State,
        arguments: &[Slot<Term>],
        results: &[Sort],
        promises: Promises,
    ) -> Result<Arrival, TooLarge> {
        let (function, outer) = (self.program.function(id), self.promises);
        let is_replaced = self.program.symbol(id).linking.is_replaceable && !self.calls.is_empty();
        let recursion = self.calls.iter().filter(|&&caller| caller == id).count();
        self.promises |=
            function.map_or(promises, |it| it.promises | promises) & Promises::INHERITED;
        let returned = match function.and_then(|it| it.body.as_ref()).filter(|_| !is_replaced) {
            None => {
                let values = self.call_unknown(&mut state, id, arguments, results)?;
                Some((state, values))
            }
            Some(_) if recursion > self.unroll as usize => {
                self.cut_off(&state);
                None
            }
            Some(_) if self.calls.len() == DEEPEST_CALLS => {
                self.unmodelled_if(&state, TRUE, "calls nest too deeply for the solver");
                None
            }
            Some(body) => {
                self.run(id, body, state, arguments.iter().flat_map(|slot| slot.parts()).collect())?
            }
        };
        self.promises = outer;
        Ok(returned)
    }

    /// Runs `body`, which belongs to the symbol `id`.
    pub fn run(
        &mut self,
        id: SymbolId,
        body: &'a Body,
        mut state: State,
        arguments: Vec<Term>,
    ) -> Result<Arrival, TooLarge> {
        self.spend(body.sorts.len() + body.blocks.len())?;
        let schedule = match self.schedules.get(&id) {
            Some(schedule) => schedule.clone(),
            None => Rc::new(Schedule::new(body).ok_or(TooLarge)?),
        };
        self.schedules.insert(id, schedule.clone());
        let (callers, first_local) = (std::mem::take(&mut state.escaping), self.next_block);
        let mut frame =
            Frame { body, schedule, registers: vec![FALSE; body.sorts.len()], state, first_local };
        for (reg, value) in &body.constants {
            frame.set(*reg, self.terms.scalar(value.clone(), body.sort(*reg)));
        }
        self.calls.push(id);
        let mut returned = self.run_blocks(&mut frame, arguments)?;
        self.calls.pop();
        if let Some((state, _)) = &mut returned {
            state.escaping = callers;
            state.memory.free_from(first_local);
        }
        Ok(returned)
    }

    fn run_blocks(
        &mut self,
        frame: &mut Frame<'a>,
        arguments: Vec<Term>,
    ) -> Result<Arrival, TooLarge> {
        let (body, schedule) = (frame.body, frame.schedule.clone());
        let mut arrivals: Vec<Arrival> = vec![None; body.blocks.len()];
        arrivals[0] = Some((frame.state.clone(), arguments));
        let mut last_reached = vec![FALSE; body.blocks.len()];
        let mut iterations = vec![0; body.blocks.len()];
        let (mut returned, mut position) = (None, 0);
        while let Some(&step) = schedule.steps.get(position) {
            self.spend(1)?;
            position += 1;
            match step {
                Step::Block(index) => {
                    let Some((state, values)) = arrivals[index].take() else { continue };
                    let block = &body.blocks[index];
                    last_reached[index] = state.reached;
                    frame.state = state;
                    block.params.iter().zip(values).for_each(|(&reg, value)| frame.set(reg, value));
                    for (inst, _) in &block.insts {
                        if frame.state.reached != FALSE {
                            self.spend(1)?;
                            self.instruction(frame, inst)?;
                        }
                    }
                    if frame.state.reached != FALSE {
                        self.terminator(frame, &block.end.0, &mut arrivals, &mut returned)?;
                    }
                }
                Step::Repeat { head, start } => match &arrivals[head] {
                    Some((state, _))
                        if state.reached == last_reached[head]
                            && self.certain_iterations < MOST_CERTAIN_ITERATIONS =>
                    {
                        self.certain_iterations += 1;
                        position = start;
                    }
                    Some(_) if iterations[head] < self.unroll => {
                        iterations[head] += 1;
                        position = start;
                    }
                    _ => {
                        iterations[head] = 0;
                        arrivals[head].take().inspect(|(state, _)| self.cut_off(state));
                    }
                },
            }
        }
        Ok(returned)
    }

    fn instruction(&mut self, frame: &mut Frame<'a>, inst: &Inst) -> Result<(), TooLarge> {
        let terms = self.terms;
        match *inst {
            Inst::Compute(result, expr) => {
                frame
                    .set(result, terms.compute(expr.map(|reg| frame.get(reg)), frame.sort(result)));
            }
            Inst::Choose { result, when } => {
                let (when, width) = (frame.get(when), frame.sort(result).width());
                let variable = self.choose(&frame.state, when, width, None);
                frame.set(result, terms.select(when, variable, terms.int(width, 0)));
            }
            Inst::ChooseNan(NanChoice { result, value, ref sources, .. }) => {
                let Sort::Float(format) = frame.sort(result) else {
                    unreachable!("a NaN is a float")
                };
                let sources: Vec<Term> = sources.iter().map(|&source| frame.get(source)).collect();
                let number = terms.number(frame.get(value));

                let bits = self.choose(
                    &frame.state,
                    terms.is_nan(number),
                    format.width(),
                    Some((format, &sources)),
                );
                frame.set(result, terms.float(Float { number, bits, is_exact: false }));
            }
            Inst::Mark(ref mark) if mark.is_event => self.mark(frame, mark)?,
            Inst::Mark(_) => {}
            Inst::Obscure { result, value, by, .. } => {
                frame.set(result, self.obscure(&frame.state, frame.get(value), by))
            }
            Inst::Undef(flag) => {
                self.undef_if(&frame.state, TRUE);
                frame.set(flag, TRUE);
            }
            Inst::UndefinedIf(condition, _) => {
                self.undefined_if(&frame.state, frame.get(condition))
            }
            Inst::InexactIf(condition, why) => {
                self.unmodelled_if(&frame.state, frame.get(condition), why)
            }
            Inst::Write(stream, ref text) => self.write(frame, stream, text)?,
            Inst::Call(ref call) => self.call(frame, call)?,
            _ => self.access(frame, inst)?,
        }
        Ok(())
    }

    /// A choice of `width` bits that is made `when` that holds. A NaN comes from its sources.
    fn choose(
        &mut self,
        state: &State,
        when: Term,
        width: u32,
        nan: Option<(Precision, &[Term])>,
    ) -> Term {
        let made = self.terms.and(state.reached, when);
        if made == FALSE {
            return self.terms.int(width, 0);
        }
        let variable = self.terms.variable(width);
        let outcome = nan.map_or(variable, |(format, sources)| {
            self.terms.allowed_nan(format, variable, sources)
        });
        let unchanged = nan.map(|(format, sources)| self.terms.first_nan(format, sources));
        self.behavior.choices.push(Choice { variable, when, made, outcome, unchanged });
        outcome
    }

    fn call(&mut self, frame: &mut Frame<'a>, call: &Call) -> Result<(), TooLarge> {
        let (terms, callee) = (self.terms, frame.address(call.callee));
        self.undefined_if(&frame.state, terms.not(terms.eq(callee.offset, terms.word(0))));
        let arguments: Vec<_> = call.args.iter().map(|&slot| frame.slot(slot)).collect();
        let sort = |slot: &Slot| slot.block.map_or(frame.sort(slot.value), |_| Sort::Pointer);
        let results: Vec<Sort> = call.results.iter().map(sort).collect();
        let mut returned = None;
        for (condition, block) in self.blocks_of(&frame.state, callee.block) {
            let state = self.narrowed(&frame.state, condition)?;
            match self.program.symbol_at(block).map(|id| (id, &self.program.symbol(id).kind)) {
                Some((id, SymbolKind::Function(function))) if call.fits(frame.body, function) => {
                    let is_outside =
                        function.body.is_none() || self.program.symbol(id).linking.is_replaceable;
                    if is_outside && function.has_conditions && !call.is_direct {
                        self.unmodelled_if(&state, TRUE, crate::routine::INDIRECT_CALL);
                    }
                    if let Some((state, values)) =
                        self.enter(id, state, &arguments, &results, call.promises)?
                    {
                        self.join(&mut returned, state, values)?;
                    }
                }
                Some((_, SymbolKind::Unsupported(why))) => self.unmodelled_if(&state, TRUE, why),
                _ => self.undefined_if(&state, TRUE),
            }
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

    fn terminator(
        &mut self,
        frame: &Frame<'a>,
        terminator: &Terminator,
        arrivals: &mut [Arrival],
        returned: &mut Arrival,
    ) -> Result<(), TooLarge> {
        let terms = self.terms;
        let values = |regs: &[Reg]| regs.iter().map(|&reg| frame.get(reg)).collect();
        let mut follow = |this: &mut Self, condition, edge: &Edge| {
            let state = this.narrowed(&frame.state, condition)?;
            this.join(&mut arrivals[edge.target.0 as usize], state, values(&edge.args))
        };
        match terminator {
            Terminator::Jump(edge) => follow(self, TRUE, edge)?,
            Terminator::Branch(condition, then, otherwise) => {
                follow(self, frame.get(*condition), then)?;
                follow(self, terms.not(frame.get(*condition)), otherwise)?;
            }
            Terminator::Switch(value, cases, default) => {
                let mut unmatched = TRUE;
                for (case, edge) in cases {
                    let matches = terms.eq(frame.get(*value), terms.constant(case.clone()));
                    follow(self, terms.and(unmatched, matches), edge)?;
                    unmatched = terms.and_not(unmatched, matches);
                }
                follow(self, unmatched, default)?;
            }
            Terminator::Return(regs) => self.join(returned, frame.state.clone(), values(regs))?,
            Terminator::Undefined(_) => self.undefined_if(&frame.state, TRUE),
            Terminator::Unsupported(why) => self.unmodelled_if(&frame.state, TRUE, why),
            Terminator::Trap(trap) => self.trap(frame, trap)?,
            Terminator::Abort => self.abort(&frame.state),
            Terminator::Exit(status) => self.exit(&frame.state, frame.get(*status)),
        }
        Ok(())
    }

    fn narrowed(&mut self, state: &State, condition: Term) -> Result<State, TooLarge> {
        self.spend((state.memory.len() + state.escaping.len() + state.event_counts.len()) / 8)?;
        Ok(State { reached: self.terms.and(state.reached, condition), ..state.clone() })
    }

    /// Adds the paths of `state` to those that have arrived.
    fn join(
        &mut self,
        arrival: &mut Arrival,
        state: State,
        values: Vec<Term>,
    ) -> Result<(), TooLarge> {
        let (terms, taken) = (self.terms, state.reached);
        if taken == FALSE {
            return Ok(());
        }
        let Some((merged, known)) = arrival else {
            *arrival = Some((state, values));
            return Ok(());
        };
        let merge = |old: &mut Term, new| *old = terms.select(taken, new, *old);
        known.iter_mut().zip(values).for_each(|(old, new)| merge(old, new));
        for (reg, new) in state.escaping {
            merge(merged.escaping.entry(reg).or_insert(new), new);
        }
        state
            .event_counts
            .keys()
            .for_each(|&count| _ = merged.event_counts.entry(count).or_insert(FALSE));
        for (count, old) in &mut merged.event_counts {
            merge(old, state.event_counts.get(count).copied().unwrap_or(FALSE));
        }
        merged.reached = terms.or(merged.reached, taken);
        let work = merged.memory.merge(terms, taken, state.memory);
        self.spend(work)
    }
}
