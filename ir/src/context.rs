//! The state that modules share: registered dialects, and interned names, types and attributes.

use std::borrow::{Borrow, Cow};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::definition::{Dialect, Implementations, OpDef, OpLayout, UNREGISTERED};
use crate::intern::Interner;
use crate::meaning::Externals;
use crate::text::OpSyntax;
use crate::{Attr, AttrKind, Scope, Source, Type, TypeKind, builtin};

/// An interned string of bytes: a symbol, an attribute's key, a file name, a string constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Name(u32);

/// The bytes of a [`Name`], with its string and symbol attributes cached to avoid hashing.
#[derive(Default)]
pub(crate) struct NameEntry {
    bytes: SmallVec<[u8; 16]>,
    pub(crate) as_string: OnceLock<Attr>,
    pub(crate) as_symbol: OnceLock<Attr>,
    /// The index in `Context::affine` of the affine map or set with this text.
    pub(crate) as_affine: OnceLock<u32>,
}

impl Borrow<[u8]> for NameEntry {
    fn borrow(&self) -> &[u8] {
        &self.bytes
    }
}

/// The interned name of an operation, registered or not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct OpName(u32);

impl OpName {
    pub(crate) fn at(index: u32) -> OpName {
        OpName(index)
    }

    /// Returns a small dense index, for side tables. Registered names come first.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The registered dialects, and everything interned so far.
///
/// Interning takes `&self`, so one context serves many modules and threads. A [`Type`], [`Attr`],
/// [`Name`] or [`Location`](crate::Location) is valid only in the context that created it.
pub struct Context {
    dialects: Vec<&'static Dialect>,
    definitions: Vec<&'static OpDef>,
    layouts: Vec<OpLayout>,
    pub(crate) implementations: Implementations,
    pub(crate) externals: Vec<Externals>,
    /// The operations whose syntax hooks must run every time, so their text cannot be cached.
    uncached: Vec<OpName>,
    registered_by_text: FxHashMap<&'static str, OpName>,
    registered_by_address: FxHashMap<usize, OpName>,
    unregistered: Interner<Box<str>>,
    names: Interner<NameEntry>,
    pub(crate) types: Interner<TypeKind>,
    pub(crate) attrs: Interner<AttrKind>,
    pub(crate) affine: Interner<crate::affine::Known>,
    running_totals: Mutex<FxHashMap<Attr, Attr>>,
    has_aliased_items: AtomicBool,
    pub(crate) sources: boxcar::Vec<Source>,
    /// The first offset that is not yet assigned to a source.
    pub(crate) sources_end: Mutex<u32>,
}

impl Context {
    /// Creates a context with the `builtin` dialect and `dialects` registered.
    ///
    /// # Panics
    /// If two operations share a name, or a definition contradicts itself.
    pub fn new(dialects: impl IntoIterator<Item = &'static Dialect>) -> Arc<Context> {
        Context::with_externals(dialects, &[])
    }

    /// Like [`Context::new`], but also gives meanings to external symbols, for every interpreter
    /// and checker of the context's modules. Later entries take precedence over earlier ones, and
    /// all take precedence over those of an [`Environment`](crate::meaning::Environment).
    pub fn with_externals(
        dialects: impl IntoIterator<Item = &'static Dialect>,
        externals: &[Externals],
    ) -> Arc<Context> {
        let mut context = Context {
            dialects: Vec::new(),
            definitions: Vec::new(),
            layouts: Vec::new(),
            implementations: Implementations::default(),
            externals: externals.to_vec(),
            uncached: Vec::new(),
            registered_by_text: FxHashMap::default(),
            registered_by_address: FxHashMap::default(),
            unregistered: Interner::new(),
            names: Interner::new(),
            types: Interner::new(),
            attrs: Interner::new(),
            affine: Interner::new(),
            running_totals: Mutex::default(),
            has_aliased_items: AtomicBool::new(false),
            sources: boxcar::Vec::new(),
            sources_end: Mutex::new(0),
        };
        Type::intern_constants(&context);
        Attr::intern_constants(&context);
        for dialect in std::iter::once(&builtin::DIALECT).chain(dialects) {
            context.register(dialect);
        }
        context.implementations = Implementations::of(&context);
        Arc::new(context)
    }

    fn register(&mut self, dialect: &'static Dialect) {
        if self.dialects.iter().any(|&known| std::ptr::eq(known, dialect)) {
            return;
        }
        self.dialects.push(dialect);
        for &definition in dialect.ops {
            let name = OpName(self.definitions.len() as u32);
            let earlier = self.registered_by_text.insert(definition.name, name);
            assert!(earlier.is_none(), "two operations are named '{}'", definition.name);
            self.registered_by_address.insert(std::ptr::from_ref(definition).addr(), name);
            self.definitions.push(definition);
            if matches!(definition.syntax, OpSyntax::Hooks(..)) && !dialect.has_cacheable_syntax {
                self.uncached.push(name);
            }
            self.layouts.push(OpLayout::new(self, definition));
        }
    }

