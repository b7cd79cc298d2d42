//! Writing an operation by its assembly format.

use super::{OpPrinter, RegionStyle};
use crate::definition::Arity;
use crate::text::FieldsToWrite;
use crate::text::format::{Anchor, Element, Format, Group, Optional, Spelling, Step};
use crate::{Attr, AttrKind, Module, Op, OpDef, Results, Type, Value};

/// The values in one [`Group`].
enum Members<'a> {
    Operands(&'a [Value]),
    Results(Results),
}

impl<'a> Members<'a> {
    #[inline]
    fn of(module: &'a Module, op: Op, group: Group) -> Members<'a> {
        match group {
            Group::Operand(index) => Members::Operands(module.operand_group(op, index)),
            Group::Result(index) => Members::Results(module.result_group(op, index)),
            Group::AllOperands => Members::Operands(module.operands(op)),
            Group::AllResults => Members::Results(module.results(op)),
        }
    }

    #[inline]
    fn values(self) -> impl ExactSizeIterator<Item = Value> {
        let len = match self {
            Members::Operands(values) => values.len(),
            Members::Results(results) => results.len(),
        };
        (0..len).map(move |index| match self {
            Members::Operands(values) => values[index],
            Members::Results(results) => results.get(index),
        })
    }
}

#[inline]
pub(in crate::text) fn group_types(
    module: &Module,
    op: Op,
    group: Group,
) -> impl Iterator<Item = Type> {
    Members::of(module, op, group).values().map(|value| module.type_of(value))
}

/// The successors or regions in the group at `index`. Only the last group varies in length.
fn group<T>(all: &[T], index: usize, arity: Arity) -> &[T] {
    if arity == Arity::One { &all[index..=index] } else { &all[index..] }
}

impl OpPrinter<'_> {
    #[inline]
    pub(super) fn formatted(&mut self, op: Op, definition: &OpDef, format: &Format) {
        self.steps(op, definition, format, &format.steps);
    }

    fn steps(&mut self, op: Op, definition: &OpDef, format: &Format, steps: &[Step]) {
        let module = self.module;
        for step in steps {
            if step.spaced {
                self.out.push(b' ');
            }
            match step.element {
                Element::Literal(literal) => match *literal.as_bytes() {
                    [mark] => self.out.push(mark),
                    _ => self.text(literal),
                },
                Element::Space | Element::Flag(_) => {}
                Element::Operands(group) => {
                    self.list(Members::of(module, op, group).values(), Self::value);
                }
                Element::Types(group) => self.types(group_types(module, op, group)),
                Element::FunctionalType(inputs, results) => {
                    self.function_type(
                        group_types(module, op, inputs),
                        group_types(module, op, results),
                    );
                }
                Element::Property(slot, spelling) => {
                    self.list(module.property(op, slot), |p, attr| p.property(attr, spelling));
                }
                Element::Successors(index) => {
                    let blocks =
                        group(module.successors(op), index, definition.successors[index].arity);
                    self.list(blocks.iter().copied(), Self::successor);
                }
                Element::Regions(index) => {
                    let regions = group(module.regions(op), index, definition.regions[index].arity);
                    self.list(regions, |p, &region| p.region(region, RegionStyle::FULL));
                }
                Element::AttrDict { keyword: false } => {
                    self.attr_dict(op, &format.named_properties)
                }
                Element::AttrDict { keyword: true } => {
                    self.attr_dict_with_keyword(op, &format.named_properties);
                }
                Element::Optional(ref optional) => self.optional(op, definition, format, optional),
                Element::Clauses(ref clauses) => {
                    clauses.iter().for_each(|clause| self.optional(op, definition, format, clause))
                }
                Element::Custom(directive, ref fields) => {
                    (directive.print)(self, &FieldsToWrite { module, op, fields })
                }
            }
        }
    }

    #[inline]
    fn optional(&mut self, op: Op, definition: &OpDef, format: &Format, optional: &Optional) {
        let is_there = optional.anchors.iter().any(|&anchor| is_there(self.module, op, anchor));
        let steps = if is_there { &optional.then } else { &optional.otherwise };
        if !steps.is_empty() {
            self.steps(op, definition, format, steps);
        }
    }

    fn property(&mut self, attr: Attr, spelling: Spelling) {
        let module = self.module;
        let (cases, open, close) = match (spelling, module.attr_kind(attr)) {
            (Spelling::Keyword(cases), _) => (cases, "", ""),
            (Spelling::Quoted(cases), _) => (cases, "\"", "\""),
            (Spelling::Bracketed(cases), _) => (cases, "<", ">"),
            (Spelling::Full, _) => return self.attr(attr),
            (Spelling::SymbolName, &AttrKind::String(name, _)) => return self.symbol(name),
            (Spelling::DenseArray(element), AttrKind::DenseArray(_, values)) => {
                self.text("[");
                self.array_elements(element, values);
                return self.text("]");
            }
            _ => return self.attr_without_type(attr),
        };
        self.text(open);
        self.enum_value(cases, module.as_enum(attr, cases).unwrap_or_default());
        self.text(close);
    }
}

#[inline]
fn is_there(module: &Module, op: Op, anchor: Anchor) -> bool {
    match anchor {
        Anchor::Values(group) => Members::of(module, op, group).values().len() > 0,
        Anchor::Property(slot) => {
            module.stored_properties(op).get(slot).is_some_and(Option::is_some)
        }
        Anchor::Successors(index) => index < module.successors(op).len(),
        Anchor::Regions(index) => {
            let arity = module.definition(op).regions[index].arity;
            match group(module.regions(op), index, arity) {
                &[only] if arity == Arity::One => module.first_block(only).is_some(),
                regions => !regions.is_empty(),
            }
        }
    }
}
