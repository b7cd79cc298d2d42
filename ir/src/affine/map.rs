//! Maps and sets: lists of expressions over a number of dimensions and symbols.

use smallvec::SmallVec;

use super::AffineExpr::{self, Constant, Dimension, Symbol};
use super::AffineOperator::{Add, Mul};

/// An affine map, such as `(d0, d1)[s0] -> (d0 + s0, d1)`. Its inputs are its dimensions followed
/// by its symbols.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct AffineMap {
    dimensions: usize,
    symbols: usize,
    results: SmallVec<[AffineExpr; 3]>,
}

/// An integer set, such as `(d0)[s0] : (d0 - s0 >= 0, d0 mod 2 == 0)`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct AffineSet {
    map: AffineMap,
    equalities: Box<[bool]>,
}

impl AffineMap {
    /// Creates a map from the given numbers of dimensions and symbols to `results`.
    ///
    /// # Panics
    /// If a result uses a dimension or symbol that is out of range.
    pub fn new(
        dimensions: usize,
        symbols: usize,
        results: impl IntoIterator<Item = AffineExpr>,
    ) -> AffineMap {
        let map = AffineMap { dimensions, symbols, results: results.into_iter().collect() };
        map.walk(|expr| match *expr {
            Dimension(position) => assert!(position < dimensions, "the map has no {expr}"),
            Symbol(position) => assert!(position < symbols, "the map has no {expr}"),
            _ => {}
        });
        map
    }

    /// Creates the map `() -> (value)`.
    pub fn constant(value: i64) -> AffineMap {
        AffineMap::new(0, 0, [Constant(value)])
    }

    /// Creates an identity map, such as `(d0, d1) -> (d0, d1)`.
    pub fn identity(rank: usize) -> AffineMap {
        AffineMap::minor_identity(rank, rank)
    }

    /// Creates a map to the last `results` dimensions, such as `(d0, d1, d2) -> (d1, d2)`. If there
    /// are fewer dimensions, it returns them all.
    pub fn minor_identity(dimensions: usize, results: usize) -> AffineMap {
        AffineMap::new(
            dimensions,
            0,
            (dimensions.saturating_sub(results)..dimensions).map(Dimension),
        )
    }

    /// Creates the map whose results are the dimensions in `order`, if `order` is a permutation.
    pub fn permutation(order: &[usize]) -> Option<AffineMap> {
        let mut seen = vec![false; order.len()];
        let is_new =
            |&it: &usize| seen.get_mut(it).is_some_and(|seen| !std::mem::replace(seen, true));
        let results = order.iter().copied().map(Dimension);
        order.iter().all(is_new).then(|| AffineMap::new(order.len(), 0, results))
    }

    /// Returns the number of dimensions.
    #[inline]
    pub fn dimensions(&self) -> usize {
        self.dimensions
    }

    /// Returns the number of symbols.
    #[inline]
    pub fn symbols(&self) -> usize {
        self.symbols
    }

    /// Returns the total number of dimensions and symbols.
    #[inline]
    pub fn inputs(&self) -> usize {
        self.dimensions + self.symbols
    }

    /// Returns the result expressions.
    #[inline]
    pub fn results(&self) -> &[AffineExpr] {
        &self.results
    }

    /// Returns the position of `expr` among the inputs, if it is a dimension or a symbol.
    #[inline]
    pub fn input_position(&self, expr: &AffineExpr) -> Option<usize> {
        match *expr {
            Dimension(position) => Some(position),
            Symbol(position) => Some(self.dimensions + position),
            _ => None,
        }
    }

    /// Calls `visit` on each subexpression of each result.
    pub fn walk<'e>(&'e self, mut visit: impl FnMut(&'e AffineExpr)) {
        self.results.iter().for_each(|result| result.walk(&mut visit));
    }

    /// Returns the value of the map, if it has a single result that is a constant.
    pub fn as_constant(&self) -> Option<i64> {
        if let [only] = self.results() { only.as_constant() } else { None }
    }

