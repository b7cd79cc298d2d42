//! Punctuation, keywords, names and strings, and errors about them.

use std::borrow::Cow;

use super::{Parsed, Parser, SyntaxError};
use crate::definition::EnumDef;
use crate::text::lexical::{
    bytes_in, continues_keyword, continues_suffix, is_space, leading_bytes, starts_keyword,
};
use crate::text::limits;
use crate::{Diagnostic, Location, Name, suggest};

/// A position in the text, saved for reporting an error later.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position(pub(super) u32);

/// The maximum number of input bytes in one quotation in a message.
const LONGEST_QUOTE: usize = 80;

/// `text`, cut short if it is too long for a message.
pub(super) fn brief(text: &str) -> Cow<'_, str> {
    match text.floor_char_boundary(LONGEST_QUOTE) {
        end if end < text.len() => format!("{}...", &text[..end]).into(),
        _ => text.into(),
    }
}

impl<'a> Parser<'a> {
    /// The start of the next token.
    #[inline]
    pub fn here(&self) -> Position {
        Position(self.offset as u32)
    }

    /// An error at the next token.
    #[cold]
    pub fn error(&self, message: impl Into<String>) -> SyntaxError {
        self.error_at(self.here(), message)
    }

    /// An error at `position`.
    #[cold]
    pub fn error_at(&self, position: Position, message: impl Into<String>) -> SyntaxError {
        SyntaxError(Box::new(Diagnostic::error(self.location_of(position), message)))
    }

    /// The error `expected WHAT`, located at the end of the last token.
    #[cold]
    pub fn expected(&self, what: &str) -> SyntaxError {
        let end = if self.last_end == 0 { self.offset } else { self.last_end };
        match self.text[self.offset..].chars().next() {
            Some(next) if !next.is_ascii_graphic() || "\\`'~;&/".contains(next) => {
                self.error(format!("unexpected character {next:?}, expected {what}"))
            }
            _ => self.error_at(Position(end as u32), format!("expected {what}")),
        }
    }

    #[inline]
    pub(super) fn location_of(&self, position: Position) -> Location {
        self.source.location(position.0 as usize)
    }

    /// The byte at `offset`, or zero past the end.
    #[inline]
    pub(super) fn byte(&self, offset: usize) -> u8 {
        self.text.as_bytes().get(offset).copied().unwrap_or(0)
    }

    /// The eight bytes at `offset`, unless the text ends before them.
    #[inline]
    pub(super) fn word(&self, offset: usize) -> Option<u64> {
        Some(u64::from_le_bytes(*self.text.as_bytes().get(offset..)?.first_chunk()?))
    }

    /// The first byte of the next token, or zero at the end.
    #[inline]
    pub(super) fn peek(&self) -> u8 {
        self.byte(self.offset)
    }

    #[inline]
    pub(super) fn is_at_end(&self) -> bool {
        self.offset >= self.text.len()
    }

    /// The offset of the first byte, at or after `start`, that is not in `class`.
    #[inline]
    pub(super) fn scan(&self, start: usize, class: impl Fn(u8) -> bool) -> usize {
        let (bytes, mut end) = (self.text.as_bytes(), start);
        while end < bytes.len() && class(bytes[end]) {
            end += 1;
        }
        end
    }

    /// Consumes a token that ends at `end`, and the spaces and comments after it.
    #[inline]
    pub(super) fn advance_to(&mut self, end: usize) {
        self.last_end = end;
        self.offset = self.scan(end, is_space);
        if self.peek() == b'/' {
            self.skip_comments();
        }
    }

    #[cold]
    fn skip_comments(&mut self) {
        while let Some(comment) = self.text.as_bytes()[self.offset..].strip_prefix(b"//") {
            let length = memchr::memchr2(b'\n', b'\r', comment).unwrap_or(comment.len());
            self.offset = self.scan(self.offset + 2 + length, is_space);
        }
    }

