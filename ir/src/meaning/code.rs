//! Programs in the core language, which meanings build and engines read. This is not part of the
//! API.
//!
//! A function body is a control-flow graph in SSA form over [`Reg`]isters, which hold bit vectors and
//! floats. Poison is explicit, as a second register beside each value, and a pointer is two words: a
//! block number and an offset. Block 0 is null's, and [`SymbolId::block`] numbers those of symbols.

use smallvec::SmallVec;

pub use super::primitive::{BinaryOp, Expr, UnaryOp, word_mask, word_signed};
pub use super::promises::Contract;
pub use super::translate::Translator;
use super::{Linking, Shape, Sort, Stream};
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

    /// Returns whether the live `block` of this `size` has an address that no other block can
    /// share.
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
    /// The function or global that the symbol defines.
    pub kind: SymbolKind,
    /// How the symbol is linked.
    pub linking: Linking,
    /// Its attributes that are not modelled, in order of their names.
    pub opaque: Vec<Opaque>,
    /// The attributes of the enclosing modules, any of which may change the data layout.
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

/// What a [`Symbol`] defines.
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
    /// The function's promises.
    pub contract: Contract,
    /// The number of its calling convention.
    pub convention: u32,
    /// Everything else that the function and its callers must agree on.
    pub interface: String,
    /// Whether the function has a prologue, an epilogue or opaque attributes. If it has no body,
    /// only a [direct](Call::is_direct) call applies them.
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
    /// The initial contents.
    pub contents: Contents,
    /// Whether it is defined elsewhere, possibly with a greater size and with any contents.
    pub is_declared_only: bool,
}

/// What a [`Global`] holds when the program starts.
#[derive(Clone, Debug, PartialEq)]
pub enum Contents {
    /// These bytes, then zeros.
    Bytes(Vec<u8>),
    /// Uninitialized memory.
    Uninitialized,
    /// The bytes that this code stores. The code has no parameters or results.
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
    /// The constants that are the [block number of a symbol](SymbolId::block) rather than an
    /// integer.
    pub symbols: Vec<Reg>,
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

/// Two blocks are compared without the ops that their instructions came from.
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

/// A way to format a word as text. Two spellings with the same name are considered equal.
#[derive(Clone, Debug)]
pub struct Spelling {
    /// Its name, such as `%-8.3e`.
    pub name: Box<[u8]>,
    /// Formats a word, given the name.
    pub render: fn(&[u8], u64) -> Vec<u8>,
}

impl PartialEq for Spelling {
    fn eq(&self, other: &Spelling) -> bool {
        self.name == other.name
    }
}

/// The storage class of a memory block, which determines its lifetime.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    /// It lives until the function returns.
    Stack,
    /// It is empty, and marks the top of the function's stack.
    Mark,
    /// It lives until it is freed.
    Heap,
    /// It holds part of a value, so it lives forever and is written only once.
    Value,
}

impl Storage {
    /// Returns whether the block is freed when its function returns.
    pub fn is_local(self) -> bool {
        matches!(self, Storage::Stack | Storage::Mark)
    }
}

/// A change to the lifetime of a block, which is given by its start address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lifetime {
    /// Frees a heap block. Does nothing for null.
    Free,
    /// Frees the stack blocks that were allocated after this [mark](Storage::Mark).
    Unwind,
    /// Makes a stack block read as poison, and forbids writes to it.
    Suspend,
    /// Makes a stack block uninitialized and writable.
    Resume,
}

/// The facts about a memory block. The size is 0 for null's block, a function's block, and a stack
/// block of a call that has returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent<T = Reg> {
    /// The size in bytes.
    pub size: T,
    /// The block's address is a multiple of this, plus `skew`. It is 0 for null's block.
    pub align: T,
    /// 0 unless the address has been [observed](Inst::AddressOf), or is fixed outside the run.
    pub skew: T,
    /// Whether it has not been freed.
    pub is_live: T,
    /// Whether the run allocated the block on the heap, and has not stored a pointer to it
    /// anywhere.
    pub is_fresh: T,
}

