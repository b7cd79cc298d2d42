//! Builds a function body in the core language, with sort checks and constant folding.

use rustc_hash::FxHashMap;

use super::Sort;
use super::code::{
    BasicBlock, BinaryOp, BlockId, Body, Edge, Expr, Inst, Mark, NanChoice, Reg, Regs, Terminator,
    UnaryOp,
};
use super::code::{word_mask, word_signed};
use crate::{Int, Op};

pub(super) struct Emitter {
    pub body: Body,
    /// The value of each register that is a constant of at most 64 bits.
    known: Vec<Option<u64>>,
    words: FxHashMap<(Sort, u64), Reg>,
    symbols: FxHashMap<u64, Reg>,
    /// The size and alignment of each block that the code allocates, keyed by its block number's
    /// register.
    pub allocations: FxHashMap<Reg, (Reg, u64)>,
    /// The poison flag of the last `undef`.
    pub last_undef: Option<Reg>,
    /// Maps each float that depends on a NaN choice to the same float without that choice.
    nan_choices: FxHashMap<Reg, Reg>,
    /// Whether the module may lay data out in a way that is not modelled.
    pub has_opaque_layout: bool,
    /// `None` after a terminator. Instructions are then dropped.
    current: Option<BlockId>,
    /// The op whose meaning is running.
    op: Op,
    /// Where that op's code starts.
    start: Option<(BlockId, usize)>,
    /// The blocks from this one on were made by that meaning.
    first_new_block: usize,
    /// The first misuse of the core language by that meaning.
    fault: Option<String>,
}

/// Runs once per call, before the function's own entry block.
pub(super) const PROLOGUE: BlockId = BlockId(0);

impl Emitter {
    pub fn new(op: Op) -> Emitter {
        let mut emitter = Emitter {
            body: Body { sorts: Vec::with_capacity(32), ..Body::default() },
            known: Vec::with_capacity(32),
            words: FxHashMap::default(),
            symbols: FxHashMap::default(),
            allocations: FxHashMap::default(),
            last_undef: None,
            nan_choices: FxHashMap::default(),
            has_opaque_layout: false,
            first_new_block: 0,
            current: Some(PROLOGUE),
            op,
            start: None,
            fault: None,
        };
        emitter.block();
        emitter
    }

    pub fn sort(&self, reg: Reg) -> Sort {
        self.body.sort(reg)
    }

    pub fn known(&self, reg: Reg) -> Option<u64> {
        self.known[reg.0 as usize]
    }

    pub fn is_open(&self) -> bool {
        self.current.is_some()
    }

    pub fn has_fault(&self) -> bool {
        self.fault.is_some()
    }

    pub fn reg(&mut self, sort: Sort) -> Reg {
        self.body.sorts.push(sort);
        self.known.push(None);
        Reg(self.known.len() as u32 - 1)
    }

    /// A constant of at most 64 bits.
    pub fn word(&mut self, sort: Sort, bits: u64) -> Reg {
        let bits = bits & word_mask(sort.width());
        if let Some(&reg) = self.words.get(&(sort, bits)) {
            return reg;
        }
        let reg = self.reg(sort);
        self.known[reg.0 as usize] = Some(bits);
        self.words.insert((sort, bits), reg);
        self.body.constants.push((reg, Int::from_u64(sort.width(), bits)));
        reg
    }

    /// Returns the register for a symbol's block number. It is never shared with an integer
    /// constant, since a proof renumbers symbols.
    pub fn symbol(&mut self, block: u64) -> Reg {
        if let Some(&reg) = self.symbols.get(&block) {
            return reg;
        }
        let reg = self.reg(Sort::WORD);
        self.known[reg.0 as usize] = Some(block);
        self.symbols.insert(block, reg);
        self.body.constants.push((reg, Int::from_u64(64, block)));
        self.body.symbols.push(reg);
        reg
    }

    pub fn constant(&mut self, sort: Sort, value: &Int) -> Reg {
        self.check(value.width() == sort.width(), "a constant has the wrong width");
        if sort.width() <= 64 {
            return self.word(sort, value.to_u64().unwrap_or(0));
        }
        let reg = self.reg(sort);
        self.body.constants.push((reg, value.clone()));
        reg
    }

    /// Records a misuse unless `holds`. The op then has no meaning, rather than a wrong one.
    pub fn check(&mut self, holds: bool, misuse: &str) {
        if !holds && self.fault.is_none() {
            self.fault = Some(misuse.to_owned());
        }
    }

    pub fn expect(&mut self, reg: Reg, sort: Sort) {
        let found = self.sort(reg);
        if found != sort {
            self.check(false, &format!("expected {sort}, found {found}"));
        }
    }

