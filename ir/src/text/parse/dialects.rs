//! The types and attributes of dialects, registered or not.

use super::tokens::{brief, with_suggestion};
use super::{Parsed, Parser, Position, SyntaxError};
use crate::definition::{AttrDef, EnumDef, EnumStorage, ParamKind, TypeDef, VerifyParamsFn};
use crate::text::format::{ParamStep, param_steps};
use crate::text::lexical::continues_keyword;
use crate::{Attr, AttrKind, Dialect, Name, Param, Type, TypeKind};

/// The start of `!dialect.name` or of `!dialect<name`, and likewise with `#`.
struct Head<'a> {
    start: Position,
    dialect: &'a str,
    name: &'a str,
    is_bracketed: bool,
}

impl Head<'_> {
    fn is(&self, full_name: &str) -> bool {
        full_name.split_once('.') == Some((self.dialect, self.name))
    }
}

fn enum_name(cases: &EnumDef) -> &'static str {
    match cases.storage {
        EnumStorage::Attribute(name) | EnumStorage::Keyword(name) => name,
        EnumStorage::Integer(_) => "",
    }
}

impl<'a> Parser<'a> {
    /// Parses a type. A type of `dialect` may omit its `!dialect.` prefix.
    pub fn dialect_type(&mut self, dialect: &str) -> Parsed<Type> {
        let Some(name) = self.peek_keyword().filter(|_| !self.at_type()) else { return self.ty() };
        let head = Head { start: self.here(), dialect, name, is_bracketed: false };
        let types = self.context.dialect(dialect).map_or(&[][..], |dialect| dialect.types);
        let Some(definition) = types.iter().find(|it| head.is(it.name)) else {
            return Err(self.unknown(&head, "type", types.iter().map(|it| it.name)));
        };
        self.keyword()?;
        self.nested(|p| p.defined_type(definition, head.start))
    }

    pub(super) fn prefixed_type(&mut self) -> Parsed<Type> {
        if self.at_alias(b'!') {
            return self.type_alias();
        }
        let head = self.head()?;
        let types = self.context.dialect(head.dialect).map(|dialect| dialect.types);
        let Some(definition) = types.unwrap_or_default().iter().find(|it| head.is(it.name)) else {
            return self.opaque_type(&head, types);
        };
        let ty = self.defined_type(definition, head.start)?;
        self.close(&head).map(|()| ty)
    }

    fn opaque_type(&mut self, head: &Head<'a>, known: Option<&[&TypeDef]>) -> Parsed<Type> {
        match known {
            _ if self.allow_unregistered => {}
            Some(known) => return Err(self.unknown(head, "type", known.iter().map(|it| it.name))),
            None => return Err(self.unregistered_dialect(head, "type")),
        }
        let (dialect, body) = self.opaque(head)?;
        Ok(self.context.intern_type(TypeKind::Opaque(dialect, body)))
    }

    fn defined_type(&mut self, definition: &'static TypeDef, start: Position) -> Parsed<Type> {
        let TypeDef { name, params, format, verify, .. } = *definition;
        let ty = match &definition.hooks {
            Some(hooks) => (hooks.parse)(self)?,
            None => self.context.dialect_type(definition, &self.params(name, params, format)?),
        };
        self.verify_params(verify, self.context.type_params(ty, definition), start).map(|()| ty)
    }

    pub(super) fn prefixed_attr(&mut self, ty: Option<Type>) -> Parsed<Attr> {
        if self.at_alias(b'#') {
            return self.attr_alias();
        }
        let head = self.head()?;
        let dialect = self.context.dialect(head.dialect);
        let (attributes, enums) =
            dialect.map_or_else(Default::default, |it| (it.attributes, it.enums));
        let attr = if let Some(definition) = attributes.iter().find(|it| head.is(it.name)) {
            self.defined_attr(definition, head.start)?
        } else if let Some(cases) = enums.iter().find(|it| head.is(enum_name(it))) {
            match cases.storage {
                EnumStorage::Keyword(_) => {
                    self.enum_value(cases).map(|it| self.context.enum_attr(cases, it))?
                }
                _ => self.bracketed_enum(cases)?,
            }
        } else {
            return self.opaque_attr(&head, dialect, ty);
        };
        self.close(&head)?;
        // MLIR lets any dialect's attribute have a type, and ignores it.
        self.trailing_type(ty).map(|_| attr)
    }

