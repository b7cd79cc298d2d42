//! Attributes: handles to interned constants, and their contents.

use std::num::NonZeroU32;

use crate::definition::{AttrDef, EnumDef, EnumStorage};
use crate::module::watch;
use crate::{Context, Int, LocationKind, Name, Param, Type};

/// An interned attribute. Equal handles are equal attributes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Attr(NonZeroU32);

/// The contents of an [`Attr`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AttrKind {
    /// `unit`.
    Unit,
    /// `5 : i32`, or `true`. The value's width is the [`Context::scalar_width`] of the type.
    Integer(Type, Int),
    /// `1.0 : f32`, stored as its bit pattern.
    Float(Type, u128),
    /// `"text"`, with a type if one is written.
    String(Name, Option<Type>),
    /// A type as an attribute.
    Type(Type),
    /// `@root::@nested`.
    SymbolRef(Name, Box<[Name]>),
    /// `[a, b]`.
    Array(Box<[Attr]>),
    /// `{key = value}`, sorted by the bytes of the keys.
    Dictionary(Box<[(Name, Attr)]>),
    /// `array<i32: 1, 2>`. Integers are stored sign-extended, and floats as their bit patterns.
    DenseArray(Type, Box<[i64]>),
    /// `dense<[1, 2]> : vector<2xi8>`. If all elements are equal, only one is kept. A complex
    /// element is an array of its two parts.
    Dense(Type, Box<[Attr]>),
    /// `sparse<indices, values> : tensor<4xi8>`, where both are [`AttrKind::Dense`].
    Sparse(Type, Attr, Attr),
    /// `dense_resource<key> : tensor<4xi8>`.
    Resource(Type, Name),
    /// `strided<[4, ?], offset: 2>`: the strides and the offset. `None` means `?`.
    Strided(Box<[Option<i64>]>, Option<i64>),
    /// `affine_map<(d0) -> (d0 + 1)>`, stored as the normalized text between the angle brackets.
    /// [`Context::as_affine_map`] returns its expressions.
    AffineMap(Name),
    /// `affine_set<(d0) : (d0 >= 0)>`, stored as the normalized text between the angle brackets.
    /// [`Context::as_affine_set`] returns its constraints.
    AffineSet(Name),
    /// `distinct[0]<attribute>`.
    Distinct(u32, Attr),
    /// `loc(...)`.
    Location(LocationKind),
    /// `#arith.overflow<nsw>`.
    Enum(&'static EnumDef, u32),
    /// Another attribute of a registered dialect.
    Dialect(&'static AttrDef, Box<[Param]>),
    /// An unregistered attribute, kept as text: its dialect, the text after the dialect's name, and
    /// its type if one is written.
    Opaque(Name, Name, Option<Type>),
}

impl AttrKind {
    /// The base name of the alias that MLIR prints for this attribute, if it prints one.
    #[inline]
    pub(crate) fn alias_stem(&self) -> Option<&'static str> {
        match *self {
            AttrKind::AffineMap(_) => Some("#map"),
            AttrKind::AffineSet(_) => Some("#set"),
            AttrKind::Location(_) => Some("#loc"),
            AttrKind::Distinct(_, wrapped) if wrapped != Attr::UNIT => Some("#distinct"),
            AttrKind::Dialect(definition, _) => definition.alias,
            _ => None,
        }
    }
}

impl Attr {
    /// `unit`.
    pub const UNIT: Attr = Attr::at(0);
    /// `{}`.
    pub const EMPTY_DICTIONARY: Attr = Attr::at(1);
    /// `false`.
    pub const FALSE: Attr = Attr::at(2);
    /// `true`.
    pub const TRUE: Attr = Attr::at(3);
    pub(crate) const UNKNOWN_LOCATION: Attr = Attr::at(4);

    pub(crate) const fn at(index: u32) -> Attr {
        Attr(NonZeroU32::MIN.saturating_add(index))
    }

    /// Returns a small dense index, for side tables. It must not decide the order of any output.
    #[inline]
    pub const fn index(self) -> usize {
        self.0.get() as usize - 1
    }

    pub(crate) fn intern_constants(context: &Context) {
        context.intern_attr(AttrKind::Unit);
        context.dictionary_attr(Vec::new());
        context.int_attr(Type::I1, 0);
        context.int_attr(Type::I1, 1);
        context.intern_location(LocationKind::Unknown);
    }
}

impl From<bool> for Attr {
    fn from(value: bool) -> Attr {
        if value { Attr::TRUE } else { Attr::FALSE }
    }
}

