//! Sine and its kin: the functions whose last digits differ between mathematics libraries.

use super::Precision;

/// A row is a function's name in C, its operands, and how to compute it for `f64` and for `f32`.
/// Without the last, the `f64` result is rounded. Each row takes a way that is close to glibc.
macro_rules! functions {
    ($($case:ident $name:literal ($a:ident $(, $b:ident)?) $double:expr $(, $single:expr)?;)*) => {
        /// A function that no standard defines to the last bit. A check assumes only that it gives
        /// equal results on equal operands. An interpreter takes those of the `libm` crate.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum MathFunction {
            $(#[doc = concat!("`", $name, "`.")] $case,)*
        }

        impl MathFunction {
            /// Its name in C, for `double`.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$case => $name,)*
                }
            }

            fn on_doubles(self, a: f64, b: f64) -> f64 {
                match self {
                    $(Self::$case => {
                        let ($a, $($b,)? ..) = (a, b);
                        $double
                    })*
                }
            }

            #[allow(unused_variables, reason = "some rows have no expression for `f32`")]
            fn on_singles(self, a: f32, b: f32) -> f32 {
                let own = match self {
                    $(Self::$case => {
                        let ($a, $($b,)? ..) = (a, b);
                        None $(.or(Some($single)))?
                    })*
                };
                own.unwrap_or_else(|| self.on_doubles(a.into(), b.into()) as f32)
            }
        }
    };
}

functions! {
    Acos "acos" (x) libm::acos(x);
    Acosh "acosh" (x) libm::acosh(x), libm::acoshf(x);
    Asin "asin" (x) libm::asin(x);
    Asinh "asinh" (x) libm::asinh(x), libm::asinhf(x);
    Atan "atan" (x) libm::atan(x), libm::atanf(x);
    Atan2 "atan2" (y, x) libm::atan2(y, x), libm::atan2f(y, x);
    Atanh "atanh" (x) libm::atanh(x), libm::atanhf(x);
    Cbrt "cbrt" (x) libm::cbrt(x);
    Cos "cos" (x) libm::cos(x);
    Cosh "cosh" (x) libm::cosh(x), libm::coshf(x);
    Erf "erf" (x) libm::erf(x);
    Erfc "erfc" (x) libm::erfc(x);
    Exp "exp" (x) libm::exp(x);
    Exp10 "exp10" (x) libm::exp10(x);
    Exp2 "exp2" (x) libm::exp2(x);
    Expm1 "expm1" (x) libm::expm1(x), libm::expm1f(x);
    Hypot "hypot" (x, y) libm::hypot(x, y);
    Log "log" (x) libm::log(x);
    Log10 "log10" (x) libm::log10(x);
    Log1p "log1p" (x) libm::log1p(x), libm::log1pf(x);
    Log2 "log2" (x) libm::log2(x);
    Pow "pow" (x, y) libm::pow(x, y);
    Rsqrt "rsqrt" (x) 1.0 / x.sqrt();
    Sin "sin" (x) libm::sin(x);
    Sinh "sinh" (x) libm::sinh(x), libm::sinhf(x);
    Tan "tan" (x) libm::tan(x);
    Tanh "tanh" (x) libm::tanh(x);
    Tgamma "tgamma" (x) libm::tgamma(x);
}

impl MathFunction {
    /// The bits of the interpreter's result, on floats given by their bits. Any NaN is the preferred
    /// one, and a function of one operand ignores `b`. Only `f32` and `f64` have a result.
    pub fn evaluate(self, format: Precision, a: u64, b: u64) -> Option<u64> {
        let [x, y] = [a, b].map(|bits| f32::from_bits(bits as u32));
        let bits = match format {
            Precision::F32 => self.on_singles(x, y).to_bits().into(),
            Precision::F64 => self.on_doubles(f64::from_bits(a), f64::from_bits(b)).to_bits(),
            Precision::F16 | Precision::BF16 => return None,
        };
        Some(format.canonical(bits))
    }

    /// Whether the NaN that it gives outside its domain is negative, with glibc on x86-64. Either sign
    /// is allowed, but this one makes a program print the same in an interpreter.
    pub fn has_negative_nan(self) -> bool {
        !matches!(self, Self::Acos | Self::Asin | Self::Log10 | Self::Tgamma)
    }
}
