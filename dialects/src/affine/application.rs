//! An affine map applied to operands, and the rewrites that change the map and the operands
//! together.

use indexmap::IndexSet;
use pebble_conversion::ValueList;
use pebble_ir::affine::AffineExpr::{self, Constant, Dimension, Symbol};
use pebble_ir::affine::{AffineMap, AffineOperator, Interval, Machine};
use pebble_ir::{Builder, Module, Value};

use super::scope::{Validity, as_dimension, as_symbol, is_dimension_alone, is_surely_symbol};
use super::{Apply, For};
use crate::arith;
use crate::memref::Mixed;

/// The most `affine.apply` operations that one rewrite composes.
const MOST_COMPOSED: usize = 64;
/// The largest expression that composition may create. An expression that uses an input twice
/// doubles in size at each step.
const MOST_OPERATORS: u32 = 64;

/// A map, with an operand for each of its dimensions and then each of its symbols.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Application {
    /// The map.
    pub map: AffineMap,
    /// Its operands.
    pub operands: ValueList,
}

/// Rewrites applications, for a target whose `index` has `width` bits.
#[derive(Clone, Copy)]
pub(super) struct Composer<'m> {
    pub(super) module: &'m Module,
    pub(super) width: u32,
    /// Whether to skip the rewrites that could change the result on overflow.
    is_careful: bool,
}

impl Application {
    /// `map`, applied to `operands`.
    pub fn new(map: AffineMap, operands: &[Value]) -> Application {
        Application { map, operands: operands.into() }
    }

    /// Returns an application with the same operands and the given results.
    pub(super) fn with_results(
        &self,
        results: impl IntoIterator<Item = AffineExpr>,
    ) -> Application {
        Application::new(
            AffineMap::new(self.map.dimensions(), self.map.symbols(), results),
            &self.operands,
        )
    }

    /// Returns each input as an expression, numbering dimensions from `dimension` and symbols from
    /// `symbol`.
    fn inputs_from(&self, dimension: usize, symbol: usize) -> Vec<AffineExpr> {
        let dimensions = (0..self.map.dimensions()).map(|it| Dimension(dimension + it));
        dimensions.chain((0..self.map.symbols()).map(|it| Symbol(symbol + it))).collect()
    }

    fn used_inputs(&self) -> Vec<bool> {
        let mut used = vec![false; self.operands.len()];
        self.map
            .walk(|expr| self.map.input_position(expr).into_iter().for_each(|it| used[it] = true));
        used
    }

    /// Returns the results, with `inputs` substituted for the dimensions and symbols.
    fn substituted(&self, inputs: &[AffineExpr]) -> Vec<AffineExpr> {
        let (dimensions, symbols) = inputs.split_at(self.map.dimensions());
        self.map.results().iter().map(|result| result.replace(dimensions, symbols)).collect()
    }

    /// Appends the operands of `other`, and returns its results renumbered to refer to them.
    pub(super) fn absorb(&mut self, other: &Application) -> Vec<AffineExpr> {
        let (dimensions, symbols) = (self.map.dimensions(), self.map.symbols());
        let (new_dimensions, new_symbols) = other.operands.split_at(other.map.dimensions());
        self.operands.insert_from_slice(dimensions, new_dimensions);
        self.operands.extend_from_slice(new_symbols);
        let results = self.map.results().iter().cloned();
        self.map =
            AffineMap::new(dimensions + new_dimensions.len(), symbols + new_symbols.len(), results);
        other.substituted(&other.inputs_from(dimensions, symbols))
    }
}

