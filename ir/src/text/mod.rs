//! MLIR 22's text format: [`parse()`] reads it and [`print()`] writes it.
//!
//! ```
//! use pebble_ir::{Context, text};
//!
//! let context = Context::new([]);
//! let module = text::parse(&context, "%x = unrealized_conversion_cast to i32").unwrap();
//! assert_eq!(text::print(&module), "module {\n  %0 = unrealized_conversion_cast to i32\n}\n");
//! ```
//!
//! # Assembly formats
//!
//! [`OpDef::format`](crate::OpDef::format) defines an operation's custom form with one string,
//! which drives both the parser and the printer. The format language and its spacing are MLIR's.
//!
//! | Element | Stands for |
//! |---|---|
//! | `` `to` ``, `` `(` `` | A keyword or punctuation. Empty backticks drop the next space; `` ` ` `` writes one. |
//! | `$name` | A group of operands, successors or regions, or a property. |
//! | `operands` | All operands. |
//! | `type(x)` | The types of `$name`, `operands` or `results`. |
//! | `functional-type(x, y)` | `(types of x) -> types of y`. |
//! | `symbol($name)` | A string property, as `@name`. |
//! | `quoted($name)` | An enumeration, as `"keyword"`. |
//! | `mixed($values, $numbers)` | `[%i, 4]`: operands mixed with the numbers of an `array<i64>`, in which [`DYNAMIC`] marks each operand. |
//! | `custom<Name>(x, ...)` | The handwritten syntax of a [`Directive`]. |
//! | `attr-dict` | `{...}`: other attributes, and properties that the format does not name. |
//! | `attr-dict-with-keyword` | The same, after `attributes`. |
//! | `( ... $name^ ... )?` | An optional group, printed only if `$name` is present and not at its default. |
//! | `( ... ) : ( ... )?` | The same, with an alternative that is printed otherwise. |
//! | ``oilist(`a` $a \| `b` $b)`` | Optional clauses, parsed in any order and printed in the listed order. |
//!
//! Types that a format omits are inferred from the [`TypeRule`](crate::definition::TypeRule)s. A
//! format that contradicts its definition panics at first use, with an explanation. For syntax that
//! a format cannot express, see [`OpSyntax::Hooks`].

mod decode;
mod directive;
mod float;
mod format;
mod lexical;
pub mod limits;
mod memo;
pub(crate) mod parse;
pub(crate) mod print;

pub use decode::{DecodeError, decode};
pub use directive::{DYNAMIC, Directive, FieldsToWrite};
pub(crate) use format::Format;
pub use parse::{
    Argument, FieldsToRead, OpDraft, OpParser, Operand, Operands, ParseOptions, Parsed, Parser,
    Position, Signature, SyntaxError, Values, parse, parse_attr, parse_type, parse_with,
};
pub use print::{
    OpPrinter, PrintOptions, Printer, RegionStyle, print, print_op, print_op_with_names,
    print_with, print_with_spans, write,
};

use crate::{Module, Op};

/// A hook that parses the text after an operation's name.
pub type ParseOpFn = fn(&mut OpParser<'_>, &mut OpDraft) -> Parsed<()>;
/// A hook that prints the text after an operation's name, including the leading space.
pub type PrintOpFn = fn(&mut OpPrinter<'_>, &Module, Op);

/// The custom syntax of an operation. Every operation also has the generic form.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum OpSyntax {
    /// No custom syntax: only the generic form.
    Generic,
    /// An assembly format, which drives both parser and printer.
    Format(&'static str),
    /// Handwritten parse and print hooks.
    ///
    /// The hooks run for every operation, unless its dialect sets
    /// [`cacheable_syntax`](crate::Dialect::cacheable_syntax).
    ///
    /// ```
    /// use pebble_ir::definition::ANY_TYPE;
    /// use pebble_ir::{Context, Dialect, OpKind, define_op, text};
    ///
    /// define_op! {
    ///     /// Keeps a value alive.
    ///     pub struct Keep = "demo.keep" {
    ///         operands { value: one(ANY_TYPE) }
    ///         .hooks(
    ///             |p, op| {
    ///                 let (ty, operand) = (p.ty()?, p.operand()?);
    ///                 op.add_operands(&[p.resolve(operand, ty)?]);
    ///                 p.attr_dict(op)
    ///             },
    ///             |p, module, op| {
    ///                 p.text(" ");
    ///                 p.value_types(module.operands(op));
    ///                 p.text(" ");
    ///                 p.values(module.operands(op));
    ///                 p.attr_dict(op, &[]);
    ///             },
    ///         )
    ///     }
    /// }
    /// static DEMO: Dialect = Dialect::new("demo").ops(&[Keep::DEFINITION]);
    ///
    /// let source = "%x = unrealized_conversion_cast to i8  demo.keep i8 %x";
    /// let module = text::parse(&Context::new([&DEMO]), source).unwrap();
    /// assert!(module.to_string().contains("demo.keep i8 %0"));
    /// ```
    Hooks(ParseOpFn, PrintOpFn),
}

impl OpSyntax {
    /// The syntax of `func.func`, for an operation with one region and the properties `sym_name`,
    /// `function_type`, `sym_visibility`, `arg_attrs` and `res_attrs`.
    pub const FUNCTION: OpSyntax = OpSyntax::Hooks(parse::function, print::function);
}
