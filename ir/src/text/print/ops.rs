//! Operations and values.

use std::io;
use std::ops::{Deref, DerefMut, Range};

use rustc_hash::FxHashMap;

use super::names::Naming;
use super::templates::{Mention, Templates};
use super::tokens::{PADDING, append_padded, separated};
use super::{PrintOptions, Printer};
use crate::text::{Format, OpSyntax};
use crate::verify::fits_definition;
use crate::{Attr, Block, Module, Op, OpDef, Results, Value};

/// How many bytes are buffered before they are written to the stream.
const BUFFER_SIZE: usize = 64 << 10;

/// The printer for values, successors and regions, which an operation's hooks use. It dereferences
/// to a [`Printer`].
pub struct OpPrinter<'a> {
    pub(super) printer: Printer<'a>,
    pub(super) module: &'a Module,
    pub(super) options: PrintOptions,
    pub(super) naming: Naming<'a>,
    /// In spaces.
    pub(super) indent: usize,
    pub(super) default_dialect: &'static str,
    pub(super) spans: Option<Vec<(Op, Range<usize>)>>,
    /// See [`Outline::omits`](super::Outline::omits). It is called only if `spans` is set.
    pub(super) omits: Option<&'a dyn Fn(Op, usize) -> bool>,
    /// The position of each block in its region, when printing an outline.
    pub(super) places: FxHashMap<Block, u32>,
    pub(super) templates: Templates,
    /// The text of the top-level operations, if they were printed in groups.
    pub(super) printed_body: &'a [Vec<u8>],
    /// Whether the hook that is running has declined to write its operation.
    wants_generic: bool,
    stream: Option<&'a mut dyn io::Write>,
    failure: Option<io::Error>,
}

impl<'a> OpPrinter<'a> {
    pub(super) fn new(module: &'a Module, options: PrintOptions, naming: Naming<'a>) -> Self {
        OpPrinter {
            printer: Printer::new(module),
            module,
            options,
            naming,
            indent: 0,
            default_dialect: "builtin",
            spans: None,
            omits: None,
            places: FxHashMap::default(),
            templates: Templates::default(),
            printed_body: &[],
            wants_generic: false,
            stream: None,
            failure: None,
        }
    }

    pub(super) fn stream_to(&mut self, stream: &'a mut dyn io::Write) {
        self.stream = Some(stream);
    }

    pub(super) fn finish_stream(mut self) -> io::Result<()> {
        self.emit(&[]);
        self.failure.map_or(Ok(()), Err)
    }

    /// Appends `text`, and flushes the buffer if there is a stream.
    pub(super) fn emit(&mut self, text: &[u8]) {
        let Some(stream) = &mut self.stream else { return self.out.extend_from_slice(text) };
        if self.failure.is_none() {
            let held = stream.write_all(&self.printer.out);
            self.failure = held.and_then(|()| stream.write_all(text)).err();
        }
        self.printer.out.clear();
    }

    /// Whether the stream has failed, so that the rest need not be printed.
    #[inline]
    pub(super) fn has_failed(&self) -> bool {
        self.failure.is_some()
    }

    pub(super) fn file(&mut self) {
        self.alias_definitions(false);
        self.line(self.module.root());
        self.alias_definitions(true);
        self.resources();
    }

    /// Writes the `{-# ... #-}` section after the root, if the module has resources.
    pub(super) fn resources(&mut self) {
        let module = self.module;
        if let Some(resources) = module.resources {
            self.texts(["\n{-#\n", &module.text(resources), "\n#-}\n"]);
        }
    }

    /// Writes `op` with its indentation and newline.
    #[inline(always)]
    pub(super) fn line(&mut self, op: Op) {
        self.indentation();
        self.operation(op);
        self.out.push(b'\n');
        if self.out.len() >= BUFFER_SIZE {
            self.emit(&[]);
        }
    }

    /// Starts a new line at the current operation's indentation.
    pub fn newline(&mut self) {
        self.out.push(b'\n');
        self.indentation();
    }

    #[inline]
    pub(super) fn indentation(&mut self) {
        match self.indent {
            short @ ..=PADDING => append_padded(&mut self.out, &[b' '; PADDING], short),
            long => self.out.extend(std::iter::repeat_n(b' ', long)),
        }
    }

