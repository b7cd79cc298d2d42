//! Splits source text into tokens.

use crate::source::{Offset, Result, error};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Name,
    /// A keyword or punctuation. Its text says which.
    Symbol,
    Int,
    Float,
    /// A string literal, with its quotes and escapes.
    Str,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'s> {
    pub kind: Kind,
    pub text: &'s str,
    pub at: Offset,
}

const KEYWORDS: &[&str] = &[
    "as", "break", "continue", "else", "false", "fn", "for", "if", "in", "let", "return", "struct",
    "true", "var", "while",
];

/// Longer symbols come first, so that the first match is the longest.
const PUNCTUATION: &[&str] = &[
    "&+", "&-", "&*", "&&", "||", "==", "!=", "<=", ">=", "<<", ">>", "->", "..", "+=", "-=", "*=",
    "/=", "%=", "+", "-", "*", "/", "%", "&", "|", "^", "!", "<", ">", "=", "(", ")", "[", "]",
    "{", "}", ",", ";", ":", ".",
];

/// Every token of `text`; the last is [`Kind::End`].
pub fn tokenize(text: &str) -> Result<Vec<Token<'_>>> {
    let mut tokens = Vec::new();
    let mut rest = skip_blanks(text);
    while let Some(first) = rest.chars().next() {
        let at = text.len() - rest.len();
        let (kind, length) = match first {
            '0'..='9' => number(rest),
            '"' => (Kind::Str, string_length(rest, at)?),
            'a'..='z' | 'A'..='Z' | '_' => {
                let length = word_length(rest);
                (
                    if KEYWORDS.contains(&&rest[..length]) { Kind::Symbol } else { Kind::Name },
                    length,
                )
            }
            _ => match PUNCTUATION.iter().find(|symbol| rest.starts_with(**symbol)) {
                Some(symbol) => (Kind::Symbol, symbol.len()),
                None => return error(at, format!("unexpected character {first:?}")),
            },
        };
        tokens.push(Token { kind, text: &rest[..length], at });
        rest = skip_blanks(&rest[length..]);
    }
    tokens.push(Token { kind: Kind::End, text: "", at: text.trim_end().len() });
    Ok(tokens)
}

/// Returns the value of a [`Kind::Str`] token, with its escapes resolved.
pub fn unescape(token: Token) -> Result<String> {
    let mut text = String::new();
    let mut chars = token.text[1..token.text.len() - 1].char_indices();
    while let Some((index, next)) = chars.next() {
        text.push(match next {
            '\\' => match chars.next() {
                Some((_, 'n')) => '\n',
                Some((_, 't')) => '\t',
                Some((_, same @ ('\\' | '"'))) => same,
                _ => {
                    return error(
                        token.at + 1 + index,
                        r#"unknown escape; there are \n, \t, \\ and \""#,
                    );
                }
            },
            plain => plain,
        });
    }
    Ok(text)
}

fn skip_blanks(mut text: &str) -> &str {
    loop {
        text = text.trim_start();
        if !text.starts_with("//") {
            return text;
        }
        text = text.trim_start_matches(|c| c != '\n' && c != '\r');
    }
}

fn word_length(text: &str) -> usize {
    text.bytes().take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'_').count()
}

/// Scans a number. It includes letters, so that `12ab` is one bad number and not a number and a
/// name.
fn number(text: &str) -> (Kind, usize) {
    let mut length = word_length(text);
    if text.starts_with("0x") {
        return (Kind::Int, length);
    }
    if let [b'.', b'0'..=b'9', ..] = text.as_bytes()[length..] {
        length += 1 + word_length(&text[length + 1..]);
    }
    if let [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] = text.as_bytes()[length - 1..] {
        length += 1 + word_length(&text[length + 1..]);
    }
    (if text[..length].contains(['.', 'e', 'E']) { Kind::Float } else { Kind::Int }, length)
}

fn string_length(text: &str, at: Offset) -> Result<usize> {
    let mut escaped = false;
    for (index, byte) in text.bytes().enumerate().skip(1).take_while(|&(_, byte)| byte != b'\n') {
        if byte == b'"' && !escaped {
            return Ok(index + 1);
        }
        escaped = byte == b'\\' && !escaped;
    }
    error(at, "this string has no closing quote on its line")
}
