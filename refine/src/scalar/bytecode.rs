//! Compiles a function body to a flat list of steps that operate on a frame of 64-bit words.
//!
//! A register takes one word of the frame, or several consecutive words if it is wider. The
//! constants come first in the frame.

use pebble_ir::meaning::code::{
    BinaryOp, Body, Edge, Expr, Inst, Reg, Slot, Terminator, UnaryOp, word_mask,
};
use pebble_ir::meaning::{Precision, Sort};
use pebble_ir::{Int, Op};
use rustc_hash::{FxHashMap, FxHashSet};

/// The position of a word in a frame.
pub type Word = u32;

/// One bytecode instruction. The destination word comes first. A `u8` is a bit width, and a
/// trailing `u32` is the position of a step to jump to.
#[derive(Clone, Copy, Debug)]
pub enum Step {
    Move(Word, Word),
    Add(Word, Word, Word, u8),
    Sub(Word, Word, Word, u8),
    Mul(Word, Word, Word, u8),
    And(Word, Word, Word),
    Or(Word, Word, Word),
    Xor(Word, Word, Word),
    Eq(Word, Word, Word),
    Ult(Word, Word, Word),
    Slt(Word, Word, Word, u8),
    Integer(BinaryOp, Word, Word, Word, u8),
    Float(BinaryOp, Word, Word, Word, Precision),
    Unary(UnaryOp, Word, Word, Sort, Sort),
    Select(Word, Word, Word, Word),
    Fma(Word, [Word; 3], Precision),
    /// Moves a float, or takes the general path if it is NaN.
    Number(Word, Word, Precision),
    /// Takes the general path if the condition is set, and does nothing otherwise.
    Guard(Word),
    /// Accesses an integer whose width is a multiple of 8. Unusual cases take the general path.
    Load(Access),
    Store(Access),
    Jump(u32),
    Branch(Word, u32, u32),
    /// A jump backward, where the machine may look for a repeated state.
    Loop(u32),
    /// An index into [`Bytecode::switches`].
    Switch(u32),
    /// Indices into [`Bytecode::lists`] for the arguments and for the results.
    Call(u32, u32),
    Return(u32),
    /// The general (slow) path, on which the machine interprets the original instruction or
    /// terminator.
    General,
}

#[derive(Clone, Copy, Debug)]
pub struct Access {
    pub value: Word,
    pub poison: Word,
    pub block: Word,
    pub offset: Word,
    pub bytes: u8,
}

#[derive(Debug)]
pub struct Switch {
    pub value: Reg,
    pub cases: FxHashMap<Int, u32>,
    pub default: u32,
}

/// The instruction or terminator that a step was compiled from.
pub enum Origin<'a> {
    Inst(&'a Inst),
    End(&'a Terminator),
}

#[derive(Debug, Default)]
pub struct Bytecode {
    pub steps: Vec<Step>,
    /// The block and the position in it that each step comes from.
    origins: Vec<(u32, u32)>,
    /// The first word of each register.
    words: Vec<Word>,
    pub constants: Vec<u64>,
    pub frame_size: usize,
    pub params: Vec<Word>,
    pub lists: Vec<Vec<Word>>,
    pub switches: Vec<Switch>,
}

const UNPLACED: Word = Word::MAX;

pub fn word_count(sort: Sort) -> u32 {
    sort.width().div_ceil(64)
}

/// The words of `value`, lowest first.
pub fn words_of(value: &Int) -> impl Iterator<Item = u64> {
    let digits = if value.width() > 64 { value.unsigned().to_u64_digits() } else { Vec::new() };
    let low = value.to_u64().filter(|_| value.width() <= 64);
    let padded = low.into_iter().chain(digits).chain(std::iter::repeat(0));
    padded.take(value.width().div_ceil(64) as usize)
}

/// The integer of `width` bits at the start of `words`.
pub fn int_of(width: u32, words: &[u64]) -> Int {
    if width <= 64 {
        return Int::from_u64(width, words[0] & word_mask(width));
    }
    let halves =
        words[..width.div_ceil(64) as usize].iter().flat_map(|&w| [w as u32, (w >> 32) as u32]);
    Int::from_unsigned(width, num_bigint::BigUint::new(halves.collect()))
}

impl Bytecode {
    pub fn new(body: &Body) -> Bytecode {
        let mut predecessors = vec![0u32; body.blocks.len()];
        for edge in body.blocks.iter().flat_map(|block| block.end.0.edges()) {
            predecessors[edge.target.0 as usize] += 1;
        }
        let code = Bytecode { words: vec![UNPLACED; body.sorts.len()], ..Bytecode::default() };
        let labels = vec![0; body.blocks.len()];
        Compiler { body, code, predecessors, labels, origin: (0, 0) }.compile()
    }

    pub fn word(&self, reg: Reg) -> usize {
        self.words[reg.0 as usize] as usize
    }

    pub fn origin<'a>(&self, body: &'a Body, step: usize) -> (Origin<'a>, Op) {
        let (block, position) = self.origins[step];
        let block = &body.blocks[block as usize];
        match block.insts.get(position as usize) {
            Some((inst, op)) => (Origin::Inst(inst), *op),
            None => (Origin::End(&block.end.0), block.end.1),
        }
    }
}