    pub fn unary(&mut self, op: UnaryOp, a: Reg, to: Sort) -> Reg {
        use {Sort::*, UnaryOp::*};
        let from = self.sort(a);
        let fits = match (op, from, to) {
            (ZeroExtend | SignExtend, Bits(from), Bits(to)) => from < to,
            (Truncate, Bits(from), Bits(to)) => from > to && to > 0,
            (FloatNeg | FloatAbs | FloatIsNegative | FloatRoundToZero, Float(_), _) => true,
            (FloatRoundUp | FloatRoundDown | FloatRoundAway | FloatRoundToEven, Float(_), _) => {
                true
            }
            (FloatSqrt | FloatConvert, Float(_), Float(_))
            | (SignedToFloat | UnsignedToFloat, Bits(_), Float(_)) => true,
            (FloatToSigned | FloatToUnsigned, Float(_), Bits(1..)) => true,
            (FloatFromBits, Bits(_), Float(_)) | (FloatToBits, Float(_), Bits(_)) => {
                from.width() == to.width()
            }
            _ => false,
        };
        if !fits {
            self.check(false, &format!("{op:?} cannot turn {from} into {to}"));
            return a;
        }
        let keeps_bits = matches!(op, FloatNeg | FloatAbs | FloatToBits);
        let a = if keeps_bits { a } else { self.before_nan_choice(a) };
        match (op, self.known(a)) {
            (ZeroExtend | Truncate | FloatFromBits | FloatToBits, Some(a)) if to.width() <= 64 => {
                self.word(to, a)
            }
            (FloatNeg, Some(a)) => self.word(to, a ^ 1 << (to.width() - 1)),
            (SignExtend, Some(a)) if to.width() <= 64 => {
                self.word(to, word_signed(from.width(), a) as u64)
            }
            (FloatNeg | FloatAbs, _) => self.keeping_nans(to, Expr::Unary(op, a)),
            _ => self.compute(to, Expr::Unary(op, a)),
        }
    }

    pub fn binary(&mut self, op: BinaryOp, a: Reg, b: Reg) -> Reg {
        use BinaryOp::*;
        let sort = self.sort(a);
        self.expect(b, if op == FloatPowi { Sort::Bits(64) } else { sort });
        self.check(
            op == Eq || op.is_float() == matches!(sort, Sort::Float(_)),
            "integers and floats are mixed up",
        );
        let result = if op.is_comparison() { Sort::BOOL } else { sort };
        let [a, b] = [a, b].map(|it| if op.is_float() { self.before_nan_choice(it) } else { it });
        let (a, b) = if op.is_commutative() && self.known(a).is_some() { (b, a) } else { (a, b) };
        if let (Some(x), Some(y)) = (self.known(a), self.known(b))
            && let Some(folded) = op.on_words(sort.width(), x, y)
        {
            return self.word(result, folded);
        }
        let all_ones = self.known(b).is_some_and(|b| b == word_mask(sort.width().min(64)));
        match (op, self.known(b)) {
            (Add | Sub | Or | Xor | Shl | LShr | AShr, Some(0)) | (Mul, Some(1)) => a,
            (And | Mul, Some(0)) => b,
            (And, _) if all_ones => a,
            (Or, _) if all_ones => b,
            (And | Or, _) if a == b => a,
            _ => self.compute(result, Expr::Binary(op, a, b)),
        }
    }

    /// The operands must be floats of one format.
    pub fn fma(&mut self, operands: [Reg; 3]) -> Reg {
        let [a, b, c] = operands.map(|it| self.before_nan_choice(it));
        self.compute(self.sort(a), Expr::Fma(a, b, c))
    }

    pub fn select(&mut self, condition: Reg, then: Reg, otherwise: Reg) -> Reg {
        let sort = self.sort(then);
        self.expect(condition, Sort::BOOL);
        self.expect(otherwise, sort);
        match self.known(condition) {
            Some(0) => otherwise,
            Some(_) => then,
            None if then == otherwise => then,
            None => self.keeping_nans(sort, Expr::Select(condition, then, otherwise)),
        }
    }

    /// Returns a float that equals `reg` except in the bits of a NaN, and so needs no NaN choice.
    pub fn before_nan_choice(&self, reg: Reg) -> Reg {
        self.nan_choices.get(&reg).copied().unwrap_or(reg)
    }

    /// Computes `expr`, which preserves the bits of a NaN, both with and without the NaN choice.
    fn keeping_nans(&mut self, sort: Sort, expr: Expr<Reg>) -> Reg {
        let result = self.compute(sort, expr);
        let before = if matches!(sort, Sort::Float(_)) {
            expr.map(|reg| self.before_nan_choice(reg))
        } else {
            expr
        };
        if before != expr {
            let before = self.compute(sort, before);
            self.nan_choices.insert(result, before);
        }
        result
    }

    pub fn choose_nan(&mut self, value: Reg, mut sources: Regs, is_strict: bool) -> Reg {
        let Sort::Float(format) = self.sort(value) else { return value };
        sources.retain(|&mut source| self.known(source).is_none_or(|bits| format.is_nan(bits)));
        sources.dedup();
        let (result, value) = (self.reg(self.sort(value)), self.before_nan_choice(value));
        self.nan_choices.insert(result, value);
        self.push(Inst::ChooseNan(NanChoice { result, value, sources, is_strict }));
        result
    }

    /// Makes a check that reaches this point answer unknown.
    pub fn inexact(&mut self, why: &'static str) {
        let always = self.word(Sort::BOOL, 1);
        self.push(Inst::InexactIf(always, why));
    }

