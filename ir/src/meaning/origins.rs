//! Checks code against its promises about memory, by finding the possible origins of each pointer.
//!
//! An instruction that certainly breaks a promise gets undefined behavior. One that might break it
//! gets a [`Claim`]. A call records the promises that its callee must keep.

use super::code::{
    Address, BinaryOp, Call, Claim, Contract, Exclusion, Expr, Inst, Lifetime, Program, Reg, Slot,
    Storage, SymbolKind, Terminator, Text,
};
use super::emitter::Emitter;
use super::{Promises, Sort};

/// A bit set of the possible origins of a pointer. The low bits stand for the pointer arguments.
type Origins = u64;

const MOST_ARGUMENTS: usize = 60;
/// Memory that the code has allocated itself, or that is constant.
const OWN: Origins = 1 << 60;
const OTHER: Origins = 1 << 61;
/// C's `errno`. A pointer that may be `OTHER` may also have this origin.
const ERRNO: Origins = 1 << 62;

const READ: Promises = Promises::NO_READ_ARGUMENT;
const WRITE: Promises = Promises::NO_WRITE_ARGUMENT;
const BROKEN: &str = "memory is accessed in a way that an attribute rules out";

/// Enforces `contract` on the code in `span`. Each entry of `span` is a block and its first
/// instruction.
pub(super) fn enforce(
    code: &mut Emitter,
    program: &Program,
    span: &[(usize, usize)],
    (contract, arguments): (&Contract, &[Slot]),
) {
    if contract.clone().without(Promises::INHERITED | Promises::PROGRESS).is_empty() {
        return;
    }
    let mut flow = Flow::new(code, program, contract, arguments);
    while flow.spread(code, span) {}
    for &(index, start) in span {
        let insts = code.body.blocks[index].insts.split_off(start);
        let mut checks = Checks { flow: &flow, code, added: Vec::new() };
        let mut checked = Vec::with_capacity(insts.len());
        for (mut inst, op) in insts {
            checks.instruction(&mut inst);
            checked.extend(checks.added.drain(..).chain([inst]).map(|it| (it, op)));
        }
        let (end, op) = checks.code.body.blocks[index].end.clone();
        checks.terminator(&end);
        checked.extend(checks.added.into_iter().map(|it| (it, op)));
        code.body.blocks[index].insts.extend(checked);
    }
}

struct Flow<'a> {
    program: &'a Program,
    contract: &'a Contract,
    /// Each origin with the promises about its pointers, expressed as promises about arguments.
    rules: Vec<(Origins, Promises)>,
    /// The origins of each pointer, keyed by the register that holds its block.
    origins: rustc_hash::FxHashMap<Reg, Origins>,
    /// The origins of the pointers that may be found in memory.
    loose: Origins,
}

