//! The attributes of parameters, results, functions and calls.

use std::borrow::Cow;

use pebble_dialects::llvm::{self, annotations};
use pebble_ir::{Attr, AttrKind, OpKind, Type};

use super::draft::Draft;
use super::lexer::{Kind, first_token};
use super::reader::{Read, Reader};
use super::types::Stated;
use crate::export::annotations::MEMORIES;
use crate::export::attributes::{
    FUNCTION_FLAGS, FUNCTION_MARKS, FUNCTION_STRINGS, PASSTHROUGH_KEYWORDS,
};

/// The parameter attributes that the dialect supports: first those without a value, then those that
/// take a type.
const UNITS: &str = "allocalign allocptr inreg nest noalias nocapture nofree nonnull noundef readnone \
    readonly returned signext writeonly zeroext";
const WITH_TYPE: &str = "byref byval elementtype inalloca preallocated sret";
/// The parameter attributes that the dialect does not support.
const FOREIGN: &str = "captures dead_on_return dead_on_unwind immarg initializes noext nofpclass \
    swiftasync swifterror swiftself writable";

/// The attributes of functions and calls that are not among the exporter's keywords.
const FOREIGN_KEYWORDS: &str = "alignstack allockind allocsize argmemonly builtin \
    coro_elide_safe coro_only_destroy_when_complete fn_ret_thunk_extern hybrid_patchable \
    inaccessiblemem_or_argmemonly inaccessiblememonly memory nocreateundeforpoison \
    nodivergencesource nooutline nosanitize_bounds nosanitize_coverage readnone readonly \
    sanitize_alloc_token sanitize_numerical_stability sanitize_realtime sanitize_realtime_blocking \
    sanitize_type skipprofile vscale_range writeonly";

fn is_among(words: &str, word: &str) -> bool {
    words.split(' ').any(|it| it == word)
}

/// Whether `text` is exactly one attribute, so that it can be copied into LLVM IR unchanged.
pub(crate) fn is_one_attribute(mut text: &str) -> bool {
    let mut tokens = Vec::new();
    while let Ok((kind, token, length)) = first_token(text)
        && kind != Kind::End
    {
        tokens.push((kind, token));
        text = text[length..].trim_start_matches(' ');
    }
    let is_keyword = |word| {
        PASSTHROUGH_KEYWORDS.contains(&word)
            || [FOREIGN, FOREIGN_KEYWORDS, "range"].iter().any(|it| is_among(it, word))
    };
    let closes_last = |inner: &[(Kind, &str)]| {
        let step = |depth: u32, it: &(Kind, &str)| {
            depth.checked_add_signed(i32::from(it.1 == "(") - i32::from(it.1 == ")"))
        };
        inner.iter().try_fold(0, step) == Some(0)
    };
    text.is_empty()
        && match tokens[..] {
            [(Kind::String, _)] | [(Kind::String, _), (_, "="), (Kind::String, _)] => true,
            [(Kind::Word, "align"), (Kind::Word, bytes)] => bytes.parse::<u64>().is_ok(),
            [(Kind::Word, word)] => is_keyword(word),
            [(Kind::Word, word), (_, "("), ref inner @ .., (_, ")")] => {
                is_keyword(word) && closes_last(inner)
            }
            _ => false,
        }
}

#[derive(Clone)]
pub(super) struct FunctionAttribute<'a> {
    /// The whole attribute, as LLVM prints it.
    text: String,
    form: Shape<'a>,
}

#[derive(Clone)]
enum Shape<'a> {
    Keyword,
    /// `"key"="value"`.
    String(Cow<'a, [u8]>, Cow<'a, [u8]>),
    /// The value of a property of the dialect, which only some operations have.
    Property(&'static str, Attr),
}

impl<'a> Reader<'a> {
    /// Reads the attributes of one parameter or result as a dictionary.
    pub fn parameter_attributes(&mut self) -> Read<Attr> {
        let (cx, mut entries) = (self.cx, Vec::new());
        loop {
            let (start, word, token) = (self.next, self.word(), self.peek());
            let known = match word {
                "align" => Some(cx.int_attr(Type::I64, self.advanced().alignment()?)),
                "alignstack" | "dereferenceable" | "dereferenceable_or_null" => {
                    let bytes: u64 = self.advanced().parenthesized(Self::number)?;
                    Some(cx.int_attr(Type::I64, bytes as i64))
                }
                "range" => self.advanced().parenthesized(Self::range)?,
                _ if is_among(UNITS, word) => Some(Attr::UNIT).inspect(|_| _ = self.advance()),
                _ if is_among(WITH_TYPE, word) => {
                    Some(self.advanced().parenthesized(Self::pointee)?)
                }
                _ if is_among(FOREIGN, word) || token.kind == Kind::String => {
                    self.skip_attribute().map(|()| None)?
                }
                _ if entries.is_empty() => return Ok(Attr::EMPTY_DICTIONARY),
                _ => return Ok(cx.dictionary_attr(entries)),
            };
            entries.push(match known {
                Some(value) => (cx.name(format!("llvm.{word}")), value),
                None => match self.spelling(start) {
                    text if text == "captures(none)" => (cx.name("llvm.nocapture"), Attr::UNIT),
                    text => {
                        (cx.name([annotations::PREFIX, token.text].concat()), cx.string_attr(text))
                    }
                },
            });
        }
    }