    pub(super) fn operation(&mut self, op: Op) {
        let (module, start) = (self.module, self.out.len());
        let span = self.spans.as_mut().map(|spans| {
            spans.push((op, start..start));
            spans.len() - 1
        });
        if span.is_some() && self.omits.is_some_and(|omits| omits(op, self.indent)) {
            return;
        }
        // MLIR numbers an operation's location before those in its regions.
        if self.options.debug_info && self.is_finding_aliases() {
            self.op_location(module.location(op));
        }
        self.result_names(module.results(op));
        let is_custom =
            !self.options.generic && (self.options.verified || fits_definition(module, op));
        match self.naming {
            Naming::Numbered(names) => self.by_template(op, is_custom, names),
            Naming::Given(..) => self.name_and_syntax(op, is_custom),
        }
        if self.options.debug_info {
            self.op_location(module.location(op));
        }
        if let Some((spans, span)) = self.spans.as_mut().zip(span) {
            spans[span].1.end = self.printer.out.len();
        }
    }

    /// Writes `op` from its name up to its location.
    #[inline(never)]
    pub(super) fn name_and_syntax(&mut self, op: Op, is_custom: bool) {
        let module = self.module;
        let (name, definition) = (module.op_name(op), module.definition(op));
        match (definition.syntax, module.op_layout(name).filter(|_| is_custom)) {
            (OpSyntax::Format(text), Some(layout)) => {
                self.custom_name(definition);
                self.formatted(op, definition, Format::of(layout, definition, text));
            }
            (OpSyntax::Hooks(_, print), Some(_)) => {
                let start = self.out.len();
                self.custom_name(definition);
                print(self, module, op);
                if std::mem::take(&mut self.wants_generic) {
                    self.out.truncate(start);
                    self.generic(op);
                }
            }
            _ if self.is_finding_aliases() => self.find_generic_aliases(op),
            _ => self.generic(op),
        }
    }

    #[inline]
    fn custom_name(&mut self, definition: &OpDef) {
        let (name, dialect) = (definition.name, self.default_dialect);
        let is_in_default =
            name.as_bytes().get(dialect.len()) == Some(&b'.') && name.starts_with(dialect);
        let short =
            is_in_default.then(|| &name[dialect.len() + 1..]).filter(|it| !it.contains('.'));
        self.text(short.unwrap_or(name));
    }

    #[inline]
    fn result_names(&mut self, results: Results) {
        let Some(first) = results.iter().next() else { return };
        match self.naming {
            Naming::Numbered(names) if results.len() == 1 => {
                names.write_value(&mut self.printer.out, self.module, first);
            }
            Naming::Numbered(names) if let Some(number) = names.group(first) => {
                self.display(format_args!("%{number}:{}", results.len()));
            }
            Naming::Numbered(names) => {
                let named: Vec<_> = results.iter().map(|it| (it, names.shared_word(it))).collect();
                let groups = named.chunk_by(|a, b| a.1.is_some() && a.1 == b.1);
                self.list(groups, |p, group| match group[0] {
                    (_, Some(word)) => p.display(format_args!("%{word}:{}", group.len())),
                    (result, None) => p.value(result),
                });
            }
            Naming::Given(name, _) if self.omits.is_some() => self.grouped_names(results, name),
            Naming::Given(..) => self.list(results.iter(), Self::value),
        }
        self.text(" = ");
    }

    /// Writes ` {...}` with the attributes and properties of `op`. Omits the names in `elided`,
    /// properties with their default value, and `operandSegmentSizes`. Writes nothing if none
    /// remain.
    #[inline]
    pub fn attr_dict(&mut self, op: impl Into<Op>, elided: &[&str]) {
        self.remaining_attributes(op.into(), " ", elided, false);
    }

    /// Like [`OpPrinter::attr_dict`], but also writes the properties that have their default value.
    pub fn attr_dict_with_defaults(&mut self, op: impl Into<Op>, elided: &[&str]) {
        self.remaining_attributes(op.into(), " ", elided, true);
    }

