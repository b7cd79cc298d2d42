//! A pass's options, in the syntax of `mlir-opt`: `key=value flag list=a,b`.

use pebble_ir::{Diagnostic, Location};

use super::PassDef;
use super::registry::unknown;

/// The options given to one pass.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PassOptions(Vec<(String, String)>);

impl PassOptions {
    /// Parses `text`. Options are separated by spaces, except inside quotes or brackets.
    pub fn parse(pass: &PassDef, text: &str) -> Result<PassOptions, Diagnostic> {
        let mut options = Vec::new();
        for option in split_outside_brackets(unwrap(text.trim()), char::is_whitespace)? {
            let (key, value) = option.split_once('=').unwrap_or((option, ""));
            let known = pass.options.iter().map(|option| option.0);
            if !known.clone().any(|known| known == key) {
                return Err(unknown(&format!("option of --{}", pass.name), key, known));
            }
            options.push((key.to_owned(), unwrap(value).to_owned()));
        }
        Ok(PassOptions(options))
    }

    /// Returns each key with its value, in the order given.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(key, value)| (&**key, &**value))
    }

    /// Returns the last value of `key`.
    pub fn text(&self, key: &str) -> Option<&str> {
        self.iter().filter(|option| option.0 == key).last().map(|option| option.1)
    }

    /// Returns the comma-separated items of all values of `key`.
    pub fn list(&self, key: &str) -> Result<Vec<&str>, Diagnostic> {
        let mut items = Vec::new();
        for (_, value) in self.iter().filter(|option| option.0 == key) {
            items.extend(PassOptions::items(value)?);
        }
        Ok(items)
    }

    /// Splits one value into its comma-separated items.
    pub(crate) fn items(value: &str) -> Result<impl Iterator<Item = &str>, Diagnostic> {
        Ok(split_outside_brackets(value, |next| next == ',')?.into_iter().map(unwrap))
    }

    /// Returns the last value of `key` as a boolean. A key without a value means true.
    pub fn switch(&self, key: &str) -> Result<Option<bool>, Diagnostic> {
        let read = |value: &str| match &*value.to_ascii_lowercase() {
            "" | "1" | "true" => Ok(true),
            "0" | "false" => Ok(false),
            _ => Err(error(format!("the option '{key}' takes 0, 1, true or false, not '{value}'"))),
        };
        self.text(key).map(read).transpose()
    }

    /// Returns the last value of `key` as an integer, which must be in `range`.
    pub fn number(
        &self,
        key: &str,
        range: std::ops::RangeInclusive<i64>,
    ) -> Result<Option<i64>, Diagnostic> {
        let read = |value: &str| {
            value.parse().ok().filter(|number| range.contains(number)).ok_or_else(|| {
                let (least, most) = (range.start(), range.end());
                error(format!(
                    "the option '{key}' takes a number from {least} to {most}, not '{value}'"
                ))
            })
        };
        self.text(key).map(read).transpose()
    }
}

pub(super) fn error(message: String) -> Diagnostic {
    Diagnostic::error(Location::UNKNOWN, message)
}

/// Strips the quotes or braces around `text`.
fn unwrap(text: &str) -> &str {
    let inside = |(open, close)| {
        text.strip_prefix(open)?.strip_suffix(close).filter(|inside| !inside.contains(close))
    };
    [('"', '"'), ('\'', '\''), ('{', '}')].into_iter().find_map(inside).unwrap_or(text)
}

/// Splits `text` at separators outside quotes and brackets. Trims the parts, and drops empty ones.
pub(super) fn split_outside_brackets(
    text: &str,
    is_separator: impl Fn(char) -> bool,
) -> Result<Vec<&str>, Diagnostic> {
    let mut closers = Vec::new();
    let mut stray = None;
    let splits = |next: char| {
        let is_quoted = matches!(closers.last(), Some('"' | '\''));
        match next {
            _ if closers.last() == Some(&next) => drop(closers.pop()),
            _ if is_quoted => {}
            '"' | '\'' => closers.push(next),
            '(' => closers.push(')'),
            '{' => closers.push('}'),
            ')' | '}' => stray = Some(next),
            _ => return closers.is_empty() && is_separator(next),
        }
        false
    };
    let parts = text.split(splits).map(str::trim).filter(|part| !part.is_empty()).collect();
    match (stray, closers.last()) {
        (Some(stray), _) => Err(error(format!("unmatched '{stray}' in '{text}'"))),
        (None, Some(missing)) => Err(error(format!("missing {missing} at the end of '{text}'"))),
        (None, None) => Ok(parts),
    }
}