    fn opaque_attr(
        &mut self,
        head: &Head<'a>,
        dialect: Option<&Dialect>,
        ty: Option<Type>,
    ) -> Parsed<Attr> {
        match dialect {
            _ if self.allow_unregistered => {}
            Some(dialect) if dialect.opaque_attributes => {}
            Some(Dialect { attributes, enums, .. }) => {
                let known = attributes.iter().map(|it| it.name);
                let known = known.chain(enums.iter().map(|it| enum_name(it)));
                return Err(self.unknown(head, "attribute", known));
            }
            None => return Err(self.unregistered_dialect(head, "attribute")),
        }
        let (dialect, body) = self.opaque(head)?;
        let ty = self.trailing_type(ty)?.filter(|&ty| ty != Type::NONE);
        Ok(self.context.intern_attr(AttrKind::Opaque(dialect, body, ty)))
    }

    /// Parses an attribute of `definition`. The `#dialect.name` prefix may be omitted.
    pub fn attr_of_definition(&mut self, definition: &'static AttrDef) -> Parsed<Attr> {
        let start = self.here();
        if !self.at("#") {
            return self.nested(|p| p.defined_attr(definition, start));
        }
        let attr = self.attr()?;
        match self.context.attr_kind(attr) {
            AttrKind::Dialect(found, _) if *found == definition => Ok(attr),
            _ => Err(self.error_at(start, format!("expected a #{}", definition.name))),
        }
    }

    fn defined_attr(&mut self, definition: &'static AttrDef, start: Position) -> Parsed<Attr> {
        let AttrDef { name, params, format, verify, .. } = *definition;
        let attr = match &definition.hooks {
            Some(hooks) => (hooks.parse)(self)?,
            None => self.context.dialect_attr(definition, &self.params(name, params, format)?),
        };
        let params = match self.context.attr_kind(attr) {
            AttrKind::Dialect(_, params) => Some(&params[..]),
            _ => None,
        };
        self.verify_params(verify, params, start).map(|()| attr)
    }

    /// Parses `<keyword>`.
    pub(super) fn bracketed_enum(&mut self, cases: &'static EnumDef) -> Parsed<Attr> {
        self.expect("<")?;
        let value = self.enum_value(cases)?;
        self.expect(">")?;
        Ok(self.context.enum_attr(cases, value))
    }

    fn verify_params(
        &self,
        verify: Option<VerifyParamsFn>,
        params: Option<&[Param]>,
        start: Position,
    ) -> Parsed<()> {
        let Some((verify, params)) = verify.zip(params) else { return Ok(()) };
        verify(self.context, params).map_err(|message| self.error_at(start, message))
    }

