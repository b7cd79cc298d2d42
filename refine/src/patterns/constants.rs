//! The values that an instance's constants take.

use pebble_ir::meaning::{Shape, Shapes, Sort};
use pebble_ir::{Attr, Context, Int, Type};

use super::judge::{Shortfall, Tally};
use super::{Options, Status, combination, count, product};
use crate::Datum;

/// A wider constant takes only its edge values.
const WIDEST_ENUMERATED: u32 = 10;
/// Constants with no more combinations than this take them all, whatever the budget.
const ALWAYS_ENUMERATED: u64 = 256;
/// The maximum number of combinations of constants that the solver checks for one example. Each
/// alternative of the example still gets at least `FEWEST_PROVED`.
const MOST_PROVED: u64 = 256;
const FEWEST_PROVED: u64 = 8;

/// Returns the shape of `ty` if its meaning is a number or a vector of numbers. This includes types
/// that dialects define.
pub(super) fn numeric_shape(context: &Context, ty: Type, index_width: u32) -> Option<Shape> {
    let shape = Shapes::new(context, index_width).of(ty)?;
    (shape.element_sort()? != Sort::Pointer).then_some(shape)
}

/// The values of one constant.
pub(super) struct Domain {
    sort: Sort,
    pub edges: Vec<Attr>,
    /// Every value, if there are few.
    all: Option<Vec<Attr>>,
}

impl Domain {
    /// Returns `None` unless `ty` is an integer, `index`, a float, or a vector of those.
    pub fn new(context: &Context, ty: Type, index_width: u32) -> Option<Domain> {
        let shape = numeric_shape(context, ty, index_width)?;
        let (sort, element) = (shape.element_sort()?, context.element_type(ty));
        let edge_bits: Vec<Int> = Datum::edges(sort).iter().filter_map(Datum::bits).collect();
        let scalar = |bits: &Int| match sort {
            Sort::Float(_) => context.float_attr(element, bits.to_u128().unwrap_or(0)),
            _ if element == Type::INDEX => context.wide_int_attr(element, bits.resize_signed(64)),
            _ => context.wide_int_attr(element, bits.clone()),
        };
        let attrs = |values: &[Int]| -> Vec<Attr> {
            let scalars: Vec<Attr> = values.iter().map(scalar).collect();
            if element == ty {
                return scalars;
            }
            // A splat of each value, and then vectors of consecutive values.
            let lanes = |start: usize, step: usize| -> Vec<Attr> {
                let lanes = 0..shape.scalar_count() as usize;
                lanes.map(|lane| scalars[(start + lane * step) % scalars.len()]).collect()
            };
            let rows = [0, 1]
                .into_iter()
                .flat_map(|step| (0..scalars.len()).map(move |start| (start, step)));
            rows.map(|(start, step)| context.dense_attr(ty, &lanes(start, step))).collect()
        };
        let width = sort.width();
        let every = (width <= WIDEST_ENUMERATED)
            .then(|| (0..1 << width).map(|it| Int::from_u64(width, it)));
        let mut domain = Domain {
            sort,
            edges: attrs(&edge_bits),
            all: every.map(|it| attrs(&it.collect::<Vec<_>>())),
        };
        if ty == Type::INDEX && width < 64 {
            // An `index` constant is stored in 64 bits. The bits above its width must not matter.
            let excess =
                [0, 1, (1 << (width - 1)) - 1].map(|low: i64| low.wrapping_add(1 << width));
            let excess =
                excess.into_iter().chain([1 << (width - 1)]).map(|it| context.int_attr(ty, it));
            domain
                .all
                .iter_mut()
                .chain([&mut domain.edges])
                .for_each(|list| list.extend(excess.clone()));
        }
        Some(domain)
    }

    fn widest(&self) -> &Vec<Attr> {
        self.all.as_ref().unwrap_or(&self.edges)
    }
}

/// The combinations of constants to try, as a union of products.
pub(super) struct Plan {
    products: Vec<Vec<Vec<Attr>>>,
    /// The most combinations to take from a product.
    limit: u64,
    /// What the plan leaves out.
    pub shortfall: Tally,
}

impl Plan {
    /// Plans the constants for one of `variants` specimens that share the budget. An instance
    /// without inputs needs no solver, so the solver's limit applies only if `has_inputs`.
    pub fn new(domains: &[Domain], variants: u64, has_inputs: bool, options: &Options) -> Plan {
        let with_full = |is_full: &dyn Fn(usize) -> bool| -> Vec<Vec<Attr>> {
            let list = |(index, it): (usize, &Domain)| {
                if is_full(index) { it.widest() } else { &it.edges }.clone()
            };
            domains.iter().enumerate().map(list).collect()
        };
        let budget = options.constants / variants;
        let (full, mut shortfall) = (with_full(&|_| true), Tally::default());
        let each: Vec<_> = (0..domains.len()).map(|one| with_full(&|index| index == one)).collect();
        let width = domains.iter().map(|it| it.sort.width()).max();
        let narrow_bits: u32 = domains.iter().map(|it| it.sort.width()).sum();
        let products = if count(&full) <= budget.max(ALWAYS_ENUMERATED) || narrow_bits <= 8 {
            vec![full]
        } else if each.iter().fold(0, |sum: u64, it| sum.saturating_add(count(it))) <= budget {
            shortfall.note(Shortfall::OneConstant, width);
            each
        } else {
            shortfall.note(Shortfall::EdgeConstants, width);
            vec![with_full(&|_| false)]
        };
        let limit = match &options.solver {
            Some(_) if has_inputs => FEWEST_PROVED.max(MOST_PROVED / variants),
            _ => budget.max(16 * ALWAYS_ENUMERATED),
        };
        let is_partial = domains.iter().any(|it| it.all.is_none()) || count(&products[0]) > limit;
        if options.solver.is_some() && (is_partial || !shortfall.shortfalls.is_empty()) {
            shortfall = Tally::default();
            shortfall.remark(Status::Sampled, "each instance proved, constants at edge values");
        } else if domains.iter().any(|it| matches!(it.sort, Sort::Float(_))) {
            shortfall = Tally::default();
            shortfall.remark(Status::Sampled, "floats");
        } else if is_partial {
            shortfall.note(Shortfall::EdgeConstants, width);
        }
        Plan { products, limit, shortfall }
    }

    /// Plans only a few combinations of edge values.
    pub fn sample(domains: &[Domain], variants: u64) -> Plan {
        let products = vec![domains.iter().map(|it| it.edges.clone()).collect()];
        Plan {
            products,
            limit: FEWEST_PROVED.max(MOST_PROVED / variants),
            shortfall: Tally::default(),
        }
    }

    /// Returns every combination of edge values.
    pub fn probes(domains: &[Domain]) -> Vec<Vec<Attr>> {
        product(&domains.iter().map(|it| it.edges.clone()).collect::<Vec<_>>()).collect()
    }

    pub fn len(&self) -> u64 {
        self.products.iter().map(|lists| count(lists).min(self.limit)).sum()
    }

    pub fn combinations(&self) -> impl Iterator<Item = Vec<Attr>> {
        self.products.iter().flat_map(|lists| {
            let total = count(lists);
            // A large prime stride spreads the chosen combinations over the whole product.
            let stride = if total > self.limit { 1_000_003 } else { 1 };
            (0..total.min(self.limit)).map(move |index| combination(lists, index * stride % total))
        })
    }
}