    /// Whether the next token is the keyword `token`, or starts with the punctuation `token`. So
    /// `at("%")` looks for a value, and `at("\"")` for a string.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn at(&self, token: &str) -> bool {
        match *token.as_bytes() {
            [b'{'] => self.peek() == b'{' && self.byte(self.offset + 1) != b'-',
            [only] if !starts_keyword(only) => self.peek() == only,
            [first, ..] => first == self.peek() && self.at_word(token),
            [] => false,
        }
    }

    fn at_word(&self, token: &str) -> bool {
        let rest = &self.text.as_bytes()[self.offset..];
        let runs_on =
            || starts_keyword(rest[0]) && continues_keyword(self.byte(self.offset + token.len()));
        rest.starts_with(token.as_bytes()) && !runs_on()
    }

    /// Consumes the keyword or punctuation `token` if it is next, and returns whether it was.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn eat(&mut self, token: &str) -> bool {
        let is_next = self.at(token);
        if is_next {
            self.advance_to(self.offset + token.len());
        }
        is_next
    }

    /// Consumes the keyword or punctuation `token`, or returns an error if it is not next.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn expect(&mut self, token: &str) -> Parsed<()> {
        if self.eat(token) { Ok(()) } else { Err(self.expected_token(token)) }
    }

    #[cold]
    fn expected_token(&self, token: &str) -> SyntaxError {
        match token.bytes().next() {
            Some(first) if starts_keyword(first) => self.error(format!("expected '{token}'")),
            _ => self.expected(&format!("'{token}'")),
        }
    }

    /// The next token, if it is a keyword.
    #[inline]
    pub fn peek_keyword(&self) -> Option<&'a str> {
        starts_keyword(self.peek())
            .then(|| &self.text[self.offset..self.scan(self.offset + 1, continues_keyword)])
    }

    /// Parses any keyword.
    #[inline]
    pub fn keyword(&mut self) -> Parsed<&'a str> {
        let keyword = self.peek_keyword().ok_or_else(|| self.error("expected a keyword"))?;
        self.advance_to(self.offset + keyword.len());
        Ok(keyword)
    }

    /// The end of the name that starts with the `%`, `^`, `#` or `!` at `start`.
    #[inline]
    pub(super) fn prefixed_name_end(&self, start: usize) -> usize {
        let word = self.word(start + 1).unwrap_or(0);
        let digits = bytes_in(word, b'0', b'9');
        if self.byte(start + 1).is_ascii_digit() {
            self.scan(start + 1 + leading_bytes(digits), |byte| byte.is_ascii_digit())
        } else {
            self.scan(
                start + 1 + leading_bytes(digits | bytes_in(word, b'a', b'z')),
                continues_suffix,
            )
        }
    }

    /// Parses a name that starts with `prefix`, and returns it including the prefix.
    #[inline]
    pub(super) fn prefixed_name(&mut self, prefix: u8, what: &str) -> Parsed<&'a str> {
        let (start, end) = (self.offset, self.prefixed_name_end(self.offset));
        if self.peek() != prefix || end == start + 1 {
            return Err(self.expected(what));
        }
        self.advance_to(end);
        Ok(&self.text[start..end])
    }

    /// Parses a string in quotes.
    pub fn string(&mut self) -> Parsed<Name> {
        Ok(self.context.name(self.string_bytes()?))
    }

    pub(super) fn string_bytes(&mut self) -> Parsed<Cow<'a, [u8]>> {
        if self.peek() != b'"' {
            return Err(self.expected("a string"));
        }
        let (start, end) = (self.offset, self.string_end(self.offset)?);
        self.advance_to(end);
        Ok(unescape(&self.text.as_bytes()[start + 1..end - 1]))
    }

    /// The end of the string whose opening quote is at `start`.
    pub(super) fn string_end(&self, start: usize) -> Parsed<usize> {
        let mut offset = start + 1;
        loop {
            let rest = &self.text.as_bytes()[offset..];
            offset += memchr::memchr3(b'"', b'\\', b'\n', rest).unwrap_or(rest.len());
            let fault = match self.text.as_bytes()[offset..] {
                [b'"', ..] => return Ok(offset + 1),
                [b'\\', b'"' | b'\\' | b'n' | b't', ..] => None,
                [b'\\', high, low, ..] if hex_byte(high, low).is_some() => None,
                [b'\\', ..] => Some("unknown escape in string literal"),
                _ => Some("expected '\"' in string literal"),
            };
            if let Some(fault) = fault {
                return Err(self.error_at(Position(offset as u32), fault));
            }
            offset += 2;
        }
    }

    /// Parses `@name` or `@"name"`.
    pub fn symbol(&mut self) -> Parsed<Name> {
        let first = self.byte(self.offset + 1);
        if self.peek() != b'@' || !(first == b'"' || starts_keyword(first)) {
            return Err(self.error("expected a symbol name, such as '@name'"));
        }
        self.offset += 1;
        if first == b'"' { self.string() } else { Ok(self.context.name(self.keyword()?)) }
    }

    /// Parses a keyword of `cases`, if one is next.
    #[inline]
    pub fn eat_enum(&mut self, cases: &EnumDef) -> Option<u32> {
        let keyword = self.peek_keyword()?;
        let value = cases.value(keyword)?;
        self.advance_to(self.offset + keyword.len());
        Some(value)
    }

    /// Parses a keyword of `cases`, optionally in quotes. If the cases are flags, parses one or
    /// more.
    pub fn enum_value(&mut self, cases: &EnumDef) -> Parsed<u32> {
        let mut value = self.enum_case(cases)?;
        while cases.separator.is_some_and(|separator| self.eat(separator.trim())) {
            value |= self.enum_case(cases)?;
        }
        Ok(value)
    }

    fn enum_case(&mut self, cases: &EnumDef) -> Parsed<u32> {
        if let Some(value) = self.eat_enum(cases) {
            return Ok(value);
        }
        let start = self.here();
        let found = match self.peek_keyword() {
            None if self.at("\"") => self.string_bytes()?,
            keyword => keyword.unwrap_or_default().as_bytes().into(),
        };
        let found = String::from_utf8_lossy(&found);
        cases.value(&found).ok_or_else(|| {
            let keywords: Vec<_> = cases.cases.iter().map(|case| case.0).collect();
            let error = self.error_at(start, format!("expected one of {}", keywords.join(", ")));
            with_suggestion(error, &found, keywords)
        })
    }

    /// Parses `open`, zero or more comma-separated items, and `close`.
    pub fn list<T>(
        &mut self,
        open: &str,
        close: &str,
        item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        delimited(self, |p| p, open, close, item)
    }

    /// Consumes `open`, and returns whether an item follows. If not, also consumes `close`.
    #[inline]
    pub(super) fn open_list(&mut self, open: &str, close: &str) -> Parsed<bool> {
        self.expect(open)?;
        Ok(!self.eat(close))
    }

    /// Consumes a comma or `close`, and returns whether an item follows.
    #[inline]
    pub(super) fn continue_list(&mut self, close: &str) -> Parsed<bool> {
        match self.eat(",") {
            true => Ok(true),
            false if self.eat(close) => Ok(false),
            false => Err(self.expected(&format!("',' or '{close}'"))),
        }
    }

    /// Runs `read` one nesting level deeper, enforcing the limit on types, attributes and
    /// locations.
    #[inline]
    pub(super) fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.reach_depth(self.depth + 1, self.here())?;
        self.depth += 1;
        let item = read(self);
        self.depth -= 1;
        item
    }

    #[inline]
    pub(super) fn reach_depth(&mut self, depth: usize, position: Position) -> Parsed<()> {
        self.deepest = self.deepest.max(depth);
        if depth <= limits::ATTRIBUTE_DEPTH {
            return Ok(());
        }
        let what = "the nesting of types, attributes and locations";
        Err(self.past_limit(position, what, limits::ATTRIBUTE_DEPTH))
    }

    #[cold]
    pub(super) fn past_limit(&self, position: Position, what: &str, limit: usize) -> SyntaxError {
        self.error_at(position, format!("{what} is past the limit of {limit}"))
    }
}

