//! Float constants in a format that is known only at run time.

use std::cmp::Ordering;

use pebble_ir::{Attr, AttrKind, Context, FloatFormat, Int, Type};
use rustc_apfloat::ieee::{self, IeeeFloat, Quad, Semantics};
use rustc_apfloat::{Float, FloatConvert, Round, Status};

macro_rules! ieee_like {
    ($($name:ident: $bits:literal bits, $exponent:literal in the exponent;)*) => {$(
        struct $name;

        impl Semantics for $name {
            const BITS: usize = $bits;
            const EXP_BITS: usize = $exponent;
        }
    )*};
}

ieee_like! {
    Tf32: 19 bits, 8 in the exponent;
    F8E4M3: 8 bits, 4 in the exponent;
    F8E3M4: 8 bits, 3 in the exponent;
}

/// Evaluates `$body` with `$F` as the Rust type for `$format`. Returns `None` for the small formats
/// that lack a negative zero or a NaN. Arithmetic in those formats is done in [`Quad`], on finite
/// numbers only.
macro_rules! in_format {
    ($format:expr, $F:ident => $body:expr) => {
        in_format!(@ $format, $F, $body,
            F16 ieee::Half, BF16 ieee::BFloat, F32 ieee::Single, F64 ieee::Double,
            F80 ieee::X87DoubleExtended, F128 Quad, TF32 IeeeFloat<Tf32>,
            F8E5M2 ieee::Float8E5M2, F8E4M3FN ieee::Float8E4M3FN,
            F8E4M3 IeeeFloat<F8E4M3>, F8E3M4 IeeeFloat<F8E3M4>)
    };
    (@ $format:expr, $F:ident, $body:expr, $($case:ident $ty:ty),*) => {
        match $format {
            $(FloatFormat::$case => {
                type $F = $ty;
                Some($body)
            })*
            _ => None,
        }
    };
}

/// An operation on two floats.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operation {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Maximum,
    Minimum,
    MaxNum,
    MinNum,
}

impl Operation {
    fn apply<F: Float>(self, a: F, b: F) -> F {
        match self {
            Operation::Add => (a + b).value,
            Operation::Sub => (a - b).value,
            Operation::Mul => (a * b).value,
            Operation::Div => (a / b).value,
            Operation::Rem => a.c_fmod(b).value,
            Operation::MaxNum | Operation::MinNum if a.is_nan() => b,
            Operation::MaxNum | Operation::MinNum if b.is_nan() => a,
            Operation::Maximum | Operation::MaxNum => a.maximum(b),
            Operation::Minimum | Operation::MinNum => a.minimum(b),
        }
    }
}

/// A float constant.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Number {
    format: FloatFormat,
    bits: u128,
    /// The same number in a format that can represent the values of all other formats.
    exact: Quad,
}

impl Number {
    /// The value of a scalar float attribute.
    pub(crate) fn of(context: &Context, attr: Attr) -> Option<Number> {
        let AttrKind::Float(ty, bits) = *context.attr_kind(attr) else { return None };
        Number::new(context.float_format(ty)?, bits)
    }

    fn new(format: FloatFormat, bits: u128) -> Option<Number> {
        let exact = in_format!(format, F => F::from_bits(bits).convert(&mut false).value);
        Some(Number {
            format,
            bits,
            exact: exact.or_else(|| format.narrow_value(bits).map(widen))?,
        })
    }

    /// Returns the float nearest to `value`, or `None` if the format has no numbers of that kind
    /// (infinities, for example).
    fn nearest(value: Quad, format: FloatFormat) -> Option<Number> {
        let converted = in_format!(format, F => {
            FloatConvert::<F>::convert(value, &mut false).value.to_bits()
        });
        if let Some(bits) = converted {
            return Number::new(format, bits);
        }
        let double: ieee::Double = value.convert(&mut false).value;
        let double = f64::from_bits(double.to_bits() as u64);
        let is_held = double.is_finite() && (format != FloatFormat::F8E8M0FNU || double > 0.0);
        Number::new(format, format.nearest(double)).filter(|_| is_held)
    }