impl<'a> Flow<'a> {
    fn new(
        code: &Emitter,
        program: &'a Program,
        contract: &'a Contract,
        arguments: &[Slot],
    ) -> Flow<'a> {
        let whole = contract.implied();
        let as_argument = |read, write| {
            let accesses = [(read, READ), (write, WRITE), (Promises::NO_FREE, Promises::NO_FREE)];
            accesses.into_iter().filter(|it| whole.contains(it.0)).map(|it| it.1).collect()
        };
        let rules = vec![
            (OTHER, as_argument(Promises::NO_READ_OTHER, Promises::NO_WRITE_OTHER)),
            (ERRNO, as_argument(Promises::NO_READ_ERRNO, Promises::NO_WRITE_ERRNO)),
        ];
        let mut flow =
            Flow { program, contract, rules, origins: Default::default(), loose: OTHER | ERRNO };
        let pointers = arguments.iter().enumerate().filter_map(|(at, it)| Some((at, it.block?)));
        for (number, (index, block)) in pointers.enumerate() {
            // Arguments beyond the limit have no bit, so assume that they may alias the first.
            let origin = if number < MOST_ARGUMENTS { 1 << number } else { OWN | 1 };
            flow.rules.push((origin & !OWN, contract.argument(index)));
            *flow.origins.entry(block).or_default() |= origin;
            flow.loose |= origin & OWN;
        }
        for &reg in &code.body.symbols {
            let symbol = code.known(reg).and_then(|block| program.symbol_at(block));
            let is_constant = symbol.is_some_and(
                |id| matches!(&program.symbol(id).kind, SymbolKind::Global(it) if it.constant),
            );
            flow.origins.entry(reg).or_insert(if is_constant { OWN } else { OTHER | ERRNO });
        }
        flow
    }

    fn of(&self, block: Reg) -> Origins {
        self.origins.get(&block).copied().unwrap_or(0)
    }

    /// Returns the subset of `origins` that any of `promises` applies to.
    fn bound(&self, origins: Origins, promises: Promises) -> Origins {
        let rules = self.rules.iter().filter(|it| it.1.intersects(promises));
        rules.fold(0, |all, it| all | it.0) & origins
    }

    /// Returns the union of the promises about `origins`.
    fn promised(&self, origins: Origins) -> Promises {
        self.rules.iter().filter(|it| it.0 & origins != 0).map(|it| it.1).collect()
    }

    /// Returns the combined promises of `call` and its callee.
    fn offered(&self, code: &Emitter, call: &Call) -> Contract {
        let symbol = code.known(call.callee.block).and_then(|it| self.program.symbol_at(it));
        let callee = symbol.and_then(|id| self.program.function(id));
        callee.map_or_else(|| call.contract.clone(), |it| it.contract.and(&call.contract))
    }

    /// Propagates origins through each instruction once. Returns whether anything changed.
    fn spread(&mut self, code: &Emitter, span: &[(usize, usize)]) -> bool {
        let (mut has_grown, loose) = (false, self.loose);
        let mut add = |flow: &mut Flow<'_>, reg: Option<Reg>, origins: Origins| {
            if let Some(reg) = reg.filter(|&reg| origins & !flow.of(reg) != 0) {
                *flow.origins.entry(reg).or_default() |= origins;
                has_grown = true;
            }
        };
        for &(index, start) in span {
            let block = &code.body.blocks[index];
            for (inst, _) in &block.insts[start..] {
                let (result, origins) = match *inst {
                    Inst::Compute(to, Expr::Select(_, a, b)) => (Some(to), self.of(a) | self.of(b)),
                    Inst::Allocate { block, .. } => (Some(block), OWN),
                    Inst::Load(slot, _) => (slot.block, self.loose),
                    Inst::PointerAt(Address { block, .. }, _) | Inst::Variadics(block) => {
                        (Some(block), self.loose)
                    }
                    Inst::Store(Slot { block: Some(block), .. }, _)
                    | Inst::AddressOf(_, Address { block, .. }) => {
                        self.loose |= self.of(block);
                        continue;
                    }
                    Inst::Call(ref call) => {
                        let (offered, mut returned) = (self.offered(code, call), 0);
                        for (index, slot) in call.args.iter().enumerate() {
                            let origins = slot.block.map_or(0, |it| self.of(it));
                            let unless = |promise| match offered.argument(index).contains(promise) {
                                true => 0,
                                false => origins,
                            };
                            self.loose |= unless(Promises::NO_CAPTURE);
                            returned |= unless(Promises::NO_RETURN_ARGUMENT);
                        }
                        returned |= self.loose;
                        call.results.iter().for_each(|slot| add(self, slot.block, returned));
                        continue;
                    }
                    _ => continue,
                };
                add(self, result, origins);
            }
            for edge in block.end.0.edges() {
                let params = &code.body.blocks[edge.target.0 as usize].params;
                for (&param, &argument) in params.iter().zip(&edge.args) {
                    let origins = self.of(argument);
                    add(self, Some(param), origins);
                }
            }
        }
        has_grown || self.loose != loose
    }
}

/// Builds the checks that are inserted before each instruction.
struct Checks<'a> {
    flow: &'a Flow<'a>,
    code: &'a mut Emitter,
    added: Vec<Inst>,
}

