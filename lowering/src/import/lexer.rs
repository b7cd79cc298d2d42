//! Splits LLVM IR text into tokens.

use std::borrow::Cow;

use pebble_ir::{Diagnostic, Source};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// A keyword, a number, `...` or a punctuation character.
    Word,
    String,
    /// `name:`, which starts a block or a field of debug information.
    Label,
    /// `%name`.
    Local,
    /// `@name`.
    Global,
    /// `$name`.
    Comdat,
    /// `!name`.
    Metadata,
    /// `#0`, or `#dbg_value`.
    Hash,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub kind: Kind,
    /// The offset of its first byte.
    pub at: u32,
    /// The text of the token, without its sigil or colon but with any quotes.
    pub text: &'a str,
}

/// The identifier after a sigil: a number or a name. `%1` and `%"1"` are different identifiers.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Key<'a> {
    Number(u32),
    Name(Cow<'a, [u8]>),
}

impl<'a> Token<'a> {
    pub fn is(self, word: &str) -> bool {
        self.kind == Kind::Word && self.text == word
    }

    /// Its text without quotes and escapes.
    pub fn bytes(self) -> Cow<'a, [u8]> {
        let mut rest = self.text.trim_matches('"').as_bytes();
        if !rest.contains(&b'\\') {
            return Cow::Borrowed(rest);
        }
        let (mut bytes, digit) = (Vec::new(), |it: &u8| char::from(*it).to_digit(16));
        loop {
            let (byte, length) = match rest {
                [] => return Cow::Owned(bytes),
                [b'\\', b'\\', ..] => (b'\\', 2),
                [b'\\', high, low, ..] if let Some((high, low)) = digit(high).zip(digit(low)) => {
                    ((high * 16 + low) as u8, 3)
                }
                [byte, ..] => (*byte, 1),
            };
            bytes.push(byte);
            rest = &rest[length..];
        }
    }

    pub fn key(self) -> Key<'a> {
        self.text.parse().map_or_else(|_| Key::Name(self.bytes()), Key::Number)
    }
}

/// All tokens of `source`. The last is [`Kind::End`].
pub(super) fn tokens(source: &Source) -> Result<Vec<Token<'_>>, Diagnostic> {
    let whole = source.text();
    let (mut rest, mut tokens) = (whole.strip_prefix('\u{feff}').unwrap_or(whole), Vec::new());
    loop {
        rest = rest.trim_ascii_start();
        let at = whole.len() - rest.len();
        let error = |message| Diagnostic::error(source.location(at), message);
        if rest.starts_with(';') {
            rest = rest.find(['\n', '\r']).map_or("", |end| &rest[end..]);
        } else if let Some(comment) = rest.strip_prefix("/*") {
            rest = comment.split_once("*/").ok_or_else(|| error("this comment has no end"))?.1;
        } else {
            let (kind, text, length) = first_token(rest).map_err(error)?;
            tokens.push(Token { kind, at: at as u32, text });
            if kind == Kind::End {
                return Ok(tokens);
            }
            rest = &rest[length..];
        }
    }
}

/// Returns the kind, the text and the length in bytes of the first token of `rest`.
pub(super) fn first_token(rest: &str) -> Result<(Kind, &str, usize), &'static str> {
    let kind = match rest.as_bytes() {
        [] => return Ok((Kind::End, "", 0)),
        [b'%', ..] => Kind::Local,
        [b'@', ..] => Kind::Global,
        [b'#', ..] => Kind::Hash,
        [b'!', next, ..] if is_in_name(*next) || *next == b'\\' => Kind::Metadata,
        [b'"', ..] => Kind::String,
        [first, ..] if b"=,*()[]{}<>|!:^".contains(first) => {
            return Ok((Kind::Word, &rest[..1], 1));
        }
        _ => Kind::Word,
    };
    let sigil = usize::from(!matches!(kind, Kind::String | Kind::Word));
    let text = &rest[sigil..];
    let length = match text.strip_prefix('"') {
        Some(inner) => inner.find('"').ok_or("this string has no end")? + 2,
        None => {
            let also = match kind {
                Kind::Metadata => b'\\',
                Kind::Word => b'+',
                _ => b'_',
            };
            text.bytes().take_while(|&byte| is_in_name(byte) || byte == also).count()
        }
    };
    let (text, after) = text.split_at(length);
    Ok(match kind {
        _ if length == 0 => return Err("this character does not start a token of LLVM IR"),
        Kind::Word | Kind::String if after.starts_with(':') => (Kind::Label, text, length + 1),
        Kind::Word if text == "$" && after.starts_with('"') => {
            let (_, name, length) = first_token(after)?;
            (Kind::Comdat, name, length + 1)
        }
        Kind::Word if text.starts_with('$') => (Kind::Comdat, &text[1..], length),
        _ => (kind, text, sigil + length),
    })
}

pub(crate) fn is_in_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"-$._".contains(&byte)
}