impl<T> Extent<T> {
    /// The fields in order.
    pub fn parts(self) -> [T; 5] {
        [self.size, self.align, self.skew, self.is_live, self.is_fresh]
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
    /// A word, formatted by this spelling.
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
    /// Whether the call names its callee, in which case the callee's attributes were applied around
    /// it.
    pub is_direct: bool,
    /// The call's promises about its callee.
    pub contract: Contract,
    /// What the callee must satisfy for the caller's own promises about memory to hold.
    pub owed: Contract,
    /// The calling convention that it uses, if it states one.
    pub convention: Option<u32>,
}

impl Call {
    /// Returns the call's promises if they are not all enforced, either by the attributes of
    /// `callee` or by inheritance from the caller.
    pub fn unkept(&self, callee: &Symbol) -> Option<Opaque> {
        let SymbolKind::Function(function) = &callee.kind else { return None };
        let asked = self.contract.and(&self.owed).without(super::Promises::INHERITED);
        (!function.contract.covers(&asked)).then(|| Opaque {
            name: format!("a promise about the call of @{}", callee.name),
            value: self.describe(&asked),
        })
    }

    /// Returns `contract` as text. If it treats all pointer arguments alike, the text has no
    /// positions, and so stays the same when a lowering changes the signature.
    fn describe(&self, contract: &Contract) -> String {
        let own = |index| contract.arguments.get(index).copied().unwrap_or_default();
        let common =
            self.args.iter().position(|it| it.block.is_some()).map(own).unwrap_or_default();
        let expected = |slot: &Slot| slot.block.map(|_| common).unwrap_or_default();
        match self.args.iter().enumerate().all(|(index, slot)| own(index) == expected(slot)) {
            true => format!("{:?}, and of each pointer {common:?}", contract.whole),
            false => format!("{contract:?}"),
        }
    }

    /// Returns the combined promises of the call and `callee`, in a caller whose promises are
    /// `around`.
    pub fn promised(&self, callee: Option<&Function>, around: super::Promises) -> Contract {
        let mut all = callee.map_or(self.contract.clone(), |it| it.contract.and(&self.contract));
        all.whole = (all.whole | (around & super::Promises::INHERITED)) - super::Promises::PROGRESS;
        all
    }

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

/// An op or function entry that is not fully modelled.
#[derive(Clone, Debug, PartialEq)]
pub struct Mark {
    /// Its opaque attributes.
    pub opaque: Vec<Opaque>,
    /// The op's name, properties and result types.
    pub identity: String,
    /// Its operands.
    pub operands: Vec<Slot>,
    /// Whether a check observes the mark. If not, it only keeps different code from comparing
    /// equal.
    pub is_event: bool,
    /// Whether the event covers all memory effects of its op, like a call of an unknown function.
    pub is_access: bool,
}

impl Mark {
    /// Returns the promises about the event, in a function whose promises are `around`.
    pub fn contract(&self, around: super::Promises) -> Contract {
        // A function's mark needs none, since the promises are enforced on its body or call.
        let whole = if self.identity.is_empty() { Default::default() } else { around };
        Contract { whole: whole & super::Promises::NO_SYNC, arguments: Vec::new() }
    }

