//! The attributes that an operation's properties accept, and the Rust values that they are read as.

use std::marker::PhantomData;

use super::{EnumDef, setters};
use crate::{Attr, Context, Name, Type};

/// The attributes that one property accepts.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct AttrRule {
    /// A noun phrase that describes the accepted attributes, for messages and the manual.
    pub summary: &'static str,
    /// Returns whether an attribute is accepted.
    pub accepts: fn(&Context, Attr) -> bool,
    /// The kind of attribute, which lets an assembly format use a shorter syntax.
    pub form: AttrForm,
    /// What an absent property means.
    pub absence: Absence,
}

/// What is known about a property's attribute before it is parsed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum AttrForm {
    /// Nothing is known.
    Any,
    /// It is `unit`, so only its presence matters.
    Unit,
    /// It is an integer of this type. The type is omitted in the text.
    Integer(Type),
    /// It is a string.
    String,
    /// It is a type.
    Type,
    /// It is a symbol reference.
    Symbol,
    /// It is an `array<...>` of this element type, written `[1, 2]`.
    DenseArray(Type),
    /// It is a case or flags of this enumeration.
    Enum(&'static EnumDef),
}

/// What an absent property means.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Absence {
    /// The operation is invalid.
    Invalid,
    /// The property is optional.
    Allowed,
    /// The property has this default value, which the generic form prints.
    Default(fn(&Context) -> Attr),
}

impl AttrRule {
    /// Creates a rule for a required attribute that satisfies `accepts`.
    pub const fn new(summary: &'static str, accepts: fn(&Context, Attr) -> bool) -> AttrRule {
        AttrRule { summary, accepts, form: AttrForm::Any, absence: Absence::Invalid }
    }

    setters! {
        /// Sets what is known about the attribute before it is parsed.
        form(form: AttrForm) = form;
        /// Sets what an absent property means.
        absence(absence: Absence) = absence;
    }
}

/// A kind of property: a rule, and the Rust type that its accessors return.
pub trait Property {
    /// The attributes that the property accepts.
    const RULE: AttrRule;
    /// The type that an accessor returns.
    type Value<'a>;
    /// Reads the property. Returns `None` if it violates the rule.
    fn read(context: &Context, attr: Option<Attr>) -> Option<Self::Value<'_>>;
}

/// A property that may be absent, read as an `Option`.
pub struct Optional<P>(PhantomData<P>);

impl<P: Property> Property for Optional<P> {
    const RULE: AttrRule = P::RULE.absence(Absence::Allowed);
    type Value<'a> = Option<P::Value<'a>>;

    #[inline]
    fn read(context: &Context, attr: Option<Attr>) -> Option<Self::Value<'_>> {
        attr.map_or(Some(None), |_| P::read(context, attr).map(Some))
    }
}

/// An enumeration or integer that is `VALUE` when absent.
pub struct Defaulted<P, const VALUE: u32 = 0>(PhantomData<P>);

impl<P: Property, const VALUE: u32> Property for Defaulted<P, VALUE> {
    const RULE: AttrRule = P::RULE.absence(Absence::Default(|context| match P::RULE.form {
        AttrForm::Enum(definition) => context.enum_attr(definition, VALUE),
        AttrForm::Integer(ty) => context.int_attr(ty, VALUE.into()),
        _ => panic!("`Defaulted` takes an enumeration or integer; use `AttrRule::absence`"),
    }));
    type Value<'a> = P::Value<'a>;

    #[inline]
    fn read(context: &Context, attr: Option<Attr>) -> Option<Self::Value<'_>> {
        P::read(context, attr)
    }
}