impl Checks<'_> {
    fn instruction(&mut self, inst: &mut Inst) {
        match *inst {
            Inst::Load(slot, at) => self.scalar_access(slot, at, READ),
            Inst::Store(slot, at) => {
                self.scalar_access(slot, at, WRITE);
                slot.block.into_iter().for_each(|it| self.doubt(it, Promises::NO_CAPTURE));
            }
            Inst::Fill { to, len, .. } | Inst::Forget(to, len) => self.access(to, len, WRITE),
            Inst::Copy { to, from, len } => {
                self.access(from, len, READ);
                self.access(to, len, WRITE);
            }
            Inst::Write(_, ref text) => {
                if let Text::Memory(at, _) | Text::CString(at) = *text {
                    self.doubt(at.block, READ);
                }
                self.changes_state(Promises::NO_WRITE_OTHER);
            }
            Inst::Allocate { storage: Storage::Heap, .. } => self.changes_state(Promises::empty()),
            Inst::Lifetime(Lifetime::Free, at) => {
                self.doubt(at.block, Promises::NO_FREE | WRITE);
                self.changes_state(Promises::empty());
            }
            Inst::AddressOf(_, at) => {
                self.doubt(at.block, Promises::NO_CAPTURE | Promises::NO_ADDRESS)
            }
            Inst::Compare(ref it) if it.is_shown => {
                for (own, other) in
                    [(it.operands[0], it.operands[1]), (it.operands[1], it.operands[0])]
                {
                    let is_null = [other.block, other.offset].map(|reg| self.code.known(reg));
                    match it.is_equality && is_null == [Some(0); 2] {
                        true => self.doubt(own.block, Promises::NO_NULL_TEST),
                        false => self.doubt(own.block, Promises::NO_ADDRESS),
                    }
                }
            }
            Inst::Mark(ref mark) if mark.is_event => {
                let pointers = mark.operands.iter().filter_map(|slot| slot.block);
                pointers.for_each(|block| self.doubt(block, Promises::OF_ARGUMENT));
                self.changes_state(Promises::NO_WRITE_OTHER | Promises::NO_READ_OTHER);
            }
            Inst::Call(ref mut call) => self.call(call),
            _ => {}
        }
    }

    fn terminator(&mut self, end: &Terminator) {
        match end {
            Terminator::Return(regs) => {
                regs.iter().for_each(|&reg| self.doubt(reg, Promises::NO_RETURN_ARGUMENT))
            }
            Terminator::Trap(_) | Terminator::Exit(_) => {
                self.changes_state(Promises::NO_WRITE_OTHER)
            }
            Terminator::Abort if self.flow.contract.whole.contains(Promises::NO_WRITE_HIDDEN) => {
                self.changes_state(Promises::empty())
            }
            _ => {}
        }
    }

    fn call(&mut self, call: &mut Call) {
        let (flow, offered) = (self.flow, self.flow.offered(self.code, call));
        let owed =
            |slot: &Slot| slot.block.map_or(Promises::empty(), |it| flow.promised(flow.of(it)));
        // Drop two promises: returned pointers are tracked here, and the callee cannot know whether
        // its pointer is the only one.
        let ours = Promises::NO_RETURN_ARGUMENT | Promises::EXCLUSIVE;
        let whole = flow.contract.implied() - Promises::INHERITED - Promises::PROGRESS;
        call.owed = call.owed.and(&Contract {
            whole: whole - (Promises::OF_ARGUMENT - Promises::NO_FREE),
            arguments: call.args.iter().map(|slot| owed(slot) - ours).collect(),
        });
        // The callee may also reach arguments that have been stored in memory.
        let loose = flow.promised(flow.loose & !(OTHER | ERRNO));
        for (access, promise) in
            [(READ, Promises::NO_READ_OTHER), (WRITE, Promises::NO_WRITE_OTHER)]
        {
            if loose.contains(access) && !(offered.whole | whole).contains(promise) {
                self.claim(access, Default::default());
            }
        }
    }

    fn scalar_access(&mut self, slot: Slot, at: Address, kind: Promises) {
        let len = self.code.word(Sort::WORD, self.code.sort(slot.value).bytes());
        self.access(at, len, kind);
    }

    fn access(&mut self, at: Address, len: Reg, kind: Promises) {
        let origins = self.flow.of(at.block);
        match self.flow.bound(origins, kind) {
            0 => {}
            bound if bound == origins => {
                let (is_any, zero) = (self.code.reg(Sort::BOOL), self.code.word(Sort::WORD, 0));
                self.added.push(Inst::Compute(is_any, Expr::Binary(BinaryOp::Ult, zero, len)));
                self.added.push(Inst::UndefinedIf(is_any, BROKEN));
            }
            _ => self.claim(kind, [at.block, at.offset].into_iter().collect()),
        }
        let exclusive = self.flow.bound(!0, Promises::EXCLUSIVE);
        if exclusive != 0 {
            let inside = if origins.is_power_of_two() { origins & exclusive } else { 0 };
            let (outside, is_write) = (exclusive & !origins, kind == WRITE);
            self.added.push(Inst::Exclusion(Exclusion { at, len, is_write, inside, outside }));
        }
    }

    /// Emits a claim if a use of the pointer into `block` may break one of `promises`.
    fn doubt(&mut self, block: Reg, promises: Promises) {
        let doubted = self.flow.promised(self.flow.of(block)) & promises;
        if !doubted.is_empty() {
            self.claim(doubted, [block].into_iter().collect());
        }
    }

    /// Emits a claim if an instruction that uses hidden state may break a promise about that state,
    /// or one in `also`.
    fn changes_state(&mut self, also: Promises) {
        let hidden = Promises::NO_READ_HIDDEN | Promises::NO_WRITE_HIDDEN;
        let doubted = self.flow.contract.whole & (hidden | also);
        if !doubted.is_empty() {
            self.claim(doubted, Default::default());
        }
    }

    fn claim(&mut self, promises: Promises, operands: super::code::Regs) {
        let (name, when) = (promises.to_string(), self.code.word(Sort::BOOL, 1));
        let what = super::code::Opaque { name, value: String::new() };
        self.added.push(Inst::Claim(Box::new(Claim { what, when, operands })));
    }
}