    fn params(
        &mut self,
        name: &str,
        kinds: &'static [(&'static str, ParamKind)],
        format: Option<&'static str>,
    ) -> Parsed<Vec<Param>> {
        let mut params = Vec::new();
        let steps = param_steps(name, kinds, format);
        let mut steps = steps.iter().map(|step| &step.1).peekable();
        while let Some(step) = steps.next() {
            match *step {
                ParamStep::Literal("") => {}
                ParamStep::Literal(literal) => self.expect(literal)?,
                ParamStep::Param(ParamKind::Int) => {
                    let times = steps.next_if(|next| matches!(next, ParamStep::Literal("x")));
                    let value =
                        if times.is_some() { self.dimension()? as i64 } else { self.integer()? };
                    params.push(Param::Int(value));
                }
                ParamStep::Param(ParamKind::Type) => params.push(Param::Type(self.ty()?)),
                ParamStep::Param(ParamKind::Attr) => params.push(Param::Attr(self.attr()?)),
                ParamStep::Param(ParamKind::Types) if self.at_type() => {
                    params.extend(self.types()?.into_iter().map(Param::Type));
                }
                ParamStep::Param(ParamKind::Types) => {}
            }
        }
        Ok(params)
    }

    fn head(&mut self) -> Parsed<Head<'a>> {
        let start = self.here();
        let full_name = &self.prefixed_name(self.peek(), "a name")?[1..];
        Ok(match full_name.split_once('.') {
            Some((dialect, name)) => Head { start, dialect, name, is_bracketed: false },
            None => {
                self.expect("<")?;
                let name = self.keyword().unwrap_or_default();
                Head { start, dialect: full_name, name, is_bracketed: true }
            }
        })
    }

    fn close(&mut self, head: &Head<'_>) -> Parsed<()> {
        if head.is_bracketed { self.expect(">") } else { Ok(()) }
    }

    #[cold]
    fn unknown(
        &self,
        head: &Head<'_>,
        what: &str,
        known: impl Iterator<Item = &'static str>,
    ) -> SyntaxError {
        let name = format!("{}.{}", head.dialect, head.name);
        let error = self.error_at(head.start, format!("unknown {what} '{}'", brief(&name)));
        with_suggestion(error, &name, known)
    }

    #[cold]
    fn unregistered_dialect(&self, head: &Head<'_>, what: &str) -> SyntaxError {
        let message = format!("{what} of the unregistered dialect '{}'", brief(head.dialect));
        self.error_at(head.start, message).note("--allow-unregistered-dialect lets it pass through")
    }

    /// Consumes the unregistered type or attribute that `head` starts. Returns its dialect and raw
    /// body.
    fn opaque(&mut self, head: &Head<'a>) -> Parsed<(Name, Name)> {
        if !crate::text::lexical::is_keyword(head.dialect.as_bytes()) {
            return Err(self.error_at(head.start, "invalid dialect namespace"));
        }
        let name_end = self.prefixed_name_end(head.start.0 as usize);
        let mut body = String::from(if head.is_bracketed { "" } else { head.name });
        if self.byte(name_end) == b'<' {
            let end = self.copy_bracketed(name_end, &mut body)?;
            self.advance_to(end);
        }
        let body = if head.is_bracketed { &body[1..body.len() - 1] } else { &body };
        Ok((self.context.name(head.dialect), self.context.name(body)))
    }

    /// Copies the balanced brackets at `start`, and returns the offset after them. To make the copy
    /// self-contained, aliases are expanded and distinct attributes are renumbered.
    fn copy_bracketed(&mut self, start: usize, copy: &mut String) -> Parsed<usize> {
        let (mut offset, mut closers) = (start, Vec::new());
        loop {
            let rest = &self.text[offset..];
            let mut end = offset + rest.chars().next().map_or(0, char::len_utf8);
            let mut replacement = None;
            match self.byte(offset) {
                b'<' => closers.push(b'>'),
                b'(' => closers.push(b')'),
                b'[' => closers.push(b']'),
                b'{' => closers.push(b'}'),
                b'-' if rest.starts_with("->") => end += 1,
                b'>' if rest.starts_with(">=") && closers.last() != Some(&b'>') => end += 1,
                closer @ (b'>' | b')' | b']' | b'}' | 0) if closers.pop() != Some(closer) => {
                    let message = "unbalanced brackets in a dialect's type or attribute";
                    return Err(self.error_at(Position(start as u32), message));
                }
                b'"' => end = self.string_end(offset)?,
                b'\r' if rest.starts_with("\r\n") => replacement = Some(String::new()),
                b'#' | b'!' => {
                    end = self.scan(offset + 1, continues_keyword);
                    if let Some(name) =
                        self.alias_name(offset).filter(|it| self.is_alias_defined(it))
                    {
                        let attr = self.use_alias(Position(offset as u32))?;
                        (end, replacement) =
                            (offset + name.len(), Some(self.context.show_attr(attr)));
                    }
                }
                b'd' if rest.starts_with("distinct[") => {
                    let digits = offset + "distinct[".len();
                    let digits_end = self.scan(digits, |byte| byte.is_ascii_digit());
                    if let (Ok(written), b']') =
                        (self.text[digits..digits_end].parse(), self.byte(digits_end))
                    {
                        let number = self.distinct_entry(written).0;
                        (end, replacement) = (digits_end + 1, Some(format!("distinct[{number}]")));
                    }
                }
                _ => {}
            }
            copy.push_str(replacement.as_deref().unwrap_or(&self.text[offset..end]));
            offset = end;
            if closers.is_empty() {
                return Ok(end);
            }
        }
    }
}
