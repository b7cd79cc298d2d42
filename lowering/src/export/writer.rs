//! The output under construction, and the pieces that [`emit!`] joins.

use std::cell::OnceCell;
use std::fmt::{Display, Write};

use indexmap::{IndexMap, IndexSet};
use pebble_dialects::llvm::Alias;
use pebble_ir::{Diagnostic, Module, Name, Op, Resources, SymbolTable, Type, Value};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::lines::Lines;
use super::metadata::Nodes;
use crate::runtime::c_library;

/// Appends each [`Piece`] in turn.
macro_rules! emit {
    ($writer:expr, $($piece:expr),+ $(,)?) => {{
        $($crate::export::writer::Piece::write($piece, $writer);)+
    }};
}
pub(super) use emit;

/// Marks a value or block that has no number.
pub(super) const UNNUMBERED: u32 = u32::MAX;

/// The state of the exporter. It records the first error and continues, so that the writing methods
/// need not return a `Result`.
pub(super) struct Writer<'m> {
    pub m: &'m Module,
    pub out: String,
    /// The current operation, at which errors are reported.
    pub op: Op,
    error: Option<Diagnostic>,
    pub symbols: SymbolTable,
    /// The definitions that keep their name although a C library symbol has the same one.
    pub namesakes: IndexSet<Op, FxBuildHasher>,
    /// The address space of functions.
    pub code_space: u32,
    /// The address space of allocas, if the target requires a particular one.
    pub stack_space: Option<u32>,
    /// The number of each value and block within its function, by index.
    pub values: Vec<u32>,
    pub blocks: Vec<u32>,
    pub spellings: FxHashMap<Type, Box<str>>,
    /// The types that have been found to have a size.
    pub sized: FxHashSet<Type>,
    /// The cached results of [`holds_special`](Self::holds_special).
    pub special: FxHashMap<Type, bool>,
    /// The type and the definition of each named struct.
    pub structs: IndexMap<Name, (Type, String)>,
    /// The definition of each literal struct that is referred to by a number.
    pub numbered_structs: IndexSet<String>,
    /// The result and inputs of each intrinsic that is called, by name.
    pub intrinsics: IndexMap<String, (Option<Type>, Vec<Type>)>,
    /// How many more members of constants may be written.
    pub members_left: u64,
    /// The index width in bits of each address space for which the data layout specifies it.
    pub index_widths: FxHashMap<u32, u32>,
    /// The aliases whose targets have been checked.
    pub sound_aliases: FxHashSet<Alias>,
    pub resources: OnceCell<Resources>,
    pub nodes: Nodes,
    pub lines: Option<Lines<'m>>,
}

impl<'m> Writer<'m> {
    pub fn new(m: &'m Module) -> Writer<'m> {
        Writer {
            m,
            out: String::with_capacity(32 * m.op_count()),
            op: m.root(),
            error: None,
            symbols: SymbolTable::new(m, m.root()),
            namesakes: c_library::namesakes(m).into_iter().collect(),
            code_space: 0,
            stack_space: None,
            values: vec![UNNUMBERED; m.value_bound()],
            blocks: vec![UNNUMBERED; m.block_bound()],
            spellings: FxHashMap::default(),
            sized: FxHashSet::default(),
            special: FxHashMap::default(),
            structs: IndexMap::new(),
            numbered_structs: IndexSet::new(),
            intrinsics: IndexMap::new(),
            members_left: super::constants::MOST_MEMBERS,
            index_widths: FxHashMap::default(),
            sound_aliases: FxHashSet::default(),
            resources: OnceCell::new(),
            nodes: Nodes::default(),
            lines: None,
        }
    }

    pub fn finish(self) -> Result<String, Diagnostic> {
        self.error.map_or(Ok(self.out), Err)
    }

    pub fn has_failed(&self) -> bool {
        self.error.is_some()
    }

    pub fn fail(&mut self, problem: impl Display) {
        self.error.get_or_insert_with(|| self.m.op_error(self.op, problem));
    }

    /// Fails because the current operation has a `feature` that Pebble does not write.
    pub fn refuse(&mut self, feature: impl Display) {
        self.fail(format_args!("has {feature}, which only mlir-translate can export"));
    }

    /// Fails if the current operation `has` two attributes from the same one of `groups`.
    pub fn refuse_pairs(&mut self, groups: &[&[&str]], has: impl Fn(&str) -> bool) {
        for group in groups {
            let mut present = group.iter().filter(|key| has(key));
            if let (Some(first), Some(second)) = (present.next(), present.next()) {
                self.fail(format_args!("cannot have both '{first}' and '{second}'"));
            }
        }
    }

    /// Fails because the current operation cannot be exported, or not in its position.
    pub fn refuse_op(&mut self) {
        let (m, op) = (self.m, self.op);
        let error = m.op_error(op, "cannot be exported as LLVM IR");
        let advice = match m.name_of(op) {
            "builtin.module" => "only the outermost module is exported: move its contents there",
            "builtin.unrealized_conversion_cast" => {
                "lower the operations on both sides of it, then run --reconcile-unrealized-casts"
            }
            name if !name.starts_with("llvm.") => {
                "lower it to the 'llvm' dialect first, as --convert-pebble-to-llvm does"
            }
            _ if m.definition(op).is_registered() => "LLVM IR does not allow it in this place",
            _ => "Pebble does not define this operation; mlir-translate may know it",
        };
        self.error.get_or_insert(error.note(advice));
    }

    /// Runs `write`, and returns the text it produces instead of adding it to the output.
    pub fn capture(&mut self, write: impl FnOnce(&mut Self)) -> String {
        let start = self.out.len();
        write(self);
        self.out.split_off(start)
    }

    pub fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T),
    ) {
        for (index, item) in items.into_iter().enumerate() {
            emit!(self, (index > 0).then_some(", "));
            write(self, item);
        }
    }
}

