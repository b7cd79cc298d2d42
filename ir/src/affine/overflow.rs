//! When a rewrite that is right for the integers is right for an `index` too.
//!
//! A program evaluates an expression as it is lowered: a sum wraps, and a product that overflows is
//! poison. So `(d0 + 1) * 2` may have a value where `d0 * 2 + 2` has none.

use rustc_hash::FxHashSet;

use super::AffineOperator::{Add, CeilDiv, Mod, Mul};
use super::{AffineExpr, AffineMap};

/// The least and the greatest value that something may have.
pub type Interval = std::ops::RangeInclusive<i64>;

/// Evaluates expressions over the inputs of a map, in an `index` of some width.
#[derive(Clone, Debug)]
pub struct Machine {
    /// What an `index` holds. It is empty if that is wider than the numbers here.
    index: Interval,
    inputs: Vec<Option<Interval>>,
}

/// The subexpressions at which a machine may part from the integers.
#[derive(Default)]
struct Hazards<'e> {
    /// Products that may overflow.
    products: FxHashSet<&'e AffineExpr>,
    /// Divisions of or by a sum that may have wrapped, or by what may not be positive.
    divisions: FxHashSet<&'e AffineExpr>,
    /// Whether there is a constant that an `index` does not hold.
    is_cut_short: bool,
}

impl Machine {
    /// An `index` has `width` bits, and each input is in its interval if it has one.
    pub fn new(width: u32, inputs: impl IntoIterator<Item = Option<Interval>>) -> Machine {
        let index = match 64_u32.checked_sub(width) {
            Some(spare @ ..64) => i64::MIN >> spare..=i64::MAX >> spare,
            _ => Interval::new(1, 0),
        };
        Machine { index, inputs: inputs.into_iter().collect() }
    }

    /// Whether an `index` is known to hold `number`.
    pub fn holds(&self, number: i64) -> bool {
        self.index.contains(&number)
    }

    /// The values that `expr` may have. Nothing if a step may overflow or be undefined.
    pub fn interval(&self, map: &AffineMap, expr: &AffineExpr) -> Option<Interval> {
        self.find(map, expr, &mut Hazards::default())
    }

    /// The value of `expr`, if each input that it uses has only one and no step overflows.
    pub fn value(&self, map: &AffineMap, expr: &AffineExpr) -> Option<i64> {
        let number = match expr.as_binary() {
            Some(it) => {
                it.operator.evaluate(self.value(map, &it.lhs)?, self.value(map, &it.rhs)?)?
            }
            None => self.interval(map, expr).filter(|it| it.start() == it.end())?.into_inner().0,
        };
        self.holds(number).then_some(number)
    }

    /// Whether `map` may replace `original` with `inputs` put for its dimensions and symbols, given
    /// that the two are equal over the integers. `inputs` are expressions over the inputs of `map`.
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

    /// Gives nothing if the value of `expr` may not be that of the integers.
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
