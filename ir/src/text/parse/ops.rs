//! A file, and the operations in it.

use std::ops::{Deref, DerefMut};

use super::locations::Trailing;
use super::regions::Scopes;
use super::templates::Templates;
use super::tokens::{brief, delimited, with_suggestion};
use super::types::integer_keyword;
use super::values::ValueNames;
use super::{OpDraft, Operand, Parsed, Parser, Position, SyntaxError};
use crate::builtin::ModuleOp;
use crate::text::{Format, OpSyntax, limits};
use crate::{
    Attr, Block, FilePosition, InsertPoint, LocationKind, Module, Op, OpName, OpParts, Type, Value,
};

/// The parser for operands, successors and regions, which an operation's hooks use. It dereferences
/// to a [`Parser`].
pub struct OpParser<'a> {
    pub(super) parser: Parser<'a>,
    pub(super) module: Module,
    pub(super) values: ValueNames<'a>,
    pub(super) scopes: Scopes<'a>,
    /// The position of the name of the innermost operation being parsed.
    pub(super) op_start: Position,
    pub(super) default_dialect: &'static str,
    pub(super) templates: Templates,
    /// Spare drafts. They are boxed to keep stack frames small when regions nest.
    #[expect(clippy::vec_box)]
    drafts: Vec<Box<OpDraft>>,
    /// The operations and arguments whose location is an alias that has yet to be resolved.
    unlocated: Vec<(Located, Position)>,
    /// A buffer for joining the default dialect and an operation's short name.
    full_name: String,
    /// The offset of the next region's `}`, if its contents are skipped, to be parsed later in
    /// groups.
    pub(super) end_of_skipped_region: Option<usize>,
}

#[derive(Clone, Copy)]
pub(super) enum Located {
    Op(Op),
    Argument(Value),
}

