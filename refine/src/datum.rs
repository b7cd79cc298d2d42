//! The scalar arguments and results of a run, and how they are parsed and printed.

use std::fmt;

use num_bigint::{BigInt, BigUint};
use num_traits::Num;
use pebble_ir::Int;
use pebble_ir::meaning::{Form, Precision, Shape, Sort};

use crate::scalar::float;

/// One scalar value. A vector or struct is a sequence of scalars.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Datum {
    /// Poison, of any sort.
    Poison,
    /// An integer. It is displayed as signed, except for `i1`, which is displayed as 0 or 1.
    Int(Int),
    /// A float, stored as its bits. A NaN with a non-default payload is displayed with its bits, as
    /// in `nan:0x7e01`.
    Float(Precision, u64),
    /// A pointer: the object that it points into, and the offset in bytes.
    Pointer(Base, u64),
}

/// The object that a pointer points into, identified in a way that is comparable between two
/// programs.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Base {
    /// No object.
    Null,
    /// A buffer that the caller provides, by its number. Unless a counterexample says otherwise, it
    /// holds 4096 arbitrary, fixed bytes.
    Buffer(usize),
    /// A function or a global.
    Symbol(Box<str>),
    /// Constant memory with these bytes, whose address does not matter.
    Constant(Box<[u8]>),
    /// A constant that other modules cannot reference: its name, alignment and bytes.
    Private(Box<str>, u64, Box<[u8]>),
    /// Memory that the function allocated.
    Local,
    /// Memory that the function allocated and that has escaped, numbered in order of escape.
    Escaped(usize),
}

impl Datum {
    /// Creates the scalar of `sort` with these bits. A pointer gets the base `Null`.
    pub fn from_bits(sort: Sort, bits: Int) -> Datum {
        let word = || bits.to_u64().unwrap_or(0);
        match sort {
            Sort::Bits(_) => Datum::Int(bits),
            Sort::Float(format) => Datum::Float(format, word()),
            Sort::Pointer => Datum::Pointer(Base::Null, word()),
        }
    }

    pub(crate) fn from_word(sort: Sort, word: u64) -> Datum {
        Datum::from_bits(sort, Int::from_u64(sort.width(), word))
    }

    /// The bits of an integer or float.
    pub fn bits(&self) -> Option<Int> {
        match self {
            Datum::Int(bits) => Some(bits.clone()),
            Datum::Float(format, bits) => Some(Int::from_u64(format.width(), *bits)),
            Datum::Poison | Datum::Pointer(..) => None,
        }
    }

    /// Whether this is a value of `sort`, or poison.
    pub(crate) fn fits(&self, sort: Sort) -> bool {
        match self {
            Datum::Poison => true,
            Datum::Int(bits) => sort == Sort::Bits(bits.width()),
            Datum::Float(format, _) => sort == Sort::Float(*format),
            Datum::Pointer(..) => sort == Sort::Pointer,
        }
    }

    /// Whether `other` refines this value.
    pub(crate) fn allows(&self, other: &Datum) -> bool {
        match (self, other) {
            // Reading past the source's bytes is undefined behavior, so the target may have more.
            (
                Datum::Pointer(Base::Constant(ours), at),
                Datum::Pointer(Base::Constant(theirs), to),
            ) => at == to && theirs.starts_with(ours),
            _ => *self == Datum::Poison || self == other,
        }
    }

    /// Returns the edge values of `sort`, at which operations tend to go wrong. Zero comes first,
    /// and poison is not included.
    pub fn edges(sort: Sort) -> Vec<Datum> {
        let all = match sort {
            Sort::Bits(width) => integer_edges(width),
            Sort::Float(format) => float_edges(format),
            Sort::Pointer => vec![Datum::Pointer(Base::Null, 0)],
        };
        all.into_iter().collect::<indexmap::IndexSet<_>>().into_iter().collect()
    }

    /// Reads what [`Display`](fmt::Display) writes, and also unsigned and hexadecimal numbers.
    pub(crate) fn parse(text: &str, sort: Sort) -> Option<Datum> {
        match (text, sort) {
            ("poison", _) => Some(Datum::Poison),
            ("true" | "false", Sort::BOOL) => Some(Datum::Int(Int::from_bool(text == "true"))),
            (_, Sort::Pointer) => {
                let (base, offset) = text.split_once('+').unwrap_or((text, "0"));
                let base = match base {
                    "null" => Base::Null,
                    _ => Base::Buffer(base.strip_prefix("buffer")?.parse().ok()?),
                };
                Some(Datum::Pointer(base, offset.parse().ok()?))
            }
            ("-nan", Sort::Float(format)) => {
                Some(Datum::Float(format, format.nan() | format.sign()))
            }
            (_, Sort::Float(_)) if let Some(bits) = text.strip_prefix("nan:") => {
                Datum::parse(bits, sort)
            }
            (_, Sort::Float(format)) if !text.starts_with("0x") => {
                let value = match format {
                    Precision::F32 => text.parse::<f32>().ok()?.into(),
                    _ => text.parse().ok()?,
                };
                Some(Datum::Float(format, float::round(format, value)))
            }
            _ => Some(Datum::from_bits(sort, parse_integer(text, sort.width())?)),
        }
    }
}

