//! Programs in the core language: what meanings build and engines read. It is no part of the API.
//!
//! A function body is a control-flow graph in SSA form over [`Reg`]isters, which hold bit vectors and
//! floats. Poison is explicit, as a second register beside each value, and a pointer is two words: a
//! block number and an offset. Block 0 is null's, and [`SymbolId::block`] numbers those of symbols.

use smallvec::SmallVec;

pub use super::primitive::{BinaryOp, Expr, UnaryOp, word_mask, word_signed};
pub use super::translate::Translator;
use super::{Linking, Promises, Shape, Sort, Stream};
use crate::{Int, Op};

/// The functions and globals that some entry points can reach.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Program {
    /// Every symbol, indexed by [`SymbolId`].
    pub symbols: Vec<Symbol>,
}

/// The position of a symbol in its [`Program`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SymbolId(pub u32);

impl SymbolId {
    /// The number of the block that the symbol's address points to.
    pub fn block(self) -> u64 {
        u64::from(self.0) + 1
    }
}

impl Program {
    /// The symbol `id`.
    pub fn symbol(&self, id: SymbolId) -> &Symbol {
        &self.symbols[id.0 as usize]
    }

    /// The symbol whose address is in this block.
    pub fn symbol_at(&self, block: u64) -> Option<SymbolId> {
        (1..=self.symbols.len() as u64).contains(&block).then(|| SymbolId(block as u32 - 1))
    }

    /// Whether no other block can share the address of the live `block`, which has this `size`.
    pub fn has_own_address(&self, block: u64, size: u64) -> bool {
        match self.symbol_at(block).map(|id| self.symbol(id)) {
            Some(Symbol { linking, kind, .. }) => {
                linking.has_identity && (size > 0 || matches!(kind, SymbolKind::Function(_)))
            }
            None => block == 0 || size > 0,
        }
    }

    /// The function `id`, if that symbol is one.
    pub fn function(&self, id: SymbolId) -> Option<&Function> {
        match &self.symbol(id).kind {
            SymbolKind::Function(function) => Some(function),
            _ => None,
        }
    }
}

/// Something with an address.
#[derive(Clone, Debug, PartialEq)]
pub struct Symbol {
    /// The name without its `@`; empty for a string literal.
    pub name: String,
    /// What the name stands for.
    pub kind: SymbolKind,
    /// How other modules see it.
    pub linking: Linking,
    /// Its attributes that are not modelled, in order of their names.
    pub opaque: Vec<Opaque>,
    /// The attributes of the modules around it, any of which may change the layout of data.
    pub surroundings: Vec<Opaque>,
}

/// An attribute that is not modelled, as text, so that two modules can be compared.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Opaque {
    /// Its name.
    pub name: String,
    /// Its value.
    pub value: String,
}

/// What a [`Symbol`] stands for.
#[derive(Clone, Debug, PartialEq)]
pub enum SymbolKind {
    /// A function, with or without a body.
    Function(Function),
    /// A block of memory that lives as long as the program.
    Global(Global),
    /// A symbol without a meaning, and why.
    Unsupported(String),
}

/// A function's signature and body.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Function {
    /// The parameters.
    pub params: Vec<Parameter>,
    /// The results.
    pub results: Vec<Parameter>,
    /// Whether further arguments are allowed.
    pub variadic: bool,
    /// `None` for an unknown function, a call of which is an observable event.
    pub body: Option<Body>,
    /// What it promises.
    pub promises: Promises,
    /// The number of its calling convention.
    pub convention: u32,
    /// All else that a caller and this function must agree on.
    pub interface: String,
    /// Whether a call that finds no body here misses attributes, unless it is [direct](Call::is_direct).
    pub has_conditions: bool,
}

impl Function {
    pub(super) fn accepts(&self, args: &[Sort], results: &[Sort]) -> bool {
        let params = Parameter::sorts(&self.params);
        (if self.variadic { args.starts_with(&params) } else { args == params })
            && results == Parameter::sorts(&self.results)
    }
}