    /// A name for the event, which no function has.
    pub fn key(&self) -> String {
        format!("\0{} {:?}", self.identity, self.opaque)
    }
}

/// A promise that a check cannot verify. The source is assumed to keep it. The target may make it
/// only if the source makes it about the same operands.
#[derive(Clone, Debug, PartialEq)]
pub struct Claim {
    /// What is promised.
    pub what: Opaque,
    /// The condition under which the promise is made.
    pub when: Reg,
    /// The values that the promise is about. None of them is a float.
    pub operands: Regs,
}

/// A memory access in a function with [exclusive](super::Promises::EXCLUSIVE) arguments. Each such
/// argument is one bit in the masks. Two accesses in one call conflict if they overlap, one of them
/// writes, and some bit is in `inside` of one and `outside` of the other.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Exclusion<T = Reg> {
    /// The first byte.
    pub at: Address<T>,
    /// The number of bytes.
    pub len: T,
    /// Whether it writes them.
    pub is_write: bool,
    /// The argument that the pointer is certainly derived from.
    pub inside: u64,
    /// The arguments that the pointer is certainly not derived from.
    pub outside: u64,
}

/// Assigns two words that compare in the same way as two pointers. If the outcome depends on the
/// memory layout, the run continues as after [`Inst::AddressOf`].
#[derive(Clone, Debug, PartialEq)]
pub struct Comparison {
    /// The registers assigned.
    pub results: [Reg; 2],
    /// The pointers.
    pub operands: [Address; 2],
    /// Whether the words are only compared with `==` or `!=`.
    pub is_equality: bool,
    /// Whether the program itself observes the outcome, rather than only an attribute's check.
    pub is_shown: bool,
}

/// Why a check may not rely on a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Obscurity {
    /// This flag permits other values, which are modelled as an unknown function of the exact one.
    Permission(&'static str),
    /// The last event may produce any value. The number distinguishes its values.
    Unknown(u32),
    /// The value is one library's result for the named function. Another library may give another.
    Library(&'static str),
}

/// The choice of a NaN's bits after arithmetic. See [`Precision::nans`](super::Precision::nans).
#[derive(Clone, Debug, PartialEq)]
pub struct NanChoice {
    /// Receives `value`, or the chosen NaN if `value` is NaN.
    pub result: Reg,
    /// The result of the arithmetic.
    pub value: Reg,
    /// The floats whose payloads the result may inherit, if they are NaN.
    pub sources: Regs,
    /// Whether `value` is NaN whenever a source is.
    pub is_strict: bool,
}

/// An instruction. Execution continues with the next one, unless its behavior is undefined.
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
    /// Records something that is not modelled. An interpreter ignores it.
    Mark(Box<Mark>),
    /// Assigns a value that an interpreter uses as it is, but that a check must not rely on.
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
    /// Such a run is valid if it ends without poison, choice or undefined behavior, since then
    /// nothing depended on the value. Otherwise its outcome is unknown.
    Undef(Reg),
    /// Undefined behavior, for this reason, if the condition is set.
    UndefinedIf(Reg, &'static str),
    /// If the condition is set, the rest of the run is only one of several possibilities, and the
    /// others are not modelled, for the given reason. An interpreter continues, and a checker
    /// answers unknown.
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
    /// Declares that this block holds part of a value, so reading it is not a side effect.
    HoldsValue(Reg),
    /// Allocates a block with the scalars of the call's variadic arguments, eight bytes apart. The
    /// checkers do not model this.
    Variadics(Reg),
    /// Ends or starts the lifetime of blocks.
    Lifetime(Lifetime, Address),
    /// Assigns the address of a pointer. Unless its block is null's, the run continues with one of
    /// many possible memory layouts.
    AddressOf(Reg, Address),
    /// Assigns the pointer at an address. This is modelled only if the address is null or in a
    /// block whose address has been observed.
    PointerAt(Address, Reg),
    /// Compares two pointers.
    Compare(Box<Comparison>),
    /// Assigns whether a stack block of the current call is among these blocks, or a pointer to one
    /// has been stored anywhere.
    ShowsStack(Reg, Regs),
    /// Assigns whether an allocation fails. This is a nondeterministic choice if the source of the
    /// check also has this instruction.
    RunsOut(Reg),
    /// Makes a promise that is not modelled.
    Claim(Box<Claim>),
    /// Undefined behavior if an access conflicts with an earlier one. An interpreter ignores it.
    Exclusion(Exclusion),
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
    pub fn is_pure(&self) -> bool {
        use Inst::*;
        matches!(
            self,
            Compute(..)
                | Choose { .. }
                | ChooseNan(_)
                | Obscure { .. }
                | Undef(_)
                | ShowsStack(..)
                | Compare(_)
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
            | Inst::ShowsStack(result, _)
            | Inst::RunsOut(result)
            | Inst::Variadics(result)
            | Inst::AddressOf(result, _)
            | Inst::Undef(result) => visit(*result),
            Inst::Allocate { block, .. } => visit(*block),
            Inst::Extent(extent, _) => extent.parts().into_iter().for_each(visit),
            Inst::PointerAt(at, _) => [at.block, at.offset].into_iter().for_each(visit),
            Inst::Compare(it) => it.results.into_iter().for_each(visit),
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
            | Inst::RunsOut(_)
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
            Inst::ShowsStack(_, blocks) => all(blocks),
            Inst::Compare(it) => it.operands.iter().for_each(|at| all(&[at.block, at.offset])),
            Inst::Claim(claim) => [&[claim.when], &claim.operands[..]].into_iter().for_each(all),
            Inst::Obscure { value, unless, .. } => all(&[*value, *unless]),
            Inst::Mark(mark) => mark.operands.iter().flat_map(|slot| slot.parts()).for_each(visit),
            Inst::Write(_, Text::Memory(at, len))
            | Inst::Forget(at, len)
            | Inst::Exclusion(Exclusion { at, len, .. }) => all(&[at.block, at.offset, *len]),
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
