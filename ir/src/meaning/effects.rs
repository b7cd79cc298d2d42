//! Memory, output and program termination.

use super::code::{Inst, Lifetime, Reg, Spelling, Storage, Terminator, Text, Trap};
use super::emitter::PROLOGUE;
use super::{Core, Precision, Scalar, Shape, Sort, Term, Val};

/// An output stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stream {
    /// Standard output.
    Stdout,
    /// Standard error.
    Stderr,
}

/// Bytes for [`Core::write`].
#[derive(Clone, Copy)]
#[non_exhaustive]
pub enum Output<'a, 'm> {
    /// These bytes.
    Bytes(&'a [u8]),
    /// The low byte of an integer.
    Byte(Term<'m>),
    /// An integer of at most 64 bits in signed decimal.
    Decimal(Term<'m>),
    /// An `f64` with six decimals, or `nan`, `inf` or `-inf`.
    Float(Term<'m>),
    /// The text that the function returns for a name, such as `%-8.3e`, and for the zero-extended
    /// bits of an integer or float of at most 64 bits. A check assumes that equal names format
    /// alike.
    Formatted(fn(&[u8], u64) -> Vec<u8>, &'a [u8], Term<'m>),
    /// The bytes at a pointer, given the pointer and their number.
    Memory(Term<'m>, Term<'m>),
    /// The bytes at a pointer before the first zero.
    CString(Term<'m>),
}

/// Converts `len` to a word. A length that does not fit saturates, so it exceeds every block.
fn length(len: Term<'_>) -> Reg {
    let word = len.zext(64);
    if len.width() <= 64 { word } else { len.lshr(64).eq(0).select(word, -1) }.plain()
}

impl<'m> Core<'m> {
    fn push(&self, inst: Inst) {
        self.code.borrow_mut().push(inst);
    }

    /// Allocates a new uninitialized block of `size` bytes on each execution. It lives until the
    /// function returns.
    pub fn allocate(&self, size: Term<'m>, align: u64) -> Term<'m> {
        self.allocate_now(size, align, Storage::Stack)
    }

    /// Like [`allocate`](Self::allocate), for a block that lives until it is [freed](Self::free).
    ///
    /// The allocation never fails. To model an allocator that can fail, use
    /// [`runs_out`](Self::runs_out).
    pub fn allocate_heap(&self, size: Term<'m>, align: u64) -> Term<'m> {
        self.allocate_now(size, align, Storage::Heap)
    }

    /// Returns whether an allocation fails. A check tries both outcomes if the source calls this
    /// too. It also compares the runs in which no allocation fails, so that a source that ignores a
    /// failure does not make every target correct.
    pub fn runs_out(&self) -> Term<'m> {
        let result = self.code.borrow_mut().reg(Sort::BOOL);
        self.push(Inst::RunsOut(result));
        Term::new(self.code, result)
    }

    /// Frees a heap block. Null is ignored. Any other pointer that is not the start of a live heap
    /// block is undefined behavior.
    pub fn free(&self, pointer: Term<'m>) {
        self.push(Inst::Lifetime(Lifetime::Free, pointer.address()));
    }

    /// Returns a pointer that marks the top of the stack, for
    /// [`release_stack`](Self::release_stack).
    pub fn stack_mark(&self) -> Term<'m> {
        self.allocate_now(self.int(64, 0), 1, Storage::Mark)
    }

    /// Frees every block that this call has [allocated](Self::allocate) since it created `mark`.
    pub fn release_stack(&self, mark: Term<'m>) {
        self.push(Inst::Lifetime(Lifetime::Unwind, mark.address()));
    }

    /// Ends the lifetime of the stack block at `pointer`. Until
    /// [`start_lifetime`](Self::start_lifetime), it holds poison, and writing it is undefined
    /// behavior. From here on, it may share its address with another block.
    pub fn end_lifetime(&self, pointer: Term<'m>) {
        self.push(Inst::Lifetime(Lifetime::Suspend, pointer.address()));
    }

    /// Makes the stack block at `pointer` uninitialized and writable.
    pub fn start_lifetime(&self, pointer: Term<'m>) {
        self.push(Inst::Lifetime(Lifetime::Resume, pointer.address()));
    }

    /// Returns a pointer to a block that holds `value`, for a type whose values are partly stored
    /// in memory. The block lives forever and must not be written. Creating it is not a side
    /// effect.
    pub fn constant_block(&self, value: Val<'m>) -> Term<'m> {
        let size = self.int(64, value.shape.size() as i64);
        let pointer = self.allocate_now(size, value.shape.align(), Storage::Value);
        self.store(pointer, value);
        pointer
    }

    /// Like [`constant_block`](Self::constant_block), but the block is a copy of `size` bytes of
    /// another.
    pub fn copy_constant(&self, from: Term<'m>, size: Term<'m>, align: u64) -> Term<'m> {
        let pointer = self.allocate_now(size, align, Storage::Value);
        self.copy(pointer, from, size);
        pointer
    }

    /// Reads from a [`constant_block`](Self::constant_block). This is not a side effect.
    pub fn load_constant(&self, pointer: Term<'m>, shape: &Shape) -> Val<'m> {
        self.push(Inst::HoldsValue(pointer.address().block));
        self.load(pointer, shape)
    }

    /// Returns a pointer to the variadic arguments of the current call. Each scalar takes eight
    /// bytes, or a multiple of eight if it is wider. A check that reaches this answers unknown.
    pub fn variadic_arguments(&self) -> Term<'m> {
        let block = self.code.borrow_mut().reg(Sort::WORD);
        self.push(Inst::Variadics(block));
        Term::pointer(Term::new(self.code, block), self.int(64, 0))
    }

    fn allocate_now(&self, size: Term<'m>, align: u64, storage: Storage) -> Term<'m> {
        let (inst, pointer) = self.allocation(size, align, storage);
        self.push(inst);
        pointer
    }

    /// Returns a stack block for one value of `shape`. Within one call, every execution gets the
    /// same block.
    pub fn local(&self, shape: &Shape) -> Term<'m> {
        let (inst, pointer) =
            self.allocation(self.int(64, shape.size() as i64), shape.align(), Storage::Stack);
        self.code.borrow_mut().push_to(PROLOGUE, inst);
        pointer
    }

    /// Returns whether a callee with these arguments may be able to reach the stack of the current
    /// call.
    pub fn shows_stack(&self, arguments: &[Val<'m>]) -> Term<'m> {
        let blocks = arguments.iter().flat_map(Val::scalars).filter_map(|it| it.value.block);
        let result = self.code.borrow_mut().reg(Sort::BOOL);
        self.push(Inst::ShowsStack(result, blocks.collect()));
        Term::new(self.code, result)
    }

    fn allocation(&self, size: Term<'m>, align: u64, storage: Storage) -> (Inst, Term<'m>) {
        let (size, block) = (size.reg_of(Sort::WORD), self.code.borrow_mut().reg(Sort::WORD));
        self.code.borrow_mut().allocations.insert(block, (size, align.max(1)));
        (
            Inst::Allocate { block, size, align: align.max(1), storage },
            Term::pointer(Term::new(self.code, block), self.int(64, 0)),
        )
    }

    /// Reads a value. Touching bytes outside a live block is undefined behavior.
    ///
    /// An integer that is not a whole number of bytes is `undef` unless it was stored at that
    /// width.
    pub fn load(&self, pointer: Term<'m>, shape: &Shape) -> Val<'m> {
        let shape = self.small(shape.clone());
        let mut scalars = smallvec::SmallVec::new();
        shape.for_each_part(0, &mut |part, offset| {
            let stored = Val::packed(part);
            let mut at = offset;
            let read = Val::build(self.code, stored.as_ref().unwrap_or(part), |sort| {
                let raw = Scalar::fresh(
                    self.code,
                    if sort == Sort::Pointer { sort } else { Sort::Bits(sort.width()) },
                );
                self.push(Inst::Load(raw.slot(), pointer.offset_by(at as i64).address()));
                at += sort.bytes();
                raw.value.bits_as(sort).poison_if(raw.poison)
            });
            scalars.extend(read.bitcast(part).scalars);
        });
        Val { code: self.code, shape, scalars }
    }

    /// Writes a value, including any poison in it. Padding bytes are unchanged.
    pub fn store(&self, pointer: Term<'m>, value: impl Into<Val<'m>>) {
        let value = value.into();
        let mut rest = value.scalars.iter().copied();
        value.shape.for_each_part(0, &mut |shape, mut at| {
            let scalars = rest.by_ref().take(shape.scalar_count() as usize).collect();
            let part = Val { code: self.code, shape: shape.clone(), scalars };
            for scalar in part.bitcast(Val::packed(shape).as_ref().unwrap_or(shape)).scalars {
                let raw = scalar.value.to_bits().poison_if(scalar.poison);
                self.push(Inst::Store(raw.slot(), pointer.offset_by(at as i64).address()));
                at += scalar.value.sort().bytes();
            }
        });
    }

    /// Sets `len` bytes to `byte`.
    pub fn fill(&self, to: Term<'m>, byte: impl Into<Scalar<'m>>, len: Term<'m>) {
        let byte = byte.into();
        byte.value.reg_of(Sort::Bits(8));
        self.push(Inst::Fill { to: to.address(), byte: byte.slot(), len: length(len) });
    }

    /// Makes `len` bytes uninitialized.
    pub fn forget(&self, to: Term<'m>, len: Term<'m>) {
        self.push(Inst::Forget(to.address(), length(len)));
    }

    /// Copies `len` bytes as they are. The ranges may overlap.
    pub fn copy(&self, to: Term<'m>, from: Term<'m>, len: Term<'m>) {
        self.push(Inst::Copy { to: to.address(), from: from.address(), len: length(len) });
    }

    /// Writes bytes to a stream. Adjacent writes are observed as one.
    pub fn write(&self, stream: Stream, output: Output<'_, 'm>) {
        let text = match output {
            Output::Bytes(bytes) => Text::Literal(bytes.into()),
            Output::Byte(byte) => Text::Byte(byte.zext(8).plain()),
            Output::Decimal(value) => {
                self.require(value.width() <= 64, "it prints an integer of over 64 bits");
                Text::Decimal(value.sext(64).plain())
            }
            Output::Float(value) => Text::Float(value.reg_of(Sort::Float(Precision::F64))),
            Output::Formatted(render, name, value) => {
                self.require(value.width() <= 64, "it prints an integer of over 64 bits");
                let spelling = Spelling { name: name.into(), render };
                Text::Formatted(spelling, value.to_bits().zext(64).plain())
            }
            Output::Memory(at, len) => Text::Memory(at.address(), length(len)),
            Output::CString(at) => Text::CString(at.address()),
        };
        self.push(Inst::Write(stream, text));
    }

    /// Writes bytes to standard output.
    pub fn print(&self, output: Output<'_, 'm>) {
        self.write(Stream::Stdout, output);
    }

    /// Where `condition` holds, ends the program with a trap of this kind at the op's position.
    pub fn trap_if(&self, condition: Term<'m>, kind: &str) {
        self.when(condition, || {
            let location = self.location(self.op());
            let hidden = self.translator.environment.written_positions_only
                && self.source_offset(location).is_some();
            let (file, line, column) = match self.file_position(location) {
                _ if hidden => (&b""[..], 0, 0),
                Some(position) => (self.bytes(position.file), position.line, position.column),
                None => (&b"<unknown>"[..], 0, 0),
            };
            let (line, column) = (self.int(32, line.into()), self.int(32, column.into()));
            self.trap(self.c_string(kind.as_bytes()), self.c_string(file), line, column);
        });
    }

    /// Ends the program with a trap. `kind` and `file` point to C strings; `line` and `column` are `i32`.
    pub fn trap(&self, kind: Term<'m>, file: Term<'m>, line: Term<'m>, column: Term<'m>) {
        let (line, column) = (line.reg_of(Sort::Bits(32)), column.reg_of(Sort::Bits(32)));
        self.end(Terminator::Trap(Trap {
            kind: kind.address(),
            file: file.address(),
            line,
            column,
        }));
    }

    /// Ends the program abnormally.
    pub fn abort(&self) {
        self.end(Terminator::Abort);
    }

    /// Ends the program with the low 8 bits of `status`.
    pub fn exit(&self, status: Term<'m>) {
        self.end(Terminator::Exit(status.zext(8).plain()));
    }
}