/// A parameter or result of a function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    /// The shape of its values.
    pub shape: Shape,
    /// Whether poison here is undefined behavior. The body already checks that.
    pub noundef: bool,
}

impl Parameter {
    /// The sorts of all the scalars of `params`, in order.
    pub fn sorts(params: &[Parameter]) -> Vec<Sort> {
        let mut sorts = Vec::with_capacity(params.len());
        params.iter().for_each(|param| param.shape.for_each_sort(|sort| sorts.push(sort)));
        sorts
    }
}

/// A global block of memory.
#[derive(Clone, Debug, PartialEq)]
pub struct Global {
    /// The size in bytes.
    pub size: u64,
    /// The alignment in bytes.
    pub align: u64,
    /// Whether writing to it is undefined behavior.
    pub constant: bool,
    /// Its first contents.
    pub contents: Contents,
    /// Whether it is defined elsewhere, perhaps with a greater size.
    pub is_declared_only: bool,
}

/// What a [`Global`] holds when the program starts.
#[derive(Clone, Debug, PartialEq)]
pub enum Contents {
    /// These bytes, then zeros.
    Bytes(Vec<u8>),
    /// Nothing yet.
    Uninitialized,
    /// What this code, which takes and returns nothing, stores there.
    Computed(Body),
}

/// A register of a [`Body`], assigned once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Reg(pub u32);

/// The position of a basic block in its [`Body`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BlockId(pub u32);

/// A list of registers.
pub type Regs = SmallVec<[Reg; 4]>;

/// A control-flow graph. It starts at block 0, whose parameters are the function's.
///
/// Parameters, results and call arguments are flat: each scalar gives its value, then its block if it is
/// a pointer, then its poison flag.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Body {
    /// The sort of each register; never [`Sort::Pointer`].
    pub sorts: Vec<Sort>,
    /// The registers that hold a constant throughout. A float is given by its bits.
    pub constants: Vec<(Reg, Int)>,
    /// The basic blocks.
    pub blocks: Vec<BasicBlock>,
}

impl Body {
    /// The sort of `reg`.
    pub fn sort(&self, reg: Reg) -> Sort {
        self.sorts[reg.0 as usize]
    }
}

/// Straight-line code. Each step carries the op it came from, for diagnostics.
#[derive(Clone, Debug)]
pub struct BasicBlock {
    /// The registers that edges into this block assign.
    pub params: Regs,
    /// The instructions.
    pub insts: Vec<(Inst, Op)>,
    /// What happens next.
    pub end: (Terminator, Op),
}

/// Equal blocks do the same, whichever ops they came from.
impl PartialEq for BasicBlock {
    fn eq(&self, other: &BasicBlock) -> bool {
        (&self.params, &self.end.0) == (&other.params, &other.end.0)
            && self.insts.iter().map(|(inst, _)| inst).eq(other.insts.iter().map(|(inst, _)| inst))
    }
}

/// A pointer: a block number and an offset, both words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Address<T = Reg> {
    /// The block number.
    pub block: T,
    /// The offset in bytes.
    pub offset: T,
}

/// One scalar: its value, or a pointer's offset and block, and whether it is poison.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Slot<T = Reg> {
    /// The value, or a pointer's offset. It is arbitrary where `poison` is set.
    pub value: T,
    /// The block of a pointer.
    pub block: Option<T>,
    /// The poison flag.
    pub poison: T,
}

impl<T: Copy> Slot<T> {
    /// The parts in their flat order.
    pub fn parts(self) -> impl Iterator<Item = T> {
        [Some(self.value), self.block, Some(self.poison)].into_iter().flatten()
    }

    /// Calls `visit` with each part, in their flat order.
    #[inline]
    pub fn for_each_part(self, mut visit: impl FnMut(T)) {
        visit(self.value);
        self.block.map(&mut visit);
        visit(self.poison);
    }