fn parse_integer(text: &str, width: u32) -> Option<Int> {
    let (sign, text) = text.strip_prefix('-').map_or((1, text), |rest| (-1, rest));
    let (digits, radix) = text.strip_prefix("0x").map_or((text, 10), |digits| (digits, 16));
    let value: BigInt = BigInt::from(BigUint::from_str_radix(digits, radix).ok()?) * sign;
    let bits = Int::from_signed(width, &value);
    (bits.signed() == value || BigInt::from(bits.unsigned()) == value).then_some(bits)
}

fn integer_edges(width: u32) -> Vec<Datum> {
    let small = |value| Int::from_i64(width, value);
    let (bits, half) = (i64::from(width), small(1).shl(width / 2));
    let (min, max) = (Int::signed_min(width), Int::signed_max(width));
    let near = [min.add(&small(1)), max.sub(&small(1)), half.sub(&small(1)), half.neg()];
    let small = [0, 1, -1, 2, -2, 3, bits - 1, bits].map(small);
    small.into_iter().chain([min, max, half]).chain(near).map(Datum::Int).collect()
}

fn float_edges(format: Precision) -> Vec<Datum> {
    let (one, least_normal) = (format.power_of_two(0), 1 << format.fraction_bits());
    let limits = [1, least_normal - 1, least_normal, format.infinity() - 1, format.infinity()];
    let plain = [0.5, 2.0, 3.0, 0.1, 128.0].map(|value| float::round(format, value));
    let positive = [0, one, one + 1].into_iter().chain(plain).chain(limits);
    // Besides the preferred NaN, a signaling one with a payload and the other sign.
    let nans = [format.nan(), format.sign() | format.infinity() | format.quiet() >> 1 | 1];
    let all = positive.flat_map(|bits| [bits, bits | format.sign()]).chain(nans);
    all.map(|bits| Datum::Float(format, bits)).collect()
}

impl fmt::Display for Datum {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Datum::Poison => out.write_str("poison"),
            Datum::Int(ref bits) if bits.width() == 1 => write!(out, "{}", u8::from(bits.bit(0))),
            Datum::Int(ref bits) => write!(out, "{bits}"),
            Datum::Float(format, bits) if bits == format.nan() => out.write_str("nan"),
            Datum::Float(format, bits) if bits == format.nan() | format.sign() => {
                out.write_str("-nan")
            }
            Datum::Float(format, bits) if format.is_nan(bits) => write!(out, "nan:{bits:#x}"),
            Datum::Float(Precision::F64, bits) => write!(out, "{:?}", f64::from_bits(bits)),
            Datum::Float(format, bits) => write!(out, "{:?}", float::value(format, bits) as f32),
            Datum::Pointer(ref base, 0) => write!(out, "{base}"),
            Datum::Pointer(ref base, offset) => write!(out, "{base}+{offset}"),
        }
    }
}

impl fmt::Display for Base {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Base::Null => out.write_str("null"),
            Base::Buffer(number) => write!(out, "buffer{number}"),
            Base::Symbol(name) | Base::Private(name, ..) => write!(out, "@{}", name.escape_debug()),
            Base::Constant(bytes) => write!(out, "\"{}\"", bytes.escape_ascii()),
            Base::Local => out.write_str("local"),
            Base::Escaped(number) => write!(out, "local{number}"),
        }
    }
}

/// Groups `scalars` into values of these shapes, and formats each value. Aggregates get brackets.
pub(crate) fn show_values<'a>(
    shapes: impl IntoIterator<Item = &'a Shape>,
    scalars: &[Datum],
) -> Vec<String> {
    let mut rest = scalars.iter();
    let show = |shape: &Shape| {
        let own = comma_list(rest.by_ref().take(shape.scalar_count() as usize));
        if matches!(shape.form(), Form::Scalar(_)) { own } else { format!("[{own}]") }
    };
    shapes.into_iter().map(show).collect()
}

pub(crate) fn comma_list(items: impl IntoIterator<Item = impl fmt::Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edge_values_read_back_from_their_text() {
        let floats = [Precision::F16, Precision::BF16, Precision::F32, Precision::F64];
        let integers = [1, 2, 8, 64, 65, 200].map(Sort::Bits);
        for sort in integers.into_iter().chain(floats.map(Sort::Float)).chain([Sort::Pointer]) {
            for edge in Datum::edges(sort) {
                assert_eq!(Datum::parse(&edge.to_string(), sort), Some(edge));
            }
        }
    }

    #[test]
    fn an_integer_must_fit_as_signed_or_unsigned() {
        let read = |text| Datum::parse(text, Sort::Bits(8)).map(|datum| datum.to_string());
        assert_eq!(read("255").as_deref(), Some("-1"));
        assert_eq!(read("0x80").as_deref(), Some("-128"));
        assert_eq!(read("-0x10").as_deref(), Some("-16"));
        for wrong in ["256", "-129", "1.5", "", "0x-5", "--5"] {
            assert_eq!(read(wrong), None, "{wrong}");
        }
    }
}