impl Context {
    /// Interns `kind`. It must be in the form that [`AttrKind`] describes: dictionaries sorted, and
    /// splats reduced to one element.
    pub fn intern_attr(&self, kind: AttrKind) -> Attr {
        let by_name = match kind {
            AttrKind::String(name, None) => &self.name_entry(name).as_string,
            AttrKind::SymbolRef(name, ref nested) if nested.is_empty() => {
                &self.name_entry(name).as_symbol
            }
            _ => {
                self.note_alias(kind.alias_stem());
                return Attr::at(self.attrs.intern(kind));
            }
        };
        *by_name.get_or_init(|| Attr::at(self.attrs.add_unlisted(kind)))
    }

    /// The contents of `attr`.
    #[inline]
    pub fn attr_kind(&self, attr: Attr) -> &AttrKind {
        self.attrs.get(attr.index() as u32)
    }

    /// `value : ty`, sign-extended or truncated; a splat if `ty` is a vector or tensor.
    ///
    /// # Panics
    /// If the elements of `ty` are not integers or `index`.
    pub fn int_attr(&self, ty: Type, value: i64) -> Attr {
        let width = self.scalar_width(self.element_type(ty));
        self.wide_int_attr(ty, Int::from_i64(width.expect("an integer or index type"), value))
    }

    /// `value : ty`; a splat if `ty` is a vector or tensor.
    pub fn wide_int_attr(&self, ty: Type, value: Int) -> Attr {
        self.splat(ty, self.intern_attr(AttrKind::Integer(self.element_type(ty), value)))
    }

    /// The float of type `ty` with these bits; a splat if `ty` is a vector or tensor.
    pub fn float_attr(&self, ty: Type, bits: u128) -> Attr {
        self.splat(ty, self.intern_attr(AttrKind::Float(self.element_type(ty), bits)))
    }

    fn splat(&self, ty: Type, element: Attr) -> Attr {
        if self.element_type(ty) == ty { element } else { self.dense_attr(ty, &[element]) }
    }

    /// `dense<elements> : ty`. A single element makes a splat.
    pub fn dense_attr(&self, ty: Type, elements: &[Attr]) -> Attr {
        let kept = match elements {
            [first, rest @ ..] if rest.iter().all(|other| other == first) => &elements[..1],
            _ => elements,
        };
        self.intern_attr(AttrKind::Dense(ty, kept.into()))
    }

    /// The elements of a `dense<...>` with a fixed shape, in row-major order. A splat's element is
    /// repeated.
    pub fn dense_elements(
        &self,
        attr: Attr,
    ) -> Option<impl ExactSizeIterator<Item = Attr> + Clone> {
        let AttrKind::Dense(ty, stored) = self.attr_kind(attr) else { return None };
        let count =
            self.shape(*ty)?.iter().try_fold(1_usize, |count, dimension| match *dimension {
                crate::Dimension::Fixed(size) => count.checked_mul(size.try_into().ok()?),
                _ => None,
            })?;
        let is_splat = stored.len() == 1;
        (is_splat || stored.len() == count)
            .then(|| (0..count).map(move |index| stored[if is_splat { 0 } else { index }]))
    }

    /// `"bytes"`.
    pub fn string_attr(&self, bytes: impl AsRef<[u8]>) -> Attr {
        self.intern_attr(AttrKind::String(self.name(bytes), None))
    }

    /// `ty` as an attribute.
    pub fn type_attr(&self, ty: Type) -> Attr {
        self.intern_attr(AttrKind::Type(ty))
    }

    /// `@symbol`.
    pub fn symbol_attr(&self, symbol: Name) -> Attr {
        self.intern_attr(AttrKind::SymbolRef(symbol, Box::default()))
    }

    /// `[elements]`.
    pub fn array_attr(&self, elements: &[Attr]) -> Attr {
        self.intern_attr(AttrKind::Array(elements.into()))
    }

    /// `array<element: values>`.
    pub fn dense_array_attr(&self, element: Type, values: &[i64]) -> Attr {
        Attr::at(self.attrs.intern_lazily(
            values,
            |kind| matches!(kind, AttrKind::DenseArray(ty, known) if *ty == element && known.iter().eq(values)),
            || AttrKind::DenseArray(element, values.into()),
        ))
    }

    /// `{entries}`. The entries may be in any order. If a key is repeated, its first entry is kept.
    pub fn dictionary_attr(&self, mut entries: Vec<(Name, Attr)>) -> Attr {
        entries.sort_by_key(|&(key, _)| self.bytes(key));
        entries.dedup_by_key(|&mut (key, _)| key);
        self.intern_attr(AttrKind::Dictionary(entries.into()))
    }

