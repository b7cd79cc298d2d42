//! When a rewrite that is right for the integers is right for 64 bits too.
//!
//! A program evaluates an expression as it is lowered: a sum wraps, and a product that overflows is
//! poison. So `(d0 + 1) * 2` may have a value where `d0 * 2 + 2` has none.

use rustc_hash::FxHashSet;

use super::AffineOperator::{Add, Mod, Mul};
use super::{AffineExpr, AffineMap};

/// The least and the greatest value that something may have.
pub type Interval = std::ops::RangeInclusive<i64>;

const ANY: Interval = i64::MIN..=i64::MAX;

/// The subexpressions at which 64 bits may part from the integers.
#[derive(Default)]
struct Hazards<'e> {
    /// Products that may overflow.
    products: FxHashSet<&'e AffineExpr>,
    /// Divisions of or by a sum that may have wrapped, or by what may not be positive.
    divisions: FxHashSet<&'e AffineExpr>,
}

impl AffineMap {
    /// The values of `expr` when each input is in its interval. Nothing if a step may overflow.
    pub fn interval(&self, expr: &AffineExpr, inputs: &[Interval]) -> Option<Interval> {
        Hazards::default().find(self, expr, inputs)
    }

    /// Whether this map may replace `original` with `inputs` put for its dimensions and symbols,
    /// given that the two are equal over the integers. `inputs` are expressions over the inputs of
    /// this map, which lie in `intervals`.
    pub fn refines(
        &self,
        original: &AffineMap,
        inputs: &[AffineExpr],
        intervals: &[Interval],
    ) -> bool {
        let (dimensions, symbols) = inputs.split_at(original.dimensions());
        original.results().iter().zip(self.results()).all(|(old, new)| {
            let old = old.rebuild(dimensions, symbols, AffineExpr::literal);
            old.is_within_limits() && {
                let (mut before, mut after) = (Hazards::default(), Hazards::default());
                before.find(self, &old, intervals);
                after.find(self, new, intervals);
                after.products.is_subset(&before.products) && after.divisions == before.divisions
            }
        })
    }
}

impl<'e> Hazards<'e> {
    /// Gives nothing if the value of `expr` may have wrapped.
    fn find(
        &mut self,
        map: &AffineMap,
        expr: &'e AffineExpr,
        inputs: &[Interval],
    ) -> Option<Interval> {
        let Some(binary) = expr.as_binary() else {
            let input = || inputs.get(map.input_position(expr)?).cloned();
            return Some(expr.as_constant().map(|it| it..=it).or_else(input).unwrap_or(ANY));
        };
        let sides = self.find(map, &binary.lhs, inputs).zip(self.find(map, &binary.rhs, inputs));
        let operator = binary.operator;
        let exact = sides.filter(|(_, rhs)| !operator.divides() || *rhs.start() > 0);
        let interval = exact.and_then(|(lhs, rhs)| {
            if operator == Mod {
                return Some(0..=*rhs.end() - 1);
            }
            // The other operators are monotonic in each side.
            let corner = |a: &i64, b: &i64| operator.evaluate(*a, *b);
            let ((a, b), (c, d)) = ((lhs.start(), lhs.end()), (rhs.start(), rhs.end()));
            let corners = [corner(a, c)?, corner(a, d)?, corner(b, c)?, corner(b, d)?];
            Some(corners.into_iter().min()?..=corners.into_iter().max()?)
        });
        if interval.is_none() && operator != Add {
            if operator == Mul { &mut self.products } else { &mut self.divisions }.insert(expr);
        }
        interval
    }
}