    /// Notes that the code here depends on how data is laid out.
    pub fn depends_on_layout(&mut self) {
        if self.has_opaque_layout {
            self.inexact(
                "an attribute of the module is not modelled, and may change the layout of data",
            );
        }
    }

    /// Inserts `mark` before the code of the current op. If the mark is an event, a check cannot
    /// rely on that code's undefined behavior, since an opaque attribute may make it defined.
    pub fn mark_op(&mut self, mut mark: Mark, gives_pointer: bool) {
        let Some((block, start)) = self.start else { return };
        let (op, always) = (self.op, self.word(Sort::BOOL, 1));
        let mut head = Vec::new();
        let only_accesses = |&(index, start): &(usize, usize)| {
            let BasicBlock { insts, end, .. } = &self.body.blocks[index];
            let goes_on =
                end.0.edges().next().is_some() || self.current == Some(BlockId(index as u32));
            let is_more =
                |it: &Inst| matches!(it, Inst::Call(_) | Inst::Write(..) | Inst::Lifetime(..));
            goes_on && !insts[start..].iter().any(|it| is_more(&it.0))
        };
        let span = self.span((Some((block.0 as usize, start)), self.first_new_block));
        if mark.is_access && (gives_pointer || !span.iter().all(only_accesses)) {
            mark.is_access = false;
            head.push((
                Inst::InexactIf(always, "an op with an opaque attribute takes a pointer"),
                op,
            ));
        }
        let doubts = mark.is_event;
        head.push((Inst::Mark(Box::new(mark)), op));
        self.body.blocks[block.0 as usize].insts.splice(start..start, head);
        for (index, start) in span.into_iter().filter(|_| doubts) {
            let why = "an op with an opaque attribute has undefined behavior";
            let block = &mut self.body.blocks[index];
            for (inst, op) in block.insts.split_off(start) {
                if let Inst::UndefinedIf(condition, _) = inst {
                    block.insts.push((Inst::InexactIf(condition, why), op));
                }
                block.insts.push((inst, op));
            }
            if matches!(block.end.0, Terminator::Undefined(_)) {
                block.insts.push((Inst::InexactIf(always, why), op));
            }
        }
    }

    /// Returns the position of the next instruction, and the number of the next block.
    pub fn position(&self) -> (Option<(usize, usize)>, usize) {
        let end =
            |block: BlockId| (block.0 as usize, self.body.blocks[block.0 as usize].insts.len());
        (self.current.map(end), self.body.blocks.len())
    }

    /// Returns the code emitted since `position`, as the index of each block and of its first new
    /// instruction.
    pub fn span(&self, (start, first): (Option<(usize, usize)>, usize)) -> Vec<(usize, usize)> {
        start.into_iter().chain((first..self.body.blocks.len()).map(|block| (block, 0))).collect()
    }

    fn compute(&mut self, sort: Sort, expr: Expr<Reg>) -> Reg {
        let result = self.reg(sort);
        self.push(Inst::Compute(result, expr));
        result
    }

    pub fn push(&mut self, inst: Inst) {
        if let Some(block) = self.current {
            self.push_to(block, inst);
        }
    }

    pub fn push_to(&mut self, block: BlockId, inst: Inst) {
        self.body.blocks[block.0 as usize].insts.push((inst, self.op));
    }

    pub fn block(&mut self) -> BlockId {
        let end = (Terminator::Unsupported(String::new()), self.op);
        self.body.blocks.push(BasicBlock { params: Regs::new(), insts: Vec::new(), end });
        BlockId(self.body.blocks.len() as u32 - 1)
    }

    pub fn add_param(&mut self, block: BlockId, reg: Reg) {
        self.body.blocks[block.0 as usize].params.push(reg);
    }

    pub fn switch_to(&mut self, block: BlockId) {
        self.current = Some(block);
    }

    pub fn terminate(&mut self, terminator: Terminator) {
        let Some(block) = self.current.take() else { return };
        let fits = |edge: &Edge| {
            let params = &self.body.blocks[edge.target.0 as usize].params;
            params.iter().map(|&reg| self.sort(reg)).eq(edge.args.iter().map(|&reg| self.sort(reg)))
        };
        let all_fit = terminator.edges().all(fits);
        self.check(all_fit, "the values of a jump do not fit its target");
        self.body.blocks[block.0 as usize].end = (terminator, self.op);
    }

    pub fn begin_op(&mut self, op: Op) {
        self.op = op;
        self.first_new_block = self.body.blocks.len();
        self.start =
            self.current.map(|block| (block, self.body.blocks[block.0 as usize].insts.len()));
    }

    /// If the op's meaning misused the core language, discards its code and returns the reason.
    pub fn take_fault(&mut self) -> Option<String> {
        let fault = self.fault.take()?;
        self.current = self.start.map(|(block, len)| {
            self.body.blocks[block.0 as usize].insts.truncate(len);
            block
        });
        Some(fault)
    }

    pub fn finish(self) -> Body {
        super::finish::clean(self.body)
    }
}