    /// The attribute for `value`, a case or set of flags of the enumeration `definition`.
    pub fn enum_attr(&self, definition: &'static EnumDef, value: u32) -> Attr {
        match definition.storage {
            EnumStorage::Integer(ty) => self.int_attr(ty, value.into()),
            EnumStorage::Attribute(_) | EnumStorage::Keyword(_) => {
                self.intern_attr(AttrKind::Enum(definition, value))
            }
        }
    }

    /// The dialect attribute `definition` with the parameters `params`.
    pub fn dialect_attr(&self, definition: &'static AttrDef, params: &[Param]) -> Attr {
        self.intern_attr(AttrKind::Dialect(definition, params.into()))
    }

    /// The type of `attr`, if it has one.
    pub fn attr_type(&self, attr: Attr) -> Option<Type> {
        match *self.attr_kind(attr) {
            AttrKind::Integer(ty, _) | AttrKind::Float(ty, _) | AttrKind::Dense(ty, _) => Some(ty),
            AttrKind::Sparse(ty, ..) | AttrKind::Resource(ty, _) => Some(ty),
            AttrKind::String(_, ty) | AttrKind::Opaque(_, _, ty) => Some(ty.unwrap_or(Type::NONE)),
            _ => None,
        }
    }

    /// The value of a scalar integer attribute.
    #[inline]
    pub fn as_int(&self, attr: Attr) -> Option<&Int> {
        match self.attr_kind(attr) {
            AttrKind::Integer(_, value) => Some(value),
            _ => None,
        }
    }

    /// The single element of a splat. Any other attribute is returned unchanged.
    #[inline]
    pub fn splat_element(&self, attr: Attr) -> Attr {
        match self.attr_kind(attr) {
            AttrKind::Dense(_, elements) if elements.len() == 1 => elements[0],
            _ => attr,
        }
    }

    /// The bytes of a string attribute.
    pub fn as_string(&self, attr: Attr) -> Option<Name> {
        match *self.attr_kind(attr) {
            AttrKind::String(bytes, _) => Some(bytes),
            _ => None,
        }
    }

    /// The type in a type attribute.
    pub fn as_type(&self, attr: Attr) -> Option<Type> {
        match *self.attr_kind(attr) {
            AttrKind::Type(ty) => Some(ty),
            _ => None,
        }
    }

    /// The symbol of a flat symbol reference, which has no `::`.
    pub fn as_symbol(&self, attr: Attr) -> Option<Name> {
        match self.attr_kind(attr) {
            AttrKind::SymbolRef(root, nested) if nested.is_empty() => Some(*root),
            _ => None,
        }
    }

    /// The elements of an array attribute.
    pub fn as_array(&self, attr: Attr) -> Option<&[Attr]> {
        match self.attr_kind(attr) {
            AttrKind::Array(elements) => Some(elements),
            _ => None,
        }
    }

    /// The values of an `array<element: ...>`.
    #[inline]
    pub fn as_dense_array(&self, attr: Attr, element: Type) -> Option<&[i64]> {
        match self.attr_kind(attr) {
            AttrKind::DenseArray(ty, values) if *ty == element => Some(values),
            _ => None,
        }
    }

    /// The entries of a dictionary attribute.
    pub fn as_dictionary(&self, attr: Attr) -> Option<&[(Name, Attr)]> {
        match self.attr_kind(attr) {
            AttrKind::Dictionary(entries) => Some(entries),
            _ => None,
        }
    }

    /// The entry called `key` in a dictionary attribute.
    pub fn dictionary_entry(&self, dictionary: Attr, key: &str) -> Option<Attr> {
        watch::note(None, || watch::Asked::Attribute(key.to_owned()));
        self.entry(dictionary, key)
    }

    pub(crate) fn entry(&self, dictionary: Attr, key: &str) -> Option<Attr> {
        let entries = self.as_dictionary(dictionary)?;
        let found = entries.binary_search_by_key(&key.as_bytes(), |&(key, _)| self.bytes(key));
        found.ok().map(|index| entries[index].1)
    }

    /// The value of `attr`, if it is a case or a set of flags of `definition`.
    #[inline]
    pub fn as_enum(&self, attr: Attr, definition: &'static EnumDef) -> Option<u32> {
        let value = match (self.attr_kind(attr), definition.storage) {
            (AttrKind::Enum(of, value), _) if *of == definition => return Some(*value),
            (AttrKind::Integer(ty, value), EnumStorage::Integer(stored)) if *ty == stored => {
                u32::try_from(value.to_u64()?).ok()?
            }
            _ => return None,
        };
        definition.holds(value).then_some(value)
    }
}
