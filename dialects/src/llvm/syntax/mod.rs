//! The syntax that an assembly format cannot describe.

pub(super) mod calls;
pub(super) mod hints;
pub(super) mod instructions;
pub(super) mod pointers;
pub(super) mod records;
pub(super) mod symbols;
pub(super) mod types;

use pebble_ir::definition::EnumDef;
use pebble_ir::text::{OpDraft, OpParser, OpPrinter};
use pebble_ir::{AttrValue, Module, Op};

/// A property that is written as a bare keyword. The enumeration's case 0 is omitted.
type Keyword = (&'static str, &'static EnumDef);

fn parse_keywords(p: &mut OpParser<'_>, op: &mut OpDraft, keywords: &[Keyword]) {
    for &(property, definition) in keywords {
        let value = p.eat_enum(definition).unwrap_or(0);
        op.set(p.context(), property, AttrValue::Enum(definition, value));
    }
}

fn print_keywords(p: &mut OpPrinter<'_>, m: &Module, op: Op, keywords: &[Keyword]) {
    for &(property, definition) in keywords {
        if let Some(value @ 1..) = m.attr(op, property).and_then(|attr| m.as_enum(attr, definition))
        {
            p.text(" ");
            p.enum_value(definition, value);
        }
    }
}
