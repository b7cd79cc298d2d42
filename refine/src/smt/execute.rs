//! Symbolic execution: runs all paths of a function at once, and merges them at control-flow joins.

use std::collections::BTreeMap;
use std::rc::Rc;

use pebble_ir::meaning::code::{
    Address, Body, Edge, Exclusion, Inst, NanChoice, Parameter, Program, Reg, Slot, SymbolId,
    Terminator,
};
use pebble_ir::meaning::{Precision, Promises, Sort};
use pebble_ir::{Int, Op};
use rustc_hash::FxHashMap;

use super::behavior::{Behavior, Choice};
use super::floats::Float;
use super::history::MOST_STEPS;
use super::loops::Iteration;
use super::memory::Memory;
use super::plan::Plan;
use super::schedule::{Schedule, Step};
use super::terms::{FALSE, TRUE, Term, Terms};
use super::world::{Side, World};

/// The limit on steps plus terms. No solver would finish on a larger formula.
const MOST_WORK: usize = 1 << 21;
/// Iterations that are certain to happen do not count toward the unroll bound, up to this total.
const MOST_CERTAIN_ITERATIONS: u32 = 1 << 12;

/// The function is too large to encode as a formula.
pub(super) struct TooLarge;

/// The symbolic state at one program point, merged over all paths that reach it.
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

/// The merged state that flows into a block or out of a function, with the values passed.
pub(super) type Arrival = Option<(State, Vec<Term>)>;

/// The arrival at each block, and the arrival at the function's return.
pub(super) type Ways<'a> = (&'a mut [Arrival], &'a mut Arrival);

/// One call's registers.
pub(super) struct Frame<'a> {
    pub body: &'a Body,
    pub schedule: Rc<Schedule>,
    registers: Vec<Term>,
    pub state: State,
    /// The index of the first memory block that this call may allocate.
    pub first_local: usize,
    /// Its accesses so far, with their conditions, if it has exclusive arguments.
    pub accesses: Vec<(Term, Exclusion<Term>)>,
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
    pub world: &'a World<'a>,
    pub side: Side,
    pub program: &'a Program,
    pub behavior: Behavior,
    /// When encoding the target, the behavior of the source.
    pub source: Option<&'a Behavior>,
    /// For each allocation site of the target, the number of the corresponding source block.
    pub partners: &'a FxHashMap<usize, u64>,
    /// How loops are cut, in a proof by induction.
    pub plan: Option<&'a Plan>,
    /// The loops currently being executed under that plan, outermost first.
    pub iterations: Vec<Iteration>,
    /// The number of loop cuts so far.
    pub segment: usize,
    /// The condition that the run has done something unmodelled so far.
    pub lost: Term,
    /// What the current function promises, with what it inherits.
    pub promises: Promises,
    pub is_initializing: bool,
    pub unroll: u32,
    pub calls: Vec<SymbolId>,
    /// The block and the instruction that each call in progress is at.
    pub path: Vec<(usize, usize)>,
    /// Under a plan, the source's choices that have not yet been paired with a choice of the
    /// target.
    spare_choices: Vec<Choice>,
    schedules: FxHashMap<SymbolId, Rc<Schedule>>,
    certain_iterations: u32,
    work: usize,
}

/// How the two sides are turned into formulas.
#[derive(Clone, Copy)]
pub(super) struct Setting<'a> {
    pub world: &'a World<'a>,
    pub entries: [SymbolId; 2],
    pub arguments: &'a [Slot<Term>],
    /// The bound at which loops and recursion are cut off if there is no plan.
    pub unroll: u32,
    pub plan: Option<&'a Plan>,
}

impl Setting<'_> {
    /// The behavior of the source, and that of the target.
    pub fn behaviors(self) -> Result<[Behavior; 2], TooLarge> {
        let unpaired = FxHashMap::default();
        let source = self.behavior(None, &unpaired)?;
        let mut target = self.behavior(Some(&source), &unpaired)?;
        let partners = source.partners(&target);
        if !partners.is_empty() {
            target = self.behavior(Some(&source), &partners)?;
        }
        Ok([source, target])
    }

    fn behavior(
        self,
        source: Option<&Behavior>,
        partners: &FxHashMap<usize, u64>,
    ) -> Result<Behavior, TooLarge> {
        let (Setting { world, unroll, plan, .. }, terms) = (self, self.world.terms);
        let side = if source.is_some() { Side::Target } else { Side::Source };
        let (program, entry) = (world.programs[side as usize], self.entries[side as usize]);
        let function = program.function(entry).ok_or(TooLarge)?;
        let mut executor = Executor {
            terms,
            world,
            side,
            program,
            behavior: Behavior::new(terms),
            source,
            partners,
            plan,
            iterations: Vec::new(),
            segment: 0,
            lost: FALSE,
            promises: Promises::empty(),
            is_initializing: false,
            unroll,
            calls: Vec::new(),
            path: Vec::new(),
            spare_choices: plan.and(source).map_or_else(Vec::new, |it| it.choices.clone()),
            schedules: FxHashMap::default(),
            certain_iterations: 0,
            work: 0,
        };
        let start = State {
            reached: TRUE,
            memory: Memory::new(world),
            event_counts: BTreeMap::from([(0, TRUE)]),
            escaping: BTreeMap::new(),
        };
        executor.initialize_constants(&start)?;
        executor.promises = function.contract.whole;
        let arguments = self.arguments.iter().flat_map(|slot| slot.parts()).collect();
        let returned =
            executor.run(entry, function.body.as_ref().ok_or(TooLarge)?, start, arguments)?;
        executor.finish(returned, &Parameter::sorts(&function.results));
        Ok(executor.behavior)
    }
}

