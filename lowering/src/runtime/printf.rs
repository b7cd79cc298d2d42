//! The meaning of `printf`.

use pebble_dialects::vector::Specifier;
use pebble_ir::meaning::{Core, Output, Precision, Sort, Stream, Term};

/// Each length modifier, longest first, with the width in bits of the integer that it selects.
const LENGTHS: [(&str, u32); 8] =
    [("hh", 8), ("ll", 64), ("h", 16), ("l", 64), ("j", 64), ("z", 64), ("t", 64), ("", 32)];

/// Prints the format string in argument `index`, using the arguments after it. The format must be a
/// constant, and so must each width or precision given as `*`.
pub(super) fn write(m: &Core<'_>, stream: Stream, index: usize) {
    let Some(format) = m.known_c_string(m.operand(index).defined()) else {
        return m.require(false, "its format is not a constant string");
    };
    let (mut rest, mut arguments) = (&format[..], index + 1..);
    let mut next = || m.operand(arguments.next().unwrap_or_default()).defined();
    while !rest.is_empty() {
        let literal = rest.iter().take_while(|&&byte| byte != b'%').count();
        if literal > 0 || rest.starts_with(b"%%") {
            m.write(stream, Output::Bytes(&rest[..literal.max(1)]));
            rest = &rest[if literal > 0 { literal } else { 2 }..];
            continue;
        }
        match take_conversion(&mut rest, &mut next) {
            Ok((specifier, bits)) => convert(m, stream, &specifier, bits, next()),
            Err(why) => return m.require(false, why),
        }
    }
}

/// Consumes the conversion specifier at the start of `rest`. Returns it with the width in bits that
/// its length modifier selects.
fn take_conversion<'m>(
    rest: &mut &[u8],
    next: &mut impl FnMut() -> Term<'m>,
) -> Result<(Specifier, u32), &'static str> {
    const UNKNOWN: &str = "its format has a conversion other than %d, %i, %u, %o, %x, %c, %s, %p, \
                           %f, %e and %g, or a width or precision over 4095";
    let count = rest[1..].iter().take_while(|it| b"-+ #.*0123456789".contains(it)).count();
    let (numbers, tail) = rest.split_at(1 + count);
    let mut text = Vec::new();
    for &byte in numbers {
        if byte != b'*' {
            text.push(byte);
            continue;
        }
        let given =
            next().trunc(32).known().ok_or("a width or precision is not a constant")? as i32;
        // A negative precision counts as none, and a negative width as the flag `-`.
        if given >= 0 || text.pop_if(|last| *last == b'.').is_none() {
            text.extend(given.to_string().bytes().filter(|_| given != 0));
        }
    }
    let is_there = |length: &(&str, u32)| tail.starts_with(length.0.as_bytes());
    let (length, bits) = LENGTHS.into_iter().find(is_there).ok_or(UNKNOWN)?;
    let (&letter, after) = tail[length.len()..].split_first().ok_or(UNKNOWN)?;
    text.push(letter);
    *rest = after;
    let takes_length = match letter.to_ascii_lowercase() {
        b'c' | b's' | b'p' => length.is_empty(),
        b'f' | b'e' | b'g' => matches!(length, "" | "l"),
        _ => true,
    };
    Ok((Specifier::parse(&text).filter(|_| takes_length).ok_or(UNKNOWN)?, bits))
}

/// Prints `value`. A conversion without flags, width or precision uses the same `Output` as the
/// runtime's own functions, so that a solver can see that they agree.
fn convert<'m>(m: &Core<'m>, stream: Stream, specifier: &Specifier, bits: u32, value: Term<'m>) {
    let is_plain = *specifier == Specifier::plain(specifier.letter);
    let output = match specifier.letter {
        'c' if is_plain => Output::Byte(value),
        's' if is_plain => Output::CString(value),
        'd' | 'i' if is_plain => Output::Decimal(value.trunc(bits)),
        'u' if is_plain && bits < 64 => Output::Decimal(value.trunc(bits).zext(64)),
        'f' if is_plain => {
            m.inexact_if(value.is_nan(), "printf shows the sign of a NaN");
            m.when(value.is_nan() & value.to_bits().slt(0), || {
                m.write(stream, Output::Bytes(b"-"))
            });
            Output::Float(value)
        }
        's' => return write_string(m, stream, specifier, value),
        'p' => return specifier.write(m, stream, value.to_address()),
        'd' | 'i' => return specifier.write(m, stream, value.trunc(bits).sext(64)),
        'c' | 'u' | 'o' | 'x' | 'X' => {
            return specifier.write(m, stream, value.trunc(bits).zext(64));
        }
        _ => {
            m.require(
                value.sort() == Sort::Float(Precision::F64),
                "it prints a float that is not an f64",
            );
            return specifier.write(m, stream, value);
        }
    };
    m.write(stream, output);
}

fn write_string<'m>(m: &Core<'m>, stream: Stream, specifier: &Specifier, string: Term<'m>) {
    let most = specifier.precision.map_or(-1, |bytes| bytes as i64);
    let length = match m.known_c_string(string) {
        Some(known) => m.int(64, known.len().min(most as usize) as i64),
        None => super::strings::string_length(m, string, m.int(64, most)),
    };
    let width = length.like(specifier.width as i64);
    let missing = length.ult(width).select(width - length, 0);
    let spaces = Output::Memory(m.c_string(&vec![b' '; specifier.width]), missing);
    let text = Output::Memory(string, length);
    for part in if specifier.has('-') { [text, spaces] } else { [spaces, text] } {
        m.write(stream, part);
    }
}
