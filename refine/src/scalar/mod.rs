//! The scalar engine: an interpreter that can run any program, on one input at a time.
//!
//! It is the reference implementation. The other engines only search for counterexamples, and each
//! one is replayed here before it is reported.

mod boundary;
mod bytecode;
mod effects;
pub(crate) mod float;
mod lifetimes;
pub(crate) mod memory;
mod outside;
pub(crate) mod primitives;

pub(crate) use boundary::STEPS_PER_RUN;
pub(crate) use bytecode::Bytecode;
use bytecode::{Origin, Step, Word, int_of};
use memory::Memory;
use pebble_ir::meaning::code::{
    Address, BinaryOp, Body, Call, Inst, Reg, Storage, SymbolId, SymbolKind, word_signed,
};
use pebble_ir::meaning::{Promises, Stream};

use crate::domain::Decisions;
use crate::outcome::Footnotes;
use crate::scene::Scene;
use crate::{Base, End, Event, Routine, Stop};

pub(crate) const OUT_OF_MEMORY: &str = "out of memory";

/// The limits at which a run is cut off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// The maximum number of core instructions. One op takes a few. By default there is no limit.
    pub steps: u64,
    /// The maximum call depth. The default is a million.
    pub depth: usize,
    /// The maximum bytes of globals, locals, heap and call frames. The default is 1 GiB. Locals and
    /// the heap count twice, because each of their bytes has a tag.
    pub memory: u64,
}

impl Default for Limits {
    fn default() -> Limits {
        Limits { steps: u64::MAX, depth: 1_000_000, memory: 1 << 30 }
    }
}

impl Limits {
    /// Returns the default limits with this limit on steps.
    pub fn steps(steps: u64) -> Limits {
        Limits { steps, ..Limits::default() }
    }
}

/// A callback that receives output as it is written, or `None` to collect the output as events.
type Sink<'a, 'b> = Option<&'a mut (dyn FnMut(Stream, &[u8]) -> bool + 'b)>;

/// Runs one routine any number of times, reusing its buffers.
pub(crate) struct Machine<'a> {
    routine: &'a Routine,
    limits: Limits,
    /// The run's nondeterministic choices.
    pub choices: Decisions,
    /// Whether it runs for a refinement check. Opaque ops are then events, and the body of a
    /// function that can be replaced at link time is ignored.
    is_checking: bool,
    /// What unknown functions return.
    pub answers: Decisions,
    /// The steps that the current or last run has left.
    fuel: u64,
    /// The steps that the run has spent on large ranges of memory, beyond those taken from `fuel`.
    bulk_work: u64,
    /// How many changed bytes the run has shown to external code.
    cells_viewed: u64,
    frames: Vec<Frame<'a>>,
    stack: Vec<u64>,
    memory: Memory,
    /// The initial memory of every run, saved after the globals are initialized.
    image: Option<Memory>,
    /// The memory environment of each run, if a solver chose one.
    pub scene: Option<&'a Scene>,
    /// The name of each of the caller's buffers, in the order of their blocks.
    buffers: Vec<Base>,
    escaped: Vec<outside::Escaped>,
    unknown_calls: usize,
    /// Whether an allocation may choose to fail.
    pub may_run_out: bool,
    /// Whether undefined behavior after a failed allocation counts. If not, such a run is ignored.
    pub is_scarce: bool,
    has_run_out: bool,
    events: Vec<Event>,
    /// Incremented by each event and choice, so that states separated by one never compare as
    /// equal.
    progress: u64,
    saw_undef: bool,
    doubt: Option<&'static str>,
    /// The doubt caused by the initializers of globals, with which every run starts.
    initial_doubt: Option<&'static str>,
    footnotes: Footnotes,
    /// The bytes of memory that the globals take.
    globals: u64,
    laps: u64,
    earlier: Option<State>,
}

#[derive(Clone, Copy)]
struct Frame<'a> {
    body: &'a Body,
    code: &'a Bytecode,
    /// Where its words start in the stack.
    base: usize,
    /// The step after the current one.
    next: usize,
    /// The number of memory blocks that outlive it.
    blocks: usize,
    /// The promises of its function and its call, and those inherited from the caller.
    promises: Promises,
}

/// A snapshot of everything that determines the rest of a run, for detecting infinite loops.
struct State {
    progress: u64,
    places: Vec<(*const Bytecode, usize)>,
    stack: Vec<u64>,
    memory: Memory,
}