pub(super) fn delimited<'a, P, T>(
    parser: &mut P,
    tokens: for<'p> fn(&'p mut P) -> &'p mut Parser<'a>,
    open: &str,
    close: &str,
    mut item: impl FnMut(&mut P) -> Parsed<T>,
) -> Parsed<Vec<T>> {
    let mut items = Vec::new();
    let mut has_more = tokens(parser).open_list(open, close)?;
    while has_more {
        items.push(item(parser)?);
        has_more = tokens(parser).continue_list(close)?;
    }
    Ok(items)
}

pub(super) fn with_suggestion<'a>(
    error: SyntaxError,
    found: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> SyntaxError {
    // The edit distance between two long names takes quadratic time.
    match (found.len() <= LONGEST_QUOTE).then(|| suggest(found, known)).flatten() {
        Some(near) => error.note(format!("did you mean '{near}'?")),
        None => error,
    }
}

pub(crate) fn hex_byte(high: u8, low: u8) -> Option<u8> {
    Some((char::from(high).to_digit(16)? * 16 + char::from(low).to_digit(16)?) as u8)
}

/// Decodes the escapes in the contents of a well-formed string literal.
fn unescape(mut rest: &[u8]) -> Cow<'_, [u8]> {
    if !rest.contains(&b'\\') {
        return rest.into();
    }
    let mut bytes = Vec::with_capacity(rest.len());
    loop {
        let (byte, length) = match *rest {
            [] => return bytes.into(),
            [b'\\', b'n', ..] => (b'\n', 2),
            [b'\\', b't', ..] => (b'\t', 2),
            [b'\\', byte @ (b'"' | b'\\'), ..] => (byte, 2),
            [b'\\', high, low, ..] => (hex_byte(high, low).unwrap_or_default(), 3),
            [byte, ..] => (byte, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
}
