//! Assembly formats, compiled to steps that the parser and the printer each run.

mod compile;
mod inference;
mod words;

pub(super) use inference::{Inference, Rule};
pub(super) use words::{ParamStep, param_steps};

use super::Directive;
use crate::definition::{EnumDef, OpLayout};
use crate::{OpDef, Type};

pub(crate) struct Format {
    pub(super) steps: Box<[Step]>,
    /// In an order in which each needs only the types that are written, or found before it.
    pub(super) inferences: Box<[Inference]>,
    /// The properties that the steps name, which `attr-dict` leaves out.
    pub(super) named_properties: Box<[&'static str]>,
}

impl Format {
    #[inline]
    pub(crate) fn of<'a>(
        layout: &'a OpLayout,
        definition: &OpDef,
        text: &'static str,
    ) -> &'a Format {
        layout.format.get_or_init(|| {
            compile::compile(definition, layout, text)
                .unwrap_or_else(|fault| panic!("the format of '{}' {fault}", definition.name))
        })
    }
}

pub(super) struct Step {
    /// Whether a space is printed before it.
    pub(super) spaced: bool,
    pub(super) element: Element,
}

pub(super) enum Element {
    Literal(&'static str),
    /// Nothing but its space.
    Space,
    Operands(Group),
    Types(Group),
    FunctionalType(Group, Group),
    Property(usize, Spelling),
    /// A unit property, which the literals around it stand for.
    Flag(usize),
    Successors(usize),
    Regions(usize),
    AttrDict {
        keyword: bool,
    },
    Optional(Box<Optional>),
    /// Clauses in any order, each at most once.
    Clauses(Box<[Optional]>),
    Custom(&'static Directive, Box<[Field]>),
}

/// An argument of a [`Directive`].
#[derive(Clone, Copy)]
pub(super) enum Field {
    Operands(usize),
    Types(Group),
    Property(usize),
}

impl Field {
    pub(super) fn operand_group(self) -> usize {
        let Field::Operands(group) = self else { panic!("the format passes no operands there") };
        group
    }

    pub(super) fn typed_group(self) -> Group {
        let Field::Types(group) = self else { panic!("the format passes no `type(...)` there") };
        group
    }

    pub(super) fn slot(self) -> usize {
        let Field::Property(slot) = self else { panic!("the format passes no property there") };
        slot
    }
}

pub(super) struct Optional {
    /// It is printed if any of these is there.
    pub(super) anchors: Box<[Anchor]>,
    pub(super) then: Box<[Step]>,
    pub(super) otherwise: Box<[Step]>,
}

/// What must be there for an optional group to be printed.
#[derive(Clone, Copy)]
pub(super) enum Anchor {
    Values(Group),
    Property(usize),
    Successors(usize),
    Regions(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Group {
    Operand(usize),
    Result(usize),
    AllOperands,
    AllResults,
}

/// How a property is written where a format names it.
#[derive(Clone, Copy)]
pub(super) enum Spelling {
    /// As any attribute.
    Full,
    /// Without `: type`.
    Integer(Type),
    /// Without a type, so that a `:` may follow.
    String,
    Type,
    SymbolRef,
    /// A string, as `@name`.
    SymbolName,
    /// `[1, 2]`.
    DenseArray(Type),
    /// `keyword`.
    Keyword(&'static EnumDef),
    /// `"keyword"`.
    Quoted(&'static EnumDef),
    /// `<keyword>`.
    Bracketed(&'static EnumDef),
}