impl<'a> OpParser<'a> {
    pub(super) fn new(parser: Parser<'a>, module: Module) -> OpParser<'a> {
        OpParser {
            parser,
            module,
            values: ValueNames::default(),
            scopes: Scopes::new(),
            op_start: Position::default(),
            default_dialect: "builtin",
            templates: Templates::default(),
            drafts: Vec::new(),
            unlocated: Vec::new(),
            full_name: String::new(),
            end_of_skipped_region: None,
        }
    }

    /// The module parsed so far.
    pub fn module(&self) -> &Module {
        &self.module
    }

    /// The position of the current operation's name.
    pub fn op_position(&self) -> Position {
        self.op_start
    }

    /// Like [`Parser::list`], for items that need an `OpParser`.
    pub fn list<T>(
        &mut self,
        open: &str,
        close: &str,
        item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        delimited(self, |p| &mut p.parser, open, close, item)
    }

    pub(super) fn file(&mut self) -> Parsed<()> {
        let body = self.module.body();
        while self.skip_to_operation()? {
            self.operation(body)?;
        }
        self.resolve_forward_references()?;
        self.locate_root();
        self.promote_only_module();
        Ok(())
    }

    /// Checks that every value, block and location that has been used is defined.
    pub(super) fn resolve_forward_references(&mut self) -> Parsed<()> {
        self.finish_values()?;
        self.check_labels(0)?;
        for (located, start) in std::mem::take(&mut self.unlocated) {
            let location = self.location_alias(start)?;
            self.relocate(located, Trailing::Known(location));
        }
        Ok(())
    }

    pub(super) fn locate_root(&mut self) {
        let start = FilePosition { file: self.source.name(), line: 0, column: 0 };
        let module = &mut self.module;
        module.set_location(module.root(), module.intern_location(LocationKind::File(start)));
    }

    /// If the file is one `module`, makes that the root.
    pub(super) fn promote_only_module(&mut self) {
        let module = &mut self.module;
        let only = module.first_op(module.body()).filter(|&first| module.next_op(first).is_none());
        let is_root =
            |&op: &Op| module.is::<ModuleOp>(op) && crate::verify::fits_definition(module, op);
        if let Some(only) = only.filter(is_root) {
            module.promote_to_root(only);
        }
    }

    /// Parses alias definitions and resources up to the next top-level operation. Returns whether
    /// there is one.
    pub(super) fn skip_to_operation(&mut self) -> Parsed<bool> {
        while !self.is_at_end() {
            match self.peek() {
                b'#' | b'!' => self.alias_definition()?,
                b'{' if self.at("{-#") => {
                    self.module.resources = self.parser.resources(self.module.resources)?
                }
                _ => return Ok(true),
            }
        }
        Ok(false)
    }

    /// Whether a value, block or location has been used and is yet to be defined.
    pub(super) fn has_forward_references(&self) -> bool {
        self.values.has_early_uses()
            || self.scopes.has_labels()
            || self.unlocated.iter().any(|&(_, start)| self.location_alias(start).is_err())
    }

    pub(super) fn operation(&mut self, block: Block) -> Parsed<()> {
        if !self.at("%") {
            return self.named_operation(block, &[]);
        }
        let first = self.value_name()?;
        if self.eat("=") {
            return self.named_operation(block, &[(first, 1)]);
        }
        let names = self.result_names(first)?;
        self.named_operation(block, &names)
    }

    /// Parses an operation after its `names`, each a `%name` or `%name:count`.
    fn named_operation(&mut self, block: Block, names: &[(Operand, u32)]) -> Parsed<()> {
        let op = match self.by_template(block) {
            Some(op) => op,
            None => self.new_op(block)?,
        };
        if let Some(trailing) = self.trailing_location()? {
            self.relocate(Located::Op(op), trailing);
            self.note_names(op, names);
        } else if names.len() > 1 {
            self.note_names(op, names);
        }
        self.name_results(op, names)
    }

    /// Records the positions of the result names of `op`, which cannot be found from its location.
    #[inline(never)]
    fn note_names(&mut self, op: Op, names: &[(Operand, u32)]) {
        let places = names.iter().flat_map(|&(name, count)| {
            std::iter::repeat_n(self.parser.location_of(name.start), count as usize)
        });
        let results = self.module.results(op);
        self.module.written.values.extend(results.iter().zip(places));
    }

    /// Parses an operation from its name up to its trailing location, and appends it to `block`.
    #[inline(never)]
    pub(super) fn new_op(&mut self, block: Block) -> Parsed<Op> {
        self.op_start = self.here();
        let (expanded, mut draft) =
            (self.aliases.expanded(), self.drafts.pop().unwrap_or_else(OpDraft::boxed));
        let name =
            if self.at("\"") { self.generic_op(&mut draft)? } else { self.custom_op(&mut draft)? };
        let op = self.create_op(name, &mut draft, block)?;
        // Do not cache a line that uses an alias: every use must count against the expansion limit.
        if self.aliases.expanded() == expanded && self.context.may_cache_syntax(name) {
            self.keep_template(op, &draft);
        }
        self.drafts.push(draft);
        Ok(op)
    }

    /// Parses the rest of the result names that start with `name`, and the `=` after them.
    #[inline(never)]
    fn result_names(&mut self, mut name: Operand) -> Parsed<Vec<(Operand, u32)>> {
        let mut names = Vec::new();
        loop {
            names.push((name, if self.eat(":") { self.result_count()? } else { 1 }));
            if !self.eat(",") {
                return self.expect("=").map(|()| names);
            }
            name = self.value_name()?;
        }
    }

    fn result_count(&mut self) -> Parsed<u32> {
        let start = self.here();
        match usize::try_from(self.integer()?) {
            Ok(count @ 1..=limits::RESULT_COUNT) => Ok(count as u32),
            Ok(0) | Err(_) => Err(self.error_at(start, "expected at least 1 result")),
            Ok(_) => Err(self.too_many_results(start)),
        }
    }

    fn too_many_results(&self, position: Position) -> SyntaxError {
        self.past_limit(position, "the number of results", limits::RESULT_COUNT)
    }

    fn create_op(&mut self, name: OpName, draft: &mut OpDraft, block: Block) -> Parsed<Op> {
        if draft.result_types.len() > limits::RESULT_COUNT {
            return Err(self.too_many_results(self.op_start));
        }
        let attributes = match draft.attributes.is_empty() {
            true => Attr::EMPTY_DICTIONARY,
            false => self.context.dictionary_attr(std::mem::take(&mut draft.attributes)),
        };
        let parts = OpParts {
            name,
            location: self.location_of(self.op_start),
            operands: &draft.operands,
            result_types: &draft.result_types,
            properties: &draft.properties,
            attributes,
            successors: &draft.successors,
            regions: &draft.regions,
        };
        Ok(self.module.create_op(&parts, Some(InsertPoint::End(block))))
    }

    #[inline]
    fn name_results(&mut self, op: Op, names: &[(Operand, u32)]) -> Parsed<()> {
        let Some(&(first, _)) = names.first() else { return Ok(()) };
        let results = self.module.results(op);
        let named: u64 = names.iter().map(|&(_, count)| u64::from(count)).sum();
        if named != results.len() as u64 {
            let message = match results.len() {
                0 => "cannot name an operation with no results".to_owned(),
                count => {
                    format!("operation defines {count} results but was provided {named} to bind")
                }
            };
            return Err(self.error_at(first.start, message));
        }
        let mut index = 0;
        for &(name, count) in names {
            self.define(name, results.get(index), count)?;
            index += count as usize;
        }
        Ok(())
    }

    pub(super) fn relocate(&mut self, located: Located, trailing: Trailing) {
        match (located, trailing) {
            (_, Trailing::Alias(start)) => self.unlocated.push((located, start)),
            (Located::Op(op), Trailing::Known(location)) => self.module.set_location(op, location),
            (Located::Argument(value), Trailing::Known(location)) => {
                self.module.set_value_location(value, location);
            }
        }
    }

    #[inline]
    fn custom_op(&mut self, draft: &mut OpDraft) -> Parsed<OpName> {
        let (context, name) = (self.context, self.custom_name()?);
        let definition = context.op_definition(name);
        let layout = context.op_layout(name).expect("a registered operation has a layout");
        draft.reset(definition);
        let outer = std::mem::replace(&mut self.default_dialect, definition.default_dialect);
        match definition.syntax {
            OpSyntax::Format(text) => {
                self.formatted(Format::of(layout, definition, text), draft)?
            }
            OpSyntax::Hooks(parse, _) => parse(self, draft)?,
            OpSyntax::Generic => return Err(self.no_custom_form(definition.name)),
        }
        self.default_dialect = outer;
        if let Some(slot) = layout.segments {
            draft.set_slot(slot, context.dense_array_attr(Type::I32, &draft.group_sizes));
        }
        Ok(name)
    }

    #[inline]
    fn custom_name(&mut self) -> Parsed<OpName> {
        let keyword = self.peek_keyword().ok_or_else(|| self.expected("an operation"))?;
        let name =
            self.context.find_op_name(keyword).map_or_else(|| self.short_name(keyword), Ok)?;
        self.parser.advance_to(self.parser.offset + keyword.len());
        Ok(name)
    }

    fn short_name(&mut self, keyword: &str) -> Parsed<OpName> {
        self.full_name.clear();
        self.full_name.extend([self.default_dialect, ".", keyword]);
        let name = self.context.find_op_name(&self.full_name).filter(|_| !keyword.contains('.'));
        name.ok_or_else(|| match integer_keyword(keyword) {
            Some(_) => self.expected("an operation"),
            None => self.unknown_op(keyword, format!("custom op '{}' is unknown", brief(keyword))),
        })
    }

    #[cold]
    fn no_custom_form(&self, name: &str) -> SyntaxError {
        let message =
            format!("'{name}' has no custom form: write \"{name}\"(...) : (...) -> (...)");
        self.error_at(self.op_start, message)
    }

    #[cold]
    pub(super) fn unknown_op(&self, name: &str, message: String) -> SyntaxError {
        let error = self.error_at(self.op_start, message);
        let known = || self.context.op_definitions().iter().map(|definition| definition.name);
        if !name.contains('.') {
            let short = |full: &'static str| full.split_once('.').map_or(full, |parts| parts.1);
            let in_default = |full: &&str| full.starts_with(self.default_dialect);
            let same: Vec<_> = known().filter(|&full| short(full) == name).collect();
            return match same[..] {
                [_, ..] => error.note(format!("did you mean '{}'?", same.join("' or '"))),
                [] => with_suggestion(error, name, known().filter(in_default).map(short)),
            };
        }
        with_suggestion(error, name, known()).note(
            "other dialects' operations pass through in generic form: write the file with \
             `mlir-opt --mlir-print-op-generic`, and read it with --allow-unregistered-dialect",
        )
    }
}

impl<'a> Deref for OpParser<'a> {
    type Target = Parser<'a>;

    #[inline]
    fn deref(&self) -> &Parser<'a> {
        &self.parser
    }
}

impl<'a> DerefMut for OpParser<'a> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Parser<'a> {
        &mut self.parser
    }
}
