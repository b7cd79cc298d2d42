//! The parser: recursive descent directly over the bytes, with no token stream.
//!
//! [`Parser`] reads tokens, types and attributes. [`OpParser`] adds values, blocks and operations.

mod affine;
mod aliases;
mod attributes;
mod dialects;
mod draft;
mod elements;
mod format;
mod generic;
mod groups;
mod locations;
mod names;
mod numbers;
mod ops;
mod regions;
mod resources;
mod signature;
mod survey;
mod templates;
mod tokens;
mod types;
mod values;

use std::sync::Arc;

use aliases::Aliases;
pub use draft::OpDraft;
pub use format::FieldsToRead;
pub(crate) use groups::GroupReader;
pub use ops::OpParser;
pub use regions::Argument;
use rustc_hash::FxHashMap;
pub use signature::Signature;
pub(super) use signature::function;
pub use survey::Roster;
pub use tokens::Position;
pub(crate) use tokens::hex_byte;
pub use values::{Operand, Operands, Values};

use crate::definition::setters;
use crate::{Attr, Context, Diagnostic, Location, Module, Source, Type, verify};

/// Parses and verifies a module. Unless the text is a single `module`, it is wrapped in one.
pub fn parse(context: &Arc<Context>, text: impl Into<String>) -> Result<Module, Diagnostic> {
    parse_with(context, text, &ParseOptions::new())
}

/// Parses a module with the given options. The context keeps `text`, because locations point into
/// it.
///
/// ```
/// use pebble_ir::{Context, text};
///
/// let context = Context::new([]);
/// let options = text::ParseOptions::new().file_name("a.mlir").allow_unregistered(true);
/// let error = text::parse_with(&context, "\"other.use\"(%x) : (i8) -> ()", &options).unwrap_err();
/// assert_eq!(error.message, "use of undeclared SSA value name '%x'");
/// assert_eq!(context.show_location(error.location), "loc(\"a.mlir\":1:13)");
/// ```
pub fn parse_with(
    context: &Arc<Context>,
    text: impl Into<String>,
    options: &ParseOptions<'_>,
) -> Result<Module, Diagnostic> {
    let source = add_source(context, text.into(), options)?;
    let parser = Parser::at_start(context, source, options.allow_unregistered);
    let mut parser = OpParser::new(parser, Module::new(context.clone()));
    parser.file()?;
    let module = parser.module;
    if options.verify {
        verify(&module)?;
    }
    Ok(module)
}

/// Parses one type.
pub fn parse_type(context: &Context, text: &str) -> Result<Type, Diagnostic> {
    Parser::new(context, text)?.whole(Parser::ty)
}

/// Parses one attribute.
pub fn parse_attr(context: &Context, text: &str) -> Result<Attr, Diagnostic> {
    Parser::new(context, text)?.whole(Parser::attr)
}

/// Options for [`parse_with`].
#[derive(Clone, Copy, Debug)]
pub struct ParseOptions<'a> {
    file_name: &'a str,
    first_line: u32,
    allow_unregistered: bool,
    verify: bool,
}

impl<'a> ParseOptions<'a> {
    /// The defaults: the text is a whole file called `<input>`, only registered dialects are
    /// allowed, and the module is verified.
    pub const fn new() -> Self {
        ParseOptions {
            file_name: "<input>",
            first_line: 1,
            allow_unregistered: false,
            verify: true,
        }
    }

    setters! {
        /// Sets the file name used in locations.
        file_name(name: &'a str) = name;
        /// Sets the line of the file at which the text starts.
        first_line(line: u32) = line;
        /// Allows unregistered types, attributes and operations (in generic form).
        allow_unregistered(allow: bool) = allow;
        /// Sets whether the module is verified.
        verify(verify: bool) = verify;
    }
}

impl Default for ParseOptions<'_> {
    fn default() -> Self {
        ParseOptions::new()
    }
}

/// The result of a parsing step.
pub type Parsed<T> = Result<T, SyntaxError>;

/// A [`Diagnostic`], boxed so that [`Parsed`] fits in registers.
#[derive(Debug)]
pub struct SyntaxError(Box<Diagnostic>);

impl SyntaxError {
    /// Adds a note to the error.
    #[must_use]
    pub fn note(mut self, message: impl Into<String>) -> SyntaxError {
        self.0.notes.push((None, message.into()));
        self
    }

    fn note_at(mut self, location: Location, message: &str) -> SyntaxError {
        self.0.notes.push((Some(location), message.to_owned()));
        self
    }
}

impl From<SyntaxError> for Diagnostic {
    fn from(error: SyntaxError) -> Diagnostic {
        *error.0
    }
}

/// The parser for tokens, types and attributes, which a dialect's hooks use.
pub struct Parser<'a> {
    context: &'a Context,
    source: &'a Source,
    text: &'a str,
    /// The start of the next token: space and comments are skipped after each token, not before.
    offset: usize,
    /// The end of the last token.
    last_end: usize,
    allow_unregistered: bool,
    /// The current nesting depth of types, attributes and locations.
    depth: usize,
    /// The maximum `depth` reached, as if aliases were expanded.
    deepest: usize,
    aliases: Aliases<'a>,
    /// A cache of the types that are slow to parse, keyed by their text.
    known_types: FxHashMap<&'a str, Type>,
    /// Maps the number of a `distinct` attribute in the text to its new number and wrapped
    /// attribute.
    distinct: FxHashMap<i64, (u32, Option<Attr>)>,
}

fn add_source<'a>(
    context: &'a Context,
    mut text: String,
    options: &ParseOptions<'_>,
) -> Result<&'a Source, Diagnostic> {
    const BYTE_ORDER_MARK: char = '\u{feff}';
    if text.starts_with(BYTE_ORDER_MARK) {
        text.remove(0);
    }
    context.add_excerpt(options.file_name, options.first_line, text).ok_or_else(|| {
        let start = context.file_location(options.file_name, options.first_line, 1);
        Diagnostic::error(start, "the input is past the limit of 2 GiB")
    })
}

impl<'a> Parser<'a> {
    fn new(context: &'a Context, text: &str) -> Result<Parser<'a>, Diagnostic> {
        let source = add_source(context, text.to_owned(), &ParseOptions::new())?;
        Ok(Parser::at_start(context, source, false))
    }

    fn at_start(context: &'a Context, source: &'a Source, allow_unregistered: bool) -> Parser<'a> {
        let mut parser = Parser {
            context,
            source,
            text: source.text(),
            offset: 0,
            last_end: 0,
            allow_unregistered,
            depth: 0,
            deepest: 0,
            aliases: Aliases::default(),
            known_types: FxHashMap::default(),
            distinct: FxHashMap::default(),
        };
        parser.advance_to(0);
        parser
    }

    /// The context that types and attributes are interned in.
    #[inline]
    pub fn context(&self) -> &'a Context {
        self.context
    }

    fn whole<T>(mut self, read: fn(&mut Self) -> Parsed<T>) -> Result<T, Diagnostic> {
        let item = read(&mut self)?;
        if self.is_at_end() { Ok(item) } else { Err(self.expected("the end").into()) }
    }
}