/// Something that can be appended to the output.
pub(super) trait Piece {
    fn write(self, w: &mut Writer<'_>);
}

impl Piece for &str {
    #[inline]
    fn write(self, w: &mut Writer<'_>) {
        w.out.push_str(self);
    }
}

macro_rules! numbers {
    ($($ty:ty)*) => {$(
        impl Piece for $ty {
            #[inline]
            fn write(self, w: &mut Writer<'_>) {
                w.out.push_str(itoa::Buffer::new().format(self));
            }
        }
    )*};
}
numbers!(u32 u64 usize i64);

impl Piece for std::fmt::Arguments<'_> {
    fn write(self, w: &mut Writer<'_>) {
        w.out.write_fmt(self).expect("a string takes any text");
    }
}

impl<P: Piece> Piece for Option<P> {
    #[inline]
    fn write(self, w: &mut Writer<'_>) {
        if let Some(piece) = self {
            piece.write(w);
        }
    }
}

impl<A: Piece, B: Piece> Piece for (A, B) {
    #[inline]
    fn write(self, w: &mut Writer<'_>) {
        emit!(w, self.0, self.1);
    }
}

impl Piece for Value {
    #[inline]
    fn write(self, w: &mut Writer<'_>) {
        match w.values[self.index()] {
            UNNUMBERED => w.constant(self),
            number => emit!(w, "%v", number),
        }
    }
}

/// Writes a value preceded by its type.
pub(super) struct Typed(pub Value);

impl Piece for Typed {
    #[inline]
    fn write(self, w: &mut Writer<'_>) {
        emit!(w, w.m.type_of(self.0), " ", self.0);
    }
}

/// Writes arbitrary bytes as a quoted, escaped string.
pub(super) struct Quoted<'a>(pub &'a [u8]);

impl Piece for Quoted<'_> {
    fn write(self, w: &mut Writer<'_>) {
        w.out.push('"');
        for &byte in self.0 {
            match byte {
                b' '..=b'~' if byte != b'"' && byte != b'\\' => w.out.push(byte.into()),
                _ => emit!(w, format_args!("\\{byte:02X}")),
            }
        }
        w.out.push('"');
    }
}

/// The name of a symbol or struct, without its sigil.
impl Piece for Name {
    fn write(self, w: &mut Writer<'_>) {
        let bytes = w.m.bytes(self);
        let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"$._".contains(byte);
        if bytes.is_empty() || bytes.contains(&0) {
            w.fail("has a name that is empty or holds a zero byte, which LLVM IR does not allow");
        } else if bytes.iter().all(is_plain) && !bytes[0].is_ascii_digit() {
            w.out.extend(bytes.iter().copied().map(char::from));
        } else {
            emit!(w, Quoted(bytes));
        }
    }
}