    /// Like [`OpPrinter::attr_dict`], but writes ` attributes {...}`.
    pub fn attr_dict_with_keyword(&mut self, op: impl Into<Op>, elided: &[&str]) {
        self.remaining_attributes(op.into(), " attributes ", elided, false);
    }

    #[inline]
    fn remaining_attributes(&mut self, op: Op, opening: &str, elided: &[&str], defaults: bool) {
        let module = self.module;
        let (declared, attributes) = (module.definition(op).properties, module.attributes(op));
        let all: Option<Vec<_>> =
            defaults.then(|| (0..declared.len()).map(|slot| module.property(op, slot)).collect());
        let properties = all.as_deref().unwrap_or(module.stored_properties(op));
        if properties.is_empty() && attributes == Attr::EMPTY_DICTIONARY {
            return;
        }
        let mut entries = Vec::new();
        for (property, value) in declared.iter().zip(properties) {
            if let Some(value) = *value
                && !elided.contains(&property.name)
                && property.name != "operandSegmentSizes"
            {
                entries.push((property.name.as_bytes(), value));
            }
        }
        if attributes != Attr::EMPTY_DICTIONARY {
            let others = module.as_dictionary(attributes).unwrap_or_default();
            let others = others.iter().map(|&(key, value)| (module.bytes(key), value));
            entries.extend(others.filter(|it| !elided.iter().any(|name| name.as_bytes() == it.0)));
        }
        if !entries.is_empty() {
            entries.sort_by_key(|entry| entry.0);
            self.text(opening);
            self.entries(entries);
        }
    }

    /// Falls back to the generic form, for an operation whose custom form would not parse back. A
    /// hook calls this before it writes anything, and then returns.
    pub fn use_generic_form(&mut self) {
        self.wants_generic = true;
    }

    /// Whether the name of `value` picks one of several results, as `%0#1` does.
    pub fn has_result_number(&mut self, value: Value) -> bool {
        // The text depends on an operand, so it cannot be a template for other operations.
        self.templates.mentions = None;
        let start = self.out.len();
        self.value(value);
        self.out.drain(start..).any(|byte| byte == b'#')
    }

    /// Writes the name of `value`.
    pub fn value(&mut self, value: Value) {
        let start = self.out.len();
        match self.naming {
            Naming::Numbered(names) => names.write_value(&mut self.printer.out, self.module, value),
            Naming::Given(name, _) => self.text(&name(value)),
        }
        self.mention(Mention::Value(value), start);
    }

    /// Writes the name of each value, with `, ` between them.
    #[inline]
    pub fn values(&mut self, values: &[Value]) {
        self.list(values.iter().copied(), Self::value);
    }

    /// Writes the type of each value, with `, ` between them.
    #[inline]
    pub fn value_types(&mut self, values: &[Value]) {
        let module = self.module;
        self.types(values.iter().map(|&value| module.type_of(value)));
    }

    /// Writes `%name: type`, and its location if locations are being printed.
    pub fn argument(&mut self, argument: Value) {
        self.argument_with(argument, Attr::EMPTY_DICTIONARY);
    }

    pub(super) fn argument_with(&mut self, argument: Value, attributes: Attr) {
        let module = self.module;
        self.value(argument);
        self.text(": ");
        // MLIR makes no alias for the attributes of a named argument.
        let attributes =
            if self.is_finding_aliases() { Attr::EMPTY_DICTIONARY } else { attributes };
        self.type_with(module.type_of(argument), attributes);
        if self.options.debug_info {
            self.argument_location(module.value_location(argument));
        }
    }

    /// Like [`Printer::list`], for items that need an `OpPrinter`.
    #[inline]
    pub fn list<T>(&mut self, items: impl IntoIterator<Item = T>, write: impl FnMut(&mut Self, T)) {
        separated(self, |p, text| p.text(text), items, write);
    }
}

impl<'a> Deref for OpPrinter<'a> {
    type Target = Printer<'a>;

    #[inline]
    fn deref(&self) -> &Printer<'a> {
        &self.printer
    }
}

impl<'a> DerefMut for OpPrinter<'a> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Printer<'a> {
        &mut self.printer
    }
}
