//! The conversion specifiers of C's `printf`, which MLIR's runner uses to print numbers.

use std::fmt;

use pebble_ir::meaning::{Core, Output, Stream, Term};

/// A conversion such as `%-8.3e`, without its length modifier.
///
/// ```
/// use pebble_dialects::vector::Specifier;
///
/// let show = |text: &str, bits| Specifier::parse(text.as_bytes()).unwrap().show(bits);
/// assert_eq!(show("%+06d", 42), b"+00042");
/// assert_eq!(show("%#x", 255), b"0xff");
/// assert_eq!(show("%g", 1e-5_f64.to_bits()), b"1e-05");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Specifier {
    /// Any of `-+ #0`.
    pub flags: String,
    /// The minimum field width, in bytes.
    pub width: usize,
    /// The precision: the number after the `.`.
    pub precision: Option<usize>,
    /// One of `diuoxXcspfFeEgG`.
    pub letter: char,
}

impl Specifier {
    /// The largest supported width or precision. C guarantees that one conversion can produce this
    /// many characters.
    pub const LONGEST: usize = 4095;

    /// The conversion `letter` without flags, width or precision.
    pub fn plain(letter: char) -> Specifier {
        Specifier { flags: String::new(), width: 0, precision: None, letter }
    }

    /// Parses `text`, which must be exactly one conversion, starting with `%`.
    pub fn parse(text: &[u8]) -> Option<Specifier> {
        let (&letter, middle) = text.strip_prefix(b"%")?.split_last()?;
        let middle = str::from_utf8(middle).ok()?;
        let numbers = middle.trim_start_matches(['-', '+', ' ', '#', '0']);
        let number = |digits: &str| {
            let digits = format!("0{digits}");
            digits.parse().ok().filter(|&number| number <= Self::LONGEST)
        };
        let (width, precision) = match numbers.split_once('.') {
            Some((width, precision)) => (number(width)?, Some(number(precision)?)),
            None => (number(numbers)?, None),
        };
        let flags = middle[..middle.len() - numbers.len()].to_owned();
        let specifier = Specifier { flags, width, precision, letter: letter.into() };
        b"diuoxXcspfFeEgG".contains(&letter).then_some(specifier)
    }

    /// Writes an `i64` or an `f64` in this format, as part of a meaning.
    pub fn write<'m>(&self, m: &Core<'m>, stream: Stream, value: Term<'m>) {
        let show =
            |text: &[u8], bits| Specifier::parse(text).map_or(Vec::new(), |it| it.show(bits));
        m.write(stream, Output::Formatted(show, self.to_string().as_bytes(), value));
    }

    /// Formats the `i64` or `f64` with the given bits. Where C leaves the output unspecified, it
    /// follows glibc.
    pub fn show(&self, bits: u64) -> Vec<u8> {
        let (prefix, body, takes_zeros) = match self.letter.to_ascii_lowercase() {
            'c' | 's' => return self.padded(&[bits as u8]),
            'p' if bits == 0 => return self.padded(b"(nil)"),
            'f' | 'e' | 'g' => {
                let value = f64::from_bits(bits);
                (self.sign(value.is_sign_negative()), self.float(value.abs()), value.is_finite())
            }
            _ => {
                let (prefix, digits) = self.integer(bits);
                (prefix, digits, self.precision.is_none())
            }
        };
        let fills = takes_zeros && self.has('0') && !self.has('-');
        let width = if fills { self.width.saturating_sub(prefix.len()) } else { 0 };
        let text = format!("{prefix}{body:0>width$}");
        let text = if self.letter.is_ascii_uppercase() { text.to_ascii_uppercase() } else { text };
        self.padded(text.as_bytes())
    }

    /// Whether the conversion has `flag`.
    pub fn has(&self, flag: char) -> bool {
        self.flags.contains(flag)
    }

    fn padded(&self, text: &[u8]) -> Vec<u8> {
        let spaces = &vec![b' '; self.width.saturating_sub(text.len())][..];
        if self.has('-') { [text, spaces] } else { [spaces, text] }.concat()
    }

    fn sign(&self, is_negative: bool) -> &'static str {
        let signs = [(is_negative, "-"), (self.has('+'), "+"), (self.has(' '), " ")];
        signs.into_iter().find(|sign| sign.0).map_or("", |sign| sign.1)
    }

    /// Returns the prefix (a sign or `0x`) and the digits.
    fn integer(&self, bits: u64) -> (&'static str, String) {
        let (prefix, digits) = match self.letter {
            'd' | 'i' => (self.sign((bits as i64) < 0), (bits as i64).unsigned_abs().to_string()),
            'u' => ("", bits.to_string()),
            'o' => ("", format!("{bits:o}")),
            _ if bits != 0 && (self.has('#') || self.letter == 'p') => ("0x", format!("{bits:x}")),
            _ => ("", format!("{bits:x}")),
        };
        let digits = digits.trim_start_matches('0');
        let leads_with_zero = self.letter == 'o' && self.has('#');
        let least = self.precision.unwrap_or(1).max(digits.len() + usize::from(leads_with_zero));
        (prefix, format!("{digits:0>least$}"))
    }

    fn float(&self, magnitude: f64) -> String {
        if !magnitude.is_finite() {
            return if magnitude.is_nan() { "nan" } else { "inf" }.to_owned();
        }
        let fixed = |decimals: usize| (format!("{magnitude:.decimals$}"), None);
        let scientific = |decimals: usize| {
            let text = format!("{magnitude:.decimals$e}");
            let (digits, exponent) = text.split_once('e').unwrap_or_default();
            (digits.to_owned(), exponent.parse::<i64>().ok())
        };
        let (style, precision) = (self.letter.to_ascii_lowercase(), self.precision.unwrap_or(6));
        let (mut digits, exponent) = match style {
            'f' => fixed(precision),
            'e' => scientific(precision),
            _ => {
                let decimals = precision.saturating_sub(1);
                match scientific(decimals) {
                    (_, Some(power)) if (-4..=decimals as i64).contains(&power) => {
                        fixed((decimals as i64 - power) as usize)
                    }
                    far => far,
                }
            }
        };
        match (digits.contains('.'), self.has('#')) {
            (false, true) => digits.push('.'),
            (true, false) if style == 'g' => {
                digits.truncate(digits.trim_end_matches('0').trim_end_matches('.').len())
            }
            _ => {}
        }
        digits + &exponent.map_or(String::new(), |power| format!("e{power:+03}"))
    }
}

impl fmt::Display for Specifier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = if self.width > 0 { self.width.to_string() } else { String::new() };
        let precision = self.precision.map_or(String::new(), |digits| format!(".{digits}"));
        write!(f, "%{}{width}{precision}{}", self.flags, self.letter)
    }
}