    fn advanced(&mut self) -> &mut Self {
        self.advance();
        self
    }

    fn pointee(&mut self) -> Read<Attr> {
        match self.stated_type()? {
            Stated::Result(Some(ty)) | Stated::Signature(ty) => {
                self.layout.measure(ty);
                Ok(self.cx.type_attr(ty))
            }
            Stated::Result(None) => Err(self.error(self.last(), "no value has this type")),
        }
    }

    /// Reads a range such as `i8 0, 10`. Returns `None` if it is too wide for the dialect's
    /// attribute.
    fn range(&mut self) -> Read<Option<Attr>> {
        let (cx, first, ty) = (self.cx, self.peek(), self.ty()?);
        let low = self.literal(ty)?;
        let high = self.expect(",").and_then(|()| self.literal(ty))?;
        let (Some(low), Some(high)) = (cx.as_int(low), cx.as_int(high)) else {
            return Err(self.error(first, "the bounds of a range must be integers"));
        };
        let text = format!("constant_range<i{}, {}, {}>", low.width(), low.signed(), high.signed());
        Ok((low.width() <= 128).then(|| self.unread_attr(&text)))
    }

    /// Builds the opaque attribute `#llvm.<text>`, which the dialect stores without parsing it.
    fn unread_attr(&self, text: &str) -> Attr {
        self.cx.intern_attr(AttrKind::Opaque(self.cx.name("llvm"), self.cx.name(text), None))
    }

    fn skip_attribute(&mut self) -> Read<()> {
        match self.advance().kind {
            Kind::String if self.eat("=") => self.string().map(drop),
            Kind::Word if self.at("(") => self.skip("(", ")"),
            _ => Ok(()),
        }
    }

    /// Returns `dictionaries` as an array attribute, or `None` if all of them are empty.
    pub fn unless_empty(&self, dictionaries: &[Attr]) -> Option<Attr> {
        let has_any = dictionaries.iter().any(|&it| it != Attr::EMPTY_DICTIONARY);
        has_any.then(|| self.cx.array_attr(dictionaries))
    }

