//! Decides whether a rewrite that is correct over the integers is also correct for a fixed-width
//! `index`.
//!
//! A program evaluates an expression as its lowering does: a sum wraps, and a product that
//! overflows is poison. So `(d0 + 1) * 2` may be defined where `d0 * 2 + 2` is poison.

use rustc_hash::FxHashSet;

use super::AffineOperator::{Add, CeilDiv, Mod, Mul};
use super::{AffineExpr, AffineMap};

/// A range of possible values.
pub type Interval = std::ops::RangeInclusive<i64>;

/// Evaluates expressions over the inputs of a map, with the arithmetic of a fixed-width `index`.
#[derive(Clone, Debug)]
pub struct Machine {
    /// The range of an `index`. It is empty if `index` is wider than 64 bits.
    index: Interval,
    inputs: Vec<Option<Interval>>,
}

/// The subexpressions whose machine value may differ from their value over the integers.
#[derive(Default)]
struct Hazards<'e> {
    /// Products that may overflow.
    products: FxHashSet<&'e AffineExpr>,
    /// Divisions with an operand that may have wrapped, or with a divisor that may not be positive.
    divisions: FxHashSet<&'e AffineExpr>,
    /// Whether some constant does not fit in an `index`.
    is_cut_short: bool,
}

impl Machine {
    /// Creates a machine whose `index` has `width` bits. `inputs` gives the range of each input, if
    /// known.
    pub fn new(width: u32, inputs: impl IntoIterator<Item = Option<Interval>>) -> Machine {
        let index = match 64_u32.checked_sub(width) {
            Some(spare @ ..64) => i64::MIN >> spare..=i64::MAX >> spare,
            _ => Interval::new(1, 0),
        };
        Machine { index, inputs: inputs.into_iter().collect() }
    }

    /// Returns whether `number` is known to fit in an `index`.
    pub fn holds(&self, number: i64) -> bool {
        self.index.contains(&number)
    }

    /// Returns the range of `expr`, or `None` if any step may overflow or be undefined.
    pub fn interval(&self, map: &AffineMap, expr: &AffineExpr) -> Option<Interval> {
        self.find(map, expr, &mut Hazards::default())
    }

    /// Returns the value of `expr`, if each input that it uses has a single value and no step
    /// overflows.
    pub fn value(&self, map: &AffineMap, expr: &AffineExpr) -> Option<i64> {
        let number = match expr.as_binary() {
            Some(it) => {
                it.operator.evaluate(self.value(map, &it.lhs)?, self.value(map, &it.rhs)?)?
            }
            None => self.interval(map, expr).filter(|it| it.start() == it.end())?.into_inner().0,
        };
        self.holds(number).then_some(number)
    }

    /// Returns whether `map` may replace `original`, with `inputs` substituted for the dimensions
    /// and symbols of `original`. The two must be equal over the integers. `inputs` are expressions
    /// over the inputs of `map`.
    pub fn refines(&self, map: &AffineMap, original: &AffineMap, inputs: &[AffineExpr]) -> bool {
        let (dimensions, symbols) = inputs.split_at(original.dimensions());
        original.results().iter().zip(map.results()).all(|(old, new)| {
            let old = old.rebuild(dimensions, symbols, AffineExpr::literal);
            let keeps_meaning = || {
                let (mut before, mut after) = (Hazards::default(), Hazards::default());
                self.find(map, &old, &mut before);
                self.find(map, new, &mut after);
                !(before.is_cut_short || after.is_cut_short)
                    && after.products.is_subset(&before.products)
                    && after.divisions == before.divisions
            };
            old.is_within_limits() && (old == *new || keeps_meaning())
        })
    }

    /// Returns the range of `expr`, or `None` if its machine value may differ from its integer
    /// value.
    fn find<'e>(
        &self,
        map: &AffineMap,
        expr: &'e AffineExpr,
        hazards: &mut Hazards<'e>,
    ) -> Option<Interval> {
        let Some(binary) = expr.as_binary() else {
            let input = || self.inputs.get(map.input_position(expr)?)?.clone();
            let known = expr.as_constant().map(|it| it..=it).or_else(input);
            let interval =
                Some(known.unwrap_or_else(|| self.index.clone())).filter(|it| self.covers(it));
            hazards.is_cut_short |= interval.is_none();
            return interval;
        };
        let sides = self.find(map, &binary.lhs, hazards).zip(self.find(map, &binary.rhs, hazards));
        let operator = binary.operator;
        let exact = sides.filter(|(_, rhs)| !operator.divides() || *rhs.start() > 0);
        // The lowering of `ceildiv` negates its dividend.
        let exact =
            exact.filter(|(lhs, _)| operator != CeilDiv || lhs.start() > self.index.start());
        let interval = exact.and_then(|(lhs, rhs)| {
            if operator == Mod {
                return Some(0..=*rhs.end() - 1);
            }
            // The other operators are monotonic in each side.
            let corner = |a: &i64, b: &i64| operator.evaluate(*a, *b);
            let ((a, b), (c, d)) = ((lhs.start(), lhs.end()), (rhs.start(), rhs.end()));
            let corners = [corner(a, c)?, corner(a, d)?, corner(b, c)?, corner(b, d)?];
            Some(corners.into_iter().min()?..=corners.into_iter().max()?)
                .filter(|it| self.covers(it))
        });
        if interval.is_none() && operator != Add {
            if operator == Mul { &mut hazards.products } else { &mut hazards.divisions }
                .insert(expr);
        }
        interval
    }

    fn covers(&self, interval: &Interval) -> bool {
        self.holds(*interval.start()) && self.holds(*interval.end())
    }
}