impl<'a> Machine<'a> {
    pub fn new(routine: &'a Routine, limits: Limits) -> Machine<'a> {
        Machine {
            routine,
            limits,
            choices: Decisions::default(),
            answers: Decisions::default(),
            fuel: limits.steps,
            bulk_work: 0,
            cells_viewed: 0,
            frames: Vec::new(),
            stack: Vec::new(),
            memory: Memory::default(),
            image: None,
            scene: None,
            buffers: Vec::new(),
            escaped: Vec::new(),
            unknown_calls: 0,
            may_run_out: false,
            is_scarce: false,
            has_run_out: false,
            events: Vec::new(),
            progress: 0,
            saw_undef: false,
            doubt: None,
            footnotes: Footnotes::default(),
            globals: 0,
            initial_doubt: None,
            is_checking: false,
            laps: 0,
            earlier: None,
        }
    }

    /// Creates a machine for one side of a refinement check.
    pub fn checking(routine: &'a Routine, limits: Limits) -> Machine<'a> {
        Machine { is_checking: true, ..Machine::new(routine, limits) }
    }

    /// The cost of the last run, in steps.
    pub fn work_done(&self) -> u64 {
        self.limits.steps - self.fuel + self.bulk_work
    }

    fn frame(&self) -> Frame<'a> {
        *self.frames.last().expect("a function is running")
    }

    fn word(&self, reg: Reg) -> u64 {
        self.words(reg)[0]
    }

    /// The stack from the first word of `reg` on.
    fn words(&self, reg: Reg) -> &[u64] {
        let frame = self.frame();
        &self.stack[frame.base + frame.code.word(reg)..]
    }

    fn set(&mut self, reg: Reg, words: impl IntoIterator<Item = u64>) {
        let frame = self.frame();
        let place = &mut self.stack[frame.base + frame.code.word(reg)..];
        place.iter_mut().zip(words).for_each(|(to, word)| *to = word);
    }

    fn address(&self, at: Address) -> Address<u64> {
        Address { block: self.word(at.block), offset: self.word(at.offset) }
    }

    fn stop(&self, why: impl Into<String>) -> Stop {
        let origin = |frame: &Frame<'_>| frame.code.origin(frame.body, frame.next.max(1) - 1).1;
        Stop { why: why.into(), op: self.frames.last().map_or(self.routine.op(), origin) }
    }

    fn undefined(&self, why: &str) -> End {
        End::Undefined(self.stop(why))
    }

    fn out_of_steps(&self) -> End {
        End::Limit(self.stop(format!("the limit of {} steps is reached", self.limits.steps)))
    }

    /// Ends the run unless `bytes` more of memory are within the limit.
    fn make_room(&self, bytes: u64, storage: Storage) -> Result<(), End> {
        let tags = (self.memory.tags.len() as u64).saturating_sub(self.globals);
        let frames = size_of_val(&self.stack[..]) + size_of_val(&self.frames[..]);
        let used = self.memory.used() + tags + frames as u64;
        if used.saturating_add(bytes) > self.limits.memory {
            let what = if storage.is_local() { "out of stack" } else { OUT_OF_MEMORY };
            let why = format!("{what}: the run needs over {} bytes", self.limits.memory);
            return Err(End::Limit(self.stop(why)));
        }
        Ok(())
    }

    /// Allocates a block, and returns its number.
    fn allocate(&mut self, size: u64, align: u64, storage: Storage) -> Result<u64, End> {
        self.make_room(size, storage)?;
        let refused = self.memory.reserve(size).is_none();
        if refused {
            return Err(End::Limit(self.stop("out of memory: the system has no more")));
        }
        Ok(self.memory.allocate(size, align, storage))
    }

    /// Combines the `promises` of a call with those of `callee` and those inherited from the
    /// caller.
    fn promises(&self, callee: SymbolId, promises: Promises) -> Promises {
        let inherited = self
            .frames
            .last()
            .map_or(Promises::empty(), |caller| caller.promises & Promises::INHERITED);
        let own = self.routine.program().function(callee).map(|it| it.contract.whole);
        inherited | own.unwrap_or_default() | promises
    }

    /// Starts a frame for `symbol`, which has a body. The caller fills in the arguments.
    fn enter(&mut self, symbol: SymbolId, promises: Promises) -> Result<Frame<'a>, End> {
        let (body, code) = self.routine.bytecode(symbol).expect("the symbol has a body");
        if self.frames.len() >= self.limits.depth {
            let why = format!("out of stack: calls nest over {} deep", self.limits.depth);
            return Err(End::Limit(self.stop(why)));
        }
        self.make_room(code.frame_size as u64 * 8, Storage::Stack)?;
        let base = self.stack.len();
        self.stack.extend_from_slice(&code.constants);
        self.stack.resize(base + code.frame_size, 0);
        let frame = Frame {
            body,
            code,
            base,
            next: 0,
            blocks: self.memory.block_count(),
            promises: self.promises(symbol, promises),
        };
        self.frames.push(frame);
        Ok(frame)
    }