impl<'a> Executor<'a> {
    fn finish(&mut self, returned: Arrival, sorts: &[Sort]) {
        let (state, values) = returned.unzip();
        let mut parts = values.into_iter().flatten();
        for &sort in sorts {
            let block = (sort == Sort::Pointer).then(|| self.terms.word(0));
            let unused =
                Slot { value: self.zero(block.map_or(sort, |_| Sort::WORD)), block, poison: FALSE };
            self.behavior.results.push(Slot::take(sort, &mut parts).unwrap_or(unused));
        }
        if let Some(mut state) = state {
            for block in Vec::from_iter(self.behavior.results.iter().filter_map(|it| it.block)) {
                self.let_escape(&mut state, block, TRUE);
            }
            self.behavior
                .sights
                .push((state.reached, self.sight(&state, &self.loose(&state, true))));
        }
        self.behavior.cut_off = self.terms.and_not(self.behavior.cut_off, self.behavior.undefined);
    }

    pub fn spend(&mut self, work: usize) -> Result<(), TooLarge> {
        self.work = self.work.saturating_add(work);
        let fits = self.work.saturating_add(self.terms.len()) <= MOST_WORK;
        if fits && self.world.histories.steps.get() <= MOST_STEPS { Ok(()) } else { Err(TooLarge) }
    }

    /// The block of a symbol, as both sides number it.
    pub fn number_of(&self, id: SymbolId) -> u64 {
        self.world.numbers[self.side as usize][id.0 as usize]
    }

    pub fn symbol_at(&self, number: u64) -> Option<SymbolId> {
        let position =
            self.world.numbers[self.side as usize].iter().position(|&it| it == number)?;
        Some(SymbolId(position as u32))
    }

    pub fn zero(&self, sort: Sort) -> Term {
        self.terms.scalar(Int::zero(sort.width()), sort)
    }

    /// Returns the condition that the rest of the run is irrelevant, because the run is already
    /// undefined, unmodelled or impossible.
    pub fn is_over(&self) -> Term {
        self.terms.any([self.behavior.undefined, self.lost, self.behavior.impossible])
    }

    pub fn odd_if(&mut self, state: &State, condition: Term) {
        self.behavior.odd =
            self.terms.or(self.behavior.odd, self.terms.and(state.reached, condition));
    }