    /// The next scalar of `sort` in a flat list of parts.
    pub fn take(sort: Sort, parts: &mut impl Iterator<Item = T>) -> Option<Slot<T>> {
        let value = parts.next()?;
        let block = if sort == Sort::Pointer { Some(parts.next()?) } else { None };
        Some(Slot { value, block, poison: parts.next()? })
    }

    /// The same scalar with each part passed through `f`.
    pub fn map<U>(self, mut f: impl FnMut(T) -> U) -> Slot<U> {
        Slot { value: f(self.value), block: self.block.map(&mut f), poison: f(self.poison) }
    }
}

/// A way to write a word as text. Its name says which, so two with one name are equal.
#[derive(Clone, Debug)]
pub struct Spelling {
    /// Its name, such as `%-8.3e`.
    pub name: Box<[u8]>,
    /// The text of a word, given the name.
    pub render: fn(&[u8], u64) -> Vec<u8>,
}

impl PartialEq for Spelling {
    fn eq(&self, other: &Spelling) -> bool {
        self.name == other.name
    }
}

/// What a block is made for, which decides how long it lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    /// It lives until the function returns.
    Stack,
    /// It is empty, and marks the top of the function's stack.
    Mark,
    /// It lives until it is freed.
    Heap,
    /// It holds a part of a value, and so lives for ever and is written only once.
    Value,
}

impl Storage {
    /// Whether it ends when its function returns.
    pub fn is_local(self) -> bool {
        matches!(self, Storage::Stack | Storage::Mark)
    }
}

/// A change to the life of the block that an address points to the start of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lifetime {
    /// Ends a block of the heap. It does nothing with null.
    Free,
    /// Ends the stack blocks that were made after this [mark](Storage::Mark).
    Unwind,
    /// Lets a stack block hold poison and take no writes.
    Suspend,
    /// Makes a stack block uninitialized and writable.
    Resume,
}

/// What there is to know about a block. Null's block, a function's and a dead one have size 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent<T = Reg> {
    /// The size in bytes.
    pub size: T,
    /// Its address is `skew` more than a multiple of this; 0 for null's block.
    pub align: T,
    /// 0 unless its address has been [observed](Inst::AddressOf).
    pub skew: T,
    /// Whether no other block can share its address.
    pub unique: T,
    /// Whether it is on the heap, so that a real run might have got null for it.
    pub is_heap: T,
}

impl<T> Extent<T> {
    /// The fields in order.
    pub fn parts(self) -> [T; 5] {
        [self.size, self.align, self.skew, self.unique, self.is_heap]
    }
}

/// A block whose address is observed is placed among the addresses from `block << ADDRESS_SHIFT`.
pub const ADDRESS_SHIFT: u32 = 32;

/// Bytes to write.
#[derive(Clone, Debug, PartialEq)]
pub enum Text {
    /// These bytes.
    Literal(Box<[u8]>),
    /// One byte.
    Byte(Reg),
    /// A word in signed decimal.
    Decimal(Reg),
    /// An `f64` with six decimals, or `nan`, `inf` or `-inf`.
    Float(Reg),
    /// A word, as this spells it.
    Formatted(Spelling, Reg),
    /// This many bytes of memory. Poison among them is undefined behavior.
    Memory(Address, Reg),
    /// The bytes of memory before the first zero.
    CString(Address),
}

/// A call. The signature must be the callee's, or the behavior is undefined.
#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    /// The callee's address.
    pub callee: Address,
    /// The arguments.
    pub args: Vec<Slot>,
    /// The registers that receive the results.
    pub results: Vec<Slot>,
    /// Whether the call is already known to [fit](Self::fits) its callee.
    pub checked: bool,
    /// Whether it names its callee, whose attributes have then been applied around it.
    pub is_direct: bool,
    /// What it promises of its callee.
    pub promises: Promises,
    /// The calling convention that it uses, if it states one.
    pub convention: Option<u32>,
}

