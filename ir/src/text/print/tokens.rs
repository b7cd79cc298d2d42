//! Punctuation, numbers, names and strings.

use std::fmt::Display;
use std::io::Write;
use std::ops::Range;

use super::aliases::Aliasing;
use super::locations::Allowance;
use crate::definition::EnumDef;
use crate::text::lexical::is_keyword;
use crate::{Context, Name};

/// The printer for tokens, types and attributes, which a dialect's hooks use. It adds no spaces.
pub struct Printer<'a> {
    pub(super) context: &'a Context,
    /// Always UTF-8.
    pub(super) out: Vec<u8>,
    /// For each type index, the range of its cached text in `type_text`. Empty if it is not cached.
    pub(super) type_spans: Vec<Range<usize>>,
    pub(super) type_text: Vec<u8>,
    pub(super) aliasing: Aliasing<'a>,
    pub(super) allowance: Allowance,
}

impl<'a> Printer<'a> {
    pub(super) fn new(context: &'a Context) -> Printer<'a> {
        Printer {
            context,
            out: Vec::new(),
            type_spans: Vec::new(),
            type_text: Vec::new(),
            aliasing: Aliasing::Off,
            allowance: Allowance::default(),
        }
    }

    /// The context that owns the types and attributes being printed.
    #[inline]
    pub fn context(&self) -> &'a Context {
        self.context
    }

    /// Writes `text` as it is.
    #[inline]
    pub fn text(&mut self, text: &str) {
        self.out.extend_from_slice(text.as_bytes());
    }

    pub(super) fn texts<const N: usize>(&mut self, texts: [&str; N]) {
        texts.into_iter().for_each(|text| self.text(text));
    }

    pub(super) fn into_text(self) -> String {
        String::from_utf8(self.out).expect("only text is written")
    }

    /// Writes `value` in decimal.
    #[inline]
    pub fn integer(&mut self, value: i64) {
        self.text(itoa::Buffer::new().format(value));
    }

    /// Writes `item` using its `Display` implementation.
    pub fn display(&mut self, item: impl Display) {
        _ = write!(self.out, "{item}");
    }

    /// Writes `string` in quotes, with escapes.
    pub fn string(&mut self, string: Name) {
        self.quoted(self.context.bytes(string));
    }

    pub(super) fn quoted(&mut self, bytes: &[u8]) {
        self.out.push(b'"');
        let is_plain = |byte: u8| matches!(byte, b' '..=b'~') && byte != b'"' && byte != b'\\';
        let mut rest = bytes;
        while let Some(end) = rest.iter().position(|&byte| !is_plain(byte)) {
            self.out.extend_from_slice(&rest[..end]);
            self.out.push(b'\\');
            match rest[end] {
                b'\\' => self.out.push(b'\\'),
                byte => self.hex_byte(byte),
            }
            rest = &rest[end + 1..];
        }
        self.out.extend_from_slice(rest);
        self.out.push(b'"');
    }

    pub(super) fn hex_byte(&mut self, byte: u8) {
        let digit = |value: u8| b"0123456789ABCDEF"[value as usize];
        self.out.extend([digit(byte >> 4), digit(byte & 15)]);
    }

    /// Writes `@name`, in quotes if it needs them.
    pub fn symbol(&mut self, name: Name) {
        self.out.push(b'@');
        self.keyword_or_string(self.context.bytes(name));
    }

    pub(super) fn keyword_or_string(&mut self, bytes: &[u8]) {
        if is_keyword(bytes) { self.out.extend_from_slice(bytes) } else { self.quoted(bytes) }
    }

    /// Writes the keyword for `value`, or the keywords of its flags.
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

/// How many bytes [`append_padded`] copies at once.
pub(super) const PADDING: usize = 32;

/// Appends `text[..length]`. If `text` is padded, a short copy has a fixed size and avoids
/// `memcpy`.
#[inline]
pub(super) fn append_padded(out: &mut Vec<u8>, text: &[u8], length: usize) {
    match text.first_chunk::<PADDING>() {
        Some(padded) if length <= PADDING => {
            let end = out.len() + length;
            out.extend_from_slice(padded);
            out.truncate(end);
        }
        _ => out.extend_from_slice(&text[..length]),
    }
}

/// The digits of each number below 1000, with their count in the last byte.
static SHORT_DECIMALS: [[u8; 4]; 1000] = {
    let (mut table, mut number) = ([[0; 4]; 1000], 0);
    while number < table.len() {
        let mut digits = if number < 10 { [0; 4] } else { table[number / 10] };
        let count = digits[3];
        (digits[count as usize], digits[3]) = (b'0' + (number % 10) as u8, count + 1);
        table[number] = digits;
        number += 1;
    }
    table
};

/// Appends `number` in decimal.
#[inline]
pub(super) fn append_decimal(out: &mut Vec<u8>, number: u32) {
    let Some(digits) = SHORT_DECIMALS.get(number as usize) else {
        return append_long_decimal(out, number);
    };
    let end = out.len() + usize::from(digits[3]);
    out.extend_from_slice(digits);
    out.truncate(end);
}

/// Needs no loop if `number` has at most eight digits.
fn append_long_decimal(out: &mut Vec<u8>, number: u32) {
    if number >= 100_000_000 {
        return out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
    }
    // Each step splits every lane of the word in two, dividing all lanes with one multiplication.
    let fours = u64::from(number / 10_000) | u64::from(number % 10_000) << 32;
    let hundreds = (fours * 10_486) >> 20 & 0x0000_007F_0000_007F;
    let twos = hundreds | (fours - 100 * hundreds) << 16;
    let tens = (twos * 103) >> 10 & 0x000F_000F_000F_000F;
    let digits = tens | (twos - 10 * tens) << 8;
    let zeros = (digits | 1 << 56).trailing_zeros() as usize / 8;
    let end = out.len() + 8 - zeros;
    out.extend_from_slice(&((digits | u64::from_ne_bytes([b'0'; 8])) >> (8 * zeros)).to_le_bytes());
    out.truncate(end);
}

#[cfg(test)]
mod tests {
    #[test]
    fn decimals_are_those_of_the_standard_library() {
        let edges = (0..10).flat_map(|power| [10_u32.pow(power) - 1, 10_u32.pow(power)]);
        for number in (0..10_000).flat_map(|low| [low, low * 10_001]).chain(edges) {
            let mut out = Vec::new();
            super::append_decimal(&mut out, number);
            assert_eq!(out, number.to_string().as_bytes());
        }
    }
}