    pub fn undefined_if(&mut self, state: &State, condition: Term) {
        let here = self.terms.and_not(
            self.terms.and(state.reached, condition),
            self.terms.or(self.lost, self.behavior.impossible),
        );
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

    pub fn cut_off(&mut self, state: &State) {
        self.behavior.cut_off = self.terms.or(self.behavior.cut_off, state.reached);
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
        let (callers, first_local) =
            (std::mem::take(&mut state.escaping), self.behavior.blocks.len());
        let (registers, accesses) = (vec![FALSE; body.sorts.len()], Vec::new());
        let mut frame = Frame { body, schedule, registers, state, first_local, accesses };
        for (reg, value) in &body.constants {
            frame.set(*reg, self.terms.scalar(value.clone(), body.sort(*reg)));
        }
        for &reg in &body.symbols {
            let id = self.terms.known(frame.get(reg)).and_then(|it| self.program.symbol_at(it));
            id.into_iter().for_each(|id| frame.set(reg, self.terms.word(self.number_of(id))));
        }
        self.calls.push(id);
        let mut returned = self.run_blocks(&mut frame, arguments)?;
        self.calls.pop();
        if let Some((state, _)) = &mut returned {
            state.escaping = callers;
            // Keep the outermost call's blocks, so that a returned pointer to one can be paired.
            let is_last = self.calls.is_empty();
            state.memory.locals.retain(|&index, local| {
                let ends = index >= first_local && self.behavior.blocks[index].storage.is_local();
                local.is_live = if ends { FALSE } else { local.is_live };
                is_last || !ends
            });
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
        let mut returned = None;
        if self.plan.is_some() && !self.is_initializing {
            self.run_cutting(frame, 0..schedule.steps.len(), (&mut arrivals, &mut returned))?;
            return Ok(returned);
        }
        let mut last_reached = vec![FALSE; body.blocks.len()];
        let (mut iterations, mut position) = (vec![0; body.blocks.len()], 0);
        while let Some(&step) = schedule.steps.get(position) {
            position += 1;
            match step {
                Step::Block(index) => {
                    arrivals[index].iter().for_each(|it| last_reached[index] = it.0.reached);
                    self.run_block(frame, index, (&mut arrivals, &mut returned))?;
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

    /// Runs the block at `index` on the paths that have arrived there.
    pub fn run_block(
        &mut self,
        frame: &mut Frame<'a>,
        index: usize,
        (arrivals, returned): Ways<'_>,
    ) -> Result<(), TooLarge> {
        self.spend(1)?;
        let Some((state, values)) = arrivals[index].take() else { return Ok(()) };
        let block = &frame.body.blocks[index];
        frame.state = state;
        block.params.iter().zip(values).for_each(|(&reg, value)| frame.set(reg, value));
        for (position, (inst, op)) in block.insts.iter().enumerate() {
            if frame.state.reached != FALSE && !self.is_covered(frame, inst, *op) {
                self.spend(1)?;
                self.path.push((index, position));
                self.instruction(frame, inst)?;
                self.path.pop();
            }
        }
        if frame.state.reached != FALSE {
            self.terminator(frame, &block.end.0, arrivals, returned)?;
        }
        Ok(())
    }

    /// Whether `inst` belongs to a memory access that is modelled as an event instead. If so, the
    /// instruction is skipped, and the value that it reads is obscured.
    fn is_covered(&self, frame: &mut Frame<'a>, inst: &Inst, op: Op) -> bool {
        use Inst::*;
        let is_effect = matches!(
            inst,
            UndefinedIf(..)
                | InexactIf(..)
                | Load(..)
                | Store(..)
                | Fill { .. }
                | Forget(..)
                | Copy { .. }
        );
        let is_covered = is_effect && frame.schedule.opaque_accesses.contains(&op);
        if is_covered {
            inst.for_each_result(|reg| frame.set(reg, self.zero(frame.sort(reg))));
        }
        is_covered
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
            Inst::RunsOut(result) => {
                let fails = self.choose(&frame.state, self.world.is_scarce, 1, None);
                frame.set(result, terms.and(self.world.is_scarce, fails));
            }
            Inst::Claim(ref claim) => {
                let operands = claim.operands.iter().map(|&reg| frame.get(reg)).collect();
                self.claim(&frame.state, frame.get(claim.when), &claim.what, operands);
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
                frame.set(flag, self.undef_as_poison(TRUE));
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

    /// Makes a nondeterministic choice of `width` bits under the condition `when`. For a NaN, `nan`
    /// gives the format and the operands whose payload it may take.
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
        // Induction cannot use a quantifier, so the source and target share their choices.
        let (segment, spare) = (self.segment, &mut self.spare_choices);
        let fits = |it: &Choice| (it.segment, self.terms.width(it.variable)) == (segment, width);
        let partner = spare
            .iter()
            .position(|it| fits(it) && it.when == when)
            .or_else(|| spare.iter().position(fits));
        let variable =
            partner.map_or_else(|| self.terms.variable(width), |it| spare.remove(it).variable);
        let outcome = nan.map_or(variable, |(format, sources)| {
            self.terms.allowed_nan(format, variable, sources)
        });
        let unchanged = nan.map(|(format, sources)| self.terms.first_nan(format, sources));
        self.behavior.choices.push(Choice { variable, when, made, outcome, unchanged, segment });
        outcome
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
            Terminator::Trap(trap) => self.trap(frame, trap),
            Terminator::Abort => self.abort(&frame.state),
            Terminator::Exit(status) => self.exit(&frame.state, frame.get(*status)),
        }
        Ok(())
    }

    pub fn narrowed(&mut self, state: &State, condition: Term) -> Result<State, TooLarge> {
        self.spend(
            (state.memory.locals.len() + state.escaping.len() + state.event_counts.len()) / 8,
        )?;
        Ok(State { reached: self.terms.and(state.reached, condition), ..state.clone() })
    }

    /// Merges `state` and `values` into `arrival`.
    pub fn join(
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
        merged.memory.merge(self.world, taken, state.memory);
        self.spend(merged.memory.locals.len() / 4)
    }
}