    /// The float nearest to an integer whose magnitude fits in 128 bits.
    pub(super) fn from_int(value: &Int, is_signed: bool, format: FloatFormat) -> Option<Number> {
        let is_negative = is_signed && value.is_negative();
        let magnitude = if is_negative { value.neg() } else { value.clone() }.to_u128()?;
        let number = match in_format!(format, F => F::from_u128(magnitude).value.to_bits()) {
            Some(bits) => Number::new(format, bits)?,
            None => Number::nearest(Quad::from_u128(magnitude).value, format)?,
        };
        if is_negative { number.negated() } else { Some(number) }
    }

    pub(crate) fn intern(self, context: &Context) -> Attr {
        context.float_attr(Type::float(self.format), self.bits)
    }

    pub(crate) fn is_nan(self) -> bool {
        self.exact.is_nan()
    }

    pub(crate) fn is_infinite(self) -> bool {
        self.exact.is_infinite()
    }

    /// Whether the number is normal in its own format.
    pub(crate) fn is_normal(self) -> Option<bool> {
        in_format!(self.format, F => F::from_bits(self.bits).is_normal())
    }

    /// Whether the sign bit is set. This includes -0 and negative NaNs.
    pub(crate) fn is_negative(self) -> bool {
        self.exact.is_negative()
    }

    /// Rounds to a whole number in the same format.
    pub(crate) fn rounded(self, mode: Round) -> Option<Number> {
        Number::nearest(self.exact.round_to_integral(mode).value, self.format)
    }

    /// Whether the number equals `value`. Here -0 and +0 differ.
    pub(super) fn is_exactly(self, value: f64) -> bool {
        self.exact.bitwise_eq(widen(value))
    }

    pub(crate) fn negated(self) -> Option<Number> {
        match in_format!(self.format, F => (-F::from_bits(self.bits)).to_bits()) {
            Some(bits) => Number::new(self.format, bits),
            None => Number::nearest(-self.exact, self.format),
        }
    }

    pub(super) fn apply(self, operation: Operation, other: Number) -> Option<Number> {
        let computed = in_format!(self.format, F => {
            operation.apply(F::from_bits(self.bits), F::from_bits(other.bits)).to_bits()
        });
        match computed {
            Some(bits) => Number::new(self.format, bits),
            None => Number::nearest(operation.apply(self.exact, other.exact), self.format),
        }
    }

    /// Converts to `format`, if no information is lost. A signaling NaN never converts.
    pub(super) fn exactly_in(self, format: FloatFormat) -> Option<Number> {
        let is_signaling = in_format!(self.format, F => F::from_bits(self.bits).is_signaling());
        let is_same = |converted: &Number| converted.exact.bitwise_eq(self.exact);
        Number::nearest(self.exact, format).filter(is_same).filter(|_| is_signaling != Some(true))
    }

    /// Rounds toward zero to an integer, if the result fits both in `width` bits and in 128 bits.
    pub(super) fn to_int(self, width: u32, is_signed: bool) -> Option<Int> {
        let magnitude = self.exact.abs().to_u128_r(128, Round::TowardZero, &mut false);
        let is_negative = self.exact.is_negative() && magnitude.value != 0;
        let mut value = Int::from_u128(width.max(128) + 1, magnitude.value);
        if is_negative {
            value = value.neg();
        }
        let resize = if is_signed { Int::resize_signed } else { Int::resize_unsigned };
        let narrow = resize(&value, width);
        let fits = !magnitude.status.contains(Status::INVALID_OP)
            && resize(&narrow, value.width()) == value;
        fits.then_some(narrow)
    }
}

impl PartialEq for Number {
    fn eq(&self, other: &Number) -> bool {
        self.exact == other.exact
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Number) -> Option<Ordering> {
        self.exact.partial_cmp(&other.exact)
    }
}

fn widen(value: f64) -> Quad {
    ieee::Double::from_bits(value.to_bits().into()).convert(&mut false).value
}

/// Whether `wide` can represent every number of `narrow`.
pub(super) fn fits(narrow: FloatFormat, wide: FloatFormat) -> bool {
    let reach = |format| in_format!(format, F => (F::PRECISION, F::MIN_EXP, F::MAX_EXP));
    match (reach(narrow), reach(wide)) {
        (Some(narrow), Some(wide)) => {
            narrow.0 <= wide.0 && narrow.1 >= wide.1 && narrow.2 <= wide.2
        }
        (Some(_), None) => false,
        (None, _) => {
            let mut numbers = (0..1 << narrow.width()).filter_map(|bits| Number::new(narrow, bits));
            numbers.all(|number| number.exactly_in(wide).is_some())
        }
    }
}
