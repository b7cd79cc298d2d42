//! Functions such as sine, whose last digits differ between mathematics libraries.

use super::Precision;

/// Each row has a function's C name, its operands, and expressions for `f64` and `f32`. Without an
/// `f32` expression, the `f64` result is rounded. Rust's own methods call the host's C library, as
/// MLIR's folds and native code do. The rest come from the `libm` crate, which may differ in the
/// last bit.
macro_rules! functions {
    ($($case:ident $name:literal ($a:ident $(, $b:ident)?) $double:expr $(, $single:expr)?;)*) => {
        /// A function that no standard defines to the last bit. A check assumes only that it gives
        /// equal results on equal operands. An interpreter uses the host's implementation.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum MathFunction {
            $(#[doc = concat!("`", $name, "`.")] $case,)*
        }

        impl MathFunction {
            /// Returns the C name of the function for `double`.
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
    Acos "acos" (x) x.acos(), x.acos();
    Acosh "acosh" (x) libm::acosh(x), libm::acoshf(x);
    Asin "asin" (x) x.asin(), x.asin();
    Asinh "asinh" (x) libm::asinh(x), libm::asinhf(x);
    Atan "atan" (x) x.atan(), x.atan();
    Atan2 "atan2" (y, x) y.atan2(x), y.atan2(x);
    Atanh "atanh" (x) libm::atanh(x), libm::atanhf(x);
    Cbrt "cbrt" (x) x.cbrt(), x.cbrt();
    Cos "cos" (x) x.cos(), x.cos();
    Cosh "cosh" (x) x.cosh(), x.cosh();
    Erf "erf" (x) libm::erf(x);
    Erfc "erfc" (x) libm::erfc(x);
    Exp "exp" (x) x.exp(), x.exp();
    Exp10 "exp10" (x) libm::exp10(x);
    Exp2 "exp2" (x) x.exp2(), x.exp2();
    Expm1 "expm1" (x) x.exp_m1(), x.exp_m1();
    Hypot "hypot" (x, y) x.hypot(y), x.hypot(y);
    Log "log" (x) x.ln(), x.ln();
    Log10 "log10" (x) x.log10(), x.log10();
    Log1p "log1p" (x) x.ln_1p(), x.ln_1p();
    Log2 "log2" (x) x.log2(), x.log2();
    Pow "pow" (x, y) x.powf(y), x.powf(y);
    Rsqrt "rsqrt" (x) 1.0 / x.sqrt();
    Sin "sin" (x) x.sin(), x.sin();
    Sinh "sinh" (x) x.sinh(), x.sinh();
    Tan "tan" (x) x.tan(), x.tan();
    Tanh "tanh" (x) x.tanh(), x.tanh();
    Tgamma "tgamma" (x) libm::tgamma(x);
}

impl MathFunction {
    /// Evaluates the function as the interpreter does, with operands and result given as bits. Any
    /// NaN result is the preferred NaN, and a unary function ignores `b`. Returns `None` for
    /// formats other than `f32` and `f64`.
    pub fn evaluate(self, format: Precision, a: u64, b: u64) -> Option<u64> {
        let [x, y] = [a, b].map(|bits| f32::from_bits(bits as u32));
        let bits = match format {
            Precision::F32 => self.on_singles(x, y).to_bits().into(),
            Precision::F64 => self.on_doubles(f64::from_bits(a), f64::from_bits(b)).to_bits(),
            Precision::F16 | Precision::BF16 => return None,
        };
        Some(format.canonical(bits))
    }

    /// Returns whether glibc on x86-64 returns a negative NaN outside the function's domain. Either
    /// sign is allowed, but matching glibc makes the interpreter print the same as native code.
    pub fn has_negative_nan(self) -> bool {
        !matches!(self, Self::Acos | Self::Asin | Self::Log10 | Self::Tgamma)
    }
}
