//! The tree of an affine expression.

use std::sync::Arc;

use crate::text::limits;

/// An expression over the dimensions and symbols of a map or set.
///
/// Build one with the operators `+`, `-` and `*` and methods such as
/// [`floor_div`](Self::floor_div). They simplify the result exactly as MLIR does. Cloning takes
/// constant time.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum AffineExpr {
    /// `5`.
    Constant(i64),
    /// `d0`.
    Dimension(usize),
    /// `s0`.
    Symbol(usize),
    /// `d0 + 5`. A difference `a - b` is stored as `a + b * -1`.
    Binary(Arc<AffineBinary>),
}

/// The operator of an [`AffineBinary`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AffineOperator {
    /// `+`.
    Add,
    /// `*`.
    Mul,
    /// `floordiv`, which rounds down.
    FloorDiv,
    /// `ceildiv`, which rounds up.
    CeilDiv,
    /// `mod`, which is never negative.
    Mod,
}

/// An operator with its two operands.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct AffineBinary {
    // These two come first, so that most comparisons end early.
    size: u32,
    depth: u32,
    /// The operator.
    pub operator: AffineOperator,
    /// The left operand.
    pub lhs: AffineExpr,
    /// The right operand. A constant term or factor is always on this side.
    pub rhs: AffineExpr,
    is_symbolic: bool,
    known_divisor: u64,
}

impl AffineOperator {
    /// Returns the operator as it is written.
    pub fn spelling(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Mul => "*",
            Self::FloorDiv => "floordiv",
            Self::CeilDiv => "ceildiv",
            Self::Mod => "mod",
        }
    }

    /// Returns whether the operator is `floordiv`, `ceildiv` or `mod`.
    pub fn divides(self) -> bool {
        !matches!(self, Self::Add | Self::Mul)
    }

    /// Applies the operator. Returns `None` on overflow, for a zero divisor, or for a modulus below
    /// one.
    pub fn evaluate(self, lhs: i64, rhs: i64) -> Option<i64> {
        // The sign of what truncation drops from the quotient.
        let dropped = || (lhs % rhs).signum() * rhs.signum();
        match self {
            Self::Add => lhs.checked_add(rhs),
            Self::Mul => lhs.checked_mul(rhs),
            Self::FloorDiv => Some(lhs.checked_div(rhs)? + dropped().min(0)),
            Self::CeilDiv => Some(lhs.checked_div(rhs)? + dropped().max(0)),
            Self::Mod => (rhs > 0).then(|| lhs.rem_euclid(rhs)),
        }
    }
}

impl AffineExpr {
    /// `lhs operator rhs`, not simplified.
    pub(super) fn literal(operator: AffineOperator, lhs: AffineExpr, rhs: AffineExpr) -> Self {
        let (left, right) = (lhs.known_divisor(), rhs.known_divisor());
        let known_divisor = match operator {
            AffineOperator::Add | AffineOperator::Mod => gcd(left, right),
            AffineOperator::Mul => left.checked_mul(right).unwrap_or(1),
            _ if rhs.as_constant().is_some() && left.checked_rem(right) == Some(0) => left / right,
            _ => 1,
        };
        AffineExpr::Binary(Arc::new(AffineBinary {
            size: lhs.size().saturating_add(rhs.size()).saturating_add(1),
            depth: lhs.depth().max(rhs.depth()) + 1,
            is_symbolic: lhs.is_symbolic() && rhs.is_symbolic(),
            known_divisor,
            operator,
            lhs,
            rhs,
        }))
    }

    /// Returns the value, if the expression is a constant.
    #[inline]
    pub fn as_constant(&self) -> Option<i64> {
        match *self {
            AffineExpr::Constant(value) => Some(value),
            _ => None,
        }
    }

    /// Returns the operator and operands, if the expression is binary.
    #[inline]
    pub fn as_binary(&self) -> Option<&AffineBinary> {
        match self {
            AffineExpr::Binary(binary) => Some(binary),
            _ => None,
        }
    }

