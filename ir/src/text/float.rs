//! Converts floats of every format to and from decimal.
//!
//! As in MLIR, a literal is rounded to `f64` first and to its own format second.

use rustc_apfloat::ieee::{Double, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert};

use crate::FloatFormat;

/// The bits of the float of `format` that is nearest to `value`.
pub(super) fn from_f64(format: FloatFormat, value: f64) -> u128 {
    fn convert<F: Float>(value: f64) -> u128
    where
        Double: FloatConvert<F>,
    {
        Double::from_bits(value.to_bits().into()).convert(&mut false).value.to_bits()
    }
    match (Narrow::of(format), format) {
        (Some(narrow), _) => narrow.encode(value).into(),
        (None, FloatFormat::F32) => (value as f32).to_bits().into(),
        (None, FloatFormat::F80) => convert::<X87DoubleExtended>(value),
        (None, FloatFormat::F128) => convert::<Quad>(value),
        (None, _) => value.to_bits().into(),
    }
}

impl FloatFormat {
    /// The bits of the float that is nearest to `value`, rounded as a literal would be.
    pub fn nearest(self, value: f64) -> u128 {
        from_f64(self, value)
    }

    /// Decodes `bits`, if the value is finite and the format is narrower than `f32`.
    pub fn narrow_value(self, bits: u128) -> Option<f64> {
        Narrow::of(self)?.decode(bits as u32)
    }
}

/// The decimal literal that MLIR prints for these bits, or `None` if it prints them in hexadecimal.
pub(super) fn to_decimal(format: FloatFormat, bits: u128) -> Option<String> {
    match (Narrow::of(format), format) {
        (Some(narrow), _) => {
            // Six digits always tell two narrow floats apart.
            let value = narrow.decode(bits as u32)?;
            Some(six_digits(Double::from_bits(value.to_bits().into())))
        }
        (None, FloatFormat::F32) => wide_to_decimal::<Single>(format, bits),
        (None, FloatFormat::F80) => wide_to_decimal::<X87DoubleExtended>(format, bits),
        (None, FloatFormat::F128) => wide_to_decimal::<Quad>(format, bits),
        (None, _) => wide_to_decimal::<Double>(format, bits),
    }
}

fn six_digits(value: impl Float) -> String {
    // In `rustc_apfloat`, zero padding selects scientific notation, and `#` keeps trailing zeros.
    format!("{value:#padding$.6}", padding = 0)
}

fn wide_to_decimal<F: Float>(format: FloatFormat, bits: u128) -> Option<String> {
    let value = Some(F::from_bits(bits)).filter(|value| value.is_finite())?;
    let reads_back = |text: &str| text.parse().is_ok_and(|read| from_f64(format, read) == bits);
    let short = six_digits(value);
    if short.parse::<F>().is_ok_and(|read| read.to_bits() == bits) && reads_back(&short) {
        return Some(short);
    }
    Some(value.to_string()).filter(|long| long.contains('.') && reads_back(long))
}

/// A float format that Rust has no type for, and whose values all fit exactly in an `f64`.
struct Narrow {
    width: u32,
    fraction_bits: u32,
    bias: i32,
    specials: Specials,
}

#[derive(Clone, Copy, PartialEq)]
enum Specials {
    /// The highest exponent is for infinities and NaNs.
    Ieee,
    /// All ones is NaN.
    NanAtTop,
    /// Negative zero is NaN.
    NanAtNegativeZero,
    /// There is no sign and no zero, and all ones is NaN.
    ExponentOnly,
    None,
}

impl Narrow {
    fn of(format: FloatFormat) -> Option<Narrow> {
        let (fraction_bits, bias, specials) = match format {
            FloatFormat::F32 | FloatFormat::F64 | FloatFormat::F80 | FloatFormat::F128 => {
                return None;
            }
            FloatFormat::F16 => (10, 15, Specials::Ieee),
            FloatFormat::BF16 => (7, 127, Specials::Ieee),
            FloatFormat::TF32 => (10, 127, Specials::Ieee),
            FloatFormat::F8E5M2 => (2, 15, Specials::Ieee),
            FloatFormat::F8E4M3 => (3, 7, Specials::Ieee),
            FloatFormat::F8E3M4 => (4, 3, Specials::Ieee),
            FloatFormat::F8E4M3FN => (3, 7, Specials::NanAtTop),
            FloatFormat::F8E5M2FNUZ => (2, 16, Specials::NanAtNegativeZero),
            FloatFormat::F8E4M3FNUZ => (3, 8, Specials::NanAtNegativeZero),
            FloatFormat::F8E4M3B11FNUZ => (3, 11, Specials::NanAtNegativeZero),
            FloatFormat::F8E8M0FNU => (0, 127, Specials::ExponentOnly),
            FloatFormat::F6E2M3FN => (3, 1, Specials::None),
            FloatFormat::F6E3M2FN => (2, 3, Specials::None),
            FloatFormat::F4E2M1FN => (1, 1, Specials::None),
        };
        Some(Narrow { width: format.width(), fraction_bits, bias, specials })
    }

    fn sign_bit(&self) -> u32 {
        if self.specials == Specials::ExponentOnly { 0 } else { 1 << (self.width - 1) }
    }

    /// The bits of the largest finite value.
    fn largest(&self) -> u32 {
        let all_ones = ((1 << self.width) - 1) & !self.sign_bit();
        match self.specials {
            Specials::Ieee => all_ones - (1 << self.fraction_bits),
            Specials::NanAtTop | Specials::ExponentOnly => all_ones - 1,
            Specials::NanAtNegativeZero | Specials::None => all_ones,
        }
    }

    /// The value of `bits` without a sign, as if there were no special values.
    fn magnitude(&self, bits: u32) -> f64 {
        let one = 1 << self.fraction_bits;
        let (exponent, significand) = match (bits / one, bits % one) {
            (0, fraction) if self.specials != Specials::ExponentOnly => (1, fraction),
            (exponent, fraction) => (exponent as i32, one + fraction),
        };
        f64::from(significand) * 2_f64.powi(exponent - self.bias - self.fraction_bits as i32)
    }

    fn decode(&self, bits: u32) -> Option<f64> {
        let unsigned = bits & !self.sign_bit();
        let is_nan = self.specials == Specials::NanAtNegativeZero && bits == self.sign_bit();
        let sign = if unsigned == bits { 1.0 } else { -1.0 };
        (unsigned <= self.largest() && !is_nan).then(|| sign * self.magnitude(unsigned))
    }

    fn encode(&self, value: f64) -> u32 {
        // Magnitudes grow with their bit patterns, so binary search for the pattern that `value`
        // rounds to.
        let (mut low, mut high) = (0, self.largest() + 1);
        while low < high {
            let bits = low.midpoint(high);
            let halfway = self.magnitude(bits).midpoint(self.magnitude(bits + 1));
            let tie_goes_up = bits % 2 == 1 || self.fraction_bits == 0;
            if value.abs() > halfway || (value.abs() == halfway && tie_goes_up) {
                low = bits + 1;
            } else {
                high = bits;
            }
        }
        let sign = if value.is_sign_negative() { self.sign_bit() } else { 0 };
        match self.specials {
            Specials::NanAtNegativeZero if low == 0 => 0,
            Specials::NanAtNegativeZero if low > self.largest() => self.sign_bit(),
            Specials::None => sign | low.min(self.largest()),
            _ => sign | low,
        }
    }
}