/// Defines a kind of [`Property`], in one of two forms. The first gives a rule, and the property is
/// read as an [`Attr`]. The second gives a function that reads the attribute, and the property
/// accepts whatever that function can read.
///
/// ```
/// use pebble_ir::{Int, define_property, definition::{AttrForm, AttrRule}};
/// define_property! {
///     /// Any array.
///     pub struct List = AttrRule::new("an array", |cx, attr| cx.as_array(attr).is_some());
/// }
/// define_property! {
///     /// Any odd integer.
///     pub struct Odd("an odd integer", AttrForm::Any) -> &'a Int
///         = |cx, attr| cx.as_int(attr).filter(|value| value.bit(0));
/// }
/// ```
#[macro_export]
macro_rules! define_property {
    ($($(#[$meta:meta])* $vis:vis struct $name:ident = $rule:expr;)+) => {$(
        $(#[$meta])*
        $vis struct $name;

        impl $crate::definition::Property for $name {
            const RULE: $crate::definition::AttrRule = $rule;
            type Value<'a> = $crate::Attr;

            #[inline]
            fn read(_: &$crate::Context, attr: Option<$crate::Attr>) -> Option<$crate::Attr> {
                attr
            }
        }
    )+};
    ($(
        $(#[$meta:meta])*
        $vis:vis struct $name:ident($summary:expr, $form:expr) -> $value:ty
            = |$context:ident, $attr:ident| $read:expr;
    )+) => {$(
        $(#[$meta])*
        $vis struct $name;

        impl $crate::definition::Property for $name {
            const RULE: $crate::definition::AttrRule = $crate::definition::AttrRule::new(
                $summary,
                |context, attr| Self::read(context, Some(attr)).is_some(),
            )
            .form($form);
            type Value<'a> = $value;

            #[inline]
            fn read($context: &$crate::Context, attr: Option<$crate::Attr>) -> Option<Self::Value<'_>> {
                let $attr = attr?;
                $read
            }
        }
    )+};
}

define_property! {
    /// Any attribute.
    pub struct AnyAttr = AttrRule::new("any attribute", |_, _| true);
    /// An attribute that has a type.
    pub struct TypedAttr = AttrRule::new("a typed attribute", |cx, attr| cx.attr_type(attr).is_some());
}

define_property! {
    /// A string.
    pub struct StringAttr("a string", AttrForm::String) -> Name = |cx, attr| cx.as_string(attr);
    /// A type.
    pub struct TypeAttr("a type", AttrForm::Type) -> Type = |cx, attr| cx.as_type(attr);
    /// A reference to a symbol of the nearest symbol table.
    pub struct SymbolAttr("a flat symbol reference", AttrForm::Symbol) -> Name
        = |cx, attr| cx.as_symbol(attr);
    /// `true` or `false`.
    pub struct BoolAttr("true or false", AttrForm::Integer(Type::I1)) -> bool
        = |cx, attr| integer(cx, attr, Type::I1).map(|value| value != 0);
    /// An `i32`.
    pub struct I32Attr("an i32", AttrForm::Integer(Type::I32)) -> i64
        = |cx, attr| integer(cx, attr, Type::I32);
    /// An `i64`.
    pub struct I64Attr("an i64", AttrForm::Integer(Type::I64)) -> i64
        = |cx, attr| integer(cx, attr, Type::I64);
    /// An `array<i32: ...>`. As `operandSegmentSizes`, it gives the length of each operand group.
    pub struct I32ArrayAttr("an array<i32>", AttrForm::DenseArray(Type::I32)) -> &'a [i64]
        = |cx, attr| cx.as_dense_array(attr, Type::I32);
    /// An `array<i64: ...>`.
    pub struct I64ArrayAttr("an array<i64>", AttrForm::DenseArray(Type::I64)) -> &'a [i64]
        = |cx, attr| cx.as_dense_array(attr, Type::I64);
    /// An array of any attributes.
    pub struct ArrayAttr("an array", AttrForm::Any) -> &'a [Attr] = |cx, attr| cx.as_array(attr);
    /// An array of dictionaries, such as the attributes of a function's arguments.
    pub struct DictionaryArrayAttr("an array of dictionaries", AttrForm::Any) -> &'a [Attr]
        = |cx, attr| cx.as_array(attr).filter(|all| all.iter().all(|&one| cx.as_dictionary(one).is_some()));
}

fn integer(context: &Context, attr: Attr, ty: Type) -> Option<i64> {
    context.as_int(attr).filter(|_| context.attr_type(attr) == Some(ty))?.to_i64()
}

/// An optional `unit`, read as a `bool` that is true if it is present.
pub struct UnitAttr;

impl Property for UnitAttr {
    const RULE: AttrRule = AttrRule::new("unit", |_, attr| attr == Attr::UNIT)
        .form(AttrForm::Unit)
        .absence(Absence::Allowed);
    type Value<'a> = bool;

    #[inline]
    fn read(_: &Context, attr: Option<Attr>) -> Option<bool> {
        Some(attr.is_some())
    }
}
