//! The types that an operand or result may have, and how one type is derived from another.

use crate::{Context, Type};

/// The types that a group of operands or results accepts.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct TypeRule {
    /// A noun phrase that describes the accepted types, for messages and the manual.
    pub summary: &'static str,
    /// Returns whether a type is accepted.
    pub accepts: fn(&Context, Type) -> bool,
    /// How the parser and builder find the type when it is not given.
    pub source: TypeSource,
}

/// Where a type comes from.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum TypeSource {
    /// It must be given.
    Given,
    /// It is always the same.
    Fixed(fn(&Context) -> Type),
    /// It is that of the named operand, result or typed attribute.
    SameAs(&'static str),
    /// It is a function of the type of the named operand, result or typed attribute.
    Derived(&'static str, fn(&Context, Type) -> Option<Type>),
}

impl TypeRule {
    /// Accepts any type that satisfies `accepts`.
    pub const fn new(summary: &'static str, accepts: fn(&Context, Type) -> bool) -> TypeRule {
        TypeRule { summary, accepts, source: TypeSource::Given }
    }

    /// Accepts only the type that `make` returns.
    pub const fn fixed(summary: &'static str, make: fn(&Context) -> Type) -> TypeRule {
        TypeRule { summary, source: TypeSource::Fixed(make), ..ANY_TYPE }
    }

    /// Accepts only the type that `derive` computes from the type of the operand, result or
    /// attribute `from`.
    pub const fn derived(
        summary: &'static str,
        from: &'static str,
        derive: fn(&Context, Type) -> Option<Type>,
    ) -> TypeRule {
        TypeRule { summary, source: TypeSource::Derived(from, derive), ..ANY_TYPE }
    }

    /// Also requires the type to equal that of the operand, result or attribute `other`.
    #[must_use]
    pub const fn same_as(self, other: &'static str) -> TypeRule {
        TypeRule { source: TypeSource::SameAs(other), ..self }
    }
}

/// Requires the type of the operand, result or typed attribute `other`.
pub const fn same_as(other: &'static str) -> TypeRule {
    ANY_TYPE.same_as(other)
}

/// Requires `i1` elements in the shape of the operand or result `other`.
pub const fn bool_like(other: &'static str) -> TypeRule {
    TypeRule::derived("i1 in the same shape", other, |cx, ty| {
        Some(cx.with_element_type(ty, Type::I1))
    })
}

/// Any type.
pub const ANY_TYPE: TypeRule = TypeRule::new("any type", |_, _| true);
/// `i1`.
pub const I1: TypeRule = TypeRule::fixed("i1", |_| Type::I1);
/// `i32`.
pub const I32: TypeRule = TypeRule::fixed("i32", |_| Type::I32);
/// `i64`.
pub const I64: TypeRule = TypeRule::fixed("i64", |_| Type::I64);
/// `index`.
pub const INDEX: TypeRule = TypeRule::fixed("index", |_| Type::INDEX);
/// A signless integer of any width.
pub const INTEGER: TypeRule =
    TypeRule::new("a signless integer", |cx, ty| cx.int_width(ty).is_some());
/// A float of any format.
pub const FLOAT: TypeRule = TypeRule::new("a float", |cx, ty| cx.float_format(ty).is_some());
