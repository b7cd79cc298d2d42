//! The tokens of a rule file.

use pebble_ir::{Diagnostic, Source};

use super::{Parsed, Span};

pub(super) const LINE_ENDS: [char; 2] = ['\n', '\r'];

pub(super) fn is_word_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

pub(super) fn is_name_char(c: char) -> bool {
    is_word_char(c) || c == '.'
}

/// Returns the length of the longest prefix of `text` whose characters all satisfy `wanted`.
pub(super) fn run_of(text: &str, wanted: impl Fn(char) -> bool) -> usize {
    text.find(|c| !wanted(c)).unwrap_or(text.len())
}

pub(super) struct Reader<'a> {
    source: &'a Source,
    pub text: &'a str,
    pub at: usize,
}

impl<'a> Reader<'a> {
    pub(super) fn new(source: &'a Source) -> Reader<'a> {
        let text = source.text();
        Reader { source, text, at: text.len() - text.trim_start_matches('\u{feff}').len() }
    }

    /// Consumes text up to the first position outside brackets and strings at which `ends` returns
    /// true, a bracket closes, or a comment or `=>` starts.
    pub(super) fn balanced(
        &mut self,
        openers: &str,
        closers: &str,
        ends: impl Fn(&str) -> bool,
    ) -> Span {
        self.rest();
        let start = self.at;
        let mut depth = 0usize;
        let end = unquoted(self.text, start..self.text.len()).find(|&(at, c)| {
            let rest = &self.text[at..];
            let stops = rest.starts_with("=>") || rest.starts_with("//") || ends(rest);
            if depth == 0 && (stops || closers.contains(c)) {
                return true;
            }
            depth = depth + usize::from(openers.contains(c)) - usize::from(closers.contains(c));
            false
        });
        self.at = end.map_or(self.text.len(), |(at, _)| at);
        start..start + self.text[start..self.at].trim_end().len()
    }

    pub(super) fn list<T>(
        &mut self,
        closer: &str,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(closer) {
            if !items.is_empty() && !self.eat(",") {
                return Err(self.error(format!("expected `,` or `{closer}`")));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    pub(super) fn value(&mut self) -> Parsed<Span> {
        self.token("%", is_word_char, "a name such as `%x`")
    }

    pub(super) fn number(&mut self) -> Parsed<(u128, Span)> {
        let span = self.token("", |c| c.is_ascii_alphanumeric(), "a number")?;
        let digits = &self.text[span.clone()];
        match digits.strip_prefix("0x").map_or(digits.parse(), |hex| u128::from_str_radix(hex, 16))
        {
            Ok(number) => Ok((number, span)),
            Err(_) => Err(self.error_at(span.start, "expected a number below 2^128")),
        }
    }

    /// Consumes `sigil` and one or more `wanted` characters.
    pub(super) fn token(
        &mut self,
        sigil: &str,
        wanted: impl Fn(char) -> bool,
        what: &str,
    ) -> Parsed<Span> {
        match self.rest().strip_prefix(sigil).map(|rest| run_of(rest, wanted)) {
            None | Some(0) => Err(self.error(format!("expected {what}"))),
            Some(length) => Ok(self.take(sigil.len() + length)),
        }
    }

    pub(super) fn expect(&mut self, token: &str) -> Parsed<()> {
        if self.eat(token) { Ok(()) } else { Err(self.error(format!("expected `{token}`"))) }
    }

    pub(super) fn eat(&mut self, token: &str) -> bool {
        self.eat_any(&[token]).is_some()
    }

    pub(super) fn eat_any(&mut self, tokens: &[&str]) -> Option<Span> {
        let token = tokens.iter().find(|token| self.peek(token))?;
        Some(self.take(token.len()))
    }

    /// Returns whether `token` comes next, and is not just the start of a longer word or operator.
    pub(super) fn peek(&mut self, token: &str) -> bool {
        self.rest().strip_prefix(token).is_some_and(|after| match token {
            "<" | ">" | "&" | "|" => !after.starts_with(token),
            _ => !(token.ends_with(is_name_char) && after.starts_with(is_name_char)),
        })
    }

    pub(super) fn take(&mut self, length: usize) -> Span {
        self.at += length;
        self.at - length..self.at
    }

    /// Skips whitespace and comments, and returns the remaining text.
    pub(super) fn rest(&mut self) -> &'a str {
        loop {
            let rest = self.text[self.at..].trim_start();
            self.at = self.text.len() - rest.len();
            if !rest.starts_with("//") {
                return rest;
            }
            self.at += run_of(rest, |c| !LINE_ENDS.contains(&c));
        }
    }

    pub(super) fn error(&mut self, message: impl Into<String>) -> Diagnostic {
        self.rest();
        self.error_at(self.at, message)
    }

    pub(super) fn error_at(&self, offset: usize, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(self.source.location(offset), message)
    }
}

/// Returns the characters of `span` outside string literals, with their offsets. An unterminated
/// string ends at the end of its line.
pub(super) fn unquoted(text: &str, span: Span) -> impl Iterator<Item = (usize, char)> {
    let (start, mut in_string, mut escaped) = (span.start, false, false);
    text[span].char_indices().map(move |(at, c)| (start + at, c)).filter(move |&(_, c)| {
        in_string = !LINE_ENDS.contains(&c) && in_string != (c == '"' && !escaped);
        escaped = in_string && c == '\\' && !escaped;
        !in_string
    })
}
