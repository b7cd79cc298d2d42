//! Custom directives: handwritten pieces of syntax that any assembly format can use.

use super::format::Field;
use super::parse::FieldsToRead;
use super::{OpParser, OpPrinter, Operands, Parsed};
use crate::{AttrKind, Module, Op, Type, Value};

/// The parser and printer behind `custom<Name>(...)` in an assembly format. Register it with
/// [`OpDef::directives`](crate::OpDef::directives). Its arguments are operand groups, properties
/// and `type(...)`, and are accessed by position.
///
/// ```
/// use pebble_ir::definition::ANY_TYPE;
/// use pebble_ir::text::Directive;
/// use pebble_ir::{Context, Dialect, OpKind, define_op, text};
///
/// /// `i8 %x`: a type before its value.
/// static TYPED: Directive = Directive::new(
///     "Typed",
///     |p, fields| {
///         fields.set_types(1, &[p.ty()?]);
///         fields.set_operands(0, &[p.operand()?]);
///         Ok(())
///     },
///     |p, fields| {
///         p.types(fields.types(1));
///         p.text(" ");
///         p.values(fields.operands(0));
///     },
/// );
/// define_op! {
///     /// Keeps a value alive.
///     pub struct Keep = "demo.keep" {
///         operands { value: one(ANY_TYPE) }
///         .format("custom<Typed>($value, type($value)) attr-dict")
///         .directives(&[&TYPED])
///     }
/// }
/// static DEMO: Dialect = Dialect::new("demo").ops(&[Keep::DEFINITION]);
///
/// let source = "%x = unrealized_conversion_cast to i8  demo.keep i8 %x";
/// let module = text::parse(&Context::new([&DEMO]), source).unwrap();
/// assert!(module.to_string().contains("demo.keep i8 %0"));
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Directive {
    pub(super) name: &'static str,
    pub(super) parse: fn(&mut OpParser<'_>, &mut FieldsToRead<'_>) -> Parsed<()>,
    pub(super) print: fn(&mut OpPrinter<'_>, &FieldsToWrite<'_>),
    pub(super) first_token: Option<&'static str>,
}

impl Directive {
    /// Defines the directive `custom<name>`. It is preceded by a space wherever a `$name` would be.
    ///
    /// Repeated lines are parsed and printed from a cache, so the directive's text must depend only
    /// on the operation's own properties and types.
    pub const fn new(
        name: &'static str,
        parse: fn(&mut OpParser<'_>, &mut FieldsToRead<'_>) -> Parsed<()>,
        print: fn(&mut OpPrinter<'_>, &FieldsToWrite<'_>),
    ) -> Directive {
        Directive { name, parse, print, first_token: None }
    }

    /// Declares the directive's first token, so that it can come first in an optional group.
    #[must_use]
    pub const fn starting_with(self, token: &'static str) -> Directive {
        Directive { first_token: Some(token), ..self }
    }
}

/// The arguments of a [`Directive`] in the operation that is being printed.
///
/// Each method panics if the format passes another kind of argument at that position.
pub struct FieldsToWrite<'a> {
    /// The module of the operation.
    pub module: &'a Module,
    /// The operation.
    pub op: Op,
    pub(super) fields: &'a [Field],
}

impl<'a> FieldsToWrite<'a> {
    /// The operands of the group at `position`.
    pub fn operands(&self, position: usize) -> &'a [Value] {
        self.module.operand_group(self.op, self.fields[position].operand_group())
    }

    /// The types of the `type(...)` at `position`.
    pub fn types(&self, position: usize) -> impl Iterator<Item = Type> + use<'a> {
        super::print::group_types(self.module, self.op, self.fields[position].typed_group())
    }

    /// The property at `position`.
    pub fn property(&self, position: usize) -> Option<crate::Attr> {
        self.module.property(self.op, self.fields[position].slot())
    }
}

/// The placeholder for the next operand in the `array<i64>` of a `mixed(...)` list.
pub const DYNAMIC: i64 = i64::MIN;

/// `mixed($operands, $numbers)`: a list such as `[%i, 4]`.
pub(super) static MIXED: Directive =
    Directive::new("mixed", read_mixed, write_mixed).starting_with("[");

fn read_mixed(p: &mut OpParser<'_>, fields: &mut FieldsToRead<'_>) -> Parsed<()> {
    let (mut operands, mut numbers) = (Operands::new(), Vec::new());
    p.expect("[")?;
    while !p.eat("]") {
        if !numbers.is_empty() {
            p.expect(",")?;
        }
        if p.at("%") {
            operands.push(p.operand()?);
            numbers.push(DYNAMIC);
            continue;
        }
        let start = p.here();
        let number = p.at_integer().then(|| p.integer());
        match number.unwrap_or_else(|| Err(p.expected("a value or an integer")))? {
            DYNAMIC => return Err(p.error_at(start, "this integer is too small")),
            number => numbers.push(number),
        }
    }
    fields.set_operands(0, &operands);
    fields
        .set_property(1, p.context().intern_attr(AttrKind::DenseArray(Type::I64, numbers.into())));
    Ok(())
}

fn write_mixed(p: &mut OpPrinter<'_>, fields: &FieldsToWrite<'_>) {
    let numbers = fields.property(1).and_then(|it| fields.module.as_dense_array(it, Type::I64));
    let mut operands = fields.operands(0).iter();
    p.text("[");
    p.list(numbers.unwrap_or_default(), |p, &number| {
        match (number == DYNAMIC).then(|| operands.next()).flatten() {
            Some(&operand) => p.value(operand),
            None => p.integer(number),
        }
    });
    p.text("]");
}
