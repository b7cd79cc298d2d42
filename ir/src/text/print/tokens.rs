//! Punctuation, numbers, names and strings.

use std::fmt::{Display, Write};
use std::ops::Range;

use super::aliases::Aliasing;
use crate::definition::EnumDef;
use crate::text::lexical::is_keyword;
use crate::{Context, Name};

/// Writes tokens, types and attributes, for the hooks of a dialect. It adds no spaces of its own.
pub struct Printer<'a> {
    pub(super) context: &'a Context,
    pub(super) out: String,
    /// By type: where its text is in `type_text`, or nothing if it has not been written.
    pub(super) type_spans: Vec<Range<usize>>,
    pub(super) type_text: String,
    pub(super) aliasing: Aliasing<'a>,
    pub(super) location_parts_left: usize,
}

impl<'a> Printer<'a> {
    pub(super) fn new(context: &'a Context) -> Printer<'a> {
        Printer {
            context,
            out: String::new(),
            type_spans: Vec::new(),
            type_text: String::new(),
            aliasing: Aliasing::Off,
            location_parts_left: 0,
        }
    }

    /// The context of the types and attributes that it writes.
    #[inline]
    pub fn context(&self) -> &'a Context {
        self.context
    }

    /// Writes `text` as it is.
    #[inline]
    pub fn text(&mut self, text: &str) {
        self.out.push_str(text);
    }

    /// Writes `value` in decimal.
    #[inline]
    pub fn integer(&mut self, value: i64) {
        self.out.push_str(itoa::Buffer::new().format(value));
    }

    /// Writes `item` as it displays.
    pub fn display(&mut self, item: impl Display) {
        _ = write!(self.out, "{item}");
    }

    /// Writes `string` in quotes, with escapes.
    pub fn string(&mut self, string: Name) {
        self.quoted(self.context.bytes(string));
    }

    pub(super) fn quoted(&mut self, bytes: &[u8]) {
        self.out.push('"');
        for &byte in bytes {
            match byte {
                b'\\' => self.text("\\\\"),
                b' '..=b'~' if byte != b'"' => self.out.push(byte.into()),
                _ => {
                    self.out.push('\\');
                    self.hex_byte(byte);
                }
            }
        }
        self.out.push('"');
    }

    pub(super) fn hex_byte(&mut self, byte: u8) {
        let digit = |value: u8| char::from(b"0123456789ABCDEF"[value as usize]);
        self.out.extend([digit(byte >> 4), digit(byte & 15)]);
    }

    /// Writes `@name`, in quotes if it needs them.
    pub fn symbol(&mut self, name: Name) {
        self.out.push('@');
        self.keyword_or_string(self.context.bytes(name));
    }

    pub(super) fn keyword_or_string(&mut self, bytes: &[u8]) {
        match str::from_utf8(bytes) {
            Ok(keyword) if is_keyword(bytes) => self.text(keyword),
            _ => self.quoted(bytes),
        }
    }

    /// Writes the keyword for `value`, or those of its flags.
    pub fn enum_value(&mut self, cases: &EnumDef, value: u32) {
        if let Some(keyword) = cases.keyword(value) {
            return self.text(keyword);
        }
        let groups = cases.cases.iter().filter(|case| case.1.count_ones() > 1);
        let singles = cases.cases.iter().filter(|case| case.1.count_ones() == 1);
        let mut rest = value;
        for &(keyword, bits) in groups.chain(singles) {
            if rest & bits == bits {
                self.text(if rest == value { "" } else { cases.separator.unwrap_or_default() });
                self.text(keyword);
                rest &= !bits;
            }
        }
    }

    /// Writes each item, with `, ` between them.
    #[inline]
    pub fn list<T>(&mut self, items: impl IntoIterator<Item = T>, write: impl FnMut(&mut Self, T)) {
        separated(self, Printer::text, items, write);
    }
}

#[inline]
pub(super) fn separated<P, T>(
    printer: &mut P,
    text: impl Fn(&mut P, &str),
    items: impl IntoIterator<Item = T>,
    mut write: impl FnMut(&mut P, T),
) {
    for (index, item) in items.into_iter().enumerate() {
        if index > 0 {
            text(printer, ", ");
        }
        write(printer, item);
    }
}
