//! Integer and float literals. A literal is interpreted only once its type has been parsed.

use num_bigint::BigUint;

use super::{Parsed, Parser, Position, SyntaxError};
use crate::text::{float, limits};
use crate::{Attr, AttrKind, FloatFormat, Int, Signedness, Type, TypeKind};

#[derive(Clone, Copy)]
pub(super) struct Number<'a> {
    /// Without sign or `0x`.
    digits: &'a str,
    base: Base,
    is_negative: bool,
    position: Position,
}

#[derive(Clone, Copy, PartialEq)]
enum Base {
    Decimal,
    Hex,
    Float,
}

impl Number<'_> {
    /// The literal's type if none is written.
    pub(super) fn default_type(&self) -> Type {
        if self.base == Base::Float { Type::F64 } else { Type::I64 }
    }

    /// The absolute value, if the literal is an integer of at most `width` bits.
    #[inline]
    fn magnitude(&self, width: u32) -> Option<Int> {
        let radix = if self.base == Base::Hex { 16 } else { 10 };
        if let Ok(small) = u64::from_str_radix(self.digits, radix) {
            return (u64::BITS - small.leading_zeros() <= width)
                .then(|| Int::from_u64(width, small));
        }
        let large = BigUint::parse_bytes(self.digits.as_bytes(), radix)?;
        (large.bits() <= width.into()).then(|| Int::from_unsigned(width, large))
    }
}

impl<'a> Parser<'a> {
    /// Whether a number is next.
    #[inline]
    pub fn at_integer(&self) -> bool {
        self.peek().is_ascii_digit() || (self.at("-") && !self.at("->"))
    }

    /// Parses an integer that fits in an `i64`.
    pub fn integer(&mut self) -> Parsed<i64> {
        let number = self.number()?;
        Ok(self.int_of(number, 64, Signedness::Signed)?.to_i64().unwrap_or_default())
    }

    /// Parses an integer that fits in `width` bits, signed or not.
    pub fn wide_integer(&mut self, width: u32) -> Parsed<Int> {
        let number = self.number()?;
        self.int_of(number, width, Signedness::Signless)
    }

    #[inline]
    pub(super) fn number(&mut self) -> Parsed<Number<'a>> {
        let is_negative = self.eat("-");
        let (position, mut start) = (self.here(), self.offset);
        let is_digit = |byte: u8| byte.is_ascii_digit();
        let (mut base, mut end) = (Base::Decimal, self.scan(start, is_digit));
        match self.text.as_bytes()[start..] {
            _ if end == start => return Err(self.error("expected a number")),
            [b'0', b'x', digit, ..] if digit.is_ascii_hexdigit() => {
                start += 2;
                (base, end) = (Base::Hex, self.scan(start, |byte| byte.is_ascii_hexdigit()));
            }
            _ if self.byte(end) == b'.' => {
                (base, end) = (Base::Float, self.scan(end + 1, is_digit));
                let exponent = end + 1 + usize::from(matches!(self.byte(end + 1), b'+' | b'-'));
                if matches!(self.byte(end), b'e' | b'E') && is_digit(self.byte(exponent)) {
                    end = self.scan(exponent, is_digit);
                }
            }
            _ => {}
        }
        if end - start > limits::NUMBER_LENGTH {
            return Err(self.past_limit(position, "the length of a number", limits::NUMBER_LENGTH));
        }
        self.advance_to(end);
        Ok(Number { digits: &self.text[start..end], base, is_negative, position })
    }

    /// `number` as a constant of the scalar type `ty`.
    #[inline]
    pub(super) fn number_attr(&self, number: Number<'_>, ty: Type) -> Parsed<Attr> {
        Ok(self.context.intern_attr(self.number_kind(number, ty)?))
    }

    #[inline]
    pub(super) fn number_kind(&self, number: Number<'_>, ty: Type) -> Parsed<AttrKind> {
        Ok(match *self.context.type_kind(ty) {
            TypeKind::Integer(width, sign) => {
                AttrKind::Integer(ty, self.int_of(number, width, sign)?)
            }
            TypeKind::Index => AttrKind::Integer(ty, self.int_of(number, 64, Signedness::Signed)?),
            TypeKind::Float(format) => AttrKind::Float(ty, self.float_of(number, format)?),
            _ => {
                let message = format!("a number cannot have the type {}", self.quote_type(ty));
                return Err(self.error_at(number.position, message));
            }
        })
    }

    #[inline]
    fn int_of(&self, number: Number<'_>, width: u32, sign: Signedness) -> Parsed<Int> {
        self.check_constant_width(width, number.position)?;
        let value =
            number.magnitude(width).and_then(|magnitude| match (number.is_negative, sign) {
                (true, Signedness::Unsigned) => None,
                (true, _) => Some(magnitude.neg()).filter(|it| it.is_zero() || it.is_negative()),
                (false, Signedness::Signed) if width > 0 && magnitude.is_negative() => None,
                (false, _) => Some(magnitude),
            });
        value.ok_or_else(|| self.bad_integer(number, sign))
    }

    #[cold]
    fn bad_integer(&self, number: Number<'_>, sign: Signedness) -> SyntaxError {
        let message = match (number.base, sign) {
            (Base::Float, _) => "floating point value not valid for specified type",
            (_, Signedness::Unsigned) if number.is_negative => {
                "negative integer literal not valid for unsigned integer type"
            }
            _ => "integer constant out of range for attribute",
        };
        self.error_at(number.position, message)
    }

    #[inline]
    pub(super) fn check_constant_width(&self, width: u32, position: Position) -> Parsed<()> {
        const WIDEST: usize = limits::CONSTANT_WIDTH as usize;
        match width as usize {
            ..=128 => Ok(()),
            // A literal as short as `-1` fills every byte of a wide constant, so count those bytes.
            wide @ ..=WIDEST => self.count_expansion(wide / 8, position),
            _ => Err(self.past_limit(position, "the width of a constant", WIDEST)),
        }
    }

    fn float_of(&self, number: Number<'_>, format: FloatFormat) -> Parsed<u128> {
        let error = |message| self.error_at(number.position, message);
        match (number.base, number.digits.parse::<f64>()) {
            (Base::Float, Ok(value)) => {
                Ok(float::from_f64(format, if number.is_negative { -value } else { value }))
            }
            (Base::Hex, _) if number.is_negative => {
                Err(error("hexadecimal float literal should not have a leading minus"))
            }
            (Base::Hex, _) => (number.magnitude(format.width()).and_then(|bits| bits.to_u128()))
                .ok_or_else(|| error("hexadecimal float constant out of range for type")),
            _ => Err(error("unexpected decimal integer literal for a floating point value")
                .note("add a trailing dot to make the literal a float")),
        }
    }
}