    /// Returns whether the results are exactly the dimensions, in order.
    pub fn is_identity(&self) -> bool {
        self.results.iter().cloned().eq((0..self.dimensions).map(Dimension))
    }

    /// Returns the dimension of each result, if the map is a permutation without symbols.
    pub fn as_permutation(&self) -> Option<Vec<usize>> {
        let order: Vec<_> =
            self.results.iter().map(|it| self.input_position(it)).collect::<Option<_>>()?;
        (AffineMap::permutation(&order)? == *self).then_some(order)
    }

    /// The same map, with each result [simplified](AffineExpr::simplified).
    #[must_use]
    pub fn simplified(&self) -> AffineMap {
        AffineMap { results: self.results.iter().map(AffineExpr::simplified).collect(), ..*self }
    }

    /// Interprets the map as a memref layout, and returns the stride of each dimension and the
    /// offset. A stride or offset that depends on symbols is `None`.
    ///
    /// The map must have a single result that is linear in the dimensions. An identity map
    /// therefore qualifies only at rank one, since its strides otherwise depend on the shape.
    pub fn strides_and_offset(&self) -> Option<(Vec<Option<i64>>, Option<i64>)> {
        let [address] = self.results() else { return None };
        let mut parts = vec![Constant(0); self.dimensions + 1];
        add_strides(&address.simplified(), &Constant(1), &mut parts)?;
        let mut parts: Vec<_> = parts.iter().map(|it| it.simplified().as_constant()).collect();
        let offset = parts.pop()?;
        Some((parts, offset))
    }
}

/// Adds `expr * factor` to the stride of each dimension, and to the offset, which is last.
fn add_strides(expr: &AffineExpr, factor: &AffineExpr, parts: &mut [AffineExpr]) -> Option<()> {
    let (part, term) = match expr {
        &Dimension(position) => (&mut parts[position], factor.clone()),
        Constant(_) | Symbol(_) => (parts.last_mut()?, expr * factor),
        AffineExpr::Binary(it) => {
            return match it.operator {
                Add => add_strides(&it.lhs, factor, parts).and(add_strides(&it.rhs, factor, parts)),
                Mul if it.lhs.is_symbolic() => add_strides(&it.rhs, &(factor * &it.lhs), parts),
                Mul => add_strides(&it.lhs, &(factor * &it.rhs), parts),
                _ => None,
            };
        }
    };
    *part = &*part + term;
    part.is_within_limits().then_some(())
}

impl AffineSet {
    /// Creates a set from `constraints`. An expression must equal zero if its flag is true, and be
    /// at least zero otherwise.
    ///
    /// # Panics
    /// As [`AffineMap::new`].
    pub fn new(
        dimensions: usize,
        symbols: usize,
        constraints: impl IntoIterator<Item = (AffineExpr, bool)>,
    ) -> AffineSet {
        let (mut exprs, mut equalities): (Vec<_>, Vec<_>) = constraints.into_iter().unzip();
        if exprs.is_empty() {
            exprs.push(Constant(0));
            equalities.push(true);
        }
        AffineSet { map: AffineMap::new(dimensions, symbols, exprs), equalities: equalities.into() }
    }

    /// Returns the map whose results are the left sides of the constraints. There is at least one.
    pub fn map(&self) -> &AffineMap {
        &self.map
    }

    /// Returns the left side of each constraint, and whether the constraint is an equality.
    pub fn constraints(&self) -> impl Iterator<Item = (&AffineExpr, bool)> {
        self.map.results.iter().zip(self.equalities.iter().copied())
    }

    /// Returns a set with the same relations, and with the results of `map` as their left sides.
    #[must_use]
    pub fn with_map(&self, map: &AffineMap) -> AffineSet {
        let constraints = map.results.iter().cloned().zip(self.equalities.iter().copied());
        AffineSet::new(map.dimensions, map.symbols, constraints)
    }
}