impl Call {
    /// Whether this call, made in `body`, has the signature of `callee`.
    pub fn fits(&self, body: &Body, callee: &Function) -> bool {
        let sorts = |slots: &[Slot]| -> Vec<Sort> {
            slots
                .iter()
                .map(
                    |slot| if slot.block.is_some() { Sort::Pointer } else { body.sort(slot.value) },
                )
                .collect()
        };
        self.convention.is_none_or(|own| own == callee.convention)
            && callee.accepts(&sorts(&self.args), &sorts(&self.results))
    }
}

/// An op, or the entry of a function, that is not modelled in full.
#[derive(Clone, Debug, PartialEq)]
pub struct Mark {
    /// Its opaque attributes.
    pub opaque: Vec<Opaque>,
    /// The op's name, properties and result types.
    pub identity: String,
    /// Its operands.
    pub operands: Vec<Slot>,
    /// Whether a check observes it. If not, it only keeps code that differs from comparing equal.
    pub is_event: bool,
}

impl Mark {
    /// A name for the event, which no function has.
    pub fn key(&self) -> String {
        format!("\0{} {:?}", self.identity, self.opaque)
    }
}

/// Why a check may not rely on a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Obscurity {
    /// This flag allows other values, which are an unknown function of the exact one.
    Permission(&'static str),
    /// The last event may give any. The number tells its values apart.
    Unknown(u32),
    /// It is what the function of this name gives in one library. Another may give another value.
    Library(&'static str),
}

/// The choice of a NaN's bits after arithmetic. See [`Precision::nans`](super::Precision::nans).
#[derive(Clone, Debug, PartialEq)]
pub struct NanChoice {
    /// Receives `value`, or if that is NaN, the chosen NaN.
    pub result: Reg,
    /// What the arithmetic gave.
    pub value: Reg,
    /// The floats whose payloads it may pass on, if they are NaN.
    pub sources: Regs,
    /// Whether `value` is NaN whenever a source is.
    pub is_strict: bool,
}

/// A step that goes on to the next, unless its behavior is undefined.
///
/// Touching memory outside a live block, or writing a constant one, is undefined behavior.
#[derive(Clone, Debug, PartialEq)]
pub enum Inst {
    /// Assigns the result of a primitive.
    Compute(Reg, Expr<Reg>),
    /// Assigns any bit vector if `when` is set, and zero otherwise.
    Choose {
        /// The register assigned.
        result: Reg,
        /// Whether there is a choice to make.
        when: Reg,
    },
    /// Chooses the bits of a NaN.
    ChooseNan(NanChoice),
    /// Notes something that is not modelled. An interpreter goes on.
    Mark(Box<Mark>),
    /// Assigns a value that an interpreter takes as it is, and that a check may not rely on.
    Obscure {
        /// The register assigned.
        result: Reg,
        /// The value.
        value: Reg,
        /// Set where the value is poison, and so does not matter.
        unless: Reg,
        /// The reason.
        by: Obscurity,
    },
    /// Sets the poison flag of an `undef`, and marks the run as one that saw `undef`.
    ///
    /// Such a run stands if it ends without poison, choice or undefined behavior, for then nothing
    /// depended on the value. Otherwise its outcome is unknown.
    Undef(Reg),
    /// Undefined behavior, for this reason, if the condition is set.
    UndefinedIf(Reg, &'static str),
    /// If the condition is set, what follows is one possible run of several that are not modelled, for
    /// this reason. An interpreter goes on; a checker answers unknown.
    InexactIf(Reg, &'static str),
    /// Makes an uninitialized block.
    Allocate {
        /// Receives the block number.
        block: Reg,
        /// The size in bytes.
        size: Reg,
        /// The alignment in bytes.
        align: u64,
        /// How long it lives.
        storage: Storage,
    },
    /// Says that this block holds a part of a value, so that reading it is no effect.
    HoldsValue(Reg),
    /// Makes a block with the scalars of the call's variadic arguments, eight bytes apart. That is not modelled.
    Variadics(Reg),
    /// Ends or starts the life of blocks.
    Lifetime(Lifetime, Address),
    /// Assigns the address of a pointer. Unless its block is null's, the run goes on with one layout of many.
    AddressOf(Reg, Address),
    /// Assigns the pointer at an address. That is not modelled, unless it is null or in a block
    /// whose address has been observed.
    PointerAt(Address, Reg),
    /// Assigns whether the current call has made a block.
    HasAllocated(Reg),
    /// Assigns what is known of the block with this number.
    Extent(Extent, Reg),
    /// Reads a little-endian integer or pointer. It is poison if any byte is, and `undef` if any is uninitialized.
    Load(Slot, Address),
    /// Writes a little-endian integer or pointer.
    Store(Slot, Address),
    /// Sets `len` bytes to one value.
    Fill {
        /// The first byte set.
        to: Address,
        /// The byte.
        byte: Slot,
        /// The number of bytes.
        len: Reg,
    },
    /// Makes this many bytes uninitialized.
    Forget(Address, Reg),
    /// Copies `len` bytes as they are, poison included. The ranges may overlap.
    Copy {
        /// The first byte written.
        to: Address,
        /// The first byte read.
        from: Address,
        /// The number of bytes.
        len: Reg,
    },
    /// Writes bytes to a stream.
    Write(Stream, Text),
    /// Calls a function.
    Call(Box<Call>),
}

/// A jump to a block, with values for its parameters.
#[derive(Clone, Debug, PartialEq)]
pub struct Edge {
    /// The block jumped to.
    pub target: BlockId,
    /// The values of its parameters.
    pub args: Regs,
}

/// A trap: what failed and where. The kind and the file are C strings.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Trap {
    /// The name of the kind.
    pub kind: Address,
    /// The name of the file.
    pub file: Address,
    /// The line, 32 bits wide.
    pub line: Reg,
    /// The column, 32 bits wide.
    pub column: Reg,
}

/// The end of a basic block.
#[derive(Clone, Debug, PartialEq)]
pub enum Terminator {
    /// Follows the edge.
    Jump(Edge),
    /// Follows the first edge if the condition is set, and the second otherwise.
    Branch(Reg, Edge, Edge),
    /// Follows the edge of the first constant equal to the value, or else the last edge.
    Switch(Reg, Vec<(Int, Edge)>, Edge),
    /// Returns from the function.
    Return(Regs),
    /// Ends the program with a trap.
    Trap(Trap),
    /// Ends the program abnormally.
    Abort,
    /// Ends the program with this 8-bit status.
    Exit(Reg),
    /// Undefined behavior, for this reason.
    Undefined(&'static str),
    /// Code without a meaning, and why.
    Unsupported(String),
}

impl Inst {
    /// Whether it does nothing but assign registers.
    pub(super) fn is_pure(&self) -> bool {
        use Inst::*;
        matches!(
            self,
            Compute(..)
                | Choose { .. }
                | ChooseNan(_)
                | Obscure { .. }
                | Undef(_)
                | HasAllocated(_)
                | Extent(..)
                | AddressOf(..)
                | PointerAt(..)
        )
    }

    /// Calls `visit` with each register assigned.
    pub fn for_each_result(&self, mut visit: impl FnMut(Reg)) {
        match self {
            Inst::Compute(result, _)
            | Inst::Choose { result, .. }
            | Inst::ChooseNan(NanChoice { result, .. })
            | Inst::Obscure { result, .. }
            | Inst::HasAllocated(result)
            | Inst::Variadics(result)
            | Inst::AddressOf(result, _)
            | Inst::Undef(result) => visit(*result),
            Inst::Allocate { block, .. } => visit(*block),
            Inst::Extent(extent, _) => extent.parts().into_iter().for_each(visit),
            Inst::PointerAt(at, _) => [at.block, at.offset].into_iter().for_each(visit),
            Inst::Load(slot, _) => slot.for_each_part(visit),
            Inst::Call(call) => call.results.iter().flat_map(|slot| slot.parts()).for_each(visit),
            _ => {}
        }
    }

    /// Calls `visit` with each register read.
    pub fn for_each_use(&self, mut visit: impl FnMut(Reg)) {
        let mut all = |regs: &[Reg]| regs.iter().copied().for_each(&mut visit);
        match self {
            Inst::Compute(_, expr) => drop(expr.map(|reg| all(&[reg]))),
            Inst::Undef(_)
            | Inst::HasAllocated(_)
            | Inst::Variadics(_)
            | Inst::Write(_, Text::Literal(_)) => {}
            Inst::Choose { when: reg, .. }
            | Inst::UndefinedIf(reg, _)
            | Inst::InexactIf(reg, _)
            | Inst::Allocate { size: reg, .. }
            | Inst::Extent(_, reg)
            | Inst::HoldsValue(reg)
            | Inst::PointerAt(_, reg)
            | Inst::Write(
                _,
                Text::Byte(reg) | Text::Decimal(reg) | Text::Float(reg) | Text::Formatted(_, reg),
            ) => all(&[*reg]),
            Inst::Load(_, at)
            | Inst::Lifetime(_, at)
            | Inst::AddressOf(_, at)
            | Inst::Write(_, Text::CString(at)) => all(&[at.block, at.offset]),
            Inst::ChooseNan(choice) => {
                [&[choice.value], &choice.sources[..]].into_iter().for_each(all)
            }
            Inst::Obscure { value, unless, .. } => all(&[*value, *unless]),
            Inst::Mark(mark) => mark.operands.iter().flat_map(|slot| slot.parts()).for_each(visit),
            Inst::Write(_, Text::Memory(at, len)) | Inst::Forget(at, len) => {
                all(&[at.block, at.offset, *len])
            }
            Inst::Store(slot, at) => slot.parts().for_each(|reg| all(&[reg, at.block, at.offset])),
            Inst::Fill { to, byte, len } => {
                all(&[to.block, to.offset, byte.value, byte.poison, *len])
            }
            Inst::Copy { to, from, len } => {
                all(&[to.block, to.offset, from.block, from.offset, *len])
            }
            Inst::Call(call) => {
                all(&[call.callee.block, call.callee.offset]);
                call.args.iter().flat_map(|slot| slot.parts()).for_each(visit);
            }
        }
    }
}

impl Terminator {
    /// The edges out of the block; a switch's default comes last.
    pub fn edges(&self) -> impl Iterator<Item = &Edge> {
        let (cases, first, second): (&[(Int, Edge)], _, _) = match self {
            Terminator::Jump(edge) => (&[], Some(edge), None),
            Terminator::Branch(_, then, otherwise) => (&[], Some(then), Some(otherwise)),
            Terminator::Switch(_, cases, default) => (cases, Some(default), None),
            _ => (&[], None, None),
        };
        cases.iter().map(|(_, edge)| edge).chain(first).chain(second)
    }

    /// Calls `visit` with each register read, the arguments of edges included.
    pub fn for_each_use(&self, mut visit: impl FnMut(Reg)) {
        self.edges().flat_map(|edge| &edge.args).copied().for_each(&mut visit);
        match self {
            Terminator::Branch(reg, ..) | Terminator::Switch(reg, ..) | Terminator::Exit(reg) => {
                visit(*reg)
            }
            Terminator::Return(regs) => regs.iter().copied().for_each(visit),
            Terminator::Trap(Trap { kind, file, line, column }) => {
                [kind.block, kind.offset, file.block, file.offset, *line, *column]
                    .into_iter()
                    .for_each(visit)
            }
            _ => {}
        }
    }
}