    /// The registered dialects, in order of registration.
    pub fn dialects(&self) -> &[&'static Dialect] {
        &self.dialects
    }

    /// The widest scope that the hooks of any registered dialect need.
    pub fn scope(&self) -> Scope {
        self.dialects.iter().map(|dialect| dialect.scope).fold(Scope::Function, Scope::max)
    }

    /// Whether the text of one operation called `name` may serve as a template for others.
    pub(crate) fn may_cache_syntax(&self, name: OpName) -> bool {
        self.uncached.binary_search_by_key(&name.0, |it| it.0).is_err()
    }

    /// The registered dialect called `name`.
    pub fn dialect(&self, name: &str) -> Option<&'static Dialect> {
        self.dialects.iter().copied().find(|dialect| dialect.name == name)
    }

    /// Every registered operation, in the order of [`OpName::index`].
    pub fn op_definitions(&self) -> &[&'static OpDef] {
        &self.definitions
    }

    /// Looks up the registered operation name `text`.
    #[inline]
    pub fn find_op_name(&self, text: &str) -> Option<OpName> {
        self.registered_by_text.get(text).copied()
    }

    /// Interns the operation name `text`, whether or not it is registered.
    pub fn intern_op_name(&self, text: &str) -> OpName {
        self.find_op_name(text).unwrap_or_else(|| {
            let index = self.unregistered.intern_as::<str, _>(text, Box::from);
            OpName(self.definitions.len() as u32 + index)
        })
    }

    /// The name that `definition` is registered under.
    ///
    /// # Panics
    /// If its dialect is not registered.
    #[inline]
    pub fn op_name_of(&self, definition: &'static OpDef) -> OpName {
        match self.registered_by_address.get(&std::ptr::from_ref(definition).addr()) {
            Some(&name) => name,
            None => panic!(
                "'{}' is not registered: list it in its `Dialect` and pass that to `Context::new`",
                definition.name
            ),
        }
    }

    /// The text of `name`, such as `arith.addi`.
    #[inline]
    pub fn op_name_text(&self, name: OpName) -> &str {
        match self.definitions.get(name.index()) {
            Some(definition) => definition.name,
            None => self.unregistered.get(name.0 - self.definitions.len() as u32),
        }
    }

    /// The part of `name` before its first dot.
    pub fn op_dialect_text(&self, name: OpName) -> &str {
        let text = self.op_name_text(name);
        text.split_once('.').map_or(text, |(dialect, _)| dialect)
    }

    /// The definition of `name`. All unregistered names share one definition, which guarantees
    /// nothing.
    #[inline]
    pub fn op_definition(&self, name: OpName) -> &'static OpDef {
        self.definitions.get(name.index()).copied().unwrap_or(&UNREGISTERED)
    }

    #[inline]
    pub(crate) fn op_layout(&self, name: OpName) -> Option<&OpLayout> {
        self.layouts.get(name.index())
    }

    /// The prefix sums of the `array<i32: ...>` attribute `sizes`, starting with zero. They are
    /// cached, so that finding one case's operands in a huge switch takes constant time.
    pub fn running_totals(&self, sizes: Attr) -> &[i64] {
        let mut known = self.running_totals.lock().unwrap_or_else(PoisonError::into_inner);
        let totals = *known.entry(sizes).or_insert_with(|| {
            let mut totals = vec![0];
            for size in self.as_dense_array(sizes, Type::I32).unwrap_or_default() {
                totals.push(totals[totals.len() - 1] + size);
            }
            self.dense_array_attr(Type::I64, &totals)
        });
        self.as_dense_array(totals, Type::I64).unwrap_or_default()
    }

    /// Whether a type or attribute that is printed as an alias has been interned. If none has,
    /// the printer need not look for any.
    pub(crate) fn has_aliased_items(&self) -> bool {
        self.has_aliased_items.load(Ordering::Relaxed)
    }

    #[inline]
    pub(crate) fn note_alias(&self, stem: Option<&str>) {
        if stem.is_some() {
            self.has_aliased_items.store(true, Ordering::Relaxed);
        }
    }

    /// Interns a string of bytes.
    pub fn name(&self, bytes: impl AsRef<[u8]>) -> Name {
        let own = |bytes| NameEntry { bytes: SmallVec::from_slice(bytes), ..NameEntry::default() };
        Name(self.names.intern_as::<[u8], _>(bytes.as_ref(), own))
    }

    #[inline]
    pub(crate) fn name_entry(&self, name: Name) -> &NameEntry {
        self.names.get(name.0)
    }

    /// The bytes of `name`.
    #[inline]
    pub fn bytes(&self, name: Name) -> &[u8] {
        &self.name_entry(name).bytes
    }

    /// The text of `name`, for use in a message. Invalid UTF-8 is replaced.
    pub fn text(&self, name: Name) -> Cow<'_, str> {
        String::from_utf8_lossy(self.bytes(name))
    }
}

impl std::fmt::Debug for Context {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_set().entries(self.dialects.iter().map(|dialect| dialect.name)).finish()
    }
}