struct Compiler<'a> {
    body: &'a Body,
    code: Bytecode,
    predecessors: Vec<u32>,
    /// The step position of each label. Jumps hold labels until they are resolved at the end of
    /// compilation. The first labels belong to the blocks.
    labels: Vec<u32>,
    origin: (u32, u32),
}

impl Compiler<'_> {
    fn compile(mut self) -> Bytecode {
        for (reg, value) in &self.body.constants {
            self.word(*reg);
            self.code.constants.extend(words_of(value));
        }
        self.code.params = self.words(self.body.blocks[0].params.iter().copied());
        for (block, index) in self.body.blocks.iter().zip(0..) {
            self.labels[index as usize] = self.code.steps.len() as u32;
            self.origin = (index, 0);
            for (inst, _) in &block.insts {
                let step = self.instruction(inst);
                self.push(step);
                self.origin.1 += 1;
            }
            self.terminator(&block.end.0);
        }
        let resolve = |label: &mut u32| *label = self.labels[*label as usize];
        for step in &mut self.code.steps {
            match step {
                Step::Jump(to) | Step::Loop(to) => resolve(to),
                Step::Branch(_, then, otherwise) => [then, otherwise].into_iter().for_each(resolve),
                _ => {}
            }
        }
        for switch in &mut self.code.switches {
            switch.cases.values_mut().chain([&mut switch.default]).for_each(resolve);
        }
        self.code
    }

    fn push(&mut self, step: Step) {
        self.code.steps.push(step);
        self.code.origins.push(self.origin);
    }

    fn reserve(&mut self, count: u32) -> Word {
        self.code.frame_size += count as usize;
        self.code.frame_size as Word - count
    }

    fn word(&mut self, reg: Reg) -> Word {
        if self.code.words[reg.0 as usize] == UNPLACED {
            self.code.words[reg.0 as usize] = self.reserve(word_count(self.body.sort(reg)));
        }
        self.code.words[reg.0 as usize]
    }

    fn words(&mut self, regs: impl IntoIterator<Item = Reg>) -> Vec<Word> {
        let all = |reg| {
            let first = self.word(reg);
            first..first + word_count(self.body.sort(reg))
        };
        regs.into_iter().flat_map(all).collect()
    }

    fn list(&mut self, regs: impl IntoIterator<Item = Reg>) -> u32 {
        let words = self.words(regs);
        self.code.lists.push(words);
        self.code.lists.len() as u32 - 1
    }

    fn instruction(&mut self, inst: &Inst) -> Step {
        let mut is_wide = false;
        let mut place = |reg| {
            self.word(reg);
            is_wide |= self.body.sort(reg).width() > 64;
        };
        inst.for_each_use(&mut place);
        inst.for_each_result(&mut place);
        match *inst {
            Inst::Call(ref call) => {
                let parts = |slots| <[Slot]>::iter(slots).flat_map(|slot| slot.parts());
                Step::Call(self.list(parts(&call.args)), self.list(parts(&call.results)))
            }
            _ if is_wide => Step::General,
            Inst::Compute(result, expr) => self.compute(result, expr),
            Inst::ChooseNan(ref choice)
                if let Sort::Float(format) = self.body.sort(choice.value) =>
            {
                Step::Number(self.word(choice.result), self.word(choice.value), format)
            }
            Inst::Claim(ref claim) => Step::Guard(self.word(claim.when)),
            Inst::UndefinedIf(condition, _) | Inst::InexactIf(condition, _) => {
                Step::Guard(self.word(condition))
            }
            Inst::Load(slot, at) | Inst::Store(slot, at)
                if slot.block.is_none() && self.body.sort(slot.value).width().is_multiple_of(8) =>
            {
                let [value, poison, block, offset] =
                    [slot.value, slot.poison, at.block, at.offset].map(|reg| self.word(reg));
                let bytes = self.body.sort(slot.value).bytes() as u8;
                let access = Access { value, poison, block, offset, bytes };
                if matches!(inst, Inst::Load(..)) {
                    Step::Load(access)
                } else {
                    Step::Store(access)
                }
            }
            _ => Step::General,
        }
    }

    fn compute(&mut self, result: Reg, expr: Expr<Reg>) -> Step {
        let (to, result) = (self.body.sort(result), self.word(result));
        match expr.map(|reg| (self.word(reg), self.body.sort(reg))) {
            Expr::Unary(
                UnaryOp::ZeroExtend | UnaryOp::FloatToBits | UnaryOp::FloatFromBits,
                (a, _),
            ) => Step::Move(result, a),
            Expr::Unary(op, (a, from)) => Step::Unary(op, result, a, from, to),
            Expr::Binary(op, (a, Sort::Float(format)), (b, _)) if op.is_float() => {
                Step::Float(op, result, a, b, format)
            }
            Expr::Binary(op, (a, sort), (b, _)) => match (op, sort.width() as u8) {
                (BinaryOp::Add, width) => Step::Add(result, a, b, width),
                (BinaryOp::Sub, width) => Step::Sub(result, a, b, width),
                (BinaryOp::Mul, width) => Step::Mul(result, a, b, width),
                (BinaryOp::And, _) => Step::And(result, a, b),
                (BinaryOp::Or, _) => Step::Or(result, a, b),
                (BinaryOp::Xor, _) => Step::Xor(result, a, b),
                (BinaryOp::Eq, _) => Step::Eq(result, a, b),
                (BinaryOp::Ult, _) => Step::Ult(result, a, b),
                (BinaryOp::Slt, width) => Step::Slt(result, a, b, width),
                (op, width) => Step::Integer(op, result, a, b, width),
            },
            Expr::Fma((a, sort), (b, _), (c, _)) => {
                Step::Fma(result, [a, b, c], super::float::format(sort))
            }
            Expr::Select((condition, _), (a, _), (b, _)) => Step::Select(result, condition, a, b),
        }
    }

    fn terminator(&mut self, end: &Terminator) {
        end.for_each_use(|reg| _ = self.word(reg));
        let mut detours = Vec::new();
        // An edge that needs moves, or that jumps backward, gets its own steps after the branch.
        let mut label = |this: &mut Self, edge: &Edge| {
            let moves = this.moves(edge);
            if moves.is_empty() && edge.target.0 > this.origin.0 {
                return edge.target.0;
            }
            this.labels.push(0);
            detours.push((this.labels.len() - 1, moves, edge.target.0));
            this.labels.len() as u32 - 1
        };
        let step = match end {
            Terminator::Jump(edge) => {
                let moves = self.moves(edge);
                return self.follow(moves, edge.target.0, self.origin.0 + 1);
            }
            Terminator::Branch(condition, then, otherwise) => {
                Step::Branch(self.word(*condition), label(self, then), label(self, otherwise))
            }
            Terminator::Switch(value, cases, default) => {
                // The first of several equal cases wins, so it is inserted last.
                let cases =
                    cases.iter().rev().map(|(case, edge)| (case.clone(), label(self, edge)));
                let (cases, default) = (cases.collect(), label(self, default));
                self.code.switches.push(Switch { value: *value, cases, default });
                Step::Switch(self.code.switches.len() as u32 - 1)
            }
            Terminator::Return(regs) => Step::Return(self.list(regs.iter().copied())),
            _ => Step::General,
        };
        self.push(step);
        for (label, moves, target) in detours {
            self.labels[label] = self.code.steps.len() as u32;
            self.follow(moves, target, u32::MAX);
        }
    }

    /// Returns the moves that pass the arguments of `edge`, as (destination, source).
    fn moves(&mut self, edge: &Edge) -> Vec<(Word, Word)> {
        let params = &self.body.blocks[edge.target.0 as usize].params;
        if self.predecessors[edge.target.0 as usize] == 1 {
            // An argument cannot change while the parameter is live, so the two share their words.
            for (param, &argument) in params.iter().zip(&edge.args) {
                self.code.words[param.0 as usize] = self.word(argument);
            }
            return Vec::new();
        }
        let (to, from) =
            (self.words(params.iter().copied()), self.words(edge.args.iter().copied()));
        to.into_iter().zip(from).filter(|(to, from)| to != from).collect()
    }

    /// Emits `moves` as a parallel assignment, then a jump to the block `target`. The jump is
    /// omitted if `target` is `next`.
    fn follow(&mut self, mut moves: Vec<(Word, Word)>, target: u32, next: u32) {
        let assigned: FxHashSet<Word> = moves.iter().map(|&(to, _)| to).collect();
        for (_, from) in moves.iter_mut().filter(|(_, from)| assigned.contains(from)) {
            let saved = self.reserve(1);
            self.push(Step::Move(saved, std::mem::replace(from, saved)));
        }
        moves.into_iter().for_each(|(to, from)| self.push(Step::Move(to, from)));
        if target <= self.origin.0 {
            self.push(Step::Loop(target));
        } else if target != next {
            self.push(Step::Jump(target));
        }
    }
}
