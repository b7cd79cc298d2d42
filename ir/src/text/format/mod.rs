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
    /// Ordered so that each inference needs only types that are in the text or inferred earlier.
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
    /// Whether a space is printed before the element.
    pub(super) spaced: bool,
    pub(super) element: Element,
}

pub(super) enum Element {
    Literal(&'static str),
    /// Prints only the step's leading space.
    Space,
    Operands(Group),
    Types(Group),
    FunctionalType(Group, Group),
    Property(usize, Spelling),
    /// A unit property. It prints nothing itself: the literals around it show that it is set.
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
        let Field::Operands(group) = self else {
            panic!("this directive argument is not an operand group")
        };
        group
    }

    pub(super) fn typed_group(self) -> Group {
        let Field::Types(group) = self else {
            panic!("this directive argument is not a `type(...)`")
        };
        group
    }

    pub(super) fn slot(self) -> usize {
        let Field::Property(slot) = self else {
            panic!("this directive argument is not a property")
        };
        slot
    }
}

pub(super) struct Optional {
    /// The group is printed if any of these is present.
    pub(super) anchors: Box<[Anchor]>,
    pub(super) then: Box<[Step]>,
    pub(super) otherwise: Box<[Step]>,
}

/// An element whose presence causes an optional group to be printed.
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
    /// Like any other attribute.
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
