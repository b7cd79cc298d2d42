//! The builtin attributes, except elements attributes, affine attributes and locations.

use rustc_hash::FxHashSet;

use super::tokens::brief;
use super::types::is_type_keyword;
use super::{Parsed, Parser};
use crate::{Attr, AttrKind, Name, Type};

type ReadFn<'a> = fn(&mut Parser<'a>, Option<Type>) -> Parsed<Attr>;

/// The function that parses the rest of an attribute that starts with `keyword`.
fn keyword_reader<'a>(keyword: &str) -> Option<ReadFn<'a>> {
    Some(match keyword {
        "true" => |_, _| Ok(Attr::TRUE),
        "false" => |_, _| Ok(Attr::FALSE),
        "unit" => |_, _| Ok(Attr::UNIT),
        "dense" => Parser::dense,
        "sparse" => Parser::sparse,
        "dense_resource" => Parser::resource,
        "array" => |p, _| p.dense_array(),
        "strided" => |p, _| p.strided(),
        "distinct" => |p, _| p.distinct(),
        "affine_map" => |p, _| p.affine_map(),
        "affine_set" => |p, _| p.affine_set(),
        "loc" => |p, _| p.location_attr(),
        _ => return None,
    })
}

impl<'a> Parser<'a> {
    /// Whether an attribute is next.
    pub fn at_attr(&self) -> bool {
        let starts_attr = |keyword| keyword_reader(keyword).is_some();
        matches!(self.peek(), b'"' | b'@' | b'#' | b'[')
            || self.at("{")
            || self.at_integer()
            || self.at_type()
            || self.peek_keyword().is_some_and(starts_attr)
    }

    /// Parses an attribute.
    #[inline]
    pub fn attr(&mut self) -> Parsed<Attr> {
        self.maybe_typed_attr(None)
    }

    /// Parses an attribute whose type is known to be `ty` and is omitted from the text.
    #[inline]
    pub fn attr_of_type(&mut self, ty: Type) -> Parsed<Attr> {
        self.maybe_typed_attr(Some(ty))
    }

    fn maybe_typed_attr(&mut self, ty: Option<Type>) -> Parsed<Attr> {
        let read: ReadFn<'a> = match self.peek() {
            b'0'..=b'9' | b'-' => return self.typed_number(ty),
            b'"' => Self::typed_string,
            b'@' => |p, _| p.symbol_ref(),
            b'#' => Self::prefixed_attr,
            b'{' => |p, _| p.dictionary(),
            b'[' => |p, _| Ok(p.context.array_attr(&p.list("[", "]", Self::attr)?)),
            b'(' | b'!' => return self.type_as_attr(),
            _ => {
                let keyword = self.peek_keyword().unwrap_or_default();
                match keyword_reader(keyword) {
                    Some(read) => {
                        self.advance_to(self.offset + keyword.len());
                        read
                    }
                    None if is_type_keyword(keyword) => return self.type_as_attr(),
                    None => return Err(self.expected("an attribute value")),
                }
            }
        };
        self.nested(|p| read(p, ty))
    }

    pub(super) fn type_as_attr(&mut self) -> Parsed<Attr> {
        Ok(self.context.type_attr(self.ty()?))
    }

    /// Returns `given` if it is set. Otherwise parses `: type`, if that is next.
    #[inline]
    pub(super) fn trailing_type(&mut self, given: Option<Type>) -> Parsed<Option<Type>> {
        if given.is_none() && self.eat(":") { self.ty().map(Some) } else { Ok(given) }
    }

    fn typed_number(&mut self, ty: Option<Type>) -> Parsed<Attr> {
        let number = self.number()?;
        let ty = self.trailing_type(ty)?;
        self.number_attr(number, ty.unwrap_or(number.default_type()))
    }

    fn typed_string(&mut self, ty: Option<Type>) -> Parsed<Attr> {
        let string = self.string()?;
        let ty = self.trailing_type(ty)?.filter(|&ty| ty != Type::NONE);
        Ok(self.context.intern_attr(AttrKind::String(string, ty)))
    }

    fn symbol_ref(&mut self) -> Parsed<Attr> {
        let (root, mut nested) = (self.symbol()?, Vec::new());
        while self.eat("::") {
            nested.push(self.symbol()?);
        }
        Ok(self.context.intern_attr(AttrKind::SymbolRef(root, nested.into())))
    }

    /// Parses `{key = value, flag}`.
    pub fn dictionary(&mut self) -> Parsed<Attr> {
        Ok(self.context.dictionary_attr(self.entries()?))
    }

    pub(super) fn entries(&mut self) -> Parsed<Vec<(Name, Attr)>> {
        let mut seen = FxHashSet::default();
        self.list("{", "}", |p| {
            Ok((p.key(&mut seen)?, if p.eat("=") { p.attr()? } else { Attr::UNIT }))
        })
    }

    fn key(&mut self, seen: &mut FxHashSet<Name>) -> Parsed<Name> {
        let start = self.here();
        let key = match self.peek_keyword() {
            Some(_) => self.context.name(self.keyword()?),
            None if self.at("\"") && !self.at("\"\"") => self.string()?,
            None => return Err(self.expected("an attribute name")),
        };
        if !seen.insert(key) {
            let key = self.context.text(key);
            let message = format!("duplicate key '{}' in dictionary attribute", brief(&key));
            return Err(self.error_at(start, message));
        }
        Ok(key)
    }

    fn strided(&mut self) -> Parsed<Attr> {
        let size = |p: &mut Self| if p.eat("?") { Ok(None) } else { p.integer().map(Some) };
        self.expect("<")?;
        let strides = self.list("[", "]", size)?;
        let mut offset = Some(0);
        if self.eat(",") {
            self.expect("offset")?;
            self.expect(":")?;
            offset = size(self)?;
        }
        self.expect(">")?;
        Ok(self.context.intern_attr(AttrKind::Strided(strides.into(), offset)))
    }

    fn distinct(&mut self) -> Parsed<Attr> {
        self.expect("[")?;
        let (start, written) = (self.here(), self.integer()?);
        self.expect("]")?;
        self.expect("<")?;
        let wrapped = if self.at(">") { Attr::UNIT } else { self.attr()? };
        self.expect(">")?;
        let (number, earlier) = self.distinct_entry(written);
        let number = *number;
        if *earlier.get_or_insert(wrapped) != wrapped {
            let message = "referenced attribute does not match previous definition";
            return Err(self.error_at(start, message));
        }
        // The printer numbers distinct attributes during its search for aliases, so request that
        // search.
        self.context.note_alias(Some("#distinct"));
        Ok(self.context.intern_attr(AttrKind::Distinct(number, wrapped)))
    }

    /// The entry for `distinct[written]`. Distinct attributes are renumbered from zero as they
    /// appear.
    pub(super) fn distinct_entry(&mut self, written: i64) -> &mut (u32, Option<Attr>) {
        let next = self.distinct.len() as u32;
        self.distinct.entry(written).or_insert((next, None))
    }
}
