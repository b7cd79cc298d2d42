//! Reads integer and float literals.

use pebble_ir::text::limits;
use pebble_ir::{Attr, FloatFormat, Int, Type};

use super::reader::{Read, Reader};

impl Reader<'_> {
    /// Reads an integer or float literal of type `ty`.
    pub fn literal(&mut self, ty: Type) -> Read<Attr> {
        let (cx, word) = (self.cx, self.word());
        if word.len() > limits::NUMBER_LENGTH {
            let why = format!("a number has at most {} characters", limits::NUMBER_LENGTH);
            return Err(self.error(self.peek(), why));
        }
        let attr = match (cx.int_width(ty), cx.float_format(ty)) {
            (Some(width), _) => {
                self.check_width(width)?;
                integer(word, width).map(|value| cx.wide_int_attr(ty, value))
            }
            (_, Some(format)) => float(word, format).map(|bits| cx.float_attr(ty, bits)),
            _ => None,
        };
        let expected = || self.expected(format_args!("a value of type '{}'", cx.show_type(ty)));
        attr.ok_or_else(expected).inspect(|_| _ = self.advance())
    }

    pub fn check_width(&mut self, width: u32) -> Read<()> {
        if width > limits::CONSTANT_WIDTH {
            let why = format!("a constant has at most {} bits", limits::CONSTANT_WIDTH);
            return Err(self.error(self.peek(), why));
        }
        self.expand(if width > 128 { width as usize / 8 } else { 0 })
    }
}

/// Parses an integer literal. As in LLVM, bits that do not fit in `width` are dropped.
fn integer(word: &str, width: u32) -> Option<Int> {
    if let (1, "true" | "false") = (width, word) {
        return Some(Int::from_bool(word == "true"));
    }
    if let Some(digits) = word.strip_prefix("s0x") {
        // Its highest set bit is its sign.
        let value = magnitude(digits, 16, 4 * digits.len() as u32)?;
        let bits = (value.width() - value.leading_zeros()).max(1);
        return Some(value.resize_unsigned(bits).resize_signed(width));
    }
    match (word.strip_prefix("u0x"), word.strip_prefix('-')) {
        (Some(digits), _) => magnitude(digits, 16, width),
        (_, Some(digits)) => Some(magnitude(digits, 10, width)?.neg()),
        _ => magnitude(word, 10, width),
    }
}

fn magnitude(digits: &str, radix: u32, width: u32) -> Option<Int> {
    const AT_ONCE: usize = 15;
    (!digits.is_empty()).then_some(())?;
    digits.as_bytes().chunks(AT_ONCE).try_fold(Int::zero(width), |high, chunk| {
        let (low, scale) = chunk.iter().try_fold((0, 1), |(value, scale), &digit| {
            let (digit, radix) = (char::from(digit).to_digit(radix)?, u64::from(radix));
            Some((value * radix + u64::from(digit), scale * radix))
        })?;
        Some(high.mul(&Int::from_u64(width, scale)).add(&Int::from_u64(width, low)))
    })
}

fn float(word: &str, format: FloatFormat) -> Option<u128> {
    let hexadecimal = |prefix, bits: u32| {
        let value = u128::from_str_radix(word.strip_prefix(prefix)?, 16).ok()?;
        (value.leading_zeros() >= 128 - bits).then_some(value)
    };
    let double = || match hexadecimal("0x", 64) {
        Some(bits) => Some(bits as u64),
        None => word.parse().ok().filter(|_| word.contains('.')).map(f64::to_bits),
    };
    match format {
        FloatFormat::F16 => hexadecimal("0xH", 16).or_else(|| narrow(double()?, 5, 10)),
        FloatFormat::BF16 => hexadecimal("0xR", 16).or_else(|| narrow(double()?, 8, 7)),
        FloatFormat::F32 => narrow(double()?, 8, 23),
        FloatFormat::F80 => hexadecimal("0xK", 80).filter(|_| word.len() == 3 + 20),
        // The low half comes first.
        FloatFormat::F128 => {
            Some(hexadecimal("0xL", 128).filter(|_| word.len() == 3 + 32)?.rotate_left(64))
        }
        _ => double().map(u128::from),
    }
}

/// The bits of the narrower float that equals `double`, if there is one. A NaN keeps its payload.
fn narrow(double: u64, exponent_bits: u32, fraction_bits: u32) -> Option<u128> {
    let (exponent, fraction) = ((double >> 52 & 0x7FF) as i64, double & ((1 << 52) - 1));
    let infinite = (1 << exponent_bits) - 1;
    let (exponent, significand, extra) = match exponent - 1023 + infinite / 2 {
        _ if exponent == 0x7FF => (infinite, fraction, 0),
        _ if exponent == 0 && fraction == 0 => (0, 0, 0),
        own @ ..=0 => (0, fraction | 1 << 52, 1 - own),
        own => (Some(own).filter(|&own| own < infinite)?, fraction, 0),
    };
    let dropped = 52 - fraction_bits + extra as u32;
    let head = (double >> 63) << exponent_bits | exponent as u64;
    (significand.trailing_zeros() >= dropped)
        .then(|| (head << fraction_bits | significand >> dropped).into())
}