    /// Reads function attributes, expanding references to attribute groups.
    pub fn function_attributes(&mut self) -> Read<Vec<FunctionAttribute<'a>>> {
        let mut all = Vec::new();
        loop {
            if self.peek().kind == Kind::Hash && !self.ahead(1).is("(") {
                let name = self.advance();
                let start = self.definition(name)?;
                if !self.groups.contains_key(&start) {
                    let group = self.elsewhere(start, Self::attribute_group)?;
                    self.groups.insert(start, group);
                }
                self.expand(self.groups[&start].iter().map(|it| it.text.len()).sum())?;
                all.extend_from_slice(&self.groups[&start]);
            } else if let Some(attribute) = self.function_attribute()? {
                all.push(attribute);
            } else {
                // Their order is irrelevant, so normalize it.
                all.sort_by(|a, b| a.text.cmp(&b.text));
                all.dedup_by(|a, b| a.text == b.text);
                return Ok(all);
            }
        }
    }

    pub fn attribute_group(&mut self) -> Read<Vec<FunctionAttribute<'a>>> {
        self.expect("{")?;
        let mut all = Vec::new();
        while !self.eat("}") {
            all.push(self.function_attribute()?.ok_or_else(|| self.expected("an attribute"))?);
        }
        Ok(all)
    }

    fn function_attribute(&mut self) -> Read<Option<FunctionAttribute<'a>>> {
        let (start, word, token) = (self.next, self.word(), self.peek());
        let form = match word {
            _ if token.kind == Kind::String => {
                self.skip_attribute()?;
                let value = (self.next > start + 1).then(|| self.last().bytes());
                Shape::String(token.bytes(), value.unwrap_or_default())
            }
            // Inside an attribute group, these are written with `=`.
            "align" | "alignstack" if self.ahead(1).is("=") => {
                let bytes = self.advanced().advanced().alignment()?;
                let (text, form) = match word {
                    "align" => (
                        format!("align {bytes}"),
                        Shape::Property("alignment", self.cx.int_attr(Type::I64, bytes)),
                    ),
                    _ => (format!("alignstack({bytes})"), Shape::Keyword),
                };
                return Ok(Some(FunctionAttribute { text, form }));
            }
            "memory" => Shape::Property("memory_effects", self.advanced().memory()?),
            _ if PASSTHROUGH_KEYWORDS.contains(&word) || is_among(FOREIGN_KEYWORDS, word) => {
                self.skip_attribute().map(|()| Shape::Keyword)?
            }
            _ => return Ok(None),
        };
        Ok(Some(FunctionAttribute { text: self.spelling(start), form }))
    }

    fn memory(&mut self) -> Read<Attr> {
        let mut accesses = ["none"; MEMORIES.len()];
        self.expect("(")?;
        self.list(")", |r| {
            let kind = r.eat_kind(Kind::Label);
            let access @ ("none" | "read" | "write" | "readwrite") = r.word() else {
                return Err(r.expected("'none', 'read', 'write' or 'readwrite'"));
            };
            r.advance();
            let Some(kind) = kind else {
                accesses.fill(access);
                return Ok(());
            };
            let index = MEMORIES.iter().position(|it| it.0 == kind.text);
            accesses[index.ok_or_else(|| r.unsupported(kind))?] = access;
            Ok(())
        })?;
        let fields = MEMORIES.iter().zip(accesses).map(|(kind, it)| format!("{} = {it}", kind.1));
        Ok(self.unread_attr(&format!("memory_effects<{}>", Vec::from_iter(fields).join(", "))))
    }

    /// Stores each attribute on `draft`: as a property, in `passthrough`, or else in an annotation.
    pub fn apply_attributes(&self, draft: &mut Draft<'a>, all: Vec<FunctionAttribute<'a>>) {
        let (cx, mut passed, mut kept) = (self.cx, Vec::new(), Vec::new());
        let is_function = draft.definition == llvm::Func::DEFINITION;
        for attribute in all {
            let property = self.as_property(&attribute).filter(|it| draft.has(it.0));
            let is_keyword =
                |text: &[u8]| PASSTHROUGH_KEYWORDS.iter().any(|it| it.as_bytes() == text);
            match (property, &attribute.form) {
                (Some((name, value)), _) => draft.set(name, value),
                (_, Shape::Keyword) if is_function && is_keyword(attribute.text.as_bytes()) => {
                    passed.push(cx.string_attr(&attribute.text));
                }
                (_, Shape::String(key, value))
                    if is_function && !is_keyword(key) && **key != *b"alignstack" =>
                {
                    let pair = [key, value].map(|it| cx.string_attr(it));
                    passed.push(if value.is_empty() { pair[0] } else { cx.array_attr(&pair) });
                }
                _ => kept.push(cx.string_attr(&attribute.text)),
            }
        }
        if !passed.is_empty() {
            draft.set("passthrough", cx.array_attr(&passed));
        }
        if !kept.is_empty() {
            draft.annotate(annotations::ATTRIBUTES, cx.array_attr(&kept));
        }
    }

    fn as_property(&self, attribute: &FunctionAttribute<'a>) -> Option<(&'static str, Attr)> {
        let find = |table: &[(&'static str, &str)], key: &[u8]| {
            Some(table.iter().find(|row| row.1.as_bytes() == key)?.0)
        };
        let (key, value) = match &attribute.form {
            &Shape::Property(name, value) => return Some((name, value)),
            Shape::Keyword if attribute.text == "uwtable(sync)" => {
                return Some(("uwtable_kind", self.unread_attr("uwtableKind<sync>")));
            }
            Shape::Keyword => {
                return Some((find(&FUNCTION_FLAGS, attribute.text.as_bytes())?, Attr::UNIT));
            }
            Shape::String(key, value) => (&**key, &**value),
        };
        if key == b"target-features" {
            let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"+-._,".contains(byte);
            let list = str::from_utf8(value)
                .ok()
                .filter(|_| !value.is_empty() && value.iter().all(is_plain))?;
            let text = format!("target_features<[\"{}\"]>", list.replace(',', "\", \""));
            return Some(("target_features", self.unread_attr(&text)));
        }
        if value.is_empty() {
            return Some((find(&FUNCTION_MARKS, key)?, Attr::UNIT));
        }
        let (name, function) = (find(&FUNCTION_STRINGS, key)?, llvm::Func::DEFINITION);
        let accepts = function.properties[function.property_slot(name)?].rule.accepts;
        let flag = matches!(value, b"true" | b"false").then(|| Attr::from(value == b"true"));
        Some((
            name,
            flag.into_iter()
                .chain([self.cx.string_attr(value)])
                .find(|&it| accepts(self.cx, it))?,
        ))
    }
}