    /// Returns the two operands, if the top-level operator is `operator`.
    pub fn sides(&self, operator: AffineOperator) -> Option<(&AffineExpr, &AffineExpr)> {
        self.as_binary().filter(|it| it.operator == operator).map(|it| (&it.lhs, &it.rhs))
    }

    /// Returns the two operands, if the top-level operator is `operator` and the right operand is a
    /// constant.
    pub fn with_constant(&self, operator: AffineOperator) -> Option<(&AffineExpr, i64)> {
        self.sides(operator).and_then(|(lhs, rhs)| Some((lhs, rhs.as_constant()?)))
    }

    /// Returns whether the expression uses no dimension.
    pub fn is_symbolic(&self) -> bool {
        self.as_binary().map_or(!matches!(self, AffineExpr::Dimension(_)), |it| it.is_symbolic)
    }

    /// Returns whether the expression multiplies and divides only by constants. Otherwise it is
    /// semi-affine.
    pub fn is_pure(&self) -> bool {
        self.as_binary().is_none_or(|AffineBinary { operator, lhs, rhs, .. }| match operator {
            AffineOperator::Add => lhs.is_pure() && rhs.is_pure(),
            _ => lhs.is_pure() && rhs.as_constant().is_some(),
        })
    }

    /// Returns a number that divides every value of the expression. Zero means that the expression
    /// is zero.
    pub fn known_divisor(&self) -> u64 {
        match self {
            AffineExpr::Constant(value) => value.unsigned_abs(),
            AffineExpr::Binary(binary) => binary.known_divisor,
            _ => 1,
        }
    }

    /// Returns the number of operators in the expression.
    pub fn size(&self) -> u32 {
        self.as_binary().map_or(0, |it| it.size)
    }

    fn depth(&self) -> u32 {
        self.as_binary().map_or(0, |it| it.depth)
    }

    /// Returns whether the expression is within [`limits::AFFINE_DEPTH`] and
    /// [`limits::AFFINE_SIZE`]. Code that repeatedly substitutes expressions into each other must
    /// check this.
    pub fn is_within_limits(&self) -> bool {
        self.depth() as usize <= limits::AFFINE_DEPTH && self.size() as usize <= limits::AFFINE_SIZE
    }

    /// Calls `visit` on each subexpression in postorder, ending with the expression itself.
    pub fn walk<'e>(&'e self, visit: &mut impl FnMut(&'e AffineExpr)) {
        if let AffineExpr::Binary(binary) = self {
            binary.lhs.walk(visit);
            binary.rhs.walk(visit);
        }
        visit(self);
    }

    /// Replaces each dimension and symbol with the expression at its position in `dimensions` or
    /// `symbols`. One whose position is past the end of its list is kept.
    #[must_use]
    pub fn replace(&self, dimensions: &[AffineExpr], symbols: &[AffineExpr]) -> AffineExpr {
        self.rebuild(dimensions, symbols, AffineExpr::binary)
    }

    pub(super) fn rebuild(
        &self,
        dimensions: &[AffineExpr],
        symbols: &[AffineExpr],
        join: fn(AffineOperator, AffineExpr, AffineExpr) -> AffineExpr,
    ) -> AffineExpr {
        match self {
            AffineExpr::Constant(_) => self.clone(),
            &AffineExpr::Dimension(position) => dimensions.get(position).unwrap_or(self).clone(),
            &AffineExpr::Symbol(position) => symbols.get(position).unwrap_or(self).clone(),
            AffineExpr::Binary(it) => {
                let [lhs, rhs] =
                    [&it.lhs, &it.rhs].map(|side| side.rebuild(dimensions, symbols, join));
                if lhs == it.lhs && rhs == it.rhs {
                    self.clone()
                } else {
                    join(it.operator, lhs, rhs)
                }
            }
        }
    }
}

impl From<i64> for AffineExpr {
    fn from(value: i64) -> AffineExpr {
        AffineExpr::Constant(value)
    }
}

impl From<&AffineExpr> for AffineExpr {
    fn from(expr: &AffineExpr) -> AffineExpr {
        expr.clone()
    }
}

pub(super) fn gcd(mut a: u64, mut b: u64) -> u64 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}
