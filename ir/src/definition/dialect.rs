//! A dialect, and the definitions of its types and attributes.

use super::{EnumDef, OpDef, identified_by_address, setters};
use crate::meaning::TypeMeaning;
use crate::{Attr, Builder, Type, Value};

/// Builds the operation that gives a constant, if the dialect has one for it.
pub type ConstantFn = fn(&mut Builder<'_>, Attr, Type) -> Option<Value>;

/// A named group of definitions, to be kept in a `static`.
#[non_exhaustive]
pub struct Dialect {
    /// The prefix of its names.
    pub name: &'static str,
    /// What it is for.
    pub doc: &'static str,
    /// Its operations.
    pub ops: &'static [&'static OpDef],
    /// Its types.
    pub types: &'static [&'static TypeDef],
    /// Its attributes, besides enumerations.
    pub attributes: &'static [&'static AttrDef],
    /// Its enumerations that are stored as attributes of their own.
    pub enums: &'static [&'static EnumDef],
    /// Turns what its operations fold to into an operation.
    pub constant: Option<ConstantFn>,
}

impl Dialect {
    /// A dialect with nothing in it.
    pub const fn new(name: &'static str) -> Dialect {
        Dialect { name, doc: "", ops: &[], types: &[], attributes: &[], enums: &[], constant: None }
    }

    setters! {
        /// Says what it is for.
        doc(doc: &'static str) = doc;
        /// Lists its operations.
        ops(ops: &'static [&'static OpDef]) = ops;
        /// Lists its types.
        types(types: &'static [&'static TypeDef]) = types;
        /// Lists its attributes.
        attributes(attributes: &'static [&'static AttrDef]) = attributes;
        /// Lists its enumerations.
        enums(enums: &'static [&'static EnumDef]) = enums;
        /// Says how to build a constant that one of its operations folds to.
        constant(build: ConstantFn) = Some(build);
    }
}

/// The definition of a dialect's type, to be kept in a `static`.
#[non_exhaustive]
pub struct TypeDef {
    /// The name without its `!`, such as `pebble.ref`.
    pub name: &'static str,
    /// What it is for.
    pub doc: &'static str,
    /// What its values are.
    pub meaning: Option<TypeMeaning>,
}

impl TypeDef {
    /// A type without parameters or meaning.
    pub const fn new(name: &'static str) -> TypeDef {
        TypeDef { name, doc: "", meaning: None }
    }

    setters! {
        /// Says what it is for.
        doc(doc: &'static str) = doc;
        /// Says what its values are.
        meaning(meaning: TypeMeaning) = Some(meaning);
    }
}

/// The definition of a dialect's attribute, to be kept in a `static`.
#[non_exhaustive]
pub struct AttrDef {
    /// The name without its `#`, such as `ub.poison`.
    pub name: &'static str,
    /// What it is for.
    pub doc: &'static str,
}

impl AttrDef {
    /// An attribute without parameters.
    pub const fn new(name: &'static str) -> AttrDef {
        AttrDef { name, doc: "" }
    }

    setters! {
        /// Says what it is for.
        doc(doc: &'static str) = doc;
    }
}

identified_by_address!(Dialect);
identified_by_address!(TypeDef);
identified_by_address!(AttrDef);
