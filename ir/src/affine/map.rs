//! Maps and sets: lists of expressions over a number of dimensions and symbols.

use smallvec::SmallVec;

use super::AffineExpr::{self, Constant, Dimension, Symbol};
use super::AffineOperator::{Add, Mul};

/// `(d0, d1)[s0] -> (d0 + s0, d1)`. Its inputs are its dimensions, and then its symbols.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct AffineMap {
    dimensions: usize,
    symbols: usize,
    results: SmallVec<[AffineExpr; 3]>,
}

/// `(d0)[s0] : (d0 - s0 >= 0, d0 mod 2 == 0)`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct AffineSet {
    map: AffineMap,
    equalities: Box<[bool]>,
}

impl AffineMap {
    /// A map from that many dimensions and symbols to `results`.
    ///
    /// # Panics
    /// If a result uses a dimension or symbol beyond those.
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

    /// `() -> (value)`.
    pub fn constant(value: i64) -> AffineMap {
        AffineMap::new(0, 0, [Constant(value)])
    }

    /// `(d0, d1) -> (d0, d1)`.
    pub fn identity(rank: usize) -> AffineMap {
        AffineMap::minor_identity(rank, rank)
    }

    /// `(d0, d1, d2) -> (d1, d2)`: the last `results` of the dimensions, or all of them.
    pub fn minor_identity(dimensions: usize, results: usize) -> AffineMap {
        AffineMap::new(
            dimensions,
            0,
            (dimensions.saturating_sub(results)..dimensions).map(Dimension),
        )
    }

    /// The map whose results are the dimensions in `order`, if that has each of them once.
    pub fn permutation(order: &[usize]) -> Option<AffineMap> {
        let mut seen = vec![false; order.len()];
        let is_new =
            |&it: &usize| seen.get_mut(it).is_some_and(|seen| !std::mem::replace(seen, true));
        let results = order.iter().copied().map(Dimension);
        order.iter().all(is_new).then(|| AffineMap::new(order.len(), 0, results))
    }

    /// How many dimensions it takes.
    #[inline]
    pub fn dimensions(&self) -> usize {
        self.dimensions
    }

    /// How many symbols it takes.
    #[inline]
    pub fn symbols(&self) -> usize {
        self.symbols
    }

    /// How many dimensions and symbols it takes.
    #[inline]
    pub fn inputs(&self) -> usize {
        self.dimensions + self.symbols
    }

    /// Its expressions.
    #[inline]
    pub fn results(&self) -> &[AffineExpr] {
        &self.results
    }

    /// Which of its inputs `expr` is, if it is a dimension or a symbol.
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

    /// Its only result, if that is a constant.
    pub fn as_constant(&self) -> Option<i64> {
        if let [only] = self.results() { only.as_constant() } else { None }
    }

    /// Whether its results are its dimensions, in order.
    pub fn is_identity(&self) -> bool {
        self.results.iter().cloned().eq((0..self.dimensions).map(Dimension))
    }

    /// The dimension that each result is, if it has no symbols and gives each dimension once.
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

    /// As the layout of a memref: the stride of each dimension and the offset, where nothing stands
    /// for one that depends on symbols. That needs one result, which is linear in the dimensions.
    /// The strides of the identity depend on the shape, so it has none here unless its rank is one.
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
    /// The points where each expression is zero, if its flag is set, or else at least zero.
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

    /// The map to the left sides of its constraints, of which there is at least one.
    pub fn map(&self) -> &AffineMap {
        &self.map
    }

    /// Each left side, and whether it must equal zero.
    pub fn constraints(&self) -> impl Iterator<Item = (&AffineExpr, bool)> {
        self.map.results.iter().zip(self.equalities.iter().copied())
    }

    /// The same relations with the results of `map` as their left sides.
    #[must_use]
    pub fn with_map(&self, map: &AffineMap) -> AffineSet {
        let constraints = map.results.iter().cloned().zip(self.equalities.iter().copied());
        AffineSet::new(map.dimensions, map.symbols, constraints)
    }
}