impl<'m> Composer<'m> {
    pub(super) fn new(module: &'m Module, width: u32) -> Composer<'m> {
        Composer { module, width, is_careful: true }
    }

    /// Returns `number` if it fits in an `index`.
    pub(super) fn fitting(self, number: i64) -> Option<i64> {
        Machine::new(self.width, []).holds(number).then_some(number)
    }

    pub(super) fn constant(self, value: Value) -> Option<i64> {
        self.fitting(arith::int_value(self.module, value)?.to_i64()?)
    }

    /// Returns the range of `value`, if it is a constant or the counter of a loop with constant
    /// bounds.
    pub(super) fn interval(self, value: Value) -> Option<Interval> {
        let module = self.module;
        let counted = || {
            let op = module.cast::<For>(module.block_owner(module.defining_block(value)?)?)?;
            let (first, bound, step) =
                self.constant_range(op).filter(|_| op.counter(module) == value)?;
            (first < bound)
                .then(|| first..=bound - 1 - ((bound - 1).abs_diff(first) % step as u64) as i64)
        };
        self.constant(value).map(|it| it..=it).or_else(counted)
    }

    /// The lower bound, upper bound and step of `op`, if they are constants.
    pub(super) fn constant_range(self, op: For) -> Option<(i64, i64, i64)> {
        let bound = |map: &AffineMap| self.fitting(map.as_constant()?);
        let step = self.fitting(op.step(self.module))?;
        Some((bound(op.lower_map(self.module))?, bound(op.upper_map(self.module))?, step))
    }

    pub(super) fn machine(self, operands: &[Value]) -> Machine {
        Machine::new(self.width, operands.iter().map(|&operand| self.interval(operand)))
    }

    /// Returns `new` if it may replace `old`. `new` must be `old` with `inputs` substituted for its
    /// dimensions and symbols.
    pub(super) fn checked(
        self,
        old: &Application,
        inputs: &[AffineExpr],
        new: Application,
    ) -> Option<Application> {
        let refines = || self.machine(&new.operands).refines(&new.map, &old.map, inputs);
        let is_readable =
            new.map.results().iter().all(|it| it.is_within_limits() && is_semi_affine(it));
        (is_readable && (!self.is_careful || refines())).then_some(new)
    }

    /// Replaces each result with its counterpart in `results`, where that is known to be safe.
    fn rewritten(
        self,
        old: &Application,
        results: impl IntoIterator<Item = AffineExpr>,
    ) -> Application {
        let inputs = old.inputs_from(0, 0);
        let pairs = old.map.results().iter().zip(results);
        old.with_results(pairs.map(|(before, after)| {
            let [one, other] = [before, &after].map(|it| old.with_results([it.clone()]));
            if self.checked(&one, &inputs, other).is_some() { after } else { before.clone() }
        }))
    }

    /// Drops unused and repeated operands, moves constants into the map, and turns dimensions into
    /// symbols where possible.
    pub(super) fn tidied(self, old: &Application) -> Application {
        self.renumbered(old, true)
            .or_else(|| self.renumbered(old, false))
            .unwrap_or_else(|| old.clone())
    }

    fn renumbered(self, old: &Application, takes_constants: bool) -> Option<Application> {
        let (module, used, split) = (self.module, old.used_inputs(), old.map.dimensions());
        let (mut dimensions, mut symbols) = (IndexSet::new(), IndexSet::new());
        let mut inputs = vec![Constant(0); used.len()];
        // A dimension that becomes a symbol goes after the old symbols.
        for position in (split..used.len()).chain(0..split).filter(|&position| used[position]) {
            let value = old.operands[position];
            inputs[position] = match self.constant(value).filter(|_| takes_constants) {
                Some(number) => Constant(number),
                None if position >= split || is_surely_symbol(module, value) => {
                    Symbol(symbols.insert_full(value).0)
                }
                None => Dimension(dimensions.insert_full(value).0),
            };
        }
        let map = AffineMap::new(dimensions.len(), symbols.len(), old.substituted(&inputs));
        self.checked(
            old,
            &inputs,
            Application { map, operands: dimensions.into_iter().chain(symbols).collect() },
        )
    }

    /// Composes the map of each `affine.apply` that defines an operand into `old`, and simplifies
    /// the outcome.
    pub(super) fn composed(self, old: &Application) -> Application {
        let (mut current, mut refused) = (self.demoted(old), Vec::new());
        for _ in 0..MOST_COMPOSED {
            let used = current.used_inputs();
            let producer = |(position, &value): (usize, &Value)| {
                let is_open = used[position] && !refused.contains(&value);
                Some((position, self.module.defined_by::<Apply>(value).filter(|_| is_open)?))
            };
            let Some((position, apply)) = current.operands.iter().enumerate().find_map(producer)
            else {
                break;
            };
            match self.with_producer(&current, position, apply) {
                Some(next) => current = next,
                None => refused.push(current.operands[position]),
            }
        }
        let tidy = self.tidied(&current);
        self.rewritten(&tidy, tidy.map.results().iter().map(AffineExpr::simplified))
    }

    /// Turns each symbol that varies with a loop into a dimension.
    pub(super) fn demoted(self, old: &Application) -> Application {
        let split = old.map.dimensions();
        let (mut dimensions, mut symbols) =
            (ValueList::from(&old.operands[..split]), ValueList::new());
        let mut inputs: Vec<_> = (0..split).map(Dimension).collect();
        for &value in &old.operands[split..] {
            let (list, kind): (_, fn(usize) -> AffineExpr) =
                match is_dimension_alone(self.module, value) {
                    true => (&mut dimensions, Dimension),
                    false => (&mut symbols, Symbol),
                };
            inputs.push(kind(list.len()));
            list.push(value);
        }
        let map = AffineMap::new(dimensions.len(), symbols.len(), old.substituted(&inputs));
        let new = Application::new(map, &[dimensions, symbols].concat());
        self.checked(old, &inputs, new).unwrap_or_else(|| old.clone())
    }

    fn with_producer(
        self,
        old: &Application,
        position: usize,
        apply: Apply,
    ) -> Option<Application> {
        let module = self.module;
        let producer =
            self.tidied(&Application::new(apply.map(module).clone(), apply.inputs(module)));
        // The verifier is more lenient with the operands of an `affine.apply` than with those of
        // its users, so composing could make the user invalid.
        let is_demoted = position >= old.map.dimensions() && producer.map.dimensions() > 0;
        let (dimensions, symbols) = producer.operands.split_at(producer.map.dimensions());
        let is_user_valid = as_dimension(module, apply.result(module)) != Validity::Invalid;
        let stays_valid =
            dimensions.iter().all(|&it| as_dimension(module, it) != Validity::Invalid)
                && symbols.iter().all(|&it| as_symbol(module, it) != Validity::Invalid);
        if is_demoted || (is_user_valid && !stays_valid) {
            return None;
        }
        let (mut inputs, mut joined) = (old.inputs_from(0, 0), old.clone());
        inputs[position] = joined.absorb(&producer).remove(0);
        let results = old.substituted(&inputs);
        let stays_small =
            |(new, old): (&AffineExpr, &AffineExpr)| new.size() <= old.size().max(MOST_OPERATORS);
        results.iter().zip(old.map.results()).all(stays_small).then_some(())?;
        self.checked(old, &inputs, joined.with_results(results))
    }
}

/// Whether `expr` neither multiplies two dimensions nor divides by a dimension. The parser requires
/// this.
fn is_semi_affine(expr: &AffineExpr) -> bool {
    expr.as_binary().is_none_or(|it| {
        let is_allowed = it.operator == AffineOperator::Add || it.rhs.is_symbolic();
        is_allowed && is_semi_affine(&it.lhs) && is_semi_affine(&it.rhs)
    })
}

/// Applies the single-result `map` to `operands`. Returns a constant or an existing value if
/// possible, and otherwise builds an `affine.apply`. Any `affine.apply` that defines an operand is
/// composed into the map.
///
/// The result equals `map` in unbounded arithmetic, but may overflow at different steps than `map`
/// would.
///
/// # Panics
/// If `map` does not have exactly one result, and one input for each operand.
pub fn composed_apply(builder: &mut Builder<'_>, map: &AffineMap, operands: &[Mixed]) -> Mixed {
    assert!(map.results().len() == 1 && map.inputs() == operands.len(), "'{map}' does not fit");
    let (mut values, mut counts) = (ValueList::new(), [0, 0]);
    let mut input = |(position, operand): (usize, &Mixed)| match *operand {
        Mixed::Static(number) => Constant(number),
        Mixed::Dynamic(value) => {
            let is_symbol = position >= map.dimensions();
            let count = &mut counts[usize::from(is_symbol)];
            values.push(value);
            *count += 1;
            if is_symbol { Symbol(*count - 1) } else { Dimension(*count - 1) }
        }
    };
    let inputs: Vec<_> = operands.iter().enumerate().map(&mut input).collect();
    let (dimensions, symbols) = inputs.split_at(map.dimensions());
    let map = AffineMap::new(counts[0], counts[1], [map.results()[0].replace(dimensions, symbols)]);
    let composer = Composer { module: builder, width: 64, is_careful: false };
    let Application { map, operands } = composer.composed(&Application { map, operands: values });
    match (map.as_constant(), map.input_position(&map.results()[0])) {
        (Some(number), _) => Mixed::Static(number),
        (_, Some(position)) => Mixed::Dynamic(operands[position]),
        _ => Mixed::Dynamic(builder.value(Apply::new(&operands, builder.affine_map_attr(&map)))),
    }
}
