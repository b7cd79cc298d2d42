//! Builds expressions. The local simplifications determine the printed form, so they are the same
//! as MLIR's and apply in the same order. A simplification is skipped if a constant would overflow.

use std::ops;

use super::AffineExpr::{self, Constant, Dimension, Symbol};
use super::AffineOperator::{self, Add, CeilDiv, FloorDiv, Mod, Mul};

impl AffineExpr {
    /// Builds `lhs operator rhs`, with local simplifications.
    pub fn binary(operator: AffineOperator, lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr {
        let simpler = match (operator, &lhs, &rhs) {
            (_, &Constant(a), &Constant(b)) => operator.evaluate(a, b).map(Constant),
            (Add, ..) => simpler_sum(&lhs, &rhs),
            (Mul, ..) => simpler_product(&lhs, &rhs),
            (Mod, _, &Constant(modulus @ 1..)) => simpler_remainder(&lhs, modulus),
            (FloorDiv | CeilDiv, _, &Constant(divisor)) if divisor != 0 => {
                simpler_quotient(operator, &lhs, divisor)
            }
            _ => None,
        };
        simpler.unwrap_or_else(|| {
            let is_reversed = match (&lhs, &rhs) {
                (Dimension(a), Dimension(b)) | (Symbol(a), Symbol(b)) => {
                    a > b && !operator.divides()
                }
                _ => false,
            };
            let (lhs, rhs) = if is_reversed { (rhs, lhs) } else { (lhs, rhs) };
            AffineExpr::literal(operator, lhs, rhs)
        })
    }

    /// `self floordiv divisor`.
    #[must_use]
    pub fn floor_div(&self, divisor: impl Into<AffineExpr>) -> AffineExpr {
        AffineExpr::binary(FloorDiv, self.clone(), divisor.into())
    }

    /// `self ceildiv divisor`.
    #[must_use]
    pub fn ceil_div(&self, divisor: impl Into<AffineExpr>) -> AffineExpr {
        AffineExpr::binary(CeilDiv, self.clone(), divisor.into())
    }

    /// `self mod modulus`.
    #[must_use]
    pub fn modulo(&self, modulus: impl Into<AffineExpr>) -> AffineExpr {
        AffineExpr::binary(Mod, self.clone(), modulus.into())
    }

    fn is_multiple_of(&self, divisor: i64) -> bool {
        self.known_divisor().is_multiple_of(divisor.unsigned_abs())
    }
}

/// Returns whether to swap the operands. The normal order is dimensions, symbols, constants.
fn belongs_right(lhs: &AffineExpr, rhs: &AffineExpr) -> bool {
    lhs.as_constant().is_some() || (lhs.is_symbolic() && !rhs.is_symbolic())
}

fn simpler_sum(lhs: &AffineExpr, rhs: &AffineExpr) -> Option<AffineExpr> {
    if belongs_right(lhs, rhs) {
        return Some(rhs + lhs);
    }
    match (lhs.with_constant(Add), rhs.as_constant()) {
        (_, Some(0)) => return Some(lhs.clone()),
        (Some((rest, a)), Some(b)) => return Some(rest + a.checked_add(b)?),
        _ => {}
    }
    let [(left, a), (right, b)] = [lhs, rhs].map(|it| it.with_constant(Mul).unwrap_or((it, 1)));
    if left == right {
        return Some(left * a.checked_add(b)?);
    }
    if let Some((rest, constant)) = lhs.with_constant(Add) {
        return Some(rest + rhs + constant);
    }
    // `x - (x floordiv q) * q` is `x mod q`.
    let (scaled, factor) = rhs.sides(Mul)?;
    if let (Some((quotient, modulus)), Constant(-1)) = (scaled.sides(Mul), factor) {
        return (quotient.sides(FloorDiv)? == (lhs, modulus)).then(|| lhs.modulo(modulus));
    }
    let (dividend, divisor) = scaled.sides(FloorDiv)?;
    if dividend == lhs && matches!(divisor, Constant(1..)) && *divisor == -factor {
        return Some(lhs.modulo(divisor));
    }
    let (rest, last) = lhs.sides(Add)?;
    Some(rest + simpler_sum(last, rhs)?)
}

fn simpler_product(lhs: &AffineExpr, rhs: &AffineExpr) -> Option<AffineExpr> {
    if !lhs.is_symbolic() && !rhs.is_symbolic() {
        return None;
    }
    if belongs_right(lhs, rhs) {
        return Some(rhs * lhs);
    }
    match (lhs.with_constant(Mul), rhs.as_constant()) {
        (_, Some(1)) => Some(lhs.clone()),
        (_, Some(0)) => Some(Constant(0)),
        (Some((rest, a)), Some(b)) => Some(rest * a.checked_mul(b)?),
        (Some((rest, constant)), None) => Some(rest * rhs * constant),
        (None, _) => None,
    }
}

fn simpler_quotient(
    operator: AffineOperator,
    lhs: &AffineExpr,
    divisor: i64,
) -> Option<AffineExpr> {
    if divisor == 1 {
        return Some(lhs.clone());
    }
    if let Some((rest, factor)) = lhs.with_constant(Mul) {
        return (factor.checked_rem(divisor)? == 0).then(|| rest * (factor / divisor));
    }
    let (a, b) = lhs.sides(Add).filter(|_| operator == FloorDiv)?;
    let splits = a.is_multiple_of(divisor) || b.is_multiple_of(divisor);
    splits.then(|| a.floor_div(divisor) + b.floor_div(divisor))
}

fn simpler_remainder(lhs: &AffineExpr, modulus: i64) -> Option<AffineExpr> {
    if lhs.is_multiple_of(modulus) {
        return Some(Constant(0));
    }
    match (lhs.sides(Add), lhs.with_constant(Mod)) {
        (Some((a, b)), _) if a.is_multiple_of(modulus) => Some(b.modulo(modulus)),
        (Some((a, b)), _) if b.is_multiple_of(modulus) => Some(a.modulo(modulus)),
        (_, Some((rest, inner @ 1..))) if inner % modulus == 0 => Some(rest.modulo(modulus)),
        _ => None,
    }
}

macro_rules! operators {
    ($($Self:ty),*) => {$(
        impl<T: Into<AffineExpr>> ops::Add<T> for $Self {
            type Output = AffineExpr;

            fn add(self, rhs: T) -> AffineExpr {
                AffineExpr::binary(Add, self.into(), rhs.into())
            }
        }

        impl<T: Into<AffineExpr>> ops::Sub<T> for $Self {
            type Output = AffineExpr;

            fn sub(self, rhs: T) -> AffineExpr {
                AffineExpr::binary(Add, self.into(), -rhs.into())
            }
        }

        impl<T: Into<AffineExpr>> ops::Mul<T> for $Self {
            type Output = AffineExpr;

            fn mul(self, rhs: T) -> AffineExpr {
                AffineExpr::binary(Mul, self.into(), rhs.into())
            }
        }

        impl ops::Neg for $Self {
            type Output = AffineExpr;

            fn neg(self) -> AffineExpr {
                self * -1
            }
        }
    )*};
}

operators!(AffineExpr, &AffineExpr);