    /// Runs until the outermost function is about to return, and returns the words of its results.
    fn execute(&mut self, sink: &mut Sink<'_, '_>) -> Result<&'a [Word], End> {
        loop {
            let Some(step) = self.run_common_steps(sink.is_none()) else {
                return Err(self.out_of_steps());
            };
            let Frame { body, code, next, .. } = self.frame();
            match (step, code.origin(body, next - 1).0) {
                (Step::Loop(to), _) => {
                    self.jump(to);
                    if self.state_repeats() {
                        return Err(self.endless());
                    }
                }
                (Step::Switch(index), _) => {
                    let switch = &code.switches[index as usize];
                    let value = int_of(body.sort(switch.value).width(), self.words(switch.value));
                    self.jump(*switch.cases.get(&value).unwrap_or(&switch.default));
                }
                (Step::Call(args, _), Origin::Inst(Inst::Call(call))) => {
                    self.call(call, &code.lists[args as usize], sink)?
                }
                (Step::Return(list), _) if self.frames.len() == 1 => {
                    return Ok(&code.lists[list as usize]);
                }
                (Step::Return(list), _) => self.leave(&code.lists[list as usize]),
                (_, Origin::Inst(inst)) => self.instruction(inst, sink)?,
                (_, Origin::End(terminator)) => return Err(self.last_step(terminator)),
            }
        }
    }

    /// Returns how a run ends if it has come back to an earlier state.
    fn endless(&mut self) -> End {
        let promises =
            |promise| self.frames.iter().filter(|frame| frame.promises.contains(promise)).count();
        let progressing = promises(Promises::PROGRESS);
        if promises(Promises::RETURNS) > 0 || progressing == self.frames.len() {
            return self.undefined("a function that promises to end runs for ever");
        }
        if progressing > 0 {
            self.doubt =
                Some("a run never ends, and only some of its active calls must make progress");
        }
        End::Forever
    }

    fn jump(&mut self, to: u32) {
        self.frames.last_mut().expect("a function is running").next = to as usize;
    }

    /// The inner loop. Returns the first step that it cannot execute itself, or `None` if the step
    /// limit is reached.
    fn run_common_steps(&mut self, watch_loops: bool) -> Option<Step> {
        let frame = self.frames.last_mut().expect("a function is running");
        let (steps, words) = (&frame.code.steps[..], &mut self.stack[frame.base..]);
        let (mut next, mut fuel) = (frame.next, self.fuel);
        macro_rules! at {
            ($word:expr) => {
                words[$word as usize]
            };
        }
        let integer = |op: BinaryOp, width: u8, a, b| op.on_words(width.into(), a, b).unwrap_or(0);
        let step = loop {
            let step = &steps[next];
            next += 1;
            if fuel == 0 {
                break None;
            }
            fuel -= 1;
            match *step {
                Step::Move(to, a) => at!(to) = at!(a),
                Step::Add(to, a, b, width) => {
                    at!(to) = integer(BinaryOp::Add, width, at!(a), at!(b))
                }
                Step::Sub(to, a, b, width) => {
                    at!(to) = integer(BinaryOp::Sub, width, at!(a), at!(b))
                }
                Step::Mul(to, a, b, width) => {
                    at!(to) = integer(BinaryOp::Mul, width, at!(a), at!(b))
                }
                Step::And(to, a, b) => at!(to) = at!(a) & at!(b),
                Step::Or(to, a, b) => at!(to) = at!(a) | at!(b),
                Step::Xor(to, a, b) => at!(to) = at!(a) ^ at!(b),
                Step::Eq(to, a, b) => at!(to) = (at!(a) == at!(b)).into(),
                Step::Ult(to, a, b) => at!(to) = (at!(a) < at!(b)).into(),
                Step::Slt(to, a, b, width) => {
                    let signed = |word| word_signed(width.into(), word);
                    at!(to) = (signed(at!(a)) < signed(at!(b))).into()
                }
                Step::Integer(op, to, a, b, width) => at!(to) = integer(op, width, at!(a), at!(b)),
                Step::Float(op, to, a, b, format) => {
                    at!(to) = float::binary(op, format, at!(a), at!(b))
                }
                Step::Fma(to, [a, b, c], format) => {
                    at!(to) = float::fma(format, [at!(a), at!(b), at!(c)])
                }
                Step::Unary(op, to, a, from, sort) => {
                    at!(to) = primitives::unary(op, from, sort, at!(a))
                }
                Step::Select(to, condition, a, b) => {
                    at!(to) = at!(if at!(condition) != 0 { a } else { b })
                }
                Step::Number(to, a, format) if !format.is_nan(at!(a)) => at!(to) = at!(a),
                Step::Guard(condition) if at!(condition) == 0 => {}
                Step::Load(access) => {
                    let at = Address { block: at!(access.block), offset: at!(access.offset) };
                    let Some(value) = self.memory.plain_load(at, access.bytes) else {
                        break Some(*step);
                    };
                    (at!(access.value), at!(access.poison)) = (value, 0);
                }
                Step::Store(access) if at!(access.poison) == 0 => {
                    let at = Address { block: at!(access.block), offset: at!(access.offset) };
                    if self.memory.plain_store(at, access.bytes, at!(access.value)).is_none() {
                        break Some(*step);
                    }
                }
                Step::Jump(to) => next = to as usize,
                Step::Loop(to) if !watch_loops => next = to as usize,
                Step::Branch(condition, then, _) if at!(condition) != 0 => next = then as usize,
                Step::Branch(_, _, otherwise) => next = otherwise as usize,
                _ => break Some(*step),
            }
        };
        (frame.next, self.fuel) = (next, fuel);
        step
    }

    fn call(&mut self, call: &Call, args: &[Word], sink: &Sink<'_, '_>) -> Result<(), End> {
        let (caller, program) = (self.frame(), self.routine.program());
        let at = self.address(call.callee);
        let symbol = program.symbol_at(at.block).filter(|_| at.offset == 0);
        if self.is_checking && self.buffer(at.block).is_some() && at.offset == 0 {
            return self.call_unknown(call, None, sink);
        }
        let (symbol, callee) = match symbol.map(|id| (id, &program.symbol(id).kind)) {
            Some((id, SymbolKind::Function(callee))) => (id, callee),
            Some((_, SymbolKind::Unsupported(why))) => {
                return Err(End::Unsupported(self.stop(why)));
            }
            _ if at.block == lifetimes::WILD => return Err(self.undefined(lifetimes::WILD_ACCESS)),
            _ => return Err(self.undefined("the callee is not a function")),
        };
        if !call.checked && !call.fits(caller.body, callee) {
            return Err(
                self.undefined("the call does not have the signature or convention of its callee")
            );
        }
        if callee.body.is_none()
            || (self.is_checking && program.symbol(symbol).linking.is_replaceable)
        {
            return self.call_unknown(call, Some(callee), sink);
        }
        if self.is_checking {
            call.unkept(program.symbol(symbol)).inspect(|it| self.claim(it));
            let is_running =
                |it: &Frame<'_>| callee.body.as_ref().is_some_and(|own| std::ptr::eq(own, it.body));
            if callee.contract.whole.contains(Promises::NO_RECURSE)
                && self.frames.iter().any(is_running)
            {
                return Err(self.undefined("a function recurses although it promises not to"));
            }
        }
        let frame = self.enter(symbol, call.contract.whole)?;
        self.copy_words((frame.base, &frame.code.params), (caller.base, args));
        Ok(())
    }

    fn leave(&mut self, results: &[Word]) {
        let callee = self.frames.pop().expect("a function is running");
        let Frame { code, base, next, .. } = self.frame();
        let Step::Call(_, list) = code.steps[next - 1] else {
            unreachable!("a caller waits at a call")
        };
        self.copy_words((base, &code.lists[list as usize]), (callee.base, results));
        self.stack.truncate(callee.base);
        self.memory.truncate(callee.blocks);
    }

    fn copy_words(&mut self, (to_base, to): (usize, &[Word]), (from_base, from): (usize, &[Word])) {
        for (&to, &from) in to.iter().zip(from) {
            self.stack[to_base + to as usize] = self.stack[from_base + from as usize];
        }
    }

    /// Brent's cycle detection: compares the state at each backward jump with the state saved at
    /// the last one whose number was a power of two.
    fn state_repeats(&mut self) -> bool {
        /// Shorter loops are not worth a copy of the state.
        const FIRST_WATCHED_LAP: u64 = 512;
        self.laps += 1;
        let places =
            || self.frames.iter().map(|frame| (std::ptr::from_ref(frame.code), frame.next));
        let base = self.frame().base;
        let alike = self.earlier.as_ref().filter(|earlier| {
            earlier.progress == self.progress
                && earlier.stack.get(base..) == Some(&self.stack[base..])
                && earlier.places.iter().copied().eq(places())
                && earlier.stack == self.stack
        });
        let (is_compared, repeats) =
            (alike.is_some(), alike.is_some_and(|earlier| earlier.memory == self.memory));
        if self.laps >= FIRST_WATCHED_LAP && self.laps.is_power_of_two() {
            let (stack, memory) = (self.stack.clone(), self.memory.clone());
            self.earlier =
                Some(State { progress: self.progress, places: places().collect(), stack, memory });
            self.note_bulk(self.memory.used());
        }
        if is_compared && !repeats {
            self.charge(self.memory.used());
        }
        repeats
    }
}
